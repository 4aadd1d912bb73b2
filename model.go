package ccpatch

import (
	"encoding/json"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Needs returns the write-only paths, in the form of [Schema.WriteOnly], whose values
// can affect the plan and are not in the request's Hydration. No others need reading.
func Needs(s *Schema, request Request) ([]string, error) {
	parsed, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	needed, err := patch.Needs(parsed)
	return document.Pointers(needed), err
}

// Model returns the whole model of a resource, fit to be given back as desired: live with the
// hydrated values, and without what is read-only or what reads return but updates refuse.
func Model(s *Schema, live json.RawMessage, hydration Hydration) (json.RawMessage, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration}).parse(s)
	if err != nil {
		return nil, err
	}
	return patch.Model(parsed.Resource).JSON(), nil
}

// Refresh returns the model that a provider's Read should store. Declared is what the provider
// has stored so far, and is empty after an import.
//
// Wherever the resource means what is declared, the result keeps the declaration's own order and
// spelling, so that only real drift shows in a diff. A write-only value is the hydrated one, or else
// stays as declared. Items that AWS or other resources have added to a declared list are left out.
// After an import, the result has every hydrated value.
func Refresh(s *Schema, live json.RawMessage, hydration Hydration, declared json.RawMessage) (json.RawMessage, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration, Desired: declared}).parse(s)
	if err != nil {
		return nil, err
	}
	return patch.Refresh(parsed).JSON(), nil
}

// RefreshNeeds returns the write-only paths that are worth reading for [Refresh], in the form of [Schema.WriteOnly].
func RefreshNeeds(s *Schema, live json.RawMessage, hydration Hydration, declared json.RawMessage) ([]string, error) {
	parsed, err := (&Request{Live: live, Hydration: hydration, Desired: declared}).parse(s)
	if err != nil {
		return nil, err
	}
	return document.Pointers(patch.RefreshNeeds(parsed)), nil
}
