package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// mergeList takes a declared list whole. An item that stays keeps the members
// that were not declared, and the items that are not the user's stay too.
func (p *planner) mergeList(n *schema.Node, v sides) document.Value {
	start := p.mark()
	identity := identityMembers(n, v.desired)
	partner := pairItems(n, v.desired, v.current, identity)
	priorOf := priorItems(n, v, partner)

	// items is the target in declared order; stays maps a current item to its place there, plus one.
	items := make([]document.Value, v.desired.Len(), max(v.desired.Len(), v.current.Len()))
	stays := make([]int, v.current.Len())
	reordered, last, gained := false, unpaired, false
	for i, desired := range v.desired.Items() {
		p.enter(strconv.Itoa(i))
		if j := partner[i]; j != unpaired {
			item := sides{current: v.current.Index(j), prior: v.prior.Index(priorOf[j]), desired: desired}
			if items[i] = p.mergeItem(n.Item(), item, identity); items[i].Exists() {
				stays[j], reordered, last = i+1, reordered || j < last, j
			}
		}
		if !items[i].Exists() {
			items[i], gained = p.record(document.Value{}, written(n.Item(), desired)), true
		}
		p.leave()
	}
	// With no prior, a new item or an empty list may be meant in place of the undeclared ones, unless items are named settings.
	additive := n.Is(schema.Additive) && (!gained && v.desired.Len() > 0 || v.prior.Exists() || n.Item().HasProperty("Value") || n.Item().HasProperty("ParameterValue"))
	for j, current := range v.current.Items() {
		switch {
		case stays[j] > 0:
		case isSystemItem(n, current) || additive && !wasDeclared(current, v.prior.Index(priorOf[j]), identity):
			items = append(items, current)
		default:
			p.enter(strconv.Itoa(j))
			p.record(current, document.Value{})
			p.leave()
		}
	}
	switch {
	case reordered && p.orderMatters(n, v):
		p.undo(start)
		return p.record(v.current, document.NewArray(items...))
	case !p.changedSince(start):
		return v.current.Map(func(j int, _ string, current document.Value) document.Value {
			if stays[j] == 0 {
				return current
			}
			return items[stays[j]-1]
		})
	case v.desired.Len() == 0 && !p.literal(n) && isDefault(n, v.current):
		p.undo(start)
		return v.current
	}
	return document.NewArray(items...)
}

// priorItems returns, for each current item, the index of what prior declared for it, or unpaired.
func priorItems(n *schema.Node, v sides, partner []int) []int {
	priorOf := slices.Repeat([]int{unpaired}, v.current.Len())
	if v.prior.Kind() != document.Array {
		return priorOf
	}
	if !document.Same(v.prior, v.desired) {
		partner = pairItems(n, v.prior, v.current, identityMembers(n, v.prior))
	}
	for i, j := range partner {
		if j != unpaired {
			priorOf[j] = i
		}
	}
	return priorOf
}

// wasDeclared reports whether prior's item is the current one, and not just the nearest.
func wasDeclared(current, prior document.Value, identity []string) bool {
	if current.Kind() != document.Object {
		return document.Equal(current, prior)
	}
	return prior.Exists() && identityOf(current, identity) == identityOf(prior, identity)
}

// mergeItem merges a declared item with its partner. If the two turn out to be
// different items, it records nothing and returns Absent.
func (p *planner) mergeItem(n *schema.Node, v sides, identity []string) document.Value {
	if v.untouched() {
		return v.current
	}
	start := p.mark()
	target := p.merge(n, v)
	if p.changedSince(start) && !p.isSameItem(v, identity, p.changes[start.changes:]) {
		p.undo(start)
		return document.Value{}
	}
	return target
}

// isSameItem reports whether a changed item is an edit of the current one, which then hands on its undeclared members.
func (p *planner) isSameItem(v sides, identity []string, changes []Change) bool {
	if v.desired.Kind() != document.Object || v.current.Kind() != document.Object {
		return false
	}
	var touched []string
	for _, change := range changes {
		if len(change.Path) == len(p.path) {
			return false
		}
		key := change.Path[len(p.path)]
		if v.desired.Get(key).IsSet() && (len(touched) == 0 || touched[len(touched)-1] != key) {
			touched = append(touched, key)
		}
	}
	if identityOf(v.desired, identity) != 0 && identityOf(v.current, identity) != 0 {
		return !slices.ContainsFunc(touched, func(key string) bool { return slices.Contains(identity, key) })
	}
	// Unless prior shows that the user is adding it, an undeclared member may have taken the place of a missing one.
	isMissing := func(key string) bool {
		return !v.current.Get(key).IsSet() && (!v.prior.Exists() || v.prior.Get(key).IsSet())
	}
	if slices.ContainsFunc(touched, isMissing) {
		return false
	}
	return v.desired.Len() == 1 || 2*len(touched) <= v.desired.Len()
}

// orderMatters reports whether the same items in another order are a change. Many schemas leave a
// set unmarked, so an unmarked list that is declared as before is taken to be reordered by the service.
func (p *planner) orderMatters(n *schema.Node, v sides) bool {
	if n.Is(schema.Unordered | schema.Additive) {
		return false
	}
	if n.Is(schema.Ordered|schema.Verbatim) || !v.settled() {
		return true
	}
	p.report(Info, codes.Respelt, p.path, "reads back in another order than declared, which is taken to be the service's own",
		"if the order matters, add a rule of kind ordered")
	return false
}
