package compare

import (
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Input is what a comparison is made of. The declarations are in the schema's types.
type Input struct {
	*Resource
	// Current is what Resource.Current returns.
	Current, Prior, Desired document.Value
	// HasPrior says that a value which Prior lacks was not declared last time.
	HasPrior bool
	// Typed holds the paths in Desired that edits set or unset. In a list, TakenItems stands for the items that edits remove.
	Typed *document.PathSet
	// IgnoredCurrent and IgnoredDesired hold the ignored paths in each of the two models.
	IgnoredCurrent, IgnoredDesired *document.PathSet
}

// TakenItems is the segment of Input.Typed that stands for the items that edits remove from a list.
const TakenItems = "-"

// comparer holds a comparison's input, and nothing else.
type comparer struct{ Input }

// withNoResource returns the comparer for a value that stands alone.
func withNoResource() *comparer { return &comparer{Input{Resource: &Resource{}}} }

// marks is what the input's sets of paths hold at and under one place.
type marks struct{ typed, ignoredCurrent, ignoredDesired *document.PathSet }

func (m marks) member(key string) marks {
	return marks{m.typed.Child(key), m.ignoredCurrent.Child(key), m.ignoredDesired.Child(key)}
}

func (m marks) item(current, desired int) marks {
	return marks{m.typed.Item(desired), m.ignoredCurrent.Item(current), m.ignoredDesired.Item(desired)}
}

// isIgnored reports whether the place is left alone. What the user types is not.
func (m marks) isIgnored() bool {
	return m.typed == nil && (m.ignoredCurrent.IsAll() || m.ignoredDesired.IsAll())
}

// Models compares a whole resource.
func Models(input Input) *Place {
	root := &Place{
		Node: input.Schema.Root(), Current: input.Current, Prior: input.Prior, Desired: input.Desired, Intent: Edited,
		comparer: &comparer{input}, marks: marks{input.Typed, input.IgnoredCurrent, input.IgnoredDesired},
	}
	root.compareMembers()
	return root
}

// AsDeclared compares one value from a read with a declaration that is known to have been applied.
func AsDeclared(n *schema.Node, read, declared document.Value) *Place {
	place := &Place{Node: n, Current: read, Prior: declared, Desired: declared, comparer: withNoResource()}
	return place.compare()
}

// Holds reports whether a value is shown to have all that a declared one has. It takes the value as it stands, even if it is write-only.
func Holds(n *schema.Node, value, declared document.Value) bool {
	place := &Place{Node: n, Current: value, Desired: declared, comparer: withNoResource(), isStandIn: true}
	return place.compare().Verdict == Same
}

// MayHold is Holds, but it gives the benefit of any doubt, and allows for what the service makes of a value.
func MayHold(n *schema.Node, value, declared document.Value) bool {
	place := &Place{Node: n, Current: value, comparer: withNoResource(), isStandIn: true}
	return place.Has(declared)
}

// Interchangeable reports whether nothing shows that two values differ. The order of a list counts only where it is known to matter.
func Interchangeable(n *schema.Node, a, b document.Value) bool {
	return document.Equal(a, b) || a.IsSet() == b.IsSet() && MayHold(n, a, b) && MayHold(n, b, a)
}

// compare fills in a place whose values are set, and returns it. The first of these that fits decides:
//
//  1. A read-only value is AWS's.
//  2. A value that cannot be read is unproven, and is compared with the prior one besides.
//  3. An undeclared or removed value is the same if the resource has none.
//  4. A declared value that the resource lacks is different, unless it says nothing (object.go).
//  5. A JSON document is compared in one piece (document.go), an object member by member (object.go),
//     a list item by item (list.go), and a scalar by its text (scalar.go).
//
// A difference may then be explained by a propertyTransform (transform.go). An ignored value is the same whatever it holds.
func (p *Place) compare() *Place {
	p.Intent = p.intent()
	switch {
	case p.Node.Is(schema.ReadOnly):
		p.Owner = AWS
		p.judge(Skipped)
	case !p.isReadable():
		p.compareUnreadable()
	case !p.Desired.IsSet():
		p.compareUndesired()
	default:
		p.compareDesired()
		p.tryTransform()
	}
	p.settleIgnored()
	return p
}

// settleIgnored overrules the verdict on a place that the request ignores. What AWS owns stays AWS's.
func (p *Place) settleIgnored() {
	if p.marks.isIgnored() && p.Owner != AWS {
		p.Owner, p.Verdict = Ignored, Same
	}
}

func (p *Place) intent() Intent {
	switch {
	case p.marks.typed.IsAll() && p.Desired.Exists():
		return Typed
	case !p.Desired.Exists() && !p.Prior.IsSet():
		return Undeclared
	case p.marks.typed != nil && p.Desired.IsSet():
		return Edited
	case document.Equal(p.Prior, p.Desired):
		// The parts need not be compared again.
		p.Prior = p.Desired
		return AsBefore
	case !p.Desired.IsSet():
		return Removed
	case p.Prior.IsSet():
		return Edited
	case p.comparer.HasPrior:
		return Added
	}
	return Stated
}

// isPlainlyEqual reports, without descending, whether the declared value is the current one and the prior one takes nothing from it.
func isPlainlyEqual(current, prior, desired document.Value) bool {
	if !desired.Exists() || !document.Same(desired, current) {
		return false
	}
	return desired.IsScalar() || !prior.Exists() || document.Same(prior, desired)
}

func (p *Place) isReadable() bool {
	if p.isStandIn || !p.Node.Is(schema.WriteOnly|schema.Unread) {
		return true
	}
	// No placeholder is the declared value by chance.
	if isPlainlyEqual(p.Current, p.Prior, p.Desired) && !IsPlaceholder(p.Current) {
		return true
	}
	isOption := p.Node.Is(schema.OutermostWriteOnly) && p.Node.Is(schema.Directive)
	var path document.Path
	if p.Node.Is(schema.OutermostWriteOnly) || len(p.comparer.Hidden) > 0 {
		path = p.Path()
	}
	return !isOption && p.comparer.Shows(p.Node, path, p.Current)
}

func (p *Place) compareUnreadable() {
	p.judge(Unreadable)
	if p.Prior.IsSet() {
		standIn := p.against(p.Prior, p.Prior, p.Desired)
		standIn.isStandIn = true
		p.StandIn = standIn.compare()
	}
}

// against returns a new place in the same position, with other values, that is yet to be compared.
func (p *Place) against(current, prior, desired document.Value) *Place {
	return &Place{
		Node: p.Node, Parent: p.Parent, Key: p.Key, Item: p.Item, Current: current, Prior: prior, Desired: desired,
		comparer: p.comparer, marks: p.marks, isStandIn: p.isStandIn,
	}
}

// Has reports whether the current value is as a declaration has it, given that the declaration was applied.
func (p *Place) Has(declared document.Value) bool {
	if document.Same(p.Current, declared) {
		return true
	}
	trial := p.against(p.Current, declared, declared)
	trial.marks.typed = nil
	return trial.compare().Verdict != Different
}

// compareUndesired handles a place that desired leaves out or sets to null.
func (p *Place) compareUndesired() {
	switch {
	case p.Intent == Undeclared:
		p.judge(Skipped)
		return
	case p.Node.IsDocument(p.Current):
	case p.Current.Kind() == document.Array:
		p.compareItems()
	case p.Prior.Kind() == document.Object:
		// Even with no current value: a read leaves out a parent that holds only write-only values.
		p.compareMembers()
	}
	switch {
	case !p.Current.IsSet():
		p.judge(Empty)
	case p.Node.ReadsAsUnset(p.Current):
		p.judge(Default)
	default:
		p.judge(NoReason)
	}
}

func (p *Place) compareDesired() {
	current, kind := p.Node.Coerce(p.Current), p.Desired.Kind()
	switch {
	case kind == document.Pending:
		p.judge(NoReason)
	case !p.Current.IsSet():
		p.compareWithNothing()
	case isPlainlyEqual(current, p.Prior, p.Desired) && !p.mayHidePlaceholder():
		p.judge(Equal)
	case kind != current.Kind() || !p.Desired.IsContainer() || p.Node.IsDocument(p.Desired):
		p.judge(p.compareWhole(current))
	case kind == document.Object:
		p.compareMembers()
	case p.Desired.Len() == 0 && p.Node.IsDefault(current):
		p.judge(Default)
	default:
		p.compareItems()
	}
}

// mayHidePlaceholder reports whether a readable value can hold a write-only one, which being equal does not prove.
func (p *Place) mayHidePlaceholder() bool {
	return p.Node.Holds(schema.WriteOnly) && !p.Node.Is(schema.WriteOnly)
}

// addPart takes a compared member or item into its container's verdict.
func (p *Place) addPart(part *Place) {
	p.Parts, p.Verdict = append(p.Parts, part), max(p.Verdict, part.Verdict)
}
