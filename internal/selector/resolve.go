package selector

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Resolved is a path that has been checked against a schema.
type Resolved struct {
	Path
	// Pattern is the path in the schema's names, with a wildcard wherever it picks an item.
	Pattern document.Path
	// Tested holds the patterns that its conditions look at.
	Tested []document.Path
	// IsNarrow says that the path names fewer places than Pattern does, through an index, a key or a condition.
	IsNarrow bool
	// Node is that of the path's end.
	Node *schema.Node
}

const tagsName = "Tags"

// Resolve refuses a path that the type cannot have, since a misspelt one would silently name nothing.
// Properties may be spelt as Terraform or Pulumi does, and Tags stands for the resource's own tags under any name.
// The read, which is optional, may show a property that the schema lacks.
func Resolve(s *schema.Schema, path Path, read document.Value) (Resolved, error) {
	all, err := resolveAll(s, path, read, func() []document.Path {
		if own := s.OwnTags(); own != nil {
			return []document.Path{own}
		}
		return s.TagPlaces()
	})
	switch {
	case err != nil:
		return Resolved{}, err
	case len(all) != 1:
		return Resolved{}, UnknownProperty(s, s.Root(), document.Path{tagsName})
	}
	return all[0], nil
}

// ResolveText is Resolve for a path that is yet to be parsed.
func ResolveText(s *schema.Schema, text string, read document.Value) (Resolved, error) {
	path, err := Parse(text)
	if err != nil {
		return Resolved{}, err
	}
	return Resolve(s, path, read)
}

// ResolveIgnored returns what a path to ignore stands for in a type.
func ResolveIgnored(s *schema.Schema, text string) ([]Resolved, error) {
	path, err := Parse(text)
	if err != nil {
		return nil, err
	}
	all, err := resolveAll(s, path.OfTags(), document.Value{}, s.TagPlaces)
	if err != nil {
		return nil, fmt.Errorf(option.BadIgnore+" %s: %w", text, err)
	}
	return all, nil
}

// resolveAll is Resolve, but Tags stands for each of the places, which may be none.
func resolveAll(s *schema.Schema, path Path, read document.Value, tagPlaces func() []document.Path) ([]Resolved, error) {
	paths := []Path{path}
	if first := path.parts[0]; document.SameName(first.text, tagsName) && s.Root().PropertyLike(tagsName) == "" {
		paths = nil
		for _, place := range tagPlaces() {
			var parts []part
			for _, segment := range place {
				parts = append(parts, part{text: segment})
			}
			paths = append(paths, path.with(append(parts, path.parts[1:]...)))
		}
	}
	all := make([]Resolved, len(paths))
	for i, path := range paths {
		all[i] = Resolved{Path: path}
		if err := all[i].follow(s, Root(s, document.Value{}), path, read); err != nil {
			return nil, err
		}
	}
	return all, nil
}

// follow goes along the rest of a path through the schema.
func (r *Resolved) follow(s *schema.Schema, at Place, rest Path, read document.Value) error {
	for !rest.IsEnd() {
		n, first, step := at.Node, rest.parts[0], rest.Next(at)
		segment := step.Name
		switch {
		case step.Condition != nil:
			tested, err := step.Condition.resolve(s, at, read)
			if err != nil {
				return fmt.Errorf("in the condition [%s], %w", first.text, err)
			}
			r.IsNarrow = true
			r.Tested, rest = slices.Concat(r.Tested, tested.Tested, []document.Path{tested.Pattern}), step.Rest
			continue
		case n.IsPlain() && !n.Allows(document.String):
			return fmt.Errorf("%s is a single value, with nothing inside", at.Path)
		case n.IsPlain():
			// A string can hold JSON, of which the schema says nothing.
			r.Pattern, r.Node = at.Path, schema.Untyped()
			return nil
		case n.IsList():
			if isBare := !first.isQuoted && !first.isBracketed; isBare && n.Item().HasProperty(first.text) && !n.IsPairList() {
				return fmt.Errorf("%s is a list, so it needs * for any item, or an index such as 0, before %q", at.Path, first.text)
			}
			segment = document.Wildcard
		case step.IsEvery:
			fits := func(property string) bool { return document.MatchesGlob(segment, property) }
			if isClosed(n) && !slices.ContainsFunc(n.Properties(), fits) {
				return UnknownProperty(s, n, at.Path.Child(segment))
			}
			segment = document.Wildcard
		case isClosed(n) && !n.HasProperty(segment) && !read.Has(at.Path.Child(segment)):
			return UnknownProperty(s, n, at.Path.Child(segment))
		}
		r.IsNarrow = r.IsNarrow || segment == document.Wildcard && !first.isStar()
		at, rest = step.Container.Child(segment), step.Rest
	}
	r.Pattern, r.Node = at.Path, at.Node
	return nil
}

// isClosed reports whether the schema lists all that an object here is meant to have.
func isClosed(n *schema.Node) bool { return len(n.Properties()) > 0 && !n.IsMap() }

// UnknownProperty returns the error for a path whose last name is not a property of its parent.
func UnknownProperty(s *schema.Schema, parent *schema.Node, path document.Path) error {
	key, hint := path[len(path)-1], ""
	// What follows a name that runs into its value may be a secret.
	if end := strings.IndexAny(key, ":="); end >= 0 {
		path, hint = path[:len(path)-1].Child(key[:end+1]+"..."), "; in YAML a colon and a space follow a name"
	} else if parent == s.Root() && key == tagsName && len(s.TagPlaces()) > 0 {
		var places []string
		for _, place := range s.TagPlaces() {
			places = append(places, strings.Join(place, "."))
		}
		hint = "; this type keeps its tags in " + strings.Join(places, " and ")
	} else if nearest := parent.Suggest(key); nearest != "" {
		hint = fmt.Sprintf("; did you mean %s?", nearest)
	}
	return errors.New(path.String() + " is not a property of " + s.TypeName() + hint)
}

// Set returns the exact places that any of the paths names in a model.
func Set(s *schema.Schema, paths []Resolved, model document.Value) (set *document.PathSet) {
	for _, path := range paths {
		for _, place := range path.Find(Root(s, model)) {
			set = set.With(place.Path)
		}
	}
	return set
}

// LossPaths returns the patterns that one path of AllowLoss stands for in a model.
func LossPaths(s *schema.Schema, text string, model document.Value) ([]document.Path, error) {
	path, err := Parse(text)
	if err != nil {
		return nil, err
	}
	resolved, err := Resolve(s, path.OfTags(), model)
	if err != nil {
		// Inside a write-only value, the service may have a setting that the schema lacks.
		for known := path.Parent(); !known.IsEnd(); known = known.Parent() {
			if outer, outerErr := Resolve(s, known, model); outerErr == nil && outer.Node.Is(schema.WriteOnly) {
				return []document.Path{outer.Pattern.Child(path.Literal()[len(known.Literal()):]...)}, nil
			}
		}
		return nil, err
	}
	if !resolved.IsNarrow {
		return []document.Path{resolved.Pattern}, nil
	}
	var paths []document.Path
	for _, place := range resolved.Find(Root(s, model)) {
		paths = append(paths, place.Path)
	}
	return paths, nil
}
