package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

const reportedGroupFailure = "FAILED InvalidRequest: To describe the launch template data for all your launch templates, for ‘--versions’ specify"

func TestHandlers(t *testing.T) {
	for name, backend := range map[string]func(testing.TB) string{
		"built-in": func(testing.TB) string { return "" },
		"moto":     testenv.Moto,
	} {
		t.Run(name, func(t *testing.T) {
			a := serve(t, sandbox.Options{Example: true, Backend: backend(t)})
			for name, test := range map[string]func(*testing.T, *account){
				"template": testTemplateLife, "group": testGroupLife, "mixed group": testMixedGroup, "alias": testAliasedGroup,
			} {
				t.Run(name, func(t *testing.T) {
					own := *a
					own.t = t
					test(t, &own)
				})
			}
		})
	}
}

func testTemplateLife(t *testing.T, a *account) {
	id := a.create(sandbox.TemplateType, `{"LaunchTemplateName":"api","LaunchTemplateData":{"ImageId":"ami-1","InstanceType":"t2.large"}}`)
	read := `{"LaunchTemplateId":"` + id + `","LaunchTemplateName":"api","DefaultVersionNumber":"1","LatestVersionNumber":"%d"}`
	equalJSON(t, a.get(sandbox.TemplateType, id), fmt.Sprintf(read, 1))

	equal(t, a.update(sandbox.TemplateType, id, `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`),
		"ValidationException: [REPLACE Operation] noSuchPath in source, path provided: //LaunchTemplateData/InstanceType")
	equal(t, a.update(sandbox.TemplateType, id, `[{"op":"add","path":"/VersionDescription","value":"x"}]`),
		"ValidationException: Model validation failed (#: required key [LaunchTemplateData] not found)")

	// The same data twice still makes two versions, and what is left out is gone.
	expect(t, a.update(sandbox.TemplateType, id, wholeData), "")
	expect(t, a.update(sandbox.TemplateType, id, wholeData), "")
	equalJSON(t, a.get(sandbox.TemplateType, id), fmt.Sprintf(read, 3))
	data := a.version(id, "3").LaunchTemplateData
	equal(t, string(data.InstanceType)+aws.ToString(data.ImageId), "m7i.large")

	expect(t, a.delete(sandbox.TemplateType, id), "")
	expect(t, outcome(errorOf(a.tryGet(sandbox.TemplateType, id))), "ResourceNotFoundException")
	expect(t, a.delete(sandbox.TemplateType, id), "FAILED NotFound")
}

func (a *account) templateID(name string) string {
	out := must(a.ec2.DescribeLaunchTemplates(a.t.Context(), &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{name}}))
	return *out.LaunchTemplates[0].LaunchTemplateId
}

func moveTo(path, id, version string) string {
	return fmt.Sprintf(`{"op":"add","path":%q,"value":{"LaunchTemplateId":%q,"Version":%q}}`, path, id, version)
}

func testGroupLife(t *testing.T, a *account) {
	id := a.templateID("web")
	name := a.create(sandbox.GroupType, `{"AutoScalingGroupName":"api","MinSize":"0","MaxSize":"2","AvailabilityZones":["us-east-1a"],
		"LaunchTemplate":{"LaunchTemplateId":"`+id+`","Version":"1"},"Tags":[{"Key":"a","Value":"1","PropagateAtLaunch":true}]}`)
	reference := `{"LaunchTemplateId":"` + id + `","LaunchTemplateName":"web","Version":"%d"}`
	equalJSON(t, a.property(sandbox.GroupType, name, "LaunchTemplate"), fmt.Sprintf(reference, 1))
	tags := `[{"Key":%q,"Value":"1","PropagateAtLaunch":true,"ResourceId":"api","ResourceType":"auto-scaling-group"}]`
	equalJSON(t, a.property(sandbox.GroupType, name, "Tags"), fmt.Sprintf(tags, "a"))

	for _, step := range [][2]string{
		{`{"op":"replace","path":"/LaunchTemplate/Version","value":"2"}`, reportedGroupFailure},
		{moveTo("/LaunchTemplate", id, "$Latest"), "FAILED InvalidRequest: CloudFormation does not support using $Latest or $Default"},
		{moveTo("/LaunchTemplate", id, "9"), "FAILED InvalidRequest: Could not find the specified version 9"},
		{`{"op":"replace","path":"/MaxSize","value":"3"},{"op":"replace","path":"/Tags/0/Key","value":"b"}`, ""},
		{moveTo("/LaunchTemplate", id, "2"), ""},
	} {
		expect(t, a.update(sandbox.GroupType, name, "["+step[0]+"]"), step[1])
	}
	equalJSON(t, a.property(sandbox.GroupType, name, "LaunchTemplate"), fmt.Sprintf(reference, 2))
	equalJSON(t, a.property(sandbox.GroupType, name, "Tags"), fmt.Sprintf(tags, "b"))
	equal(t, a.property(sandbox.GroupType, name, "MaxSize"), `"3"`)

	listed := must(a.cc.ListResources(t.Context(), &cloudcontrol.ListResourcesInput{TypeName: aws.String(sandbox.GroupType)}))
	equal(t, len(listed.ResourceDescriptions), 8)
	expect(t, a.delete(sandbox.GroupType, name), "")
	expect(t, outcome(errorOf(a.tryGet(sandbox.GroupType, name))), "ResourceNotFoundException")
}

func testMixedGroup(t *testing.T, a *account) {
	const policy = "/MixedInstancesPolicy/LaunchTemplate"
	id := a.templateID("web")
	main, override := moveTo(policy+"/LaunchTemplateSpecification", id, "2"), moveTo(policy+"/Overrides/1/LaunchTemplateSpecification", id, "2")
	// The reference that stays still holds both an id and a name.
	expect(t, a.update(sandbox.GroupType, "web-mixed", "["+override+"]"), reportedGroupFailure)
	expect(t, a.update(sandbox.GroupType, "web-mixed", "["+main+","+override+"]"), "")
	after := a.property(sandbox.GroupType, "web-mixed", "MixedInstancesPolicy")
	equal(t, strings.Count(after, `"Version":"2"`), 2)
	equal(t, strings.Contains(after, `"OnDemandPercentageAboveBaseCapacity":25`), true)
}

func testAliasedGroup(t *testing.T, a *account) {
	expect(t, a.update(sandbox.GroupType, "web-latest", `[{"op":"replace","path":"/MaxSize","value":"9"}]`), "")
	equal(t, strings.Contains(a.property(sandbox.GroupType, "web-latest", "LaunchTemplate"), `"$Latest"`), true)
}

func TestRefusedReferenceChanges(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	must(a.AddVersion("legacy", sandbox.Version{Data: `{"InstanceType":"t3.small"}`}))
	expect(t, a.update(sandbox.GroupType, "legacy", "["+moveTo("/LaunchTemplate", sandbox.ExampleLegacyID, "2")+"]"), reportedGroupFailure)
	expect(t, a.update(sandbox.GroupType, "legacy", `[{"op":"replace","path":"/MaxSize","value":"9"}]`), "")

	a = serve(t, sandbox.Options{Example: true, RefuseReferenceChanges: true})
	expect(t, a.update(sandbox.GroupType, "web", "["+moveTo("/LaunchTemplate", web, "2")+"]"), reportedGroupFailure)
}

func TestGroupSettingsRoundTripAndClear(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	settings := map[string]string{
		"Cooldown": `"60"`, "VPCZoneIdentifier": `["subnet-1","subnet-2"]`, "TargetGroupARNs": `["arn:a"]`, "MaxInstanceLifetime": "86400",
		"MetricsCollection": `[{"Granularity":"1Minute"}]`, "InstanceMaintenancePolicy": `{"MaxHealthyPercentage":190,"MinHealthyPercentage":90}`,
	}
	for name, value := range settings {
		expect(t, a.update(sandbox.GroupType, "web", fmt.Sprintf(`[{"op":"add","path":"/%s","value":%s}]`, name, value)), "")
	}
	for name, value := range settings {
		equalJSON(t, a.property(sandbox.GroupType, "web", name), value)
	}
	for _, name := range []string{"TargetGroupARNs", "MaxInstanceLifetime", "InstanceMaintenancePolicy", "Tags"} {
		expect(t, a.update(sandbox.GroupType, "web", `[{"op":"remove","path":"/`+name+`"}]`), "")
		equal(t, a.property(sandbox.GroupType, "web", name), "")
	}
	expect(t, a.update(sandbox.GroupType, "web", `[{"op":"add","path":"/MinSize","value":"many"}]`), "FAILED InvalidRequest")
	expect(t, a.update(sandbox.GroupType, "web", `[{"op":"add","path":"/MinSize","value":"5"}]`), "FAILED InvalidRequest: Max bound, 4")
}

func TestDroppingASystemTagFails(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	name := must(a.Put(sandbox.GroupType, `{"MinSize":"0","MaxSize":"1","LaunchTemplate":{"LaunchTemplateName":"web","Version":"$Latest"},
		"Tags":[{"Key":"aws:cloudformation:stack-name","Value":"s","PropagateAtLaunch":true}]}`))
	expect(t, a.update(sandbox.GroupType, name, `[{"op":"add","path":"/Tags/-","value":{"Key":"a","Value":"","PropagateAtLaunch":false}}]`), "")
	expect(t, a.update(sandbox.GroupType, name, `[{"op":"add","path":"/Tags","value":[]}]`), "FAILED InvalidRequest: Tag keys starting with 'aws:'")
}

func TestReadingsOfTemplateTags(t *testing.T) {
	const patch = `[{"op":"add","path":"/LaunchTemplateData","value":{"KeyName":"k"}},
		{"op":"add","path":"/TagSpecifications","value":[{"ResourceType":"launch-template","Tags":[{"Key":"b","Value":"2"}]}]}]`
	for handling, want := range map[sandbox.TagHandling]map[string]string{
		sandbox.TagsReplaced: {"aws:x": "0", "b": "2"},
		sandbox.TagsAdded:    {"aws:x": "0", "a": "1", "b": "2"},
		sandbox.TagsIgnored:  {"aws:x": "0", "a": "1"},
	} {
		a := serve(t, sandbox.Options{TemplateTags: handling})
		id := must(a.AddTemplate(sandbox.Template{Name: "api", Tags: map[string]string{"aws:x": "0", "a": "1"}, Versions: []sandbox.Version{{Data: "{}"}}}))
		expect(t, a.update(sandbox.TemplateType, id, patch), "")
		equal(t, must(a.Template(id)).Tags, want)
	}
}

func TestInheritedVersions(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true, InheritVersions: true})
	before := a.latest("web").Data
	expect(t, a.update(sandbox.TemplateType, web, wholeData), "")
	equalJSON(t, a.latest("web").Data, strings.Replace(before, "t3.large", "m7i.large", 1))
}

func TestTemplateDataThatEC2Refuses(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	for data, want := range map[string]string{
		`{"InstanceRequirements":{"BareMetal":"excluded"}}`:            "Invalid request provided",
		`{"UserData":"#!/bin/sh"}`:                                     "Invalid BASE64",
		`{"MetadataOptions":{"HttpEndpoint":""}}`:                      "The value '' is not valid for HttpEndpoint",
		`{"MetadataOptions":{"HttpTokens":"on"}}`:                      "The value 'on' is not valid for HttpTokens",
		`{"MetadataOptions":{"HttpPutResponseHopLimit":0}}`:            "The value '0' is not valid",
		`{"TagSpecifications":[{"ResourceType":"instance"}]}`:          "The tags cannot be null or empty.",
		`{"InstanceMarketOptions":{"SpotOptions":{"ValidUntil":"x"}}}`: "Invalid request provided",
	} {
		expect(t, a.update(sandbox.TemplateType, web, `[{"op":"add","path":"/LaunchTemplateData","value":`+data+`}]`), "FAILED InvalidRequest: "+want)
	}
	equal(t, a.latest("web").Number, 3)
}
