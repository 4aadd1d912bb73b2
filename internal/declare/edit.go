package declare

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Edit is ccpatch.Edit, which documents the fields.
type Edit struct {
	Path        string
	Value       string
	Unset       bool
	Add, Remove bool
}

// Resolve checks the edit's path. The read may show a property that the schema lacks.
func (edit Edit) Resolve(s *schema.Schema, read document.Value) (selector.Resolved, error) {
	if edit.Unset && edit.changesItems() || edit.Add && edit.Remove {
		return selector.Resolved{}, edit.failure(errors.New("an edit can be only one of Unset, Add and Remove"))
	}
	path, err := selector.Parse(edit.Path)
	if err != nil {
		return selector.Resolved{}, edit.failure(err)
	}
	if edit.Unset {
		path = path.OfTags()
	}
	resolved, err := selector.Resolve(s, path, read)
	return resolved, edit.failure(err)
}

// failure says which edit an error is about.
func (edit Edit) failure(err error) error {
	verb := "set"
	switch {
	case err == nil:
		return nil
	case edit.Unset:
		verb = "unset"
	case edit.Add:
		verb = "add to"
	case edit.Remove:
		verb = "remove from"
	}
	return fmt.Errorf("cannot %s %s: %w", verb, edit.Path, err)
}

// takesAway reports whether the edit has nothing to do where its path leads to no value.
func (edit Edit) takesAway() bool { return edit.Unset || edit.Remove }

// changesItems reports whether the edit's path names a list, of which it adds or removes an item.
func (edit Edit) changesItems() bool { return edit.Add || edit.Remove }

// editor makes one edit in the declarations.
type editor struct {
	*Declarations
	Edit
	resource *compare.Resource
	// hasFailedCondition says that a condition in the path did not hold somewhere.
	hasFailedCondition bool
}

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

// gap takes the place of an item, or a part of a document, that an edit removes. Until the
// gaps are closed after the last edit, every index means the list as the user saw it.
var gap = document.NewPending()

// errNothingThere says that a path leads to nothing that the edit could change.
var errNothingThere = errors.New("nothing is there")

func (d *Declarations) applyEdits(resource *compare.Resource, current document.Value, edits []Edit) (err error) {
	for _, edit := range edits {
		e := editor{Declarations: d, Edit: edit, resource: resource}
		err = errors.Join(err, e.apply(current))
	}
	if len(edits) > 0 {
		d.Desired, d.Typed = closeGaps(d.Desired, d.Typed)
	}
	return err
}

func (e *editor) apply(current document.Value) error {
	path, err := e.Resolve(e.Schema, current)
	if err != nil {
		return err
	}
	for _, tested := range path.Tested {
		if e.Schema.At(tested).Is(schema.WriteOnly) && !e.resource.WasRead(tested) {
			return e.failure(fmt.Errorf("%s is write-only and cannot be read, so the condition on it cannot be decided", tested))
		}
	}
	root := spot{Place: selector.Root(e.Schema, document.Value{}), read: current, prior: e.Prior, desired: e.Desired, typed: e.Typed}
	switch root, err = e.follow(root, path.Path); {
	case errors.Is(err, errNothingThere):
		e.reportNothingThere(path.Pattern)
	case err != nil:
		return e.failure(err)
	default:
		e.Prior, e.Desired, e.Typed = root.prior, root.desired, root.typed
	}
	return nil
}

func (e *editor) reportNothingThere(pattern document.Path) {
	switch {
	case e.hasFailedCondition:
		e.Findings.Add(finding.Info, codes.NotReached, pattern, "Nothing was changed here, because nothing meets the condition in the edit's path.", "")
	case e.Remove:
		e.Findings.Add(finding.Warning, codes.NotReached, pattern, "Nothing was removed, because no item of this list matches the given value or name.", "")
	case e.Unset:
		e.Findings.Add(finding.Info, codes.NotReached, pattern, "Nothing was removed, because the resource has no such value.", "")
	default:
		e.Findings.Add(finding.Warning, codes.NotReached, pattern, "Nothing was changed here, because the * in the path stands for no item that has this place.", "")
	}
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
		return s, errNothingThere
	}
	for _, path := range passedOver {
		e.Findings.Add(finding.Warning, codes.NotReached, path, fmt.Sprintf("This item was passed over, because it has no place for %s.", e.Path), "")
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
		return document.NewObject().With("Key", document.NewString(step.Name)), nil
	case list.Value.Len() > 0 && len(list.Node.ItemKey(list.Value)) == 0 && !list.Value.Index(0).IsScalar():
		return document.Value{}, fmt.Errorf("%s is a list, so it needs an index such as 0, a condition, or * for every item, not %q", list.Path, step.Name)
	}
	return document.Value{}, fmt.Errorf("no item of the list at %s is named %q", list.Path, step.Name)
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

// withChildren returns a container with some of its members or items replaced. Anything but a list counts as an object.
func withChildren(container document.Value, children map[string]document.Value) document.Value {
	if container.Kind() == document.Array {
		return container.Map(func(i int, _ string, item document.Value) document.Value {
			if child, isReplaced := children[container.Segment(i)]; isReplaced {
				return child
			}
			return item
		})
	}
	var members []document.Member
	for _, key := range slices.Sorted(maps.Keys(children)) {
		if children[key].Exists() {
			members = append(members, document.Member{Key: key, Value: children[key]})
		}
	}
	return container.WithAll(members)
}

// closeGaps takes the gaps out of an edited value, and gives the typed paths the indexes that their items then have.
func closeGaps(value document.Value, typed *document.PathSet) (document.Value, *document.PathSet) {
	if typed == nil {
		return value, nil
	}
	moved, kept := new(document.PathSet).WithChild(compare.TakenItems, typed.Child(compare.TakenItems)), 0
	closed := value.Map(func(i int, key string, member document.Value) document.Value {
		if member.Kind() == gap.Kind() {
			return document.Value{}
		}
		member, inside := closeGaps(member, typed.Child(value.Segment(i)))
		if value.Kind() == document.Array {
			key = strconv.Itoa(kept)
		}
		moved, kept = moved.WithChild(key, inside), kept+1
		return member
	})
	if typed.IsAll() {
		return closed, typed
	}
	return closed, moved
}
