package patch

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// sameScalar reports whether the current scalar means what the declared one does.
func (p *planner) sameScalar(n *schema.Node, current document.Value, v sides) bool {
	have, want := current.Text(), v.desired.Text()
	switch {
	case have == want:
		return true
	case current.Kind() == document.Number || v.desired.Kind() == document.Number:
		a, _ := document.ParseNumber(have)
		b, _ := document.ParseNumber(want)
		return a.Exists() && document.Equal(a, b)
	case p.literal(n):
		return false
	case n.Is(schema.Hostname):
		return strings.EqualFold(strings.TrimSuffix(have, "."), strings.TrimSuffix(want, "."))
	case n.Is(schema.Caseless) && strings.EqualFold(have, want), n.Is(schema.VersionPrefix) && strings.HasPrefix(have, want+"."):
		return true
	case n.Is(schema.FreeText) || n.Sensitive():
		return false
	case sameInstant(have, want) || sameRate(have, want):
		return true
	case n.Is(schema.Verbatim) || p.againstPrior:
		return false
	case strings.EqualFold(have, want) && len(n.Enum()) > 0:
		return !slices.Contains(n.Enum(), have) || !slices.Contains(n.Enum(), want)
	case namesResource(want, have) && !v.prior.IsSet():
		return true
	case (v.settled() || n.Is(schema.CreateOnly) && len(p.path) == 1 && !v.prior.IsSet() && p.Desired.Exists()) && isRespelling(have, want):
		// An imported resource has no prior, and its spelling is no reason to replace it.
		p.report(Info, codes.Respelt, p.path, "reads back in what is taken to be the service's spelling of the declared value", "")
		return true
	}
	return false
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
	period := func(schedule string) (period time.Duration) {
		inside, isRate := strings.CutPrefix(schedule, "rate(")
		digits, unit, _ := strings.Cut(strings.TrimSuffix(inside, ")"), " ")
		if count, err := strconv.ParseInt(digits, 10, 16); isRate && err == nil {
			period = time.Duration(count) * rateUnits[strings.TrimSuffix(unit, "s")]
		}
		return period
	}
	return period(a) > 0 && period(a) == period(b)
}

var rateUnits = map[string]time.Duration{"minute": time.Minute, "hour": time.Hour, "day": 24 * time.Hour}

// isRespelling reports whether have is what a service makes of want when it folds
// case, trims or completes it, swaps a name and its ARN, or resolves a key's alias.
func isRespelling(have, want string) bool {
	const endings = " \t\r\n."
	trimmed := strings.TrimRight(want, endings)
	switch strings.TrimRight(have, endings) {
	case trimmed, strings.ToLower(trimmed), strings.ToUpper(trimmed):
		return true
	}
	isAlias := strings.HasPrefix(want, "alias/") || strings.Contains(want, ":alias/")
	isKey := strings.Contains(have, ":kms:") && strings.Contains(have, ":key/")
	return namesResource(want, have) || namesResource(have, want) || isAlias && isKey
}

// namesResource reports whether name is what follows the resource type in an ARN.
func namesResource(name, arn string) bool {
	const fields = 6
	if name == "" || !strings.HasPrefix(arn, "arn:") || !strings.HasSuffix(arn, name) {
		return false
	}
	parts := strings.SplitN(arn, ":", fields)
	resource := parts[len(parts)-1]
	return len(parts) == fields && (resource == name || resource[strings.IndexAny(resource, ":/")+1:] == name ||
		parts[2] == "iam" && strings.HasSuffix(resource, "/"+name))
}

// isDefault reports whether value is the one that the place has when it is unset.
func isDefault(n *schema.Node, value document.Value) bool {
	return n.Default().IsSet() && !n.Is(schema.Verbatim) && document.Equal(n.Coerce(n.Default()), n.Coerce(value))
}

// isBlank reports whether a value is how reads show that nothing is set.
// An empty object is not, unless it is a map: many stand for a choice, as in {"Block": {}}.
func isBlank(n *schema.Node, value document.Value) bool {
	switch value.Kind() {
	case document.Array:
		return value.IsEmpty()
	case document.Object:
		return value.IsEmpty() && (n.IsMap() || n.Is(schema.Tags|schema.Whole|schema.Verbatim))
	default:
		return value.IsEmpty() && !n.Is(schema.Verbatim|schema.WriteOnly|schema.Entry)
	}
}

// saysNothing reports whether a declared value is met by a read that lacks it.
// Services leave out "", false and {}, so these are met if they were declared before, and so were sent.
// Nor is spelling out a false any reason for a replacement.
func (p *planner) saysNothing(n *schema.Node, v sides) bool {
	switch {
	case v.desired.IsContainer() && isBlank(n, v.desired):
		return true
	case !v.desired.IsEmpty() && !v.desired.IsFalse() || n.Is(schema.Verbatim|schema.Entry) || n.Default().IsSet():
		return false
	case v.desired.Kind() == document.Object && len(p.path) > 1 && p.declaredParent().Len() == 1:
		return false
	}
	return v.settled() || v.desired.IsFalse() && n.Is(schema.CreateOnly) && !v.prior.IsSet()
}
