// Package policy knows the grammar of IAM policies: which spellings mean the same, and where a single value stands for a list.
//
// The libraries that compare policies either link the AWS SDK, which the root package
// must not, or drop members that they do not know. A test holds this package to one of them.
package policy

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/document"
)

// Is reports whether a value is an IAM policy, or one statement of one.
func Is(value document.Value) bool {
	if !value.Get("Effect").IsScalar() {
		return value.Get("Statement").IsContainer()
	}
	return value.Get("Action").IsSet() || value.Get("NotAction").IsSet() || value.Get("Statement").IsContainer()
}

// Same reports whether two JSON documents are equal, or are two spellings of one policy or statement.
func Same(a, b document.Value) bool {
	if document.Equal(a, b) {
		return true
	}
	return Is(a) && Is(b) && document.Equal(canonicalPolicy(a), canonicalPolicy(b))
}

// statementMembers are the names that the grammar has inside a statement.
var statementMembers = []string{"Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition"}

// IsStatementMember reports whether a statement can have a member of this name.
func IsStatementMember(name string) bool { return slices.Contains(statementMembers, name) }

// HoldsList reports whether the grammar has a list at a path that ends inside a policy. A single value there is a list of one.
func HoldsList(path document.Path) bool {
	if len(path) == 0 {
		return false
	}
	_, isItem := document.ParseIndex(path[len(path)-1])
	holdsNames := slices.Contains([]string{"Principal", "NotPrincipal"}, fromEnd(path, 1)) || fromEnd(path, 2) == "Condition"
	return !isItem && (holdsNames || slices.Contains([]string{"Statement", "Action", "NotAction", "Resource", "NotResource"}, fromEnd(path, 0)))
}

// SpellingIn returns a member's name as the object at a path has it. Letter case means nothing in the key of a condition.
func SpellingIn(path document.Path, object document.Value, name string) string {
	if fromEnd(path, 1) != "Condition" || object.Get(name).Exists() {
		return name
	}
	for _, member := range object.Members() {
		if strings.EqualFold(member.Key, name) {
			return member.Key
		}
	}
	return name
}

// EmptyList returns the name of a list that the grammar requires to have an item and that is empty in a policy, or "".
func EmptyList(policy document.Value) string {
	statements := policy.Get("Statement")
	if statements.Kind() == document.Array && statements.Len() == 0 {
		return "Statement"
	}
	for _, statement := range AsList(statements).Items() {
		for _, name := range []string{"Action", "NotAction", "Resource", "NotResource"} {
			if list := statement.Get(name); list.Kind() == document.Array && list.Len() == 0 {
				return name
			}
		}
	}
	return ""
}

func fromEnd(path document.Path, back int) string {
	if back >= len(path) {
		return ""
	}
	return path[len(path)-1-back]
}

// Canonical returns the form that all spellings of one value share, at a path that ends inside a policy.
// A list and its items have the same path here, since an item is a list of one.
func Canonical(path document.Path, value document.Value) document.Value {
	switch {
	case fromEnd(path, 0) == "Statement":
		return asSet(value, canonicalStatement)
	case fromEnd(path, 2) == "Condition":
		return asSet(value, asString)
	case fromEnd(path, 1) == "Principal" || fromEnd(path, 1) == "NotPrincipal":
		return canonicalPrincipal(document.NewObject().With(fromEnd(path, 0), value))
	}
	return canonicalStatement(document.NewObject().With(fromEnd(path, 0), value))
}

// canonicalPolicy returns the form that all spellings of one IAM policy share.
// Members outside the policy grammar are kept as they are, and so still differ.
func canonicalPolicy(policy document.Value) document.Value {
	if !policy.Get("Statement").Exists() {
		return canonicalStatement(policy)
	}
	if policy.Get("Version").Text() == "2008-10-17" {
		policy = policy.With("Version", document.Value{})
	}
	return policy.With("Statement", asSet(policy.Get("Statement"), canonicalStatement))
}

func canonicalStatement(statement document.Value) document.Value {
	return statement.Map(func(_ int, key string, value document.Value) document.Value {
		switch key {
		case "Sid":
			if value.IsEmpty() {
				return document.Value{}
			}
		case "Action", "NotAction":
			return asSet(value, func(action document.Value) document.Value { return mapText(action, strings.ToLower) })
		case "Resource", "NotResource":
			return asSet(value, asString)
		case "Principal", "NotPrincipal":
			return canonicalPrincipal(value)
		case "Condition":
			return canonicalCondition(value)
		}
		return value
	})
}

func canonicalPrincipal(principal document.Value) document.Value {
	if principal.Text() == "*" {
		principal = document.NewObject().With("AWS", principal)
	}
	return principal.Map(func(_ int, kind string, names document.Value) document.Value {
		if kind != "AWS" {
			return asSet(names, asString)
		}
		return asSet(names, func(name document.Value) document.Value { return mapText(name, accountOfRoot) })
	})
}

// opaquePrincipal finds the principals that AWS writes in place of declared ones: the unique
// ID of a role or user, and the ARN of a CloudFront identity that was declared as a canonical user.
var opaquePrincipal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(AROA|AIDA)[A-Z0-9]{12,}$|^arn:[a-z-]+:iam::cloudfront:user/`)
})

// SameButForPrincipalIDs reports whether two policies agree if each opaque principal in have stands for one that only want has.
func SameButForPrincipalIDs(have, want document.Value) bool {
	inHave, inWant := principalNames(have), principalNames(want)
	isOpaque := func(name string) bool { return !inWant[name] && opaquePrincipal().MatchString(name) }
	isUnmatched := func(name string) bool { return !inHave[name] && name != "*" && !opaquePrincipal().MatchString(name) }
	return Same(withPrincipalsHidden(have, isOpaque), withPrincipalsHidden(want, isUnmatched))
}

// principalKinds are the kinds of principal that AWS may rewrite.
var principalKinds = []string{"AWS", "CanonicalUser"}

func principalNames(policy document.Value) map[string]bool {
	names := map[string]bool{}
	for _, statement := range Statements(policy) {
		for _, kind := range principalKinds {
			for _, name := range AsList(statement.Get("Principal").Get(kind)).Items() {
				names[accountOfRoot(name.Text())] = true
			}
		}
	}
	return names
}

// withPrincipalsHidden returns a policy in which each statement has, in place of some of its principals, only their number.
func withPrincipalsHidden(policy document.Value, hides func(name string) bool) document.Value {
	all := Statements(policy)
	for i, statement := range all {
		principal, hidden := statement.Get("Principal"), 0
		for _, kind := range principalKinds {
			shown := AsList(principal.Get(kind)).Map(func(_ int, _ string, name document.Value) document.Value {
				if !hides(accountOfRoot(name.Text())) {
					return name
				}
				hidden++
				return document.Value{}
			})
			if shown.Len() == 0 {
				shown = document.Value{}
			}
			principal = principal.With(kind, shown)
		}
		if hidden > 0 {
			all[i] = statement.With("Principal", principal.With("Hidden", document.NewInt(int64(hidden))))
		}
	}
	return policy.With("Statement", document.NewArray(all...))
}

// Statements returns those of a policy, which may have one or a list of them.
func Statements(policy document.Value) []document.Value {
	return AsList(policy.Get("Statement")).Slice()
}

// AsList returns a list as it is, and any other value as a list of one. The policy grammar takes either.
func AsList(value document.Value) document.Value {
	if value.Kind() == document.Array {
		return value
	}
	return document.NewArray(value)
}

// accountOfRoot shortens an account's root ARN to the account id, which IAM expands to it.
func accountOfRoot(name string) string {
	if rest, isRoot := strings.CutSuffix(name, ":root"); isRoot && strings.HasPrefix(name, "arn:") {
		if _, account, isIAM := strings.Cut(rest, ":iam::"); isIAM {
			return account
		}
	}
	return name
}

func canonicalCondition(condition document.Value) document.Value {
	if condition.IsEmpty() {
		return document.Value{}
	}
	return condition.Map(func(_ int, _ string, tests document.Value) document.Value {
		return tests.Map(func(_ int, _ string, values document.Value) document.Value { return asSet(values, asString) })
	})
}

func asString(value document.Value) document.Value {
	return mapText(value, func(text string) string { return text })
}

func mapText(value document.Value, f func(string) string) document.Value {
	if !value.IsScalar() {
		return value
	}
	return document.NewString(f(value.Text()))
}

// asSet returns a value or list of values as a sorted list of their distinct canonical forms, each as JSON text.
func asSet(value document.Value, canonical func(document.Value) document.Value) document.Value {
	value = AsList(value)
	items := make([]document.Value, 0, value.Len())
	for _, item := range value.Items() {
		items = append(items, document.NewString(string(canonical(item).JSON())))
	}
	slices.SortFunc(items, func(a, b document.Value) int { return strings.Compare(a.Text(), b.Text()) })
	return document.NewArray(slices.CompactFunc(items, document.Equal)...)
}
