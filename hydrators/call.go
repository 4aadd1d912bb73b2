package hydrators

import (
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// Client returns a function that gives a service's client, made on first use by its NewFromConfig.
// Its calls have cc-patch's deadlines and retries, and its JSON replies are checked for settings that are newer than the linked SDK.
func Client[C, O any](cfg aws.Config, newFromConfig func(aws.Config, ...func(*O)) *C) func() *C {
	return sync.OnceValue(func() *C {
		cfg = awscall.WithPolicy(cfg)
		cfg.APIOptions = append(cfg.APIOptions, hydrate.Record)
		return newFromConfig(cfg)
	})
}

// ErrNotFound means that the service does not have the resource.
var ErrNotFound = errors.New("not found")

// Find returns the first item that matches. If there is none, its error wraps [ErrNotFound] and says what was sought.
func Find[T any](items []T, what string, matches func(*T) bool) (*T, error) {
	for i := range items {
		if matches(&items[i]) {
			return &items[i], nil
		}
	}
	return nil, fmt.Errorf("%s: %w", what, ErrNotFound)
}

// The limits at which a listing is taken to be endless. Both are many times what an account's quotas allow.
const (
	maxPages = 10_000
	maxItems = 250_000
)

// ErrEndlessListing means that a service kept offering another page.
var ErrEndlessListing = errors.New("the service's listing does not end")

// Pages gathers the items of every page. Fetch gets nil for the first page, and returns the next page's token.
// A listing that repeats a token, or goes on past 10,000 pages or 250,000 items, fails with [ErrEndlessListing].
func Pages[T any](fetch func(token *string) (items []T, next *string, err error)) ([]T, error) {
	var all []T
	var token *string
	seen := map[string]bool{}
	for pages := 1; ; pages++ {
		items, next, err := fetch(token)
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
		switch {
		case aws.ToString(next) == "":
			return all, nil
		case seen[*next]:
			return nil, fmt.Errorf("%w: it returned the same page token twice", ErrEndlessListing)
		case pages == maxPages || len(all) > maxItems:
			return nil, fmt.Errorf("%w: it offered more after %d pages with %d items", ErrEndlessListing, pages, len(all))
		}
		seen[*next], token = true, next
	}
}

// Only returns the one item that a call for one resource returned.
// If there is none, its error wraps [ErrNotFound].
func Only[T any](items []T, what string) (*T, error) {
	if len(items) > 1 {
		return nil, fmt.Errorf("%s: the service returned %d for one identifier", what, len(items))
	}
	return Find(items, what, func(*T) bool { return true })
}

// Present returns a part of a reply. If it is nil, its error wraps [ErrNotFound],
// so that an empty reply is not taken for a resource with nothing set.
func Present[T any](part *T, what string) (*T, error) {
	if part == nil {
		return nil, fmt.Errorf("%s: %w", what, ErrNotFound)
	}
	return part, nil
}

// UnknownIf returns [Unknown] if the condition holds, and otherwise the value.
func UnknownIf(condition bool, value any) any {
	if condition {
		return Unknown{}
	}
	return value
}
