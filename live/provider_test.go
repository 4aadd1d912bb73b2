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
