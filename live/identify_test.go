package live_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestReadTakesAnARNOrAName(t *testing.T) {
	const (
		queue, logGroup = "AWS::SQS::Queue", "AWS::Logs::LogGroup"
		jobs            = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"
	)
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := box.Put(logGroup, `{"LogGroupName":"/app/web","Arn":"arn:aws:logs:us-east-1:123456789012:log-group:/app/web:*"}`); err != nil {
		t.Fatal(err)
	}
	client := live.New(box.Config(), registry.New(box.Config(), registry.Options{}), nil)
	launchtemplate.Register(client, box.Config())
	arnOf := func(typeName, identifier, property string) string {
		state, err := client.Read(t.Context(), live.Resource{Type: typeName, Identifier: identifier})
		if err != nil {
			t.Fatal(err)
		}
		return gjson.GetBytes(state.Live, property).Str
	}
	queueARN, groupARN := arnOf(queue, jobs, "Arn"), arnOf(sandbox.GroupType, "web", "AutoScalingGroupARN")
	elsewhere := strings.NewReplacer("123456789012", "999999999999").Replace
	for _, c := range []struct {
		typeName, given, want string
		wantErr               error
	}{
		{queue, "jobs", jobs, nil},
		{queue, queueARN, jobs, nil},
		{sandbox.GroupType, groupARN, "web", nil},
		{logGroup, arnOf(logGroup, "/app/web", "Arn"), "/app/web", nil},
		{sandbox.TemplateType, "arn:aws:ec2:us-east-1:123456789012:launch-template/" + sandbox.ExampleWebID, sandbox.ExampleWebID, nil},

		{queue, "job", "", live.ErrNotIdentifier},
		{queue, "123456789012", "", live.ErrNotIdentifier},
		{queue, elsewhere(queueARN), "", live.ErrNotIdentifier},
		{sandbox.GroupType, elsewhere(groupARN), "", live.ErrNotIdentifier},
		{sandbox.TemplateType, "arn:aws:ec2:us-east-1:123456789012:launch-template/web", "", live.ErrNotIdentifier},

		{queue, jobs + "2", "", live.ErrNoResource},
		{sandbox.GroupType, "gone", "", live.ErrNoResource},
		{sandbox.TemplateType, "gone", "", live.ErrNoResource},
	} {
		box.ResetCalls()
		state, err := client.Read(t.Context(), live.Resource{Type: c.typeName, Identifier: c.given})
		switch {
		case !errors.Is(err, c.wantErr):
			t.Errorf("%s: got %v, want %v", c.given, err, c.wantErr)
		case err == nil && state.Identifier != c.want:
			t.Errorf("%s: found %s, want %s", c.given, state.Identifier, c.want)
		case errors.Is(c.wantErr, live.ErrNoResource) && box.Count("", "") != 1:
			t.Errorf("%s is an identifier, but was searched for: %v", c.given, box.Calls())
		}
	}

	_, err = client.Read(t.Context(), live.Resource{Type: sandbox.GroupType, Identifier: elsewhere(groupARN)})
	if err == nil || !strings.Contains(err.Error(), "one with the identifier web;") {
		t.Error(err)
	}

	box.Deny("cloudformation:ListResources")
	_, err = client.Read(t.Context(), live.Resource{Type: queue, Identifier: "jobs"})
	if !errors.Is(err, live.ErrNotIdentifier) || !strings.Contains(err.Error(), "QueueUrl") || !strings.Contains(err.Error(), "ListResources") {
		t.Error(err)
	}
}
