package patch

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// sameScalar reports whether the current scalar can stay in place of the declared one.
// Two values are different unless one of these reasons, tried in order, makes them the same:
//
//  1. They have the same text, or are the same number.
//  2. A rule for the place says that the service respells the value, and how.
//  3. A format's own definition says so: one instant, one schedule rate, or one IP address.
//  4. The place is an enumeration that has only one of the two letter cases.
//  5. One names what the other gives as an ARN (names.go). This can also be unproven.
//
// A repair's literal values stop after the first. Secrets and free text stop after the second, and
// verbatim values after the third, as does a comparison with prior, which no service has respelt.
func (p *planner) sameScalar(n *schema.Node, current document.Value, v sides) bool {
	have, want := current.Text(), v.desired.Text()
	isEitherNumber := current.Kind() == document.Number || v.desired.Kind() == document.Number
	switch {
	case !current.IsScalar() || !v.desired.IsScalar():
		return false
	case have == want:
		return true
	case isEitherNumber && sameNumber(have, want):
		return true
	case p.literal(n):
		return false
	case sameByRule(n, have, want):
		return true
	case n.Is(schema.FreeText) || n.Sensitive():
		return false
	case sameInstant(have, want) || sameRate(have, want) || sameAddress(have, want):
		return true
	case n.Is(schema.Verbatim) || p.againstPrior:
		return false
	case strings.EqualFold(have, want):
		return p.sameButForCase(n, have, v)
	}
	return p.sameResource(n, have, v)
}

func (p *planner) sameButForCase(n *schema.Node, have string, v sides) bool {
	want := v.desired.Text()
	if values := n.Enum(); len(values) > 0 {
		return !slices.Contains(values, have) || !slices.Contains(values, want)
	}
	// Many services store a resource's name in lower case, and an import must force no replacement.
	mayBeImportedName := n.Is(schema.CreateOnly) && len(p.path) == 1 && !v.prior.IsSet() && !p.isEdited(v)
	if mayBeImportedName && have == strings.ToLower(want) {
		p.reportUnproven("AWS returns this create-only value in lower case, and there is no prior declaration.", "If you are renaming the resource, replace it.")
		return true
	}
	return false
}

func sameNumber(a, b string) bool {
	first, _ := document.ParseNumber(a)
	second, _ := document.ParseNumber(b)
	return first.Exists() && document.Equal(first, second)
}

func sameByRule(n *schema.Node, have, want string) bool {
	have, want = respell(n, have), respell(n, want)
	if n.Is(schema.Caseless) {
		have, want = strings.ToLower(have), strings.ToLower(want)
	}
	completesVersion := n.Is(schema.VersionPrefix) && strings.HasPrefix(have, want+".")
	return have == want || completesVersion
}

// respell rewrites a text by the place's respelt rules, which give all of its spellings one form.
func respell(n *schema.Node, text string) string {
	for _, rule := range n.Rules() {
		if rule.Kind == schema.KindRespelt && rule.Pattern != nil {
			text = rule.Pattern.ReplaceAllString(text, rule.Value.Text())
		}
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

// isHigher reports whether a is a greater number, or a later version, than b. Runs of digits are compared in turn.
func isHigher(a, b document.Value) bool {
	numbers := func(value document.Value) (parsed []int) {
		for digits := range strings.FieldsFuncSeq(value.Text(), func(r rune) bool { return r < '0' || r > '9' }) {
			number, _ := strconv.Atoi(digits)
			parsed = append(parsed, number)
		}
		return parsed
	}
	first, second := numbers(a), numbers(b)
	return len(second) > 0 && slices.Compare(first, second) > 0
}

// reportUnproven says that a difference may be only one of spelling, and that it is left as it is.
func (p *planner) reportUnproven(reason, fix string) {
	p.report(Info, codes.Unproven, p.path, reason+" It is not known whether the two mean the same, so the value is left as it is.", fix)
}

// isDefault reports whether value is the one that the place has when it is unset.
func isDefault(n *schema.Node, value document.Value) bool {
	return !n.Is(schema.Verbatim) && isValue(n, n.Default(), value)
}

// readsAsUnset reports whether a current value is what reads show for a place that is not set.
func readsAsUnset(n *schema.Node, value document.Value) bool {
	return isDefault(n, value) || isValue(n, n.ShownDefault(), value) || isBlank(n, value)
}

func isValue(n *schema.Node, known, value document.Value) bool {
	return known.IsSet() && document.Equal(n.Coerce(known), n.Coerce(value))
}

// isBlank reports whether a value is empty in a way that says nothing.
// An empty object is not, unless it is a map: many stand for a choice, as in {"Block": {}}.
func isBlank(n *schema.Node, value document.Value) bool {
	switch value.Kind() {
	case document.Array:
		return holdsNoValue(value)
	case document.Object:
		isNoChoice := n.IsMap() || n.Is(schema.Tags|schema.Whole|schema.Verbatim)
		return value.IsEmpty() && isNoChoice
	default:
		return value.IsEmpty() && !n.Is(schema.Verbatim|schema.WriteOnly|schema.Entry)
	}
}

// holdsNoValue reports whether a value is empty, or is a list of nothing but nulls.
func holdsNoValue(value document.Value) bool {
	if value.Kind() != document.Array {
		return value.IsEmpty()
	}
	return !slices.ContainsFunc(value.Members(), func(item document.Member) bool { return item.Value.IsSet() })
}

// saysNothing reports whether a declared value is met by a read that lacks it.
// Services leave out "", false and {}, so these are met if they were declared before, and so were sent.
// Nor is spelling out a false any reason for a replacement.
func (p *planner) saysNothing(n *schema.Node, v sides) bool {
	mayBeLeftOut := v.desired.IsEmpty() || v.desired.IsFalse()
	isTheOnlyChoice := v.desired.Kind() == document.Object && len(p.path) > 1 && p.parent.Len() == 1
	switch {
	case v.desired.IsContainer() && isBlank(n, v.desired):
		return true
	case !mayBeLeftOut || isTheOnlyChoice || n.Is(schema.Verbatim|schema.Entry) || n.Default().IsSet():
		return false
	case v.desired.IsFalse() && n.Is(schema.CreateOnly) && !v.prior.IsSet():
		return true
	}
	return p.isAsBefore(v)
}
