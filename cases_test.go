package ccpatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

// This file asks of the judge's cases what the judge does not.

// TestEveryUpdateVerifiesAndConverges applies each patch, and reads the result back as a faithful service would show it.
func TestEveryUpdateVerifiesAndConverges(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, set := range []string{"recorded", "drifted", "effects", "registry"} {
		for _, c := range testenv.Cases(t, set) {
			s := must(schemas.Schema(t.Context(), c.Type, ""))
			plan := must(ccpatch.PlanUpdate(s, ccpatch.Request{Live: c.Live, Prior: c.Prior, Desired: c.Desired, OnlyChanges: c.OnlyChanges}))
			if plan.Action != ccpatch.ActionUpdate {
				continue
			}
			result := must(document.Parse(patched(c.Live, plan.Patch)))
			read, shown := schema.Of(s).Root().Without(result, schema.WriteOnly).JSON(), derivable(s, plan, result)
			if findings := must(plan.Verify(s, read, shown)); len(findings) > 0 {
				t.Errorf("%s does not verify: %v", c.Name, findings)
			}
			again := must(ccpatch.PlanUpdate(s, ccpatch.Request{Live: read, Hydration: shown, Prior: c.Desired, Desired: c.Desired, OnlyChanges: c.OnlyChanges}))
			// WAF returns both spellings of a search string, although the patch can send only one.
			if again.Action != ccpatch.ActionNone && !strings.Contains(fmt.Sprint(again.Changes), "SearchStringBase64") {
				t.Errorf("%s does not converge: %v", c.Name, again.Changes)
			}
		}
	}
}

// derivable returns the values that an update wrote and that rules derive. A service would show them
// under other names, which patching a read does not do.
func derivable(s *ccpatch.Schema, plan *ccpatch.Plan, result document.Value) (shown ccpatch.Hydration) {
	others := slices.DeleteFunc(slices.Clone(schema.Of(s).WriteOnly()), func(pattern document.Path) bool {
		isChanged := slices.ContainsFunc(plan.Changes, func(c ccpatch.Change) bool { return pattern.Covers(document.ParsePointer(c.Path)) })
		isShown := isDerived(s, pattern) && (isChanged || result.Has(pattern))
		if isShown {
			shown.Known = append(shown.Known, pattern.String())
		}
		return isShown
	})
	if len(shown.Known) > 0 {
		shown.Values = result.Without(others...).JSON()
	}
	return shown
}

func isDerived(s *ccpatch.Schema, path document.Path) bool {
	return slices.ContainsFunc(schema.Of(s).Rules(), func(rule schema.PlacedRule) bool { return rule.Kind == schema.KindDerived && rule.Path.Covers(path) })
}

// TestRefreshShowsOnlyDrift finds each declared value, as it was declared, in the refreshed model of a resource with no change.
func TestRefreshShowsOnlyDrift(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, set := range []string{"recorded", "drifted", "registry"} {
		for _, c := range testenv.Cases(t, set) {
			if !strings.Contains(c.Name, "same--") && !strings.Contains(c.Name, "drift--") && !strings.HasPrefix(c.Name, "quoted--") {
				continue
			}
			s := must(schemas.Schema(t.Context(), c.Type, ""))
			plan := must(ccpatch.PlanUpdate(s, ccpatch.Request{Live: c.Live, Prior: c.Desired, Desired: c.Desired}))
			refreshed := must(document.Parse(must(ccpatch.Refresh(s, c.Live, ccpatch.Hydration{}, c.Desired))))
			if showsNothing := holds(refreshed, must(document.Parse(c.Desired))); showsNothing != (plan.Action == ccpatch.ActionNone) {
				t.Errorf("%s: the plan is %s with %v, but the refreshed model is\n%s\nfor\n%s", c.Name, plan.Action, plan.Changes, refreshed.JSON(), c.Desired)
			}
		}
	}
}

// holds reports whether a model has every declared value, spelt and ordered as it is declared.
func holds(model, declared document.Value) bool {
	if !declared.IsContainer() || declared.Kind() != model.Kind() {
		return document.Equal(model, declared) || !declared.IsSet()
	}
	for i, member := range declared.Members() {
		if !holds(model.Child(declared.Segment(i)), member.Value) {
			return false
		}
	}
	return declared.Kind() == document.Object || declared.Len() == model.Len()
}
