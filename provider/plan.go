package provider

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// Plan is what an update will do.
type Plan struct {
	// Action is "none" if the resource is as configured, even where the planned state has another spelling than the stored one.
	Action ccpatch.Action
	// Planned is the state to show the user, and to give to [Provider.Update]. It has every configured value as it was given.
	// The values that the update will change besides, such as a launch template's LatestVersionNumber, are [Unknown].
	Planned json.RawMessage
	// Changes are the differences that the update makes, with their secrets masked.
	Changes []ccpatch.Change
	// Replaces lists the JSON Pointers of the values that force a replacement.
	Replaces []string
	// Findings are for the user. An error among them blocks the update, and must fail the plan.
	Findings []ccpatch.Finding
}

// Plan says what [Provider.Update] will do, by making the same reads. It makes no call if nothing has changed.
func (p *Provider) Plan(ctx context.Context, r Resource) (*Plan, error) {
	c, err := p.beginChange(ctx, r)
	if err != nil {
		return nil, err
	}
	given := c.planned
	if len(r.Planned) > 0 {
		c.planned = c.propose(c.root())
	}
	if document.Equal(c.planned, c.state) {
		return &Plan{Action: ccpatch.ActionNone, Planned: c.planned.JSON()}, nil
	}
	state, readErr := c.client.Read(ctx, c.resource)
	if readErr != nil {
		return c.preview(ctx, given, readErr)
	}
	planned, err := c.decide(ctx, c.client, state)
	if err != nil {
		return nil, err
	}
	plan := c.show(planned.Plan, given)
	unseen := forUser(c.checkUnseen(planned))
	plan.Findings = append(plan.Findings, unseen...)
	if slices.ContainsFunc(unseen, isError) {
		plan.Action = ccpatch.ActionBlocked
	}
	if fallback := c.fallback(ctx, state, planned); fallback != nil {
		for _, finding := range c.findingsOf(fallback.Plan) {
			finding.Message = "If the Resource Groups Tagging API refuses the change, Cloud Control makes it. " + finding.Message
			plan.Findings = append(plan.Findings, finding)
		}
	}
	return plan, nil
}

// preview plans from the state alone, for a resource that cannot be read just now.
func (c *call) preview(ctx context.Context, given document.Value, readErr error) (*Plan, error) {
	previewed, err := c.client.Preview(ctx, c.resource, c.request())
	if err != nil || ctx.Err() != nil {
		return nil, errors.Join(readErr, err)
	}
	plan := c.show(previewed, given)
	plan.Findings = append(plan.Findings, ccpatch.Finding{
		Code: codes.NotRead, Severity: ccpatch.SeverityWarning,
		Message: "The resource could not be read, so this plan was made from the state alone: " + readErr.Error(),
	})
	return plan, nil
}

func (c *call) request() ccpatch.Request {
	desired := c.desire(c.root())
	request := ccpatch.Request{Prior: c.state.JSON(), OnlyChanges: true, TriesRefused: true, Origin: ccpatch.OriginApplied, Partial: c.private.isPartial()}
	if c.private.Origin == imported {
		request.Origin = ccpatch.OriginImported
	}
	for _, path := range unknownPaths(desired, nil) {
		request.Unknown, desired = append(request.Unknown, path.String()), desired.WithAt(path, document.NewNull())
	}
	request.Desired = desired.JSON()
	return request
}

// decide plans the update. A loss that no configuration could rule out is a warning, since the provider alone would risk it unsaid.
func (c *call) decide(ctx context.Context, client *live.Client, state *live.State) (*live.Planned, error) {
	request := c.request()
	planned, err := client.PlanState(ctx, state, request)
	if err != nil {
		return nil, err
	}
	for _, finding := range planned.Findings {
		if finding.Severity == ccpatch.SeverityError && c.isUnanswerable(finding) {
			request.AllowLoss = append(request.AllowLoss, finding.Path)
		}
	}
	if len(request.AllowLoss) == 0 {
		return planned, nil
	}
	return client.PlanState(ctx, state, request)
}

// isUnanswerable reports whether a finding is about a value that may not exist, which a configuration has no way to say.
func (c *call) isUnanswerable(finding ccpatch.Finding) bool {
	path := document.ParsePointer(finding.Path)
	if finding.Code != codes.WouldLose {
		return finding.Code == codes.Lossy
	}
	// A state that lacks a required value can only have come from an import.
	mayBeImport := c.private.isPartial() || c.schema.Root().Requires(path[0])
	wipesImport := mayBeImport && c.configuration.Has(path)
	return !wipesImport && !c.schema.At(path).Sending().Required
}

// fallback returns Cloud Control's own way to make a change that is planned for the Tagging API, or nil if there is none.
func (c *call) fallback(ctx context.Context, state *live.State, planned *live.Planned) *live.Planned {
	if !slices.ContainsFunc(planned.Steps, func(step live.Step) bool { return step.Kind == live.StepTagging }) {
		return nil
	}
	client := *c.client
	client.Tagging = nil
	if direct, err := c.decide(ctx, &client, state); err == nil && !direct.Stopped() {
		return direct
	}
	return nil
}

// show makes the planned state say what a plan does. Given is what the provider had planned.
func (c *call) show(plan *ccpatch.Plan, given document.Value) *Plan {
	shown, findings := c.planned, c.findingsOf(plan)
	if !c.dependsOnRights(plan) {
		for _, pointer := range plan.Recomputed {
			shown = shown.WithAt(document.ParsePointer(pointer), unknown)
		}
	}
	// A value that leaves the configuration goes to its default, if one is known. If the update cannot remove it, it stays.
	for _, path := range unknownPaths(c.planned, nil) {
		kept, change := given.At(path), changeAt(plan, path)
		switch {
		case !kept.Exists() || isUnknown(kept) || !document.Equal(kept, c.state.At(path)):
		case change == nil && plan.Action == ccpatch.ActionNone:
			shown = shown.WithAt(path, kept)
		case change != nil && len(change.After) > 0:
			if value, err := document.Parse(change.After); err == nil && value.Kind() == kept.Kind() && value.IsScalar() {
				shown = shown.WithAt(path, value)
			}
		}
	}
	// These are not planned as unknown. They may depend on a value that is known only at the apply, and then the plan must not change.
	for _, change := range plan.Changes {
		if path := document.ParsePointer(change.Path); change.Implied && c.planned.At(path).Exists() && !isUnknown(c.planned.At(path)) {
			findings = append(findings, ccpatch.Finding{
				Code: codes.Dropped, Severity: ccpatch.SeverityWarning, Path: change.Path,
				Message: "AWS does not allow this value beside the other changes, so the update removes it.",
				Fix:     "If it is configured, take it out of the configuration.",
			})
		}
	}
	action := plan.Action
	isTakenOnTrust := func(f ccpatch.Finding) bool { return f.Code == codes.NotSent || f.Code == codes.CreateOnlyUnread }
	if action == ccpatch.ActionNone && c.private.Origin == imported && slices.ContainsFunc(findings, isTakenOnTrust) {
		// Only an update can record the value. It writes nothing.
		action = ccpatch.ActionUpdate
	}
	return &Plan{Action: action, Planned: shown.JSON(), Changes: plan.MaskedChanges(), Replaces: plan.ReplacePaths(), Findings: findings}
}

// dependsOnRights reports whether only tags change, and no role settles who writes them. What is then recomputed
// depends on rights that may differ between the plan and the apply, so it is left for the next refresh to show.
func (c *call) dependsOnRights(plan *ccpatch.Plan) bool {
	tags := c.schema.OwnTags()
	isOther := func(change ccpatch.Change) bool { return !tags.Overlaps(document.ParsePointer(change.Path)) }
	return c.resource.RoleArn == "" && len(tags) > 0 && !slices.ContainsFunc(plan.Changes, isOther)
}

func changeAt(plan *ccpatch.Plan, path document.Path) *ccpatch.Change {
	if i := slices.IndexFunc(plan.Changes, func(change ccpatch.Change) bool { return change.Path == path.String() }); i >= 0 {
		return &plan.Changes[i]
	}
	return nil
}

// findingsOf returns what the user has still to be told of a plan.
func (c *call) findingsOf(plan *ccpatch.Plan) []ccpatch.Finding {
	var findings []ccpatch.Finding
	for _, finding := range plan.Findings {
		isMereRisk := finding.Code == codes.WouldLose && finding.Severity == ccpatch.SeverityWarning
		switch {
		case finding.Code == codes.CreateOnly, finding.Code == codes.Conditional, finding.Code == codes.NotRead && c.private.Unread:
			// What may need a replacement is the provider's to show, and Read has told of the failed read.
			continue
		case isMereRisk && c.private.Origin == "":
			// The configuration has had the last word on this value before, and the warning of the failed read covers the rest.
			continue
		case finding.Code == codes.MissingVersion:
			finding.Severity, finding.Fix = ccpatch.SeverityWarning, "The update fails unless an earlier step of this apply makes that version."
		}
		findings = append(findings, finding)
	}
	return forUser(findings)
}
