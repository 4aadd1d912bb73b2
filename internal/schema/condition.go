package schema

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Condition is one entry of a rule's "when": a path, and what the model must have there.
type Condition struct {
	Path document.Path
	// Want is a text in which * stands for any, a list of such texts, null for no value, or
	// an object with one of "is", "not", "unless", "above" and "below". The last two may have a "percent" of the other number.
	Want document.Value
}

func parseCondition(pointer string, want document.Value) (Condition, error) {
	condition := Condition{document.ParsePointer(pointer), want}
	if !isPointer(pointer) {
		return condition, fmt.Errorf(`"when" needs pointers into the model, such as /Protocol, not %q`, pointer)
	}
	if want.Kind() != document.Object {
		return condition, nil
	}
	if want.Get("percent").Kind() == document.Number && want.FirstSet([]string{"above", "below"}) != "" {
		want = want.With("percent", document.Value{})
	}
	if want.Len() != 1 || !slices.Contains([]string{"is", "not", "unless", "above", "below"}, want.Members()[0].Key) {
		return condition, fmt.Errorf(`the condition on %s must be a text, a list of texts, null, or an object with one of "is", "not", "unless", "above" and "below"`, pointer)
	}
	return condition, nil
}

// Applies reports whether every condition holds in model, for the value at path.
// A * in a condition is the item that path is in, and ** is any item.
func (r *Rule) Applies(model document.Value, path document.Path) bool {
	return r.appliesIn([]document.Value{model}, path)
}

// appliesIn is Applies for several models, of which the first that has a value at a condition's path counts.
func (r *Rule) appliesIn(models []document.Value, path document.Path) bool {
	for _, condition := range r.When {
		if !condition.holds(models, path) {
			return false
		}
	}
	return true
}

func (c Condition) holds(models []document.Value, path document.Path) bool {
	pattern := slices.Clone(c.Path)
	for depth, segment := range pattern {
		if segment == AnyDepth {
			pattern[depth] = document.Wildcard
		} else if segment == document.Wildcard && depth < len(path) {
			pattern[depth] = path[depth]
		}
	}
	return slices.ContainsFunc(firstFound(models, pattern), func(value document.Value) bool { return meets(value, c.Want, models) })
}

// firstFound returns what pattern selects in the first model that has it, or else one Absent value.
func firstFound(models []document.Value, pattern document.Path) []document.Value {
	var found []document.Value
	for _, model := range models {
		for _, value := range model.Select(pattern) {
			if value.IsSet() {
				found = append(found, value)
			}
		}
		if len(found) > 0 {
			return found
		}
	}
	return []document.Value{{}}
}

func meets(value, want document.Value, models []document.Value) bool {
	hasValue := value.IsSet() && !value.IsEmpty()
	switch {
	case want.Kind() == document.Null:
		return !hasValue
	case want.Kind() != document.Object:
		return hasValue && Fits(want, value)
	}
	test, operand := want.Members()[0].Key, want.Members()[0].Value
	switch test {
	case "is":
		return value.Text() == operand.Text()
	case "not":
		return hasValue && !Fits(operand, value)
	case "unless":
		return !Fits(operand, value)
	}
	number, numberErr := strconv.ParseFloat(value.Text(), 64)
	limit, limitErr := strconv.ParseFloat(firstFound(models, document.ParsePointer(operand.Text()))[0].Text(), 64)
	if numberErr != nil || limitErr != nil {
		return false
	}
	if percent, err := strconv.ParseFloat(want.Get("percent").Text(), 64); err == nil {
		number, limit = number*100, limit*percent
	}
	if test == "above" {
		return number > limit
	}
	return number < limit
}

// Fits reports whether a value fits a rule's description of it. In a text, * stands for any text;
// a list offers alternatives; and an object names members that must fit. The value may have
// other members, but the objects inside it may not, so that no wider principal passes for a narrow one.
func Fits(description, value document.Value) bool {
	switch {
	case description.Text() == document.Wildcard:
		return value.IsSet()
	case value.Kind() == document.Array:
		misfit := func(item document.Member) bool { return !Fits(description, item.Value) }
		return value.Len() > 0 && !slices.ContainsFunc(value.Members(), misfit)
	case description.Kind() == document.Array:
		return slices.ContainsFunc(description.Members(), func(option document.Member) bool { return Fits(option.Value, value) })
	case description.Kind() != document.Object:
		return value.IsScalar() && document.MatchesGlob(description.Text(), value.Text())
	}
	for _, member := range description.Members() {
		held := value.Get(member.Key)
		hasMoreMembers := member.Value.Kind() == document.Object && held.Len() > member.Value.Len()
		if hasMoreMembers || !Fits(member.Value, held) {
			return false
		}
	}
	return value.Kind() == document.Object
}
