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
	isComparable := v.current.IsSet() && v.desired.Kind() != document.Pending && !comparesAliasWithKey(v)
	if rule == nil || !isComparable || p.againstPrior || p.literal(n) {
		return document.Value{}, false
	}
	target, fit := p.transformFit(n, v, rule.Transform(), v.desired)
	if fit == noFit {
		return document.Value{}, false
	}
	if !p.isAsBefore(v) && !p.provesEditSame(n, v, rule.Transform(), fit) {
		return document.Value{}, false
	}
	p.undo(start)
	return target, true
}

// provesEditSame reports whether a transform that fits shows that a newly declared value is the current one.
func (p *planner) provesEditSame(n *schema.Node, v sides, transform *schema.Transform, fit transformFit) bool {
	fits := func(declared document.Value) bool {
		_, fit := p.transformFit(n, v, transform, declared)
		return fit != noFit
	}
	if fits(anotherValue(v.desired)) {
		// The transform yields the current value whatever is declared.
		return false
	}
	if n.Is(schema.CreateOnly) || p.verifying {
		return true
	}
	// LATEST may stand for 1.4.0, but also for a later version. And 1.6.17 and 1.6.22 may both read back as 1.6.
	standsForOthers := fit == fitsPattern && !strings.Contains(v.current.Text(), v.desired.Text())
	if standsForOthers && p.isEdited(v) {
		return false
	}
	priorFitsToo := document.Equal(v.prior, v.current) || fits(v.prior)
	return !v.prior.IsSet() || !priorFitsToo
}

// transformFit says how well a transform's result fits the current value.
type transformFit int

const (
	noFit transformFit = iota
	fitsPattern
	fitsExactly
)

// transformFit applies a transform to declared, and compares the results with the current value.
func (p *planner) transformFit(n *schema.Node, v sides, transform *schema.Transform, declared document.Value) (document.Value, transformFit) {
	root, parent := p.declared, p.parent
	if key := p.path[len(p.path)-1]; !document.Same(declared, v.desired) {
		parent = parent.With(key, declared)
		if !slices.Contains(p.path.Pattern(), document.Wildcard) {
			root = root.WithAt(p.path, declared)
		}
	}
	for _, result := range transform.Results(root, parent) {
		trial := p.mark()
		target := p.mergeDeclared(n, sides{current: v.current, prior: v.prior, desired: n.Coerce(result)})
		isSame := !p.changedSince(trial)
		p.undo(trial)
		if isSame {
			return target, fitsExactly
		}
		if transform.YieldsPattern() && matchesPattern(result, declared, v.current) {
			return v.current, fitsPattern
		}
	}
	return document.Value{}, noFit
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

// anotherValue returns a value of the same type that is certainly another.
func anotherValue(value document.Value) document.Value {
	switch value.Kind() {
	case document.String:
		return document.NewString("other" + value.Text() + "other")
	case document.Bool:
		return document.NewBool(!value.IsTrue())
	case document.Number:
		const unlikely = 987654321
		return document.NewInt(unlikely)
	default:
		return document.Value{}
	}
}
