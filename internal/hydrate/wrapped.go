package hydrate

import (
	"context"

	"github.com/ccpatch/ccpatch"
)

// A hydrator may be wrapped, as for tracing, by a type that has only its Hydrate method.
// So whatever else passes between it and its caller travels in that method's context or its error.

// FailedError says which of the paths that a hydrator was asked for it would have rebuilt, had its read not failed.
type FailedError struct {
	Paths []string
	// Rest is what its other reads have rebuilt.
	Rest ccpatch.Hydration
	// Doing names the read.
	Doing string
	Err   error
}

func (e *FailedError) Error() string { return e.Doing + ": " + e.Err.Error() }

func (e *FailedError) Unwrap() error { return e.Err }

type aliasKey struct{}

// WithAlias asks the hydrator that is called with the context to look a KMS alias up.
func WithAlias(ctx context.Context, alias string) context.Context {
	return context.WithValue(ctx, aliasKey{}, alias)
}

// AliasIn returns the alias that [WithAlias] asked for.
func AliasIn(ctx context.Context) (alias string, isAsked bool) {
	alias, isAsked = ctx.Value(aliasKey{}).(string)
	return alias, isAsked
}
