package patch

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// mergeTransformed reports whether a propertyTransform explains the changes recorded
// since start. If so, it takes them back and returns the target.
func (p *planner) mergeTransformed(n *schema.Node, v sides, start checkpoint) (document.Value, bool) {
	rule := n.Rule(schema.KindTransform)
	if rule == nil || p.againstPrior || p.literal(n) || !v.current.IsSet() || v.desired.Kind() == document.Pending {
		return document.Value{}, false
	}
	meets := func(declared document.Value) bool {
		_, met := p.transformMeets(n, v, rule.Transform(), declared)
		return met
	}
	target, explained := p.transformMeets(n, v, rule.Transform(), v.desired)
	if explained && !v.settled() {
		// Some transforms yield the current value whatever is declared, and others blur an edit, as 1.6.17 to 1.6.22 into 1.6.
		blurred := v.prior.IsSet() && !n.Is(schema.CreateOnly) && !p.verifying && (document.Equal(v.prior, v.current) || meets(v.prior))
		explained = !blurred && !meets(decoy(v.desired))
	}
	if explained {
		p.undo(start)
	}
	return target, explained
}

// transformMeets reports whether the transform turns declared into the current value.
func (p *planner) transformMeets(n *schema.Node, v sides, transform *schema.Transform, declared document.Value) (document.Value, bool) {
	root, parent := p.declared, p.declaredParent()
	if key := p.path[len(p.path)-1]; !document.Same(declared, v.desired) {
		parent = parent.With(key, declared)
		if !slices.Contains(p.path.Pattern(), document.Wildcard) {
			root = root.WithAt(p.path, declared)
		}
	}
	for _, result := range transform.Results(root, parent) {
		trial := p.mark()
		target := p.mergeDeclared(n, sides{current: v.current, prior: v.prior, desired: n.Coerce(result)})
		met := !p.changedSince(trial)
		if p.undo(trial); met {
			return target, true
		}
		if transform.YieldsPattern() && matchesPattern(result, declared, v.current) {
			return v.current, true
		}
	}
	return document.Value{}, false
}

// matchesPattern reads a result as an anchored regular expression, unless the
// user's own text in it would be read as more than text.
func matchesPattern(result, declared, current document.Value) bool {
	if result.Kind() != document.String || !current.IsScalar() || strings.ContainsAny(declared.Text(), `*+?()[]{}|^$\`) {
		return false
	}
	// A pattern such as 16.1.* is meant to go on after a dot, and not to match 16.10.
	if rest, goesOn := strings.CutPrefix(current.Text(), declared.Text()); goesOn && rest != "" && unicode.IsDigit(rune(rest[0])) {
		return false
	}
	matched, err := regexp.MatchString("^(?:"+result.Text()+")$", current.Text())
	return matched && err == nil
}

// decoy returns a value of the same type that is certainly another.
func decoy(value document.Value) document.Value {
	switch value.Kind() {
	case document.String:
		return document.NewString("decoy" + value.Text() + "decoy")
	case document.Bool:
		return document.NewBool(!value.IsTrue())
	case document.Number:
		const unlikely = 987654321
		return document.NewInt(unlikely)
	default:
		return document.Value{}
	}
}
