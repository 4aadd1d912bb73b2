package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	tagsName = "Tags"
	// deepestTags is the depth of LaunchTemplateData.TagSpecifications.*.Tags.
	deepestTags = 4
)

// ResolveIgnore returns the patterns that one path of Request.Ignore stands for in a type. Property names
// may be spelt as Terraform or Pulumi does, and Tags stands for the type's tags wherever it keeps them.
// A misspelt property is an error, since the update would change the value that was to be left alone.
func ResolveIgnore(s *schema.Schema, path document.Path) ([]document.Path, error) {
	if len(path) > 0 && document.SameName(path[0], tagsName) && s.Root().PropertyLike(tagsName) == "" {
		patterns := tagPlaces(s.Root(), nil)
		for i, place := range patterns {
			patterns[i] = place.Child(path[1:]...)
		}
		return patterns, nil
	}
	resolved, n := slices.Clone(path), s.Root()
	for depth, segment := range path {
		_, isIndex := document.ParseIndex(segment)
		isItem := isIndex || segment == document.Wildcard
		isList := n.Typed() && n.Allows(document.Array)
		switch name := n.PropertyLike(segment); {
		case name != "":
			resolved[depth], n = name, n.Member(name)
		case isList && isItem:
			n = n.Item()
		case isList, n.IsMap(), len(n.Properties()) == 0:
			// The rest names an item, an entry or a part of a document, of which the schema says nothing.
			return []document.Path{resolved}, nil
		case slices.ContainsFunc(n.Properties(), func(property string) bool { return document.MatchesGlob(segment, property) }):
			return []document.Path{resolved}, nil
		default:
			hint := ""
			if nearest := n.Suggest(segment); nearest != "" {
				hint = "; did you mean " + nearest + "?"
			}
			return nil, fmt.Errorf("the ignored path %s is not a property of %s%s", strings.Join(path[:depth+1], "."), s.TypeName(), hint)
		}
	}
	return []document.Path{resolved}, nil
}

// tagPlaces returns the patterns at and under a place that hold tags.
func tagPlaces(n *schema.Node, at document.Path) (places []document.Path) {
	switch {
	case len(at) > deepestTags:
		return nil
	case n.Is(schema.Tags) && !n.Item().HasProperty(tagsName):
		return []document.Path{at}
	case n.Typed() && n.Allows(document.Array):
		return tagPlaces(n.Item(), at.Child(document.Wildcard))
	}
	for _, name := range n.Properties() {
		places = append(places, tagPlaces(n.Member(name), at.Child(name))...)
	}
	return places
}
