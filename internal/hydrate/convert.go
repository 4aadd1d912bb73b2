// Package hydrate lays what a service's SDK returns onto a resource schema.
package hydrate

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// maxDepth bounds the nesting of an output. The deepest real one, a QuickSight definition, has about 25 levels.
const maxDepth = 128

// Object is an object put together by hand, under the schema's names. A member that it lacks is unset.
type Object map[string]any

// Unknown stands for a value that could not be read.
type Unknown struct{}

// Mapping says how an output differs from the model, beyond the case of its names.
// A field is named as in Go, alone or after its struct: "State" or "MetadataOptions.State".
type Mapping struct {
	// Renames maps a field to the property that takes its value where none has its own name.
	Renames map[string]string
	// Drop lists the fields that only responses have.
	Drop []string
	// Hidden lists the places that the service never returns, or that must not be read.
	// One that is itself a path is known only if the output lacks it.
	Hidden []string
}

// Convert picks the values at paths from an output that has the shape of the whole model.
// Nothing else in the output is looked at. Reply is optional.
func Convert(s *ccpatch.Schema, output any, paths []string, mapping Mapping, reply *Reply) (ccpatch.Hydration, error) {
	c := &converter{Mapping: mapping, reply: reply, secrets: document.ParsePointers(mapping.Hidden)}
	values := document.NewObject()
	for _, pointer := range paths {
		c.unknown = false
		value := c.pick(schema.Of(s).Root(), reflect.ValueOf(output), document.ParsePointer(pointer))
		if !c.unknown {
			values = document.Overlay(values, value)
			c.result.Known = append(c.result.Known, pointer)
		}
	}
	if c.err != nil {
		return ccpatch.Hydration{}, c.err
	}
	c.result.Values = values.JSON()
	return c.result, nil
}

type converter struct {
	Mapping
	reply   *Reply
	secrets []document.Path

	path document.Path
	// unknown says that the path being picked met Unknown.
	unknown bool
	result  ccpatch.Hydration
	err     error
}

func (c *converter) enter(segment string) { c.path = append(c.path, segment) }
func (c *converter) leave()               { c.path = c.path[:len(c.path)-1] }

func (c *converter) fail(err error) document.Value {
	if c.err == nil {
		c.err = fmt.Errorf("%s: %w", c.path[:min(len(c.path), 16)], err)
	}
	return document.Value{}
}

// pick descends along rest, and returns the value there inside the containers that lead to it.
func (c *converter) pick(n *schema.Node, v reflect.Value, rest document.Path) document.Value {
	v = indirect(v)
	switch {
	case !v.IsValid():
		return document.Value{}
	case v.Type() == reflect.TypeFor[Unknown](), len(rest) == 0 && c.isSecret():
		c.unknown = true
		return document.Value{}
	case len(rest) == 0:
		return c.convert(n, v)
	case rest[0] == document.Wildcard && v.Kind() == reflect.Slice:
		return c.pickItems(n, v, rest[1:])
	}
	c.enter(rest[0])
	defer c.leave()
	member, found := c.member(n, v, rest[0])
	if !found {
		return c.fail(fmt.Errorf("%s has no field for it", v.Type()))
	}
	value := c.pick(n.Member(rest[0]), member, rest[1:])
	if !n.Requires(rest[0]) {
		value = withoutEmpty(value)
	}
	if value.Exists() {
		return document.NewObject(document.Member{Key: rest[0], Value: value})
	}
	return document.Value{}
}

// pickItems keeps each item at its index, with an empty object for one that has nothing to add.
func (c *converter) pickItems(n *schema.Node, list reflect.Value, rest document.Path) document.Value {
	items, found := make([]document.Value, list.Len()), false
	for i := range items {
		c.enter(strconv.Itoa(i))
		items[i] = withoutEmpty(c.pick(n.Item(), list.Index(i), rest))
		if items[i].Exists() {
			found = true
		} else {
			items[i] = document.NewObject()
		}
		c.leave()
	}
	if !found {
		return document.Value{}
	}
	return document.NewArray(items...)
}

// withoutEmpty drops an empty list: services return one for a list that was never set, and many refuse to take it.
func withoutEmpty(value document.Value) document.Value {
	if value.Kind() == document.Array && value.Len() == 0 {
		return document.Value{}
	}
	return value
}

func (c *converter) convert(n *schema.Node, v reflect.Value) document.Value {
	v = indirect(v)
	if !v.IsValid() || c.err != nil {
		return document.Value{}
	}
	if len(c.path) > maxDepth {
		return c.fail(fmt.Errorf("is nested more than %d levels deep", maxDepth))
	}
	value := n.Coerce(c.convertKind(n, v))
	if value.Exists() && !n.Allows(value.Kind()) {
		return c.lose()
	}
	return value
}

func (c *converter) convertKind(n *schema.Node, v reflect.Value) document.Value {
	switch {
	case v.Kind() == reflect.String:
		return document.NewString(v.String())
	case v.Kind() == reflect.Bool:
		return document.NewBool(v.Bool())
	case v.CanInt():
		return document.NewInt(v.Int())
	case v.CanFloat():
		return c.parse([]byte(strconv.FormatFloat(v.Float(), 'f', -1, v.Type().Bits())), nil)
	}
	switch special := addressed(v).(type) {
	case *Unknown:
		c.result.Hidden = append(c.result.Hidden, c.path.String())
		return document.Value{}
	case *document.Value:
		return *special
	case *json.RawMessage:
		return c.parse(*special, nil)
	case interface{ MarshalSmithyDocument() ([]byte, error) }:
		return c.parse(special.MarshalSmithyDocument())
	case *time.Time:
		if !n.Allows(document.String) {
			return document.NewInt(special.Unix())
		}
		return document.NewString(special.UTC().Format(time.RFC3339Nano))
	case *[]byte:
		return document.NewString(base64.StdEncoding.EncodeToString(*special))
	case *Text:
		if !utf8.Valid(*special) {
			return c.lose()
		}
		return document.NewString(string(*special))
	}
	switch {
	case v.Kind() == reflect.Slice:
		return c.convertItems(n, v)
	case v.Kind() == reflect.Struct, v.Kind() == reflect.Map && v.Type().Key().Kind() == reflect.String:
		return c.convertMembers(n, v)
	}
	return c.fail(fmt.Errorf("a %s is not a JSON value", v.Type()))
}

// Text is bytes that the model holds as they are. Other bytes become base64.
type Text []byte

func (c *converter) parse(data []byte, err error) document.Value {
	value, parseErr := document.Parse(data)
	if err != nil || parseErr != nil {
		// The cause could quote the value.
		return c.fail(errors.New("is not valid JSON"))
	}
	return value
}

// lose reports the value at the current path as one that the schema cannot hold.
func (c *converter) lose(below ...string) document.Value {
	c.result.Lossy = append(c.result.Lossy, c.path.Child(below...).String())
	return document.Value{}
}

func (c *converter) convertItems(n *schema.Node, list reflect.Value) document.Value {
	items := make([]document.Value, list.Len())
	for i := range items {
		c.enter(strconv.Itoa(i))
		items[i] = c.convert(n.Item(), list.Index(i))
		c.leave()
	}
	return document.NewArray(items...)
}

func (c *converter) convertMembers(n *schema.Node, v reflect.Value) document.Value {
	for _, name := range c.reply.unknownIn(v) {
		c.lose(name)
	}
	var members []document.Member
	for f := range c.fields(n, v) {
		c.enter(f.key)
		if !c.isSecret() {
			members = append(members, document.Member{Key: f.key, Value: c.convertField(n, f)})
		}
		c.leave()
	}
	for _, secret := range c.secrets {
		if last := len(secret) - 1; last == len(c.path) && secret.Overlaps(c.path) {
			c.result.Hidden = append(c.result.Hidden, c.path.Child(secret[last]).String())
		}
	}
	return document.NewObject(members...)
}

func (c *converter) isSecret() bool {
	return slices.ContainsFunc(c.secrets, func(secret document.Path) bool { return secret.Covers(c.path) })
}

func (c *converter) convertField(n *schema.Node, f field) document.Value {
	emptyCounts := f.entry || n.Requires(f.key)
	switch {
	case !f.value.IsValid():
		return document.Value{}
	case isEmptyCollection(f.value) && !emptyCounts:
		return document.Value{}
	case f.placed:
		return c.convert(n.Member(f.key), f.value)
	}
	return c.lose()
}
