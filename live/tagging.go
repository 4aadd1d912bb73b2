package live

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/words"
)

// StepTagging changes a resource's tags through the Resource Groups Tagging API. It takes the place of
// [StepUpdate] where only tags change, and Cloud Control's update would be blocked or would do more than that.
const StepTagging StepKind = "tagging"

const (
	// tagsPerCall is the most that TagResources and UntagResources take.
	tagsPerCall = 50
	// tagsPerResource is the most that a resource can have, apart from AWS's own.
	tagsPerResource = 50
)

// byTagging returns the plan that changes the same tags through the Tagging API, or nil if that is not needed or not possible.
func (c *Client) byTagging(ctx context.Context, state *State, planned *Planned) *Planned {
	details := patch.Of(planned.Plan)
	// The caller's own credentials must not stand in for the role that it named.
	if details == nil || planned.Action == ccpatch.ActionReplace || len(planned.Steps) > 0 || state.Offline || state.RoleArn != "" || c.Tagging == nil {
		return nil
	}
	alone := details.OfTagsAlone()
	if alone == nil {
		return nil
	}
	place := details.Schema.OwnTags().String()
	plan, isNeeded := *planned.Plan, false
	plan.Findings = nil
	for _, finding := range planned.Findings {
		switch {
		case finding.Code == codes.LiveInvalid:
			// Cloud Control may refuse any update of a resource that breaks its schema.
			isNeeded = true
		case document.IsUnder(finding.Path, place) && isError(finding), slices.Contains(declarationFaults, finding.Code) && isError(finding):
			return nil
		case document.IsUnder(finding.Path, place), slices.Contains(declarationFaults, finding.Code):
			plan.Findings = append(plan.Findings, finding)
		case isError(finding), finding.Severity == ccpatch.SeverityWarning && slices.Contains(updateRisks, finding.Code):
			isNeeded = true
		}
	}
	if !isNeeded {
		return nil
	}
	resourceARN := c.arnOf(ctx, details.Schema, details.Live)
	if resourceARN == "" {
		return nil
	}
	plan.Action, plan.Patch, plan.Recomputed = ccpatch.ActionUpdate, ccpatch.Patch{}, nil
	plan.Changes = slices.DeleteFunc(slices.Clone(plan.Changes), func(change ccpatch.Change) bool { return change.Implied })
	plan.Findings = append(plan.Findings, ccpatch.Finding{
		Code: codes.TagsOnly, Severity: ccpatch.SeverityInfo,
		Message: "Only tags change, and Cloud Control's update would need or touch other values. They are written through the Resource Groups Tagging API, so no patch is sent.",
	})
	patch.Attach(&plan, alone)
	return &Planned{Plan: &plan, Steps: []Step{{
		Kind: StepTagging, Target: state.Label(), Description: "change the tags through the Resource Groups Tagging API", Status: StepPending, Work: &taggingWork{ARN: resourceARN},
	}}}
}

var (
	// updateRisks are the warnings that an update does more than change its values.
	updateRisks = []string{codes.Effect, codes.WouldLose, codes.Lossy, codes.NotSent, codes.RequiredWriteOnly, codes.GuessedPolicy, codes.Caution, codes.NotRead}
	// declarationFaults are the findings about what the user asked for, which hold however the tags are written.
	declarationFaults = []string{
		codes.NotReached, codes.NotRemovable, codes.ItemNotFound, codes.Unproven, codes.ServiceManaged, codes.CreateOnlyDiffers, codes.ChangeIgnored, codes.UnknownValue,
	}
)

// taggingWork sets and removes tags by their keys, so that it needs only those to be as they were.
type taggingWork struct {
	ARN string `json:"arn"`
}

func (w *taggingWork) Prepare(ctx context.Context, run *Run) (Write, error) {
	state, set, removed, err := pendingTags(ctx, run)
	if err != nil {
		return nil, err
	}
	if run.Outcome.State = state; len(set)+len(removed) == 0 {
		return nil, nil
	}
	return func(ctx context.Context) error {
		if err := w.send(ctx, run.Client, set, removed, mustRemoveFirst(run, state, set, removed)); err != nil {
			return fmt.Errorf("tagging %s: %w", state.Resource, err)
		}
		// An update that someone started earlier carries the old tags, and may put them back.
		if err := run.Client.AwaitUpdates(ctx, state.Resource); err != nil {
			return err
		}
		hasLanded, err := run.Client.pacer().Eventually(ctx, func() (_ bool, err error) {
			run.Outcome.State, set, removed, err = pendingTags(ctx, run)
			return len(set)+len(removed) == 0, err
		})
		if err == nil && !hasLanded {
			place := patch.Of(run.Planned.Plan).Schema.OwnTags().String()
			return &NotAppliedError{state.Resource, []ccpatch.Finding{{Code: codes.NotApplied, Severity: ccpatch.SeverityError, Path: place}}}
		}
		return err
	}, nil
}

// pendingTags reads the plan's resource, and returns the tags that are still to be set and removed.
func pendingTags(ctx context.Context, run *Run) (state *State, set map[string]string, removed []string, err error) {
	if state, err = run.Read(ctx); err != nil {
		return nil, nil, nil, err
	}
	read, err := document.Parse(state.Live)
	details := patch.Of(run.Planned.Plan)
	before, _ := details.TagsIn(details.Current)
	after, _ := details.TagsIn(details.Target)
	now, _ := details.TagsIn(read)
	isSame := func(a, b map[string]string, key string) bool {
		_, inA := a[key]
		_, inB := b[key]
		return inA == inB && a[key] == b[key]
	}
	set = map[string]string{}
	for _, key := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))))) {
		switch value, isWanted := after[key]; {
		case isSame(before, after, key), isSame(now, after, key):
		case !isSame(now, before, key):
			return nil, nil, nil, fmt.Errorf("the tag %q of %s %w", key, state.Resource, ErrStale)
		case isWanted:
			set[key] = value
		default:
			removed = append(removed, key)
		}
	}
	return state, set, removed, err
}

// mustRemoveFirst reports whether the new tags have no room beside the old ones, or one of them respells
// a removed key. IAM takes two such keys for one, so that a later removal would take the new tag.
func mustRemoveFirst(run *Run, state *State, set map[string]string, removed []string) bool {
	read, _ := document.Parse(state.Live) // pendingTags has parsed it.
	held, _ := patch.Of(run.Planned.Plan).TagsIn(read)
	count := len(held)
	for key := range set {
		if slices.ContainsFunc(removed, func(old string) bool { return strings.EqualFold(old, key) }) {
			return true
		}
		if _, isHeld := held[key]; !isHeld {
			count++
		}
	}
	return count > tagsPerResource
}

// send sets before it removes where it can, so that a failure in between loses no tag. Its error says what was written.
func (w *taggingWork) send(ctx context.Context, client *Client, set map[string]string, removed []string, removesFirst bool) error {
	type call struct {
		verb string
		keys []string
		send func(keys []string) error
	}
	calls := []call{
		{"set", slices.Sorted(maps.Keys(set)), func(keys []string) error { return w.tag(ctx, client, keys, set) }},
		{"removed", removed, func(keys []string) error { return w.untag(ctx, client, keys) }},
	}
	if removesFirst {
		slices.Reverse(calls)
	}
	var written []string
	for _, call := range calls {
		for keys := range slices.Chunk(call.keys, tagsPerCall) {
			switch err := call.send(keys); {
			case err != nil && len(written) > 0:
				return fmt.Errorf("%s, and then failed: %w", strings.Join(written, ", "), err)
			case err != nil:
				return err
			}
			written = append(written, fmt.Sprintf("%s %s (%s)", call.verb, words.Count(len(keys), "tag"), words.Some(keys)))
		}
	}
	return nil
}

func (w *taggingWork) tag(ctx context.Context, client *Client, keys []string, values map[string]string) error {
	tags := map[string]string{}
	for _, key := range keys {
		tags[key] = values[key]
	}
	output, err := client.Tagging.TagResources(ctx, &tagging.TagResourcesInput{ResourceARNList: []string{w.ARN}, Tags: tags}, w.inItsRegion)
	if err != nil {
		return hydrators.NameDenied(err, "tag:TagResources")
	}
	return refusalIn(output.FailedResourcesMap)
}

func (w *taggingWork) untag(ctx context.Context, client *Client, keys []string) error {
	output, err := client.Tagging.UntagResources(ctx, &tagging.UntagResourcesInput{ResourceARNList: []string{w.ARN}, TagKeys: keys}, w.inItsRegion)
	if err != nil {
		return hydrators.NameDenied(err, "tag:UntagResources")
	}
	return refusalIn(output.FailedResourcesMap)
}

// inItsRegion sends the call for a global resource, such as an IAM user, to the region that serves those. A bucket's ARN has no region either, but it is regional.
func (w *taggingWork) inItsRegion(options *tagging.Options) {
	if parsed, _ := arn.Parse(w.ARN); parsed.Region == "" && parsed.Partition == "aws" && parsed.Service != "s3" {
		options.Region = "us-east-1"
	}
}

// refusalIn returns the failure that the Tagging API reports inside a reply that succeeded, or nil.
func refusalIn(failures map[string]types.FailureInfo) error {
	for _, failure := range failures {
		return fmt.Errorf("the Resource Groups Tagging API refused, which it also does if you may not call the service's own tagging action: %w",
			&smithy.GenericAPIError{Code: string(failure.ErrorCode), Message: aws.ToString(failure.ErrorMessage)})
	}
	return nil
}
