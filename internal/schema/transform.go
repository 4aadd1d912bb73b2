package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Transform is a propertyTransform: JSONata expressions, separated by $OR,
// that say how the service respells a declared value.
type Transform struct {
	text         string
	alternatives func() ([]*meteredExpression, error)
}

// evaluating serialises the JSONata library, which keeps each call's context in its shared functions.
var evaluating sync.Mutex

// patternSyntax finds the marks of a regular expression in an expression's string literals.
var patternSyntax = regexp.MustCompile(`"[^"\s]*(\.[*+]|\][*+{]|\^)[^"]*"`)

func newTransform(text string) *Transform { return newTransformOf(text, false) }

func newTransformOf(text string, isVersion1 bool) *Transform {
	return &Transform{text: text, alternatives: sync.OnceValues(func() (compiled []*meteredExpression, err error) {
		for alternative := range strings.SplitSeq(text, "$OR") {
			expression, compileErr := compileMetered(alternative, isVersion1)
			if compileErr != nil {
				err = errors.Join(err, compileErr)
				continue
			}
			compiled = append(compiled, expression)
		}
		return compiled, err
	})}
}

func (t *Transform) check() error {
	if _, err := t.alternatives(); err != nil {
		return fmt.Errorf("expression: %w", err)
	}
	return nil
}

// YieldsPattern reports whether a result may be a regular expression.
func (t *Transform) YieldsPattern() bool { return patternSyntax.MatchString(t.text) }

// Results evaluates every alternative on the object that holds the value.
// Expressions name their input from there or from the root, so the
// object is laid over root. An alternative that fails, or that would take too long, has no result.
func (t *Transform) Results(root, parent document.Value) []document.Value {
	scope := map[string]any{}
	for _, object := range []document.Value{root, parent} {
		for _, member := range object.Members() {
			// Converting only what the expression names keeps the cost apart from the model's size.
			if strings.Contains(t.text, member.Key) {
				scope[member.Key] = document.Generic(member.Value, toFloat)
			}
		}
	}
	alternatives, _ := t.alternatives()
	var results []document.Value
	for _, expression := range alternatives {
		if result := evaluate(expression, scope); result.IsSet() {
			results = append(results, result)
		}
	}
	return results
}

func toFloat(digits string) float64 {
	number, _ := strconv.ParseFloat(digits, 64)
	return number
}

func evaluate(expression *meteredExpression, scope map[string]any) (result document.Value) {
	evaluating.Lock()
	defer evaluating.Unlock()
	// The library panics on some inputs, and a failure only means "different".
	defer func() { _ = recover() }()
	output, err := expression.eval(scope)
	if err != nil {
		return result
	}
	if text, isText := output.(string); isText {
		return document.NewString(text)
	}
	if data, err := json.Marshal(output); err == nil {
		result, _ = document.Parse(data)
	}
	return result
}
