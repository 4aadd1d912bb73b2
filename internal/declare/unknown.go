package declare

import (
	"fmt"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// markUnknown puts a pending value at each place that the paths name in Desired.
func (d *Declarations) markUnknown(paths []selector.Resolved) error {
	for _, path := range paths {
		marked, err := markPending(selector.Root(d.Schema, d.Desired), path.Path)
		if err != nil {
			return fmt.Errorf("unknown: %s: %w", path.Literal(), err)
		}
		d.Desired, d.HasUnknown = marked, true
	}
	return nil
}

// markPending follows the rest of a path into a declared value. Where the path cannot be
// followed to exact places, as into a JSON document or an undeclared list, all of that value is pending.
func markPending(at selector.Place, rest selector.Path) (document.Value, error) {
	at.Value = at.Node.Coerce(at.Value)
	if rest.IsEnd() || at.Value.Kind() == document.Pending || at.Value.IsScalar() {
		return document.NewPending(), nil
	}
	step := rest.Next(at)
	container := step.Container.Value
	isList := container.Kind() == document.Array
	mayBeText := at.Node.Typed() && at.Node.Allows(document.String) && len(at.Node.Properties()) == 0 && !isList
	switch {
	case step.Condition != nil:
		if step.Condition.Holds(at) {
			return markPending(at, step.Rest)
		}
		return at.Value, nil
	case step.Container.InDocument, mayBeText, !at.Value.IsSet() && (isList || step.IsEvery):
		return document.NewPending(), nil
	case isList && len(step.Segments) == 0 && !step.IsEvery:
		item, err := newItem(step)
		if err != nil {
			return at.Value, err
		}
		step.Segments = []string{strconv.Itoa(container.Len())}
		step.Container.Value = container.Append(item)
	}
	marked := map[string]document.Value{}
	for _, segment := range step.Segments {
		member, err := markPending(step.Container.Child(segment), step.Rest)
		if err != nil {
			return at.Value, err
		}
		marked[segment] = member
	}
	return withChildren(step.Container.Value, marked), nil
}
