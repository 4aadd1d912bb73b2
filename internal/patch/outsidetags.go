package patch

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// keepOutsideTags adds to both declarations the tags that someone else has put on the resource, where a
// write-only value holds its tags, as a launch template's TagSpecifications does. OnlyChanges brings
// such a value to what is declared, but a tag that the user never declared is not theirs to remove.
// Tags that are merely settings, such as those for a template's instances, read back verbatim and are not kept.
func (p *planner) keepOutsideTags() {
	for _, pattern := range p.Schema.WriteOnly() {
		n, current := p.Schema.At(pattern), p.current.At(pattern)
		if !current.IsSet() || !p.known(pattern) || n.Is(schema.Verbatim) {
			continue
		}
		lists := tagLists(nil, n, nil, current)
		prior, desired := p.prior.At(pattern), p.declared.At(pattern)
		isUndeclared := !prior.IsSet() && !desired.IsSet()
		if len(lists) != 1 || isUndeclared || desired.Kind() == document.Null {
			continue
		}
		inside := lists[0]
		outside := tagsNotIn(current.At(inside), prior.At(inside), desired.At(inside))
		if len(outside) == 0 || isUnknown(desired, inside) {
			continue
		}
		withOutside := func(declared document.Value) document.Value {
			// A declaration with no tags takes the shape around them from the resource.
			if declared.Len() == 0 {
				return current.WithAt(inside, document.NewArray(outside...))
			}
			var tags []document.Value
			for _, tag := range declared.At(inside).Items() {
				tags = append(tags, tag)
			}
			return declared.WithAt(inside, document.NewArray(append(tags, outside...)...))
		}
		p.prior, p.declared = p.prior.WithAt(pattern, withOutside(prior)), p.declared.WithAt(pattern, withOutside(desired))
	}
}

// tagLists appends the paths of the lists of tags in a value.
func tagLists(found []document.Path, n *schema.Node, path document.Path, value document.Value) []document.Path {
	if n.Is(schema.Tags) && n.IsPairList() {
		return append(found, path)
	}
	for i, member := range value.Members() {
		found = tagLists(found, n.Inside(value, member.Key), path.Child(value.Segment(i)), member.Value)
	}
	return found
}

// tagsNotIn returns the tags whose keys none of the declared lists has. AWS's own are kept in any case.
func tagsNotIn(tags document.Value, declared ...document.Value) (others []document.Value) {
	keys := map[string]bool{}
	for _, list := range declared {
		for _, tag := range list.Items() {
			keys[tag.Get("Key").Text()] = true
		}
	}
	for _, tag := range tags.Items() {
		if key := tag.Get("Key").Text(); !keys[key] && !schema.IsSystemTag(key) {
			others = append(others, tag)
		}
	}
	return others
}

// isUnknown reports whether the value at path, or one around it, is not known yet.
func isUnknown(value document.Value, path document.Path) bool {
	for depth := range len(path) + 1 {
		if value.At(path[:depth]).Kind() == document.Pending {
			return true
		}
	}
	return false
}
