package schema

import (
	"regexp"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Masked stands in for a secret in text.
const Masked = "(sensitive value)"

// secretWords mark a name that the user chose, such as a map key, as that of a secret.
var secretWords = []string{"password", "passwd", "passphrase", "secret", "token", "credential", "apikey", "accesskey", "licensekey", "jaas", "privatekey", "authorization"}

var passwordInURL = regexp.MustCompile(`://[^/@\s:]*:[^/@\s]+@`)

// Sensitive reports whether the whole value here is masked: a secret by rule,
// or write-only and not known to be harmless.
func (n *Node) Sensitive() bool { return n.Is(Secret) || n.Is(WriteOnly) && !n.Is(Harmless) }

// MaskAt is Mask for the value at a path of model, whose keys on the way may mark it as secret.
func (s *Schema) MaskAt(model document.Value, path document.Path, value document.Value) document.Value {
	node := s.root
	for _, segment := range path {
		if node.hides(model, segment) && value.IsSet() {
			return document.NewString(Masked)
		}
		node, model = node.Child(segment), model.Child(segment)
	}
	return node.Mask(value)
}

// Mask returns the value with each secret in it replaced by Masked.
// If it holds none, the result is Same as the value.
func (n *Node) Mask(value document.Value) document.Value {
	switch {
	case !value.IsSet() || n.Is(Secret) && !n.Is(WriteOnly) && value.Kind() == document.Bool:
		return value
	case n.Sensitive() || strings.Contains(value.Text(), "@") && passwordInURL.MatchString(value.Text()):
		return document.NewString(Masked)
	case value.Kind() == document.String:
		if parsed := EmbeddedJSON(value); parsed.IsContainer() {
			if masked := n.Mask(parsed); !document.Same(masked, parsed) {
				return document.NewString(string(masked.JSON()))
			}
		} else if !n.Allows(document.String) && n.takes(document.Object) {
			// Text where an object belongs is a slip, such as Password:x in YAML, and may hold any of its members.
			return document.NewString(Masked)
		}
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		if member.IsSet() && n.hides(value, key) {
			return document.NewString(Masked)
		}
		return n.Inside(value, key).Mask(member)
	})
}

// hides reports whether a name that the user chose marks a member of object as
// secret: its own key, or the name beside it if it is a pair's Value.
func (n *Node) hides(object document.Value, key string) bool {
	if !strings.EqualFold(key, "Value") && key != "ParameterValue" {
		return !n.HasProperty(key) && soundsSecret(key)
	}
	for _, sibling := range object.Members() {
		name := strings.ToLower(sibling.Key)
		if (strings.HasSuffix(name, "name") || strings.HasSuffix(name, "key")) && soundsSecret(sibling.Value.Text()) {
			return true
		}
	}
	return false
}

var separators = strings.NewReplacer("_", "", "-", "")

func soundsSecret(name string) bool {
	name = separators.Replace(strings.ToLower(name))
	for _, word := range secretWords {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}
