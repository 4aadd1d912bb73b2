package declare

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/policy"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// This file holds the edits that add an item to a list, or remove one from it, by its value.

func (e *editor) changeItems(original spot) (spot, error) {
	opened := original.AsList()
	if !opened.Value.IsSet() && opened.Node.Allows(document.Array) {
		opened.Value = document.NewArray()
	}
	switch {
	case opened.Node.Is(schema.ReadOnly):
		return original, errors.New("it is read-only")
	case opened.Value.Kind() != document.Array:
		return original, errors.New("it is not a list")
	}
	s, err := e.open(original, opened, true)
	if err != nil {
		return original, err
	}
	item, err := e.parseItem(s.Place)
	switch {
	case err != nil:
		return original, err
	case e.Remove:
		return e.removeItems(s, item)
	}
	return e.addItem(s, item)
}

// parseItem reads the edit's value as an item. An object to remove may be given by its name alone.
func (e *editor) parseItem(list selector.Place) (document.Value, error) {
	n, text := list.Node.Item(), document.NewString(e.Value)
	if e.Value == "" {
		return text, errors.New("the value is empty")
	}
	isName := e.Remove && !n.IsPlain() && !schema.EmbeddedJSON(text).IsContainer()
	if key := list.Node.ItemKey(list.Value); isName && len(key) > 0 {
		return document.NewObject().With(key[0], text), nil
	}
	if isName && !list.Value.Index(0).IsScalar() {
		return text, nil
	}
	item, err := parseTyped(n, e.Value, list.Value.Index(0))
	switch {
	case err != nil:
		return item, err
	case !item.IsSet() || item.IsEmpty():
		return item, errors.New("the value is empty")
	}
	for _, member := range item.Members() {
		if item.Kind() == document.Object && !list.InDocument && !n.Accepts(member.Key) {
			return item, selector.UnknownProperty(e.Schema, n, document.Path{member.Key})
		}
	}
	return item, nil
}

// removeItems removes every item that has all that the given one has.
func (e *editor) removeItems(s spot, given document.Value) (spot, error) {
	list := s.Value
	s.desired = list.Map(func(_ int, _ string, held document.Value) document.Value {
		if held.Kind() == gap.Kind() || !hasAllOf(s.Place, held, given, compare.Holds) {
			return held
		}
		s = e.noteTaken(s, held)
		return gap
	})
	if document.Same(s.desired, list) {
		return s, errNothingThere
	}
	return s, nil
}

// addItem appends an item unless the list has it.
func (e *editor) addItem(s spot, given document.Value) (spot, error) {
	key := s.Node.ItemKey(document.NewArray(given))
	for i, held := range s.Value.Items() {
		hasSameKey := key.Of(given) != "" && key.Of(given) == key.Of(held)
		switch isHeld := hasAllOf(s.Place, held, given, compare.MayHold); {
		case isHeld && hasAllOf(s.Place, given, held, compare.MayHold), isHeld && hasSameKey && !s.InDocument:
			return s, nil
		case hasSameKey:
			return s, fmt.Errorf("item %d has the same %s and other values; set those values, remove that item first, or set a second one at the index %d", i, key[0], s.Value.Len())
		case isHeld && !s.InDocument:
			// Reads add defaults to an item, but so may a person who means another item by it.
			if more := s.Node.Item().MembersBeyond(held, given, document.Value{}); len(more) > 0 {
				e.Findings.Add(finding.Warning, codes.NotReached, s.Path.Child(strconv.Itoa(i)),
					"Nothing was added, because this item has all of the given values. It also has "+strings.Join(more, ", ")+", which AWS may have filled in.",
					fmt.Sprintf("If you mean another item, set it at the index %d.", s.Value.Len()))
			}
			return s, nil
		}
	}
	s.desired, s.typed = s.Value.Append(withInitial(s.Node.Item(), given)), s.typed.With(document.Path{strconv.Itoa(s.Value.Len())})
	return s, nil
}

// hasAllOf reports whether one item of a list has all the values of another, in any spelling.
// Outside a policy, holds says how sure that must be.
func hasAllOf(list selector.Place, held, given document.Value, holds func(n *schema.Node, value, declared document.Value) bool) bool {
	switch {
	case !list.InPolicy:
		return held.Kind() != gap.Kind() && holds(list.Node.Item(), held, given)
	case given.Kind() == document.Object && held.Kind() == document.Object:
		held = held.Map(func(_ int, key string, member document.Value) document.Value {
			if given.Get(key).Exists() {
				return member
			}
			return document.Value{}
		})
	}
	return document.Equal(policy.Canonical(list.Path, held), policy.Canonical(list.Path, given))
}
