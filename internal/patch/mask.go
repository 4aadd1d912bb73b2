package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// MaskedChanges returns the plan's changes in detail, with their secrets masked.
func (plan *Plan) MaskedChanges() []Change {
	changes := InDetail(plan.Schema, plan.Changes)
	for i, change := range changes {
		changes[i] = change.Masked(plan.Schema, plan.Current, plan.Target)
	}
	return changes
}

// Masked returns a change between two models with its secrets masked, and with the name of the item that it is inside.
func (c Change) Masked(s *schema.Schema, before, after document.Value) Change {
	// The old value may come from a prior declaration, so the names around the new one can mark it too.
	c.Before = s.MaskAt(before, c.From, c.Before)
	if removesItem := !c.After.Exists() && lastIndex(c.Path) == len(c.Path)-1; !removesItem {
		c.Before = s.MaskAt(after, c.Path, c.Before)
	}
	c.After, c.Item = s.MaskAt(after, c.Path, c.After), itemAround(s, after, c.Path)
	return c
}

// itemAround returns the name of the innermost item that path is inside, since an index says little to a reader.
func itemAround(s *schema.Schema, model document.Value, path document.Path) (name string) {
	n, value := s.Root(), model
	for depth, segment := range path[:len(path)-1] {
		value = schema.EmbeddedJSON(value)
		item := value.Child(segment)
		if key := n.ItemKey(document.NewArray(item)); value.Kind() == document.Array && len(key) > 0 && key.Name(item).Exists() {
			name = s.MaskAt(model, path[:depth+1].Child(key[0]), key.Name(item)).Text()
		}
		n, value = n.Inside(value, segment), item
	}
	return name
}

// Secrets returns the secret texts of the current model and the target.
func (plan *Plan) Secrets() []string {
	root := plan.Schema.Root()
	secrets := appendSecrets(appendSecrets(nil, plan.Current, root.Mask(plan.Current)), plan.Target, root.Mask(plan.Target))
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// Strings returns the texts of a value as if all of them were secret.
func Strings(value document.Value) []string { return appendSecrets(nil, value, document.Value{}) }

// appendSecrets appends the strings and numbers of value that masked does not show.
func appendSecrets(secrets []string, value, masked document.Value) []string {
	if document.Same(value, masked) {
		return secrets
	}
	// JSON text that is masked only in part stays JSON, and its other members are no secret.
	masked = schema.EmbeddedJSON(masked)
	if value.Text() != "" && value.Kind() != document.Bool && !masked.IsContainer() {
		secrets = append(secrets, value.Text())
	}
	value = schema.EmbeddedJSON(value)
	for i, member := range value.Members() {
		if shown := masked.Child(value.Segment(i)); !member.Value.IsScalar() || member.Value.Text() != shown.Text() {
			secrets = appendSecrets(secrets, member.Value, shown)
		}
	}
	return secrets
}
