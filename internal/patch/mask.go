package patch

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// MaskedChanges returns the changes with their secrets masked.
func (plan *Plan) MaskedChanges() []Change {
	masked := slices.Clone(plan.Changes)
	for i, change := range masked {
		masked[i].Before = plan.Schema.MaskAt(plan.Current, change.Path, change.Before)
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
func (plan *Plan) Secrets() []string {
	secrets := appendSecrets(nil, plan.Current, plan.Schema.Root().Mask(plan.Current))
	if !document.Same(plan.Current, plan.Target) {
		secrets = appendSecrets(secrets, plan.Target, plan.Schema.Root().Mask(plan.Target))
	}
	slices.Sort(secrets)
	return slices.Compact(secrets)
}

// Strings returns the texts of a value as if all of them were secret.
func Strings(value document.Value) []string { return appendSecrets(nil, value, document.Value{}) }

// Redact replaces the secrets wherever text holds them.
func Redact(text string, secrets []string) string {
	// The longest goes first, since one secret may hold another.
	secrets = slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		quoted := document.AppendString(nil, secret)
		pairs = append(pairs, string(quoted[1:len(quoted)-1]), schema.Masked, secret, schema.Masked)
	}
	return strings.NewReplacer(pairs...).Replace(text)
}

// appendSecrets appends the strings of value that masked does not show.
func appendSecrets(secrets []string, value, masked document.Value) []string {
	// Anything shorter would blot out ordinary words.
	const shortest = 4
	if document.Same(value, masked) {
		return secrets
	}
	if value.Kind() == document.String && len(value.Text()) >= shortest {
		secrets = append(secrets, value.Text())
	}
	value, masked = schema.EmbeddedJSON(value), schema.EmbeddedJSON(masked)
	for i, member := range value.Members() {
		secrets = appendSecrets(secrets, member.Value, masked.Child(value.Segment(i)))
	}
	return secrets
}
