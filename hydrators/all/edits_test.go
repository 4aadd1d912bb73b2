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
	"github.com/ccpatch/ccpatch/internal/document"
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

// The declaration is as it was before, so only the service's reply can show that the resource differs.
func TestRebuiltValuesShowDrift(t *testing.T) {
	for _, drift := range []struct{ name, pointer, declared string }{
		{"s3-bucket-public-read", "/AccessControl", `"Private"`},
		{"s3-bucket-private", "/AccessControl", `"PublicRead"`},
		{"apigatewayv2-api-quick", "/Target", `"https://example.com"`},
		{"apigatewayv2-api-quick", "/RouteKey", `"$default"`},
		{"apprunner-service", "/AutoScalingConfigurationArn", `"arn:aws:apprunner:us-east-1:123456789012:autoscalingconfiguration/busy/2"`},
		{"mq-configuration", "/Data", `"YSA9IDEK"`},
		{"ec2-capacityreservation", "/UnusedReservationBillingOwnerId", `"111122223333"`},
		{"elasticache-global", "/CacheNodeType", `"cache.r7g.xlarge"`},
	} {
		t.Run(drift.name+drift.pointer, func(t *testing.T) {
			c := caseNamed(t, drift.name)
			w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
			declared := parse(t, c.model).WithAt(document.ParsePointer(drift.pointer), parse(t, drift.declared)).JSON()
			planned := w.plan(ccpatch.Request{Prior: declared, Desired: declared}, ccpatch.ActionUpdate)
			if len(planned.Changes) != 1 || planned.Changes[0].Path != drift.pointer {
				t.Errorf("got changes at %v", planned.Changes)
			}
		})
	}
}

func TestEditsBesideRebuiltValues(t *testing.T) {
	for _, edit := range []struct {
		name, path, value, property string
		sent                        bool
	}{
		{"ec2-routeserver", "PersistRoutes", "disable", "PersistRoutesDuration", false},
		// Any XML may be what the service rewrote, but an edit is still sent.
		{"mq-configuration-xml", "Data", "PGJyb2tlci8+", "PGJyb2tlci8+", true},
	} {
		t.Run(edit.name, func(t *testing.T) {
			c := caseNamed(t, edit.name)
			w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
			planned := w.plan(ccpatch.Request{Edits: []ccpatch.Edit{{Path: edit.path, Value: edit.value}}}, ccpatch.ActionUpdate)
			if patch := planned.Patch.Document(); strings.Contains(patch, edit.property) != edit.sent {
				t.Errorf("got %s", patch)
			}
		})
	}
}

func TestAMicroVMImageIsNotRebuiltDuringAnUpdate(t *testing.T) {
	c := caseNamed(t, "lambda-microvmimage")
	c.model, c.replies = strings.Replace(c.model, `"UPDATED"`, `"UPDATING"`, 1), nil
	w := newWorld(t, c, schemasAt(t, outlinesDir), newFixture(t, c).cfg)
	path, value, _ := strings.Cut(c.Set, "=")
	w.plan(ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}, ccpatch.ActionBlocked)
}
