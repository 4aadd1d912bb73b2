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
	isHydrated := n.Is(schema.WriteOnly) && !n.Is(schema.CreateOnly)
	isPruned := isHydrated && p.prunes(n)
	if v.desired.Exists() || v.prior.IsSet() || isPruned {
		return p.remove(n, v)
	}
	if isHydrated && v.current.IsSet() && !p.againstPrior && !isKeptByService(n) {
		p.kept = append(p.kept, slices.Clone(p.path))
	}
	return v.current
}

// prunes reports whether Prune removes an undeclared hydrated value. It takes a whole one only from a desired document.
func (p *planner) prunes(n *schema.Node) bool {
	if n.Is(schema.OutermostWriteOnly) {
		return p.Prune && p.Desired.Exists() && !isKeptByService(n)
	}
	return p.Prune
}

// isKeptByService reports whether leaving a write-only value out of an update leaves it in place.
func isKeptByService(n *schema.Node) bool {
	return n.Is(schema.OutermostWriteOnly) && n.Is(schema.KeptIfOmitted)
}

// mergeUndeclaredEntry handles an entry of a map that neither declaration has. Where the map
// is declared, the entry is drift. It is removed only by Prune, since someone may depend on it.
func (p *planner) mergeUndeclaredEntry(mapNode *schema.Node, entry document.Value) document.Value {
	key := p.path[len(p.path)-1]
	switch {
	case p.OnlyChanges || p.Literal || p.againstPrior || p.isIgnored() || !entry.IsSet():
	case mapNode.Is(schema.Additive) || isOthersEntry(mapNode, key) || readsAsUnset(mapNode.Member(key), entry):
	case !p.Desired.Has(p.path[:len(p.path)-1].Pattern()):
	case p.Prune:
		return p.record(entry, document.Value{})
	default:
		p.report(Info, codes.UndeclaredEntry, p.path, "The map is declared without this entry, which stays as it is.", "To remove it, set it to null, or prune undeclared values.")
	}
	return entry
}

// remove takes a value away, except for the parts of it that are not the user's.
func (p *planner) remove(n *schema.Node, v sides) document.Value {
	// A read leaves out a parent that holds only write-only values.
	mayBeHidden := v.prior.Kind() == document.Object && n.Holds(schema.WriteOnly) && !n.Is(schema.WriteOnly)
	switch {
	case !v.current.IsSet() && mayBeHidden:
		return p.mergeObject(n, sides{current: v.current, prior: v.prior, desired: document.NewObject()})
	case !v.current.IsSet(), !p.literal(n) && readsAsUnset(n, v.current):
		return v.current
	case isKeptByService(n):
		p.reportNotRemovable()
		return v.current
	case n.Is(schema.Resets):
		return p.reset(n, v)
	case v.current.Kind() == document.Array && p.holdsOthersItems(n, v):
		return p.removeOwnItems(n, v)
	case v.current.Kind() == document.Object && p.holdsOthersMembers(n, v):
		start := p.mark()
		if rest := p.removeMembers(n, v); rest.Len() > 0 {
			return rest
		}
		p.undo(start)
	}
	return p.record(v.current, document.Value{})
}

// reset removes a value whose removal the handler would ignore or refuse, by writing the default where one is known.
func (p *planner) reset(n *schema.Node, v sides) document.Value {
	rule := n.Rule(schema.KindReset)
	if !rule.Value.Exists() {
		p.reportNotRemovable()
		return v.current
	}
	// Reads may show more members than the default has. Those are the service's, unless prior declared them.
	hasOnlyDefaults := rule.Value.Kind() == document.Object && p.meets(n, v.current, rule.Value) && !v.prior.IsSet()
	if hasOnlyDefaults || isValue(n, rule.Value, v.current) {
		return v.current
	}
	if rule.Message != "" {
		p.report(Warning, codes.Caution, p.path, rule.Message, "")
	}
	return p.record(v.current, n.Coerce(rule.Value))
}

// reportNotRemovable says that a removal cannot be made, unless the user has put another choice in the value's place.
func (p *planner) reportNotRemovable() {
	parent, key := p.path[:len(p.path)-1], p.path[len(p.path)-1]
	if firstSet(displacedBy(p.Schema.At(parent), key), p.parent) == "" {
		p.findings = append(p.findings, NotRemovable(p.path))
	}
}

func (p *planner) holdsOthersItems(n *schema.Node, v sides) bool {
	removesOnlyPriorItems := p.followsOnlyChanges(n) && !v.desired.Exists()
	return removesOnlyPriorItems || n.Is(schema.Additive) || hasOthersItems(n, v.current)
}

func (p *planner) removeOwnItems(n *schema.Node, v sides) document.Value {
	emptied := sides{current: v.current, prior: v.prior, desired: document.NewArray()}
	if isSetToNull := v.desired.Exists(); isSetToNull && n.Is(schema.Additive) && !v.prior.IsSet() {
		emptied.prior = v.current
	}
	if rest := p.mergeList(n, emptied); rest.Len() > 0 {
		return rest
	}
	return document.Value{}
}

// holdsOthersMembers reports whether an object may have members that must outlast its removal.
func (p *planner) holdsOthersMembers(n *schema.Node, v sides) bool {
	if n.Is(schema.CreateOnly) || isDocument(n, v.current) {
		return false
	}
	return n.Holds(schema.ReadOnly|schema.CreateOnly|schema.Tags|schema.Resets|schema.Shared) || p.keepsUndeclaredEntries(n, v) || len(p.Ignore) > 0
}

// keepsUndeclaredEntries reports whether removing a map removes only the entries that prior declared.
func (p *planner) keepsUndeclaredEntries(n *schema.Node, v sides) bool {
	isShared := n.Is(schema.Additive) || p.followsOnlyChanges(n)
	return isShared && len(n.Properties()) == 0 && !v.desired.Exists()
}

func (p *planner) removeMembers(n *schema.Node, v sides) document.Value {
	return v.current.Map(func(_ int, key string, member document.Value) document.Value {
		child, prior := n.Member(key), v.prior.Get(key)
		mayBeOthers := child.Is(schema.Shared) && !v.desired.Exists()
		staysUnlessDeclared := child.Is(schema.CreateOnly) || p.keepsUndeclaredEntries(n, v) || mayBeOthers
		isNotTheUsers := staysUnlessDeclared && !prior.IsSet()
		if isNotTheUsers || child.Is(schema.ReadOnly) || isOthersEntry(n, key) {
			return member
		}
		p.enter(key)
		defer p.leave()
		if child.Holds(schema.ReadOnly|schema.CreateOnly|schema.Resets|schema.Shared) || len(p.Ignore) > 0 {
			removed := sides{current: member, prior: prior}
			if !prior.IsSet() {
				removed.desired = document.NewNull()
			}
			return p.merge(child, removed)
		}
		return p.record(member, document.Value{})
	})
}

func hasOthersItems(n *schema.Node, list document.Value) bool {
	return slices.ContainsFunc(list.Members(), func(item document.Member) bool { return isOthersItem(n, item.Value) })
}

// isOthersItem reports whether an item shows by itself that AWS put it in the list.
func isOthersItem(list *schema.Node, item document.Value) bool {
	return isSystemTagItem(list, item) || isAddedByService(list, item)
}

func isOthersEntry(mapNode *schema.Node, key string) bool {
	return isSystemTagKey(mapNode, key) || isAddedByService(mapNode, document.NewString(key))
}

func isSystemTagKey(mapNode *schema.Node, key string) bool {
	return mapNode.Is(schema.Tags) && schema.IsSystemTag(key)
}

func isSystemTagItem(list *schema.Node, item document.Value) bool {
	return list.Is(schema.Tags) && slices.ContainsFunc(tagKeyNames, func(name string) bool { return schema.IsSystemTag(item.Get(name).Text()) })
}

// tagKeyNames are the names that schemas give to a tag's key.
var tagKeyNames = []string{"Key", "key", "TagKey"}

// isAddedByService reports whether a rule describes an item, a statement or a map's key as one that AWS adds.
func isAddedByService(container *schema.Node, part document.Value) bool {
	return slices.ContainsFunc(container.Rules(), func(rule *schema.Rule) bool {
		return rule.Kind == schema.KindAdditive && rule.Value.Exists() && schema.Fits(rule.Value, part)
	})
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
		switch {
		case !p.changed(root) && isKeptByService(node):
		case slices.ContainsFunc(p.changes, func(c Change) bool { return c.Implied && c.Path.Covers(root) }):
		case len(names) == 0:
			p.report(Info, codes.Kept, root, "This value is not declared, so it stays as it is.", "")
		default:
			p.report(Info, codes.Kept, root, "These parts are not declared, so they stay as they are: "+strings.Join(names, ", ")+".", "")
		}
	}
}
