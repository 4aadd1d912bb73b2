package ccpatch

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Details is the rest of what the planner worked out. Read it through the methods of [Plan].
// It is exported so that it is part of the plan's JSON.
type Details struct {
	// Before is the resource with its hydrated values. After is what the update aims at, if anything changes.
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Declared and Prior are the two declarations in the schema's types, with the edits made.
	Declared json.RawMessage `json:"declared,omitempty"`
	Prior    json.RawMessage `json:"prior,omitempty"`
	// EditsOnly says that the request had edits and no desired document.
	EditsOnly bool `json:"editsOnly,omitempty"`
	// MaskedChanges are the plan's changes with their secrets masked.
	MaskedChanges []Change `json:"maskedChanges,omitempty"`
	// Secrets are the secret texts in Before and After. A plan with no change lists only those that take the schema to recognise.
	Secrets []string `json:"secrets,omitempty"`
}

// String keeps the values out of printed text.
func (Details) String() string { return "(details)" }

func exportDetails(result *patch.Plan) Details {
	details := Details{Before: result.Current.JSON(), Secrets: result.Secrets()}
	if len(result.Changes) > 0 {
		details.After, details.Declared, details.Prior = result.Target.JSON(), result.Declared.JSON(), result.Prior.JSON()
		details.EditsOnly, details.MaskedChanges = result.EditsOnly, exportChanges(result.MaskedChanges())
	}
	return details
}

// WithoutDetails returns a copy that has only the fields of docs/findings.md, for showing as JSON.
func (p *Plan) WithoutDetails() *Plan {
	brief := *p
	brief.Details = Details{}
	return &brief
}

func (p *Plan) hasDetails() bool { return len(p.Details.Before) > 0 }

// Before returns the resource as the plan found it, with its hydrated values.
func (p *Plan) Before() json.RawMessage { return slices.Clone(p.Details.Before) }

// After returns the resource as the plan leaves it.
func (p *Plan) After() json.RawMessage {
	if len(p.Details.After) == 0 {
		return p.Before()
	}
	return slices.Clone(p.Details.After)
}

// MaskedChanges returns the changes with each secret replaced by [Masked].
// A plan without its Details cannot tell which values are secret, so it masks them all.
func (p *Plan) MaskedChanges() []Change {
	if p.hasDetails() {
		return append([]Change{}, p.Details.MaskedChanges...)
	}
	masked := append([]Change{}, p.Changes...)
	for i := range masked {
		for _, value := range []*json.RawMessage{&masked[i].Before, &masked[i].After} {
			if len(*value) > 0 {
				*value = document.NewString(Masked).JSON()
			}
		}
	}
	return masked
}

// Redact replaces each secret of the plan that occurs in text, such as a service's error message, by [Masked].
// A plan without its Details cannot tell which values are secret, so it replaces every string of its patch and changes.
func (p *Plan) Redact(text string) string {
	switch {
	case p.hasDetails() && len(p.Changes) == 0:
		return patch.Redact(text, slices.Concat(p.Details.Secrets, patch.Recognised(parseOwn(p.Details.Before))))
	case p.hasDetails():
		return patch.Redact(text, p.Details.Secrets)
	}
	var values []document.Value
	for _, op := range p.Patch {
		values = append(values, parseOwn(op.Value))
	}
	for _, change := range p.Changes {
		values = append(values, parseOwn(change.Before), parseOwn(change.After))
	}
	return patch.Redact(text, patch.Strings(document.NewArray(values...)))
}

// Verify compares a read made after the update with the plan. It returns an
// error finding for each value that did not land or did not survive.
// A write-only value is checked only if the hydration knows it.
func (p *Plan) Verify(s *Schema, live json.RawMessage, hydration Hydration) ([]Finding, error) {
	if !p.hasDetails() {
		return nil, errors.New("a plan without its details cannot be verified")
	}
	read, err := (&Request{Live: live, Hydration: hydration}).parse(s)
	if err != nil {
		return nil, err
	}
	planned := patch.Plan{
		Schema: read.Schema, Current: parseOwn(p.Details.Before), Target: parseOwn(p.After()),
		Declared: parseOwn(p.Details.Declared), Prior: parseOwn(p.Details.Prior), EditsOnly: p.Details.EditsOnly,
	}
	for _, change := range p.Changes {
		planned.Changes = append(planned.Changes, patch.Change{Path: document.ParsePointer(change.Path), After: parseOwn(change.After), Implied: change.Implied})
	}
	return exportFindings(planned.Verify(read)), nil
}

// parseOwn reads JSON that the planner wrote. A missing value is Absent.
func parseOwn(data json.RawMessage) document.Value {
	value, _ := document.Parse(data)
	return value
}
