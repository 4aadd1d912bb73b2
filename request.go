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

func (r *Request) parse(s *Schema) (*patch.Request, error) {
	if s == nil || s.compiled().Root() == nil {
		return nil, errors.New("a plan needs the resource's schema")
	}
	if len(r.Live) == 0 {
		return nil, errors.New("live: a plan needs what GetResource returned")
	}
	parsed := &patch.Request{
		Schema: s.compiled(), Partial: r.Partial, Prune: r.Prune,
		Known: parsePointers(r.Hydration.Known), Hidden: parsePointers(r.Hydration.Hidden), Lossy: parsePointers(r.Hydration.Lossy),
	}
	var errs [6]error
	parsed.Live, errs[0] = parseModel("live", r.Live)
	parsed.Hydrated, errs[1] = parseModel("hydrated", r.Hydration.Values)
	parsed.Desired, errs[2] = parseModel("desired", r.Desired)
	if parsed.Prior = parsed.Desired; string(r.Prior) != string(r.Desired) {
		parsed.Prior, errs[3] = parseModel("prior", r.Prior)
	}
	parsed.AllowLoss, errs[4] = parsePaths(r.AllowLoss)
	parsed.Unknown, errs[5] = parsePaths(r.Unknown)
	for _, edit := range r.Edits {
		parsed.Edits = append(parsed.Edits, patch.Edit(edit))
	}
	return parsed, errors.Join(errs[:]...)
}

// parseModel reads a document that may be missing, or null, which means the same.
func parseModel(name string, data json.RawMessage) (document.Value, error) {
	if len(data) == 0 {
		return document.Value{}, nil
	}
	model, err := document.Parse(data)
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

func parsePointers(texts []string) []document.Path {
	var paths []document.Path
	for _, text := range texts {
		paths = append(paths, document.ParsePointer(text))
	}
	return paths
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
