package declare

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// This file follows the path of one edit through the two declarations.

// spot is what the editor has at one place. The value of its Place is what the user sees there so far.
type spot struct {
	selector.Place
	// read is the resource's value, if it can be told which that is.
	read, prior, desired document.Value
	typed                *document.PathSet
	// inList says that the place is in a list or a document, where desired is declared whole and prior is not followed.
	inList bool
	// isCleared says that the place, or one above it, was unset before, so that it starts from nothing.
	isCleared bool
	belowStar bool
}

// view returns what the user sees at a spot: the declared value, or else the resource's.
// An object is not declared whole, so it has the members of both.
func (s *spot) view() document.Value {
	switch {
	case s.isCleared || s.InDocument:
		return s.desired
	case !s.desired.Exists():
		return s.read
	case s.desired.Kind() == document.Object && s.read.Kind() == document.Object && !s.Node.IsDocument(s.desired):
		return s.read.WithAll(s.desired.Members())
	}
	return s.desired
}

func (s *spot) wasUnset() bool {
	return s.desired.Kind() == document.Null || s.desired.Kind() == gap.Kind()
}

// follow goes along the rest of the path, makes the edit at its end, and returns the spot as that leaves it.
func (e *editor) follow(s spot, rest selector.Path) (spot, error) {
	s.isCleared = document.AnyCovers(e.cleared, s.Path)
	s.Value = s.view()
	if rest.IsEnd() && !e.changesItems() {
		return e.write(s)
	}
	if s.wasUnset() {
		if e.takesAway() {
			return s, errNothingThere
		}
		s, e.cleared = s.cleared(), append(e.cleared, s.Path)
	}
	if rest.IsEnd() {
		return e.changeItems(s)
	}
	step := rest.Next(s.Place)
	if step.Condition == nil {
		return e.descend(s, step)
	}
	asRead := s.Place
	if s.read.Exists() || !s.inList {
		asRead.Value = s.read
	}
	if !step.Condition.Holds(asRead) {
		e.hasFailedCondition = true
		return s, errNothingThere
	}
	return e.follow(s, step.Rest)
}

// cleared turns the removal of a value into the removal of all that it holds, so that an edit can set something inside it.
func (s spot) cleared() spot {
	s.Value, s.desired, s.typed, s.isCleared = document.Value{}, document.Value{}, nil, true
	if s.read.IsSet() {
		s.prior = s.read
	}
	return s
}

// write sets or unsets the value at the end of the path.
func (e *editor) write(s spot) (_ spot, err error) {
	switch {
	case s.Node.Is(schema.ReadOnly):
		return s, errors.New("it is read-only")
	case !e.Unset:
		s.desired, err = parseTyped(s.Node, e.Value, s.Value)
	case !s.Value.IsSet() && !s.Node.Holds(schema.WriteOnly|schema.Unread):
		return s, errNothingThere
	case s.InDocument:
		s.desired = gap
	default:
		s.desired = document.NewNull()
	}
	s.typed = new(document.PathSet).With(nil)
	return s, err
}

// open readies the container at a spot for an edit inside it. A list or a document is declared whole,
// so one that is not declared is first copied into both declarations, which makes its parts the user's to remove.
func (e *editor) open(s spot, opened selector.Place, needsItems bool) (spot, error) {
	container, isMissing := opened.Value, !s.Value.IsSet()
	isUnreadable := isMissing && s.Node.Is(schema.OutermostWriteOnly) && !s.isCleared && !e.resource.WasRead(s.Path)
	switch {
	case container.IsScalar(), !container.IsSet() && !s.Node.Allows(document.Object):
		return s, fmt.Errorf("%s is a single value, with nothing inside", s.Path)
	case needsItems && (isUnreadable || document.AnyCovers(e.PartlySet, s.Path)):
		return s, fmt.Errorf("%s is write-only and cannot be read, so its items are not known; set it whole", s.Path)
	case isMissing && s.belowStar && len(s.Node.Properties()) > 0:
		// Making the object would, for instance, give an instance-store disk the settings of an EBS volume.
		return s, errNothingThere
	case isUnreadable:
		e.PartlySet = append(e.PartlySet, s.Path)
	}
	s.Place = opened
	if container.Kind() != document.Array && !opened.InDocument {
		return s, nil
	}
	if !s.desired.IsSet() && !s.isCleared && !s.inList {
		s.prior, e.Copied = container, append(e.Copied, s.Path)
	}
	s.desired = container
	return s, nil
}

// child returns the spot of a member or an item of an opened container.
func (e *editor) child(s spot, segment string, readItems []int) spot {
	child := s
	child.Place, child.desired, child.prior = s.Child(segment), s.desired.Child(segment), s.prior.Get(segment)
	child.typed, child.read = s.typed.Child(segment), s.read.Get(segment)
	child.inList = s.inList || s.InDocument || s.Value.Kind() == document.Array
	if index, isIndex := document.ParseIndex(segment); isIndex && index < len(readItems) {
		child.read = s.read.Index(readItems[index])
	}
	return child
}

// readItems returns the index in the resource's list of each item that the user sees.
// A copied list has them all in place. In a declared one, only a key or an equal value says which is which.
func (e *editor) readItems(s spot) []int {
	if s.Value.Kind() != document.Array {
		return nil
	}
	indexes := slices.Repeat([]int{compare.NoIndex}, s.Value.Len())
	if document.AnyCovers(e.Copied, s.Path) || document.Same(s.read, s.Value) {
		for i := range indexes {
			indexes[i] = i
		}
		return indexes
	}
	for _, item := range compare.AsDeclared(s.Node, s.read, s.Value).Parts {
		isCertain := item.Item != nil && (item.Item.Pairing == compare.ByKey || item.Item.Pairing == compare.ByValue)
		if isCertain && item.Item.Desired != compare.NoIndex {
			indexes[item.Item.Desired] = item.Item.Current
		}
	}
	return indexes
}

// descend makes the edit in each member or item that a step names.
func (e *editor) descend(original spot, step selector.Step) (spot, error) {
	copied, partlySet := len(e.Copied), len(e.PartlySet)
	s, err := e.open(original, step.Container, step.IsEvery)
	if err == nil {
		s, err = e.editChildren(s, step)
	}
	if err != nil {
		e.Copied, e.PartlySet = e.Copied[:copied], e.PartlySet[:partlySet]
		return original, err
	}
	return s, nil
}

func (e *editor) editChildren(s spot, step selector.Step) (spot, error) {
	s.read = asOpened(s.read, s.Value)
	segments, err := e.segments(&s, step)
	if err != nil {
		return s, err
	}
	s.belowStar = s.belowStar || step.IsEvery
	readItems, desired, prior := e.readItems(s), map[string]document.Value{}, map[string]document.Value{}
	var passedOver []document.Path
	for _, segment := range segments {
		child := e.child(s, segment, readItems)
		if step.IsEvery && (child.wasUnset() || s.Node.IsSystemTagIn(document.Member{Key: segment, Value: child.Value})) {
			continue
		}
		hadFailedCondition := e.hasFailedCondition
		e.hasFailedCondition = false
		edited, err := e.follow(child, step.Rest)
		switch {
		case errors.Is(err, errNothingThere) && !e.takesAway() && !e.hasFailedCondition:
			passedOver = append(passedOver, child.Path)
		case errors.Is(err, errNothingThere):
		case err != nil:
			return s, err
		case s.Value.Kind() == document.Array && edited.wasUnset():
			desired[segment], s = gap, e.noteTaken(s, child.Value)
		default:
			desired[segment], prior[segment], s.typed = edited.desired, edited.prior, s.typed.WithChild(segment, edited.typed)
		}
		e.hasFailedCondition = e.hasFailedCondition || hadFailedCondition
	}
	if len(desired) == 0 {
		e.hasFailedCondition = e.hasFailedCondition || step.IsFiltered && len(segments) == 0
		return s, errNothingThere
	}
	for _, path := range passedOver {
		e.Findings.Add(finding.Warning, codes.NotReached, path, fmt.Sprintf("This item was passed over, because it has no place for %s.", e.shownPath), "")
	}
	if s.desired = withChildren(s.desired, desired); !s.inList && !s.InDocument && s.Value.Kind() != document.Array {
		s.prior = withChildren(s.prior, prior)
	}
	return s, nil
}

// asOpened returns a read value in the shape of an opened one: parsed if it is JSON text, and as a list if that is.
func asOpened(read, opened document.Value) document.Value {
	read = schema.EmbeddedJSON(read)
	if opened.Kind() == document.Array && read.IsSet() && read.Kind() != document.Array {
		return document.NewArray(read)
	}
	return read
}

// segments returns the members or items that the edit goes into. A list gains a new item where the step asks for one.
func (e *editor) segments(s *spot, step selector.Step) ([]string, error) {
	switch {
	case s.Value.Kind() != document.Array || step.IsEvery || len(step.Segments) == 1:
		return step.Segments, nil
	case len(step.Segments) > 1:
		return nil, fmt.Errorf("%d items of the list at %s are named %q; give an index or a condition", len(step.Segments), s.Path, step.Name)
	case step.IsIndex && s.belowStar, !step.IsIndex && e.takesAway():
		return nil, errNothingThere
	}
	item, err := newItem(step)
	if err == nil && e.takesAway() {
		err = noSuchIndex(step)
	}
	s.desired = s.desired.Append(item)
	s.Value = s.desired
	return []string{strconv.Itoa(s.Value.Len() - 1)}, err
}

// newItem returns the item with which a list is extended for a step that names none: a new tag, or the item after the last.
func newItem(step selector.Step) (document.Value, error) {
	list := step.Container
	switch {
	case step.IsIndex && step.Name == strconv.Itoa(list.Value.Len()):
		return document.NewNull(), nil
	case step.IsIndex:
		return document.Value{}, noSuchIndex(step)
	case list.Node.IsPairList():
		key, _ := list.Node.TagMembers()
		return withInitial(list.Node.Item(), document.NewObject().With(key, document.NewString(step.Name))), nil
	case list.Value.Len() > 0 && len(list.Node.ItemKey(list.Value)) == 0 && !list.Value.Index(0).IsScalar():
		return document.Value{}, fmt.Errorf("%s is a list, so it needs an index such as 0, a condition, or * for every item, not %q", list.Path, step.Name)
	}
	return document.Value{}, fmt.Errorf("no item of the list at %s is named %q", list.Path, step.Name)
}

// withInitial gives a new item each member that it lacks and that a rule has a value for.
func withInitial(n *schema.Node, item document.Value) document.Value {
	for _, name := range n.Properties() {
		if rule := n.Member(name).Rule(schema.KindInitial); rule != nil && item.Kind() == document.Object && !item.Get(name).Exists() {
			item = item.With(name, rule.Value)
		}
	}
	return item
}

func noSuchIndex(step selector.Step) error {
	return fmt.Errorf("the list at %s has %d items, counted from 0", step.Container.Path, step.Container.Value.Len())
}

// noteTaken records that the edit removes an item of a list. Prior must have it, or it could pass for someone else's.
func (e *editor) noteTaken(list spot, item document.Value) spot {
	if !list.inList && !list.InDocument && !document.AnyCovers(e.Copied, list.Path) {
		isItem := func(held document.Value) bool { return document.Equal(held, item) }
		if !slices.ContainsFunc(list.prior.Slice(), isItem) {
			list.prior = list.prior.Append(item)
		}
	}
	list.typed = list.typed.With(document.Path{compare.TakenItems})
	return list
}
