package patch

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// known reports whether hydration read the value at path, or found it unset.
func (p *planner) known(path document.Path) bool {
	return document.AnyCovers(p.Known, path) && !document.AnyCovers(p.Hidden, path)
}

// returnedAnyway reports whether a read holds a write-only value that can be believed.
// What a read shows for a secret may be a placeholder.
func returnedAnyway(n *schema.Node, value document.Value) bool {
	return value.IsSet() && !value.IsEmpty() && !n.Sensitive()
}

func (p *planner) isUnreadable(n *schema.Node, v sides) bool {
	switch {
	case p.againstPrior:
		return false
	case document.AnyCovers(p.Hidden, p.path):
		return true
	case n.Is(schema.OutermostWriteOnly):
		return n.Is(schema.Directive) || !p.known(p.path) && !returnedAnyway(n, v.current)
	}
	return n.Is(schema.Unread) && !v.current.IsSet()
}

// mergeUnreadable handles a value whose current state is unknown. Prior stands
// in for it; with no prior, a declared value counts as changed.
func (p *planner) mergeUnreadable(n *schema.Node, v sides) document.Value {
	unreadable := func(after document.Value) {
		p.changes = append(p.changes, Change{Path: slices.Clone(p.path), After: after, Unreadable: true})
	}
	if !v.desired.IsSet() {
		switch {
		case n.Is(schema.Directive):
		case n.Is(schema.KeptIfOmitted):
			parent, key := p.path[:len(p.path)-1], p.path[len(p.path)-1]
			if (v.prior.IsSet() || v.desired.Exists()) && len(rivals(p.Schema.At(parent), key)) == 0 && !p.Literal {
				p.findings = append(p.findings, NotRemovable(p.path))
			}
		case v.prior.IsSet():
			p.record(v.prior, document.Value{})
		case v.desired.Exists() && !n.Is(schema.CreateOnly):
			unreadable(document.Value{})
		}
		return v.current
	}
	target := written(n, v.desired)
	switch {
	case v.prior.IsSet():
		p.againstPrior = true
		p.merge(n, sides{current: v.prior, prior: v.prior, desired: v.desired})
		p.againstPrior = false
	case n.Is(schema.CreateOnly|schema.SentIfChanged) && p.Prior.Len() > 0 && p.Desired.Exists() && !p.Literal:
		// The last declaration did without it.
		p.record(document.Value{}, target)
	case withoutCreateOnly(n, target).Exists() && (!n.Is(schema.SentIfChanged) || !p.Desired.Exists() || p.Literal):
		unreadable(target)
	default:
		p.report(Info, CodeCreateOnlyUnread, p.path, "was set at creation and cannot be read, so it is taken to be as declared", "")
	}
	return target
}

// withoutCreateOnly returns what may be sent of a write-only value. AWS compares create-only
// parts with a read that lacks them, and so refuses even the original value.
func withoutCreateOnly(n *schema.Node, value document.Value) document.Value {
	if n.Is(schema.CreateOnly) {
		return document.Value{}
	}
	if !n.Holds(schema.CreateOnly) {
		return value
	}
	rest := value.Map(func(_ int, key string, member document.Value) document.Value {
		return withoutCreateOnly(n.Inside(value, key), member)
	})
	if rest.Len() == 0 && value.Len() > 0 {
		return document.Value{}
	}
	return rest
}

// withoutDirectives returns hydrated values without those that steered an earlier call, which must not be replayed.
func withoutDirectives(n *schema.Node, value document.Value) document.Value {
	if n.Is(schema.Directive) {
		return document.Value{}
	}
	if !n.Holds(schema.Directive) {
		return value
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		return withoutDirectives(n.Inside(value, key), member)
	})
}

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
		p.block(CodeLossy, path, "is set, but the schema or the SDK has no place for it, so an update would drop it", "make the change through the service's own API")
	}
	for _, path := range p.partlySet {
		p.block(CodeWouldLose, path, "is write-only and cannot be read, so setting a part of it would drop the rest", "declare the whole value")
	}
	var unsent []string
	for _, pattern := range append(p.unknownPatterns(), p.Hidden...) {
		n := p.Schema.At(pattern)
		if n.Is(schema.CreateOnly|schema.KeptIfOmitted) || !p.omits(target, pattern) {
			continue
		}
		switch {
		case n.Is(schema.HarmfulToOmit):
			p.block(CodeWouldLose, pattern, "is write-only and cannot be read, and an update without it does harm", "declare it")
		case p.declaresUnset(pattern):
		case !p.speaksFor(pattern):
			p.block(CodeWouldLose, pattern, "is write-only and cannot be read, so an update without it may reset it", "declare it, or give the whole declaration as desired")
		default:
			unsent = append(unsent, pattern.String())
		}
	}
	if len(unsent) > 0 {
		p.report(Info, CodeNotSent, nil, "write-only, unreadable and not declared, so taken to be unset: "+strings.Join(unsent, ", "), "")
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

// Needs returns the write-only patterns that are worth reading now. Once they are
// known the answer may grow, since a change in one means that all are sent again.
func Needs(r *Request) ([]document.Path, error) {
	p := newPlanner(r)
	unknown := p.unknownPatterns()
	var edited []document.Path
	for _, edit := range r.Edits {
		path, err := document.ParsePath(edit.Path)
		if err != nil {
			return nil, err
		}
		edited = append(edited, path)
	}
	var compared, sent []document.Path
	editsHidden := false
	for _, pattern := range unknown {
		n := r.Schema.At(pattern)
		isEdited := slices.ContainsFunc(edited, pattern.Overlaps)
		editsHidden = editsHidden || isEdited
		isCompared := isEdited || r.Desired.Exists() && (r.Prune || mentions(r.Desired, pattern) || r.Prior.Has(pattern))
		if isCompared {
			compared = append(compared, pattern)
		}
		if isCompared || !n.Is(schema.CreateOnly|schema.SentIfChanged) {
			sent = append(sent, pattern)
		}
	}
	// An edit inside a value cannot be followed before the value is read.
	if editsHidden || len(sent) == 0 {
		return sent, nil
	}
	if err := p.readDeclarations(); err != nil {
		return nil, err
	}
	p.mergeModel()
	p.changes = slices.DeleteFunc(p.changes, func(c Change) bool { return document.AnyCovers(unknown, c.Path) })
	switch {
	case len(p.changes) == 0:
		return compared, nil
	case len(p.replacePaths()) > 0:
		return nil, nil
	}
	return sent, nil
}

// mentions reports whether a declaration has a value or a null at pattern.
func mentions(model document.Value, pattern document.Path) bool {
	for range model.Select(pattern) {
		return true
	}
	return false
}
