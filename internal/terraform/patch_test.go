package terraform

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

func TestPatchesOfAResizedList(t *testing.T) {
	before, _ := document.ParseString(`{"TargetGroupARNs":["a","b","c"]}`)
	after, _ := document.ParseString(`{"TargetGroupARNs":["b","d"]}`)
	const byItem = `[{"op":"remove","path":"/TargetGroupARNs/2"},{"op":"remove","path":"/TargetGroupARNs/0"},{"op":"add","path":"/TargetGroupARNs/1","value":"d"}]`
	if got := DesiredStatePatch(before, after).Document(); got != byItem {
		t.Error(got)
	}
	if got := AWSCCPatch(widgetSchema(t), before, after).Document(); got != `[{"op":"replace","path":"/TargetGroupARNs","value":["b","d"]}]` {
		t.Error(got)
	}
}

// operations returns a patch in a form that does not depend on the order of its operations, which varies in awscc.
func operations(patch string) string {
	parsed, _ := document.ParseString(patch)
	var texts []string
	for _, op := range parsed.Items() {
		texts = append(texts, string(op.JSON()))
	}
	slices.Sort(texts)
	return strings.Join(texts, "\n")
}

func TestAWSCCPatchIsWhatTheProviderSent(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	files, _ := filepath.Glob(filepath.Join(testenv.Shared(t, "data", "clients", "providers"), "awscc-*", "*.plan.json"))
	compared := 0
	for _, name := range files {
		text, _ := os.ReadFile(name)
		requests, _ := os.ReadFile(filepath.Join(filepath.Dir(name), "requests.jsonl"))
		var sent []string
		for line := range strings.Lines(string(requests)) {
			sent = append(sent, operations(gjson.Get(gjson.Get(line, "body").Str, "PatchDocument").Str))
		}
		plan, err := ReadPlan(string(text), anyType)
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range plan.Changes {
			s, err := schemas.Schema(t.Context(), change.TypeName(), "")
			if err != nil {
				t.Fatal(err)
			}
			if change.Action != Update {
				continue
			}
			compared++
			got := operations(AWSCCPatch(s, change.Before.Model(s).Values, change.After.Model(s).Values).Document())
			if !slices.Contains(sent, got) {
				t.Errorf("%s: awscc never sent this for %s:\n%s", name, change.Address, got)
			}
		}
	}
	if t.Logf("%d updates", compared); compared == 0 {
		t.Error("no recorded plan has an update")
	}
}
