package sandbox

import (
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/prelude"
	"github.com/aws/smithy-go/traits"
)

// Some clients export no shapes: that of Recycle Bin, and those that go.mod holds back. Their
// operations are declared in the table of reads, and their outputs are taken from the SDK's structs.

// declared returns an operation. Without a binding, a request names it in a header.
func declared(name string, bindings ...smithy.Trait) *smithy.Schema {
	return smithy.NewSchema(smithy.ShapeID{Name: name}, smithy.ShapeTypeOperation, 0, bindings...)
}

// routed returns an operation that a GET request names by its path.
func routed(name, uri string) *smithy.Schema {
	return declared(name, &traits.HTTP{Method: http.MethodGet, URI: uri})
}

// spelling turns the name of a struct's field into that of its member in a reply.
type spelling func(field string) string

func pascalCase(field string) string { return field }

func camelCase(field string) string { return strings.ToLower(field[:1]) + field[1:] }

// memberTraits holds what the services' API models say of a member, and its Go type does not.
var memberTraits = map[string][]smithy.Trait{
	"ExportAutomatedReasoningPolicyVersionOutput.PolicyDefinition": {&traits.HTTPPayload{}},

	"FieldFolder.Columns":                           {&traits.JSONName{Name: "columns"}},
	"FieldFolder.Description":                       {&traits.JSONName{Name: "description"}},
	"VisualCustomActionDefaults.HighlightOperation": {&traits.JSONName{Name: "highlightOperation"}},

	"GetApiOutput.CreatedDate":                    {&traits.TimestampFormat{Format: "date-time"}},
	"Workgroup.CreationDate":                      {&traits.TimestampFormat{Format: "date-time"}},
	"Workgroup.CustomDomainCertificateExpiryTime": {&traits.TimestampFormat{Format: "date-time"}},
}

// shapeOf returns the shape of an output struct, which is made on first use.
func shapeOf[Output any](spell spelling) func() *smithy.Schema {
	return sync.OnceValue(func() *smithy.Schema {
		return typeShapes{spell, map[reflect.Type]*smithy.Schema{}}.of(reflect.TypeFor[Output]())
	})
}

type typeShapes struct {
	spell      spelling
	structures map[reflect.Type]*smithy.Schema
}

func (s typeShapes) of(t reflect.Type) *smithy.Schema {
	switch t {
	case reflect.TypeFor[time.Time]():
		return prelude.Timestamp
	case reflect.TypeFor[[]byte]():
		return prelude.Blob
	}
	switch t.Kind() {
	case reflect.Pointer:
		return s.of(t.Elem())
	case reflect.Struct:
		return s.structure(t)
	case reflect.Slice:
		list := smithy.NewSchema(smithy.ShapeID{}, smithy.ShapeTypeList, 1)
		list.AddMember("member", s.of(t.Elem()))
		return list
	case reflect.Map:
		entries := smithy.NewSchema(smithy.ShapeID{}, smithy.ShapeTypeMap, 2)
		entries.AddMember("key", prelude.String)
		entries.AddMember("value", s.of(t.Elem()))
		return entries
	case reflect.String:
		return prelude.String
	case reflect.Bool:
		return prelude.Boolean
	case reflect.Interface:
		// A union does not list its members, so replies leave it out. None is in a write-only value of the registry's schemas.
		return smithy.NewSchema(smithy.ShapeID{Name: t.Name()}, smithy.ShapeTypeUnion, 0)
	default:
		return prelude.Double
	}
}

func (s typeShapes) structure(t reflect.Type) *smithy.Schema {
	if known := s.structures[t]; known != nil {
		return known
	}
	shape := smithy.NewSchema(smithy.ShapeID{Name: t.Name()}, smithy.ShapeTypeStructure, t.NumField())
	s.structures[t] = shape
	for i := range t.NumField() {
		if field := t.Field(i); field.IsExported() && field.Name != "ResultMetadata" {
			shape.AddMember(s.spell(field.Name), s.of(field.Type), memberTraits[t.Name()+"."+field.Name]...)
		}
	}
	return shape
}
