package schema

import (
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
)

// maxVariants bounds how many variants one schema keeps. Real types need a handful.
const maxVariants = 64

// variants holds a schema as it is under each combination of its conditional rules that has been met.
type variants struct {
	// conditional lists the rules whose conditions For settles.
	conditional []*Rule
	mutex       sync.Mutex
	byRules     map[string]*Schema
}

// For returns the schema as it is for one resource: with those conditional rules in force whose conditions hold.
// A condition is tested in the first of the models that has a value at its path.
func (s *Schema) For(models ...document.Value) *Schema {
	if len(s.variants.conditional) == 0 {
		return s
	}
	holds := make([]byte, len(s.variants.conditional))
	for i, rule := range s.variants.conditional {
		if rule.appliesIn(models, nil) {
			holds[i] = 1
		}
	}
	s.variants.mutex.Lock()
	defer s.variants.mutex.Unlock()
	if variant, built := s.variants.byRules[string(holds)]; built {
		return variant
	}
	variant := &Schema{source: s.source, typeName: s.typeName, floating: s.floating, anchored: s.anchored, variants: s.variants, settled: map[*Rule]bool{}}
	for i, rule := range s.variants.conditional {
		variant.settled[rule] = holds[i] == 1
	}
	variant.build()
	if len(s.variants.byRules) < maxVariants {
		s.variants.byRules[string(holds)] = variant
	}
	return variant
}

// inForce reports whether a rule counts in this schema. Until For has settled its
// conditions a conditional rule does not, unless it keeps a secret.
func (s *Schema) inForce(rule *Rule) bool {
	if len(rule.When) == 0 || rule.judgesResult() {
		return true
	}
	if s.settled == nil {
		return rule.trait == Secret
	}
	return s.settled[rule]
}
