package patch

import (
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Model returns the hydrated model as a user would declare it.
func Model(r *Request) document.Value {
	p := newPlanner(r)
	p.Schema = p.Schema.For(p.current)
	return p.declarable(p.Schema.Root(), p.current)
}

func (p *planner) declarable(n *schema.Node, value document.Value) document.Value {
	if isDocument(n, value) {
		return value
	}
	container := value
	value = value.Map(func(i int, key string, member document.Value) document.Value {
		p.enter(container.Segment(i))
		defer p.leave()
		child := n.Inside(container, key)
		isRefused := slices.ContainsFunc(child.Rules(), func(rule *schema.Rule) bool {
			return rule.Kind == schema.KindRefused && len(rule.IfChanged) == 0 && refuses(rule, p.current, p.path, member)
		})
		if isRefused || child.Is(schema.ReadOnly) || isSystemTag(n, container.Members()[i]) || p.isUnbelievable(child, member) {
			return document.Value{}
		}
		return p.declarable(child, member)
	})
	return p.oneOfEach(n, value, func(*schema.Rule) bool { return true })
}

// isUnbelievable reports whether a write-only value in the current model may be a placeholder.
func (p *planner) isUnbelievable(n *schema.Node, value document.Value) bool {
	return n.Is(schema.OutermostWriteOnly) && !p.known(p.path) && !returnedAnyway(n, value)
}

// Refresh returns the hydrated model as a provider should store it. Wherever the resource means what
// r.Desired declares, the result has the declaration's own order and spelling, so that only real drift shows.
func Refresh(r *Request) document.Value {
	p := newPlanner(r)
	p.Schema = p.Schema.For(r.Desired, p.current)
	p.declared, p.prior, p.Prior = r.Desired, r.Desired, r.Desired
	return p.refreshObject(p.Schema.Root(), p.current, r.Desired)
}

func (p *planner) refresh(n *schema.Node, current, declared document.Value) document.Value {
	typed := n.Coerce(declared)
	switch {
	case n.Is(schema.ReadOnly):
		return current
	case p.isUnreadable(n, sides{current: current}):
		return declared
	case !declared.IsSet() && n.Is(schema.WriteOnly) && !p.showsUndeclared(n):
		return document.Value{}
	case !declared.IsSet():
		return p.refreshUndeclared(n, current)
	case isDocument(n, typed), declared.IsEmpty() && isDefault(n, current):
	case n.Rule(schema.KindMoves) != nil || n.Rule(schema.KindTransform) != nil:
	case declared.Kind() == document.Object && typed.Kind() == document.Object && current.Kind() == document.Object:
		return p.refreshObject(n, current, declared)
	case declared.Kind() == document.Array && typed.Kind() == document.Array && current.Kind() == document.Array:
		return p.refreshList(n, current, declared)
	}
	if p.meets(n, current, p.normalise(n, declared, nil)) {
		return declared
	}
	if declared.Kind() == document.Object && !current.IsSet() && n.Holds(schema.WriteOnly) {
		// A read leaves out a parent that holds only write-only values.
		if rest := p.refreshObject(n, current, declared); rest.Len() > 0 {
			return rest
		}
	}
	return p.refreshUndeclared(n, current)
}

// showsUndeclared reports whether a hydrated value that is not declared belongs in the result. After an
// import all do. Otherwise it may be a default that the service filled in, unless the service fills in nothing there.
func (p *planner) showsUndeclared(n *schema.Node) bool {
	isImport := !slices.ContainsFunc(p.Desired.Members(), func(m document.Member) bool {
		return m.Value.IsSet() && p.Schema.Root().HasProperty(m.Key) && !p.Schema.Root().Member(m.Key).Is(schema.ReadOnly|schema.CreateOnly)
	})
	return isImport || n.Is(schema.Verbatim)
}

// refreshUndeclared returns a current value without AWS's own tags, and without placeholders.
func (p *planner) refreshUndeclared(n *schema.Node, current document.Value) document.Value {
	if isDocument(n, current) {
		return current
	}
	return current.Map(func(i int, key string, member document.Value) document.Value {
		p.enter(current.Segment(i))
		defer p.leave()
		child := n.Inside(current, key)
		if isSystemTag(n, current.Members()[i]) || p.isUnbelievable(child, member) {
			return document.Value{}
		}
		return p.refreshUndeclared(child, member)
	})
}

func (p *planner) refreshObject(n *schema.Node, current, declared document.Value) document.Value {
	for _, member := range declared.Members() {
		if name := readName(n.Member(member.Key), member.Key); !current.Get(member.Key).Exists() && !declared.Get(name).Exists() {
			current = current.With(member.Key, current.Get(name)).With(name, document.Value{})
		}
	}
	var members []document.Member
	for pair := range document.Zip(current, declared) {
		isOthers := isOthersEntry(n, pair.Key) || n.Is(schema.Additive)
		if isOthers && !pair.Right.IsSet() {
			continue
		}
		p.parent = declared
		p.enter(pair.Key)
		members = append(members, document.Member{Key: pair.Key, Value: p.refresh(n.Member(pair.Key), pair.Left, pair.Right)})
		p.leave()
	}
	return document.NewObject(members...)
}

// refreshList puts the items that are declared first, in the declared order unless another order is drift.
func (p *planner) refreshList(n *schema.Node, current, declared document.Value) document.Value {
	identity := identityMembers(n, declared)
	items, placeOf := make([]document.Value, declared.Len()), slices.Repeat([]int{unpaired}, current.Len())
	for i, j := range pairItems(n, declared, current, identity) {
		item, held := declared.Index(i), current.Index(j)
		p.enterItem(n, i, item)
		isNamed := identityOf(item, identity) != 0
		switch {
		case j == unpaired:
		case isNamed && identityOf(item, identity) == identityOf(held, identity),
			p.meets(n.Item(), held, p.normalise(n.Item(), item, nil)),
			!isNamed && !n.Is(schema.Additive):
			items[i], placeOf[j] = p.refresh(n.Item(), held, item), i
		}
		p.leaveItem()
	}
	inLiveOrder, added := make([]document.Value, current.Len()), []document.Value(nil)
	for j, item := range current.Items() {
		if i := placeOf[j]; i != unpaired {
			inLiveOrder[j] = items[i]
		} else if !n.Is(schema.Additive) && !isOthersItem(n, item) {
			p.enterItem(n, j, item)
			inLiveOrder[j] = p.refreshUndeclared(n.Item(), item)
			added = append(added, inLiveOrder[j])
			p.leaveItem()
		}
	}
	if n.Is(schema.Ordered|schema.Verbatim) && !n.Is(schema.Unordered|schema.Additive) {
		return document.NewArray(inLiveOrder...)
	}
	return document.NewArray(append(items, added...)...)
}
