package hydrate

import (
	"maps"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
)

// Merge joins hydrations of different paths of one resource.
func Merge(parts ...ccpatch.Hydration) (ccpatch.Hydration, error) {
	if len(parts) == 1 {
		return parts[0], nil
	}
	var merged ccpatch.Hydration
	var values document.Value
	for _, part := range parts {
		if len(part.Values) > 0 {
			parsed, err := document.Parse(part.Values)
			if err != nil {
				return ccpatch.Hydration{}, err
			}
			values = document.Overlay(values, parsed)
		}
		merged.Known = append(merged.Known, part.Known...)
		merged.Hidden = append(merged.Hidden, part.Hidden...)
		merged.Lossy = append(merged.Lossy, part.Lossy...)
		merged.Failed = append(merged.Failed, part.Failed...)
		if len(part.Aliases) > 0 && merged.Aliases == nil {
			merged.Aliases = map[string]string{}
		}
		maps.Copy(merged.Aliases, part.Aliases)
	}
	slices.Sort(merged.Known)
	merged.Values = values.JSON()
	return merged, nil
}
