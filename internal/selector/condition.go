package selector

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Condition is a test of the values that a path leads to. ccpatch.Condition documents its meaning.
type Condition struct {
	path      Path
	glob      *regexp.Regexp
	anyCase   *regexp.Regexp
	isNegated bool
	// asksForAny says that the pattern is * alone, which asks only whether there is a value.
	asksForAny bool
}

// CutCondition splits PATH=PATTERN or PATH!=PATTERN.
func CutCondition(text string) (path, pattern string, isNegated bool, err error) {
	path, pattern, found := CutAssignment(text)
	if !found {
		return "", "", false, errors.New("a condition is PATH=PATTERN or PATH!=PATTERN, and this one has no =")
	}
	if strings.HasPrefix(pattern, "=") {
		return "", "", false, fmt.Errorf("the condition on %s has ==, where one = is enough", path)
	}
	if strings.HasSuffix(text[:len(text)-len(pattern)], " =") || strings.HasSuffix(path, " !") {
		pattern = strings.TrimPrefix(pattern, " ")
	}
	path, isNegated = strings.CutSuffix(path, "!")
	return strings.TrimSpace(path), pattern, isNegated, nil
}

// parseBracketed reads a condition inside a path, whose pattern may stand in quotes.
func parseBracketed(text string, depth int) (*Condition, error) {
	typed, pattern, isNegated, err := CutCondition(text)
	if err != nil {
		return nil, fmt.Errorf("has a fault: %w", err)
	}
	path, err := parse(typed, depth)
	if err != nil {
		return nil, err
	}
	if unquoted, notQuoted := strconv.Unquote(pattern); notQuoted == nil {
		pattern = unquoted
	} else if strings.Contains(pattern, "=") || strings.HasPrefix(pattern, "'") {
		return nil, errors.New("has a fault: a condition tests one value, as in [A=1][B=2], and a pattern that has = or starts with ' must stand in double quotes")
	}
	condition, err := newCondition(path, pattern, isNegated)
	if err != nil {
		return nil, fmt.Errorf("has a fault: %w", err)
	}
	return condition, nil
}

func newCondition(path Path, pattern string, isNegated bool) (*Condition, error) {
	if pattern == "" {
		return nil, errors.New("the pattern is empty; to find what lacks the value, write PATH!=*")
	}
	wildcards := strings.NewReplacer(`\\\*`, `\*`, `\\\?`, `\?`, `\*`, ".*", `\?`, ".")
	expression := "^(?s:" + wildcards.Replace(regexp.QuoteMeta(pattern)) + ")$"
	glob, err := regexp.Compile(expression)
	anyCase, anyCaseErr := regexp.Compile("(?i)" + expression)
	if err != nil || anyCaseErr != nil {
		return nil, errors.New("the pattern is too long, or is not UTF-8")
	}
	return &Condition{path: path, glob: glob, anyCase: anyCase, isNegated: isNegated, asksForAny: pattern == document.Wildcard}, nil
}

// NewCondition returns a condition on whole models, and the patterns that it looks at.
func NewCondition(s *schema.Schema, typed, pattern string, isNegated bool) (*Condition, []document.Path, error) {
	resolved, err := ResolveText(s, typed, document.Value{})
	if err != nil {
		return nil, nil, err
	}
	condition, err := newCondition(resolved.Path, pattern, isNegated)
	if err != nil {
		return nil, nil, err
	}
	return condition, append(resolved.Tested, resolved.Pattern), condition.checkPattern(resolved.Node)
}

// resolve checks a condition that stands in brackets at a place.
func (c *Condition) resolve(s *schema.Schema, at Place, read document.Value) (Resolved, error) {
	var tested Resolved
	if err := tested.follow(s, at, c.path, read); err != nil {
		return tested, err
	}
	return tested, c.checkPattern(tested.Node)
}

// checkPattern refuses a pattern that no value at the place could match.
func (c *Condition) checkPattern(n *schema.Node) error {
	if n.IsList() {
		n = n.Item()
	}
	isBoolean := n.IsPlain() && n.Allows(document.Bool) && !n.Allows(document.String)
	switch {
	case isBoolean && !c.anyCase.MatchString("true") && !c.anyCase.MatchString("false"):
		return errors.New("the value there is true or false")
	case len(n.Properties()) > 0 && !c.asksForAny:
		return fmt.Errorf("the value there is an object; name one of its properties, such as %s", n.Properties()[0])
	}
	return nil
}

// Find returns what the condition's path leads to from a place.
func (c *Condition) Find(at Place) []Place { return c.path.Find(at) }

// Holds reports whether the condition is true of the value at a place.
func (c *Condition) Holds(at Place) bool {
	found := c.Find(at)
	if len(found) == 0 {
		// In Disks[Type=io2].Encrypted!=true, there must be such a disk.
		filtered := c.path.throughInnerCondition()
		return c.isNegated && len(filtered.Find(at)) > 0
	}
	return slices.ContainsFunc(found, func(place Place) bool { return c.matches(place, place.Node, place.Value) != c.isNegated })
}

func (c *Condition) matches(at Place, n *schema.Node, value document.Value) bool {
	switch {
	case value.Kind() == document.Array:
		return slices.ContainsFunc(value.Members(), func(item document.Member) bool { return c.matches(at, n.Item(), item.Value) })
	case !value.IsScalar():
		return c.asksForAny && value.IsSet()
	case value.Kind() == document.Bool, at.InPolicy && isAction(at.Path):
		return c.anyCase.MatchString(value.Text())
	}
	if text, isText := n.PlainText(value); isText {
		return c.glob.MatchString(text)
	}
	return c.glob.MatchString(value.Text())
}

// isAction reports whether a path in a policy leads to actions, in which letter case means nothing.
func isAction(path document.Path) bool {
	return slices.ContainsFunc(path[max(len(path)-2, 0):], func(name string) bool { return name == "Action" || name == "NotAction" })
}
