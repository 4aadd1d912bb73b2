package live

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/lambda"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

var thumbnails = Resource{Type: "AWS::Lambda::Function", Identifier: "thumbnails"}

func valueAt(model []byte, pointer string) string {
	return string(must(document.Parse(model)).At(document.ParsePointer(pointer)).JSON())
}

func TestRefresh(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	const tags = `[{"ResourceType":"launch-template","Tags":[{"Key":"team","Value":"storefront"},{"Key":"env","Value":"production"}]}]`
	declared := []byte(`{"LaunchTemplateData":{"InstanceType":"t3.micro"},"TagSpecifications":` + tags + `}`)
	refreshed := must(client.Refresh(t.Context(), web, declared))
	for pointer, want := range map[string]string{"/LaunchTemplateData/InstanceType": `"t3.large"`, "/TagSpecifications": tags, "/LatestVersionNumber": `"3"`} {
		if got := valueAt(refreshed.Model, pointer); got != want || len(refreshed.Findings) > 0 {
			t.Errorf("%s is %s, want %s; findings %v", pointer, got, want, refreshed.Findings)
		}
	}
	if imported := must(client.Refresh(t.Context(), web, nil)); valueAt(imported.Model, "/TagSpecifications/0/Tags/0/Key") != `"env"` {
		t.Errorf("an import gives %s", imported.Model)
	}

	box.Deny("ec2:*")
	refreshed = must(client.Refresh(t.Context(), web, declared))
	if valueAt(refreshed.Model, "/LaunchTemplateData/InstanceType") != `"t3.micro"` || !strings.Contains(fmt.Sprint(refreshed.Findings), "ec2:DescribeLaunchTemplate") {
		t.Errorf("a denied read gives %s and %v", refreshed.Model, refreshed.Findings)
	}
	if _, err := client.Refresh(t.Context(), Resource{Type: jobs.Type, Identifier: "gone"}, nil); !errors.Is(err, ErrNoResource) {
		t.Error(err)
	}
}

func TestRefreshReadsOnlyWhatItCanShow(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	client.Hydrator = lambda.New(box.Config())
	for declared, calls := range map[string]int{`{"MemorySize":128}`: 0, `{"SnapStart":{"ApplyOn":"None"}}`: 1, `{}`: 1} {
		box.ResetCalls()
		must(client.Refresh(t.Context(), thumbnails, []byte(declared)))
		if got := box.Count(sandbox.Lambda, ""); got != calls {
			t.Errorf("%s: %d calls to Lambda, want %d", declared, got, calls)
		}
	}
}

func TestPreviewReadsNoResource(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	state := must(client.Refresh(t.Context(), web, nil)).Model
	box.ResetCalls()
	request := ccpatch.Request{Prior: state, Desired: state, OnlyChanges: true, Unknown: []string{"/LaunchTemplateData/ImageId"}}
	if plan := must(client.Preview(t.Context(), web, request)); fmt.Sprint(plan.Recomputed) != "[/LatestVersionNumber]" || len(box.Calls()) > 0 {
		t.Errorf("%v recomputes %v after the calls %v", plan, plan.Recomputed, box.Calls())
	}
	if _, err := client.Preview(t.Context(), web, ccpatch.Request{Desired: state}); err == nil {
		t.Error("a preview with no state was accepted")
	}
}

func TestAPreviewAndThePlanAgreeOnReplacement(t *testing.T) {
	client, _, _ := start(t, sandbox.Options{})
	orders := Resource{Type: "AWS::RDS::DBInstance", Identifier: "orders"}
	// SourceRegion is create-only and write-only. A state that has the password was not imported, so there it is new.
	for declared, want := range map[string]ccpatch.Action{`{}`: ccpatch.ActionNone, `{"MasterUserPassword": "p"}`: ccpatch.ActionReplace} {
		state := must(client.Refresh(t.Context(), orders, []byte(declared))).Model
		desired := must(document.Parse(state)).With("SourceRegion", document.NewString("eu-west-1")).JSON()
		request := ccpatch.Request{Prior: state, Desired: desired, OnlyChanges: true}
		preview, planned := must(client.Preview(t.Context(), orders, request)), must(client.Plan(t.Context(), orders, request))
		if preview.Action != want || planned.Action != want {
			t.Errorf("%s: the preview is %v, and the plan is %v", declared, preview, planned.Plan)
		}
	}
}

// BenchmarkProvider times a provider's three calls on a template with few disks and with many.
func BenchmarkProvider(b *testing.B) {
	for _, disks := range []int{2, 200} {
		client, box, _ := start(b, sandbox.Options{})
		mappings := make([]string, disks)
		for i := range mappings {
			mappings[i] = fmt.Sprintf(`{"DeviceName": "/dev/xvd%d", "Ebs": {"VolumeSize": 20, "Encrypted": true}}`, i)
		}
		declared := `{"LaunchTemplateData": {"InstanceType": "t3.micro", "BlockDeviceMappings": [` + strings.Join(mappings, ",") + `]}}`
		template := Resource{Type: web.Type, Identifier: must(box.Put(web.Type, declared))}
		state := must(client.Refresh(b.Context(), template, []byte(declared))).Model
		request := ccpatch.Request{Prior: state, Desired: []byte(strings.Replace(string(state), "t3.micro", "t3.large", 1)), OnlyChanges: true}
		run := func(name string, call func()) {
			b.Run(fmt.Sprintf("%s/%d disks", name, disks), func(b *testing.B) {
				box.ResetCalls()
				for b.Loop() {
					call()
				}
				b.ReportMetric(float64(len(box.Calls()))/float64(b.N), "calls/op")
			})
		}
		run("Refresh", func() { must(client.Refresh(b.Context(), template, state)) })
		run("Preview", func() { must(client.Preview(b.Context(), template, request)) })
		run("Plan", func() { must(client.Plan(b.Context(), template, request)) })
	}
}
