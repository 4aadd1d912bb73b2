package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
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
	keyName, valueName := plan.Schema.At(place).TagMembers()
	for _, tag := range held.Members() {
		key, value := tag.Key, tag.Value
		if held.Kind() == document.Array {
			key, value = tag.Value.Get(keyName).Text(), tag.Value.Get(valueName)
		}
		if key == "" || value.IsContainer() {
			return nil, false
		}
		if !schema.IsSystemTag(key) {
			tags[key] = value.Text()
		}
	}
	return tags, !held.IsScalar()
}
