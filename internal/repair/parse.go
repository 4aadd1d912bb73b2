package repair

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// The operations of RFC 6902.
const (
	opAdd     = "add"
	opRemove  = "remove"
	opReplace = "replace"
	opMove    = "move"
	opCopy    = "copy"
	opTest    = "test"
)

// Operation is one step of a foreign patch.
type Operation struct {
	Name       string
	Path, From document.Path
	Value      document.Value
	// unrooted marks a pointer of several segments with no leading slash, whose first one AWS skips.
	unrooted bool
}

// targets returns the paths whose values the operation changes.
func (o *Operation) targets() []document.Path {
	switch o.Name {
	case opTest:
		return nil
	case opMove:
		return []document.Path{o.From, o.Path}
	}
	return []document.Path{o.Path}
}

// Parse reads a PatchDocument. Its errors hold no value.
func Parse(data []byte) ([]Operation, error) {
	parsed, err := document.Parse(data)
	switch {
	case err != nil:
		return nil, err
	case parsed.Kind() != document.Array:
		return nil, fmt.Errorf("must be an array of operations, not %s", parsed.Kind())
	case len(data) > patch.MaxPatchLength && utf8.RuneCount(parsed.JSON()) > patch.MaxPatchLength:
		return nil, fmt.Errorf("is longer than the %d characters that Cloud Control takes", patch.MaxPatchLength)
	}
	operations := make([]Operation, parsed.Len())
	for i, item := range parsed.Items() {
		if err := operations[i].parse(item); err != nil {
			return nil, fmt.Errorf("operation %d %w", i+1, err)
		}
	}
	return operations, nil
}

func (o *Operation) parse(item document.Value) (err error) {
	if item.Kind() != document.Object {
		return fmt.Errorf("must be an object, not %s", item.Kind())
	}
	o.Name = item.Get("op").Text()
	switch o.Name {
	case opAdd, opReplace, opTest:
		o.Value = item.Get("value")
		if !o.Value.Exists() {
			return errors.New(`lacks a "value"`)
		}
	case opMove, opCopy:
		o.From, err = o.parsePointer(item, "from")
		if err != nil {
			return err
		}
	case opRemove:
	default:
		return errors.New(`needs an "op" of add, remove, replace, move, copy or test`)
	}
	o.Path, err = o.parsePointer(item, "path")
	return err
}

func (o *Operation) parsePointer(item document.Value, member string) (document.Path, error) {
	pointer := item.Get(member)
	if pointer.Kind() != document.String {
		return nil, fmt.Errorf("needs a JSON Pointer in %q", member)
	}
	path := document.ParsePointer(pointer.Text())
	if len(path) > document.MaxDepth {
		return nil, fmt.Errorf("has a %q %w", member, document.ErrTooDeep)
	}
	if len(path) > 1 && pointer.Text()[0] != '/' {
		o.unrooted = true
	}
	return path, nil
}
