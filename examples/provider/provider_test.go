package main

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

const templateAndGroup = `
resource "example_ec2_launch_template" "app" {
  launch_template_name = "app"
  launch_template_data = {
    image_id              = "ami-11111111"
    instance_type         = "t3.micro"
    user_data             = base64encode("#!/bin/sh\necho hi\n")
    block_device_mappings = [{ device_name = "/dev/xvda", ebs = { volume_size = 20, encrypted = true } }]
  }
  tag_specifications = [{
    resource_type = "launch-template"
    tags          = [{ key = "team", value = "a" }, { key = "env", value = "dev" }]
  }]
}
resource "example_autoscaling_auto_scaling_group" "app" {
  auto_scaling_group_name = "app"
  min_size                = "0"
  max_size                = "8"
  availability_zones      = ["us-east-1a"]
  launch_template = {
    launch_template_id = example_ec2_launch_template.app.id
    version            = example_ec2_launch_template.app.latest_version_number
  }
  tags = [{ key = "z", value = "1", propagate_at_launch = true }, { key = "a", value = "keep", propagate_at_launch = true }]
}`

const importedTemplate = `
import {
  to = example_ec2_launch_template.web
  id = "` + sandbox.ExampleWebID + `"
}
resource "example_ec2_launch_template" "web" {
  launch_template_name = "web"
  launch_template_data = { instance_type = "m7i.large" }
}`

// runs checks the template's latest version, that the group is on it, and its instance type.
func (w *workspace) runs(version int, instanceType string) {
	w.Helper()
	latest, data := w.latest("app")
	used := w.model(sandbox.GroupType, "app")["LaunchTemplate"].(document)["Version"]
	if latest != version || used != strconv.Itoa(version) || data["InstanceType"] != instanceType {
		w.Errorf("version %d is the latest, with %v, and the group is on %v; want %d with %s", latest, data["InstanceType"], used, version, instanceType)
	}
}

func (w *workspace) groupTags() map[any]any {
	tags := map[any]any{}
	for _, tag := range w.model(sandbox.GroupType, "app")["Tags"].([]any) {
		tags[tag.(document)["Key"]] = tag.(document)["Value"]
	}
	return tags
}

func TestATemplateAndItsGroup(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{}).use("removes")
	w.configure(templateAndGroup).apply()
	w.runs(1, "t3.micro")

	t.Log("The group follows in the same apply.")
	w.edit("t3.micro", "t3.large").apply()
	w.runs(2, "t3.large")
	w.usedTheRole()

	t.Log("With no role, the template's tags alone make no version, and leave the group alone.")
	w.shows(w.assume("null").edit(`value = "a"`, `value = "b"`).apply(), "1 changed")
	w.runs(2, "t3.large")
	w.equal(must(w.box.Template("app")).Tags, `{"team": "b", "env": "dev"}`)

	t.Log("A nested setting can be removed.")
	w.box.ResetCalls()
	w.assume(strconv.Quote(role)).edit(", encrypted = true", "").apply()
	w.runs(3, "t3.large")
	_, data := w.latest("app")
	w.equal(data["BlockDeviceMappings"], `[{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 20}}]`)

	t.Log("A version made outside shows in the plan, and the declared value is restored.")
	data["InstanceType"] = "p4d.24xlarge"
	must(w.box.AddVersion("app", sandbox.Version{Data: string(must(json.Marshal(data)))}))
	w.shows(w.apply(), `instance_type = "p4d.24xlarge" -> "t3.large"`)
	w.runs(5, "t3.large")
	w.usedTheRole()
}

func (w *workspace) usedTheRole() {
	w.Helper()
	for _, call := range w.box.Calls() {
		if strings.HasSuffix(call.Operation, "Resource") && call.RoleArn != role {
			w.Errorf("%s was sent without the role", call.Operation)
		}
	}
}

func TestAGroupThatChangesOutside(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{})
	groups := autoscaling.NewFromConfig(w.box.Config())
	w.configure(templateAndGroup).apply()

	t.Log("One of several tags changes, though Auto Scaling lists them in another order. The tag that ECS added stays.")
	must(groups.CreateOrUpdateTags(t.Context(), &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{
		ResourceId: aws.String("app"), ResourceType: aws.String("auto-scaling-group"),
		Key: aws.String("AmazonECSManaged"), Value: aws.String(""), PropagateAtLaunch: aws.Bool(true),
	}}}))
	w.edit(`value = "1"`, `value = "2"`).apply()
	if tags := fmt.Sprint(w.groupTags()); tags != "map[AmazonECSManaged: a:keep z:2]" {
		t.Errorf("the tags are %s", tags)
	}

	t.Log("A group that scaled after the plan stays scaled.")
	w.edit(`"8"`, `"10"`).tofu(0, "plan", "-out=saved")
	must(groups.UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{AutoScalingGroupName: aws.String("app"), DesiredCapacity: aws.Int32(5)}))
	w.apply("saved")
	group := w.model(sandbox.GroupType, "app")
	w.equal([]any{group["MaxSize"], group["DesiredCapacity"]}, `["10", "5"]`)
}

func TestImportThenSetOneField(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{Example: true})
	_, want := w.latest("web")
	want["InstanceType"] = "m7i.large"
	output := w.configure(importedTemplate).apply()
	w.shows(output, `instance_type = "t3.large" -> "m7i.large"`, "1 imported, 0 added, 1 changed, 0 destroyed")
	_, got := w.latest("web")
	w.equal(got, string(must(json.Marshal(want))))
	w.equal(must(w.box.Template("web")).Tags, `{"env": "production", "team": "storefront"}`)
}

func TestAGroupMovesToAnotherTemplateByName(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{Example: true})
	w.configure(`resource "example_autoscaling_auto_scaling_group" "app" {
	  auto_scaling_group_name = "app"
	  min_size                = "0"
	  max_size                = "1"
	  availability_zones      = ["us-east-1a"]
	  launch_template         = { launch_template_name = "web", version = "1" }
	}`).apply()
	// The plan still holds the id of web, which the service filled in.
	w.edit(`"web"`, `"nodes"`).apply()
	w.equal(w.model(sandbox.GroupType, "app")["LaunchTemplate"].(document)["LaunchTemplateId"], strconv.Quote(sandbox.ExampleNodesID))
}

func TestOtherTypes(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{}).use("removes")
	w.configure(`
	resource "example_redshiftserverless_workgroup" "analytics" {
	  workgroup_name = "analytics"
	  snapshot_name  = "launch-day"
	  base_capacity  = 8
	}
	resource "example_sqs_queue" "jobs" {
	  queue_name           = "jobs"
	  maximum_message_size = 1024
	}`).apply()

	t.Log("An unchanged snapshot is not restored again, and a removal that SQS ignores is written as the default.")
	w.edit("= 8", "= 16").edit("maximum_message_size = 1024", "").apply()
	w.equal(w.box.Effects(), "null")
	w.equal(w.model("AWS::RedshiftServerless::Workgroup", "analytics")["BaseCapacity"], "16")
	w.equal(w.model("AWS::SQS::Queue", "https://sqs.us-east-1.amazonaws.com/123456789012/jobs")["MaximumMessageSize"], "1048576")

	t.Log("The plan warns of a restore, and shows a replacement.")
	output := w.edit("launch-day", "yesterday").edit(`= "jobs"`, `= "tasks"`).tofu(0, "plan")
	w.shows(output, "Warning: snapshot_name (effect)", `"jobs" -> "tasks" # forces replacement`)
}

func TestWithOnlyCloudControlAllowed(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{Example: true})
	w.box.Deny("cloudformation:DescribeType", "ec2:*", "autoscaling:*")

	w.configure(templateAndGroup).tofu(0, "apply", "-auto-approve")
	w.shows(w.edit("t3.micro", "t3.large").tofu(0, "apply", "-auto-approve"), "(not-read)", "ec2:DescribeLaunchTemplate")
	w.tofu(0, "plan", "-detailed-exitcode")
	w.runs(2, "t3.large")
	w.equal(must(w.box.Template("app")).Tags, `{"team": "a", "env": "dev"}`)

	t.Log("An imported template may hold settings that nobody declared, so its update is refused.")
	w.shows(w.configure(w.configuration+importedTemplate).tofu(1, "plan"), "Error: The update is blocked: launch_template_data (would-lose)")
	w.equal(len(must(w.box.Template("web")).Versions), "3")
}

// TestTheProviderAloneHasTheFaultsOfAwscc shows that the comparison is with a provider that works, and that does what awscc does.
func TestTheProviderAloneHasTheFaultsOfAwscc(t *testing.T) {
	w := newWorkspace(t, sandbox.Options{}).use("alone")
	w.configure(templateAndGroup + `
	resource "example_redshiftserverless_workgroup" "analytics" {
	  workgroup_name = "analytics"
	  snapshot_name  = "launch-day"
	  base_capacity  = 8
	}`).apply()

	t.Log("An edit sends the snapshot again, which restores it.")
	w.edit("= 8", "= 16").apply()
	w.equal(w.model("AWS::RedshiftServerless::Workgroup", "analytics")["BaseCapacity"], "16")
	w.equal(mapItems(w.box.Effects(), func(effect sandbox.Effect) sandbox.EffectKind { return effect.Kind }), `["restored"]`)

	t.Log("The group does not follow its template, and cannot be made to.")
	w.edit("t3.micro", "t3.large").tofu(0, "apply", "-auto-approve")
	w.shows(w.tofu(1, "apply", "-auto-approve"), `version = "1" -> "2"`, "the operation ended as FAILED")

	t.Log("After an upgrade to cc-patch, it can.")
	w.use("").apply()
	w.runs(2, "t3.large")
}
