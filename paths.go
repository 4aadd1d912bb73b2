package ccpatch

import (
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// resolvePaths checks the paths of a request against the schema, and adds them to the parsed one.
func (r *Request) resolvePaths(parsed *patch.Request) error {
	var errs []error
	s := parsed.Schema
	for _, text := range r.Ignore {
		paths, err := selector.ResolveIgnored(s, text)
		parsed.Ignore, errs = append(parsed.Ignore, paths...), append(errs, err)
	}
	for _, text := range r.Unknown {
		path, err := selector.ResolveText(s, text, parsed.Desired)
		if err != nil {
			errs = append(errs, fmt.Errorf("unknown: %s: %w", text, err))
		}
		parsed.Unknown = append(parsed.Unknown, path)
	}
	for _, text := range r.AllowLoss {
		paths, err := lossPaths(s, text, parsed.Current())
		if err != nil {
			errs = append(errs, fmt.Errorf("cannot allow the loss of %s: %w", text, err))
		}
		parsed.AllowLoss = append(parsed.AllowLoss, paths...)
	}
	return errors.Join(errs...)
}

// lossPaths returns the patterns that one path of AllowLoss stands for in a model.
func lossPaths(s *schema.Schema, text string, model document.Value) ([]document.Path, error) {
	path, err := selector.Parse(text)
	if err != nil {
		return nil, err
	}
	resolved, err := selector.Resolve(s, path.OfTags(), model)
	if err != nil {
		// Inside a write-only value, the service may have a setting that the schema lacks.
		for known := path.Parent(); !known.IsEnd(); known = known.Parent() {
			if outer, outerErr := selector.Resolve(s, known, model); outerErr == nil && outer.Node.Is(schema.WriteOnly) {
				return []document.Path{outer.Pattern.Child(path.Literal()[len(known.Literal()):]...)}, nil
			}
		}
		return nil, err
	}
	if !resolved.IsNarrow {
		return []document.Path{resolved.Pattern}, nil
	}
	var paths []document.Path
	for _, place := range resolved.Find(selector.Root(s, model)) {
		paths = append(paths, place.Path)
	}
	return paths, nil
}

// RemovesByIndex reports whether the edit removes an item of a list by its position.
// Unlike any other edit, making it a second time changes the resource again.
func (e Edit) RemovesByIndex() bool {
	path, err := selector.Parse(e.Path)
	return e.Unset && err == nil && path.EndsInIndex()
}
