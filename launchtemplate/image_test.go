package launchtemplate

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestAnImageThatCannotLaunchBlocksTheRollout(t *testing.T) {
	const image, armImage, disabled = "LaunchTemplateData.ImageId=", "ami-0aaaaaaaaaaaaaaaa", "ami-0ccccccccccccccc0"
	a := newAccount(sandbox.Options{})
	a.AddImage(sandbox.Image{ID: disabled, Architecture: "x86_64", State: "disabled"})
	a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: aws.String("own-image"), MixedInstancesPolicy: &scalingtypes.MixedInstancesPolicy{
		LaunchTemplate: &scalingtypes.LaunchTemplate{LaunchTemplateSpecification: onWeb("3"), Overrides: []scalingtypes.LaunchTemplateOverrides{
			{InstanceType: aws.String("m6i.large")}, {InstanceType: aws.String("m7g.large"), ImageId: aws.String(armImage)},
		}},
	}})
	toArm := []string{image + armImage, "LaunchTemplateData.InstanceType=m7g.large"}
	for _, c := range []struct {
		edits   []string
		follows bool
		want    string
	}{
		{[]string{image + newImage}, true, ""},
		{[]string{image + "resolve:ssm:/images/web"}, true, ""},
		{[]string{image + "ami-0dead0dead0dead00"}, false, "does not exist in us-east-1"},
		{[]string{image + "ami-0abc"}, false, "does not exist"},
		{[]string{image + disabled}, false, "its state is disabled"},
		{[]string{image + armImage}, false, "is for arm64, and the instance type t3.large needs x86_64"},
		{[]string{"LaunchTemplateData.InstanceType=m7g.large"}, false, "is for x86_64, and the instance type m7g.large needs arm64"},
		{toArm, false, ""},
		{toArm, true, "m6i.large of group own-image needs x86_64"},
	} {
		planned := must(a.plan(t.Context(), "web", set(c.edits...), Options{Follow: c.follows}))
		if contains(t, finding(planned, codes.UnusableImage), c.want); planned.Stopped() != (c.want != "") {
			t.Errorf("%s: %s", c.edits, planned)
		}
	}
	a.client.AllowValues = []string{armImage}
	if planned := must(a.plan(t.Context(), "web", set(image+armImage), Options{})); planned.Stopped() {
		t.Errorf("an image that is allowed: %s", planned)
	}
}

func TestRemovingTheImageBlocksWhereAGroupCouldNoLongerLaunch(t *testing.T) {
	a := newAccount(sandbox.Options{})
	must(a.AddTemplate(sandbox.Template{Name: "mixed", Versions: []sandbox.Version{{Data: `{"ImageId":"` + newImage + `","InstanceType":"t3.large"}`}}}))
	own, other := scalingtypes.LaunchTemplateOverrides{InstanceType: aws.String("m6i.large"), ImageId: aws.String(newImage)}, scalingtypes.LaunchTemplateOverrides{InstanceType: aws.String("m5.large")}
	for name, overrides := range map[string][]scalingtypes.LaunchTemplateOverrides{"all-own": {own}, "some-own": {own, other}} {
		a.addGroup(autoscaling.CreateAutoScalingGroupInput{AutoScalingGroupName: &name, MixedInstancesPolicy: &scalingtypes.MixedInstancesPolicy{
			LaunchTemplate: &scalingtypes.LaunchTemplate{
				LaunchTemplateSpecification: &scalingtypes.LaunchTemplateSpecification{LaunchTemplateName: aws.String("mixed"), Version: aws.String("1")}, Overrides: overrides,
			},
		}})
	}
	for way, request := range map[string]ccpatch.Request{
		"null":  {Desired: []byte(`{"LaunchTemplateData":{"ImageId":null}}`)},
		"prune": {Desired: []byte(`{"LaunchTemplateData":{"InstanceType":"m5.large"}}`), Prune: true},
	} {
		for _, c := range []struct {
			template string
			options  Options
			broken   string
		}{
			{"web", Options{}, "web-latest."},
			{"web", Options{Follow: true, SetDefault: true}, "web, web-default, web-latest, web-mixed."},
			{"mixed", Options{}, ""},
			{"mixed", Options{Groups: []string{"all-own"}}, ""},
			{"mixed", Options{Follow: true}, "some-own."},
		} {
			planned := must(a.plan(t.Context(), c.template, request, c.options))
			said := map[ccpatch.Severity]string{}
			for _, f := range planned.Findings {
				if f.Code == codes.BrokenTemplate && f.Path == imagePath {
					said[f.Severity] = f.Message
				}
			}
			_, broken, _ := strings.Cut(said[ccpatch.SeverityError], ": ")
			if broken != c.broken || planned.Stopped() != (c.broken != "") || said[ccpatch.SeverityWarning] == "" {
				t.Errorf("%s on %s with %+v: %s", way, c.template, c.options, planned)
			}
		}
	}
}
