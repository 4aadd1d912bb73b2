package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
)

// referencePlaces are where a group's model refers to templates. A node group's has the first.
var referencePlaces = []document.Path{
	{"LaunchTemplate"},
	{"MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification"},
	{"MixedInstancesPolicy", "LaunchTemplate", "Overrides", document.Wildcard, "LaunchTemplateSpecification"},
}

// handlerFaults are in the errors with which the group handler refuses references that Auto Scaling itself takes.
var handlerFaults = []string{"To describe the launch template data for all your launch templates", "does not support using $Latest or $Default"}

type placedSpec struct {
	spec
	path document.Path
}

func specsIn(group document.Value) []placedSpec {
	var specs []placedSpec
	for _, place := range referencePlaces {
		for path, held := range group.Select(place) {
			id, name := held.Get("LaunchTemplateId").Text()+held.Get("Id").Text(), held.Get("LaunchTemplateName").Text()+held.Get("Name").Text()
			specs = append(specs, placedSpec{spec{id, name, held.Get("Version").Text()}, path})
		}
	}
	return specs
}

// PlanGroup plans a change to an Auto Scaling group, and checks it with CheckGroup.
func (c *Client) PlanGroup(ctx context.Context, name string, request ccpatch.Request) (*live.Planned, error) {
	planned, err := c.live.Plan(ctx, c.resource(GroupType, name), request)
	if err != nil {
		return nil, err
	}
	return planned, c.CheckGroup(ctx, name, planned.Plan, false)
}

// CheckGroup blocks a group's plan that refers to a version that does not exist, or with which the group's
// tags would fail every launch. If a version may have been made just now, it waits for reads to show it.
func (c *Client) CheckGroup(ctx context.Context, name string, plan *ccpatch.Plan, mayBeNew bool) error {
	if plan.Action != ccpatch.ActionUpdate {
		return nil
	}
	before, after := model(plan.Before()), model(plan.After())
	refused := refusedTagKey(launchTags(after))
	checked := map[spec]bool{}
	for _, s := range specsIn(before) {
		// A reference that stays matters only if the tags turn bad.
		if refused == "" || refusedTagKey(launchTags(before)) != "" {
			checked[spec{id: s.id, version: s.version}], checked[spec{name: s.name, version: s.version}] = true, true
		}
	}
	for _, s := range specsIn(after) {
		if checked[s.spec] {
			continue
		}
		checked[s.spec] = true
		if s.id+s.name == "" {
			block(plan, codes.MissingVersion, s.path.String(), "names no launch template", "give its LaunchTemplateId too")
			continue
		}
		var data *ec2types.ResponseLaunchTemplateData
		_, err := c.live.Eventually(ctx, func() (_ bool, err error) {
			if data, err = c.launchData(ctx, s.spec); errors.Is(err, ec2.ErrVersionNotFound) {
				return !mayBeNew, nil
			}
			return true, err
		})
		switch {
		case err == nil && data == nil:
			block(plan, codes.MissingVersion, s.path.String(), fmt.Sprintf("names version %s of launch template %s, which does not exist", s.version, s.id+s.name),
				"give a version that the versions command lists")
		case err != nil:
			return err
		case refused != "" && data.MetadataOptions != nil && data.MetadataOptions.InstanceMetadataTags == ec2types.LaunchTemplateInstanceMetadataTagsStateEnabled:
			blockLaunchTag(plan, name, refused)
		}
	}
	return nil
}

func launchTags(group document.Value) []string {
	var keys []string
	for _, tag := range group.Get("Tags").Items() {
		if tag.Get("PropagateAtLaunch").Text() == "true" {
			keys = append(keys, tag.Get("Key").Text())
		}
	}
	return keys
}

// refusedTagKey returns the first key that the built-in rule on a template's instance tags forbids, or "".
func refusedTagKey(keys []string) string {
	rules, _ := schema.BuiltIn()
	for _, rule := range rules.All() {
		if rule.Kind == schema.KindForbidden && rule.At[TemplateType] != nil {
			if i := slices.IndexFunc(keys, rule.Pattern.MatchString); i >= 0 {
				return keys[i]
			}
		}
	}
	return ""
}

func blockLaunchTag(plan *ccpatch.Plan, group, key string) {
	block(plan, codes.MetadataTags, "", fmt.Sprintf("group %s puts the tag %q on its instances, and with instance metadata tags enabled EC2 fails every launch for such a key", group, key),
		"rename the tag, stop propagating it, or disable InstanceMetadataTags")
}

// ApplyGroup is live.Client.Apply for a plan from PlanGroup. If Cloud Control's handler refuses a change
// to references alone, as it is reported to, the change is made through UpdateAutoScalingGroup.
func (c *Client) ApplyGroup(ctx context.Context, planned *live.Planned) (*live.Outcome, error) {
	outcome, err := c.live.Apply(ctx, planned)
	if err = c.fallBack(ctx, planned, err); err != nil || outcome != nil {
		return outcome, err
	}
	state, err := c.live.Verify(ctx, planned)
	if err != nil {
		return nil, err
	}
	return &live.Outcome{State: state}, nil
}

// move takes a group's or node group's references from the given versions to another.
func (c *Client) move(ctx context.Context, resource live.Resource, template ec2.Template, from []int64, to int64) error {
	var planned *live.Planned
	err := c.live.WhileBusy(ctx, func() (err error) {
		if planned, err = c.planMove(ctx, resource, template, from, to); err != nil || planned.Action == ccpatch.ActionNone {
			return err
		}
		_, err = c.live.Send(ctx, resource, planned.Patch, planned.Redact)
		return c.fallBack(ctx, planned, err)
	})
	if err == nil && planned.Action != ccpatch.ActionNone {
		_, err = c.live.Verify(ctx, planned)
	}
	return err
}

func (c *Client) planMove(ctx context.Context, resource live.Resource, template ec2.Template, from []int64, to int64) (*live.Planned, error) {
	state, err := c.live.Read(ctx, resource)
	if err != nil {
		return nil, err
	}
	var request ccpatch.Request
	for _, s := range specsIn(model(state.Live)) {
		if s.names(template) && (s.number() == to || slices.Contains(from, s.number())) {
			request.Edits = append(request.Edits, ccpatch.Edit{Path: s.path.Child("Version").String(), Value: strconv.FormatInt(to, 10)})
		}
	}
	if len(request.Edits) == 0 {
		return nil, fmt.Errorf("%s %w", resource, live.ErrStale)
	}
	planned, err := c.live.PlanState(ctx, state, request)
	if err == nil && planned.Stopped() {
		err = fmt.Errorf("%s cannot be moved: %s", resource, planned.Plan)
	}
	return planned, err
}

// fallBack answers the handler's known faults with Auto Scaling's own update, and returns any other error as it is.
func (c *Client) fallBack(ctx context.Context, planned *live.Planned, cause error) error {
	var failure *live.UpdateError
	isKnown := func(fault string) bool { return strings.Contains(failure.Message, fault) }
	isElsewhere := func(change ccpatch.Change) bool {
		path := document.ParsePointer(change.Path)
		return !slices.ContainsFunc(referencePlaces, func(place document.Path) bool { return place.Covers(path) && len(path) > len(place) })
	}
	if !errors.As(cause, &failure) || planned.State.Type != GroupType || !slices.ContainsFunc(handlerFaults, isKnown) || slices.ContainsFunc(planned.Changes, isElsewhere) {
		return cause
	}
	name := planned.State.Identifier
	c.live.Report("Cloud Control's handler refused the reference of group %s; falling back to UpdateAutoScalingGroup", name)
	err := c.updateNatively(ctx, name, model(planned.After()))
	return hydrators.NameDenied(err, "autoscaling:UpdateAutoScalingGroup")
}

// updateNatively sends the group's own launch settings back, with the references of target.
func (c *Client) updateNatively(ctx context.Context, name string, target document.Value) error {
	groups, err := c.describeGroups(ctx, name)
	if err != nil {
		return err
	}
	if len(groups) != 1 {
		return fmt.Errorf("group %s %w", name, live.ErrNoResource)
	}
	held, wanted := groupSpecs(&groups[0]), specsIn(target)
	if !slices.EqualFunc(held, wanted, func(h heldSpec, w placedSpec) bool { return h.place == w.path.String() }) {
		return fmt.Errorf("group %s %w", name, live.ErrStale)
	}
	for i, want := range wanted {
		held[i].spec.Version, held[i].spec.LaunchTemplateId, held[i].spec.LaunchTemplateName = aws.String(want.version), aws.String(want.id), nil
		if want.id == "" {
			held[i].spec.LaunchTemplateId, held[i].spec.LaunchTemplateName = nil, aws.String(want.name)
		}
	}
	_, err = c.scaling().UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &name, LaunchTemplate: groups[0].LaunchTemplate, MixedInstancesPolicy: groups[0].MixedInstancesPolicy,
	})
	return err
}
