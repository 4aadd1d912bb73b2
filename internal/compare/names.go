package compare

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file tells whether two texts name one AWS resource: a name and an ARN, or a KMS alias and a key.

// arn holds the parts of an Amazon Resource Name. The SDK can parse one too, but the planner links no SDK.
type arn struct{ service, region, account, resource string }

func parseARN(text string) (arn, bool) {
	const fields = 6
	if !strings.HasPrefix(text, "arn:") {
		return arn{}, false
	}
	parts := strings.SplitN(text, ":", fields)
	if len(parts) < fields {
		return arn{}, false
	}
	return arn{service: parts[2], region: parts[3], account: parts[4], resource: parts[5]}, true
}

// hasName reports whether name is what follows the resource type. An IAM name may also follow a path, and an ECS name its cluster.
func (a arn) hasName(name string) bool {
	afterType := a.resource[strings.IndexAny(a.resource, ":/")+1:]
	afterPath := (a.service == "iam" || a.service == "ecs") && strings.HasSuffix(a.resource, "/"+name)
	return a.resource == name || afterType == name || afterPath
}

// kind returns the service and the type of resource, as in iam:role. An ARN such as a topic's has no type.
func (a arn) kind() string {
	return a.service + ":" + a.resource[:max(strings.IndexAny(a.resource, ":/"), 0)]
}

func (a arn) isKey() bool { return a.kind() == "kms:key" }

func isAlias(text string) bool {
	parsed, _ := parseARN(text)
	if parsed.service == "kms" {
		text = parsed.resource
	}
	return strings.HasPrefix(text, "alias/")
}

// keyID matches the two forms that KMS gives to a key's id.
var keyID = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|mrk-[0-9a-f]{32})$`)
})

// isKey reports whether a text is the ARN or the id of a KMS key.
func isKey(text string) bool {
	parsed, _ := parseARN(text)
	return parsed.isKey() || keyID().MatchString(text)
}

// isAliasAgainstKey reports whether only KMS can tell if two texts name one key.
func isAliasAgainstKey(a, b string) bool {
	if isAlias(a) {
		return isKey(b)
	}
	return isAlias(b) && isKey(a)
}

// compareNames compares two texts that may name one resource. A bare name can stand for
// resources of several services, so only a rule for the place proves that it stands for the ARN's.
func (p *Place) compareNames(have, want string) Reason {
	if isAliasAgainstKey(have, want) {
		return p.compareKeys(have, want)
	}
	full, isARN := parseARN(have)
	name := want
	if !isARN {
		full, isARN = parseARN(want)
		name = have
	}
	if !isARN || name == "" || !full.hasName(name) {
		return NoReason
	}
	account, region := p.comparer.location()
	inOtherAccount := full.account != "" && account != "" && full.account != account
	inOtherRegion := full.region != "" && region != "" && full.region != region
	isPlaceKnown := (full.account == "" || account != "") && (full.region == "" || region != "")
	namesKind := func(rule *schema.Rule) bool { return rule.Kind == schema.KindNames && rule.Value.Text() == full.kind() }
	switch {
	case inOtherAccount || inOtherRegion || full.account == "aws":
		return NoReason
	case full.isKey():
		// A key's id is random, so nothing else has the same.
		return Respelt
	case p.Node.Rule(schema.KindNames) == nil:
		return NameOrARN
	case !slices.ContainsFunc(p.Node.Rules(), namesKind):
		return NoReason
	case !isPlaceKnown:
		return UnknownAccount
	}
	return Respelt
}

// compareKeys compares a KMS alias with a key, which takes a look-up of the alias.
func (p *Place) compareKeys(alias, key string) Reason {
	if !isAlias(alias) {
		alias, key = key, alias
	}
	switch target, lookedUp := p.comparer.Aliases[alias]; {
	case !lookedUp:
		return Alias
	case target == key || strings.HasSuffix(target, ":key/"+key):
		return Respelt
	}
	return NoReason
}
