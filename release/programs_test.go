package release

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// The calls in this file are as users have them. If a change to the library makes you edit one,
// CHANGELOG.md must give users the same step.

const (
	typeName = sandbox.TemplateType
	id       = sandbox.ExampleWebID
)

var (
	prior   = json.RawMessage(`{"LaunchTemplateName": "web", "LaunchTemplateData": {"InstanceType": "t3.large"}}`)
	planned = json.RawMessage(`{"LaunchTemplateName": "web", "LaunchTemplateData": {"InstanceType": "m7i.large"}}`)
	read    = json.RawMessage(`{"LaunchTemplateName": "web", "LaunchTemplateId": "` + id + `", "LatestVersionNumber": "3"}`)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exampleAccount() (*sandbox.Sandbox, aws.Config) {
	box := must(sandbox.New(sandbox.Options{Example: true}))
	return box, box.Config()
}

func templateSchema() *ccpatch.Schema {
	return must(ccpatch.ParseSchema(must(os.ReadFile("../sandbox/schemas/aws-ec2-launchtemplate.json"))))
}

func send(ctx context.Context, client *cloudcontrol.Client, patch string) error {
	_, err := client.UpdateResource(ctx, &cloudcontrol.UpdateResourceInput{TypeName: aws.String(typeName), Identifier: aws.String(id), PatchDocument: &patch})
	return err
}

// requireUpdated checks that the template has the new instance type, and still has its image.
func requireUpdated(t *testing.T, box *sandbox.Sandbox) {
	t.Helper()
	versions := must(box.Template("web")).Versions
	if data := versions[len(versions)-1].Data; len(versions) != 4 || !strings.Contains(data, "m7i.large") || !strings.Contains(data, "ImageId") {
		t.Errorf("version %d is %s", len(versions), data)
	}
}

func TestMiddleware(t *testing.T) {
	box, cfg := exampleAccount()
	reports := 0
	client := cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{
		Schemas: registry.New(cfg, registry.Options{}), Hydrator: ec2.New(cfg), AllowLoss: nil,
		Report: func(live.Resource, *ccpatch.Repaired) { reports++ },
	}))
	must(0, send(t.Context(), client, `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`))
	requireUpdated(t, box)

	client = cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{ResendsWriteOnly: true}))
	err := send(t.Context(), client, `[{"op":"replace","path":"/LaunchTemplateName","value":"other"}]`)
	if !errors.As(err, new(*middleware.RefusedError)) || reports != 1 {
		t.Errorf("%d reports, and %v", reports, err)
	}
}

func TestAProviderThatHasJSON(t *testing.T) {
	for _, sendsItself := range []bool{false, true} {
		box, cfg := exampleAccount()
		client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
		plan := must(client.Plan(t.Context(), live.Resource{Type: typeName, Identifier: id}, ccpatch.Request{Prior: prior, Desired: planned}))
		if plan.Action != ccpatch.ActionUpdate || plan.Stopped() || len(plan.ReplacePaths()) > 0 || plan.Redact("text") != "text" {
			t.Fatal(plan.Plan)
		}
		if sendsItself {
			must(0, send(t.Context(), cloudcontrol.NewFromConfig(cfg), plan.Patch.Document()))
		} else {
			must(client.Apply(t.Context(), plan))
		}
		requireUpdated(t, box)
	}
}

func TestAProviderThatHasJSONMovesAGroup(t *testing.T) {
	box, cfg := exampleAccount()
	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
	desired := json.RawMessage(`{"LaunchTemplate": {"LaunchTemplateId": "` + id + `", "Version": "2"}}`)
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), live.Resource{Type: sandbox.GroupType, Identifier: "web"}, ccpatch.Request{Desired: desired}))))
	if model := must(box.Model(sandbox.GroupType, "web")); !strings.Contains(model, `"Version":"2"`) {
		t.Error(model)
	}
}

func TestAProviderThatHasMaps(t *testing.T) {
	box, cfg := exampleAccount()
	schema := templateSchema()
	request := ccpatch.Request{Live: read, Prior: prior, Desired: planned}
	if plan := must(ccpatch.PlanUpdate(schema, request)); !strings.Contains(plan.Patch.Document(), "m7i.large") {
		t.Error(plan)
	}
	request.Hydration = must(hydrators.Join(ec2.New(cfg)).Hydrate(t.Context(), schema, id, read, must(ccpatch.Needs(schema, request))))
	must(0, send(t.Context(), cloudcontrol.NewFromConfig(cfg), must(ccpatch.PlanUpdate(schema, request)).Patch.Document()))
	requireUpdated(t, box)
}

func TestPlanTime(t *testing.T) {
	for unknown, replaced := range map[string][]string{"LaunchTemplateData.ImageId": nil, "LaunchTemplateName": {"/LaunchTemplateName"}} {
		plan := must(ccpatch.PlanUpdate(templateSchema(), ccpatch.Request{Live: read, Prior: prior, Desired: prior, Unknown: []string{unknown}}))
		if plan.Action == ccpatch.ActionNone || len(plan.Patch) > 0 || !slices.Equal(plan.ReplacePaths(), replaced) {
			t.Errorf("%s: %v", unknown, plan)
		}
	}
}

func TestRepairAndRules(t *testing.T) {
	rules := must(ccpatch.ParseRules([]byte(`{"version": 1, "rules": [
		{"kind": "reset", "source": "Removing the timeout changes nothing.", "value": 30, "at": {"AWS::SQS::Queue": ["/VisibilityTimeout"]}}
	]}`)))
	schema := must(ccpatch.ParseSchema(must(os.ReadFile("../sandbox/schemas/aws-sqs-queue.json")), rules))
	_ = registry.Options{Rules: []*ccpatch.Rules{rules}}
	repaired := must(ccpatch.Repair(schema, ccpatch.RepairRequest{
		Live: json.RawMessage(`{"QueueName": "jobs"}`), Patch: `[{"op":"replace","path":"/DelaySeconds","value":5}]`,
	}))
	if got := repaired.Patch.Document(); got != `[{"op":"add","path":"/DelaySeconds","value":5}]` {
		t.Error(got)
	}
}
