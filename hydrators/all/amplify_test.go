package all_test

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func branchWithPassword(enabled string) []byte {
	return []byte(`{"AppId": "d1", "BranchName": "main", "BasicAuthConfig": {"EnableBasicAuth": ` + enabled + `, "Username": "guest", "Password": "declared-password"}}`)
}

func TestAnAmplifyPasswordThatWasTurnedOffIsSentAgain(t *testing.T) {
	c := caseNamed(t, "amplify-branch")
	w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
	declared := branchWithPassword("true")
	planned := w.plan(ccpatch.Request{Prior: declared, Desired: declared}, ccpatch.ActionUpdate)
	if patch := planned.Patch.Document(); !strings.Contains(patch, "guest") || !strings.Contains(patch, "declared-password") {
		t.Errorf("got %s", patch)
	}
}

// The schema requires the credentials even then, and they never read back.
func TestTurningAnAmplifyPasswordOffIsVerified(t *testing.T) {
	schemas, on, off := schemasAt(t, outlinesDir), caseNamed(t, "amplify-branch-password"), caseNamed(t, "amplify-branch")
	w := newWorld(t, on, schemas, newFixture(t, on).cfg)
	planned := w.plan(ccpatch.Request{Prior: branchWithPassword("true"), Desired: branchWithPassword("false")}, ccpatch.ActionUpdate)
	w = newWorld(t, off, schemas, newFixture(t, off).cfg)
	after, err := w.client.Get(t.Context(), w.resource)
	must(t, err)
	if findings, err := planned.Verify(after.Schema, after.Live, after.Hydration); err != nil || len(findings) > 0 {
		t.Errorf("got %v, %v", findings, err)
	}
}
