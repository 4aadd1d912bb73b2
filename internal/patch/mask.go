package patch

import (
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/secret"
)

// MaskedChanges returns the changes with their secrets masked.
func (plan *Plan) MaskedChanges() []Change {
	currentSecrets := sync.OnceValue(func() []string {
		return slices.Sorted(slices.Values(appendSecrets(nil, plan.Current, plan.Schema.Root().Mask(plan.Current))))
	})
	masked := slices.Clone(plan.Changes)
	for i, change := range masked {
		before := plan.Schema.MaskAt(plan.Current, change.Path, change.Before)
		// The path of an item that moved has its new index, at which the current model holds another item.
		if change.Before.IsSet() && !document.Equal(plan.Current.At(change.Path), change.Before) {
			before = plan.Schema.MaskAt(plan.Target, change.Path, change.Before)
			if _, wasSecret := slices.BinarySearch(currentSecrets(), change.Before.Text()); wasSecret {
				before = document.NewString(schema.Masked)
			}
		}
		masked[i].Before = before
		masked[i].After = plan.Schema.MaskAt(plan.Target, change.Path, change.After)
		masked[i].Item = plan.itemAround(change.Path)
	}
	return masked
}

// itemAround returns the identity of the innermost item that path is inside, since an index says little to a reader.
func (plan *Plan) itemAround(path document.Path) (name string) {
	n, value := plan.Schema.Root(), plan.Target
	for depth, segment := range path[:len(path)-1] {
		item := value.Child(segment)
		if members := identityMembers(n, value); len(members) > 0 && item.Get(members[0]).IsScalar() {
			name = plan.Schema.MaskAt(plan.Target, path[:depth+1].Child(members[0]), item.Get(members[0])).Text()
		}
		n, value = n.Inside(value, segment), item
	}
	return name
}

// Secrets returns the secret texts of the current model and the target.
//
// Finding secrets by their names and their form takes longer than planning does. A plan with no
// change sends nothing that AWS could quote, so it leaves those for Recognised to find on demand.
func (plan *Plan) Secrets() []string {
	root := plan.Schema.Root()
	if len(plan.Changes) == 0 {
		return appendSensitive(nil, root, plan.Current)
	}
	altered := plan.Target.Map(func(_ int, key string, member document.Value) document.Value {
		// The value of a pair is secret by the name beside it, so single values stay together.
		if member.IsContainer() && document.Same(member, plan.Current.Get(key)) {
			return document.Value{}
		}
		return member
	})
	secrets := appendSecrets(appendSecrets(nil, plan.Current, root.Mask(plan.Current)), altered, root.Mask(altered))
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// appendSensitive appends the texts that only the schema and its rules show to be secret.
func appendSensitive(secrets []string, n *schema.Node, value document.Value) []string {
	if n.Sensitive() {
		return append(secrets, Strings(value)...)
	}
	if n.IsTextForObject(value) || n.Holds(schema.Secret) {
		value = schema.EmbeddedJSON(value)
	}
	if n.IsTextForObject(value) {
		return append(secrets, value.Text())
	}
	for _, member := range value.Members() {
		secrets = appendSensitive(secrets, n.Inside(value, member.Key), member.Value)
	}
	return secrets
}

// Recognised returns the texts of a model that their names or their form show to be secret, with no schema.
func Recognised(model document.Value) []string {
	return appendSecrets(nil, model, schema.Untyped().Mask(model))
}

// Strings returns the texts of a value as if all of them were secret.
func Strings(value document.Value) []string { return appendSecrets(nil, value, document.Value{}) }

// Redact replaces the secrets, and their parts, wherever text holds them.
func Redact(text string, secrets []string) string { return secret.Redact(text, secrets) }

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
