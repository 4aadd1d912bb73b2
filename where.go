package ccpatch

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Condition is a test of one value of a resource, such as Tags.env=prod.
//
// A * in the path is any item: Disks.*.Encrypted!=true holds if any one disk is not encrypted.
// It passes over an item that lacks an object on the way, or the tag that the path names.
// A path that ends at a list asks about the list as a whole: Groups=sg-1 holds if the list has
// that value, and Groups!=sg-1 if it does not. A missing value matches no pattern.
// User data is matched as plain text.
type Condition struct {
	// Path names the value, as in an [Edit].
	Path string
	// Pattern must match the whole value. In it, * is any text and ? is any one character; \* and \? are those characters.
	Pattern string
	// Negated makes the condition hold where the pattern does not match.
	Negated bool
}

// ParseCondition reads PATH=PATTERN or PATH!=PATTERN.
func ParseCondition(text string) (Condition, error) {
	path, pattern, negated, err := selector.CutCondition(text)
	return Condition{Path: path, Pattern: pattern, Negated: negated}, err
}

// ErrUnreadable is in the error for a condition on a write-only value that was not read.
var ErrUnreadable = errors.New("is write-only and could not be read, so the condition on it cannot be decided")

// Filter is a set of conditions on resources of one type, all of which must hold.
type Filter struct {
	schema     *Schema
	conditions []checkedCondition
}

// checkedCondition is a condition with the patterns that it looks at.
type checkedCondition struct {
	*selector.Condition
	places []document.Path
}

// NewFilter checks the conditions against the schema. A misspelt path is an error.
func NewFilter(s *Schema, conditions ...Condition) (*Filter, error) {
	if s == nil || s.compiled().Root() == nil {
		return nil, errors.New("a filter needs the resource's schema")
	}
	filter := &Filter{schema: s}
	var errs []error
	for _, given := range conditions {
		condition, places, err := selector.NewCondition(s.compiled(), given.Path, given.Pattern, given.Negated)
		if err != nil {
			errs = append(errs, fmt.Errorf(option.BadCondition+" %s: %w", given.Path, err))
		}
		filter.conditions = append(filter.conditions, checkedCondition{condition, places})
	}
	if len(errs) > 0 {
		return nil, errors.Join(errs...)
	}
	return filter, nil
}

// Needs returns the write-only paths that the conditions look at, in the form of [Schema.WriteOnly].
func (f *Filter) Needs() []string {
	var needed []document.Path
	for _, condition := range f.conditions {
		needed = append(needed, f.writeOnlyPaths(condition)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(document.Pointers(needed))))
}

// writeOnlyPaths returns the write-only paths at or above the values that a condition looks at.
func (f *Filter) writeOnlyPaths(condition checkedCondition) []document.Path {
	return slices.DeleteFunc(slices.Clone(f.schema.compiled().WriteOnly()), func(path document.Path) bool { return !slices.ContainsFunc(condition.places, path.Covers) })
}

// Match is what a filter makes of one resource.
type Match struct {
	// Holds says that every condition is true of the resource.
	Holds bool
	// Values has, if Holds is set, the values that each condition's path leads to. Masked has the same with its secrets masked.
	Values, Masked [][]json.RawMessage
}

// Match tests a resource. A condition on a write-only value that the hydration does not know
// is an error that wraps [ErrUnreadable], unless another condition already rules the resource out.
func (f *Filter) Match(live json.RawMessage, hydration Hydration) (Match, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration}).parse(f.schema)
	if err != nil {
		return Match{}, err
	}
	model := document.Overlay(parsed.Live, parsed.Hydrated)
	root := selector.Root(f.schema.compiled(), model)
	var unreadable error
	for _, condition := range f.conditions {
		if i := slices.IndexFunc(condition.places, parsed.IsUnread); i >= 0 {
			unreadable = fmt.Errorf("%s %w", condition.places[i], ErrUnreadable)
		} else if !condition.Holds(root) {
			return Match{}, nil
		}
	}
	if unreadable != nil {
		return Match{}, unreadable
	}
	match := Match{Holds: true, Values: make([][]json.RawMessage, len(f.conditions)), Masked: make([][]json.RawMessage, len(f.conditions))}
	for i, condition := range f.conditions {
		for _, place := range condition.Find(root) {
			if place.Value.IsSet() {
				match.Values[i] = append(match.Values[i], place.Value.JSON())
				match.Masked[i] = append(match.Masked[i], f.schema.compiled().MaskAt(model, place.Path, place.Value).JSON())
			}
		}
	}
	return match, nil
}
