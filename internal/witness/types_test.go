package witness

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/place"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

// resourceType is a type on which rules are tried.
type resourceType struct {
	file   []byte
	schema *ccpatch.Schema
	places *place.Index
	// spare is the schema from which rules are left out. It is made on first use.
	spare *ccpatch.Schema
}

func newResourceType(t *testing.T, file []byte) *resourceType {
	t.Helper()
	parsed := parse(t, file)
	return &resourceType{file: file, schema: parsed, places: place.NewIndex(schema.Of(parsed))}
}

func registryTypes(t *testing.T) (types []*resourceType) {
	t.Helper()
	for _, file := range sample.SchemaFiles(t, testenv.Schemas(t)) {
		types = append(types, newResourceType(t, file))
	}
	return types
}

// futureTypes returns made-up types that have a plain string, list or object at a path that starts at any depth.
// A rule for all types also serves new and third-party ones, even if each of today's schemas already says as much.
func futureTypes(t *testing.T, path document.Path) (types []*resourceType) {
	t.Helper()
	for _, subschema := range []string{`{"type":"string"}`, `{"type":"array","items":{"type":"string"}}`, `{"type":"object"}`} {
		for _, segment := range slices.Backward(path[1:]) {
			if segment == document.Wildcard || segment == "{}" {
				subschema = fmt.Sprintf(`{"type":"object","additionalProperties":%s}`, subschema)
			} else {
				subschema = fmt.Sprintf(`{"type":"object","properties":{%q:%s}}`, strings.TrimPrefix(segment, document.Wildcard), subschema)
			}
		}
		types = append(types, newResourceType(t, parseJSON(subschema).With("typeName", document.NewString("Future::Made::Up")).JSON()))
	}
	return types
}

// withNothingWriteOnly returns a type as it would be if AWS began to return all of its values.
// A write-only value is masked in any case, and its secret rule keeps it so in that release of the schema.
func withNothingWriteOnly(t *testing.T, types []*resourceType, typeName string) []*resourceType {
	t.Helper()
	i := slices.IndexFunc(types, func(typ *resourceType) bool { return typ.schema.TypeName() == typeName })
	if i < 0 {
		return nil
	}
	return []*resourceType{newResourceType(t, schema.Of(types[i].schema).Source().With("writeOnlyProperties", document.Value{}).JSON())}
}

func parse(t *testing.T, file []byte) *ccpatch.Schema {
	t.Helper()
	parsed, err := ccpatch.ParseSchema(file)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// without returns the type's schema less one rule. It is good until the next call.
func (r *resourceType) without(t *testing.T, s subject) *ccpatch.Schema {
	t.Helper()
	if r.spare == nil {
		r.spare = parse(t, r.file)
	}
	if err := schema.Of(r.spare).LeaveOut(s.target, s.PlacedRule); err != nil {
		t.Fatalf("%s: %v", s, err)
	}
	return r.spare
}
