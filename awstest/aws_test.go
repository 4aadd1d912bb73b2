package awstest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const image = "resolve:ssm:/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64"

// probe is a template and a group of the test's own.
type probe struct {
	*testing.T
	// where is "AWS" or "sandbox", and stands before every answer.
	where           string
	name            string
	template, group live.Resource
	updates         *live.Client
	templates       *launchtemplate.Client
	scaling         *autoscaling.Client
}

func (p *probe) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func newProbe(t *testing.T) *probe {
	t.Helper()
	p := &probe{T: t, where: "sandbox", name: "cc-patch-test-" + strings.ToLower(rand.Text()[:8])}
	box, err := sandbox.New(sandbox.Options{})
	p.check(err)
	cfg := box.Config()
	if os.Getenv("CC_PATCH_TEST_AWS") == "1" {
		cfg, err = config.LoadDefaultConfig(t.Context())
		p.check(err)
		p.where = "AWS"
		if cfg.BaseEndpoint != nil {
			p.where = *cfg.BaseEndpoint
		}
	}
	p.updates = live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
	p.updates.Progress = func(message string) { t.Log(message) }
	p.templates, p.scaling = launchtemplate.Register(p.updates, cfg), autoscaling.NewFromConfig(cfg)
	p.createTemplate(awsec2.NewFromConfig(cfg))
	p.createGroup(cfg.Region + "a")
	return p
}

func (p *probe) createTemplate(client *awsec2.Client) {
	created, err := client.CreateLaunchTemplate(p.Context(), &awsec2.CreateLaunchTemplateInput{
		LaunchTemplateName: &p.name, VersionDescription: aws.String("first"),
		LaunchTemplateData: &ec2types.RequestLaunchTemplateData{ImageId: aws.String(image), InstanceType: "t3.micro", UserData: aws.String("IyEvYmluL3NoCg==")},
		TagSpecifications:  []ec2types.TagSpecification{{ResourceType: "launch-template", Tags: []ec2types.Tag{{Key: aws.String("old"), Value: aws.String("1")}}}},
	})
	p.check(err)
	p.template = live.Resource{Type: launchtemplate.TemplateType, Identifier: aws.ToString(created.LaunchTemplate.LaunchTemplateId)}
	p.Cleanup(func() {
		_, err := client.DeleteLaunchTemplate(context.Background(), &awsec2.DeleteLaunchTemplateInput{LaunchTemplateId: &p.template.Identifier})
		p.check(err)
	})
}

func (p *probe) createGroup(zone string) {
	_, err := p.scaling.CreateAutoScalingGroup(p.Context(), &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &p.name, MinSize: aws.Int32(0), MaxSize: aws.Int32(0), AvailabilityZones: []string{zone},
		LaunchTemplate: &scalingtypes.LaunchTemplateSpecification{LaunchTemplateId: &p.template.Identifier, Version: aws.String("1")},
	})
	p.check(err)
	p.group = live.Resource{Type: launchtemplate.GroupType, Identifier: p.name}
	p.Cleanup(func() {
		_, err := p.scaling.DeleteAutoScalingGroup(context.Background(), &autoscaling.DeleteAutoScalingGroupInput{AutoScalingGroupName: &p.name, ForceDelete: aws.Bool(true)})
		p.check(err)
	})
}

// send sends a patch as it is, and returns "accepted" or AWS's refusal.
func (p *probe) send(resource live.Resource, operations string) string {
	var patch ccpatch.Patch
	p.check(json.Unmarshal([]byte("["+operations+"]"), &patch))
	_, err := p.updates.Send(p.Context(), resource, patch, strings.Clone)
	if refusal := (*live.UpdateError)(nil); errors.As(err, &refusal) {
		return refusal.Code + ": " + refusal.Message
	}
	p.check(err)
	return "accepted"
}

// settled reads the template once reads have had time to catch up.
func (p *probe) settled() (ec2.Template, string) {
	if p.where == "AWS" {
		time.Sleep(10 * time.Second)
	}
	template, err := p.templates.Describe(p.Context(), p.name)
	p.check(err)
	state, err := p.updates.Get(p.Context(), p.template)
	p.check(err)
	return template, string(state.Hydration.Values)
}

func (p *probe) answer(question string, format string, args ...any) {
	p.Helper()
	p.Logf("[%s] %s\n    %s", p.where, question, fmt.Sprintf(format, args...))
}

// TestOpenQuestions prints how the account behaves. It fails only where cc-patch relies on one answer.
func TestOpenQuestions(t *testing.T) {
	p := newProbe(t)
	data := `{"op":"add","path":"/LaunchTemplateData","value":{"ImageId":"` + image + `","InstanceType":"t3.small"}}`
	p.answer("What does a replace inside a write-only value get?", "%s", p.send(p.template, `{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"t3.small"}`))

	if result := p.send(p.template, data); result != "accepted" {
		t.Fatalf("a whole add: %s", result)
	}
	template, values := p.settled()
	p.answer("Does an update that omits the template's tags keep them? Does the default move?", "tags %v, default %d", template.Tags, template.Default)
	p.answer("Does a version without a description get the last one's?", "%v", strings.Contains(values, `"first"`))
	if strings.Contains(values, "UserData") || !strings.Contains(values, image) {
		t.Errorf("a new version must hold what was sent and no more, so that settings can be removed: %s", values)
	}

	p.send(p.template, data+`,{"op":"add","path":"/TagSpecifications","value":[{"ResourceType":"launch-template","Tags":[{"Key":"new","Value":"1"}]}]}`)
	after, _ := p.settled()
	p.answer("Does unchanged data make a version? Does the handler write tags?", "%v; tags %v", after.Latest > template.Latest, after.Tags)
	guard := `{"op":"test","path":"/LatestVersionNumber","value":"%d"},` + data
	p.answer("What does a failing test on a read-only path get?", "%s", p.send(p.template, fmt.Sprintf(guard, 1)))
	p.answer("And one that holds?", "%s", p.send(p.template, fmt.Sprintf(guard, after.Latest)))

	const withoutName = `{"op":"remove","path":"/LaunchTemplate/LaunchTemplateName"},`
	p.answer("Does an unrelated patch pass on a group, with id and name left in?", "%s", p.send(p.group, `{"op":"add","path":"/Cooldown","value":"301"}`))
	p.answer("And with the name removed?", "%s", p.send(p.group, withoutName+`{"op":"add","path":"/Cooldown","value":"302"}`))
	p.answer("Does a new version pass, with id and name left in?", "%s", p.send(p.group, `{"op":"add","path":"/LaunchTemplate/Version","value":"2"}`))
	p.answer("And with the name removed?", "%s", p.send(p.group, withoutName+`{"op":"add","path":"/LaunchTemplate/Version","value":"`+strconv.FormatInt(after.Latest, 10)+`"}`))
	p.answer("Does $Latest pass?", "%s", p.send(p.group, withoutName+`{"op":"add","path":"/LaunchTemplate/Version","value":"$Latest"}`))
}

// TestMainJob changes, removes and tags in one rollout, and rolls back.
func TestMainJob(t *testing.T) {
	p := newProbe(t)
	options := launchtemplate.Options{Follow: true, SetDefault: true}
	run := func(planned *live.Planned, err error) {
		t.Helper()
		p.check(err)
		rollout, err := p.updates.Apply(t.Context(), planned)
		p.check(err)
		p.settled()
		usage, err := p.templates.Refs(t.Context(), p.name)
		p.check(err)
		if len(usage.References) != 1 || usage.References[0].Resolves != rollout.Version || usage.DefaultVersion != rollout.Version {
			t.Fatalf("after version %d: %+v", rollout.Version, usage)
		}
	}
	run(p.templates.With(options).Plan(t.Context(), p.template, ccpatch.Request{Edits: []ccpatch.Edit{
		{Path: "LaunchTemplateData.MetadataOptions.HttpPutResponseHopLimit", Value: "2"},
		{Path: "LaunchTemplateData.UserData", Unset: true},
		{Path: "TagSpecifications.0.Tags.new", Value: "1"},
	}}))
	options.Rollback = "1"
	run(p.templates.With(options).Plan(t.Context(), p.template, ccpatch.Request{}))
	diff, err := p.templates.Diff(t.Context(), p.name, "1", "3")
	if template, _ := p.settled(); err != nil || len(diff.Changes) > 0 || template.Latest != 3 || len(template.Tags) != 2 {
		t.Errorf("%v %v %+v", err, diff, template)
	}
}
