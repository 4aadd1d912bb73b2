package all_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

func caseNamed(t *testing.T, name string) *testCase {
	cases := loadCases(t)
	return cases[slices.IndexFunc(cases, func(c *testCase) bool { return c.name == name })]
}

// DMS fills ExtraConnectionAttributes from the engine's settings, so the rebuilt text would put the old bucket back.
func TestDMSAttributesAreNotSentBesideAChangedSetting(t *testing.T) {
	c := caseNamed(t, "dms-endpoint")
	w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
	planned := w.plan(ccpatch.Request{Edits: []ccpatch.Edit{{Path: "RedshiftSettings.BucketName", Value: "other"}}}, ccpatch.ActionUpdate)
	if patch := planned.Patch.Document(); strings.Contains(patch, "ExtraConnectionAttributes") || !strings.Contains(patch, "TruncateColumns") {
		t.Errorf("got %s", patch)
	}
	// Afterwards DMS has filled the text in afresh, which is no failure.
	c.replies[0].Data = []byte(strings.ReplaceAll(string(c.replies[0].Data), "token=hunter2;", "token=hunter2;bucketName=other;"))
	live := parse(t, string(planned.State.Live)).WithAt([]string{"RedshiftSettings", "BucketName"}, parse(t, `"other"`)).JSON()
	after, err := w.client.Get(t.Context(), w.resource)
	must(t, err)
	findings, err := planned.Verify(after.Schema, live, after.Hydration)
	if err != nil || len(findings) > 0 {
		t.Errorf("got %v, %v", findings, err)
	}
}

func TestADomainListLongerThanOneCallIsAWarning(t *testing.T) {
	for _, count := range []int{1000, 1001} {
		domains := make([]string, count)
		for i := range domains {
			domains[i] = fmt.Sprintf("host%d.example.com.", i)
		}
		reply, err := json.Marshal(map[string][]string{"Domains": domains})
		must(t, err)
		c := caseNamed(t, "route53resolver-domainlist")
		c.replies = []txtar.File{{Name: "reply ListFirewallDomains", Data: reply}}
		w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
		path, value, _ := strings.Cut(c.Set, "=")
		planned := w.plan(ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}, ccpatch.ActionUpdate)
		warns := slices.ContainsFunc(planned.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.Caution })
		if warns != (count > 1000) {
			t.Errorf("%d domains: %v", count, planned.Findings)
		}
	}
}
