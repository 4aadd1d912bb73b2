package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// tagged are the resources beside the template, by type.
var tagged = map[string]string{
	sandbox.GroupType:     "shop",
	"AWS::SQS::Queue":     "https://sqs.us-east-1.amazonaws.com/" + sandbox.AccountID + "/shop",
	"AWS::Logs::LogGroup": "shop",
}

// shop is what the configuration declares. All four resources have the same tags, as key=value.
type shop struct {
	tags, securityGroups []string
	// disks are device=size.
	disks []string
}

// week is a workspace with the shop's resources, and with what others have done to them.
type week struct {
	*workspace
	shop
	outsideTags []string
	outsideKey  string
	versions    int
}

// TestAWeekOfEdits makes the edits that aws_cloudcontrolapi_resource addresses by index, in lists
// that the sandbox holds in another order than the configuration does.
func TestAWeekOfEdits(t *testing.T) {
	w := &week{workspace: newTofuWorkspace(t, "testdata/week.tf"), versions: 1, shop: shop{
		tags:           []string{"team=red", "env=prod", "owner=ops", "cost=7", "app=shop"},
		securityGroups: []string{"sg-0000000c", "sg-0000000a", "sg-0000000d", "sg-0000000b"},
		disks:          []string{"/dev/xvda=40", "/dev/xvdb=200"},
	}}
	w.apply("the resources are created")

	w.tags[0] = "team=blue"
	w.shows(w.apply("one of several tags changes"), `means the item whose Key is "team"`)

	w.tags, w.securityGroups, w.versions = w.tags[1:], w.securityGroups[1:], 2
	w.apply("the first tag and the first security group go")

	slices.Reverse(w.tags)
	slices.Reverse(w.securityGroups)
	w.apply("the sets are reordered, which takes no version")

	w.editOutside()
	w.tags[0], w.disks[0], w.securityGroups, w.versions = "app=store", "/dev/xvda=50", w.securityGroups[1:], 4
	if output := w.apply("the root disk grows after an outside edit"); strings.Contains(output, "foreign-version") {
		t.Errorf("the group moves to the version that exec made, but is warned of:\n%s", output)
	}

	w.tags, w.disks[1], w.versions = w.tags[1:], "/dev/xvdb=300", 5
	w.declare()
	w.run(0, "tofu", "plan", "-out=saved.bin", "-no-color")
	w.underExec("tofu", "-chdir="+w.dir, "apply", "-no-color", "saved.bin")
	w.check("a saved plan is applied")

	w.tags = slices.Delete(w.tags, 1, 2)
	w.declare()
	w.run(0, "cc-patch", "exec", "--state", "terraform.tfstate", "--", "sh", "-c", "tofu apply -auto-approve -no-color")
	w.check("a wrapper applies")

	// The state must be of use without the proxy.
	w.run(0, "tofu", "plan", "-detailed-exitcode", "-no-color")
}

func (w *week) apply(step string) (output string) {
	w.Helper()
	w.declare()
	output = w.underExec("tofu", "apply", "-auto-approve", "-no-color")
	w.check(step)
	return output
}

// list returns a JSON list with the format filled in for each name=value pair.
func list(format string, pairs []string) string {
	var items []string
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		items = append(items, fmt.Sprintf(format, name, value))
	}
	return "[" + strings.Join(items, ",") + "]"
}

const (
	tagFormat      = `{"Key": %q, "Value": %q}`
	groupTagFormat = `{"Key": %q, "Value": %q, "PropagateAtLaunch": true}`
)

func (s *shop) templateData(image string) string {
	return fmt.Sprintf(`{"ImageId": %q, "InstanceType": "t3.micro", "BlockDeviceMappings": %s, "SecurityGroupIds": %s}`,
		image, list(`{"DeviceName": %q, "Ebs": {"VolumeSize": %s}}`, s.disks), list(`"%s%s"`, s.securityGroups))
}

const shopImage = "ami-0123456789abcdef0"

func (w *week) declare() {
	w.Helper()
	tags := list(tagFormat, w.tags)
	w.write("template.json", fmt.Sprintf(`{"LaunchTemplateName": "shop", "LaunchTemplateData": %s,
		"TagSpecifications": [{"ResourceType": "launch-template", "Tags": %s}]}`, w.templateData(shopImage), tags))
	w.write("group.json", fmt.Sprintf(`{"AutoScalingGroupName": "shop", "MinSize": "0", "MaxSize": "2",
		"AvailabilityZones": ["us-east-1a"], "Tags": %s}`, list(groupTagFormat, w.tags)))
	w.write("queue.json", fmt.Sprintf(`{"QueueName": "shop", "Tags": %s}`, tags))
	w.write("logs.json", fmt.Sprintf(`{"LogGroupName": "shop", "Tags": %s}`, tags))
}

// editOutside makes a version with another image, a key pair and its lists reversed, and gives every resource one more tag.
func (w *week) editOutside() {
	w.Helper()
	reversed := shop{securityGroups: slices.Clone(w.securityGroups), disks: slices.Clone(w.disks)}
	slices.Reverse(reversed.securityGroups)
	slices.Reverse(reversed.disks)
	w.outsideKey, w.outsideTags = "theirs", []string{"audit=yes"}
	data := w.parse(reversed.templateData("ami-0fedcba9876543210")).With("KeyName", document.NewString(w.outsideKey))
	if _, err := w.box.AddVersion("shop", sandbox.Version{Data: string(data.JSON())}); err != nil {
		w.Fatal(err)
	}
	template, _ := w.template("shop")
	audit := []ec2types.Tag{{Key: aws.String("audit"), Value: aws.String("yes")}}
	if _, err := ec2.NewFromConfig(w.box.Config()).CreateTags(w.Context(), &ec2.CreateTagsInput{Resources: []string{template.ID}, Tags: audit}); err != nil {
		w.Fatal(err)
	}
	for typeName, identifier := range tagged {
		format := tagFormat
		if typeName == sandbox.GroupType {
			format = groupTagFormat
		}
		patch := `[{"op": "add", "path": "/Tags", "value": ` + list(format, slices.Concat(w.outsideTags, w.tags)) + `}`
		if typeName == sandbox.GroupType {
			patch += `, {"op": "remove", "path": "/LaunchTemplate/LaunchTemplateName"}`
		}
		input := &cloudcontrol.UpdateResourceInput{TypeName: &typeName, Identifier: &identifier, PatchDocument: aws.String(patch + "]")}
		if _, err := cloudcontrol.NewFromConfig(w.box.Config()).UpdateResource(w.Context(), input); err != nil {
			w.Fatal(err)
		}
	}
}

// check holds each resource to what is declared, together with what was added outside.
func (w *week) check(step string) {
	w.Helper()
	wantTags := map[string]string{}
	for _, pair := range slices.Concat(w.tags, w.outsideTags) {
		key, value, _ := strings.Cut(pair, "=")
		wantTags[key] = value
	}
	template, data := w.template("shop")
	wantData := w.parse(w.templateData(shopImage))
	if w.outsideKey != "" {
		wantData = wantData.With("KeyName", document.NewString(w.outsideKey))
	}
	if testenv.Unordered(data) != testenv.Unordered(wantData) || !maps.Equal(template.Tags, wantTags) {
		w.Errorf("%s: the template has %s and the tags %v, want %s and %v", step, data.JSON(), template.Tags, wantData.JSON(), wantTags)
	}
	used := w.model(sandbox.GroupType, "shop").Get("LaunchTemplate").Get("Version").Text()
	if len(template.Versions) != w.versions || used != fmt.Sprint(w.versions) {
		w.Errorf("%s: the latest version is %d and the group uses %s, want %d", step, len(template.Versions), used, w.versions)
	}
	for typeName, identifier := range tagged {
		tags := map[string]string{}
		for _, tag := range w.model(typeName, identifier).Get("Tags").Items() {
			tags[tag.Get("Key").Text()] = tag.Get("Value").Text()
		}
		if !maps.Equal(tags, wantTags) {
			w.Errorf("%s: the %s has the tags %v, want %v", step, typeName, tags, wantTags)
		}
	}
}
