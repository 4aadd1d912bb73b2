package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// edit is one change to a resource of the example account, as a prior and a tool's patch of it.
type edit struct {
	name, typeName, id, prior, patch string
	// writes are the operations that it takes, and sent the paths in the patch that Cloud Control gets.
	writes, sent string
	refused      bool
}

const (
	webTags     = `{"TagSpecifications": [{"ResourceType": "launch-template", "Tags": [{"Key": "team", "Value": "storefront"}, {"Key": "env", "Value": "production"}]}]}`
	webData     = `{"LaunchTemplateData": {"InstanceType": "t3.large"}}`
	webGroup    = `{"MaxSize": "6", "LaunchTemplate": {"LaunchTemplateId": "` + sandbox.ExampleWebID + `", "Version": "3"}}`
	wholeWeb    = "/LaunchTemplateData /TagSpecifications /VersionDescription"
	movedGroup  = "/LaunchTemplate/LaunchTemplateName /LaunchTemplate/Version"
	setsVersion = `[{"op": "replace", "path": "/LaunchTemplate/Version", "value": "%d"}]`
)

var edits = []edit{
	{
		name: "a setting of a template", typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: webData,
		patch: `[{"op": "replace", "path": "/LaunchTemplateData/InstanceType", "value": "m7i.large"}]`, writes: "UpdateResource", sent: wholeWeb,
	},
	{
		name: "one field after an import", typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: `{"LaunchTemplateName": "web"}`,
		patch: `[{"op": "add", "path": "/LaunchTemplateData", "value": {"InstanceType": "m7i.large"}}]`, writes: "UpdateResource", sent: wholeWeb,
	},
	{
		name: "a tag of a template", typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: webTags,
		patch: `[{"op": "replace", "path": "/TagSpecifications/0/Tags/0/Value", "value": "blue"}]`, writes: "CreateTags",
	},
	{
		name: "the last tags of a template", typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: webTags,
		patch: `[{"op": "replace", "path": "/TagSpecifications/0/Tags", "value": []}]`, writes: "DeleteTags",
	},
	{name: "no change", typeName: sandbox.TemplateType, id: sandbox.ExampleWebID, prior: webData, patch: `[]`},
	{name: "a group's version", typeName: sandbox.GroupType, id: "web", prior: webGroup, patch: fmt.Sprintf(setsVersion, 2), writes: "UpdateResource", sent: movedGroup},
	{name: "a version that does not exist", typeName: sandbox.GroupType, id: "web", prior: webGroup, patch: fmt.Sprintf(setsVersion, 99), refused: true},
	{
		name: "a reference that the handler refuses", typeName: sandbox.GroupType, id: "legacy",
		prior:  `{"LaunchTemplate": {"LaunchTemplateId": "` + sandbox.ExampleLegacyID + `", "Version": "1"}}`,
		patch:  `[{"op": "replace", "path": "/LaunchTemplate/LaunchTemplateId", "value": "` + sandbox.ExampleWebID + `"}]`,
		writes: "UpdateResource UpdateAutoScalingGroup", sent: "/LaunchTemplate/LaunchTemplateId /LaunchTemplate/LaunchTemplateName",
	},
	{
		name: "a repeated snapshot", typeName: "AWS::RedshiftServerless::Workgroup", id: "analytics", prior: `{"SnapshotName": "launch-day", "BaseCapacity": 8}`,
		patch:  `[{"op": "replace", "path": "/BaseCapacity", "value": 64}, {"op": "add", "path": "/SnapshotName", "value": "launch-day"}]`,
		writes: "UpdateResource", sent: "/BaseCapacity",
	},
}

// entries are the ways in that write. Each reports whether the edit went through.
var entries = map[string]func(*workspace, edit) bool{
	"the library": func(w *workspace, e edit) bool {
		cfg := w.box.Config()
		client := live.New(cfg, registry.New(cfg, registry.Options{}), all.New(cfg))
		launchtemplate.Register(client, cfg)
		request := ccpatch.Request{Prior: []byte(e.prior), Desired: []byte(w.desired(e)), OnlyChanges: true}
		planned, err := client.Plan(w.Context(), live.Resource{Type: e.typeName, Identifier: e.id}, request)
		if err == nil {
			_, err = client.Apply(w.Context(), planned)
		}
		return err == nil
	},
	"the middleware": func(w *workspace, e edit) bool {
		cfg := w.box.Config()
		client := cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{Hydrator: all.New(cfg)}))
		return sendUpdate(middleware.WithPrior(w.Context(), []byte(e.prior)), client, e.typeName, e.id, e.patch) == nil
	},
	"exec": func(w *workspace, e edit) bool {
		return w.command("cc-patch", "exec", "--state", w.writeState(e), "--", w.self(), asClient, e.typeName, e.id, e.patch).Run() == nil
	},
	"apply": func(w *workspace, e edit) bool {
		prior, desired := w.write("prior.json", e.prior), w.write("desired.json", w.desired(e))
		return w.command("cc-patch", "apply", e.typeName, e.id, "--prior", prior, "--desired", desired, "--only-changes", "--yes").Run() == nil
	},
}

func TestEveryWayInMakesTheSameWrites(t *testing.T) {
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			w, _ := newAccount(t, sandbox.Options{Example: true})
			explained := w.explain(e)
			if writes, _ := w.writes(); writes != "" || explained.Stopped() != e.refused {
				t.Errorf("explain made the writes %q, and its action is %s", writes, explained.Action)
			}
			// The ways in run side by side, since each waits a while for a missing version to show.
			var running sync.WaitGroup
			results := make([]string, len(entries))
			for i, name := range slices.Sorted(maps.Keys(entries)) {
				running.Go(func() { t.Run(name, func(t *testing.T) { results[i] = e.send(t, entries[name], &explained) }) })
			}
			running.Wait()
			if len(slices.Compact(results)) != 1 {
				t.Errorf("the resources ended up different:\n%s", strings.Join(results, "\n"))
			}
		})
	}
}

// send makes the edit through one way in, checks its writes, and returns what the account then holds.
func (e edit) send(t *testing.T, enter func(*workspace, edit) bool, explained *explanation) string {
	t.Helper()
	w, _ := newAccount(t, sandbox.Options{Example: true})
	succeeded := enter(w, e)
	writes, patch := w.writes()
	if succeeded == e.refused || writes != e.writes || paths(patch) != e.sent {
		t.Errorf("succeeded %t with the writes %q and the patch %v, want %q and %s", succeeded, writes, patch, e.writes, e.sent)
	}
	if effects := w.box.Effects(); len(effects) > 0 {
		t.Errorf("nobody asked for %v", effects)
	}
	explained.foresees(t, writes, patch)
	web, _ := w.template("web")
	return fmt.Sprint(web, string(w.model(e.typeName, e.id).JSON()))
}

// writeState writes a Terraform state with an aws_cloudcontrolapi_resource for each prior, and returns its path.
func (w *workspace) writeState(edits ...edit) string {
	w.Helper()
	var resources []string
	for i, e := range edits {
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": "aws_cloudcontrolapi_resource", "name": "r%d",
			"instances": [{"attributes": {"id": %q, "type_name": %q, "desired_state": %q}}]}`, i, e.id, e.typeName, e.prior))
	}
	return w.write("state.json", `{"version": 4, "terraform_version": "1.11.5", "resources": [`+strings.Join(resources, ",")+`]}`)
}

func (w *workspace) desired(e edit) string {
	w.Helper()
	patch, err := jsonpatch.DecodePatch([]byte(e.patch))
	if err != nil {
		w.Fatal(err)
	}
	desired, err := patch.Apply([]byte(e.prior))
	if err != nil {
		w.Fatal(err)
	}
	return string(desired)
}

// writes returns the operations that changed the account, and the patch that Cloud Control got, without its guards.
func (w *workspace) writes() (string, ccpatch.Patch) {
	w.Helper()
	var operations []string
	var patch ccpatch.Patch
	for _, call := range w.box.Calls() {
		if !strings.HasPrefix(call.Operation, "Get") && !strings.HasPrefix(call.Operation, "Describe") && !strings.HasPrefix(call.Operation, "List") {
			operations = append(operations, call.Operation)
		}
		if call.Patch != "" {
			if err := json.Unmarshal([]byte(call.Patch), &patch); err != nil {
				w.Fatal(err)
			}
		}
	}
	return strings.Join(operations, " "), slices.DeleteFunc(patch, func(op ccpatch.Operation) bool { return op.Op == "test" })
}

func paths(patch ccpatch.Patch) string {
	var pointers []string
	for _, op := range patch {
		pointers = append(pointers, op.Path)
	}
	slices.Sort(pointers)
	return strings.Join(pointers, " ")
}

// explanation is the part of explain's JSON that says what would be written.
type explanation struct {
	Action ccpatch.Action
	Patch  ccpatch.Patch
	Steps  []live.Step
}

func (e *explanation) Stopped() bool { return e.Action == ccpatch.ActionBlocked }

func (w *workspace) explain(e edit) (explained explanation) {
	w.Helper()
	// The exit status says whether the given patch is sound, which is not the question here.
	output, _ := w.command("cc-patch", "explain", e.typeName, e.id, "-o", "json",
		"--patch", w.write("patch.json", e.patch), "--prior", w.write("prior.json", e.prior)).Output()
	if err := json.Unmarshal(output, &explained); err != nil {
		w.Fatalf("%v: %s", err, output)
	}
	return explained
}

// foresees checks that the explanation names the writes that were made.
func (e *explanation) foresees(t *testing.T, writes string, sent ccpatch.Patch) {
	t.Helper()
	has := func(kind live.StepKind) bool {
		return slices.ContainsFunc(e.Steps, func(step live.Step) bool { return step.Kind == kind })
	}
	patch := e.Patch
	if len(e.Steps) > 0 && !has(launchtemplate.StepVersion) {
		patch = nil
	}
	want, _ := document.ParseString(patch.Document())
	got, _ := document.ParseString(sent.Document())
	if testenv.Unordered(got) != testenv.Unordered(want) || has(launchtemplate.StepTags) != strings.Contains(writes, "Tags") {
		t.Errorf("explain gave the steps %v and the patch %s, but the writes were %s with %s", e.Steps, want.JSON(), writes, got.JSON())
	}
}

// asClient, as its first argument, makes the test binary a plain SDK client that sends one update.
const asClient = "send-update"

func runClient(typeName, id, patch string) (status int) {
	ctx := context.Background()
	cfg, err := config.LoadDefaultConfig(ctx)
	if err == nil {
		err = sendUpdate(ctx, cloudcontrol.NewFromConfig(cfg), typeName, id, patch)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// sendUpdate updates a resource and polls once, which ends any operation of the sandbox's.
func sendUpdate(ctx context.Context, client *cloudcontrol.Client, typeName, id, patch string) error {
	started, err := client.UpdateResource(ctx, &cloudcontrol.UpdateResourceInput{TypeName: &typeName, Identifier: &id, PatchDocument: &patch})
	if err != nil {
		return err
	}
	polled, err := client.GetResourceRequestStatus(ctx, &cloudcontrol.GetResourceRequestStatusInput{RequestToken: started.ProgressEvent.RequestToken})
	if err == nil && polled.ProgressEvent.OperationStatus != "SUCCESS" {
		return fmt.Errorf("the update is %s", polled.ProgressEvent.OperationStatus)
	}
	return err
}

// A provider built on the Go SDK must get through with the settings that GovCloud and IPv6 users have.
func TestAGoClientWithFIPSAndDualStack(t *testing.T) {
	w, _ := newAccount(t, sandbox.Options{Example: true})
	w.env = append(w.env, "AWS_USE_FIPS_ENDPOINT=true", "AWS_USE_DUALSTACK_ENDPOINT=true")
	e := edits[0]
	w.shows(w.run(0, "cc-patch", "exec", "--without-fips", "--", w.self(), asClient, e.typeName, e.id, e.patch), "dual-stack endpoints are turned off in the command")
	if writes, _ := w.writes(); writes != e.writes {
		t.Errorf("the writes are %q", writes)
	}
}
