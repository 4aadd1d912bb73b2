package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/codes"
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
		p.report(Info, codes.CreateOnlyUnread, p.path, "was set at creation and cannot be read, so it is taken to be as declared", "")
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
