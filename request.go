package ccpatch

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Request is the input of one plan. Each document is a JSON object of at most
// 16 MiB and 512 levels. Paths may be JSON Pointers, or dotted as in A.B.0.C.
type Request struct {
	// Live is the Properties that GetResource returned.
	Live json.RawMessage
	// Hydration is what was rebuilt of the write-only values. It is optional.
	Hydration Hydration
	// Prior is what the user last declared. It says which values are theirs to remove, and is optional.
	Prior json.RawMessage
	// Desired is what the user declares now. A null in it removes a value.
	// It speaks for the write-only values that cannot be read: undeclared means unset.
	Desired json.RawMessage
	// Partial says that Desired does not speak for those values, so that a plan
	// that could lose one is blocked. A request with Edits alone is always partial.
	Partial bool
	// Edits are laid over Desired, in order.
	Edits []Edit
	// Prune also removes the undeclared members of hydrated values.
	Prune bool
	// AllowLoss lists the paths at and under which values may be lost.
	AllowLoss []string
	// Unknown lists the paths whose desired values are not known yet, as at plan time in Terraform.
	// Each counts as changed. The plan then has an action but no patch.
	Unknown []string
}

// Edit sets or removes one value.
type Edit struct {
	// Path names the value. An item of a list is named by its index, or by its key: Tags.team.
	Path string
	// Value is the text as a user types it. It is taken as it is where the schema
	// wants a string, and read as JSON elsewhere.
	Value string
	// Unset removes the value instead.
	Unset bool
}

// Hydration holds write-only values rebuilt from the service that owns them.
// Its paths are JSON Pointers in which * stands for every item.
type Hydration struct {
	// Values is laid over live: objects member by member, arrays item by item.
	Values json.RawMessage
	// Known lists the write-only paths that were read. One that Values lacks is
	// known to be unset; a write-only path that is not listed is unknown.
	Known []string
	// Hidden lists the places under Known paths that could not be read, such as a password among settings.
	Hidden []string
	// Lossy lists the settings that the service has and the schema or the SDK has no place for.
	// An update would drop them, so they block it.
	Lossy []string
}

// snapshot is a request that its caller can no longer change, with the documents still as text.
type snapshot struct {
	schema                         *Schema
	live, hydrated, prior, desired string
	options                        patch.Options
}

func (r *Request) parse(s *Schema) (*patch.Request, error) {
	var frozen snapshot
	if err := frozen.take(s, r); err != nil {
		return nil, err
	}
	parsed, err := frozen.parse(nil)
	return &parsed, err
}

func (f *snapshot) take(s *Schema, r *Request) error {
	if s == nil || s.compiled().Root() == nil {
		return errors.New("a plan needs the resource's schema")
	}
	if len(r.Live) == 0 {
		return errors.New("live: a plan needs what GetResource returned")
	}
	f.live, f.hydrated, f.desired = boundedText(r.Live), boundedText(r.Hydration.Values), boundedText(r.Desired)
	if f.prior = f.desired; string(r.Prior) != f.desired {
		f.prior = boundedText(r.Prior)
	}
	f.schema, f.options = s, patch.Options{
		Partial: r.Partial, Prune: r.Prune,
		Known: document.ParsePointers(r.Hydration.Known), Hidden: document.ParsePointers(r.Hydration.Hidden), Lossy: document.ParsePointers(r.Hydration.Lossy),
	}
	for _, edit := range r.Edits {
		f.options.Edits = append(f.options.Edits, patch.Edit(edit))
	}
	var errs [2]error
	f.options.AllowLoss, errs[0] = parsePaths(r.AllowLoss)
	f.options.Unknown, errs[1] = parsePaths(r.Unknown)
	return errors.Join(errs[:]...)
}

// boundedText copies no more of a document than shows that it is too large.
func boundedText(data json.RawMessage) string {
	return string(data[:min(len(data), document.MaxSize+1)])
}

func (f *snapshot) parse(arena *document.Arena) (patch.Request, error) {
	parsed := patch.Request{Schema: f.schema.compiled(), Options: f.options}
	var errs [4]error
	parsed.Live, errs[0] = parseModel(arena, "live", f.live)
	parsed.Hydrated, errs[1] = parseModel(arena, "hydrated", f.hydrated)
	parsed.Desired, errs[2] = parseModel(arena, "desired", f.desired)
	if parsed.Prior = parsed.Desired; f.prior != f.desired {
		parsed.Prior, errs[3] = parseModel(arena, "prior", f.prior)
	}
	return parsed, errors.Join(errs[:]...)
}

func (f *snapshot) plan(arena *document.Arena) (patch.Plan, error) {
	parsed, err := f.parse(arena)
	if err != nil {
		return patch.Plan{}, err
	}
	return patch.Make(parsed)
}

// parseModel reads a document that may be missing, or null, which means the same.
func parseModel(arena *document.Arena, name, text string) (document.Value, error) {
	if text == "" {
		return document.Value{}, nil
	}
	model, err := arena.Parse(text)
	switch {
	case err != nil:
		return document.Value{}, fmt.Errorf("%s: %w", name, err)
	case model.Kind() == document.Null && name != "live":
		return document.Value{}, nil
	case model.Kind() != document.Object:
		return document.Value{}, fmt.Errorf("%s: must be an object of properties, not %s", name, model.Kind())
	}
	return model, nil
}

func parsePaths(texts []string) ([]document.Path, error) {
	var paths []document.Path
	for _, text := range texts {
		path, err := document.ParsePath(text)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
