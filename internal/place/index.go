package place

import (
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// RulePath spells a path as a rules file does, but for the whole resource, which is "/".
func RulePath(path document.Path) string {
	if len(path) > 0 && path[0] == schema.AnyDepth {
		return strings.TrimPrefix(path.String(), "/")
	}
	return "/" + strings.TrimPrefix(path.String(), "/")
}

// Index finds the places of one type that the path of a rule names.
type Index struct {
	root  Place
	paths func() []document.Path
}

// NewIndex returns an index that walks the schema only when it first has to.
func NewIndex(s *schema.Schema) *Index {
	return &Index{Root(s), sync.OnceValue(func() (paths []document.Path) {
		for _, p := range All(s) {
			paths = append(paths, p.Path)
		}
		return paths
	})}
}

// Find returns the places that one of a rule's paths names, each as a pattern that starts at the root.
func (x *Index) Find(rule *schema.Rule, path document.Path) []document.Path {
	patterns := []document.Path{path}
	if len(path) > 1 && path[0] == schema.AnyDepth {
		patterns = nil
		for _, start := range x.paths() {
			if name := start[len(start)-1]; name != document.Wildcard && document.MatchesGlob(path[1], name) {
				patterns = append(patterns, start.Child(path[2:]...))
			}
		}
	}
	return slices.DeleteFunc(patterns, func(pattern document.Path) bool {
		// Reads return some members that the schema lacks, which is why updates refuse them.
		if rule.Kind == schema.KindRefused && len(pattern) > 1 {
			pattern = pattern[:len(pattern)-1]
		}
		return !x.root.leadsTo(pattern)
	})
}

// leadsTo reports whether a value at the place may hold one at the pattern.
func (p Place) leadsTo(pattern document.Path) bool {
	for _, segment := range pattern {
		_, isIndex := document.ParseIndex(segment)
		isAny := segment == document.Wildcard || segment == schema.AnyDepth
		isItem := p.Kind() == document.Array && (isAny || isIndex)
		isMember := p.Node.Accepts(segment) || isAny && p.Kind() == document.Object
		if !isItem && !isMember {
			return false
		}
		p = p.Child(segment)
	}
	return true
}
