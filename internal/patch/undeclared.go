package patch

import (
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// mergeUndeclared handles a place that desired leaves out or sets to null.
func (p *planner) mergeUndeclared(n *schema.Node, v sides) document.Value {
	pruned := p.Prune && n.Is(schema.WriteOnly) && !n.Is(schema.CreateOnly) && (p.Desired.Exists() || !n.Is(schema.OutermostWriteOnly))
	if v.desired.Exists() || v.prior.IsSet() || pruned {
		return p.remove(n, v)
	}
	if n.Is(schema.WriteOnly) && !n.Is(schema.CreateOnly) && v.current.IsSet() && !p.againstPrior {
		p.kept = append(p.kept, slices.Clone(p.path))
	}
	return v.current
}

// remove takes a value away, except for the parts of it that are not the user's.
func (p *planner) remove(n *schema.Node, v sides) document.Value {
	emptied := sides{current: v.current, prior: v.prior}
	reset := n.Rule(schema.KindReset)
	switch {
	case !v.current.IsSet() && v.prior.Kind() == document.Object && n.Holds(schema.WriteOnly) && !n.Is(schema.WriteOnly):
		// A read leaves out a parent that holds only write-only values.
		emptied.desired = document.NewObject()
		return p.mergeObject(n, emptied)
	case !v.current.IsSet() || !p.literal(n) && (isDefault(n, v.current) || isBlank(n, v.current)):
		return v.current
	case reset != nil && document.Equal(n.Coerce(v.current), reset.Value):
		return v.current
	case reset != nil:
		return p.record(v.current, reset.Value)
	case v.current.Kind() == document.Array && (n.Is(schema.Additive) || hasSystemTags(n, v.current)):
		if emptied.desired = document.NewArray(); v.desired.Exists() && !v.prior.IsSet() {
			emptied.prior = v.current
		}
		if rest := p.mergeList(n, emptied); rest.Len() > 0 {
			return rest
		}
		return document.Value{}
	case v.current.Kind() == document.Object && !n.Is(schema.CreateOnly) && n.Holds(schema.ReadOnly|schema.CreateOnly|schema.Tags):
		start := p.mark()
		if rest := p.removeMembers(n, v); rest.Len() > 0 {
			return rest
		}
		p.undo(start)
	}
	return p.record(v.current, document.Value{})
}

func (p *planner) removeMembers(n *schema.Node, v sides) document.Value {
	return v.current.Map(func(_ int, key string, member document.Value) document.Value {
		child, prior := n.Member(key), v.prior.Get(key)
		if child.Is(schema.ReadOnly) || child.Is(schema.CreateOnly) && !prior.IsSet() || n.Is(schema.Tags) && schema.IsSystemTag(key) {
			return member
		}
		p.enter(key)
		defer p.leave()
		if child.Holds(schema.ReadOnly | schema.CreateOnly) {
			return p.remove(child, sides{current: member, prior: prior})
		}
		return p.record(member, document.Value{})
	})
}

func hasSystemTags(n *schema.Node, list document.Value) bool {
	return slices.ContainsFunc(list.Members(), func(item document.Member) bool { return isSystemItem(n, item.Value) })
}

func isSystemItem(list *schema.Node, item document.Value) bool {
	return list.Is(schema.Tags) && (schema.IsSystemTag(item.Get("Key").Text()) || schema.IsSystemTag(item.Get("key").Text()) || schema.IsSystemTag(item.Get("TagKey").Text()))
}

// reportKept gives one finding for each write-only value that keeps something undeclared.
func (p *planner) reportKept() {
	for kept := p.kept; len(kept) > 0; {
		root, node := document.Path{}, p.Schema.Root()
		for !node.Is(schema.WriteOnly) && len(root) < len(kept[0]) {
			root, node = kept[0][:len(root)+1], node.Child(kept[0][len(root)])
		}
		var names []string
		for ; len(kept) > 0 && root.Covers(kept[0]); kept = kept[1:] {
			if inside := kept[0][len(root):]; len(inside) > 0 {
				names = append(names, strings.Join(inside, "."))
			}
		}
		message := "is not declared, and is kept as it is"
		if len(names) > 0 {
			message = "keeps what is not declared: " + strings.Join(names, ", ")
		}
		p.report(Info, codes.Kept, root, message, "")
	}
}
