package patch

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Condition is a test of a model, whose path has been checked against the schema. ccpatch.Condition documents its meaning.
type Condition struct {
	// Place is the path as a pattern, with a wildcard wherever the path picks an item.
	Place document.Path

	schema  *schema.Schema
	typed   string
	path    document.Path
	glob    *regexp.Regexp
	negated bool
	// anyValue says that the pattern is * alone, which asks only whether there is a value.
	anyValue bool
}

// NewCondition refuses a path that the type cannot have, since a misspelt one would make every negated condition hold.
func NewCondition(s *schema.Schema, typed, pattern string, negated bool) (*Condition, error) {
	path, err := document.ParsePath(typed)
	switch {
	case err != nil:
		return nil, err
	case len(path) > document.MaxDepth:
		return nil, document.ErrTooDeep
	case pattern == "":
		return nil, errors.New("the pattern is empty; to find the resources that lack the value, write PATH!=*")
	}
	c := &Condition{schema: s, typed: typed, path: path, negated: negated, anyValue: pattern == "*"}
	node, err := c.findPlace()
	if err != nil {
		return nil, err
	}
	if isList(node) {
		node = node.Item()
	}
	isBoolean := isPlain(node) && node.Allows(document.Bool) && !node.Allows(document.String)
	if isBoolean {
		pattern = strings.ToLower(pattern)
	}
	wildcards := strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\*`, ".*", `\?`, ".")
	c.glob, err = regexp.Compile("^(?s:" + wildcards.Replace(regexp.QuoteMeta(pattern)) + ")$")
	switch {
	case err != nil:
		return nil, errors.New("the pattern is too long, or is not UTF-8")
	case isBoolean && !c.glob.MatchString("true") && !c.glob.MatchString("false"):
		return nil, errors.New("the value there is true or false")
	case len(node.Properties()) > 0 && !c.anyValue:
		return nil, fmt.Errorf("the value there is an object; name one of its properties, such as %s", node.Properties()[0])
	}
	return c, nil
}

// findPlace follows the path through the schema, sets Place, and returns the node at its end.
func (c *Condition) findPlace() (*schema.Node, error) {
	node := c.schema.Root()
	for rest := c.path; len(rest) > 0; {
		segment := rest[0]
		switch {
		case isPlain(node) && !node.Allows(document.String):
			return nil, fmt.Errorf("%s is a single value, with nothing inside", c.Place)
		case isPlain(node):
			// A string can hold JSON, of which the schema says nothing.
			return node.Member(segment), nil
		case node.IsPairList() && c.isName(segment):
			_, member := splitPairPath(node, rest)
			rest = member
			if len(rest) == 0 {
				rest = document.Path{"Value"}
			}
			c.Place, node = c.Place.Child(document.Wildcard), node.Item()
			continue
		case isList(node):
			cannotNameItem := isPlain(node.Item()) || node.Item().HasProperty(segment)
			if c.isName(segment) && cannotNameItem {
				return nil, fmt.Errorf("%s is a list, so it needs * for any item, or an index such as 0, before %q", c.Place, segment)
			}
			c.Place, node = c.Place.Child(document.Wildcard), node.Item()
		case len(node.Properties()) == 0 && isPlain(node.Member(segment)):
			c.Place = c.Place.Child(strings.Join(rest, "."))
			return node.Member(segment), nil
		case len(node.Properties()) > 0 && !node.HasProperty(segment) && !node.IsMap():
			typeOnly := planner{Request: Request{Schema: c.schema}}
			return nil, typeOnly.unknownProperty(node, c.Place.Child(segment), segment)
		default:
			c.Place, node = c.Place.Child(segment), node.Member(segment)
		}
		rest = rest[1:]
	}
	return node, nil
}

// isName reports whether a segment names an item by its key, and not by an index or a *.
func (c *Condition) isName(segment string) bool {
	_, isIndex := document.ParseIndex(segment)
	picksByPlace := isIndex || segment == document.Wildcard
	return isQuoted(c.typed, segment) || !picksByPlace
}

// Found is a value that a condition's path leads to. It is Absent where an item lacks the path's last name.
type Found struct {
	Path  document.Path
	Value document.Value
	node  *schema.Node
}

// Find returns what the path leads to in a model.
func (c *Condition) Find(model document.Value) []Found {
	return c.find(nil, Found{Value: model, node: c.schema.Root()}, c.path)
}

// Holds reports whether the condition is true of what Find returned.
func (c *Condition) Holds(found []Found) bool {
	if len(found) == 0 {
		return c.negated
	}
	return slices.ContainsFunc(found, func(f Found) bool { return c.matches(f.node, f.Value) != c.negated })
}

func (c *Condition) matches(node *schema.Node, value document.Value) bool {
	switch {
	case value.Kind() == document.Array:
		return slices.ContainsFunc(value.Members(), func(item document.Member) bool { return c.matches(node.Item(), item.Value) })
	case !value.IsScalar():
		return c.anyValue && value.IsSet()
	}
	if text, isText := PlainText(node, value); isText {
		return c.glob.MatchString(text)
	}
	return c.glob.MatchString(value.Text())
}

func (c *Condition) find(found []Found, at Found, rest document.Path) []Found {
	if len(rest) == 0 {
		return append(found, at)
	}
	container := schema.EmbeddedJSON(at.Value)
	child := func(segment string) Found {
		return Found{at.Path.Child(segment), container.Child(segment), at.node.Inside(container, segment)}
	}
	switch segment := rest[0]; {
	case !container.IsContainer():
	case isStar(c.typed, segment):
		for i := range container.Len() {
			found = c.find(found, child(container.Segment(i)), rest[1:])
		}
	case container.Kind() == document.Array && c.isName(segment):
		indexes, after := namedItems(at.node, container, rest)
		for _, i := range indexes {
			found = c.find(found, child(container.Segment(i)), after)
		}
	case container.Get(strings.Join(rest, ".")).Exists():
		found = append(found, child(strings.Join(rest, ".")))
	default:
		found = c.find(found, child(segment), rest[1:])
	}
	return found
}

// namedItems returns the items that the start of rest names, and what is left of the path.
func namedItems(node *schema.Node, list document.Value, rest document.Path) ([]int, document.Path) {
	if node.IsPairList() {
		key, member := splitPairPath(node, rest)
		if len(member) == 0 {
			member = document.Path{"Value"}
		}
		return itemsNamed(list, "Key", key), member
	}
	identity := identityMembers(node, list)
	if len(identity) == 0 {
		return nil, nil
	}
	return itemsNamed(list, identity[0], rest[0]), rest[1:]
}
