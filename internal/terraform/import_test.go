package terraform

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

const widget = `{
	"Id": "w-1", "Name": "Web tier", "Provider": "acme", "Enabled": false, "NotInSchema": 1,
	"Script": "echo \"${HOME}\" %{ if x } $${y}\n", "Limit": 9007199254740993, "Ratio": -0.10000000000000000000001,
	"TargetGroupARNs": ["a", "b"], "Labels": {"CamelCase": "x", "for": "y", "k8s.io/${role}": "z"},
	"Policy": {"Statement": [{"Resource": "arn:${aws:username}"}]}, "Settings": {"KeepCase": 1.50},
	"Routes": {"MainRoute": {"Ipv6Count": 2}}, "Rules": [{"For": "all", "Id": "r", "Extra": 1}, {"Block": {}}]}`

func widgetSchema(t testing.TB) *ccpatch.Schema {
	t.Helper()
	data, err := os.ReadFile("testdata/widget.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	s, err := ccpatch.ParseSchema(data)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestImport(t *testing.T) {
	got, err := Import(widgetSchema(t), `w-1|${x}`, json.RawMessage(widget))
	if err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "testdata/widget.tf", string(got))
}

func TestOpenTofuAcceptsTheFormat(t *testing.T) {
	text, err := Import(widgetSchema(t), "w-1", json.RawMessage(widget))
	if err != nil {
		t.Fatal(err)
	}
	tofu := testenv.Command(t, testenv.Nowhere, "tofu", "fmt", "-check", "-diff", "-")
	tofu.Stdin = strings.NewReader(string(text))
	if out, err := tofu.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestTextStaysText(t *testing.T) {
	s := widgetSchema(t)
	pieces := rapid.SampledFrom([]string{"$", "%", "{", "}", "${", "%{", "~", `"`, `\`, "\n", "\r", "\x00", "\x1b", "é", "😀", "\u2028", "a", " "})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")
		value := document.NewString(text)
		model := document.NewObject().With("Script", value).With("Labels", document.NewObject().With(text, value))
		written, err := Import(s, text, model.JSON())
		if err != nil {
			t.Fatal(err)
		}
		file, problems := hclsyntax.ParseConfig(written, "main.tf", hcl.InitialPos)
		if problems.HasErrors() {
			t.Fatalf("%v\n%s", problems, written)
		}
		blocks := file.Body.(*hclsyntax.Body).Blocks
		for expression, want := range map[hclsyntax.Expression]cty.Value{
			blocks[0].Body.Attributes["id"].Expr:     cty.StringVal(text),
			blocks[1].Body.Attributes["script"].Expr: cty.StringVal(text),
			blocks[1].Body.Attributes["labels"].Expr: cty.ObjectVal(map[string]cty.Value{text: cty.StringVal(text)}),
		} {
			if got, problems := expression.Value(nil); problems.HasErrors() || !got.RawEquals(want) {
				t.Fatalf("reads back as %#v (%v)\n%s", got, problems, written)
			}
		}
	})
}

func TestNames(t *testing.T) {
	for property, want := range map[string]string{
		"VPCZoneIdentifier": "vpc_zone_identifier", "TargetGroupARNs": "target_group_ar_ns", "TotalLocalStorageGB": "total_local_storage_gb",
		"HttpProtocolIpv6": "http_protocol_ipv_6", "Ipv4Prefixes": "ipv_4_prefixes", "S3Key": "s3_key", "MemoryMiB": "memory_mi_b",
		"VCpuCount": "v_cpu_count", "CloudWatchLogs": "cloudwatch_logs", "awslogs-group": "awslogs_group", "OTelConfig": "otel_config",
	} {
		if got := snakeCase(property); got != want {
			t.Errorf("%s: got %s, want %s", property, got, want)
		}
	}
	for name, want := range map[string]string{
		"AWS::EC2::VPCCidrBlock": "awscc_ec2_vpc_cidr_block", "AWS::AutoScaling::AutoScalingGroup": "awscc_autoscaling_auto_scaling_group",
		"AWS::CloudWatch::OTelEnrichment": "awscc_cloudwatch_otel_enrichment", "AWS::LookoutMetrics::AnomalyDetector": "awscc_lookoutmetrics_anomaly_detector",
	} {
		if got := ResourceType(name); got != want || TypeName(want) != name {
			t.Errorf("%s is %s, and %s is %s", name, got, want, TypeName(want))
		}
	}
}

func TestLabels(t *testing.T) {
	for identifier, want := range map[string]string{
		"lt-0abc": "lt_0abc", "123": "queue_123", "日本": "queue", "a|b": "a_b",
		"https://sqs.us-east-1.amazonaws.com/1/Jobs.fifo": "jobs_fifo", "arn:aws:sns:us-east-1:1:alerts": "alerts",
	} {
		if got := label("AWS::SQS::Queue", identifier, document.Value{}); got != want {
			t.Errorf("%s: got %s, want %s", identifier, got, want)
		}
	}
}
