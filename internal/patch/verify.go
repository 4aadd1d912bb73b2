package patch

import (
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// verifier reads the comparison of a new read with the resource before and after the update.
// What the update changed is then what that comparison calls added, edited or removed.
type verifier struct {
	read *compare.Resource
	// removed holds the patterns of the plan's own removals. Any others are repairs, which a read may undo.
	removed map[string]bool
	// needsProof says that the update may never have been sent, so that only the planned value shows a change.
	needsProof bool
	findings   finding.List
}

// Verify compares the read made after an update with the plan. It returns a finding for each change that
// did not land, each write-only value that did not survive, and each change that the read cannot confirm.
func (plan *Plan) Verify(after compare.Resource) finding.List { return plan.verify(after, false) }

func (plan *Plan) verify(read compare.Resource, needsProof bool) finding.List {
	after := plan.asRead(read)
	v := verifier{read: after, removed: map[string]bool{}, needsProof: needsProof}
	var changed *document.PathSet
	for _, change := range plan.Changes {
		if change.Implied {
			continue
		}
		pattern := change.Path.Pattern()
		if changed = changed.With(pattern); !change.After.Exists() {
			v.removed[pattern.String()] = true
		}
	}
	v.verify(compare.Models(compare.Input{Resource: after, Current: after.Current(), Prior: plan.Current, Desired: plan.Target, HasPrior: true}), changed)
	return v.findings
}

// verify checks one place. Changed is what the plan changes at and under it.
func (v *verifier) verify(p *compare.Place, changed *document.PathSet) {
	n := p.Node
	wasChanged := changed != nil && p.Intent != compare.AsBefore
	standsStill := p.Current.IsSet() && document.Equal(p.Current, p.Prior)
	isUnread := p.IsUnreadable() || n.Is(schema.OutermostWriteOnly) && !v.read.WasRead(p.Path())
	mustSurvive := n.Holds(schema.WriteOnly) && !v.needsProof
	switch {
	case p.Owner == compare.AWS || isUnread || !wasChanged && !mustSurvive:
	case !p.Desired.IsSet() && v.survives(p):
		v.reportMissed(p)
	case !p.Desired.IsSet():
		// The plan may have removed the parts one by one.
		if len(p.Parts) > 0 && p.Current.IsSet() && !changed.IsAll() {
			v.verifyParts(p, changed)
		}
	case n.Rule(schema.KindMoves) != nil && p.Current.IsSet() && !standsStill && !v.needsProof:
	case p.Reason == compare.ByParts:
		v.verifyParts(p, changed)
		if isReordered := p.Order == compare.Different || p.Order == compare.Unproven && standsStill; isReordered && (wasChanged || n.Is(schema.WriteOnly)) {
			v.reportMissed(p)
		}
	case !wasChanged && !n.Is(schema.WriteOnly):
	case p.Reason.OnceApplied() == compare.Different:
		v.reportMissed(p)
	case p.Reason.OnceApplied() == compare.Unproven && wasChanged:
		doubt, fix := p.Reason.Doubt()
		v.findings.Add(finding.Info, codes.Unproven, p.Path(), doubt+" So reading it back does not confirm the change.", fix)
	}
}

func (v *verifier) verifyParts(p *compare.Place, changed *document.PathSet) {
	for part := range p.All() {
		segment := document.Wildcard
		if part.Item == nil {
			segment = document.Path{part.Key}.Pattern()[0]
		}
		v.verify(part, changed.Child(segment))
	}
}

// survives reports whether the resource has a value that it should not have.
func (v *verifier) survives(p *compare.Place) bool {
	n := p.Node
	switch {
	case n.ReadsAsUnset(p.Current) && p.Item == nil, !p.Current.IsSet():
		return false
	case IsEchoed(p.Parent.Node, p.Key):
		return false
	case n.Is(schema.Verbatim) && (p.Intent == compare.Removed || !n.Is(schema.OutermostWriteOnly)):
		// The service adds nothing here.
		return true
	case p.Intent != compare.Removed:
		return false
	case p.Item != nil:
		return p.Item.Pairing != compare.ByLikeness
	}
	// Another value than before may be the service's default.
	isAsBefore := compare.Interchangeable(n, p.Current, p.Prior)
	survives := isAsBefore && !mayMeanUnset(n, p.Current)
	if v.needsProof {
		survives = isAsBefore || p.Current.IsScalar() && !mayMeanUnset(n, p.Current)
	}
	return survives && v.removed[p.Path().Pattern().String()]
}

// IsEchoed reports whether a member is one that reads add to an object, although the schema has no such property and updates go without it.
func IsEchoed(object *schema.Node, key string) bool {
	return !object.HasProperty(key) && object.Member(key).Rule(schema.KindRefused) != nil
}

func (v *verifier) reportMissed(p *compare.Place) {
	if p.Node.Is(schema.Deferred) {
		v.findings.Add(finding.Warning, codes.Pending, p.Path(), "AWS has accepted this change and will make it in the next maintenance window, so it cannot be read back yet.", "")
		return
	}
	v.findings.Add(finding.Error, codes.NotApplied, p.Path(), "The resource does not have the planned value after the update.", "Look at the resource, and plan again.")
}
