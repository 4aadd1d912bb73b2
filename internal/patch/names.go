package patch

import (
	"cmp"
	"strings"

	"github.com/ccpatch/ccpatch/internal/document"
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

// hasName reports whether name is what follows the resource type. An IAM name may also follow a path.
func (a arn) hasName(name string) bool {
	afterType := a.resource[strings.IndexAny(a.resource, ":/")+1:]
	afterPath := a.service == "iam" && strings.HasSuffix(a.resource, "/"+name)
	return a.resource == name || afterType == name || afterPath
}

func (a arn) isKey() bool { return a.service == "kms" && strings.HasPrefix(a.resource, "key/") }

func isAlias(text string) bool {
	parsed, _ := parseARN(text)
	if parsed.service == "kms" {
		text = parsed.resource
	}
	return strings.HasPrefix(text, "alias/")
}

// isKey reports whether a text is the ARN or the id of a KMS key.
func isKey(text string) bool {
	const uuid = "11111111-2222-3333-4444-555555555555"
	parsed, _ := parseARN(text)
	looksLikeUUID := len(text) == len(uuid) && strings.Count(text, "-") == strings.Count(uuid, "-")
	return parsed.isKey() || looksLikeUUID || strings.HasPrefix(text, "mrk-")
}

// isAliasAgainstKey reports whether only KMS can tell if two texts name one key.
func isAliasAgainstKey(a, b string) bool {
	if isAlias(a) {
		return isKey(b)
	}
	return isAlias(b) && isKey(a)
}

// sameResource reports whether the current text can stay in place of a declared one that may name the same resource.
func (p *planner) sameResource(n *schema.Node, have string, v sides) bool {
	want := v.desired.Text()
	if isAliasAgainstKey(have, want) {
		return p.sameKey(n, have, v)
	}
	full, isARN := parseARN(have)
	name := want
	if !isARN {
		full, isARN = parseARN(want)
		name = have
	}
	if !isARN || name == "" || !full.hasName(name) {
		return false
	}
	account, region := p.location()
	inOtherAccount := full.account != "" && account != "" && full.account != account
	inOtherRegion := full.region != "" && region != "" && full.region != region
	accountIsSettled, regionIsSettled := full.account == "" || account != "", full.region == "" || region != ""
	switch {
	case inOtherAccount || inOtherRegion || full.account == "aws":
		return false
	case accountIsSettled && regionIsSettled, full.isKey(), p.verifying:
		// A key's id is random, so no other account has the same.
		return true
	case p.isAsBefore(v) || n.Is(schema.CreateOnly):
		p.reportUnproven("One of the declared value and the resource's is a name, and the other is an ARN with that name. The resource's own account is not known.", "")
		return true
	}
	return false
}

// location returns the resource's account and region: from its own ARN or, failing that, from the request.
func (p *planner) location() (account, region string) {
	for _, path := range p.Schema.ReadOnly() {
		own, isARN := parseARN(p.Live.At(path).Text())
		if isARN && len(path) == 1 && own.account != "aws" {
			account, region = cmp.Or(account, own.account), cmp.Or(region, own.region)
		}
	}
	return cmp.Or(account, p.Account), cmp.Or(region, p.Region)
}

// sameKey compares a KMS alias with a key. Unless the alias has been looked up, it is sent only if the user may have changed it.
func (p *planner) sameKey(n *schema.Node, have string, v sides) bool {
	alias, key := v.desired.Text(), have
	if !isAlias(alias) {
		alias, key = key, alias
	}
	if target, lookedUp := p.Aliases[alias]; lookedUp {
		return target == key || strings.HasSuffix(target, ":key/"+key)
	}
	p.unproven = append(p.unproven, Unproven{Path: p.path.String(), Declared: v.desired.Text(), Live: have})
	wouldForceReplacement := n.Is(schema.CreateOnly) && !p.isEdited(v)
	if !p.isAsBefore(v) && !wouldForceReplacement && !p.verifying {
		return false
	}
	p.reportUnproven("One of the declared value and the resource's is a KMS alias, and the other is a key.", "Plan with permission to call kms:DescribeKey and kms:ListAliases, which settle it.")
	return true
}

// comparesAliasWithKey reports whether a place is one that no propertyTransform can settle. Some take any key for any alias.
func comparesAliasWithKey(v sides) bool {
	return v.desired.Kind() == document.String && isAliasAgainstKey(v.current.Text(), v.desired.Text())
}
