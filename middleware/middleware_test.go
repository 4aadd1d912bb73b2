package middleware_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	newType  = `{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}`
	sameType = `{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"t3.large"}`
	newTag   = `{"op":"add","path":"/TagSpecifications/0/Tags/-","value":{"Key":"cost","Value":"7"}}`
)

// account is the example account, reached in process through a client with the middleware.
type account struct {
	testing.TB
	box    *sandbox.Sandbox
	client *cloudcontrol.Client
}

// withPrior returns the account with a context that gives each update the prior.
func (a *account) withPrior(prior string) *account {
	return &account{priorTB{a.TB, middleware.WithPrior(a.Context(), []byte(prior))}, a.box, a.client}
}

type priorTB struct {
	testing.TB
	ctx context.Context
}

func (p priorTB) Context() context.Context { return p.ctx }

func newAccount(t testing.TB, behaviour sandbox.Options, options middleware.Options, more ...func(*cloudcontrol.Options)) *account {
	t.Helper()
	behaviour.Example = true
	box, err := sandbox.New(behaviour)
	if err != nil {
		t.Fatal(err)
	}
	return &account{t, box, cloudcontrol.NewFromConfig(box.Config(), append([]func(*cloudcontrol.Options){middleware.WithRepair(box.Config(), options)}, more...)...)}
}

func update(typeName, identifier string, operations ...string) *cloudcontrol.UpdateResourceInput {
	return &cloudcontrol.UpdateResourceInput{TypeName: &typeName, Identifier: &identifier, PatchDocument: aws.String("[" + strings.Join(operations, ",") + "]")}
}

func updateWeb(operations ...string) *cloudcontrol.UpdateResourceInput {
	return update(sandbox.TemplateType, sandbox.ExampleWebID, operations...)
}

// send updates and polls once, which ends any operation of the sandbox's.
func (a *account) send(input *cloudcontrol.UpdateResourceInput) (*types.ProgressEvent, error) {
	output, err := a.client.UpdateResource(a.Context(), input)
	if err != nil {
		return nil, err
	}
	status, err := a.client.GetResourceRequestStatus(a.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: output.ProgressEvent.RequestToken})
	if err != nil {
		return nil, err
	}
	return status.ProgressEvent, nil
}

func (a *account) succeed(input *cloudcontrol.UpdateResourceInput) {
	a.Helper()
	event, err := a.send(input)
	if err != nil {
		a.Fatal(err)
	}
	if event.OperationStatus != types.OperationStatusSuccess || aws.ToString(event.Identifier) != *input.Identifier {
		a.Fatalf("%s: %s", event.OperationStatus, aws.ToString(event.StatusMessage))
	}
}

// expect checks the template web's count of versions, its tags as key=value pairs, and text in its latest data.
func (a *account) expect(versions int, tags string, texts ...string) {
	a.Helper()
	web, err := a.box.Template("web")
	if err != nil {
		a.Fatal(err)
	}
	if len(web.Versions) != versions || fmt.Sprint(web.Tags) != "map["+tags+"]" {
		a.Errorf("web has %d versions and the tags %v, want %d and %s", len(web.Versions), web.Tags, versions, tags)
	}
	for _, text := range texts {
		if latest := web.Versions[len(web.Versions)-1]; !strings.Contains(latest.Data+latest.Description, text) {
			a.Errorf("the latest version lacks %s: %+v", text, latest)
		}
	}
}

func (a *account) updates() int { return a.box.Count(sandbox.CloudControl, "UpdateResource") }

const webTags = "env:production team:storefront"

func TestRepairsAPatchInsideWriteOnlyData(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	input := updateWeb(newType)
	a.succeed(input)
	a.expect(4, webTags, "m7i.large", "ami-", "Web servers")
	if *input.PatchDocument != "["+newType+"]" {
		t.Errorf("the caller's input became %s", *input.PatchDocument)
	}
	calls := map[string]int{}
	for _, call := range a.box.Calls() {
		calls[call.Operation]++
	}
	// One round of reads plans, the template is read again before and during the update, and the new version confirms it.
	want := map[string]int{"DescribeType": 1, "DescribeLaunchTemplates": 3, "DescribeLaunchTemplateVersions": 2, "UpdateResource": 1, "GetResourceRequestStatus": 1}
	if !maps.Equal(calls, want) {
		t.Errorf("the calls are %v, want %v", calls, want)
	}
}

func TestRepairsAGroupReference(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	a.succeed(update(sandbox.GroupType, "web", `{"op":"replace","path":"/LaunchTemplate/Version","value":"2"}`))
	if model, _ := a.box.Model(sandbox.GroupType, "web"); !strings.Contains(model, `"Version":"2"`) {
		t.Errorf("the group is %s", model)
	}
}

func TestNoChangeSucceedsWithNoUpdate(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	a.succeed(updateWeb())
	a.succeed(updateWeb(sameType))
	if a.updates()+a.box.Count("", "GetResourceRequestStatus") > 0 {
		t.Errorf("the calls are %v", a.box.Calls())
	}
}

func TestAnUnreadableValueIsAlwaysSent(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{ResendsWriteOnly: true})
	id, err := a.box.Put("AWS::SecretsManager::Secret", `{"Id":"s","SecretString":"same"}`)
	if err != nil {
		t.Fatal(err)
	}
	if a.succeed(update("AWS::SecretsManager::Secret", id, `{"op":"add","path":"/SecretString","value":"same"}`)); a.updates() != 1 {
		t.Errorf("the calls are %v", a.box.Calls())
	}
}

func TestLossIsRefusedUnlessAllowed(t *testing.T) {
	for _, allowed := range [][]string{nil, {"TagSpecifications", "/VersionDescription"}} {
		var reported []ccpatch.Action
		a := newAccount(t, sandbox.Options{}, middleware.Options{
			Hydrator: hydrators.New(), AllowLoss: allowed,
			Report: func(_ live.Resource, r *ccpatch.Repaired) { reported = append(reported, r.Action) },
		})
		_, err := a.send(updateWeb(`{"op":"add","path":"/LaunchTemplateData","value":{"UserData":"SENTINEL"}}`))
		if len(reported) != 1 || err != nil && strings.Contains(err.Error(), "SENTINEL") {
			t.Errorf("reported %v, and returned %v", reported, err)
		}
		if refused := errors.As(err, new(*middleware.RefusedError)) && strings.Contains(err.Error(), "/VersionDescription"); refused != (allowed == nil) || refused != (a.updates() == 0) {
			t.Errorf("allowing %v: %v after %d updates", allowed, err, a.updates())
		}
	}
}

func TestFailuresSendNothing(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	for want, input := range map[string]*cloudcontrol.UpdateResourceInput{
		"test-failed":               updateWeb(`{"op":"test","path":"/LatestVersionNumber","value":"2"}`, newType),
		"ambiguous-index":           updateWeb(`{"op":"remove","path":"/TagSpecifications/0/Tags/0"}`),
		"operation 1 needs":         updateWeb(`{}`),
		"template-tags":             updateWeb(`{"op":"replace","path":"/TagSpecifications/0/ResourceType","value":"instance"}`),
		"ResourceNotFoundException": update(sandbox.GroupType, "gone"),
	} {
		if _, err := a.send(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	_, err := a.client.UpdateResource(t.Context(), updateWeb(newType), func(o *cloudcontrol.Options) { o.Region = "eu-west-1" })
	if err == nil || !strings.Contains(err.Error(), "eu-west-1") {
		t.Errorf("in another region: %v", err)
	}
	if a.expect(3, webTags); a.updates() > 0 {
		t.Errorf("the calls are %v", a.box.Calls())
	}
}

func TestOnlyAPriorStandsInForADeniedRead(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{ResendsWriteOnly: true})
	a.box.Deny("ec2:*")
	const tags = `[{"ResourceType":"launch-template","Tags":[{"Key":"a","Value":"b"}]}]`
	whole := updateWeb(`{"op":"add","path":"/LaunchTemplateData","value":{"InstanceType":"t3.nano"}}`,
		`{"op":"add","path":"/VersionDescription","value":"d"}`, `{"op":"add","path":"/TagSpecifications","value":`+tags+`}`)
	// With no prior, or with that of an import, the template may hold much that the patch lacks.
	for _, prior := range []string{"", `{"LaunchTemplateName":"web"}`} {
		if _, err := a.withPrior(prior).send(whole); err == nil || !strings.Contains(err.Error(), "IAM action ec2:Describe") {
			t.Errorf("with the prior %q: %v", prior, err)
		}
	}
	a.expect(3, webTags)
	a.withPrior(`{"LaunchTemplateData":{"InstanceType":"t3.large"},"VersionDescription":"d","TagSpecifications":` + tags + `}`).succeed(whole)
	a.expect(4, "a:b", "t3.nano")
}

func TestOneRequestForEachClientToken(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	var lose sync.Once
	a.box.SetHook(func(call sandbox.Call) (fault sandbox.Fault) {
		if call.Operation == "UpdateResource" {
			lose.Do(func() { fault = sandbox.LostReply })
		}
		return fault
	})
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			input := updateWeb(`{"op":"add","path":"/LaunchTemplateData/BlockDeviceMappings/-","value":{"DeviceName":"/dev/xvdb"}}`)
			input.ClientToken = aws.String("token")
			if _, err := a.send(input); err != nil {
				t.Error(err)
			}
		})
	}
	callers.Wait()
	a.expect(4, webTags, "/dev/xvdb")
}

func TestTemplateTagsLandUnderEveryReading(t *testing.T) {
	for _, handling := range []sandbox.TagHandling{sandbox.TagsReplaced, sandbox.TagsAdded, sandbox.TagsIgnored} {
		a := newAccount(t, sandbox.Options{TemplateTags: handling}, middleware.Options{})
		a.succeed(updateWeb(newTag))
		a.expect(3, "cost:7 "+webTags)
		a.succeed(updateWeb(newType, `{"op":"replace","path":"/TagSpecifications/0/Tags","value":[{"Key":"a","Value":"b"}]}`))
		a.expect(4, "a:b", "m7i.large")
		a.succeed(updateWeb(sameType, `{"op":"remove","path":"/TagSpecifications/0/Tags/0"}`))
		a.expect(5, "", "t3.large")
	}
}

func TestTagsChangeOnATemplateThatCannotTakeAVersion(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	if _, err := a.box.AddVersion("web", sandbox.Version{Data: `{"Placement":{"AvailabilityZoneId":"use1-az1"}}`}); err != nil {
		t.Fatal(err)
	}
	if _, err := a.send(updateWeb(newType, newTag)); err == nil || !strings.Contains(err.Error(), "lossy-setting") {
		t.Errorf("a new version would drop the zone id, and got %v", err)
	}
	a.expect(4, webTags)
	a.succeed(updateWeb(newTag))
	a.expect(4, "cost:7 "+webTags)
}

func TestTagsGoThroughCloudControlWhenEC2IsDenied(t *testing.T) {
	a := newAccount(t, sandbox.Options{}, middleware.Options{})
	a.box.Deny("ec2:CreateTags")
	a.succeed(updateWeb(newTag))
	a.expect(4, "cost:7 "+webTags)
}

func TestASuccessThatDoesNotReadBackIsAFailure(t *testing.T) {
	// The bubble's clock skips the wait for reads to catch up.
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(t, sandbox.Options{InheritVersions: true}, middleware.Options{})
		event, err := a.send(updateWeb(`{"op":"remove","path":"/LaunchTemplateData/UserData"}`))
		if err != nil || event.OperationStatus != types.OperationStatusFailed || !strings.Contains(aws.ToString(event.StatusMessage), "/LaunchTemplateData/UserData") {
			t.Errorf("got %+v, %v", event, err)
		}
	})
}

// recorder keeps the bodies that a client sends, by operation.
type recorder struct {
	next   cloudcontrol.HTTPClient
	bodies sync.Map
}

func (r *recorder) Do(request *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	r.bodies.Store(request.Header.Get("X-Amz-Target"), string(body))
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	return r.next.Do(request)
}

func TestPassesOnTheRoleAndTheTypeVersion(t *testing.T) {
	var sent recorder
	a := newAccount(t, sandbox.Options{}, middleware.Options{}, func(o *cloudcontrol.Options) { sent.next, o.HTTPClient = o.HTTPClient, &sent })
	input := updateWeb(newTag)
	input.RoleArn, input.TypeVersionId = aws.String("arn:aws:iam::123456789012:role/updater"), aws.String("00000002")
	a.succeed(input)
	queue := update("AWS::SQS::Queue", "https://sqs.us-east-1.amazonaws.com/123456789012/jobs", `{"op":"add","path":"/DelaySeconds","value":1}`)
	queue.RoleArn, queue.TypeVersionId = input.RoleArn, input.TypeVersionId
	a.succeed(queue)
	for _, operation := range []string{"GetResource", "UpdateResource"} {
		if body, _ := sent.bodies.Load("CloudApiService." + operation); !strings.Contains(fmt.Sprint(body), "role/updater") || !strings.Contains(fmt.Sprint(body), "00000002") {
			t.Errorf("%s was sent %v", operation, body)
		}
	}
	if a.box.Count("", "CreateTags") > 0 {
		t.Error("the caller's credentials wrote the tags, in place of the role")
	}
}

// BenchmarkPassThrough times calls that are not repaired, with the middleware and without.
func BenchmarkPassThrough(b *testing.B) {
	a := newAccount(b, sandbox.Options{}, middleware.Options{})
	queue := "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"
	started, err := a.client.UpdateResource(b.Context(), update("AWS::SQS::Queue", queue, `{"op":"add","path":"/DelaySeconds","value":1}`))
	if err != nil {
		b.Fatal(err)
	}
	for _, side := range []struct {
		name   string
		client *cloudcontrol.Client
	}{{"without", cloudcontrol.NewFromConfig(a.box.Config())}, {"with", a.client}} {
		b.Run("GetResource/"+side.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := side.client.GetResource(b.Context(), &cloudcontrol.GetResourceInput{TypeName: aws.String("AWS::SQS::Queue"), Identifier: &queue}); err != nil {
					b.Fatal(err)
				}
			}
		})
		b.Run("GetResourceRequestStatus/"+side.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := side.client.GetResourceRequestStatus(b.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: started.ProgressEvent.RequestToken}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
