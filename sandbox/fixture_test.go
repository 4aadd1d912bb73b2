package sandbox_test

import (
	"encoding/json"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	cctypes "github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	web      = sandbox.ExampleWebID
	queue    = "AWS::SQS::Queue"
	queueURL = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"
	// wholeData is the least patch that a template accepts.
	wholeData = `[{"op":"add","path":"/LaunchTemplateData","value":{"InstanceType":"m7i.large"}}]`
)

// account is a sandbox with the real SDK's clients.
type account struct {
	*sandbox.Sandbox
	t      *testing.T
	url    string
	config aws.Config
	cc     *cloudcontrol.Client
	ec2    *ec2.Client
	groups *autoscaling.Client
}

// serve starts a sandbox on a loopback port. Its clients make one attempt.
func serve(t *testing.T, opts sandbox.Options) *account {
	t.Helper()
	a := inProcess(t, opts)
	server := httptest.NewServer(a.Sandbox)
	t.Cleanup(server.Close)
	a.url = server.URL
	a.config.BaseEndpoint, a.config.HTTPClient = &server.URL, server.Client()
	return a.connect()
}

func inProcess(t *testing.T, opts sandbox.Options) *account {
	t.Helper()
	testenv.Isolate(t, testenv.Nowhere)
	s := must(sandbox.New(opts))
	a := &account{Sandbox: s, t: t, config: s.Config()}
	a.config.RetryMaxAttempts = 1
	return a.connect()
}

func (a *account) connect() *account {
	a.cc, a.ec2, a.groups = cloudcontrol.NewFromConfig(a.config), ec2.NewFromConfig(a.config), autoscaling.NewFromConfig(a.config)
	return a
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

// outcome words an error as "Code: message", and success as "".
func outcome(err error) string {
	var refusal smithy.APIError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &refusal):
		return refusal.ErrorCode() + ": " + refusal.ErrorMessage()
	}
	return err.Error()
}

// expect checks that an outcome starts with want, or is a success if want is empty.
func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.HasPrefix(got, want) || want == "" && got != "" {
		t.Errorf("outcome:\n got %q\nwant %q", got, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func parse(text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	check(decoder.Decode(&value))
	return value
}

func equalJSON(t *testing.T, got, want string) {
	t.Helper()
	equal(t, parse(got), parse(want))
}

func (a *account) status(event *cctypes.ProgressEvent) *cctypes.ProgressEvent {
	return must(a.cc.GetResourceRequestStatus(a.t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: event.RequestToken})).ProgressEvent
}

// result is "" for success, "FAILED Code: message" for a failure, and otherwise the status.
func (a *account) result(event *cctypes.ProgressEvent) string {
	switch event = a.status(event); event.OperationStatus {
	case cctypes.OperationStatusSuccess:
		return ""
	case cctypes.OperationStatusFailed:
		return "FAILED " + string(event.ErrorCode) + ": " + aws.ToString(event.StatusMessage)
	}
	return string(event.OperationStatus)
}

func (a *account) startUpdate(typeName, id, patch string) (*cloudcontrol.UpdateResourceOutput, error) {
	return a.cc.UpdateResource(a.t.Context(), &cloudcontrol.UpdateResourceInput{TypeName: &typeName, Identifier: &id, PatchDocument: &patch})
}

// update returns the synchronous refusal, or else the result at the first poll.
func (a *account) update(typeName, id, patch string) string {
	out, err := a.startUpdate(typeName, id, patch)
	if err != nil {
		return outcome(err)
	}
	return a.result(out.ProgressEvent)
}

func (a *account) tryCreate(typeName, model string) (id, result string) {
	out, err := a.cc.CreateResource(a.t.Context(), &cloudcontrol.CreateResourceInput{TypeName: &typeName, DesiredState: &model})
	if err != nil {
		return "", outcome(err)
	}
	return aws.ToString(a.status(out.ProgressEvent).Identifier), a.result(out.ProgressEvent)
}

func (a *account) create(typeName, model string) string {
	a.t.Helper()
	id, result := a.tryCreate(typeName, model)
	if result != "" {
		a.t.Fatalf("create %s: %s", typeName, result)
	}
	return id
}

func (a *account) delete(typeName, id string) string {
	return a.result(must(a.cc.DeleteResource(a.t.Context(), &cloudcontrol.DeleteResourceInput{TypeName: &typeName, Identifier: &id})).ProgressEvent)
}

func (a *account) tryGet(typeName, id string) (*cloudcontrol.GetResourceOutput, error) {
	return a.cc.GetResource(a.t.Context(), &cloudcontrol.GetResourceInput{TypeName: &typeName, Identifier: &id})
}

func (a *account) get(typeName, id string) string {
	return *must(a.tryGet(typeName, id)).ResourceDescription.Properties
}

// property returns one top-level property of a read, in JSON.
func (a *account) property(typeName, id, name string) string {
	var model map[string]json.RawMessage
	check(json.Unmarshal([]byte(a.get(typeName, id)), &model))
	return string(model[name])
}

func (a *account) tryVersions(id string, versions ...string) (*ec2.DescribeLaunchTemplateVersionsOutput, error) {
	return a.ec2.DescribeLaunchTemplateVersions(a.t.Context(), &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, Versions: versions})
}

func (a *account) version(id, version string) ec2types.LaunchTemplateVersion {
	return must(a.tryVersions(id, version)).LaunchTemplateVersions[0]
}

func (a *account) latest(name string) sandbox.Version {
	versions := must(a.Template(name)).Versions
	return versions[len(versions)-1]
}
