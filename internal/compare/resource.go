package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Resource is what has been read of a resource. ccpatch.Request and ccpatch.Hydration document the fields.
type Resource struct {
	Schema          *schema.Schema
	Live, Hydrated  document.Value
	Known, Hidden   []document.Path
	Aliases         map[string]string
	Account, Region string
}

// Current returns live with the hydrated values. An option or an order steered an earlier call, and is no part of it.
func (r *Resource) Current() document.Value {
	return document.Overlay(r.Live, r.Schema.Root().Without(r.Hydrated, schema.Directive))
}

// WasRead reports whether hydration read the write-only value at path, or found it unset.
func (r *Resource) WasRead(path document.Path) bool {
	return document.AnyCovers(r.Known, path) && !document.AnyCovers(r.Hidden, path)
}

// IsUnread reports whether the value at a pattern is write-only, and hydration has not read it.
func (r *Resource) IsUnread(pattern document.Path) bool {
	return r.Schema.At(pattern).Is(schema.WriteOnly) && !r.WasRead(pattern)
}

// Shows reports whether the current value at a place, or the lack of one, can be believed.
// It is asked at each level on the way down, so a value inside a write-only one is doubted only if it is hidden.
func (r *Resource) Shows(n *schema.Node, path document.Path, value document.Value) bool {
	switch {
	case n.Is(schema.Unread) && !value.IsSet(), n.Is(schema.WriteOnly) && document.AnyCovers(r.Hidden, path):
		return false
	case !n.Is(schema.OutermostWriteOnly):
		return true
	}
	// Some reads return a write-only value all the same, but what they show for a secret may be a placeholder.
	isReturnedAnyway := value.IsSet() && !IsPlaceholder(value) && !n.Sensitive()
	return isReturnedAnyway || r.WasRead(path)
}

// IsPlaceholder reports whether a write-only value in a read is plainly not the real one.
func IsPlaceholder(value document.Value) bool {
	isAsterisks := value.Kind() == document.String && strings.Trim(value.Text(), "*") == ""
	return isAsterisks || value.IsEmpty()
}

// Unread returns the stateful write-only patterns that can hold a value in the current model, and were not read.
func (r *Resource) Unread(current document.Value) []document.Path {
	return slices.DeleteFunc(r.Schema.Stateful(), func(pattern document.Path) bool {
		return document.AnyCovers(r.Known, pattern) || !r.mayExist(current, pattern[:len(pattern)-1])
	})
}

// mayExist reports whether the resource can have an object at pattern: the read shows one, or would have nothing to show of it.
func (r *Resource) mayExist(current document.Value, pattern document.Path) bool {
	if len(pattern) == 0 || current.Has(pattern) {
		return true
	}
	n, parent := r.Schema.At(pattern), pattern[:len(pattern)-1]
	readable := func(key string) bool { return !n.Member(key).Is(schema.WriteOnly) }
	hidden := len(n.Properties()) > 0 && !slices.ContainsFunc(n.Properties(), readable)
	mayBeThere := hidden || r.Schema.At(parent).Requires(pattern[len(pattern)-1])
	hasAnotherChoice := current.At(parent).FirstSet(r.Schema.At(parent).DisplacedBy(pattern[len(pattern)-1])) != ""
	return mayBeThere && !hasAnotherChoice && r.mayExist(current, parent)
}

// location returns the resource's account and region: from its own ARN or, failing that, from the request.
func (r *Resource) location() (account, region string) {
	if r.Schema == nil {
		return "", ""
	}
	for _, path := range r.Schema.ReadOnly() {
		own, isARN := parseARN(r.Live.At(path).Text())
		if isARN && len(path) == 1 && own.account != "aws" {
			account, region = cmp.Or(account, own.account), cmp.Or(region, own.region)
		}
	}
	return cmp.Or(account, r.Account), cmp.Or(region, r.Region)
}
