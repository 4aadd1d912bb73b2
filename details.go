package ccpatch

import (
	"encoding/json"
	"errors"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/secret"
)

// details holds the models that a plan was made from. The methods in this file work their answers out from them when they are asked.
type details = patch.Handle

// WithoutDetails returns a copy that does not hold on to the resource, and so takes less memory.
// It behaves as a plan that was decoded from JSON does.
func (p *Plan) WithoutDetails() *Plan {
	brief := *p
	brief.details = details{}
	return &brief
}

// Before returns the resource as the plan found it, with its hydrated values. It is empty for a plan without its details.
func (p *Plan) Before() json.RawMessage {
	if result := patch.Of(p); result != nil {
		return result.Current.JSON()
	}
	return nil
}

// After returns the resource as the plan leaves it. It is empty for a plan without its details.
func (p *Plan) After() json.RawMessage {
	if result := patch.Of(p); result != nil {
		return result.Target.JSON()
	}
	return nil
}

// MaskedChanges returns the changes with each secret replaced by [Masked].
// A plan without its details cannot tell which values are secret, so it masks them all.
func (p *Plan) MaskedChanges() []Change {
	if result := patch.Of(p); result != nil {
		return exportChanges(result.MaskedChanges())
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
// A plan without its details cannot tell which values are secret, so it replaces every string of its patch and changes.
func (p *Plan) Redact(text string) string { return p.RedactExcept(text, nil) }

// RedactExcept is [Plan.Redact] for a text that names other resources. A name stays readable even if a secret
// mentions it, as user data may mention its Auto Scaling group, except inside a longer quotation of that secret.
func (p *Plan) RedactExcept(text string, names []string) string {
	redactor := p.redactor()
	redactor.Names = append(redactor.Names, names...)
	return redactor.Redact(text)
}

func (p *Plan) redactor() secret.Redactor {
	if result := patch.Of(p); result != nil {
		return result.Redactor()
	}
	var values []json.RawMessage
	for _, op := range p.Patch {
		values = append(values, op.Value)
	}
	for _, change := range p.Changes {
		values = append(values, change.Before, change.After)
	}
	var secrets []string
	for _, data := range values {
		// The plan may have come from anywhere, and what is not JSON is a secret as it stands.
		value, err := document.Parse(data)
		if err != nil {
			value = document.NewString(string(data))
		}
		secrets = append(secrets, patch.Strings(value)...)
	}
	return secret.Redactor{Secrets: secrets}
}

// Verify compares a read made after the update with the plan. It returns an error finding for each value
// that did not land or did not survive, and a lesser one for each change that the read cannot confirm yet.
// A write-only value is checked only if the hydration knows it.
func (p *Plan) Verify(s *Schema, live json.RawMessage, hydration Hydration) ([]Finding, error) {
	result := patch.Of(p)
	if result == nil {
		return nil, errors.New("a plan without its details cannot be verified")
	}
	// What is derived from the read depends on what was declared.
	read, err := (&Request{Live: live, Hydration: hydration, Desired: result.Target.JSON()}).parse(s)
	if err != nil {
		return nil, err
	}
	return exportFindings(result.Verify(read.Resource)), nil
}
