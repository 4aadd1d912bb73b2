package provider

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const privateVersion = 1

// private is what a provider's state does not say of a resource. Its paths are those of [partsOf], and it holds no value.
type private struct {
	// Version is 0 for a state that is older than this package.
	Version int `json:"version"`
	// Configured lists what the last apply configured. It is nil if there has been none.
	Configured []string `json:"configured"`
	// Outside lists the write-only settings that someone else has added since then.
	Outside []string `json:"outside,omitempty"`
	// Unshown lists the write-only values that have not read back as the last apply wrote them, so that reads say nothing of them.
	Unshown []string `json:"unshown,omitempty"`
	// Imported says that the state was made from a read, and no configuration has been applied.
	Imported bool `json:"imported,omitempty"`
	// Partial says that the resource may have write-only values which the state has never had.
	Partial bool `json:"partial,omitempty"`
	// Unread says that the last read of the write-only values failed.
	Unread bool `json:"unread,omitempty"`
}

func parsePrivate(data []byte) (p private, err error) {
	if len(data) == 0 {
		return p, nil
	}
	if err := json.Unmarshal(data, &p); err != nil {
		return p, fmt.Errorf("the resource's private state is damaged: %w", err)
	}
	if p.Version > privateVersion {
		return p, fmt.Errorf("the resource's private state has version %d, which needs a newer release of the provider", p.Version)
	}
	return p, nil
}

func (p private) encode() []byte {
	p.Version = privateVersion
	slices.Sort(p.Outside)
	data, _ := json.Marshal(p) // Strings and booleans always encode.
	return data
}

func (p private) wasConfigured(path document.Path) bool {
	_, isFound := slices.BinarySearch(p.Configured, path.String())
	return isFound
}

// isFilledIn reports whether the state's value at a path is known to be the service's, and not the user's.
func (p private) isFilledIn(path document.Path) bool {
	return (p.Configured != nil || p.Imported) && !p.wasConfigured(path)
}

// configuredPaths returns, sorted, the path of every value in a configuration.
func configuredPaths(root *schema.Node, configuration document.Value) []string {
	paths := []string{}
	var add func(n *schema.Node, path document.Path, value document.Value)
	add = func(n *schema.Node, path document.Path, value document.Value) {
		for _, part := range partsOf(n, value).Members() {
			paths = append(paths, path.Child(part.Key).String())
			add(n.Inside(value, part.Key), path.Child(part.Key), part.Value)
		}
	}
	add(root, nil, configuration)
	slices.Sort(paths)
	return paths
}
