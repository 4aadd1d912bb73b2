package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/traits"
)

// filler walks an output shape against a model. It leaves out a value that does not fit its member.
type filler struct {
	serviceRead
	jsonNames bool
}

// epochTime is a timestamp in seconds. CBOR tags one, and JSON does not.
type epochTime float64

func (r *request) usesJSONNames() bool { return r.isREST && r.Service.speaksJSON() }

// named returns the entry whose key is name in any letter case.
func named[T any](entries map[string]T, name string) (entry T, found bool) {
	if entry, found = entries[name]; found {
		return entry, true
	}
	for key, entry := range entries {
		if strings.EqualFold(key, name) {
			return entry, true
		}
	}
	return entry, false
}

// valueAt follows a path such as "Source/Owner" in any letter case, and returns nil if it leads nowhere.
func valueAt(value any, path string) any {
	if path == "." {
		return value
	}
	for name := range strings.SplitSeq(path, "/") {
		holder, _ := value.(object)
		value, _ = named(holder, name)
	}
	return value
}

func (f filler) fill(shape *smithy.Schema, value any) any {
	if value == nil {
		return nil
	}
	switch shape.Type() {
	case smithy.ShapeTypeStructure, smithy.ShapeTypeUnion:
		return f.fillStructure(shape, value)
	case smithy.ShapeTypeList:
		return f.fillList(shape, value)
	case smithy.ShapeTypeMap:
		return f.fillMap(shape, value)
	case smithy.ShapeTypeDocument:
		return value
	}
	return fillScalar(shape, value)
}

func (f filler) fillStructure(shape *smithy.Schema, value any) any {
	filled := object{}
	for name, member := range shape.Members() {
		if has[*traits.HTTPHeader](member) || has[*traits.HTTPResponseCode](member) {
			continue
		}
		source := f.source(cmp.Or(shape.TargetID().Name, shape.ID().Name), name, value)
		if renamed, ok := smithy.SchemaTrait[*traits.JSONName](member); ok && f.jsonNames {
			name = renamed.Name
		}
		copyPresent(filled, name, f.fill(member, source))
	}
	if _, isObject := value.(object); len(filled) == 0 && (!isObject || shape.Type() == smithy.ShapeTypeUnion) {
		return nil
	}
	return filled
}

// source returns the value for one member of a structure.
func (f filler) source(structure, member string, holder any) any {
	if own := valueAt(holder, member); own != nil {
		return own
	}
	for _, name := range []string{structure + "." + member, member} {
		if path, ok := named(f.from, name); ok && valueAt(holder, path) != nil {
			return valueAt(holder, path)
		}
		if constant, ok := named(f.constants, name); ok {
			return constant
		}
	}
	return nil
}

// fillList takes a single value for a list of one.
func (f filler) fillList(shape *smithy.Schema, value any) any {
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	filled := mapSlice(items, func(item any) any { return f.fill(shape.ListMember(), item) })
	return slices.DeleteFunc(filled, func(item any) bool { return item == nil })
}

// fillMap takes a list of pairs too, which is how most models hold tags and variables.
func (f filler) fillMap(shape *smithy.Schema, value any) any {
	filled := object{}
	for key, entry := range tagMap(value) {
		copyPresent(filled, key, f.fill(shape.MapValue(), entry))
	}
	return filled
}

func fillScalar(shape *smithy.Schema, value any) any {
	written := fmt.Sprint(value)
	if !isScalar(value) {
		written = string(encodeJSON(value))
	}
	switch shape.Type() {
	case smithy.ShapeTypeString, smithy.ShapeTypeEnum:
		return written
	case smithy.ShapeTypeBlob:
		return []byte(written)
	case smithy.ShapeTypeBoolean:
		if truth, err := strconv.ParseBool(written); err == nil {
			return truth
		}
	case smithy.ShapeTypeTimestamp:
		return fillTimestamp(shape, written)
	default:
		if parsed := any(nil); decodeJSON([]byte(written), &parsed) == nil {
			if number, isNumber := parsed.(json.Number); isNumber {
				return number
			}
		}
	}
	return nil
}

func fillTimestamp(shape *smithy.Schema, written string) any {
	at, err := time.Parse(time.RFC3339, written)
	if seconds, notNumber := strconv.ParseInt(written, 10, 64); notNumber == nil {
		at, err = time.Unix(seconds, 0), nil
	}
	if err != nil {
		return nil
	}
	if format, ok := smithy.SchemaTrait[*traits.TimestampFormat](shape); ok && format.Format == "date-time" {
		return at.UTC().Format(time.RFC3339Nano)
	}
	return epochTime(epochSeconds(at))
}

func has[T smithy.Trait](shape *smithy.Schema) bool {
	_, ok := smithy.SchemaTrait[T](shape)
	return ok
}

// shapedReply writes a filled output in the request's protocol.
func (r *request) shapedReply(shape *smithy.Schema, output any) reply {
	members, _ := output.(object)
	root := shape.ID().Name
	for name, member := range shape.Members() {
		if r.isREST && has[*traits.HTTPPayload](member) {
			members, _ = members[name].(object)
			shape, root = member, name
		}
	}
	if r.Service.speaksJSON() {
		return jsonReply(r.Service, members)
	}
	var w xmlWriter
	if !r.isREST {
		w.filledMembers(shape, members)
		return r.queryReply(w.Bytes())
	}
	if name, ok := smithy.SchemaTrait[*traits.XMLName](shape); ok {
		root = name.Name
	}
	w.filled(root, shape, members)
	return xmlReply(w.Bytes())
}

func (w *xmlWriter) filledMembers(shape *smithy.Schema, members object) {
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if member := shape.Member(name); !has[*traits.XMLAttribute](member) {
			w.filled(elementName(member), member, members[name])
		}
	}
}

func (w *xmlWriter) filled(name string, shape *smithy.Schema, value any) {
	switch value := value.(type) {
	case object:
		w.WriteString("<" + name + xmlAttributes(shape, value) + ">")
		w.filledMembers(shape, value)
		w.WriteString("</" + name + ">")
	case []any:
		itemName := name
		if !has[*traits.XMLFlattened](shape) {
			itemName = elementName(shape.ListMember())
			w.WriteString("<" + name + ">")
			defer w.WriteString("</" + name + ">")
		}
		for _, item := range value {
			w.filled(itemName, shape.ListMember(), item)
		}
	case epochTime:
		writeElement(&w.Buffer, name, time.UnixMilli(int64(value*1000)).UTC().Format(time.RFC3339Nano))
	default:
		writeElement(&w.Buffer, name, fmt.Sprint(value))
	}
}

func xmlAttributes(shape *smithy.Schema, members object) string {
	var out bytes.Buffer
	if space, ok := smithy.SchemaTrait[*traits.XMLNamespace](shape); ok && space.Prefix != "" {
		fmt.Fprintf(&out, ` xmlns:%s="%s"`, space.Prefix, space.URI)
	}
	for name, value := range members {
		if member := shape.Member(name); has[*traits.XMLAttribute](member) {
			out.WriteString(" " + elementName(member) + `="`)
			_ = xml.EscapeText(&out, fmt.Append(nil, value)) // A buffer takes every write.
			out.WriteString(`"`)
		}
	}
	return out.String()
}
