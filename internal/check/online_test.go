package check

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/drift"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// online returns options for an account whose template has a version for each of the data.
func online(t *testing.T, data ...string) (Options, *sandbox.Sandbox) {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{})
	if err != nil {
		t.Fatal(err)
	}
	template := sandbox.Template{Name: "web"}
	for _, version := range data {
		template.Versions = append(template.Versions, sandbox.Version{Data: version})
	}
	if _, err := box.AddTemplate(template); err != nil {
		t.Fatal(err)
	}
	schemas := registry.New(box.Config(), registry.Options{})
	client := live.New(box.Config(), schemas, ec2.New(box.Config()))
	launchtemplate.Register(client, box.Config())
	checker := drift.New("us-east-1", func(string) (*live.Client, error) { return client, nil })
	return Options{SchemasIn: everywhere(schemas), SchemasExpected: true, Checker: func() (*drift.Checker, error) { return checker, nil }}, box
}

func TestReadsSharpenTheFindings(t *testing.T) {
	const (
		asDeclared = `{"ImageId":"ami-1","InstanceType":"t3.micro"}`
		withMore   = `{"ImageId":"ami-1","InstanceType":"t3.micro","UserData":"SENTINEL","Placement":{"AvailabilityZoneId":"use1-az1"}}`
		otherImage = `{"ImageId":"ami-2","InstanceType":"t3.micro"}`
	)
	// A read of the group has both its template's id and its name.
	const idAndName = "warning exclusive " + groupAddress + " /launch_template"
	imported := template(1, "null", large).plus(`"importing":{"id":"x"}`)
	refreshed := template(2, micro, micro).with(func(e *entry) { e.recorded = templateValues(1, micro) })
	for name, c := range map[string]struct {
		versions []string
		scenario
	}{
		"a whole import": {[]string{asDeclared}, scenario{plan: []entry{imported}}},
		"an import that wipes": {[]string{withMore}, scenario{
			plan: []entry{imported},
			want: []string{
				"warning exec-refuses " + templateAddress + " /launch_template_data/placement/AvailabilityZoneId", "error import-wipes " + templateAddress + " /launch_template_data",
			},
			says: "user_data",
		}},
		"what the provider fills in is wiped too": {[]string{asDeclared}, scenario{
			plan: []entry{template(1, "null", `{"instance_type":"t3.large"}`).plus(`"after_unknown":{"launch_template_data":{"image_id":true}}`)},
			want: []string{"error import-wipes " + templateAddress + " /launch_template_data"}, says: "wipes image_id",
		}},
		"awscc's own version": {[]string{otherImage, asDeclared}, scenario{plan: []entry{refreshed, follower(1, 2)}, want: []string{idAndName}}},
		"a foreign version": {[]string{asDeclared, otherImage}, scenario{
			plan: []entry{template(2, micro, micro), follower(1, 2)}, want: []string{idAndName, "error foreign-version " + groupAddress + " /launch_template"},
			says: "differs from the configuration in launch_template_data.image_id",
		}},
		"an update that undoes a foreign change": {[]string{asDeclared, otherImage}, scenario{
			plan: []entry{template(2, micro, large)}, want: []string{"warning outside-change " + templateAddress}, says: "image_id",
		}},
		"an update that adopts it": {[]string{asDeclared, otherImage}, scenario{plan: []entry{template(2, micro, strings.Replace(micro, "ami-1", "ami-2", 1))}}},
		"a stale plan": {[]string{asDeclared, asDeclared}, scenario{
			plan: []entry{template(1, micro, large)}, want: []string{"warning outside-change " + templateAddress}, says: "Plan again",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			options, box := online(t, c.versions...)
			group := `{"AutoScalingGroupName":"web","MinSize":"0","MaxSize":"1","LaunchTemplate":{"LaunchTemplateId":"` + templateID + `","Version":"1"}}`
			if _, err := box.Put(sandbox.GroupType, group); err != nil {
				t.Fatal(err)
			}
			report := run(t, planOf("", c.plan...), options)
			if expect(t, report, c.want, c.says); len(report.Failures) > 0 {
				t.Error(report.Failures)
			}
		})
	}
}

func TestDeniedReadLeavesTheOfflineFinding(t *testing.T) {
	options, box := online(t, `{"ImageId":"ami-1"}`)
	box.Deny("ec2:DescribeLaunchTemplateVersions")
	expect(t, run(t, planOf("", template(1, "null", large)), options),
		[]string{"warning import-wipes " + templateAddress + " /launch_template_data"}, "ec2:DescribeLaunchTemplateVersions")
}

func TestUnchangedResourcesAreNotRead(t *testing.T) {
	options, box := online(t, `{"ImageId":"ami-1"}`)
	expect(t, run(t, planOf("", template(1, micro, micro), follower(1, 1)), options), nil)
	if calls := box.Count("", "") - box.Count(sandbox.CloudFormation, "DescribeType"); calls != 0 {
		t.Errorf("%d calls: %v", calls, box.Calls())
	}
}

func TestRecordedPlans(t *testing.T) {
	const asg, lt = " awscc_autoscaling_auto_scaling_group.asg /launch_template", " awscc_ec2_launch_template.lt /launch_template_data"
	for name, want := range map[string][]string{
		"awscc-import-wipes":                    {"warning import-wipes" + lt},
		"awscc-update-asg-lags":                 {"warning group-lags" + asg},
		"awscc-unknown-sensitive":               {"warning group-lags" + asg},
		"cloudcontrolapi-update":                {"error patch-fails aws_cloudcontrolapi_resource.lt /LaunchTemplateData/InstanceType"},
		"aws-launch-template-and-configuration": {"warning configuration-replaced aws_launch_configuration.lc"},
		"awscc-drift-promoted": {
			"warning foreign-version" + asg,
			"warning removal-ignored" + lt + "/block_device_mappings/0/ebs/encrypted", "warning removal-ignored" + lt + "/monitoring",
		},
	} {
		t.Run(name, func(t *testing.T) {
			data, err := os.ReadFile(testenv.Shared(t, "data", "clients", "plans", name+".json"))
			if err != nil {
				t.Fatal(err)
			}
			// The recorded user data is in base64, and starts so.
			text := strings.ReplaceAll(string(data), "c2VjcmV0", "SENTINEL")
			expect(t, run(t, text, offline()), want)
			options := offline()
			options.SchemasIn = everywhere(registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)}))
			expect(t, run(t, text, options), want)
		})
	}
}

// BenchmarkPlan reviews plans in which every template changes, and every group lags.
func BenchmarkPlan(b *testing.B) {
	for _, resources := range []int{500, 5000} {
		var entries []entry
		for i := range resources / 2 {
			rename := strings.NewReplacer(".web", fmt.Sprint(".web", i), `"web"`, fmt.Sprintf(`"web%d"`, i), templateID, fmt.Sprint("lt-", i))
			for _, e := range []entry{template(3, micro, large), follower(3, 3)} {
				e.address, e.before, e.after, e.expressions = rename.Replace(e.address), rename.Replace(e.before), rename.Replace(e.after), rename.Replace(e.expressions)
				entries = append(entries, e)
			}
		}
		benchmark(b, fmt.Sprint("awscc/", resources), planOf("", entries...), resources)
	}
}

// BenchmarkCarriedSchemas reviews plans in which each resource carries a schema of 100 KB twice.
func BenchmarkCarriedSchemas(b *testing.B) {
	schema := fmt.Sprintf(`{"schema":%q,`, `{"typeName":"My::Own::Type","properties":{"Size":{"type":"integer"}},"examples":[`+strings.Repeat(`"a line of text",`, 6000)+`""]}`)
	for _, resources := range []int{100, 1000} {
		entries := make([]entry, resources)
		for i := range entries {
			e := generic("My::Own::Type", `{}`, `{"Size":1}`, `{"Size":2}`)
			e.address, e.before, e.after = fmt.Sprintf("%s[%d]", e.address, i), schema+e.before[1:], schema+e.after[1:]
			entries[i] = e
		}
		benchmark(b, fmt.Sprint(resources), planOf("", entries...), resources)
	}
}

func benchmark(b *testing.B, name, text string, findings int) {
	b.Helper()
	b.Run(name, func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		b.ReportAllocs()
		for b.Loop() {
			if report := run(b, text, offline()); len(report.Findings) != findings {
				b.Fatalf("%d findings, want %d", len(report.Findings), findings)
			}
		}
	})
}
