package e2e

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	instanceType = "/LaunchTemplateData/InstanceType"
	teamTag      = "/TagSpecifications/0/Tags/0/Value"
)

const shopTemplate = `{
	"LaunchTemplateName": "shop",
	"TagSpecifications": [{"ResourceType": "launch-template", "Tags": [{"Key": "team", "Value": "red"}]}],
	"LaunchTemplateData": {
		"ImageId": "ami-0123456789abcdef0", "InstanceType": "t3.micro",
		"BlockDeviceMappings": [{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 20, "Encrypted": true}}]
	}
}`

// newTofuWorkspace returns a workspace with a copy of a configuration.
func newTofuWorkspace(t *testing.T, configuration string) *workspace {
	t.Helper()
	w := newWorkspace(t, "tofu", sandbox.Options{})
	w.env = append(w.env, "TF_CLI_CONFIG_FILE="+w.write("tofurc", testenv.TofuSettings(t)))
	w.write("provider.tf", w.read("testdata/provider.tf"))
	w.write("main.tf", w.read(configuration))
	return w
}

func TestOpenTofu(t *testing.T) {
	w := newTofuWorkspace(t, "testdata/main.tf")
	w.write("template.json", shopTemplate)
	apply := []string{"tofu", "apply", "-auto-approve", "-no-color"}
	w.run(0, apply...)

	declared := w.parse(shopTemplate)
	w.failsAlone(apply, declared.WithAt(document.ParsePointer(instanceType), document.NewString("t3.large")))
	// The provider has saved the rejected declaration as if it had been applied. This is the remedy that exec advises.
	w.write("template.json", shopTemplate)
	w.shows(w.underExec(apply...), "The patch changes nothing")
	for _, step := range []struct{ name, pointer, value, version string }{
		{"instance type", instanceType, `"t3.large"`, "2"},
		{"tags", teamTag, `"blue"`, "2"},
		{"metadata options", "/LaunchTemplateData/MetadataOptions", `{"HttpTokens": "required", "HttpPutResponseHopLimit": 2}`, "3"},
		{"a nested field removed", "/LaunchTemplateData/BlockDeviceMappings/0/Ebs/Encrypted", "", "4"},
	} {
		value, _ := document.ParseString(step.value)
		declared = declared.WithAt(document.ParsePointer(step.pointer), value)
		w.write("template.json", string(declared.JSON()))
		w.underExec(apply...)

		template, data := w.template("shop")
		team := declared.At(document.ParsePointer(teamTag)).Text()
		if !document.Equal(data, declared.Get("LaunchTemplateData")) || !maps.Equal(template.Tags, map[string]string{"team": team}) {
			t.Errorf("%s: the template is %s with the tags %v, want %s", step.name, data.JSON(), template.Tags, declared.JSON())
		}
		used := w.model(sandbox.GroupType, "shop").Get("LaunchTemplate").Get("Version").Text()
		if latest := fmt.Sprint(len(template.Versions)); latest != step.version || used != step.version {
			t.Errorf("%s: the latest version is %s and the group is on %s, want %s", step.name, latest, used, step.version)
		}
	}
	// The state must be of use without the proxy.
	w.run(0, "tofu", "plan", "-detailed-exitcode", "-no-color")
}

// failsAlone applies a change without the proxy, and explains the log of the failure.
func (w *workspace) failsAlone(apply []string, declared document.Value) {
	w.Helper()
	env := w.env
	w.write("template.json", string(declared.JSON()))
	w.env = slices.Concat(env, []string{"TF_LOG=debug", "TF_LOG_PATH=tofu.log"})
	w.shows(w.run(1, apply...), seedError)
	w.shows(w.run(2, "cc-patch", "explain", "--log", "tofu.log"), "AWS refuses this patch", `"InstanceType": "t3.large"`)
	w.env = env
}
