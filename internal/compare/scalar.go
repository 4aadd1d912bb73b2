package compare

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// compareScalars returns the first of these reasons that fits, or none:
//
//  1. The two have the same text, or are the same number.
//  2. A rule for the place says that the service respells the value, and how.
//  3. A format's own definition says so: one instant, one schedule rate, or one IP address.
//  4. They differ in letter case, and the place is an enumeration that has only one of them.
//  5. One may name what the other gives as an ARN (names.go).
//
// Secrets and free text stop after the second. Verbatim values stop after the third, as does a
// comparison with a prior declaration, which no service has respelt.
func (p *Place) compareScalars(current document.Value) Reason {
	n, have, want := p.Node, current.Text(), p.Desired.Text()
	isEitherNumber := current.Kind() == document.Number || p.Desired.Kind() == document.Number
	switch {
	case !current.IsScalar() || !p.Desired.IsScalar():
		return NoReason
	case have == want, isEitherNumber && sameNumber(have, want):
		return Equal
	case p.sameByRule(have, want):
		return Respelt
	case n.Is(schema.FreeText) || n.Sensitive():
		return NoReason
	case sameInstant(have, want) || sameRate(have, want) || sameAddress(have, want):
		return Respelt
	case n.Is(schema.Verbatim) || p.isStandIn:
		return NoReason
	case isNetworkOf(have, want):
		return Blurred
	case strings.EqualFold(have, want):
		return p.compareCase(have, want)
	}
	return p.compareNames(have, want)
}

func (p *Place) compareCase(have, want string) Reason {
	if values := p.Node.Enum(); len(values) > 0 {
		if slices.Contains(values, have) && slices.Contains(values, want) {
			return NoReason
		}
		return Respelt
	}
	// Many services store a resource's name in lower case, and an import must force no replacement.
	isTopLevel := p.Parent != nil && p.Parent.Parent == nil
	if p.Node.Is(schema.CreateOnly) && isTopLevel && p.Intent == Stated && have == strings.ToLower(want) {
		return LowerCase
	}
	return NoReason
}

func sameNumber(a, b string) bool {
	first, _ := document.ParseNumber(a)
	second, _ := document.ParseNumber(b)
	return first.Exists() && document.Equal(first, second)
}

func (p *Place) sameByRule(have, want string) bool {
	resource := p.comparer.Resource
	have, want = respell(p.Node, have, resource), respell(p.Node, want, resource)
	completesVersion := p.Node.Is(schema.VersionPrefix) && strings.HasPrefix(have, want+".")
	return have == want || completesVersion
}

// respell rewrites a text by the place's rules, which give all of its spellings one form. The resource may be nil.
func respell(n *schema.Node, text string, resource *Resource) string {
	for _, rule := range n.Rules() {
		if rule.Kind != schema.KindRespelt || rule.Pattern == nil {
			continue
		}
		replacement := rule.Value.Text()
		if resource != nil && strings.Contains(replacement, "${") {
			account, region := resource.location()
			replacement = strings.NewReplacer("${account}", account, "${region}", region).Replace(replacement)
		}
		text = rule.Pattern.ReplaceAllString(text, replacement)
	}
	if n.Is(schema.Caseless) {
		return strings.ToLower(text)
	}
	return text
}

func sameInstant(a, b string) bool {
	if len(a) < len(time.DateTime) || a[len(time.DateOnly)] != 'T' {
		return false
	}
	first, firstErr := time.Parse(time.RFC3339, a)
	second, secondErr := time.Parse(time.RFC3339, b)
	return firstErr == nil && secondErr == nil && first.Equal(second)
}

// sameRate reports whether two schedules such as rate(60 minutes) and rate(1 hour) agree.
func sameRate(a, b string) bool {
	period := func(schedule string) time.Duration {
		inside, isRate := strings.CutPrefix(schedule, "rate(")
		if !isRate {
			return 0
		}
		digits, unit, _ := strings.Cut(strings.TrimSuffix(inside, ")"), " ")
		count, err := strconv.ParseInt(digits, 10, 16)
		if err != nil {
			return 0
		}
		return time.Duration(count) * rateUnits[strings.TrimSuffix(unit, "s")]
	}
	return period(a) > 0 && period(a) == period(b)
}

var rateUnits = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// sameAddress reports whether two texts spell one IP address, or one range of them.
func sameAddress(a, b string) bool {
	if first, err := netip.ParsePrefix(a); err == nil {
		second, err := netip.ParsePrefix(b)
		return err == nil && first == second
	}
	first, firstErr := netip.ParseAddr(a)
	second, secondErr := netip.ParseAddr(b)
	return firstErr == nil && secondErr == nil && first == second
}

// isNetworkOf reports whether a range is another without its host bits, which EC2 clears.
func isNetworkOf(network, declared string) bool {
	prefix, err := netip.ParsePrefix(declared)
	return err == nil && sameAddress(network, prefix.Masked().String())
}
