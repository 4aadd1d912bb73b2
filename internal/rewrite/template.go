package rewrite

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

const tagsProperty = "TagSpecifications"

// prepareTemplate writes a launch template's own tags through EC2, since Cloud Control makes a version for
// every update and may ignore them. It empties the patch if nothing else changes, and otherwise
// returns the plan that the new version must read back as.
func (r *Rewriter) prepareTemplate(ctx context.Context, state *live.State, request ccpatch.RepairRequest, repaired *ccpatch.Repaired) (*live.Planned, error) {
	if err := dropEmptyTags(state, request, repaired); err != nil || !canProceed(repaired) {
		return nil, err
	}
	plan := repaired.Plan
	check := &live.Planned{Plan: &plan, State: state}
	if !slices.Contains(state.Hydration.Known, ec2.TagsPath) || !slices.ContainsFunc(repaired.Changes, func(c ccpatch.Change) bool { return inTags(c.Path) }) {
		return check, nil
	}
	note := func(severity ccpatch.Severity, code, message string) {
		repaired.Findings = append(repaired.Findings, ccpatch.Finding{Code: code, Severity: severity, Path: ec2.TagsPath, Message: message})
	}
	// The caller's own credentials must not stand in for the role that it named.
	if state.RoleArn != "" {
		note(ccpatch.SeverityInfo, codes.TagsLeft, "is left to Cloud Control, which acts as the given role and makes a version")
		return check, nil
	}
	rollout, err := r.writeTags(ctx, state, repaired)
	switch denied := (*hydrators.DeniedError)(nil); {
	case errors.As(err, &denied):
		note(ccpatch.SeverityWarning, codes.TagsLeft, "is left to Cloud Control, which makes a version, for want of "+strings.Join(denied.Actions, ", "))
	case err != nil:
		return nil, err
	case rollout.Action == ccpatch.ActionBlocked:
		repaired.Action, repaired.Patch, repaired.Findings = rollout.Action, ccpatch.Patch{}, rollout.Findings
	case changesOnlyTags(repaired):
		repaired.Action, repaired.Findings = ccpatch.ActionUpdate, slices.DeleteFunc(repaired.Findings, isLossy)
		note(ccpatch.SeverityInfo, codes.TagsOnly, "is all that changes, so it was written through EC2 and no version is made")
		repaired.Patch, check = ccpatch.Patch{}, nil
	}
	return check, nil
}

// canProceed reports whether a repair is an update, or changes only tags and is blocked only by what a new version would lose.
func canProceed(repaired *ccpatch.Repaired) bool {
	blocksTags := func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError && !isLossy(f) }
	return repaired.Action == ccpatch.ActionUpdate ||
		repaired.Action == ccpatch.ActionBlocked && changesOnlyTags(repaired) && !slices.ContainsFunc(repaired.Findings, blocksTags)
}

func isLossy(f ccpatch.Finding) bool { return f.Code == codes.Lossy }

func inTags(pointer string) bool { return document.IsUnder(pointer, ec2.TagsPath) }

func changesOnlyTags(repaired *ccpatch.Repaired) bool {
	return !slices.ContainsFunc(repaired.Changes, func(c ccpatch.Change) bool { return !inTags(c.Path) }) &&
		!slices.ContainsFunc(repaired.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.Dropped && !inTags(f.Path) })
}

func targetTags(repaired *ccpatch.Repaired) document.Value {
	target, _ := document.Parse(repaired.After())
	return target.Get(tagsProperty)
}

// dropEmptyTags plans again without any specification that has lost its last tag, which EC2 refuses.
func dropEmptyTags(state *live.State, request ccpatch.RepairRequest, repaired *ccpatch.Repaired) error {
	tags := targetTags(repaired)
	kept := tags.Map(func(_ int, _ string, specification document.Value) document.Value {
		if specification.Get("Tags").Len() == 0 {
			return document.Value{}
		}
		return specification
	})
	if kept.Len() == tags.Len() {
		return nil
	}
	last := patch.Operation{Value: kept}
	if kept.Len() == 0 {
		last.Value = document.Value{}
	}
	given := strings.TrimSuffix(strings.TrimSpace(request.Patch), "]")
	request.Patch = string(patch.AppendOperation([]byte(given+","), last.Name(), ec2.TagsPath, last.Value.JSON())) + "]"
	request.Live, request.Hydration = state.Live, state.Hydration
	again, err := ccpatch.Repair(state.Schema, request)
	if err == nil {
		repaired.Plan, repaired.Sound = again.Plan, false
	}
	return err
}

func (r *Rewriter) writeTags(ctx context.Context, state *live.State, repaired *ccpatch.Repaired) (*launchtemplate.Rollout, error) {
	tags := targetTags(repaired)
	if !tags.Exists() {
		tags = document.NewNull()
	}
	read, _ := document.Parse(state.Live)
	request := ccpatch.Request{Desired: document.NewObject().With(tagsProperty, tags).JSON()}
	rollout, err := r.Templates.Plan(ctx, read.Get("LaunchTemplateId").Text(), request, launchtemplate.Options{})
	if err != nil || rollout.Action != ccpatch.ActionUpdate {
		return rollout, err
	}
	return rollout, rollout.Run(ctx)
}
