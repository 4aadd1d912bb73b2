package refs

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newAccount() (*sandbox.Sandbox, *launchtemplate.Client) {
	box := must(sandbox.New(sandbox.Options{Example: true}))
	cfg := box.Config()
	client := launchtemplate.Register(live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg)), cfg)
	client.Searches = Searches(cfg)
	return box, client
}

func addGroup(a *sandbox.Sandbox, name, template, version string) {
	must(0, a.AddGroup(&autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: aws.Int32(0), MaxSize: aws.Int32(1), AvailabilityZones: []string{"us-east-1a"},
		LaunchTemplate: &scalingtypes.LaunchTemplateSpecification{LaunchTemplateName: &template, Version: &version},
	}))
}

func TestRefsFindsEveryKindOnEveryPage(t *testing.T) {
	a, client := newAccount()
	data := sandbox.Version{Data: `{"InstanceType":"t3.large"}`}
	id := must(a.AddTemplate(sandbox.Template{Name: "jobs", Versions: []sandbox.Version{data, data, data}}))
	for i := range 250 {
		addGroup(a, fmt.Sprint("other-", i), "web", "1")
	}
	addGroup(a, "z-last", "jobs", "2")
	addGroup(a, "AWSBatch-nightly-asg-1", "jobs", "3")
	byName := &ec2types.FleetLaunchTemplateSpecification{LaunchTemplateName: aws.String("jobs"), Version: aws.String(launchtemplate.Latest)}
	for name, state := range map[string]ec2types.FleetStateCode{"fleet-1": "active", "fleet-2": "deleted"} {
		must(0, a.AddFleet(ec2types.FleetData{FleetId: &name, FleetState: state, LaunchTemplateConfigs: []ec2types.FleetLaunchTemplateConfig{{LaunchTemplateSpecification: byName}}}))
	}
	must(0, a.AddSpotFleet(ec2types.SpotFleetRequestConfig{SpotFleetRequestId: aws.String("sfr-1"), SpotFleetRequestConfig: &ec2types.SpotFleetRequestConfigData{
		LaunchTemplateConfigs: []ec2types.LaunchTemplateConfig{{LaunchTemplateSpecification: &ec2types.FleetLaunchTemplateSpecification{LaunchTemplateId: &id, Version: aws.String("1")}}},
	}}))
	must(0, a.AddComputeEnvironment(batchtypes.ComputeEnvironmentDetail{ComputeEnvironmentName: aws.String("nightly"), ComputeResources: &batchtypes.ComputeResource{
		LaunchTemplate: &batchtypes.LaunchTemplateSpecification{LaunchTemplateId: &id, Overrides: []batchtypes.LaunchTemplateSpecificationOverride{{LaunchTemplateId: &id, Version: aws.String("3")}}},
	}}))
	must(awsec2.NewFromConfig(a.Config()).DeleteLaunchTemplateVersions(t.Context(), &awsec2.DeleteLaunchTemplateVersionsInput{LaunchTemplateId: &id, Versions: []string{"2"}}))
	a.SetFaults(1, map[sandbox.Fault]float64{sandbox.EmptyPage: 1})

	usage := must(client.Refs(t.Context(), "jobs"))
	var got []string
	for _, r := range usage.References {
		got = append(got, fmt.Sprint(r.Name, " ", r.Version, " ", r.Resolves, r.Behind, r.Deleted, r.Owner))
	}
	want := []string{
		"z-last 2 2 true true <nil>",
		"nightly $Default 1 true false <nil>",
		"nightly 3 3 false false <nil>",
		"AWSBatch-nightly-asg-1 3 3 false false &{batch-compute-environment nightly}",
		"fleet-1 $Latest 3 false false <nil>",
		"sfr-1 1 1 true false <nil>",
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") || len(usage.Unchecked) > 0 {
		t.Errorf("%s\nunchecked: %v", strings.Join(got, "\n"), usage.Unchecked)
	}

	plan := func(options launchtemplate.Options) (*live.Planned, error) {
		resize := ccpatch.Request{Edits: []ccpatch.Edit{{Path: "LaunchTemplateData.InstanceType", Value: "m7i.large"}}}
		return client.With(options).Plan(t.Context(), live.Resource{Type: launchtemplate.TemplateType, Identifier: "jobs"}, resize)
	}
	// A managed group is never moved: not by following, and not by name.
	if rollout := must(plan(launchtemplate.Options{Follow: true})); rollout.Action != ccpatch.ActionBlocked {
		t.Error(rollout.Steps)
	}
	if rollout := must(plan(launchtemplate.Options{Groups: []string{"AWSBatch-nightly-asg-1"}})); rollout.Action != ccpatch.ActionBlocked {
		t.Error(rollout.Plan)
	}
}

func BenchmarkRefsAmong5000Groups(b *testing.B) {
	a, client := newAccount()
	for i := range 5000 {
		addGroup(a, fmt.Sprint("group-", i), []string{"web", "nodes"}[i%2], "1")
	}
	for b.Loop() {
		a.ResetCalls()
		must(client.Refs(b.Context(), "web"))
	}
	b.ReportMetric(float64(len(a.Calls())), "calls")
}

// blankFor answers every call but those about templates with a body that holds no list.
type blankFor struct {
	next      aws.HTTPClient
	json, xml string
}

func (b blankFor) Do(request *http.Request) (*http.Response, error) {
	var sent []byte
	if request.Body != nil {
		sent = must(io.ReadAll(request.Body))
		request.Body = io.NopCloser(bytes.NewReader(sent))
	}
	if bytes.Contains(sent, []byte("DescribeLaunchTemplate")) {
		return b.next.Do(request)
	}
	body := b.json
	if bytes.HasPrefix(sent, []byte("Action=")) {
		body = b.xml
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body)), Request: request}, nil
}

func TestAnEmptyOrUnreadableReplyIsNeverNoReference(t *testing.T) {
	box, _ := newAccount()
	for _, blank := range []blankFor{{}, {json: "{}", xml: "<Response/>"}, {json: "<html>Sign in</html>", xml: "<html><body>Sign in</body></html>"}} {
		cfg := box.Config()
		blank.next = cfg.HTTPClient
		cfg.HTTPClient = blank
		client := launchtemplate.Register(live.New(cfg, nil, nil), cfg)
		client.Searches = Searches(cfg)
		if usage := must(client.Refs(t.Context(), "web")); len(usage.Unchecked) != 5 || usage.Unchecked[0].Denied {
			t.Errorf("with %q: %+v", blank.xml, usage.Unchecked)
		}
	}
}
