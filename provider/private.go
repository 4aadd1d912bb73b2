package provider

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const privateVersion = 1

// private is what a provider's state does not say of a resource.
type private struct {
	// Version is 0 for a state that is older than this package.
	Version int `json:"version"`
	// Configured has what the last apply configured. It is nil if there has been none.
	Configured pathSet `json:"configured"`
	// Own has the verbatim settings that the resource was given or found with. It is nil until they are known.
	Own pathSet `json:"own"`
	// Outside has those that someone else has added since.
	Outside pathSet `json:"outside,omitempty"`
	// Unshown has the write-only values that have not read back as the last apply wrote them, so that reads say nothing of them.
	Unshown pathSet `json:"unshown,omitempty"`
	// Origin is "imported" until a configuration has been applied, "recorded" until an update has been sent, and then "adopted".
	// It is empty for a resource that was not imported.
	Origin origin `json:"origin,omitempty"`
	// Unread says that the last read of the write-only values failed.
	Unread bool `json:"unread,omitempty"`
}

type origin string

const (
	imported origin = "imported"
	recorded origin = "recorded"
	adopted  origin = "adopted"
)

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
	data, _ := json.Marshal(p) // Strings and booleans always encode.
	return data
}

// isPartial reports whether the resource may have unreadable values which the state has never had.
func (p private) isPartial() bool { return p.Origin == imported || p.Origin == recorded }

// isFilledIn reports whether the state's value at a path is known to be the service's, and not the user's.
func (p private) isFilledIn(path document.Path) bool {
	return (p.Configured != nil || p.Origin == imported) && !p.Configured.has(path)
}

// pathSet holds paths as [partsOf] names them. It has their digests, in order, since even a key may be a secret.
type pathSet []string

func digest(path document.Path) string {
	sum := sha256.Sum256([]byte(path.String()))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

func setOf(paths []document.Path) pathSet {
	set := pathSet{}
	for _, path := range paths {
		set = append(set, digest(path))
	}
	slices.Sort(set)
	return slices.Compact(set)
}

func (s pathSet) has(path document.Path) bool { return s.hasDigest(digest(path)) }

func (s pathSet) hasDigest(digest string) bool {
	_, isFound := slices.BinarySearch(s, digest)
	return isFound
}

// pathsIn returns the path of every value in a model, each before those inside it. If traits are given, only values that have one count.
func pathsIn(s *schema.Schema, model document.Value, traits schema.Trait) (paths []document.Path) {
	var add func(n *schema.Node, path document.Path, value document.Value)
	add = func(n *schema.Node, path document.Path, value document.Value) {
		if len(path) > 0 && (traits == 0 || n.Is(traits)) {
			paths = append(paths, path)
		}
		for _, part := range partsOf(n, value).Members() {
			add(n.Inside(value, part.Key), path.Child(part.Key), part.Value)
		}
	}
	add(s.Root(), nil, model)
	return paths
}
