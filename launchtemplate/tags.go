package launchtemplate

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const tagsProperty = "TagSpecifications"

func inTags(pointer string) bool { return document.IsUnder(pointer, ec2.TagsPath) }

func changesTags(c ccpatch.Change) bool { return inTags(c.Path) }

// tagsIn returns the template's own tags in a model, without the aws: keys, which no user can write.
func tagsIn(template document.Value) map[string]string {
	tags := map[string]string{}
	for _, specification := range template.Get(tagsProperty).Items() {
		for _, tag := range specification.Get("Tags").Items() {
			if key := tag.Get("Key").Text(); !schema.IsSystemTag(key) {
				tags[key] = tag.Get("Value").Text()
			}
		}
	}
	return tags
}

func withoutTags(template json.RawMessage) document.Value {
	return model(template).With(tagsProperty, document.Value{})
}

// specificationsOf is the reverse of tagsIn. With no tags it is absent, since EC2 refuses a specification without any.
func specificationsOf(tags map[string]string) document.Value {
	return model(ec2.Template{Tags: tags}.Hydration().Values).Get(tagsProperty)
}

// reviewTags blocks malformed tags, and rewrites the specifications that EC2 would refuse.
func (d *draft) reviewTags() {
	after := d.result.Target
	tags, refused := tagsIn(after), false
	for _, specification := range after.Get(tagsProperty).Items() {
		kind := specification.Get("ResourceType")
		if kind.IsScalar() && kind.Text() != "launch-template" {
			d.block(codes.TemplateTags, ec2.TagsPath, "These are the tags of the template itself, so the ResourceType must be launch-template.",
				"Put the tags of instances and volumes in LaunchTemplateData.TagSpecifications.")
		}
		refused = refused || !kind.Exists() || specification.Get("Tags").Len() == 0
		for _, tag := range specification.Get("Tags").Items() {
			switch key := tag.Get("Key").Text(); {
			case schema.IsSystemTag(key):
				refused = true
			case tag.Get("Key").IsScalar() && tags[key] != tag.Get("Value").Text():
				// The planner says the same where both are in one specification.
				message := fmt.Sprintf("The tag %q is given two different values.", key)
				d.Findings = slices.DeleteFunc(slices.Clone(d.Findings), func(f ccpatch.Finding) bool { return f.Message == message && inTags(f.Path) })
				d.block(codes.TemplateTags, ec2.TagsPath, message, "Keep one of them.")
			}
		}
	}
	if refused && len(d.Patch) > 0 {
		d.write(ec2.TagsPath, specificationsOf(tags), "the template's own tags")
		d.result.Target = after.With(tagsProperty, specificationsOf(tags))
		d.faults = append(d.faults, ccpatch.Finding{
			Code: codes.TemplateTags, Severity: ccpatch.SeverityError, Path: ec2.TagsPath,
			Message: "The patch leaves a specification with no tags, no ResourceType or a key that starts with aws:, and EC2 refuses that.",
		})
	}
}

// tagEdits maps each key that changes to its new value, or to nil if the tag is removed.
type tagEdits map[string]*string

func tagValue(tags map[string]string, key string) *string {
	if value, present := tags[key]; present {
		return &value
	}
	return nil
}

func sameValue(a, b *string) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

func editsBetween(have, want map[string]string) tagEdits {
	edits := tagEdits{}
	for _, tags := range []map[string]string{have, want} {
		for key := range tags {
			if wanted := tagValue(want, key); !sameValue(tagValue(have, key), wanted) {
				edits[key] = wanted
			}
		}
	}
	return edits
}

func (e tagEdits) appliedTo(tags map[string]string) map[string]string {
	edited := map[string]string{}
	maps.Copy(edited, tags)
	for key, value := range e {
		if value == nil {
			delete(edited, key)
		} else {
			edited[key] = *value
		}
	}
	return edited
}

// keys returns, sorted, the keys that are set and those that are removed.
func (e tagEdits) keys() (set, removed []string) {
	for _, key := range slices.Sorted(maps.Keys(e)) {
		if e[key] == nil {
			removed = append(removed, key)
		} else {
			set = append(set, key)
		}
	}
	return set, removed
}

func (e tagEdits) describe() string {
	set, removed := e.keys()
	var actions []string
	if len(set) > 0 {
		actions = append(actions, "set "+listed(set))
	}
	if len(removed) > 0 {
		actions = append(actions, "remove "+listed(removed))
	}
	return "change the tags of the template itself: " + strings.Join(actions, "; ")
}

// planTags plans the template's own tags. They go through EC2: every Cloud Control
// update makes a version, and what its handler does with tags is unknown.
func (r *rollout) planTags() {
	edits := editsBetween(r.template.Tags, tagsIn(r.result.Target))
	if !slices.ContainsFunc(r.Changes, changesTags) || len(edits) == 0 {
		r.dropChanges(changesTags)
		return
	}
	r.tags = &tagChange{Before: editsBetween(edits.appliedTo(r.template.Tags), r.template.Tags), After: edits}
	switch {
	case r.leavesTagsToHandler():
		r.note(ccpatch.SeverityInfo, codes.TagsLeft, "The template's own tags are written by Cloud Control, which acts as the given role and makes a version for them.", "")
	case !makesVersion(&r.Plan):
		r.note(ccpatch.SeverityInfo, codes.TagsOnly, "Only the template's own tags change. They are written through EC2, so the patch is not sent and no version is made.", "")
	}
}

func (r *rollout) leavesTagsToHandler() bool {
	return r.tags != nil && r.client.isRoleOnly(r.state.Resource)
}

// addTagsStep comes last, since conditions test tags, and a rerun must still find the template.
func (r *rollout) addTagsStep() {
	if r.tags == nil {
		return
	}
	if r.making != nil && (len(r.steps) == 1 || r.leavesTagsToHandler()) {
		r.making.Tags, r.making.TagsMustLand = r.tags, r.leavesTagsToHandler()
	}
	if r.leavesTagsToHandler() {
		return
	}
	work := &tagsWork{client: r.client, tagChange: *r.tags}
	// Another tool's user expects a Cloud Control update, so a version is no surprise.
	if (r.change.IsPatch || r.client.Lenient) && r.making == nil && len(r.Patch) > 0 {
		work.IfDenied = &versionWork{Latest: r.template.Latest, Tags: r.tags, TagsMustLand: true}
	}
	r.add(StepTags, r.template.Name, work, r.tags.After.describe())
}

// ignoreVersionFindings takes out what stands only in the way of a new version, for a plan that makes none.
func (d *draft) ignoreVersionFindings() {
	d.Findings = slices.DeleteFunc(d.Findings, func(f ccpatch.Finding) bool {
		concernsVersion := f.Path != "" && !inTags(f.Path)
		if isError(f) {
			return f.Code == codes.Lossy
		}
		return concernsVersion || f.Code == codes.Kept
	})
	if d.Action == ccpatch.ActionBlocked && !slices.ContainsFunc(d.Findings, isError) {
		d.Action = ccpatch.ActionUpdate
	}
}
