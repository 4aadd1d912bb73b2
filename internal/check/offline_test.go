package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestGroups(t *testing.T) {
	lags := []string{"warning group-lags " + groupAddress + " /launch_template"}
	foreign := []string{"warning foreign-version " + groupAddress + " /launch_template"}
	changed := template(3, micro, large)
	refreshed := func(from int) entry {
		return template(3, micro, micro).with(func(e *entry) { e.recorded = templateValues(from, micro) })
	}
	inModule := func(e entry) entry { e.address, e.expressions = `module.a["x"].`+e.address, ""; return e }
	moduleA := func(version string) string {
		return `"module_calls":{"a":{"expressions":{"id":` + refers(templateAddress+".id") + `,"version":` + version + `},"module":{"resources":[
			{"address":"` + groupAddress + `","expressions":{"launch_template":` + refers("var.id", "var.version") + `}}]}}}`
	}
	runScenarios(t, map[string]scenario{
		"follower":            {plan: []entry{changed, follower(3, 3)}, want: lags, says: "depends_on = [" + templateAddress + "]"},
		"follower catches up": {plan: []entry{changed, follower(2, 3)}, want: lags},
		"through a local":     {plan: []entry{changed, group(3, 3, "local.reference")}, want: lags},
		"early data source":   {plan: []entry{changed, group(3, 3, "data.awscc_ec2_launch_template.web.latest_version_number")}, want: lags},
		"pinned":              {plan: []entry{changed, group(3, 3, templateAddress+".id")}},
		"pinned by variable":  {plan: []entry{changed, group(3, 3, templateAddress+".id", "var.version")}},
		"pinned further back": {plan: []entry{changed, group(2, 2, "local.reference")}},
		"on the default":      {plan: []entry{template(1, micro, large), group(1, 1, "local.id", templateAddress+".default_version_number")}},
		"template unchanged":  {plan: []entry{template(3, micro, micro), follower(3, 3)}},
		"deferred data source": {plan: []entry{changed, follower(3, 3).with(func(e *entry) {
			e.actions, e.more = updated, `"after_unknown":{"launch_template":{"version":true}}`
		})}},
		"variable of a module": {
			modules: moduleA(refers(templateAddress + ".latest_version_number")), plan: []entry{changed, inModule(follower(3, 3))},
			want: []string{`warning group-lags module.a["x"].` + groupAddress + " /launch_template"},
		},
		"pinned in a module call": {modules: moduleA(`{"constant_value":"3"}`), plan: []entry{changed, inModule(follower(3, 3))}},
		"output of a module": {
			modules: `"module_calls":{"a":{"module":{"outputs":{"v":{"expression":` + refers(templateAddress+".latest_version_number") + `}}}}}`,
			plan:    []entry{inModule(changed), group(3, 3, `module.a["x"].v`)}, want: lags,
		},
		"for_each": {
			plan: []entry{
				changed.with(func(e *entry) { e.address += `["a"]` }),
				group(3, 3, templateAddress, "each.key").with(func(e *entry) { e.address += `["a"]` }),
			},
			want: []string{"warning group-lags " + groupAddress + `["a"] /launch_template`},
		},
		"override in the aws provider's group": {
			plan: []entry{changed, {
				address: "aws_autoscaling_group.web",
				before: `{"mixed_instances_policy":[{"launch_template":[{"launch_template_specification":[{"launch_template_id":"lt-other","version":"3"}],
					"override":[{"launch_template_specification":[{"launch_template_id":"","launch_template_name":"web","version":"3"}]}]}]}]}`,
			}},
			want: []string{"warning group-lags aws_autoscaling_group.web /mixed_instances_policy/0/launch_template/0/override/0/launch_template_specification/0"},
		},
		"sensitive version": {
			plan: []entry{changed, follower(3, 3).plus(`"after_sensitive":{"launch_template":{"version":true}}`)}, want: lags, says: "s latest version",
		},
		"one unrecorded version":  {plan: []entry{refreshed(2), follower(2, 3)}, want: foreign, says: "or by awscc's last update"},
		"two unrecorded versions": {plan: []entry{refreshed(1), follower(1, 3)}, want: foreign, says: "versions were made outside"},
		"moved by hand":           {plan: []entry{refreshed(2), group(2, 3, templateAddress+".id")}},
		"id and name": {
			plan: []entry{{
				address: groupAddress, actions: updated,
				before: groupValues(`{"launch_template_id":"lt-1","launch_template_name":"a","version":"1"}`),
				after:  groupValues(`{"launch_template_id":"lt-1","launch_template_name":"a","version":"2"}`),
			}},
			want: []string{"warning exclusive " + groupAddress + " /launch_template"},
		},
		"alias": {
			plan: []entry{{address: groupAddress, actions: created, after: groupValues(`{"version":"$Latest"}`), more: `"after_unknown":{"id":true,"launch_template":{"launch_template_id":true}}`}},
			want: []string{"error forbidden " + groupAddress + " /launch_template/version"},
		},
	})
}

func TestPatches(t *testing.T) {
	const (
		address = " aws_cloudcontrolapi_resource.it"
		read    = `{"LaunchTemplateId":"lt-1","LaunchTemplateName":"web","LatestVersionNumber":"1"}`
		queue   = "AWS::SQS::Queue"
	)
	data := func(members string) string { return `{"LaunchTemplateData":{` + members + `}}` }
	runScenarios(t, map[string]scenario{
		"inside a write-only value": {
			plan: []entry{generic(templateType, read, data(`"UserData":"SENTINELAAAA"`), data(`"UserData":"SENTINELBBBB"`))},
			want: []string{"error patch-fails" + address + " /LaunchTemplateData/UserData"}, says: "noSuchPath",
		},
		"required value left out": {
			plan: []entry{generic(templateType, read, data(`"KeyName":"a"`), `{"VersionDescription":"x","LaunchTemplateData":{"KeyName":"a"}}`)},
			want: []string{"error patch-fails" + address + " /LaunchTemplateData"}, says: "required key",
		},
		"only formatting": {
			plan: []entry{generic(queue, `{"DelaySeconds":1}`, `{"DelaySeconds":1}`, `{ "DelaySeconds": 1 }`)}, want: []string{"warning empty-patch" + address},
		},
		"sound": {plan: []entry{generic(queue, `{"DelaySeconds":1,"Tags":[{"Key":"a","Value":"1"}]}`,
			`{"DelaySeconds":1,"Tags":[{"Key":"a","Value":"1"}]}`, `{"DelaySeconds":2,"Tags":[{"Key":"b","Value":"2"},{"Key":"a","Value":"1"}]}`)}},
		"only the role changes": {plan: []entry{generic(templateType, read, data(`"KeyName":"a"`), data(`"KeyName":"a"`))}},
		"the read lacks an empty list": {
			plan: []entry{generic(queue, `{}`, `{"Tags":[]}`, `{"Tags":[{"Key":"a","Value":"1"}]}`)}, want: []string{"error patch-fails" + address + " /Tags/0"},
		},
		"wrong type": {
			plan: []entry{generic(queue, `{"DelaySeconds":1}`, `{"DelaySeconds":1}`, `{"DelaySeconds":"300"}`)}, want: []string{"error patch-fails" + address + " /DelaySeconds"},
		},
		"id and name": {
			plan: []entry{generic(groupType, `{"MinSize":"0","MaxSize":"1","LaunchTemplate":{"LaunchTemplateId":"lt-1","LaunchTemplateName":"a","Version":"1"}}`,
				`{"LaunchTemplate":{"LaunchTemplateId":"lt-1","Version":"1"}}`, `{"LaunchTemplate":{"LaunchTemplateId":"lt-1","Version":"2"}}`)},
			want: []string{"warning exclusive" + address + " /LaunchTemplate"},
		},
		"unknown": {
			plan: []entry{generic(templateType, read, data(``), data(``)).plus(`"after_unknown":{"desired_state":true}`)}, says: "not known until the apply",
		},
		"a private type's own schema, and a sensitive key": {
			plan: []entry{generic("My::Own::Type", `{}`, `{"Secrets":{"a":"1"}}`, `{"Secrets":{"SENTINEL":"2"}}`).with(func(e *entry) {
				own := `{"typeName":"My::Own::Type","properties":{"Secrets":{"type":"object"}},"writeOnlyProperties":["/properties/Secrets"]}`
				e.after, e.more = fmt.Sprintf(`{"schema":%q,%s`, own, e.after[1:]), `"after_sensitive":{"desired_state":true}`
			})},
			want: []string{"error patch-fails" + address + " /Secrets", "error patch-fails" + address + " /Secrets"},
		},
		"user data that is not base64": {
			plan: []entry{template(1, micro, `{"image_id":"ami-1","instance_type":"t3.micro","user_data":"#!SENTINEL"}`)},
			want: []string{"error broken-template " + templateAddress + " /launch_template_data/user_data"},
		},
		"and in a new template": {
			plan: []entry{{address: templateAddress, actions: created, after: `{"launch_template_data":{"user_data":"#!SENTINEL"}}`}},
			want: []string{"error broken-template " + templateAddress + " /launch_template_data/user_data"},
		},
		"a misspelt setting": {
			plan: []entry{template(1, micro, `{"image_id":"ami-1","instance_type":"t3.micro","metadata_options":{"http_tokens":"requird"}}`)},
			want: []string{"warning broken-template " + templateAddress + " /launch_template_data/metadata_options/http_tokens"},
		},
		"no schema": {plan: []entry{{address: "awscc_sns_topic.a", actions: created, after: `{}`}}, says: "no schema"},
		"awscc, create-only": {
			plan: []entry{{address: "awscc_sqs_queue.a", actions: updated, before: `{"queue_name":"a"}`, after: `{"queue_name":"b"}`}},
			want: []string{"error patch-fails awscc_sqs_queue.a /queue_name", "warning exec-refuses awscc_sqs_queue.a"},
		},
		"awscc, left to the provider": {plan: []entry{{
			address: "awscc_sqs_queue.a", actions: updated, before: `{"queue_name":"a","delay_seconds":1}`, after: `{"delay_seconds":2}`, more: `"after_unknown":{"queue_name":true}`,
		}}},
	})
}

func TestImportsAndRemovals(t *testing.T) {
	wipes := []string{"warning import-wipes " + templateAddress + " /launch_template_data"}
	configured := func(state, expression string) entry {
		return template(1, state, state).with(func(e *entry) { e.expressions = `{"launch_template_data":` + expression + `}` })
	}
	const disks = `{"image_id":"ami-1","user_data":"SENTINEL","block_device_mappings":[{"device_name":"a","ebs":{"volume_size":8}},{"device_name":"b","ebs":{"volume_size":9,"encrypted":false}}]}`
	runScenarios(t, map[string]scenario{
		"import":           {plan: []entry{template(1, "null", large).plus(`"importing":{"id":"x"}`)}, want: wipes, says: "other than image_id, instance_type"},
		"earlier import":   {plan: []entry{template(1, "null", large)}, want: wipes},
		"import, no write": {plan: []entry{template(1, "null", "null").plus(`"importing":{"id":"x"}`)}},
		"import of a queue": {plan: []entry{{
			address: "awscc_sqs_queue.a", actions: updated, before: `{"delay_seconds":1}`, after: `{"delay_seconds":2}`, more: `"importing":{"id":"x"}`,
		}}},
		"removals": {
			plan: []entry{configured(disks, `{"constant_value":{"image_id":"ami-1","user_data":null,
				"block_device_mappings":[{"device_name":"a","ebs":{"volume_size":"8"}},{"device_name":"b","ebs":{"volume_size":9}}]}}`)},
			want: []string{
				"warning removal-ignored " + templateAddress + " /launch_template_data/block_device_mappings/1/ebs/encrypted",
				"warning removal-ignored " + templateAddress + " /launch_template_data/user_data",
			},
		},
		"whole attribute removed": {
			plan: []entry{template(1, micro, micro).with(func(e *entry) { e.before = `{"version_description":"old",` + e.before[1:]; e.after = e.before })},
			want: []string{"warning removal-ignored " + templateAddress + " /version_description"},
		},
		"not constant":  {plan: []entry{configured(disks, refers("var.image"))}, says: "is not constant"},
		"function call": {plan: []entry{configured(disks, `{}`)}, says: "is not constant"},
		"unknown is not removed": {plan: []entry{template(1, micro, `{"instance_type":"t3.micro"}`).with(func(e *entry) {
			e.more, e.expressions = `"after_unknown":{"launch_template_data":{"image_id":true}}`, `{"launch_template_data":`+refers("var.image")+`}`
		})}},
		"the service's defaults": {plan: []entry{{address: "awscc_sqs_queue.a", before: `{"visibility_timeout":30}`, expressions: `{}`}}},
	})
}

func TestLaunchConfigurations(t *testing.T) {
	const address = "aws_launch_configuration.a"
	configuration := func(tokens, paths string) entry {
		return entry{
			address: address, actions: replaced, before: `{"id":"old","image_id":"ami-1","metadata_options":[]}`,
			after:       `{"image_id":"ami-1","metadata_options":[{"http_endpoint":"enabled","http_tokens":"` + tokens + `"}]}`,
			more:        `"after_unknown":{"id":true,"metadata_options":[{"http_put_response_hop_limit":true}]},"replace_paths":[` + paths + `]`,
			expressions: `{"metadata_options":[{"http_endpoint":{"constant_value":"enabled"},"http_tokens":{"constant_value":"` + tokens + `"}}]}`,
		}
	}
	const options = `["metadata_options"],["metadata_options",0,"http_tokens"]`
	user := entry{address: "aws_autoscaling_group.a", actions: updated, before: `{"launch_configuration":"old"}`}
	forReal, forDefaults := "warning configuration-replaced "+address, "warning defaults-force-replacement "+address
	runScenarios(t, map[string]scenario{
		"defaults":          {plan: []entry{configuration("optional", options), user}, want: []string{forDefaults}, says: "used by aws_autoscaling_group.a"},
		"tokens required":   {plan: []entry{configuration("required", options)}, want: []string{forReal}, says: "change: metadata_options.http_tokens"},
		"defaults and more": {plan: []entry{configuration("optional", options+`,["user_data"]`)}, want: []string{forReal}, says: "change: user_data"},
		"tainted":           {plan: []entry{configuration("optional", "")}, want: []string{forReal}, says: "tainted"},
		"derived hop limit": {
			plan: []entry{configuration("optional", options+`,["metadata_options",0,"http_put_response_hop_limit"]`)},
			want: []string{forReal}, says: "http_put_response_hop_limit",
		},
		"dynamic block": {plan: []entry{configuration("optional", options).with(func(e *entry) { e.expressions = `{}` })}, want: []string{forDefaults}},
		"deleted first": {
			plan: []entry{configuration("required", options).with(func(e *entry) { e.actions = `"delete","create"` }), user},
			want: []string{forReal, "error configuration-in-use " + address},
		},
		"new": {plan: []entry{configuration("required", "").with(func(e *entry) { e.actions, e.before = created, "" })}},
		"awscc": {
			plan: []entry{{
				address: "awscc_autoscaling_launch_configuration.a", actions: replaced, expressions: `{}`,
				before: `{"id":"old","launch_configuration_name":"old","image_id":"ami-1","instance_type":"t3.micro"}`,
				after:  `{"image_id":"ami-1","instance_type":"t3.micro","metadata_options":{"http_tokens":"optional"}}`,
				more:   `"after_unknown":{"id":true,"launch_configuration_name":true},"replace_paths":[["metadata_options"]]`,
			}},
			want: []string{"warning defaults-force-replacement awscc_autoscaling_launch_configuration.a"},
		},
	})
}

func TestTemplatesOfTheAWSProvider(t *testing.T) {
	const (
		address  = "aws_launch_template.a"
		exposed  = `"metadata_options":[{"http_endpoint":"enabled","instance_metadata_tags":"enabled"}]`
		noPoint  = `"metadata_options":[{"http_endpoint":"","http_put_response_hop_limit":2}]`
		slashTag = `"tag_specifications":[{"resource_type":"instance","tags":{"Name":"a","k8s.io/role":"b"}}]`
	)
	fresh := func(members ...string) entry {
		return entry{address: address, actions: created, after: "{" + strings.Join(members, ",") + "}", more: `"after_unknown":{"id":true}`, expressions: `{}`}
	}
	user := func(resourceType, members string) entry {
		return entry{
			address: resourceType + ".a", actions: created, after: `{"launch_template":[{"version":"$Latest"}]` + members + `}`,
			more: `"after_unknown":{"launch_template":[{"id":true}]}`, expressions: `{"launch_template":[{"id":` + refers(address+".id") + `}]}`,
		}
	}
	retag := func(members string) entry {
		return entry{
			address: address, actions: updated, more: `"after_unknown":{"latest_version":true,"default_version":true}`,
			before: `{"latest_version":1,"update_default_version":true,"key_name":"a","description":null,"tags":{"a":"1"}}`,
			after:  `{"description":"","tags":{"a":"2"},` + members + `}`,
		}
	}
	runScenarios(t, map[string]scenario{
		"no endpoint":                {plan: []entry{fresh(noPoint)}, want: []string{"warning metadata-options-ignored " + address + " /metadata_options/0"}},
		"no endpoint, late provider": {plan: []entry{fresh(noPoint, `"region":"us-east-1"`)}},
		"slash in a key": {
			plan: []entry{fresh(exposed, slashTag)}, want: []string{"error forbidden " + address + " /tag_specifications/0/tags/k8s.io~1role"},
		},
		"sensitive key": {
			plan: []entry{fresh(exposed, strings.ReplaceAll(slashTag, "role", "SENTINEL")).plus(`"after_sensitive":{"tag_specifications":[{"tags":true}]}`)},
			want: []string{"error forbidden " + address + " /tag_specifications/0/tags"},
		},
		"slash without metadata tags": {plan: []entry{fresh(slashTag)}},
		"slash on a volume":           {plan: []entry{fresh(exposed, strings.ReplaceAll(slashTag, "instance", "volume"))}},
		"propagated by a group": {
			plan: []entry{fresh(exposed), user("aws_autoscaling_group", `,"tag":[{"key":"a/b","propagate_at_launch":false},{"key":"c/d","propagate_at_launch":true}]`)},
			want: []string{"error forbidden aws_autoscaling_group.a /tag/1"}, says: "c/d",
		},
		"node group": {plan: []entry{fresh(exposed), user("aws_eks_node_group", "")}, want: []string{"warning forbidden aws_eks_node_group.a /launch_template/0"}},
		"awscc, beside an unknown": {
			plan: []entry{template(1, micro, `{"metadata_options":{"instance_metadata_tags":"enabled"},
				"tag_specifications":[{"resource_type":"instance","tags":[{"key":"a b","value":"c"}]}]}`).plus(`"after_unknown":{"launch_template_data":{"image_id":true}}`)},
			want: []string{"error forbidden " + templateAddress + " /launch_template_data/tag_specifications/0/tags/0/key"},
		},
		"only tags": {
			plan: []entry{retag(`"key_name":"a","update_default_version":true`)}, want: []string{"warning default-version-fails " + address + " /update_default_version"},
		},
		"tags and data":           {plan: []entry{retag(`"key_name":"b","update_default_version":true`)}},
		"only tags, default kept": {plan: []entry{retag(`"key_name":"a","update_default_version":false`)}},
	})
}

func TestIncompletePlan(t *testing.T) {
	expect(t, run(t, `{"format_version":"1.2","planned_values":{},"errored":true}`, offline()), []string{"warning incomplete-plan"})
}
