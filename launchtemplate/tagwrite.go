package launchtemplate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	controltypes "github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// checkTagsFresh fails if someone else has changed a tag that the plan changes too. Their other tags do not matter.
func (r *run) checkTagsFresh(now map[string]string) error {
	for _, key := range slices.Sorted(maps.Keys(r.tagEdits)) {
		value := tagValue(now, key)
		if !sameValue(value, tagValue(r.template.Tags, key)) && !sameValue(value, r.tagEdits[key]) {
			return fmt.Errorf("the tag %q of launch template %s %w", key, r.template.Name, live.ErrStale)
		}
	}
	return nil
}

// writeTags is the step that writes the template's own tags through EC2.
func (r *run) writeTags(ctx context.Context) error {
	err := r.editTags(ctx, r.tagEdits, r.template.Tags)
	if !isDenied(err) || !r.change.IsPatch || len(r.Patch) == 0 {
		return err
	}
	// The patch's author asked for a Cloud Control update, so that is no surprise.
	r.client.pacer().Report("The template's tags are left to Cloud Control, which makes a version for them: %v", err)
	r.tagsByHandler = true
	if r.has(StepVersion) {
		return nil
	}
	r.version = 0
	return r.makeVersion(ctx)
}

// editTags writes edits until they read back. An update that someone started earlier carries the
// old tags, and its handler may write them again, so the read waits for any such update to end.
func (r *run) editTags(ctx context.Context, edits tagEdits, old map[string]string) error {
	pending := edits
	landed, err := r.client.pacer().Eventually(ctx, func() (bool, error) {
		if err := r.sendTags(ctx, pending); err != nil {
			return false, err
		}
		if err := r.awaitOtherUpdates(ctx); err != nil {
			return false, err
		}
		now, err := r.client.Describe(ctx, r.template.ID)
		if err != nil {
			return false, err
		}
		r.seen = now
		pending = editsBetween(now.Tags, edits.appliedTo(now.Tags))
		for key := range pending {
			if !sameValue(tagValue(now.Tags, key), tagValue(old, key)) {
				return false, fmt.Errorf("someone else changed the tag %q of launch template %s at the same time, and their value was kept", key, r.template.Name)
			}
		}
		return len(pending) == 0, nil
	})
	if err == nil && !landed {
		err = fmt.Errorf("the tags of launch template %s do not read back as planned", r.template.Name)
	}
	return err
}

// sendTags removes first, so that a template at the limit of 50 tags has room.
func (r *run) sendTags(ctx context.Context, edits tagEdits) (err error) {
	ids := []string{r.template.ID}
	asTags := func(keys []string) (tags []ec2types.Tag) {
		for _, key := range keys {
			tags = append(tags, ec2types.Tag{Key: &key, Value: edits[key]})
		}
		return tags
	}
	set, removed := edits.keys()
	if len(removed) > 0 {
		_, err = r.client.ec2().DeleteTags(ctx, &awsec2.DeleteTagsInput{Resources: ids, Tags: asTags(removed)})
	}
	if len(set) > 0 && err == nil {
		_, err = r.client.ec2().CreateTags(ctx, &awsec2.CreateTagsInput{Resources: ids, Tags: asTags(set)})
	}
	return hydrators.NameDenied(err, "ec2:CreateTags", "ec2:DeleteTags")
}

// awaitOtherUpdates waits until Cloud Control lists no running update of the template. A caller that may not list goes on at once.
func (r *run) awaitOtherUpdates(ctx context.Context) error {
	filter := &controltypes.ResourceRequestStatusFilter{
		Operations:        []controltypes.Operation{controltypes.OperationUpdate},
		OperationStatuses: []controltypes.OperationStatus{controltypes.OperationStatusInProgress},
	}
	isOurs := func(event controltypes.ProgressEvent) bool { return aws.ToString(event.Identifier) == r.template.ID }
	_, err := r.client.pacer().UntilFree(ctx, r.state.Resource, func() (bool, error) {
		running, err := hydrators.Pages(func(token *string) ([]controltypes.ProgressEvent, *string, error) {
			page, err := r.client.live.CloudControl.ListResourceRequests(ctx, &cloudcontrol.ListResourceRequestsInput{
				ResourceRequestStatusFilter: filter, MaxResults: aws.Int32(pageSize), NextToken: token,
			})
			if err != nil {
				return nil, nil, hydrators.NameDenied(err, "cloudformation:ListResourceRequests")
			}
			return page.ResourceRequestStatusSummaries, page.NextToken, nil
		})
		return !slices.ContainsFunc(running, isOurs), err
	})
	if isDenied(err) {
		return nil
	}
	return err
}

// tagWatch notices the tags that others write while our update runs, since its handler may then put the old ones back.
type tagWatch struct {
	// sent are the tags in the update.
	sent   map[string]string
	theirs tagEdits
}

func (r *run) watchTags(ctx context.Context) {
	now, err := r.client.Describe(ctx, r.template.ID)
	if err != nil {
		return // The next poll reads again.
	}
	for key, value := range editsBetween(r.watch.sent, now.Tags) {
		// A read can still show the old value of one of our own edits.
		if _, ours := r.tagEdits[key]; !ours || !sameValue(value, tagValue(r.template.Tags, key)) {
			r.watch.theirs[key] = value
		}
	}
}

// settleTags runs after our update. It restores what the handler undid of other people's
// edits, and checks that our own have landed if they were left to the handler.
func (r *run) settleTags(ctx context.Context) error {
	if len(r.watch.theirs) > 0 {
		return r.editTags(ctx, r.watch.theirs, r.watch.sent)
	}
	if !r.tagsByHandler {
		return nil
	}
	landed, err := r.client.pacer().Eventually(ctx, func() (_ bool, err error) {
		r.seen, err = r.client.Describe(ctx, r.template.ID)
		return maps.Equal(r.seen.Tags, r.tagEdits.appliedTo(r.seen.Tags)), err
	})
	if err == nil && !landed {
		err = &live.NotAppliedError{Resource: r.state.Resource, Findings: []ccpatch.Finding{{Code: codes.NotApplied, Severity: ccpatch.SeverityError, Path: ec2.TagsPath}}}
	}
	return err
}
