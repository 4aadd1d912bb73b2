package patch

import (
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
		if n.Is(schema.OutermostWriteOnly) && !n.Is(schema.Directive|schema.ReadOnly) && !document.AnyCovers(p.Known, pattern) && p.mayExist(pattern[:len(pattern)-1]) {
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
	return (hidden || p.Schema.At(parent).Requires(pattern[len(pattern)-1])) && p.mayExist(parent)
}

// checkLoss blocks an update that would drop a value unasked.
func (p *planner) checkLoss(target document.Value) {
	for _, path := range p.Lossy {
		p.block(codes.Lossy, path, "is set, but the schema or the SDK has no place for it, so an update would drop it", "make the change through the service's own API")
	}
	for _, path := range p.partlySet {
		p.block(codes.WouldLose, path, "is write-only and cannot be read, so setting a part of it would drop the rest", "declare the whole value")
	}
	var unsent []string
	for _, pattern := range append(p.unknownPatterns(), p.Hidden...) {
		n := p.Schema.At(pattern)
		if n.Is(schema.CreateOnly|schema.KeptIfOmitted) || !p.omits(target, pattern) {
			continue
		}
		switch {
		case n.Is(schema.HarmfulToOmit):
			p.block(codes.WouldLose, pattern, "is write-only and cannot be read, and an update without it does harm", "declare it")
		case p.declaresUnset(pattern):
		case !p.speaksFor(pattern):
			p.block(codes.WouldLose, pattern, "is write-only and cannot be read, so an update without it may reset it", "declare it, or give the whole declaration as desired")
		default:
			unsent = append(unsent, pattern.String())
		}
	}
	if len(unsent) > 0 {
		p.report(Info, codes.NotSent, nil, "write-only, unreadable and not declared, so taken to be unset: "+strings.Join(unsent, ", "), "")
	}
}

// omits reports whether an object of target lacks the member that pattern names, with nothing in its stead.
func (p *planner) omits(target document.Value, pattern document.Path) bool {
	parents, key := pattern[:len(pattern)-1], pattern[len(pattern)-1]
	others, found := rivals(p.Schema.At(parents), key), false
	for _, parent := range target.Select(parents) {
		if found = true; !parent.Child(key).IsSet() && firstSet(others, parent) == "" {
			return true
		}
	}
	// A parent that the read shows and the target lacks was removed on purpose.
	return !found && !p.current.Has(parents)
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

// block reports a loss as an error, or as a warning where the user allowed it.
func (p *planner) block(code string, path document.Path, message, fix string) {
	if document.AnyCovers(p.AllowLoss, path) {
		p.report(Warning, code, path, message+" (allowed)", "")
		return
	}
	p.report(Error, code, path, message, fix+", or accept the loss with --allow-loss "+path.String())
}
