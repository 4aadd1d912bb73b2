package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Edit is ccpatch.Edit, which documents the fields.
type Edit struct {
	Path  string
	Value string
	Unset bool
}

// editor turns edits into a declaration. Lists and JSON documents are declared
// whole, so an edit inside one first copies the current value into desired,
// and into prior, which makes its members the user's to remove.
type editor struct {
	// planner is a copy, since a pointer would move every plan's planner to the heap.
	planner
	desired, prior document.Value
	copied         []document.Path
	// declaredList is set below a list that desired declared, whose indexes need not be the current ones.
	declaredList bool
	inDocument   bool
	// cleared lists the values that were unset and then set inside, which start from nothing.
	cleared []document.Path
	// typed is the path of the edit at hand, as it was typed.
	typed string
}

func (p *planner) applyEdits(desired, prior document.Value) (_, _ document.Value, err error) {
	if len(p.Edits) == 0 {
		return desired, prior, nil
	}
	e := editor{planner: *p, desired: desired, prior: prior}
	for _, edit := range p.Edits {
		if editErr := e.apply(edit); editErr != nil {
			verb := map[bool]string{false: "set", true: "unset"}[edit.Unset]
			err = errors.Join(err, fmt.Errorf("cannot %s %s: %w", verb, edit.Path, editErr))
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
	typed, err := document.ParsePath(edit.Path)
	if err != nil {
		return err
	}
	if len(typed) > document.MaxDepth {
		return document.ErrTooDeep
	}
	original := *e
	e.declaredList, e.inDocument, e.typed = false, false, edit.Path
	path, node, err := e.resolve(typed, edit.Unset)
	switch {
	case errors.Is(err, errNothingThere):
		*e = original
		return nil
	case err != nil:
		return err
	case node.Is(schema.ReadOnly):
		return errors.New("it is read-only")
	}
	value := document.NewNull()
	if !edit.Unset {
		if value, err = parseTyped(node, edit.Value, e.view(path)); err != nil {
			return err
		}
	} else if e.inDocument || e.view(path[:len(path)-1]).Kind() == document.Array {
		value = document.NewPending()
	}
	e.desired = e.desired.WithAt(path, value)
	return nil
}

// errNothingThere ends the search for a value to unset.
var errNothingThere = errors.New("nothing to unset")

// view returns what is at path so far: the declared value, or else the current one.
func (e *editor) view(path document.Path) document.Value {
	if declared := e.desired.At(path); declared.IsSet() || e.declaredList || document.AnyCovers(e.cleared, path) {
		return declared
	}
	return e.current.At(path)
}

// resolve follows a typed path, copying what must be declared whole, and returns the exact path.
func (e *editor) resolve(rest document.Path, unset bool) (path document.Path, node *schema.Node, err error) {
	node = e.Schema.Root()
	for len(rest) > 0 {
		if kind := e.desired.At(path).Kind(); kind == document.Null || kind == document.Pending {
			if unset {
				return nil, nil, errNothingThere
			}
			e.clear(path)
		}
		if node.Is(schema.OutermostWriteOnly) && !e.known(path) && !e.view(path).IsSet() && !document.AnyCovers(e.cleared, path) {
			e.partlySet = append(e.partlySet, path)
		}
		container, err := e.open(node, path)
		if err != nil {
			return nil, nil, err
		}
		var segment string
		if container.Kind() == document.Array {
			segment, rest, err = e.findItem(node, path, rest, unset)
		} else {
			segment, rest, err = e.findMember(node, path, rest, unset)
		}
		if err != nil {
			return nil, nil, err
		}
		path, node = path.Child(segment), node.Inside(container, segment)
		if unset && !e.view(path).IsSet() && !e.current.Has(path.Pattern()) && !node.Holds(schema.WriteOnly) {
			return nil, nil, errNothingThere
		}
	}
	return path, node, nil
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
	if !container.IsSet() && node.Typed() && node.Allows(document.Array) && !node.Allows(document.Object) {
		if e.declaredList && e.current.Has(path.Pattern()) {
			return container, fmt.Errorf("the list at %s is inside a declared list, so it must be declared too", path)
		}
		container = document.NewArray()
	}
	if container.IsScalar() || !container.IsSet() && !node.Allows(document.Object) {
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

func (e *editor) findMember(node *schema.Node, path, rest document.Path, unset bool) (string, document.Path, error) {
	key, object := rest[0], e.view(path)
	// In a map of plain values, dots can only be part of the key.
	entry := node.Member(key)
	plain := entry.Typed() && !entry.Allows(document.Object) && !entry.Allows(document.Array)
	if joined := strings.Join(rest, "."); len(node.Properties()) == 0 && !schema.EmbeddedJSON(e.view(path.Child(key))).IsContainer() &&
		(plain || e.view(path.Child(joined)).Exists() || !e.inDocument && onlyScalars(object)) {
		return joined, nil, nil
	}
	if !e.inDocument && !node.Accepts(key) && !e.current.At(path.Child(key)).Exists() {
		return "", nil, e.unknownProperty(node, path.Child(key), key)
	}
	for _, rival := range rivals(node, key) {
		if at := path.Child(rival); !unset && document.AnyCovers(e.copied, at) && document.Equal(e.desired.At(at), e.prior.At(at)) {
			e.desired = e.desired.WithAt(at, document.Value{})
		}
	}
	return key, rest[1:], nil
}

func onlyScalars(object document.Value) bool {
	return object.Len() > 0 && !slices.ContainsFunc(object.Members(), func(m document.Member) bool { return m.Value.IsContainer() })
}

// findItem takes an index, or the value of the member that identifies items.
func (e *editor) findItem(node *schema.Node, path, rest document.Path, unset bool) (string, document.Path, error) {
	list := e.desired.At(path)
	if index, isIndex := document.ParseIndex(rest[0]); isIndex && !strings.Contains(e.typed, strconv.Quote(rest[0])) {
		if index > list.Len() || unset && index == list.Len() {
			return "", nil, fmt.Errorf("the list at %s has %d items, counted from 0", path, list.Len())
		}
		return rest[0], rest[1:], nil
	}
	name, after, identity := rest[0], rest[1:], identityMembers(node, withoutGaps(list))
	if node.IsPairList() {
		if identity = []string{"Key"}; len(after) != 1 || !node.Item().HasProperty(after[0]) {
			name, after = strings.Join(rest, "."), document.Path{"Value"}
			if unset {
				after = nil
			}
		}
	}
	if len(identity) == 0 {
		return "", nil, fmt.Errorf("%s is a list, so it needs an index such as 0, not %q", path, name)
	}
	var found []string
	for i, item := range list.Items() {
		if item.Get(identity[0]).Text() == name {
			found = append(found, strconv.Itoa(i))
		}
	}
	switch {
	case len(found) == 1:
		return found[0], after, nil
	case len(found) == 0 && unset:
		return "", nil, errNothingThere
	case len(found) > 1 || !node.IsPairList():
		return "", nil, fmt.Errorf("%d items of the list at %s have the %s %q; give an index", len(found), path, identity[0], name)
	}
	end := strconv.Itoa(list.Len())
	e.desired = e.desired.WithAt(path.Child(end, "Key"), document.NewString(name))
	return end, after, nil
}

// parseTyped reads a typed value: as it is where a string belongs, and otherwise as JSON.
func parseTyped(node *schema.Node, text string, old document.Value) (document.Value, error) {
	asText := document.NewString(text)
	if node.Typed() && node.Allows(document.String) {
		return asText, nil
	}
	parsed, err := document.ParseString(text)
	switch {
	case !node.Typed() && (!parsed.Exists() || !parsed.IsContainer() && (old.Kind() == document.String || !old.IsSet())):
		return asText, nil
	case err == nil:
		return parsed, nil
	case node.Allows(document.Object) || node.Allows(document.Array):
		return parsed, fmt.Errorf(`the value must be JSON, such as ["a","b"] or {"Key":"a"}, and is %w`, err)
	}
	if coerced := node.Coerce(asText); coerced.Kind() != document.String {
		return coerced, nil
	}
	if node.Allows(document.Bool) {
		return parsed, errors.New("the value must be true or false")
	}
	return parsed, errors.New("the value must be a number")
}
