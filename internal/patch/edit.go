package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Edit is ccpatch.Edit, which documents the fields.
type Edit struct {
	Path        string
	Value       string
	Unset       bool
	Add, Remove bool
}

// verb says what the edit does, for the start of an error.
func (edit Edit) verb() string {
	switch {
	case edit.Unset:
		return "unset"
	case edit.Add:
		return "add to"
	case edit.Remove:
		return "remove from"
	}
	return "set"
}

// takesAway reports whether the edit has nothing to do where its path leads to no value.
func (edit Edit) takesAway() bool { return edit.Unset || edit.Remove }

// changesItems reports whether the edit's path names a list, of which it adds or removes an item.
func (edit Edit) changesItems() bool { return edit.Add || edit.Remove }

// editor turns edits into a declaration. Lists and JSON documents are declared
// whole, so an edit inside one first copies the current value into desired,
// and into prior, which makes its members the user's to remove.
type editor struct {
	// planner is a copy, since a pointer would move every plan's planner to the heap.
	planner
	desired, prior document.Value
	copied         []document.Path
	// cleared lists the values that were unset and then set inside, which start from nothing.
	cleared []document.Path

	// edit is the one at hand.
	edit Edit
	position
}

// position is what the editor has passed on its way along a path.
type position struct {
	// declaredList is set below a list that desired declared, whose indexes need not be the current ones.
	declaredList bool
	inDocument   bool
	belowStar    bool
}

func (p *planner) applyEdits(desired, prior document.Value) (_, _ document.Value, err error) {
	if len(p.Edits) == 0 {
		return desired, prior, nil
	}
	e := editor{planner: *p, desired: desired, prior: prior}
	for _, edit := range p.Edits {
		if editErr := e.apply(edit); editErr != nil {
			err = errors.Join(err, fmt.Errorf("cannot %s %s: %w", edit.verb(), edit.Path, editErr))
		}
	}
	*p = e.planner
	return withoutGaps(e.desired), e.prior, err
}

// withoutGaps closes the gaps that unset items leave. Until then every index means the list as the user saw it.
func withoutGaps(value document.Value) document.Value {
	if value.Kind() == document.Pending {
		return document.Value{}
	}
	return value.Map(func(_ int, _ string, member document.Value) document.Value { return withoutGaps(member) })
}

func (e *editor) apply(edit Edit) error {
	path, err := document.ParsePath(edit.Path)
	switch {
	case err != nil:
		return err
	case len(path) > document.MaxDepth:
		return document.ErrTooDeep
	case edit.Unset && edit.changesItems(), edit.Add && edit.Remove:
		return errors.New("an edit can be only one of Unset, Add and Remove")
	}
	e.edit, e.position = edit, position{}
	reached, err := e.try(e.Schema.Root(), nil, path)
	if err == nil && !reached && !edit.takesAway() {
		e.report(Warning, codes.NotReached, path, "Nothing was changed here, because the * in the path stands for no item that has this place.", "")
	}
	return err
}

// errNothingThere says that a path leads to nothing that the edit could change.
var errNothingThere = errors.New("nothing is there")

// try is follow, but it leaves no trace of a path that leads to nothing.
func (e *editor) try(node *schema.Node, path, rest document.Path) (reached bool, err error) {
	original := *e
	err = e.follow(node, path, rest)
	if errors.Is(err, errNothingThere) {
		*e = original
		return false, nil
	}
	e.position = original.position
	return err == nil, err
}

// view returns what is at path so far: the declared value, or else the current one.
func (e *editor) view(path document.Path) document.Value {
	declared := e.desired.At(path)
	if declared.IsSet() || e.declaredList || document.AnyCovers(e.cleared, path) {
		return declared
	}
	return e.current.At(path)
}

// follow goes on from the exact path along the rest of the typed one, and makes the edit at its end.
func (e *editor) follow(node *schema.Node, path, rest document.Path) error {
	for len(rest) > 0 {
		container, err := e.stepInto(node, path)
		if err != nil {
			return err
		}
		if isStar(e.edit.Path, rest[0]) && len(node.Properties()) == 0 {
			return e.followEach(node, path, container, rest[1:])
		}
		var segment string
		if container.Kind() == document.Array {
			segment, rest, err = e.findItem(node, path, rest)
		} else {
			segment, rest, err = e.findMember(node, path, rest)
		}
		if err != nil {
			return err
		}
		path, node = path.Child(segment), node.Inside(container, segment)
		if e.edit.takesAway() && e.isCertainlyAbsent(node, path) {
			return errNothingThere
		}
	}
	switch {
	case node.Is(schema.ReadOnly):
		return errors.New("it is read-only")
	case e.edit.changesItems():
		return e.changeItems(node, path)
	}
	return e.write(node, path)
}

func (e *editor) isCertainlyAbsent(node *schema.Node, path document.Path) bool {
	return !e.view(path).IsSet() && !e.current.Has(path.Pattern()) && !node.Holds(schema.WriteOnly)
}

// write sets or unsets the value at an exact path.
func (e *editor) write(node *schema.Node, path document.Path) (err error) {
	value := document.NewNull()
	switch {
	case !e.edit.Unset:
		value, err = parseTyped(node, e.edit.Value, e.view(path))
	case e.inDocument || e.view(path[:len(path)-1]).Kind() == document.Array:
		value = document.NewPending()
	}
	if err == nil {
		e.desired, e.typed = e.desired.WithAt(path, value), append(e.typed, path)
	}
	return err
}

// stepInto returns the container at path, ready for an edit inside it.
func (e *editor) stepInto(node *schema.Node, path document.Path) (document.Value, error) {
	if kind := e.desired.At(path).Kind(); kind == document.Null || kind == document.Pending {
		if e.edit.takesAway() {
			return document.Value{}, errNothingThere
		}
		e.clear(path)
	}
	isMissing := !e.view(path).IsSet()
	if isMissing && e.belowStar && len(node.Properties()) > 0 {
		// Making the object would, for instance, give an instance-store disk the settings of an EBS volume.
		return document.Value{}, errNothingThere
	}
	if isMissing && node.Is(schema.OutermostWriteOnly) && !e.known(path) && !document.AnyCovers(e.cleared, path) {
		e.partlySet = append(e.partlySet, path)
	}
	return e.open(node, path)
}

// clear turns the removal of a value into the removal of all that it holds.
func (e *editor) clear(path document.Path) {
	e.cleared, e.desired = append(e.cleared, path), e.desired.WithAt(path, document.NewNull())
	if current := e.current.At(path); current.IsSet() && !e.declaredList {
		e.prior = e.prior.WithAt(path, current)
	}
}

// open returns the container at path, first copying it if it must be declared whole.
func (e *editor) open(node *schema.Node, path document.Path) (document.Value, error) {
	held := e.view(path)
	container := schema.EmbeddedJSON(held)
	if !container.IsSet() && isList(node) {
		if e.declaredList && e.current.Has(path.Pattern()) {
			return container, fmt.Errorf("the list at %s is inside a declared list, so it must be declared too", path)
		}
		container = document.NewArray()
	}
	holdsNothing := !container.IsSet() && !node.Allows(document.Object)
	if container.IsScalar() || holdsNothing {
		return container, fmt.Errorf("%s is a single value, with nothing inside", path)
	}
	whole := held.Kind() == document.String || isDocument(node, container)
	e.inDocument = e.inDocument || whole
	switch {
	case !whole && container.Kind() != document.Array:
	case e.desired.At(path).IsSet():
		e.desired = e.desired.WithAt(path, container)
		e.declaredList = e.declaredList || !document.AnyCovers(e.copied, path)
	case document.AnyCovers(e.cleared, path):
		e.desired = e.desired.WithAt(path, container)
	default:
		e.copied = append(e.copied, path)
		e.desired, e.prior = e.desired.WithAt(path, container), e.prior.WithAt(path, container)
	}
	return container, nil
}

// isList reports whether the schema has a list at the place, and no object.
func isList(node *schema.Node) bool {
	return node.Typed() && node.Allows(document.Array) && !node.Allows(document.Object)
}

// isPlain reports whether the schema has neither a list nor an object at the place.
func isPlain(node *schema.Node) bool {
	return node.Typed() && !node.Allows(document.Object) && !node.Allows(document.Array)
}

// isQuoted reports whether a segment of a typed path stood in quotes, which make it a name and no index or wildcard.
func isQuoted(typed, segment string) bool { return strings.Contains(typed, strconv.Quote(segment)) }

func isStar(typed, segment string) bool {
	return segment == document.Wildcard && !isQuoted(typed, segment)
}

func (e *editor) findMember(node *schema.Node, path, rest document.Path) (string, document.Path, error) {
	if e.isOneKey(node, path, rest) {
		return strings.Join(rest, "."), nil, nil
	}
	key := rest[0]
	if !e.inDocument && !node.Accepts(key) && !e.current.At(path.Child(key)).Exists() {
		return "", nil, e.unknownProperty(node, path.Child(key), key)
	}
	// A member that this one displaces must not count as declared merely because it was copied.
	for _, displaced := range displacedBy(node, key) {
		at := path.Child(displaced)
		if !e.edit.takesAway() && document.AnyCovers(e.copied, at) && document.Equal(e.desired.At(at), e.prior.At(at)) {
			e.desired = e.desired.WithAt(at, document.Value{})
		}
	}
	return key, rest[1:], nil
}

// isOneKey reports whether the rest of a path is one key with dots in it, as in Labels.example.com/pool.
func (e *editor) isOneKey(node *schema.Node, path, rest document.Path) bool {
	if len(node.Properties()) > 0 || schema.EmbeddedJSON(e.view(path.Child(rest[0]))).IsContainer() {
		return false
	}
	exists := e.view(path.Child(strings.Join(rest, "."))).Exists()
	holdsOnlyScalars := !e.inDocument && onlyScalars(e.view(path))
	return isPlain(node.Member(rest[0])) || exists || holdsOnlyScalars
}

func onlyScalars(object document.Value) bool {
	return object.Len() > 0 && !slices.ContainsFunc(object.Members(), func(m document.Member) bool { return m.Value.IsContainer() })
}

// findItem takes an index, or the value of the member that identifies items.
func (e *editor) findItem(node *schema.Node, path, rest document.Path) (string, document.Path, error) {
	list := e.desired.At(path)
	if index, isIndex := document.ParseIndex(rest[0]); isIndex && !isQuoted(e.edit.Path, rest[0]) {
		appends := index == list.Len() && !e.edit.takesAway() && !e.belowStar
		switch {
		case index < list.Len() || appends:
			return rest[0], rest[1:], nil
		case e.belowStar:
			return "", nil, errNothingThere
		}
		return "", nil, fmt.Errorf("the list at %s has %d items, counted from 0", path, list.Len())
	}
	name, after, identity := rest[0], rest[1:], identityMembers(node, withoutGaps(list))
	if node.IsPairList() {
		identity = []string{"Key"}
		name, after = splitPairPath(node, rest)
		if len(after) == 0 && !e.edit.Unset {
			after = document.Path{"Value"}
		}
	}
	if len(identity) == 0 {
		return "", nil, fmt.Errorf("%s is a list, so it needs an index such as 0, or * for every item, not %q", path, name)
	}
	found := itemsNamed(list, identity[0], name)
	switch {
	case len(found) == 1:
		return strconv.Itoa(found[0]), after, nil
	case len(found) == 0 && e.edit.takesAway():
		return "", nil, errNothingThere
	case len(found) > 1 || !node.IsPairList():
		return "", nil, fmt.Errorf("%d items of the list at %s have the %s %q; give an index", len(found), path, identity[0], name)
	}
	end := strconv.Itoa(list.Len())
	e.desired = e.desired.WithAt(path.Child(end, "Key"), document.NewString(name))
	return end, after, nil
}

// splitPairPath splits what follows a list of keys and values into a key, which may hold dots, and the item's member if one is named.
func splitPairPath(list *schema.Node, rest document.Path) (key string, member document.Path) {
	if len(rest) == 2 && list.Item().HasProperty(rest[1]) {
		return rest[0], rest[1:]
	}
	return strings.Join(rest, "."), nil
}

// itemsNamed returns the indexes of the items whose identifying member is name.
func itemsNamed(list document.Value, member, name string) []int {
	var found []int
	for i, item := range list.Items() {
		if item.Get(member).Text() == name {
			found = append(found, i)
		}
	}
	return found
}
