package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// unknownPatterns returns the write-only patterns that hold state, can be there, and were not read.
func (p *planner) unknownPatterns() []document.Path {
	var patterns []document.Path
	for _, pattern := range p.Schema.WriteOnly() {
		n := p.Schema.At(pattern)
		holdsState := n.Is(schema.OutermostWriteOnly) && !n.Is(schema.Directive|schema.ReadOnly)
		if holdsState && !document.AnyCovers(p.Known, pattern) && p.mayExist(pattern[:len(pattern)-1]) {
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

// mayExist reports whether the resource can have an object at pattern: the read
// shows one, or would have nothing to show of it.
func (p *planner) mayExist(pattern document.Path) bool {
	if len(pattern) == 0 || p.current.Has(pattern) {
		return true
	}
	n, parent := p.Schema.At(pattern), pattern[:len(pattern)-1]
	readable := func(key string) bool { return !n.Member(key).Is(schema.WriteOnly) }
	hidden := len(n.Properties()) > 0 && !slices.ContainsFunc(n.Properties(), readable)
	mayBeThere := hidden || p.Schema.At(parent).Requires(pattern[len(pattern)-1])
	return mayBeThere && p.mayExist(parent)
}

// checkLoss blocks an update that would drop a value unasked.
func (p *planner) checkLoss(sent document.Value) {
	for _, path := range p.Lossy {
		p.block(codes.Lossy, path, "The service has this setting, but the schema or the SDK has no place for it, so an update would drop it.",
			"Make the change through the service's own API")
	}
	for _, path := range p.partlySet {
		p.block(codes.WouldLose, path, "This value is write-only and cannot be read, so setting a part of it would drop the rest.", "Declare the whole value")
	}
	const unreadable = "This value is write-only and cannot be read, and an update without it "
	var unsent []string
	for _, pattern := range append(p.unknownPatterns(), p.Hidden...) {
		n := p.Schema.At(pattern)
		rule := n.Sending()
		if p.checkFailedRead(sent, pattern) || p.survivesOmission(n, pattern) || !p.omits(sent, pattern) {
			continue
		}
		// Only a prior shows that a desired document is the whole declaration. One made from a read is not.
		isWholeDeclaration := p.hasPrior() || p.Literal
		isShownUnset := isWholeDeclaration && p.speaksFor(pattern)
		switch {
		case rule.Required:
			p.block(codes.WouldLose, pattern, unreadable+cmp.Or(rule.Omitting, "does harm")+".", "Declare it")
		case p.declaresUnset(pattern):
		case n.Is(schema.HarmfulToOmit) && !isShownUnset:
			p.block(codes.WouldLose, pattern, unreadable+rule.Omitting+".", "Declare it, set it to null if the resource has none, or give the prior declaration")
		case !p.speaksFor(pattern), p.isMaskedInLive(pattern) && !isShownUnset:
			p.block(codes.WouldLose, pattern, unreadable+"may reset it.", "Declare it, or give the whole declaration as desired")
		case p.isMaskedInLive(pattern) && !p.Prior.Has(pattern):
			p.report(Warning, codes.NotSent, pattern, "AWS shows that this write-only value is set, but it is not declared, so the update may reset it.", "Declare it.")
		default:
			unsent = append(unsent, strings.Join(pattern, "."))
		}
	}
	if len(unsent) > 0 {
		p.report(Info, codes.NotSent, nil, "These write-only values cannot be read and are not declared, so they are taken to be unset: "+strings.Join(unsent, ", ")+".", "")
	}
}

// checkFailedRead blocks an update that could lose a value whose read failed, and reports whether that settles
// the matter. Only prior can stand in for the read: an imported resource may hold much that nobody declared.
func (p *planner) checkFailedRead(sent document.Value, pattern document.Path) bool {
	n := p.Schema.At(pattern)
	if !document.AnyCovers(p.Failed, pattern) || p.declaresUnset(pattern) {
		return false
	}
	if n.Is(schema.Expendable) || p.Prior.Has(pattern) {
		return n.Is(schema.Expendable)
	}
	const fix = "Allow the read, or give a prior declaration that has this value"
	switch {
	case slices.ContainsFunc(p.partlySet, pattern.Overlaps):
	case p.omits(sent, pattern) && !p.survivesOmission(n, pattern):
		p.block(codes.WouldLose, pattern, "Reading this write-only value failed, and it is not declared, so the update may reset it.", fix)
	case holdsObject(sent, pattern):
		p.block(codes.WouldLose, pattern, "Reading this write-only value failed, so the update would drop any part of it that is not declared.", fix)
	}
	return true
}

func holdsObject(model document.Value, pattern document.Path) bool {
	for _, value := range model.Select(pattern) {
		if value.Kind() == document.Object {
			return true
		}
	}
	return false
}

// survivesOmission reports whether an update can leave out the unreadable value at pattern.
// A part of a value that the service keeps survives only as long as the rest is left out too.
func (p *planner) survivesOmission(n *schema.Node, pattern document.Path) bool {
	if n.Is(schema.KeptIfOmitted) && !n.Is(schema.OutermostWriteOnly) {
		return !slices.ContainsFunc(p.Known, func(known document.Path) bool { return known.Covers(pattern) && p.writes(known) })
	}
	if n.Sending().Evidence == schema.Guessed {
		// A guess chooses between two risks for a value that is at hand. It is no ground for passing over one that is not.
		return slices.ContainsFunc(p.withheld, pattern.Covers)
	}
	return n.Is(schema.CreateOnly | schema.KeptIfOmitted)
}

// omits reports whether an object of the sent model lacks the member that pattern names, with nothing in its stead.
func (p *planner) omits(sent document.Value, pattern document.Path) bool {
	parents, key := pattern[:len(pattern)-1], pattern[len(pattern)-1]
	others, found := displacedBy(p.Schema.At(parents), key), false
	for _, parent := range sent.Select(parents) {
		found = true
		if !p.isSupplied(pattern, parent.Child(key)) && firstSet(others, parent) == "" {
			return true
		}
	}
	// A parent that the read shows and the target lacks was removed on purpose.
	return !found && !p.current.Has(parents)
}

// isSupplied reports whether an outgoing write-only value is a real one, and no placeholder from the read.
func (p *planner) isSupplied(pattern document.Path, value document.Value) bool {
	isFromRead := isPlaceholder(value) && !p.declared.Has(pattern) && !p.known(pattern)
	return value.IsSet() && !isFromRead
}

// isMaskedInLive reports whether the read shows that a value is set, without showing the value.
func (p *planner) isMaskedInLive(pattern document.Path) bool {
	for _, value := range p.Live.Select(pattern) {
		if isPlaceholder(value) && !value.IsEmpty() {
			return true
		}
	}
	return false
}

func (p *planner) declaresUnset(pattern document.Path) bool {
	for _, value := range p.declared.Select(pattern) {
		if value.Kind() == document.Null {
			return true
		}
	}
	return false
}

// speaksFor reports whether leaving an unreadable value undeclared means that it is unset.
func (p *planner) speaksFor(pattern document.Path) bool {
	if !p.Desired.Exists() {
		return p.Prior.Exists() && !p.Partial && !p.Prior.Has(pattern)
	}
	for _, known := range p.Known {
		// The rest of a partly readable value is about to be sent, so it takes a declaration of that value.
		if known.Covers(pattern) && !p.Desired.Has(known) {
			return false
		}
	}
	return !p.Partial
}

// block reports a loss as an error, or as a warning where the user allowed it. The fix has no full stop yet.
func (p *planner) block(code string, path document.Path, message, fix string) {
	if document.AnyCovers(p.AllowLoss, path) {
		p.report(Warning, code, path, message+" You have allowed the loss.", "")
		return
	}
	p.report(Error, code, path, message, fix+". To go ahead anyway, allow the loss of this path.")
}
