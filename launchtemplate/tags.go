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
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// planTags plans the template's own tags. They go through EC2: every Cloud Control
// update makes a version, and what its handler does with tags is unknown.
func (r *Rollout) planTags() {
	if r.Action == ccpatch.ActionNone || r.Action == ccpatch.ActionReplace {
		r.tags = r.Template.Tags
		return
	}
	if !makesVersion(r.Plan) {
		// What stands in the way of a new version does not matter to its tags.
		r.Findings = slices.DeleteFunc(r.Findings, func(f ccpatch.Finding) bool { return !document.IsUnder(f.Path, ec2.TagsPath) })
		if !slices.ContainsFunc(r.Findings, func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError }) {
			r.Action = ccpatch.ActionUpdate
		}
		r.note(ccpatch.SeverityInfo, codes.TagsOnly, "only the template's own tags change, so they are written through EC2: the patch is not sent, and no version is made", "")
	}
	if r.readTargetTags(); r.journal.Tags == digestOf(r.Template.Tags) {
		// An unfinished run has written them.
		r.tags = r.Template.Tags
		r.Changes = slices.DeleteFunc(r.Changes, func(c ccpatch.Change) bool { return document.IsUnder(c.Path, ec2.TagsPath) })
	}
	// EC2 refuses a specification with no type or no tags.
	clean := model(ec2.Template{Tags: r.tags}.Hydration().Values).Get("TagSpecifications")
	for i := range r.Patch {
		if r.Patch[i].Path == ec2.TagsPath {
			r.Patch[i].Value = clean.JSON()
		}
	}
	r.Patch = slices.DeleteFunc(r.Patch, func(op ccpatch.Operation) bool { return op.Path == ec2.TagsPath && !clean.Exists() })
	if set, removed := tagChanges(r.Template.Tags, r.tags); len(set)+len(removed) > 0 {
		r.add(StepTags, r.Template.Name, r.writeTags, "set %d and remove %d of the template's own tags", len(set), len(removed))
	} else if !makesVersion(r.Plan) && !r.Stopped() {
		r.Action, r.Patch, r.Changes, r.Findings = ccpatch.ActionNone, ccpatch.Patch{}, []ccpatch.Change{}, []ccpatch.Finding{}
	}
}

func (r *Rollout) readTargetTags() {
	r.tags = map[string]string{}
	for _, specification := range model(r.After()).Get("TagSpecifications").Items() {
		if kind := specification.Get("ResourceType"); kind.Exists() && kind.Text() != "launch-template" {
			block(r.Plan, codes.TemplateTags, ec2.TagsPath, "holds the template's own tags, so its ResourceType must be launch-template",
				"put the tags of instances and volumes in LaunchTemplateData.TagSpecifications")
		}
		for _, tag := range specification.Get("Tags").Items() {
			key, value := tag.Get("Key").Text(), tag.Get("Value").Text()
			if earlier, repeated := r.tags[key]; repeated && earlier != value {
				block(r.Plan, codes.TemplateTags, ec2.TagsPath, fmt.Sprintf("gives the tag %q two values", key), "keep one")
			}
			if !schema.IsSystemTag(key) {
				r.tags[key] = value
			}
		}
	}
}

func tagChanges(have, want map[string]string) (set, removed []ec2types.Tag) {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		value := want[key]
		if old, present := have[key]; !present || old != value {
			set = append(set, ec2types.Tag{Key: &key, Value: &value})
		}
	}
	for _, key := range slices.Sorted(maps.Keys(have)) {
		if _, wanted := want[key]; !wanted {
			removed = append(removed, ec2types.Tag{Key: &key})
		}
	}
	return set, removed
}

func (r *Rollout) writeTags(ctx context.Context) error {
	set, removed := tagChanges(r.Template.Tags, r.tags)
	return r.applyTags(ctx, set, removed)
}

// keepTags puts back any tag that the update handler dropped.
func (r *Rollout) keepTags(ctx context.Context) error {
	if len(r.tags) == 0 {
		return nil
	}
	now, err := r.client.Describe(ctx, r.Template.ID)
	if err != nil {
		return err
	}
	if missing, _ := tagChanges(now.Tags, r.tags); len(missing) > 0 {
		return r.applyTags(ctx, missing, nil)
	}
	return nil
}

// applyTags removes first, so that a template at the limit of 50 tags has room, and reads back.
func (r *Rollout) applyTags(ctx context.Context, set, removed []ec2types.Tag) (err error) {
	ids := []string{r.Template.ID}
	if len(removed) > 0 {
		_, err = r.client.ec2().DeleteTags(ctx, &awsec2.DeleteTagsInput{Resources: ids, Tags: removed})
	}
	if len(set) > 0 && err == nil {
		_, err = r.client.ec2().CreateTags(ctx, &awsec2.CreateTagsInput{Resources: ids, Tags: set})
	}
	if err != nil {
		return hydrators.NameDenied(err, "ec2:CreateTags", "ec2:DeleteTags")
	}
	landed, err := r.client.live.Eventually(ctx, func() (bool, error) {
		now, err := r.client.Describe(ctx, r.Template.ID)
		missing, _ := tagChanges(now.Tags, r.tags)
		survives := func(tag ec2types.Tag) bool { _, present := now.Tags[*tag.Key]; return present }
		return len(missing) == 0 && !slices.ContainsFunc(removed, survives), err
	})
	if err == nil && !landed {
		err = fmt.Errorf("the tags of launch template %s do not read back as planned", r.Template.Name)
	}
	return err
}
