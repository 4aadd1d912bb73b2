package drift

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const queueURL = "https://sqs.us-east-1.amazonaws.com/123456789012/jobs"

func newChecker(t *testing.T) (*Checker, *sandbox.Sandbox) {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	_, templateErr := box.AddTemplate(sandbox.Template{Name: "api", Tags: map[string]string{"a": "1", "b": "2", "aws:own": "3"}, Versions: []sandbox.Version{{
		Description: "first", Data: `{"ImageId":"ami-1","Monitoring":{"Enabled":true}}`,
	}}})
	_, zonedErr := box.AddTemplate(sandbox.Template{Name: "zoned", Versions: []sandbox.Version{{Data: `{"Placement":{"Tenancy":"default","AvailabilityZoneId":"az1"}}`}}})
	if err := errors.Join(templateErr, zonedErr); err != nil {
		t.Fatal(err)
	}
	cfg := box.Config()
	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
	launchtemplate.Register(client, cfg)
	return checkerOf(client), box
}

// checkerOf returns a checker for an account that uses only us-east-1.
func checkerOf(client *live.Client) *Checker {
	return New("us-east-1", func(region string) (*live.Client, error) {
		if region == "us-east-1" {
			return client, nil
		}
		empty, err := sandbox.New(sandbox.Options{Region: region})
		if err != nil {
			return nil, err
		}
		other := live.New(empty.Config(), client.Schemas, ec2.New(empty.Config()))
		launchtemplate.Register(other, empty.Config())
		return other, nil
	})
}

func parse(t *testing.T, text string) *dialect.State {
	t.Helper()
	state, err := Parse("file", text)
	if err != nil {
		t.Fatal(err)
	}
	return state
}

// verdicts gives each result as its status, then its differences as text shows them, then its gaps.
func verdicts(t *testing.T, checker *Checker, text string) []string {
	t.Helper()
	var lines []string
	for _, result := range checker.Check(t.Context(), parse(t, text)) {
		line := string(result.Status)
		for _, d := range result.Differences {
			line += fmt.Sprintf(" %s:%s>%s", d.Masked.Path, d.Masked.Before, d.Masked.After)
		}
		for _, gap := range result.Gaps {
			line += " ?" + gap.Path
		}
		lines = append(lines, strings.ReplaceAll(line, `"(sensitive value)"`, "***"))
	}
	return lines
}

func declare(typeName, identifier, desired string) string {
	return fmt.Sprintf(`{"type":%q,"identifier":%q,"desired":%s}`+"\n", typeName, identifier, desired)
}

func shown(resources ...string) string {
	return `{"format_version":"1.0","values":{"root_module":{"resources":[` + strings.Join(resources, ",") + `]}}}`
}

func resource(resourceType, values, marks string) string {
	return fmt.Sprintf(`{"address":"a.b","mode":"managed","type":%q,"values":%s,"sensitive_values":%s}`, resourceType, values, marks)
}

func stack(token, inputs string) string {
	return fmt.Sprintf(`{"version":3,"deployment":{"resources":[{"urn":"u","custom":true,"type":%q,"id":"api","inputs":%s}]}}`, token, inputs)
}

func secret(kind, text string) string {
	return fmt.Sprintf(`{"4dabf18193072939515e22adb298388d":"1b47061264138c4ac30d75fd1eb44270",%q:%q}`, kind, text)
}

func TestVerdicts(t *testing.T) {
	const (
		template, configuration = ec2.LaunchTemplateType, "AWS::AutoScaling::LaunchConfiguration"
		awscc, data             = "awscc_ec2_launch_template", `"LaunchTemplateData":{"ImageId":"ami-1","Monitoring":{"Enabled":"true"}}`
	)
	tags := func(list string) string {
		return `{` + data + `,"TagSpecifications":[{"ResourceType":"launch-template","Tags":[` + list + `]}]}`
	}
	generic := func(desired, more, marks string) string {
		return shown(resource("aws_cloudcontrolapi_resource", fmt.Sprintf(`{"id":"api","type_name":%q,"desired_state":%q%s}`, template, desired, more), marks))
	}
	queue := func(arn string) string {
		return resource("awscc_sqs_queue", `{"id":"`+queueURL+`","arn":"arn:aws:sqs:`+arn+`:jobs"}`, `{}`)
	}
	group := resource("awscc_autoscaling_auto_scaling_group", `{"id":"web","max_size":"4"}`, `{}`)
	gone := resource(awscc, `{"id":"lt-0000000000000dead"}`, `{}`)
	checker, _ := newChecker(t)
	for name, c := range map[string]struct{ text, want string }{
		"undeclared properties": {declare(template, "api", `{`+data+`}`), "in-sync"},
		"added inside the data": {declare(template, "api", `{"LaunchTemplateData":{"ImageId":"ami-1"}}`), `drifted /LaunchTemplateData/Monitoring:>{"Enabled":true}`},
		"tags in another order": {declare(template, "api", tags(`{"Key":"b","Value":"2"},{"Key":"a","Value":"1"}`)), "in-sync"},
		"a tag added":           {declare(template, "api", tags(`{"Key":"a","Value":"1"}`)), `drifted /TagSpecifications/0/Tags/1:>{"Key":"b","Value":"2"}`},
		"declared unset":        {declare(template, "api", `{`+data+`,"VersionDescription":null}`), `drifted /VersionDescription:>"first"`},
		"a setting the schema lacks": {
			declare(template, "zoned", `{"LaunchTemplateData":{"Placement":{"Tenancy":"default"}}}`), "drifted /LaunchTemplateData/Placement/AvailabilityZoneId:>",
		},
		"and a provider that has it": {
			shown(resource(awscc, `{"id":"zoned","launch_template_data":{"placement":{"tenancy":"default","availability_zone_id":"az1"}}}`, `{}`)),
			"not-checked ?/LaunchTemplateData/Placement/availability_zone_id",
		},
		"create-only":                 {declare(configuration, "classic", `{"InstanceType":"t3.large"}`), `drifted /InstanceType:"t3.large">"t3.micro"`},
		"create-only, respelt":        {declare(configuration, "classic", `{"InstanceType":"T3.Micro"}`), "not-checked ?/InstanceType"},
		"create-only, extended":       {declare(configuration, "classic", `{"InstanceType":"t3"}`), "not-checked ?/InstanceType"},
		"unreadable":                  {declare(configuration, "classic", `{"KernelId":"aki-1"}`), "not-checked ?/KernelId"},
		"deleted":                     {declare("AWS::SQS::Queue", queueURL+"2", `{}`), "deleted"},
		"a queue's name":              {declare("AWS::SQS::Queue", "jobs", `{"DelaySeconds":1}`), "drifted /DelaySeconds:1>0"},
		"a name that no queue has":    {declare("AWS::SQS::Queue", "nowhere", `{}`), "failed"},
		"an ARN that a tool recorded": {shown(resource("awscc_iam_user", `{"id":"arn:aws:iam::123456789012:user/gone"}`, `{}`)), "deleted"},
		"unknown type":                {declare("AWS::No::Such", "x", `{}`), "failed"},

		"imported":                   {shown(resource(awscc, `{"id":"api","launch_template_data":null}`, `{}`)), "not-checked ?/LaunchTemplateData"},
		"ours":                       {shown(queue("us-east-1:123456789012"), gone), "in-sync,deleted"},
		"another region":             {shown(queue("eu-west-1:123456789012"), gone), "deleted,deleted"},
		"beside another region":      {shown(queue("eu-west-1:123456789012"), group), "deleted,not-checked ?"},
		"another account":            {shown(queue("us-east-1:999999999999"), gone), "not-checked ?,not-checked ?"},
		"another account's identity": {shown(strings.Replace(group, `"values"`, `"identity":{"account_id":"999999999999"},"values"`, 1)), "not-checked ?"},
		"our account's identity":     {shown(strings.Replace(group, `"values"`, `"identity":{"account_id":"123456789012","region":"us-east-1"},"values"`, 1)), "in-sync"},
		"perhaps a namesake":         {shown(queue("us-east-1:999999999999"), group), "not-checked ?,not-checked ?"},
		"generic, other region":      {generic(`{}`, `,"region":"eu-west-1"`, `{}`), "deleted"},
		"generic, sensitive":         {generic(`{`+strings.Replace(data, "ami-1", "x", 1)+`}`, "", `{"desired_state":true}`), "drifted /LaunchTemplateData/ImageId:***>***"},
		"generic, not an object":     {generic(`[]`, "", `{}`), "failed"},
		"a sensitive item": {
			shown(resource("awscc_sqs_queue", `{"id":"`+queueURL+`","delay_seconds":1,"tags":[{"key":"team","value":"x"}]}`, `{"tags":[{"value":true}]}`)),
			"drifted /DelaySeconds:1>0 /Tags/0/Value:***>***",
		},
		"stored state": {
			`{"version":4,"terraform_version":"1","resources":[{"mode":"managed","type":"awscc_sqs_queue","name":"a","instances":[{"attributes":{"id":"` + queueURL +
				`","tags":[{"key":"team","value":"x"}]},"sensitive_attributes":[[{"type":"get_attr","value":"tags"},{"type":"index","value":{"value":0,"type":"number"}}]]}]}]}`,
			"drifted /Tags/0/Value:***>***",
		},

		"pulumi": {stack("aws-native:ec2:LaunchTemplate", `{"launchTemplateData":{"imageId":"ami-1","monitoring":{"enabled":true}}}`), "in-sync"},
		"pulumi, shown secret": {
			stack("aws-native:ec2:LaunchTemplate", `{"launchTemplateData":`+secret("plaintext", `{"imageId":"x","monitoring":{"enabled":true}}`)+`}`),
			"drifted /LaunchTemplateData/ImageId:***>***",
		},
		"pulumi, encrypted": {
			stack("aws-native:ec2:LaunchTemplate", `{"launchTemplateData":{"imageId":`+secret("ciphertext", "v1:a")+`,"monitoring":{"enabled":true}}}`),
			"not-checked ?/LaunchTemplateData/ImageId",
		},
		"pulumi, all encrypted": {
			stack("aws-native:index:ExtensionResource", `{"type":"`+template+`","properties":`+secret("ciphertext", "v1:a")+`}`), "not-checked ?",
		},
		"pulumi, extension": {stack("aws-native:index:ExtensionResource", `{"type":"`+template+`","properties":{`+data+`}}`), "in-sync"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(verdicts(t, checker, c.text), ","); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestOneFailureStopsNothingAndOrderIsKept(t *testing.T) {
	checker, box := newChecker(t)
	checker.Concurrency = 3
	var text string
	var want []string
	for i := range 40 {
		text += declare("AWS::SQS::Queue", queueURL, fmt.Sprintf(`{"DelaySeconds":%d}`, i+1)) + "{not json\n" + declare("AWS::No::Such", "x", "{}")
		want = append(want, fmt.Sprintf("drifted /DelaySeconds:%d>0", i+1), "failed", "failed")
	}
	done := 0
	checker.Progress = func(n, _ int) { done = n }
	if diff := cmp.Diff(want, verdicts(t, checker, text)); diff != "" {
		t.Error(diff)
	}
	if schemas := box.Count(sandbox.CloudFormation, ""); schemas != 2 || done != len(want) {
		t.Errorf("%d calls for two schemas; progress ended at %d", schemas, done)
	}
}

func TestBulkReadAgreesWithSingleReads(t *testing.T) {
	text := declare(ec2.LaunchTemplateType, "api", `{"LaunchTemplateData":{"ImageId":"ami-2"}}`) + declare(ec2.LaunchTemplateType, "gone", `{}`)
	checker, box := newChecker(t)
	single := verdicts(t, checker, text)
	box.ResetCalls()
	bulk := verdicts(t, checker, text+strings.Repeat(declare(ec2.LaunchTemplateType, sandbox.ExampleWebID, `{}`), bulkFrom))
	// Two listings, and one call to be sure of the missing template.
	if diff := cmp.Diff(single, bulk[:2]); diff != "" || box.Count("", "") != 3 {
		t.Errorf("%s%v", diff, box.Calls())
	}
}

func TestErrorsHideSensitiveKeys(t *testing.T) {
	checker, _ := newChecker(t)
	values := fmt.Sprintf(`{"id":%q,"type_name":"AWS::SQS::Queue","desired_state":"{\"SENTINEL\":1}"}`, queueURL)
	results := checker.Check(t.Context(), parse(t, shown(resource("aws_cloudcontrolapi_resource", values, `{"desired_state":true}`))))
	if results[0].Status != Failed || strings.Contains(results[0].Error, "SENTINEL") {
		t.Errorf("%+v", results)
	}
}
