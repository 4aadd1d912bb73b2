package ccpatch

import (
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/patch"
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
		paths, err := selector.LossPaths(s, text, parsed.Current())
		if err != nil {
			errs = append(errs, fmt.Errorf(option.BadLoss+" %s: %w", text, err))
		}
		parsed.AllowLoss = append(parsed.AllowLoss, paths...)
	}
	return errors.Join(errs...)
}

// RemovesByIndex reports whether the edit removes an item of a list by its position.
// Unlike any other edit, making it a second time changes the resource again.
func (e Edit) RemovesByIndex() bool {
	path, err := selector.Parse(e.Path)
	return e.Unset && err == nil && path.EndsInIndex()
}
