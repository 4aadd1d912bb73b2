package schema

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Violation is one way in which a model breaks its schema.
type Violation struct {
	// Path is the value at fault; for a missing or extra member, that member.
	Path document.Path
	// Keyword is the JSON Schema keyword that failed.
	Keyword string
	// Message says what is wrong without quoting the value.
	Message string
	// Unsure says that AWS may read the schema otherwise, and accept the value.
	Unsure bool
}

// The keywords that callers tell apart.
const (
	KeywordRequired = "required"
	KeywordExtra    = "additionalProperties"
	KeywordMinItems = "minItems"
)

// Validate returns every violation in a model, sorted by path, but for those in read-only values, which are the service's.
// The error is that of a part of the schema that cannot be used for validation; the other parts still are.
func (s *Schema) Validate(model document.Value) ([]Violation, error) {
	violations, err := s.root.violations(model)
	return s.arrange(violations), err
}

func (s *Schema) arrange(violations []Violation) []Violation {
	violations = slices.DeleteFunc(violations, func(v Violation) bool { return s.At(v.Path).Is(ReadOnly) })
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(violations, func(a, b Violation) bool {
		return a.Message == b.Message && slices.Equal(a.Path, b.Path)
	})
}

// askValidator has the JSON Schema library judge a whole value.
func (n *Node) askValidator(value document.Value) ([]Violation, error) {
	if !n.schema.affordsValidating(n.facets[0], value) {
		return nil, errTooManyAlternatives
	}
	compiled := n.compiled.Load()
	if compiled == nil {
		compiled = n.schema.compile(n.facets[0])
		n.compiled.Store(compiled)
	}
	if compiled.err != nil {
		return nil, compiled.err
	}
	err := compiled.schema.Validate(document.Generic(value, boundedNumber))
	if err == nil {
		return nil, nil
	}
	var failure *jsonschema.ValidationError
	if !errors.As(err, &failure) {
		return nil, err
	}
	return n.flatten(failure), nil
}

func (n *Node) flatten(failure *jsonschema.ValidationError) []Violation {
	path := document.Path(failure.InstanceLocation)
	var violations []Violation
	members := func(names []string, keyword, message string, unsure bool) {
		for _, name := range names {
			violations = append(violations, Violation{path.Child(name), keyword, message, unsure})
		}
	}
	switch fault := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			violations = append(violations, n.flatten(cause)...)
		}
	case *kind.AnyOf, *kind.OneOf:
		return n.closestBranch(failure)
	case *kind.Required:
		members(fault.Missing, KeywordRequired, "is required", false)
	case *kind.Dependency:
		members(fault.Missing, KeywordRequired, "is required together with "+fault.Prop, false)
	case *kind.Pattern:
		violations = []Violation{{path, "pattern", "must match the pattern " + fault.Want, !n.schema.validator.pattern(fault.Want).isCertain(fault.Got)}}
	case *kind.AdditionalProperties:
		// A map's keys are admitted by a pattern.
		members(fault.Properties, KeywordExtra, "is not a property that the schema allows", n.At(path).IsMap())
	default:
		message, unsure := describe(fault)
		violations = []Violation{{path, strings.Join(fault.KeywordPath(), "/"), message, unsure}}
	}
	return violations
}

// closestBranch explains a failed choice by the branch that the value came nearest to.
func (n *Node) closestBranch(failure *jsonschema.ValidationError) []Violation {
	path := document.Path(failure.InstanceLocation)
	choice := n.At(path).Rule(KindAlternatives)
	if len(failure.Causes) == 0 && choice != nil {
		return []Violation{{Path: path, Keyword: "oneOf", Message: "takes only one of " + strings.Join(choice.Members, ", ")}}
	}
	if len(failure.Causes) == 0 {
		// Branches are often told apart by patterns and formats alone.
		return []Violation{{path, "oneOf", "fits more than one of the schema's alternatives", true}}
	}
	var closest []Violation
	var missing []string
	for _, cause := range failure.Causes {
		branch := n.flatten(cause)
		if len(branch) == 1 && branch[0].Keyword == KeywordRequired && len(branch[0].Path) == len(path)+1 {
			missing = append(missing, branch[0].Path[len(path)])
		}
		if closest == nil || distance(branch, path) < distance(closest, path) {
			closest = branch
		}
	}
	if len(missing) > 1 && len(missing) == len(failure.Causes) {
		return []Violation{{Path: path, Keyword: "oneOf", Message: "needs one of " + strings.Join(missing, ", ")}}
	}
	return closest
}

// distance weighs a branch's violations: unsure ones not at all, and those that rule out the branch itself most.
func distance(violations []Violation, path document.Path) int {
	total := 0
	for _, v := range violations {
		isAboutPresence := v.Keyword == KeywordRequired || v.Keyword == KeywordExtra
		hasWrongMembers := isAboutPresence && len(v.Path) == len(path)+1
		switch {
		case v.Unsure:
		case len(v.Path) == len(path) || hasWrongMembers:
			total += 100
		default:
			total++
		}
	}
	return total
}

func describe(fault jsonschema.ErrorKind) (message string, unsure bool) {
	switch f := fault.(type) {
	case *kind.Type:
		return fmt.Sprintf("must be of type %s, not %s", strings.Join(f.Want, " or "), f.Got), false
	case *kind.Enum:
		return fmt.Sprintf("must be one of %v", f.Want), false
	case *kind.Const:
		return fmt.Sprintf("must be %v", f.Want), false
	case *kind.Format:
		return "must be in the format " + f.Want, true
	case *kind.MinLength:
		return fmt.Sprintf("must have at least %d characters", f.Want), false
	case *kind.MaxLength:
		return fmt.Sprintf("must have at most %d characters", f.Want), false
	case *kind.MinItems:
		return fmt.Sprintf("must have at least %d items", f.Want), false
	case *kind.MaxItems:
		return fmt.Sprintf("must have at most %d items", f.Want), false
	case *kind.MinProperties:
		return fmt.Sprintf("must have at least %d entries", f.Want), false
	case *kind.MaxProperties:
		return fmt.Sprintf("must have at most %d entries", f.Want), false
	case *kind.UniqueItems:
		return "must not contain the same item twice", false
	case *kind.Minimum:
		return "must be at least " + decimal(f.Want), false
	case *kind.Maximum:
		return "must be at most " + decimal(f.Want), false
	case *kind.ExclusiveMinimum:
		return "must be more than " + decimal(f.Want), false
	case *kind.ExclusiveMaximum:
		return "must be less than " + decimal(f.Want), false
	case *kind.MultipleOf:
		return "must be a multiple of " + decimal(f.Want), false
	}
	return "breaks the schema's " + cmp.Or(strings.Join(fault.KeywordPath(), "/"), "rules"), true
}

func decimal(number *big.Rat) string {
	digits, _ := number.FloatPrec()
	return number.FloatString(digits)
}
