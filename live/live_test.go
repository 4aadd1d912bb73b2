package live

import (
	"context"
	"errors"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	jobs = Resource{Type: "AWS::SQS::Queue", Identifier: "https://sqs.us-east-1.amazonaws.com/" + sandbox.AccountID + "/jobs"}
	web  = Resource{Type: sandbox.TemplateType, Identifier: sandbox.ExampleWebID}
)

func set(path, value string) ccpatch.Request {
	return ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}
}

// start returns a client of the example account, over HTTP, that notes its waits in place of making them.
func start(t testing.TB, options sandbox.Options) (*Client, *sandbox.Sandbox, *[]time.Duration) {
	t.Helper()
	options.Example = true
	box := must(sandbox.New(options))
	server := httptest.NewServer(box)
	t.Cleanup(server.Close)
	cfg := box.Config()
	cfg.BaseEndpoint, cfg.HTTPClient = aws.String(server.URL), server.Client()
	client, waits := New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg)), new([]time.Duration)
	client.Sleep = func(ctx context.Context, d time.Duration) error {
		*waits = append(*waits, d)
		return ctx.Err()
	}
	return client, box, waits
}

// once makes the first call of an operation suffer a fault.
func once(box *sandbox.Sandbox, operation string, fault sandbox.Fault) {
	box.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation != operation {
			return sandbox.NoFault
		}
		box.SetHook(nil)
		return fault
	})
}

func TestApplyOutlastsPassingFaults(t *testing.T) {
	for _, fault := range []sandbox.Fault{sandbox.NoFault, sandbox.LostReply, sandbox.Throttle, sandbox.ConcurrentOperation} {
		client, box, _ := start(t, sandbox.Options{})
		planned := must(client.Plan(t.Context(), web, set("LaunchTemplateData.KeyName", "k")))
		once(box, "UpdateResource", fault)
		outcome, err := client.Apply(t.Context(), planned)
		if err != nil || len(must(box.Template("web")).Versions) != 4 || !strings.Contains(string(outcome.State.Hydration.Values), `"KeyName":"k"`) {
			t.Errorf("%s: %v, with %d versions", fault, err, len(must(box.Template("web")).Versions))
		}
	}
}

func TestApplyRefusesAStalePlan(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	first := must(client.Plan(t.Context(), jobs, set("DelaySeconds", "5")))
	unrelated := must(client.Plan(t.Context(), jobs, set("VisibilityTimeout", "9")))
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, set("DelaySeconds", "7")))))
	if _, err := client.Apply(t.Context(), first); !errors.Is(err, ErrStale) || box.Count("", "UpdateResource") != 1 {
		t.Errorf("got %v after %d updates", err, box.Count("", "UpdateResource"))
	}
	if _, err := client.Apply(t.Context(), unrelated); err != nil {
		t.Errorf("a change elsewhere makes no plan stale: %v", err)
	}
}

func TestApplyFailsIfAChangeDoesNotReadBack(t *testing.T) {
	client, _, _ := start(t, sandbox.Options{InheritVersions: true})
	planned := must(client.Plan(t.Context(), web, ccpatch.Request{Edits: []ccpatch.Edit{{Path: "LaunchTemplateData.UserData", Unset: true}}}))
	var notApplied *NotAppliedError
	if _, err := client.Apply(t.Context(), planned); !errors.As(err, &notApplied) || !strings.HasSuffix(err.Error(), ": /LaunchTemplateData/UserData") {
		t.Error(err)
	}
}

func TestAFailureGivesItsReasonWithoutSecrets(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	once(box, "UpdateResource", sandbox.PartialFailure)
	patch := ccpatch.Patch{{Op: "add", Path: "/DelaySeconds", Value: []byte("1")}}
	_, err := client.Send(t.Context(), jobs, patch, func(message string) string { return "redacted " + message })
	var failure *UpdateError
	if !errors.As(err, &failure) || failure.RequestToken == "" || failure.Code == "" || len(strings.TrimPrefix(failure.Message, "redacted ")) != len(failure.Message)-len("redacted ") {
		t.Error(err)
	}
}

func TestAnInterruptNamesTheRunningRequest(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{Duration: time.Hour})
	planned := must(client.Plan(t.Context(), jobs, set("DelaySeconds", "5")))
	ctx, interrupt := context.WithCancel(t.Context())
	box.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "UpdateResource" {
			interrupt()
		}
		return sandbox.NoFault
	})
	var running *runningError
	if _, err := client.Apply(ctx, planned); !errors.As(err, &running) || running.RequestToken == "" || !strings.Contains(err.Error(), running.RequestToken) {
		t.Error(err)
	}
}

func TestRetryAfterIsHonoured(t *testing.T) {
	client, _, _ := start(t, sandbox.Options{Duration: time.Hour, RetryAfter: time.Minute})
	var asked time.Duration
	client.Sleep = func(_ context.Context, d time.Duration) error { asked = d; return context.Canceled }
	if _, err := client.Apply(t.Context(), must(client.Plan(t.Context(), jobs, set("DelaySeconds", "5")))); err == nil || asked < 30*time.Second {
		t.Errorf("waited %s, and got %v", asked, err)
	}
}

func TestPlanReadsOnlyWhatCanMatter(t *testing.T) {
	client, box, waits := start(t, sandbox.Options{})
	for desired, calls := range map[string]int{
		`{"LaunchTemplateName":"web"}`:                       0,
		`{"LaunchTemplateName":"other"}`:                     0,
		`{"LaunchTemplateData":{"InstanceType":"t3.large"}}`: 1,
		`{"LaunchTemplateData":{"InstanceType":"t3.small"}}`: 2,
	} {
		box.ResetCalls()
		if must(client.Plan(t.Context(), web, ccpatch.Request{Desired: []byte(desired)})); box.Count(sandbox.EC2, "") != calls || len(*waits) > 0 {
			t.Errorf("%s: %v", desired, box.Calls())
		}
	}
}

func TestAFailedReadIsAnError(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	if _, err := client.Get(t.Context(), Resource{Type: jobs.Type, Identifier: "none"}); !errors.Is(err, ErrNoResource) {
		t.Error(err)
	}
	if _, err := client.Get(t.Context(), Resource{Type: "AWS::No::Such", Identifier: "a"}); !errors.Is(err, registry.ErrUnknownType) {
		t.Error(err)
	}
	box.Deny("ec2:DescribeLaunchTemplateVersions")
	if _, err := client.Get(t.Context(), web); err == nil || !strings.Contains(err.Error(), "ec2:DescribeLaunchTemplateVersions") {
		t.Error(err)
	}
}
