package patch

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// markUnknown returns desired with a pending value at each place that Request.Unknown names.
func (p *planner) markUnknown(desired document.Value) (document.Value, error) {
	for _, path := range p.Unknown {
		if len(path) > document.MaxDepth {
			return desired, fmt.Errorf("unknown: a path is %w", document.ErrTooDeep)
		}
		marked, err := p.markPending(p.Schema.Root(), desired, path)
		if err != nil {
			return desired, fmt.Errorf("unknown: %s: %w", path, err)
		}
		desired = marked
	}
	return desired, nil
}

// markPending follows the rest of a path into a declared value. Where the path cannot be
// followed to one place, as into a JSON document or an undeclared list, all of that value is pending.
func (p *planner) markPending(n *schema.Node, value document.Value, rest document.Path) (document.Value, error) {
	value = n.Coerce(value)
	takesText := n.Typed() && n.Allows(document.String)
	isText := takesText || value.Kind() == document.String
	isFreeFormText := isText && value.Kind() != document.Array && len(n.Properties()) == 0
	needsItems := isList(n) || slices.Index(rest, document.Wildcard) == 0
	switch {
	case len(rest) == 0, value.Kind() == document.Pending, isFreeFormText, isDocument(n, value), needsItems && !value.IsSet():
		p.pending = append(p.pending, p.path.Child())
		return document.NewPending(), nil
	case isPlain(n):
		return value, fmt.Errorf("%s is a single value, with nothing inside", p.path)
	}
	value, segments, rest, err := p.pendingSegments(n, value, rest)
	for _, segment := range segments {
		p.enter(segment)
		member, memberErr := p.markPending(n.Inside(value, segment), value.Child(segment), rest)
		p.leave()
		if memberErr != nil {
			return value, memberErr
		}
		value = value.WithAt(document.Path{segment}, member)
	}
	return value, err
}

// pendingSegments returns the members or items that the start of a path names, and what is left of the path.
// A tag that the list lacks is added to it.
func (p *planner) pendingSegments(n *schema.Node, value document.Value, path document.Path) (_ document.Value, segments []string, rest document.Path, err error) {
	index, isIndex := document.ParseIndex(path[0])
	switch {
	case path[0] == document.Wildcard:
		for i := range value.Len() {
			segments = append(segments, value.Segment(i))
		}
		return value, segments, path[1:], nil
	case value.Kind() != document.Array:
		joined := strings.Join(path, ".")
		mayBeOneKey := isPlain(n.Member(path[0])) || value.Get(joined).Exists()
		if len(n.Properties()) == 0 && mayBeOneKey {
			return value, []string{joined}, nil, nil
		}
		if !n.Accepts(path[0]) {
			err = p.unknownProperty(n, p.path.Child(path[0]), path[0])
			return value, nil, nil, err
		}
		return value, path[:1], path[1:], nil
	case isIndex && index <= value.Len():
		return value, path[:1], path[1:], nil
	case isIndex:
		return value, nil, nil, fmt.Errorf("the list at %s has %d items, counted from 0", p.path, value.Len())
	}
	found, rest := namedItems(n, value, path)
	if len(found) == 0 && n.IsPairList() {
		key, _ := splitPairPath(n, path)
		found = []int{value.Len()}
		value = value.WithAt(document.Path{strconv.Itoa(value.Len()), "Key"}, document.NewString(key))
	}
	if len(found) == 0 {
		return value, nil, nil, fmt.Errorf("no item of the list at %s is named %q", p.path, path[0])
	}
	for _, i := range found {
		segments = append(segments, strconv.Itoa(i))
	}
	return value, segments, rest, nil
}
