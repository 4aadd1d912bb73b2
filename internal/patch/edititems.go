package patch

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file holds the edits that name no index: those with a * in their path, and those that add or remove an item.

// followEach makes the edit in every item of a list, or every entry of a map.
func (e *editor) followEach(node *schema.Node, path document.Path, container document.Value, rest document.Path) error {
	if err := e.requireReadable(path); err != nil {
		return err
	}
	if container.Kind() != document.Array && !e.inDocument && !e.declaredList {
		// Unlike a list, a map is not declared whole, so its entries are the current and the declared ones.
		container = document.Overlay(e.current.At(path), container)
	}
	e.belowStar = true
	var skipped []document.Path
	reachedAny := false
	for i, member := range container.Members() {
		segment := container.Segment(i)
		child := node.Inside(container, segment)
		if e.wasUnset(path.Child(segment)) || isSystemTag(node, member) {
			continue
		}
		reached, err := e.try(child, path.Child(segment), rest)
		if err != nil {
			return err
		}
		reachedAny = reachedAny || reached
		if !reached && !e.edit.takesAway() {
			skipped = append(skipped, path.Child(segment))
		}
	}
	if !reachedAny {
		return errNothingThere
	}
	for _, item := range skipped {
		e.report(Warning, codes.NotReached, item, fmt.Sprintf("This item was passed over, because it has no place for %s.", e.edit.Path), "")
	}
	return nil
}

func (e *editor) wasUnset(path document.Path) bool {
	kind := e.desired.At(path).Kind()
	return kind == document.Pending || kind == document.Null
}

func isSystemTag(tags *schema.Node, tag document.Member) bool {
	return isSystemTagKey(tags, tag.Key) || isSystemTagItem(tags, tag.Value)
}

// requireReadable refuses an edit that depends on the items of a value that could not be read.
func (e *editor) requireReadable(path document.Path) error {
	if document.AnyCovers(e.partlySet, path) {
		return fmt.Errorf("%s is write-only and cannot be read, so its items are not known; set it whole", path)
	}
	return nil
}

// changeItems adds the edit's value to the list at path unless the list has it, or removes every item that is that value.
func (e *editor) changeItems(node *schema.Node, path document.Path) error {
	list, err := e.stepInto(node, path)
	if err != nil {
		return err
	}
	if err := e.requireReadable(path); err != nil {
		return err
	}
	if !list.IsSet() && node.Allows(document.Array) {
		list = document.NewArray()
	}
	if list.Kind() != document.Array {
		return errors.New("it is not a list")
	}
	item, err := e.parseItem(node, list)
	if err != nil {
		return err
	}
	isItem := func(held document.Member) bool { return containsItem(node.Item(), held.Value, item) }
	switch isHeld := slices.ContainsFunc(list.Members(), isItem); {
	case e.edit.Remove && !isHeld:
		return errNothingThere
	case e.edit.Remove:
		list = list.Map(func(_ int, _ string, held document.Value) document.Value {
			if containsItem(node.Item(), held, item) {
				return document.NewPending()
			}
			return held
		})
	case !isHeld:
		if err := refuseSameIdentity(node, list, item); err != nil {
			return err
		}
		list = list.WithAt(document.Path{strconv.Itoa(list.Len())}, item)
	}
	e.desired, e.typed = e.desired.WithAt(path, list), append(e.typed, path)
	return nil
}

// parseItem reads the edit's value as an item. An object to remove may be given by its name alone.
func (e *editor) parseItem(node *schema.Node, list document.Value) (document.Value, error) {
	text := e.edit.Value
	if text == "" {
		return document.Value{}, errors.New("the value is empty")
	}
	items := withoutGaps(list)
	isName := e.edit.Remove && !isPlain(node.Item()) && !schema.EmbeddedJSON(document.NewString(text)).IsContainer()
	if identity := identityMembers(node, items); isName && len(identity) > 0 {
		return document.NewObject().With(identity[0], document.NewString(text)), nil
	}
	if isName && items.Len() == 0 {
		return document.NewString(text), nil
	}
	item, err := parseTyped(node.Item(), text, items.Index(0))
	switch {
	case err != nil:
		return item, err
	case !item.IsSet() || item.IsEmpty():
		return item, errors.New("the value is empty")
	}
	for _, member := range item.Members() {
		if item.Kind() == document.Object && !e.inDocument && !node.Item().Accepts(member.Key) {
			return item, e.unknownProperty(node.Item(), document.Path{member.Key}, member.Key)
		}
	}
	return item, nil
}

// containsItem reports whether held has all that given has. It may have more, since reads add defaults to an item.
func containsItem(node *schema.Node, held, given document.Value) bool {
	if given.IsScalar() && held.IsScalar() {
		return held.Text() == given.Text() || document.Equal(node.Coerce(held), node.Coerce(given))
	}
	if given.Kind() != document.Object || held.Kind() != document.Object {
		return document.Equal(held, given)
	}
	for _, member := range given.Members() {
		if !containsItem(node.Member(member.Key), held.Get(member.Key), member.Value) {
			return false
		}
	}
	return true
}

// refuseSameIdentity refuses an item that would be the second of its name, such as a second disk at /dev/xvda.
func refuseSameIdentity(node *schema.Node, list, item document.Value) error {
	identity := node.Identity()
	if node.Is(schema.Tags) && node.IsPairList() {
		identity = []string{"Key"}
	}
	wanted := identityOf(item, identity)
	for i, held := range list.Items() {
		if wanted != 0 && identityOf(held, identity) == wanted {
			return fmt.Errorf("item %d has the same %s and other values; set those values, or remove that item first", i, identity[0])
		}
	}
	return nil
}
