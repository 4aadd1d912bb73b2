package live

import (
	"context"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

const (
	templateType = "AWS::EC2::LaunchTemplate"
	groupType    = "AWS::AutoScaling::AutoScalingGroup"
)

// plainHandler serves every type that has no handler of its own. A program may have left out the one for
// launch templates, so it blocks what Cloud Control alone would get wrong there, and never gives a wrong plan.
type plainHandler struct{}

func (plainHandler) Plan(ctx context.Context, client *Client, state *State, change Change) (*Planned, error) {
	plan, err := change.Plan(ctx, state)
	if err != nil {
		return nil, err
	}
	if plan.Action != ccpatch.ActionUpdate {
		return &Planned{Plan: plan}, nil
	}
	var reason string
	switch {
	case state.Type == templateType && changesOnlyTags(plan):
		reason = "Cloud Control would make a launch template version for a change to the template's own tags."
	case state.Type == groupType && !state.Offline && !client.versionsExist(ctx, state, plan):
		reason = "The group would refer to a launch template version that could not be shown to exist."
	default:
		return &Planned{Plan: plan}, nil
	}
	blocked := blockedBy(plan, ccpatch.Finding{
		Code: codes.NoHandler, Severity: ccpatch.SeverityError, Message: reason,
		Fix: "Call launchtemplate.Register(client, cfg) after live.New, which adds the support for launch templates and their groups.",
	})
	return &Planned{Plan: blocked}, nil
}

func changesOnlyTags(plan *ccpatch.Plan) bool {
	return !slices.ContainsFunc(plan.Changes, func(c ccpatch.Change) bool { return !document.IsUnder(c.Path, "/TagSpecifications") })
}

// versionsExist reports whether each version number that a group's plan changes is at most its template's latest.
func (c *Client) versionsExist(ctx context.Context, group *State, plan *ccpatch.Plan) bool {
	before, after := patch.Of(plan).Current, patch.Of(plan).Target
	for _, place := range document.ParsePointers([]string{
		"/LaunchTemplate",
		"/MixedInstancesPolicy/LaunchTemplate/LaunchTemplateSpecification",
		"/MixedInstancesPolicy/LaunchTemplate/Overrides/*/LaunchTemplateSpecification",
	}) {
		for path, reference := range after.Select(place) {
			number, err := strconv.Atoi(reference.Get("Version").Text())
			if err != nil || !slices.ContainsFunc(plan.Changes, func(c ccpatch.Change) bool { return path.Overlaps(document.ParsePointer(c.Path)) }) {
				continue
			}
			id := reference.Get("LaunchTemplateId").Text()
			if id == "" && document.Equal(reference.Get("LaunchTemplateName"), before.At(path).Get("LaunchTemplateName")) {
				id = before.At(path).Get("LaunchTemplateId").Text()
			}
			read, _ := c.getResource(ctx, Resource{Type: templateType, Identifier: id, RoleArn: group.RoleArn})
			template, _ := document.Parse(read)
			if latest, _ := strconv.Atoi(template.Get("LatestVersionNumber").Text()); number < 1 || number > latest {
				return false
			}
		}
	}
	return true
}
