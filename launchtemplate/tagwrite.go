package launchtemplate

import (
	"context"
	"fmt"
	"maps"
	"slices"

	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// tagChange holds the old and the new value of each of the template's own tags that changes. Other tags do not matter to it.
type tagChange struct {
	Before tagEdits `json:"before"`
	After  tagEdits `json:"after"`
}

// conflict returns the key of a tag that has neither value, or "".
func (c *tagChange) conflict(tags map[string]string) string {
	for _, key := range slices.Sorted(maps.Keys(c.After)) {
		if value := tagValue(tags, key); !sameValue(value, c.Before[key]) && !sameValue(value, c.After[key]) {
			return key
		}
	}
	return ""
}

// checkFresh fails if someone else has changed one of the tags. The change may be nil.
func (c *tagChange) checkFresh(now ec2.Template) error {
	if c == nil || c.conflict(now.Tags) == "" {
		return nil
	}
	return fmt.Errorf("the tag %q of launch template %s %w", c.conflict(now.Tags), now.Name, live.ErrStale)
}

func (c *tagChange) isMade(tags map[string]string) bool {
	return maps.Equal(tags, c.After.appliedTo(tags))
}

// tagsWork writes the template's own tags through EC2.
type tagsWork struct {
	client *Client
	tagChange
	// IfDenied, if set, leaves the tags to Cloud Control when IAM denies that.
	IfDenied *versionWork `json:"ifDenied,omitempty"`
}

func (w *tagsWork) Prepare(ctx context.Context, run *live.Run) (live.Write, error) {
	j := newJob(w.client, run)
	now, err := j.describe(ctx)
	switch {
	case err != nil:
		return nil, err
	case w.isMade(now.Tags):
		return nil, j.recordTags(now.Tags)
	}
	if err := w.checkFresh(now); err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		err := j.writeTags(ctx, &w.tagChange)
		if !isDenied(err) || w.IfDenied == nil {
			return err
		}
		j.client.pacer().Report("The template's tags are left to Cloud Control, which makes a version for them: %v", err)
		write, err := w.IfDenied.prepare(ctx, j)
		if err != nil {
			return err
		}
		if write == nil {
			return j.awaitTags(ctx, &w.tagChange)
		}
		return write(ctx)
	}, nil
}

func (j *job) recordTags(tags map[string]string) error {
	return j.record(func(template *ec2.Template, _ *ec2.Version) { template.Tags = tags })
}

// writeTags writes a change until it reads back. An update that someone started earlier carries the
// old tags, and its handler may write them again, so the read waits for any such update to end.
func (j *job) writeTags(ctx context.Context, change *tagChange) error {
	pending := change.After
	landed, err := j.client.pacer().Eventually(ctx, func() (bool, error) {
		if err := j.sendTags(ctx, pending); err != nil {
			return false, err
		}
		if err := j.client.live.AwaitUpdates(ctx, j.state.Resource); err != nil {
			return false, err
		}
		now, err := j.describe(ctx)
		if err != nil {
			return false, err
		}
		if key := change.conflict(now.Tags); key != "" {
			return false, fmt.Errorf("someone else changed the tag %q of launch template %s at the same time, and their value was kept", key, j.template.Name)
		}
		pending = editsBetween(now.Tags, change.After.appliedTo(now.Tags))
		return len(pending) == 0, j.recordTags(now.Tags)
	})
	if err == nil && !landed {
		err = fmt.Errorf("the tags of launch template %s do not read back as planned", j.template.Name)
	}
	return err
}

// sendTags removes first, so that a template at the limit of 50 tags has room.
func (j *job) sendTags(ctx context.Context, edits tagEdits) (err error) {
	ids := []string{j.template.ID}
	asTags := func(keys []string) (tags []ec2types.Tag) {
		for _, key := range keys {
			tags = append(tags, ec2types.Tag{Key: &key, Value: edits[key]})
		}
		return tags
	}
	set, removed := edits.keys()
	if len(removed) > 0 {
		_, err = j.client.ec2().DeleteTags(ctx, &awsec2.DeleteTagsInput{Resources: ids, Tags: asTags(removed)})
	}
	if len(set) > 0 && err == nil {
		_, err = j.client.ec2().CreateTags(ctx, &awsec2.CreateTagsInput{Resources: ids, Tags: asTags(set)})
	}
	return hydrators.NameDenied(err, "ec2:CreateTags", "ec2:DeleteTags")
}

// awaitTags fails unless a change that was left to Cloud Control's handler reads back.
func (j *job) awaitTags(ctx context.Context, change *tagChange) error {
	landed, err := j.client.pacer().Eventually(ctx, func() (bool, error) {
		now, err := j.describe(ctx)
		if err != nil {
			return false, err
		}
		return change.isMade(now.Tags), j.recordTags(now.Tags)
	})
	if err == nil && !landed {
		err = &live.NotAppliedError{Resource: j.state.Resource, Findings: []ccpatch.Finding{{Code: codes.NotApplied, Severity: ccpatch.SeverityError, Path: ec2.TagsPath}}}
	}
	return err
}

// tagWatch notices the tags that others write while our update runs, since its handler may then put the old ones back.
type tagWatch struct {
	*job
	// sent are the tags in the update, with our own change made.
	sent         map[string]string
	ours, theirs *tagChange
	beat         pace.Beat
}

func newTagWatch(j *job, tags map[string]string, ours *tagChange) *tagWatch {
	if ours == nil {
		ours = &tagChange{}
	}
	return &tagWatch{job: j, sent: ours.After.appliedTo(tags), ours: ours, theirs: &tagChange{tagEdits{}, tagEdits{}}}
}

func (w *tagWatch) look(ctx context.Context) {
	if !w.beat.IsDue(ctx) {
		return
	}
	now, err := w.describe(ctx)
	if err != nil {
		return // The next poll reads again.
	}
	for key, value := range editsBetween(w.sent, now.Tags) {
		// A read can still show the old value of one of our own edits.
		if old, isOurs := w.ours.Before[key]; !isOurs || !sameValue(value, old) {
			w.theirs.Before[key], w.theirs.After[key] = tagValue(w.sent, key), value
		}
	}
}

// settle runs after our update. It restores what the handler undid of other people's edits, and checks our own if they must have landed.
func (w *tagWatch) settle(ctx context.Context, mustLand bool) (err error) {
	if len(w.theirs.After) > 0 {
		err = w.writeTags(ctx, w.theirs)
	} else {
		err = w.recordTags(w.sent)
	}
	if err != nil || !mustLand {
		return err
	}
	return w.awaitTags(ctx, w.ours)
}
