package check

import (
	"context"
	"errors"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/registry"
)

type schemaKey struct{ region, typeName, versionID, carried string }

// schema returns the best schema that can be had for a type, or nil.
func (v *review) schema(ctx context.Context, key schemaKey) *ccpatch.Schema {
	found, sought := v.schemas[key]
	if !sought {
		found = v.findSchema(ctx, key)
		v.schemas[key] = found
	}
	return found
}

func (v *review) findSchema(ctx context.Context, key schemaKey) *ccpatch.Schema {
	carried, _ := ccpatch.ParseSchema([]byte(key.carried))
	if carried != nil && !v.SchemasFirst {
		return carried
	}
	var s *ccpatch.Schema
	source, err := v.SchemasIn(key.region)
	if err == nil {
		s, err = source.Schema(ctx, key.typeName, key.versionID)
	}
	if err == nil {
		return s
	}
	if v.SchemasExpected && !errors.Is(err, registry.ErrUnknownType) {
		v.fail(err.Error())
	}
	if carried != nil {
		return carried
	}
	if v.Fallback != nil {
		if s, err := v.Fallback.Schema(ctx, key.typeName, ""); err == nil {
			return s
		}
	}
	// A schema that is cut down to its lists of pointers still says what is write-only.
	lists, _ := document.ParseString(key.carried)
	s, _ = ccpatch.ParseSchema(lists.With("properties", document.NewObject()).With("additionalProperties", document.Value{}).JSON())
	return s
}
