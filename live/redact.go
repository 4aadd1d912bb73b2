package live

import (
	"slices"
	"strings"
)

// Redact is [ccpatch.Plan.Redact], and leaves the plan's [Planned.Names] readable.
func (p *Planned) Redact(text string) string { return p.RedactExcept(text, p.Names()) }

// Names returns the names and identifiers of the resources that the plan concerns: its own, and those of its groups.
func (p *Planned) Names() []string {
	names := slices.Clone(p.Behind)
	if p.State != nil {
		names = append(append(names, p.State.Name), strings.Split(p.State.Identifier, "|")...)
	}
	for _, step := range p.Steps {
		names = append(names, step.Target)
	}
	for _, effect := range p.Effects {
		names = append(names, effect.Target)
	}
	return names
}

// redactedError is an error whose text quoted a secret.
type redactedError struct {
	text  string
	cause error
}

func (e *redactedError) Error() string { return e.text }

func (e *redactedError) Unwrap() error { return e.cause }

// redactError returns an error whose text has passed through redact, and in which errors.As finds the same causes.
func redactError(err error, redact func(string) string) error {
	if err == nil {
		return nil
	}
	if text := redact(err.Error()); text != err.Error() {
		return &redactedError{text, err}
	}
	return err
}
