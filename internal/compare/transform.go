package compare

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// tryTransform gives a place another verdict if the schema's propertyTransform turns the declared value into the current one.
func (p *Place) tryTransform() {
	if p.Verdict == Same || p.isStandIn || p.Parent == nil || !p.Current.IsSet() || p.Desired.Kind() == document.Pending {
		return
	}
	rule := p.Node.Rule(schema.KindTransform)
	// Some transforms take any key for any alias.
	if rule == nil || isAliasAgainstKey(p.Current.Text(), p.Desired.Text()) || p.holdsRemoval() {
		return
	}
	switch fit := p.transformFit(rule.Transform(), p.Desired); {
	case fit == noFit:
	case p.Intent == AsBefore || p.provesNewValue(rule.Transform(), fit):
		p.judge(Respelt)
	default:
		p.judge(Blurred)
	}
}

// holdsRemoval reports whether the user removes something inside the place. No transform can show that to be done.
func (p *Place) holdsRemoval() bool {
	return slices.ContainsFunc(p.Parts, func(part *Place) bool {
		isRemoved := !part.Desired.IsSet() && part.Intent != Undeclared
		return part.Verdict == Different && (isRemoved || part.holdsRemoval())
	})
}

// provesNewValue reports whether a transform that fits shows that a newly declared value is the current one.
func (p *Place) provesNewValue(transform *schema.Transform, fit transformFit) bool {
	fits := func(declared document.Value) bool { return p.transformFit(transform, declared) != noFit }
	if fits(anotherValue(p.Desired)) {
		// The transform yields the current value whatever is declared.
		return false
	}
	if p.Node.Is(schema.CreateOnly) {
		return true
	}
	// LATEST may stand for 1.4.0, but also for a later version. And 1.6.17 and 1.6.22 may both read back as 1.6.
	standsForOthers := fit == fitsPattern && !strings.Contains(p.Current.Text(), p.Desired.Text())
	if standsForOthers && p.Intent != Stated {
		return false
	}
	return !p.Prior.IsSet() || !document.Equal(p.Prior, p.Current) && !fits(p.Prior)
}

// transformFit says how well a transform's result fits the current value.
type transformFit int

const (
	noFit transformFit = iota
	fitsPattern
	fitsExactly
)

// transformFit applies a transform to a declared value, and compares the results with the current one.
func (p *Place) transformFit(transform *schema.Transform, declared document.Value) transformFit {
	root, object, member := p.comparer.Desired, p.Parent, p
	for member.Item != nil && object.Parent != nil {
		object, member = object.Parent, object
	}
	parent := object.Desired
	if !document.Same(declared, p.Desired) {
		root, parent = root.WithAt(p.Path(), declared), parent.WithAt(p.Path()[len(object.Path()):], declared)
	}
	for _, result := range transform.Results(root, parent) {
		respelt := p.Node.Coerce(result)
		trial := p.against(p.Current, p.Prior, respelt)
		trial.Intent = p.Intent
		if trial.compareDesired(); trial.Verdict == Same || trial.Verdict == Unproven && p.Intent == AsBefore {
			return fitsExactly
		}
		if transform.YieldsPattern() && matchesPattern(result, declared, p.Current) {
			return fitsPattern
		}
	}
	return noFit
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
