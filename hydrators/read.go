// Package hydrators rebuilds write-only values from the services that own them.
//
// Each service has a package below this one, and package all joins them. To add a
// type, declare a [Read] and [Join] it with the rest; docs/developers/writing-hydrators.md has an example.
package hydrators

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/hydrate"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Read declares how some write-only values of one type are rebuilt.
// The reads of a type run together, and each only if one of its paths is asked for.
type Read struct {
	// Type is the resource type, such as AWS::SSM::Parameter.
	Type string
	// Paths lists the write-only pointers to take from the output, in the form
	// of [ccpatch.Schema.WriteOnly]. Nothing else in the output is looked at.
	Paths []string
	// Actions lists the IAM actions that Fetch needs.
	Actions []string
	// Fetch calls the service, and returns an SDK struct or an [Object] that has the shape of
	// the whole model. Fields are matched with properties whatever their case, and nil means unset.
	// It may instead return a finished [ccpatch.Hydration].
	Fetch func(ctx context.Context, r *Resource) (any, error)

	// Renames maps a field to the property that takes its value where none has its own name.
	// A field is named as in Go, alone or after its struct: "Status" or "Volume.Status".
	Renames map[string]string
	// Drop lists the fields that only responses have. Any other that is set
	// and has no place in the schema is reported as lossy, and blocks an update.
	Drop []string
	// Hidden lists the pointers under Paths that cannot or must not be read, such as a password among settings.
	// One that is itself in Paths is never rebuilt either, but is known to be unset if the output lacks it.
	Hidden []string
}

// Object is a map[string]any that holds an object put together by hand, under the schema's names. A member that it lacks is unset.
type Object = hydrate.Object

// Unknown is an empty struct that stands, in an [Object], for a value that cannot be told for this resource.
type Unknown = hydrate.Unknown

// Text is a []byte that marks bytes that the model holds as they are. Other bytes become base64.
type Text = hydrate.Text

// Resource is the resource that a [Read] is about.
type Resource struct {
	// Schema is the schema of its type.
	Schema *ccpatch.Schema
	// Identifier is its Cloud Control identifier.
	Identifier string

	live  document.Value
	asked []document.Path
}

// ID returns one part of the primary identifier, named as its property, or nil if there is no such part.
func (r *Resource) ID(property string) *string {
	// The identifier may be a secondary one or an alias, so the read has the better word.
	if value := r.Text("/" + property); value != nil {
		return value
	}
	if value := schema.EmbeddedJSON(document.NewString(r.Identifier)).Get(property); value.IsScalar() {
		return text(value)
	}
	primary := schema.Of(r.Schema).PrimaryIdentifier()
	parts := strings.SplitN(r.Identifier, "|", len(primary))
	i := slices.IndexFunc(primary, func(path document.Path) bool { return path.String() == "/"+property })
	if i < 0 || len(parts) != len(primary) || parts[i] == "" {
		return nil
	}
	return &parts[i]
}

// Live returns what GetResource returned at a JSON Pointer, or nil.
func (r *Resource) Live(pointer string) json.RawMessage {
	return r.live.At(document.ParsePointer(pointer)).JSON()
}

// Text returns the text of the string, number or boolean that GetResource
// returned at a JSON Pointer, or nil if it is missing or empty.
func (r *Resource) Text(pointer string) *string {
	return text(r.live.At(document.ParsePointer(pointer)))
}

func text(value document.Value) *string {
	if text := value.Text(); text != "" {
		return &text
	}
	return nil
}

// Wants reports whether any of the paths was asked for. A read that takes a further
// call for some of its paths can skip it, and return [Unknown] for them.
func (r *Resource) Wants(paths ...string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		return slices.ContainsFunc(r.asked, document.ParsePointer(path).Covers)
	})
}
