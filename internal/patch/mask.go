package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/secret"
)

// MaskedChanges returns the plan's changes in detail, with their secrets masked.
func (plan *Plan) MaskedChanges() []Change {
	return MaskChanges(plan.Schema, plan.Current, plan.Target, InDetail(plan.Schema, plan.Changes))
}

// MaskChanges is [Change.Masked] for all the changes between two models. A value that is a secret on one side
// is masked on the other too: renaming the tag db_password removes one item and adds another with the same value.
// The marked paths are secret too, whatever the schema says: a change that overlaps one is masked whole.
func MaskChanges(s *schema.Schema, before, after document.Value, changes []Change, marked ...document.Path) []Change {
	masked := make([]Change, len(changes))
	var old, written []string
	for i, change := range changes {
		masked[i] = change.Masked(s, before, after)
		if slices.ContainsFunc(marked, change.Path.Overlaps) {
			masked[i].Before, masked[i].After = maskWhole(change.Before), maskWhole(change.After)
		}
		old, written = appendSecrets(old, change.Before, masked[i].Before), appendSecrets(written, change.After, masked[i].After)
	}
	oldSecrets, newSecrets := secret.NewSet(old), secret.NewSet(written)
	for i := range masked {
		masked[i].Before, masked[i].After = maskKnown(masked[i].Before, newSecrets), maskKnown(masked[i].After, oldSecrets)
	}
	return masked
}

// MaskWritten masks a value that a patch writes at a path, with the secrets that the plan moves there.
func (plan *Plan) MaskWritten(path document.Path, value document.Value) document.Value {
	// A list is written whole, so the value may hold what no change shows.
	whole := Change{Path: path, From: path, Before: plan.Current.At(path), After: value}
	return MaskChanges(plan.Schema, plan.Current, plan.Target, append([]Change{whole}, plan.Changes...))[0].After
}

func maskWhole(value document.Value) document.Value {
	if !value.Exists() {
		return value
	}
	return document.NewString(schema.Masked)
}

// maskKnown masks each string and number in value that has one of the secrets, and does so inside JSON text too.
func maskKnown(value document.Value, secrets secret.Set) document.Value {
	if secrets.IsEmpty() || value.Kind() == document.Bool {
		return value
	}
	parsed := schema.EmbeddedJSON(value)
	if !parsed.IsContainer() {
		if secrets.IsIn(value.Text()) {
			return document.NewString(schema.Masked)
		}
		return value
	}
	masked := parsed.Map(func(_ int, _ string, member document.Value) document.Value { return maskKnown(member, secrets) })
	switch {
	case document.Same(masked, parsed):
		return value
	case value.Kind() == document.String:
		return document.NewString(string(masked.JSON()))
	}
	return masked
}

// Masked returns a change between two models with its secrets masked, and with the name of the item that it is inside.
// Where a value takes the place of another, the names around either mark both.
func (c Change) Masked(s *schema.Schema, before, after document.Value) Change {
	if c.Before.Exists() {
		c.After = s.MaskAt(before, c.From, c.After)
	}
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
	for depth, segment := range path[:max(len(path)-1, 0)] {
		value = schema.EmbeddedJSON(value)
		item := value.Child(segment)
		if key := n.ItemKey(document.NewArray(item)); value.Kind() == document.Array && len(key) > 0 && key.Name(item).Exists() {
			name = s.MaskAt(model, path[:depth+1].Child(key[0]), key.Name(item)).Text()
		}
		n, value = n.Inside(value, segment), item
	}
	return name
}

// Redactor returns what takes the secrets of the current model and the target out of a message, and leaves the resource's identifier in.
func (plan *Plan) Redactor() (redactor secret.Redactor) {
	for _, model := range []document.Value{plan.Current, plan.Target} {
		masked := plan.Schema.Root().Mask(model)
		redactor.Secrets, redactor.Shown = appendSecrets(redactor.Secrets, model, masked), append(redactor.Shown, Strings(masked)...)
		for _, path := range plan.Schema.PrimaryIdentifier() {
			redactor.Names = append(redactor.Names, masked.At(path).Text())
		}
	}
	slices.Sort(redactor.Secrets)
	redactor.Secrets = slices.Compact(redactor.Secrets)
	return redactor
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
