package patch

import (
	"fmt"
	"iter"
	"slices"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// OfTagsAlone returns the plan as one that writes the resource's own tags and nothing else, so that no write-only value
// matters to it. It returns nil unless only those change, a read shows them, and each is just a key and a value.
func (plan *Plan) OfTagsAlone() *Plan {
	place := plan.Schema.OwnTags()
	n := plan.Schema.At(place)
	changes := slices.DeleteFunc(slices.Clone(plan.Changes), func(c Change) bool { return c.Implied })
	isOther := func(c Change) bool { return !place.Covers(c.Path) }
	hasMoreMembers := n.IsPairList() && len(n.Item().Properties()) > 2
	if place == nil || len(changes) == 0 || slices.ContainsFunc(changes, isOther) || n.Is(schema.WriteOnly|schema.CreateOnly) || hasMoreMembers {
		return nil
	}
	alone := &Plan{
		Resource: &compare.Resource{Schema: plan.Schema, Live: plan.Live, Account: plan.Account, Region: plan.Region},
		Action:   Update, Changes: changes, Current: plan.Live, Target: plan.Live.WithAt(place, plan.Target.At(place)),
	}
	if _, isPlain := alone.TagsIn(alone.Target); !isPlain {
		return nil
	}
	return alone
}

// TagsIn returns a model's own tags, without AWS's, and whether each has a key and a single value.
func (plan *Plan) TagsIn(model document.Value) (tags map[string]string, isPlain bool) {
	place := plan.Schema.OwnTags()
	held, tags := model.At(place), map[string]string{}
	for key, value := range tagsOf(plan.Schema.At(place), held) {
		if key == "" || value.IsContainer() {
			return nil, false
		}
		if !schema.IsSystemTag(key) {
			tags[key] = value.Text()
		}
	}
	return tags, !held.IsScalar()
}

// checkTags blocks a write of one of AWS's own tags, and a key with two values. It reports whether it found either.
func (d *decision) checkTags() bool {
	for _, place := range d.Schema.TagPlaces() {
		if !d.changes.touch(place) {
			continue
		}
		n, held := d.Schema.At(place), map[[2]string]bool{}
		for _, tags := range d.root.Current.Select(place) {
			for key, value := range tagsOf(n, tags) {
				held[[2]string{key, value.Text()}] = true
			}
		}
		for path, tags := range d.target.Select(place) {
			// Where tags are write-only, no read shows AWS's own, so a declaration may only be repeating them.
			isTold := !n.Is(schema.WriteOnly) || d.declared.Typed.At(place[:firstWildcard(place)]) != nil
			seen := map[string]string{}
			for key, value := range tagsOf(n, tags) {
				earlier, isRepeated := seen[key]
				switch isNew := !held[[2]string{key, value.Text()}]; {
				case schema.IsSystemTag(key) && isNew && isTold && value.Kind() != document.Pending:
					d.forbidSystemTag(path)
				case key == "" || !value.IsScalar():
					continue
				case isRepeated && earlier != value.Text() && (isNew || !held[[2]string{key, earlier}]):
					d.findings.Add(finding.Error, codes.Forbidden, path, fmt.Sprintf("The tag %q is given two different values.", key), "Keep one of them.")
				}
				seen[key] = value.Text()
			}
		}
	}
	return slices.ContainsFunc(d.findings, func(f finding.Finding) bool { return f.Code == codes.Forbidden })
}

func (d *decision) forbidSystemTag(path document.Path) {
	const message = "A tag whose key starts with aws: belongs to AWS, and no update can add, change or remove it."
	if !slices.ContainsFunc(d.findings, func(f finding.Finding) bool { return f.Message == message }) {
		d.findings.Add(finding.Error, codes.Forbidden, path, message, "Leave that tag out of the change.")
	}
}

// tagsOf yields the key and the value of each tag in a list or a map of them.
func tagsOf(n *schema.Node, tags document.Value) iter.Seq2[string, document.Value] {
	keyName, valueName := n.TagMembers()
	return func(yield func(string, document.Value) bool) {
		for _, tag := range tags.Members() {
			key, value := tag.Key, tag.Value
			if tags.Kind() == document.Array {
				key, value = tag.Value.Get(keyName).Text(), tag.Value.Get(valueName)
			}
			if !yield(key, value) {
				return
			}
		}
	}
}
