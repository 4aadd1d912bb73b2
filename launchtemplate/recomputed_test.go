package launchtemplate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestAPreviewKnowsWhenTagsMakeAVersion(t *testing.T) {
	for role, want := range map[string]string{"": "[] 3", "arn:aws:iam::123456789012:role/cloud-control": "[/LatestVersionNumber] 4"} {
		check := func(err error) {
			t.Helper()
			if err != nil {
				t.Fatal(err)
			}
		}
		box, err := sandbox.New(sandbox.Options{Example: true})
		check(err)
		cfg := box.Config()
		client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
		launchtemplate.Register(client, cfg)
		web := live.Resource{Type: sandbox.TemplateType, Identifier: sandbox.ExampleWebID, RoleArn: role}
		state, err := client.Refresh(t.Context(), web, nil)
		check(err)
		request := ccpatch.Request{Prior: state.Model, Desired: []byte(strings.Replace(string(state.Model), "storefront", "core", 1)), OnlyChanges: true}
		preview, err := client.Preview(t.Context(), web, request)
		check(err)
		planned, err := client.Plan(t.Context(), web, request)
		check(err)
		_, err = client.Apply(t.Context(), planned)
		check(err)
		template, err := box.Template("web")
		check(err)
		for _, recomputed := range [][]string{preview.Recomputed, planned.Recomputed} {
			if got := fmt.Sprint(recomputed, len(template.Versions)); got != want {
				t.Errorf("role %q: got %s, want %s", role, got, want)
			}
		}
	}
}
