package proxy

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	newType      = `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`
	awsProvider  = "APN/1.0 HashiCorp/1.0 Terraform/1.11.5 terraform-provider-aws/6.46.0 (+https://registry.terraform.io/providers/hashicorp/aws)"
	nativeAgent  = "APN/1.1 (c7qiae2l6usvzoynupds6v7hf)"
	queueType    = "AWS::SQS::Queue"
	appendTag    = `[{"op":"add","path":"/Tags/-","value":{"Key":"ours","Value":"1"}}]`
	tokenPrefix  = `{"ClientToken":"token",`
	queueWithTag = `{"QueueName":"q","Tags":[{"Key":%q,"Value":"1"}]}`
)

func TestAWSNativeIsKnownByItsUserAgent(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	// The database's password cannot be read, so only a tool that would have sent it may leave it out.
	update := updateBody("AWS::RDS::DBInstance", "orders", `[{"op":"add","path":"/DeletionProtection","value":false}]`)
	update.userAgent = nativeAgent
	if status, body := r.post(update); status != http.StatusOK {
		t.Errorf("got %d %s", status, body)
	}
	// Pulumi's other provider adds the same code to the User-Agent of terraform-provider-aws.
	if rewrite.ToolOf(nativeAgent) != rewrite.AWSNative || rewrite.ToolOf(awsProvider+" "+nativeAgent) != rewrite.CloudControlResource {
		t.Error("the two Pulumi providers are mixed up")
	}
}

func TestARefusalSaysWhatTheStateHolds(t *testing.T) {
	for userAgent, want := range map[string]string{
		awsProvider: "saves the new desired_state even when its update fails", nativeAgent: "state keeps the old values",
	} {
		var mu sync.Mutex
		var warnings []string
		r := newRig(t, sandbox.Options{}, func(o *Options) {
			o.Warn = func(message string) { mu.Lock(); defer mu.Unlock(); warnings = append(warnings, message) }
		})
		update := updateBody(sandbox.TemplateType, sandbox.ExampleWebID, `[{"op":"remove","path":"/TagSpecifications/0/Tags/0"}]`)
		update.userAgent = userAgent
		status, body := r.post(update)
		mu.Lock()
		if status != http.StatusBadRequest || !strings.Contains(body, want) || !strings.Contains(body, "whose Key is") || !strings.Contains(fmt.Sprint(warnings), want) {
			t.Errorf("got %d %s, and the warnings %v", status, body, warnings)
		}
		mu.Unlock()
	}
}

func TestAThrottledUpdateIsRepairedAgain(t *testing.T) {
	for _, c := range []struct {
		faults []sandbox.Fault
		want   string
	}{
		{[]sandbox.Fault{sandbox.Throttle}, `"VisibilityTimeout":2`},
		// The first attempt may have been taken, so the token must keep its request.
		{[]sandbox.Fault{sandbox.ServerError, sandbox.Throttle}, `"VisibilityTimeout":1`},
	} {
		r := newRig(t, sandbox.Options{})
		id, _ := r.box.Put(queueType, `{"QueueName":"q","DelaySeconds":1}`)
		update := updateBody(queueType, id, `[{"op":"copy","from":"/DelaySeconds","path":"/VisibilityTimeout"}]`)
		update.body = strings.Replace(update.body, "{", tokenPrefix, 1)
		for _, fault := range c.faults {
			r.box.SetHook(func(call sandbox.Call) sandbox.Fault {
				if call.Operation == "UpdateResource" {
					return fault
				}
				return sandbox.NoFault
			})
			r.post(update)
		}
		r.box.SetHook(nil)
		if _, err := r.box.Put(queueType, `{"QueueName":"q","DelaySeconds":2}`); err != nil {
			t.Fatal(err)
		}
		r.post(update)
		if model, _ := r.box.Model(queueType, id); !strings.Contains(model, c.want) {
			t.Errorf("after %v the queue is %s", c.faults, model)
		}
	}
}

func TestAListThatChangesBeforeTheWriteKeepsBothChanges(t *testing.T) {
	var lines []string
	r := newRig(t, sandbox.Options{}, func(o *Options) {
		next := o.NewRewriter
		o.NewRewriter = func(cfg aws.Config) (*rewrite.Rewriter, error) {
			rewriter, err := next(cfg)
			rewriter.Live.Progress = func(line string) { lines = append(lines, line) }
			return rewriter, err
		}
	})
	id, _ := r.box.Put(queueType, fmt.Sprintf(queueWithTag, "first"))
	var once sync.Once
	r.box.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "UpdateResource" {
			once.Do(func() { _, _ = r.box.Put(queueType, fmt.Sprintf(queueWithTag, "theirs")) })
		}
		return sandbox.NoFault
	})
	_, body := r.post(updateBody(queueType, id, `[{"op":"add","path":"/DelaySeconds","value":1},`+appendTag[1:]))
	if model, _ := r.box.Model(queueType, id); !strings.Contains(model, "theirs") || !strings.Contains(model, "ours") || !strings.Contains(body, "SUCCESS") {
		t.Errorf("got %s, and the queue is %s", body, model)
	}
	r.post(updateBody(sandbox.TemplateType, sandbox.ExampleWebID, newType))
	namesNone := func(line string) bool {
		return !strings.Contains(line, id) && !strings.Contains(line, sandbox.ExampleWebID)
	}
	if len(lines) < 3 || slices.ContainsFunc(lines, namesNone) {
		t.Errorf("not every line names its resource: %q", lines)
	}
}

func TestASlowUpdateGoesOnAfterItsAnswer(t *testing.T) {
	r := newRig(t, sandbox.Options{}, func(o *Options) {
		next := o.NewRewriter
		o.NewRewriter = func(cfg aws.Config) (*rewrite.Rewriter, error) {
			rewriter, err := next(cfg)
			rewriter.Patience = time.Millisecond
			return rewriter, err
		}
	})
	release := make(chan struct{})
	r.box.SetHook(func(call sandbox.Call) sandbox.Fault {
		if call.Operation == "UpdateResource" {
			<-release
		}
		return sandbox.NoFault
	})
	_, body := r.post(updateBody(sandbox.TemplateType, sandbox.ExampleWebID, newType))
	answer, _ := document.ParseString(body)
	token := answer.Get("ProgressEvent").Get("RequestToken")
	poll := draft{target: targetPrefix + "GetResourceRequestStatus", body: fmt.Sprintf(`{"RequestToken":%s}`, token.JSON())}
	_, polled := r.post(poll)
	close(release)
	if err := r.Finish(t.Context()); err != nil || !strings.Contains(body, "IN_PROGRESS") || !strings.Contains(polled, "IN_PROGRESS") {
		t.Fatalf("got %s, then %s: %v", body, polled, err)
	}
	web, _ := r.box.Template("web")
	if status := r.upstreams[scope{r.own, "us-east-1"}].rewriter.LocalStatus(token.Text()).OperationStatus; status != "SUCCESS" || len(web.Versions) != 4 {
		t.Errorf("the update is %s, and the template has %d versions", status, len(web.Versions))
	}
	// Another run cannot know how it ended.
	if _, polled := newRig(t, sandbox.Options{}).post(poll); !strings.Contains(polled, "FAILED") {
		t.Errorf("another proxy answered %s", polled)
	}
}
