package schema

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ccpatch/ccpatch/internal/document"
)

// validator has the JSON Schema library compile each subschema when it is first needed.
// Compiling a whole schema takes many times as long as reading it, and a model uses little of it.
type validator struct {
	// patterns maps a pattern's text to its *pattern.
	patterns sync.Map

	mu       sync.Mutex
	compiler *jsonschema.Compiler
	parts    parts
}

// compiledSchema is never changed: its parts are shared, and in use while others are compiled.
type compiledSchema struct {
	schema *jsonschema.Schema
	err    error
}

func (v *validator) pattern(text string) *pattern {
	known, found := v.patterns.Load(text)
	if !found {
		known, _ = v.patterns.LoadOrStore(text, newPattern(text))
	}
	compiled, _ := known.(*pattern)
	return compiled
}

func (s *Schema) compile(subschema document.Value) *compiledSchema {
	v := &s.validator
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.compiler == nil {
		v.compiler = jsonschema.NewCompiler()
		v.parts = parts{schema: s, urls: map[string]string{}, byURL: map[string]document.Value{}}
		v.compiler.DefaultDraft(jsonschema.Draft7)
		v.compiler.UseLoader(&v.parts)
		v.compiler.UseRegexpEngine(func(text string) (jsonschema.Regexp, error) { return v.pattern(text), nil })
	}
	compiled, err := v.compiler.Compile(v.parts.url(subschema))
	return &compiledSchema{compiled, err}
}

// boundedNumber keeps a number such as 1e999999999 from the validator's exact arithmetic.
func boundedNumber(digits string) json.Number {
	const longest = 64
	if len(digits) > longest || strings.ContainsAny(digits, "eE") {
		digits = strconv.FormatFloat(max(-math.MaxFloat64, min(toFloat(digits), math.MaxFloat64)), 'g', -1, 64)
	}
	return json.Number(digits)
}
