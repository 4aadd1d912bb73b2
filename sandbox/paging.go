package sandbox

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// pageSize is an operation's default and largest number of items in a reply.
type pageSize struct{ usual, most int32 }

func (p pageSize) limit(service Service, asked *int32) (int32, error) {
	if asked == nil {
		return p.usual, nil
	}
	if *asked < 1 || *asked > p.most {
		return 0, refuse(service.invalidParameter(), "The page size %d is not valid. It must be between 1 and %d.", *asked, p.most)
	}
	return *asked, nil
}

func (s Service) invalidParameter() string {
	switch s {
	case EC2:
		return "InvalidParameterValue"
	case CloudControl:
		return "ValidationException"
	case EKS:
		return "InvalidParameterException"
	case Batch:
		return "ClientException"
	}
	return "ValidationError"
}

// page returns the items that a request asks for, and the token for the rest.
func page[T any](r *request, items []T, token *string, asked *int32, size pageSize) ([]T, *string, error) {
	return pageMatching(r, items, token, asked, size, everything)
}

// pageMatching is page for the items that match. Its tokens stay right when an item stops matching.
func pageMatching[T any](r *request, items []T, token *string, asked *int32, size pageSize, matches func(T) bool) ([]T, *string, error) {
	limit, err := size.limit(r.Service, asked)
	if err != nil {
		return nil, nil, err
	}
	token, empty := r.resume(token)
	if empty {
		return nil, token, nil
	}
	return cutMatching(items, token, limit, matches)
}

func everything[T any](T) bool { return true }

// resume returns the token to read from or, when this page is to be empty, the token to hand back.
func (r *request) resume(token *string) (_ *string, empty bool) {
	const afterEmpty = "AfterEmpty"
	position, wasEmpty := strings.CutPrefix(aws.ToString(token), afterEmpty)
	switch {
	case r.Fault == EmptyPage && !wasEmpty:
		return aws.String(afterEmpty + position), true
	case position == "":
		return nil, false
	}
	return &position, false
}

func cutPage[T any](items []T, token *string, limit int32) ([]T, *string, error) {
	return cutMatching(items, token, limit, everything)
}

func cutMatching[T any](items []T, token *string, limit int32, matches func(T) bool) ([]T, *string, error) {
	const prefix = "From"
	start := 0
	if token != nil {
		offset, ours := strings.CutPrefix(*token, prefix)
		var err error
		start, err = strconv.Atoi(offset)
		if !ours || err != nil || start < 0 {
			return nil, nil, refuse("InvalidNextToken", "The token '%s' is invalid.", *token)
		}
	}
	found := []T{}
	for i := start; i < len(items); i++ {
		if !matches(items[i]) {
			continue
		}
		if len(found) == int(limit) {
			return found, aws.String(prefix + strconv.Itoa(i)), nil
		}
		found = append(found, items[i])
	}
	return found, nil, nil
}

// filter is a describe call's filter: an item passes when it has any of the values under the name.
type filter struct {
	Name   string
	Values []string
}

// applyFilters keeps the items that pass every filter. filters is either service's list of them, and
// valuesOf gives an item's values under a name, or false for a name that the sandbox does not know.
func applyFilters[T, F any](r *request, items []T, filters []F, valuesOf func(T, string) ([]string, bool)) ([]T, error) {
	for _, given := range filters {
		f := convert[filter](given)
		wanted := wildcards(f.Values)
		var kept []T
		for _, item := range items {
			have, known := valuesOf(item, f.Name)
			if !known {
				return nil, refuse(r.Service.invalidParameter(), "The filter '%s' is invalid or not served by the sandbox.", f.Name)
			}
			if slices.ContainsFunc(have, wanted) {
				kept = append(kept, item)
			}
		}
		items = kept
	}
	return items, nil
}

// wildcards matches any of the patterns, in which * and ? have their shell meanings.
func wildcards(patterns []string) func(string) bool {
	expand := strings.NewReplacer(`\*`, ".*", `\?`, ".")
	alternatives := make([]string, len(patterns))
	for i, pattern := range patterns {
		alternatives[i] = expand.Replace(regexp.QuoteMeta(pattern))
	}
	matcher, err := regexp.Compile("^(?s:" + strings.Join(alternatives, "|") + ")$")
	return func(value string) bool { return err == nil && matcher.MatchString(value) }
}
