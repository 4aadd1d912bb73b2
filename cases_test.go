package ccpatch_test

import (
	"fmt"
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
			read := schema.Of(s).Root().Without(must(document.Parse(patched(c.Live, plan.Patch))), schema.WriteOnly).JSON()
			if findings := must(plan.Verify(s, read, ccpatch.Hydration{})); len(findings) > 0 {
				t.Errorf("%s does not verify: %v", c.Name, findings)
			}
			again := must(ccpatch.PlanUpdate(s, ccpatch.Request{Live: read, Prior: c.Desired, Desired: c.Desired, OnlyChanges: c.OnlyChanges}))
			// WAF returns both spellings of a search string, although the patch can send only one.
			if again.Action != ccpatch.ActionNone && !strings.Contains(fmt.Sprint(again.Changes), "SearchStringBase64") {
				t.Errorf("%s does not converge: %v", c.Name, again.Changes)
			}
		}
	}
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
