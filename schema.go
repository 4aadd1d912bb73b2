package ccpatch

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Masked is what stands in text for a secret. A request that holds it is refused.
const Masked = "(sensitive value)"

// Schema is a compiled resource schema. Parse it once and share it.
type Schema struct{ handle }

type handle = schema.Handle

// Rules is per-type knowledge that no schema holds, in the format of docs/developers/rules.md.
type Rules struct{ parsed *schema.Rules }

// ParseRules reads a rules file, and reports all of its faults at once.
func ParseRules(data []byte) (*Rules, error) {
	rules, err := schema.ParseRules(data)
	if err != nil {
		return nil, fmt.Errorf("rules: %w", err)
	}
	return &Rules{rules}, nil
}

// ParseSchema compiles a CloudFormation resource schema, as DescribeType returns it.
// Any rules are added to the built-in ones; where two disagree, the later wins.
func ParseSchema(data []byte, rules ...*Rules) (*Schema, error) {
	var extra []*schema.Rules
	for _, r := range rules {
		if r != nil && r.parsed != nil {
			extra = append(extra, r.parsed)
		}
	}
	compiled, err := schema.Parse(data, extra...)
	if err != nil {
		return nil, fmt.Errorf("schema: %w", err)
	}
	return &Schema{schema.NewHandle(compiled)}, nil
}

// compiled returns the schema behind s. One that ParseSchema did not make is empty, and has no root.
func (s *Schema) compiled() *schema.Schema {
	if compiled := schema.Of(s); compiled != nil {
		return compiled
	}
	return &schema.Schema{}
}

var errNoSchema = errors.New("the resource's schema is missing; make one with ParseSchema")

// TypeName returns the resource type, such as AWS::SQS::Queue.
func (s *Schema) TypeName() string { return s.compiled().TypeName() }

// WriteOnly returns the write-only paths, as sorted JSON Pointers in which * stands for every item.
func (s *Schema) WriteOnly() []string { return document.Pointers(s.compiled().WriteOnly()) }

// CreateOnly returns the paths that only a replacement can change, in the form of [Schema.WriteOnly].
func (s *Schema) CreateOnly() []string { return document.Pointers(s.compiled().CreateOnly()) }

// ReadOnly returns the paths that the service sets, in the form of [Schema.WriteOnly].
func (s *Schema) ReadOnly() []string { return document.Pointers(s.compiled().ReadOnly()) }

// Mask returns value with each secret replaced by [Masked]. The pointer says
// where in a model the value stands; it is empty for a whole model.
func (s *Schema) Mask(pointer string, value json.RawMessage) (json.RawMessage, error) {
	if schema.Of(s) == nil {
		return nil, errNoSchema
	}
	parsed, err := document.Parse(value)
	if err != nil {
		return nil, err
	}
	return s.compiled().MaskAt(document.Value{}, document.ParsePointer(pointer), parsed).JSON(), nil
}
