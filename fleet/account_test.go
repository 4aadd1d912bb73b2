package fleet_test

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	oldImage, newImage, otherImage = "ami-000000000000000a1", "ami-000000000000000b2", "ami-000000000000000c3"
	imagePath                      = "LaunchTemplateData.ImageId"
	queueType                      = "AWS::SQS::Queue"
	// sentinel is a secret: "SENTINEL" in base64, as user data is written.
	sentinel = "U0VOVElORUw="
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// schemas is shared by all tests, as a warm cache would be.
var schemas = registry.New(must(sandbox.New(sandbox.Options{})).Config(), registry.Options{})

// account is an empty sandbox, with a client that never waits.
type account struct {
	*sandbox.Sandbox
	*fleet.Client
	templates     *launchtemplate.Client
	isOnTestClock bool
}

// background is for the calls with which a test sets the account up, or looks at it.
var background = context.Background()

func newAccount(options sandbox.Options) *account {
	return accountOn(must(sandbox.New(options)), schemas)
}

// newAccountOf returns an account that serves one schema for any type.
func newAccountOf(schema string) *account {
	box := must(sandbox.New(sandbox.Options{Schemas: func(string) ([]byte, error) { return []byte(schema), nil }}))
	return accountOn(box, registry.New(box.Config(), registry.Options{}))
}

func accountOn(box *sandbox.Sandbox, schemas live.Schemas) *account {
	client := live.New(box.Config(), schemas, all.New(box.Config()))
	client.Sleep = func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	templates := launchtemplate.Register(client, box.Config())
	return &account{Sandbox: box, Client: fleet.New(client, templates), templates: templates}
}

func version(image string) sandbox.Version {
	return sandbox.Version{Data: fmt.Sprintf(`{"ImageId": %q, "InstanceType": "t3.micro", "UserData": %q}`, image, sentinel)}
}

func (a *account) addTemplate(name string, images ...string) {
	template := sandbox.Template{Name: name, Tags: map[string]string{"env": "prod"}}
	for _, image := range images {
		template.Versions = append(template.Versions, version(image))
	}
	must(a.AddTemplate(template))
}

// addGroup adds a group on references such as "web:3". With several, it is a mixed-instances group.
func (a *account) addGroup(name string, references ...string) {
	var specs []*types.LaunchTemplateSpecification
	for _, reference := range references {
		template, number, _ := strings.Cut(reference, ":")
		specs = append(specs, &types.LaunchTemplateSpecification{LaunchTemplateName: &template, Version: &number})
	}
	group := &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: aws.Int32(0), MaxSize: aws.Int32(4), DesiredCapacity: aws.Int32(2),
		AvailabilityZones: []string{"us-east-1a"}, LaunchTemplate: specs[0],
	}
	if len(specs) > 1 {
		mixed := &types.LaunchTemplate{LaunchTemplateSpecification: specs[0]}
		for i, spec := range specs[1:] {
			mixed.Overrides = append(mixed.Overrides, types.LaunchTemplateOverrides{InstanceType: aws.String([]string{"m6i.large", "m6a.large"}[i]), LaunchTemplateSpecification: spec})
		}
		group.LaunchTemplate, group.MixedInstancesPolicy = nil, &types.MixedInstancesPolicy{LaunchTemplate: mixed}
	}
	check(a.AddGroup(group))
}

// addApps adds n templates on the old image, app-00 and up, each with a group of the same name.
func (a *account) addApps(n int) {
	for i := range n {
		name := fmt.Sprintf("app-%02d", i)
		a.addTemplate(name, oldImage)
		a.addGroup(name, name+":1")
	}
}

// images returns the image of each version that a group refers to, read from the sandbox itself.
func (a *account) images(group string) (images []string) {
	for _, data := range a.launches(group) {
		images = append(images, gjson.Get(data, "ImageId").String())
	}
	return images
}

// launches returns the data of each version that a group refers to.
func (a *account) launches(group string) (data []string) {
	model := gjson.Parse(must(a.Model(sandbox.GroupType, group)))
	mixed := model.Get("MixedInstancesPolicy.LaunchTemplate")
	for _, spec := range append(mixed.Get("Overrides.#.LaunchTemplateSpecification").Array(), model.Get("LaunchTemplate"), mixed.Get("LaunchTemplateSpecification")) {
		if !spec.Exists() {
			continue
		}
		template := must(a.Template(spec.Get("LaunchTemplateId").String()))
		aliases := map[string]int64{launchtemplate.Latest: int64(len(template.Versions)), launchtemplate.Default: template.Default}
		number, isAlias := aliases[spec.Get("Version").String()]
		if !isAlias {
			number = must(strconv.ParseInt(spec.Get("Version").String(), 10, 64))
		}
		data = append(data, template.Versions[number-1].Data)
	}
	return data
}

// numbers returns the version that each of the groups names.
func (a *account) numbers(groups ...string) string {
	var numbers []string
	for _, group := range groups {
		numbers = append(numbers, gjson.Get(must(a.Model(sandbox.GroupType, group)), "LaunchTemplate.Version").String())
	}
	return strings.Join(numbers, " ")
}

// running returns the image of each of a group's instances.
func (a *account) running(group string) (images []string) {
	described := must(autoscaling.NewFromConfig(a.Config()).DescribeAutoScalingGroups(background, &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{group}}))
	for _, instance := range described.AutoScalingGroups[0].Instances {
		versions := must(a.Template(*instance.LaunchTemplate.LaunchTemplateId)).Versions
		images = append(images, gjson.Get(versions[must(strconv.Atoi(*instance.LaunchTemplate.Version))-1].Data, "ImageId").String())
	}
	return images
}

func (a *account) latest(template string) gjson.Result {
	versions := must(a.Template(template)).Versions
	return gjson.Parse(versions[len(versions)-1].Data)
}

// addLater adds a copy of a template's latest version with one setting changed, as someone else would.
func (a *account) addLater(template, setting, value string) {
	data := must(document.ParseString(a.latest(template).Raw)).With(setting, document.NewString(value))
	must(a.AddVersion(template, sandbox.Version{Data: string(data.JSON())}))
}

// settle ends the faults, and lets any update that is running end.
func (a *account) settle() {
	a.SetHook(nil)
	a.SetFaults(0, nil)
	if a.isOnTestClock {
		time.Sleep(time.Minute)
	}
}

func named(templates ...string) fleet.Selection {
	return fleet.Selection{Type: sandbox.TemplateType, Identifiers: templates}
}

func where(typeName string, conditions ...string) fleet.Selection {
	selection := fleet.Selection{Type: typeName}
	for _, condition := range conditions {
		selection.Where = append(selection.Where, must(ccpatch.ParseCondition(condition)))
	}
	return selection
}

func set(path, value string) ccpatch.Request {
	return ccpatch.Request{Edits: []ccpatch.Edit{{Path: path, Value: value}}}
}

var onOldImage = where(sandbox.TemplateType, imagePath+"="+oldImage)

func roll(options launchtemplate.Options) fleet.Change {
	return fleet.Change{Request: set(imagePath, newImage), Rollout: options}
}

// run plans and applies. The report is nil if there was no plan.
func (a *account) run(ctx context.Context, selection fleet.Selection, change fleet.Change) (*fleet.Report, error) {
	plan, err := a.Plan(ctx, selection, change)
	if err != nil {
		return nil, err
	}
	return a.Apply(ctx, plan, nil)
}

// statuses returns a report as "name:status" words.
func statuses(report *fleet.Report) string {
	var words []string
	for _, result := range report.Results {
		words = append(words, result.Name+":"+string(result.Status))
	}
	return strings.Join(words, " ")
}
