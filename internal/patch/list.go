package patch

import (
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// listMerge is the state of merging one list. Throughout, i is an index in desired, j one in current and k one in prior.
type listMerge struct {
	sides
	node     *schema.Node
	identity []string
	// keepsOthers says that a current item which prior did not declare is not the user's to change or remove.
	keepsOthers bool
	// onlyChanges says that an item which is in both declarations stays as the resource has it, or lacks it.
	onlyChanges bool

	// partner gives, by i, the current item that a declared one most likely is. priorOf gives, by j, the same for prior.
	partner, priorOf []int
	// items is the target by i, and placeOf gives, by j, the i of an item that stays, or unpaired.
	items   []document.Value
	placeOf []int
}

// keepsOthersItems reports whether OnlyChanges applies to a list item by item. A sequence of nameless
// items, such as a command line, may mean something only as a whole. It is written whole unless others have only added to it.
func (p *planner) keepsOthersItems(n *schema.Node, v sides) bool {
	if !p.followsOnlyChanges(n) || p.isTyped() || v.desired.Kind() != document.Array {
		return false
	}
	hasNames := len(identityMembers(n, v.desired))+len(identityMembers(n, v.prior)) > 0
	return !n.Is(schema.Ordered) || hasNames || isSubsequence(v.prior, v.current)
}

func isSubsequence(part, whole document.Value) bool {
	found := 0
	for _, item := range whole.Items() {
		if document.Equal(item, part.Index(found)) {
			found++
		}
	}
	return found == part.Len()
}

// mergeList takes a declared list whole. An item that stays keeps the members
// that were not declared, and the items that are not the user's stay too.
func (p *planner) mergeList(n *schema.Node, v sides) document.Value {
	start := p.mark()
	l := listMerge{sides: v, node: n, identity: identityMembers(n, v.desired), onlyChanges: p.keepsOthersItems(n, v)}
	gainsOthersItems := n.Is(schema.Additive) && !p.isTyped()
	l.keepsOthers = l.onlyChanges || gainsOthersItems
	l.partner = pairItems(n, v.desired, v.current, l.identity)
	l.items, l.placeOf = make([]document.Value, v.desired.Len()), slices.Repeat([]int{unpaired}, v.current.Len())
	p.findPriorItems(&l)

	isSettled, userReordered := p.keepUnchangedItems(&l)
	for i := range l.items {
		if isSettled == nil || !isSettled[i] {
			p.mergeDeclaredItem(&l, i)
		}
	}
	others := p.removeUndeclaredItems(&l)

	keepsLiveOrder := l.onlyChanges && !userReordered
	switch {
	case !keepsLiveOrder && l.isReordered() && p.orderMatters(n, v):
		p.undo(start)
		return p.record(v.current, l.inDeclaredOrder(others))
	case !p.changedSince(start):
		return v.current.Map(func(j int, _ string, current document.Value) document.Value {
			if l.placeOf[j] == unpaired {
				return current
			}
			return l.items[l.placeOf[j]]
		})
	case v.desired.Len() == 0 && !p.literal(n) && isDefault(n, v.current):
		p.undo(start)
		return v.current
	case keepsLiveOrder:
		return p.inLiveOrder(&l, others, start)
	}
	return l.inDeclaredOrder(others)
}

// mergeIntoMissingList is mergeList for a list that the resource lacks, and gains only if an item is new.
func (p *planner) mergeIntoMissingList(n *schema.Node, v sides) document.Value {
	start := p.mark()
	target := p.mergeList(n, sides{document.NewArray(), v.prior, v.desired})
	if !p.changedSince(start) {
		return v.current
	}
	p.undo(start)
	return p.record(v.current, target)
}

// findPriorItems sets priorOf. Where it matters whose an item is, being the nearest to one of prior's is not enough.
func (p *planner) findPriorItems(l *listMerge) {
	l.priorOf = slices.Repeat([]int{unpaired}, l.current.Len())
	if l.prior.Kind() != document.Array {
		return
	}
	partner := l.partner
	if !document.Same(l.prior, l.desired) {
		partner = pairItems(l.node, l.prior, l.current, identityMembers(l.node, l.prior))
	}
	for k, j := range partner {
		if j != unpaired && p.mayBeItem(l, l.current.Index(j), l.prior.Index(k)) {
			l.priorOf[j] = k
		}
	}
}

// mayBeItem reports whether a current item may be taken for one that prior declared.
func (p *planner) mayBeItem(l *listMerge, current, declared document.Value) bool {
	if !l.keepsOthers && !isAddedByService(l.node, current) {
		return true
	}
	identity := identityMembers(l.node, l.prior)
	if named := identityOf(declared, identity); named != 0 && named == identityOf(current, identity) {
		return true
	}
	isTheOnlyObject := l.prior.Len() == 1 && l.current.Len() == 1 && declared.Kind() == document.Object && len(identity) == 0
	if isTheOnlyObject && !l.node.Is(schema.Additive) {
		return true
	}
	p.enter(document.Wildcard)
	defer p.leave()
	return p.meets(l.node.Item(), current, declared)
}

// meets reports whether a current value is as declared. It records nothing.
func (p *planner) meets(n *schema.Node, current, declared document.Value) bool {
	if document.Same(current, declared) {
		return true
	}
	start, options := p.mark(), p.Options
	p.OnlyChanges, p.Prune = false, false
	p.merge(n, sides{current, declared, declared})
	differs := p.changedSince(start)
	p.undo(start)
	p.Options = options
	return !differs
}

// keepUnchangedItems settles, for OnlyChanges, the items that both declarations have.
// It returns which those are, and whether the user has put them in another order.
func (p *planner) keepUnchangedItems(l *listMerge) (isSettled []bool, reordered bool) {
	if !l.onlyChanges {
		return nil, false
	}
	currentOf := slices.Repeat([]int{unpaired}, l.prior.Len())
	for j, k := range l.priorOf {
		if k != unpaired {
			currentOf[k] = j
		}
	}
	isSettled = make([]bool, l.desired.Len())
	last := unpaired
	for i, k := range pairItems(l.node, l.desired, l.prior, l.identity) {
		item := l.desired.Index(i)
		if k == unpaired || !SameItem(l.node, item, l.prior.Index(k)) {
			continue
		}
		reordered, last = reordered || k < last, k
		j := currentOf[k]
		// Write-only values are still brought to what is declared, so their item must be found or put back.
		mustBeFound := j == unpaired && holdsWriteOnly(l.node.Item(), item)
		if mustBeFound || !document.Equal(item, l.prior.Index(k)) {
			continue
		}
		isSettled[i] = true
		if j != unpaired {
			p.enterItem(l.node, i, item)
			l.items[i], l.placeOf[j] = p.merge(l.node.Item(), sides{l.current.Index(j), item, item}), i
			p.leaveItem()
		}
	}
	return isSettled, reordered
}

// mergeDeclaredItem makes a declared item an edit of its partner if it is one, and otherwise a new item.
func (p *planner) mergeDeclaredItem(l *listMerge, i int) {
	desired := l.desired.Index(i)
	p.enterItem(l.node, i, desired)
	defer p.leaveItem()
	if j := l.partner[i]; j != unpaired && l.placeOf[j] == unpaired {
		item := sides{current: l.current.Index(j), prior: l.prior.Index(l.priorOf[j]), desired: desired}
		if p.OnlyChanges && !l.onlyChanges && desired.IsScalar() {
			// The list is written whole, so even an item that the user did not change must be as declared.
			item.prior = document.Value{}
		}
		start := p.mark()
		target := item.current
		if !item.untouched() {
			target = p.merge(l.node.Item(), item)
		}
		changes := p.changes[start.changes:]
		// An item that prior did not declare is the user's only if it has the declared name, or all the readable values.
		mayEdit := !l.keepsOthers || item.prior.Exists() || identityOf(desired, l.identity) != 0 || !slices.ContainsFunc(changes, isReadable)
		isEdit := mayEdit && p.isSameItem(item, l.identity, changes)
		if len(changes) == 0 || isEdit {
			l.items[i], l.placeOf[j] = target, i
			return
		}
		p.undo(start)
	}
	l.items[i] = p.record(document.Value{}, written(l.node.Item(), desired))
}

func isReadable(change Change) bool { return !change.Unreadable }

// removeUndeclaredItems records the removal of the current items that no declared one stands for.
// It returns the indexes of those that stay because they are not the user's.
func (p *planner) removeUndeclaredItems(l *listMerge) (others []int) {
	shared := 0
	for j, current := range l.current.Items() {
		wasDeclared := l.priorOf[j] != unpaired
		switch {
		case l.placeOf[j] != unpaired:
		case isSystemTagItem(l.node, current), !wasDeclared && isAddedByService(l.node, current):
			others = append(others, j)
		case !wasDeclared && l.keepsOthers:
			others = append(others, j)
			shared++
		default:
			p.enter(strconv.Itoa(j))
			p.record(current, document.Value{})
			p.leave()
		}
	}
	if shared > 0 && l.node.Is(schema.Shared) && !p.OnlyChanges {
		p.reportSharedItems(shared)
	}
	return others
}

// isReordered reports whether the items that stay are declared in another order than they have.
func (l *listMerge) isReordered() bool {
	last := unpaired
	for _, i := range l.placeOf {
		if i != unpaired && i < last {
			return true
		}
		last = max(last, i)
	}
	return false
}

func (l *listMerge) inDeclaredOrder(others []int) document.Value {
	items := slices.Grow(l.items, len(others))
	for _, j := range others {
		items = append(items, l.current.Index(j))
	}
	return document.NewArray(items...)
}

// inLiveOrder leaves the current items where they are, and puts each new one after the item that is declared before it.
// It gives the changes since start the indexes that their items then have.
func (p *planner) inLiveOrder(l *listMerge, others []int, start checkpoint) document.Value {
	stays := make([]bool, len(l.items))
	for _, i := range l.placeOf {
		if i != unpaired {
			stays[i] = true
		}
	}
	var items []document.Value
	indexOf := make([]int, len(l.items))
	place := func(i int) {
		if l.items[i].Exists() {
			indexOf[i], items = len(items), append(items, l.items[i])
		}
	}
	placeNewAfter := func(i int) {
		for i++; i < len(l.items) && !stays[i]; i++ {
			place(i)
		}
	}
	placeNewAfter(unpaired)
	for j, i := range l.placeOf {
		if i != unpaired {
			place(i)
			placeNewAfter(i)
		} else if _, isOthers := slices.BinarySearch(others, j); isOthers {
			items = append(items, l.current.Index(j))
		}
	}
	depth := len(p.path)
	for _, change := range p.changes[start.changes:] {
		if isRemovedItem := len(change.Path) == depth+1 && !change.After.Exists(); !isRemovedItem {
			i, _ := document.ParseIndex(change.Path[depth])
			change.Path[depth] = strconv.Itoa(indexOf[i])
		}
	}
	return document.NewArray(items...)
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
		if key := change.Path[len(p.path)]; v.desired.Get(key).IsSet() {
			touched = append(touched, key)
		}
	}
	touched = slices.Compact(touched)
	if identityOf(v.desired, identity) != 0 && identityOf(v.current, identity) != 0 {
		return !slices.ContainsFunc(touched, func(key string) bool { return slices.Contains(identity, key) })
	}
	// Unless prior shows that the user is adding it, an undeclared member may have taken the place of a missing one.
	isMissing := func(key string) bool {
		isBeingAdded := v.prior.Exists() && !v.prior.Get(key).IsSet()
		return !v.current.Get(key).IsSet() && !isBeingAdded
	}
	if slices.ContainsFunc(touched, isMissing) {
		return false
	}
	return v.desired.Len() == 1 || 2*len(touched) <= v.desired.Len()
}

// orderMatters reports whether the same items in another order are a change. Many schemas
// leave a set unmarked, so for an unmarked list that is declared as before, that is unproven.
func (p *planner) orderMatters(n *schema.Node, v sides) bool {
	if n.Is(schema.Unordered | schema.Additive) {
		return false
	}
	if n.Is(schema.Ordered|schema.Verbatim) || !p.isAsBefore(v) {
		return true
	}
	p.reportUnproven("AWS returns this list in another order than the declared one, and the schema does not say whether the order matters.",
		"A rule of kind ordered or unordered settles it.")
	return false
}
