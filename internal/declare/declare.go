// Package declare reads what the user gives, a desired document, a prior one and edits, as two declarations in the schema's types.
package declare

import (
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// Input is what the user gives. ccpatch.Request documents the fields.
type Input struct {
	Prior, Desired document.Value
	Edits          []Edit
	Unknown        []selector.Resolved
}

// Declarations is the input with the edits made, in the schema's types.
type Declarations struct {
	// Schema is the resource's, with those conditional rules in force that hold for these declarations.
	Schema         *schema.Schema
	Prior, Desired document.Value
	// Typed holds what the edits name, as compare.Input takes it.
	Typed *document.PathSet
	// Copied lists the lists and documents that are declared only because an edit reaches into them.
	Copied []document.Path
	// PartlySet lists the unreadable values of which edits set only a part.
	PartlySet []document.Path
	// HasUnknown says that some values of Desired are pending.
	HasUnknown bool
	// Findings say which edits did less than they could have been expected to.
	Findings finding.List

	// cleared lists the values that were unset and then set inside.
	cleared []document.Path
}

// Read makes the declarations for a resource whose current model is given. An error means that the input is malformed.
func Read(resource *compare.Resource, current document.Value, input Input) (*Declarations, error) {
	d := &Declarations{Schema: resource.Schema, Prior: input.Prior, Desired: input.Desired}
	if !input.Desired.Exists() {
		d.Desired = unreadablePart(resource, input.Prior)
		d.Prior = d.Desired
	}
	if err := errors.Join(d.applyEdits(resource, current, input.Edits), d.markUnknown(input.Unknown)); err != nil {
		return nil, err
	}
	// A declared copy of a read-only value, such as a state, may be stale.
	d.Schema = resource.Schema.For(resource.Schema.Root().Without(d.Desired, schema.ReadOnly), current, input.Prior)
	checked := normaliser{schema: d.Schema, current: current, collectsProblems: true}
	isAsBefore := document.Same(d.Desired, d.Prior)
	d.Desired = checked.normaliseModel(d.Desired)
	if isAsBefore {
		d.Prior = d.Desired
	} else {
		d.Prior = Normalise(d.Schema, current, d.Prior)
	}
	return d, errors.Join(checked.problems...)
}

// unreadablePart returns the write-only values of prior that nothing else supplies, the options that steer a call among them.
func unreadablePart(resource *compare.Resource, prior document.Value) document.Value {
	part := document.NewObject()
	for _, pattern := range resource.Schema.WriteOnly() {
		isRead := resource.WasRead(pattern) && !resource.Schema.At(pattern).Is(schema.Directive)
		if !isRead && !slices.Contains(pattern, document.Wildcard) {
			part = part.WithAt(pattern, prior.At(pattern))
		}
	}
	return part
}
