package live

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
