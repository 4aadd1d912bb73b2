package awsnative

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func inputs(name, version string) Properties {
	return Properties{"AutoScalingGroupName": name, "MaxSize": 4, "LaunchTemplate": Properties{"LaunchTemplateId": sandbox.ExampleWebID, "Version": version}}
}

func TestMoveAGroup(t *testing.T) {
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	client := live.New(box.Config(), registry.New(box.Config(), registry.Options{}), nil)
	state, err := client.Read(t.Context(), live.Resource{Type: sandbox.GroupType, Identifier: "web"})
	change := &Change{OldInputs: inputs("web", "3")}
	if err != nil || json.Unmarshal(state.Live, &change.Outputs) != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		inputs         Properties
		computed, want string
	}{
		{inputs("web", "3"), "", "false [] <nil>"},
		{inputs("web", "3"), "LaunchTemplate.Version", "true [] <nil>"},
		{inputs("api", "3"), "", "true [/AutoScalingGroupName] <nil>"},
	} {
		change.NewInputs, change.Computed = c.inputs, strings.Fields(c.computed)
		if got := fmt.Sprint(Diff(state.Schema, change)); got != c.want {
			t.Errorf("Diff(%v, %q) = %s, want %s", c.inputs, c.computed, got, c.want)
		}
	}

	change.NewInputs = inputs("web", "2")
	operations, err := CalculatePatch(state.Schema, change)
	if err != nil {
		t.Fatal(err)
	}
	patch, _ := json.Marshal(operations)
	_, err = client.CloudControl.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
		TypeName: &state.Type, Identifier: &state.Identifier, PatchDocument: aws.String(string(patch)),
	})
	if model, _ := box.Model(sandbox.GroupType, "web"); err != nil || !strings.Contains(model, `"Version":"2"`) {
		t.Errorf("%s gave %s, %v", patch, model, err)
	}
}
