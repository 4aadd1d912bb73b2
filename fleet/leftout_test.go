package fleet_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	bucketType, ruleType = "AWS::S3::Bucket", "AWS::Events::Rule"
	someSchemas          = "testdata/schemas"
)

// serveSchemas returns an empty sandbox on a loopback port, which knows the types at a path.
func serveSchemas(t *testing.T, path string) *account {
	t.Helper()
	local := registry.New(aws.Config{}, registry.Options{Path: path})
	box := must(sandbox.New(sandbox.Options{Schemas: func(typeName string) ([]byte, error) { return local.Document(t.Context(), typeName) }}))
	return &account{Sandbox: box, Client: clientOf(t, box, local)}
}

func clientOf(t *testing.T, handler http.Handler, source *registry.Registry) *fleet.Client {
	t.Helper()
	testenv.Isolate(t, testenv.Nowhere)
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	cfg := must(sandbox.New(sandbox.Options{})).Config()
	cfg.BaseEndpoint, cfg.HTTPClient = &server.URL, server.Client()
	return fleet.New(live.New(cfg, source, nil), nil)
}

// expectSurvey checks the identifiers that are found, those that are left out, and the severities of the findings.
func expectSurvey(t *testing.T, client *fleet.Client, selection fleet.Selection, want string) {
	t.Helper()
	listing := must(client.Survey(t.Context(), selection))
	var found, severities []string
	for _, resource := range listing.Resources {
		found = append(found, resource.Identifier)
	}
	for _, finding := range listing.Findings {
		severities = append(severities, string(finding.Severity))
	}
	if got := fmt.Sprint(found, listing.LeftOut, severities); got != want {
		t.Errorf("%v:\n got %s\nwant %s", selection, got, want)
	}
}

func TestBucketsOfOtherRegionsAreLeftOutByName(t *testing.T) {
	a := serveSchemas(t, someSchemas)
	for name, region := range map[string]string{"near": "us-east-1", "far": "eu-west-1"} {
		must(a.Put(bucketType, fmt.Sprintf(`{"BucketName": %q, "RegionalDomainName": "%[1]s.s3.%s.amazonaws.com"}`, name, region)))
		must(a.Put("AWS::S3::BucketPolicy", fmt.Sprintf(`{"Bucket": %q}`, name)))
	}
	untagged := where(bucketType, "Tags.team!=*")
	for _, selection := range []fleet.Selection{where(bucketType), untagged, where("AWS::S3::BucketPolicy")} {
		expectSurvey(t, a.Client, selection, "[near] [far] [info]")
	}
	expectSurvey(t, a.Client, where(bucketType, "BucketName=n*"), "[near] [] []")
	if plan := must(a.Plan(t.Context(), untagged, fleet.Change{Request: set("Tags.team", "core")})); len(plan.Members) != 1 || plan.Members[0].Name != "near" {
		t.Errorf("planned %+v", plan.Members)
	}
	if _, err := a.List(t.Context(), fleet.Selection{Type: bucketType, Identifiers: []string{"far"}}); err == nil {
		t.Error("a bucket that was asked for by name was left out")
	}
	a.Deny("cloudformation:GetResource")
	if _, err := a.Survey(t.Context(), where(bucketType, "BucketName=near")); err == nil || !strings.Contains(err.Error(), "near") {
		t.Errorf("a denied read gives %v", err)
	}
}

func TestWhatAWSOwnsIsLeftOutByName(t *testing.T) {
	a := serveSchemas(t, someSchemas)
	must(a.Put("AWS::SSM::Document", `{"Name": "deploy"}`))
	expectSurvey(t, a.Client, where("AWS::SSM::Document"), "[deploy] [AWS-RunShellScript] [info]")
	expectSurvey(t, a.Client, where("AWS::SSM::Document", "Tags.team!=*"), "[deploy] [AWS-RunShellScript] [info]")

	const groupType = "AWS::RDS::DBParameterGroup"
	must(a.Put(groupType, `{"DBParameterGroupName": "default.mysql8.0"}`))
	must(a.Put(groupType, `{"DBParameterGroupName": "default-tuned"}`))
	expectSurvey(t, a.Client, where(groupType), "[default-tuned] [default.mysql8.0] [info]")
	expectSurvey(t, a.Client, fleet.Selection{Type: groupType, Identifiers: []string{"default.mysql8.0"}}, "[default.mysql8.0] [] []")
}

func TestAWSsOwnAreKnownByIdentifierListingOrRead(t *testing.T) {
	a := serveSchemas(t, testenv.Schemas(t))
	expectSurvey(t, a.Client, where("AWS::IAM::ManagedPolicy"), "[] [arn:aws:iam::aws:policy/ReadOnlyAccess] [info]")
	expectSurvey(t, a.Client, where("AWS::KMS::Alias", "TargetKeyId=*"), "[] [alias/aws/s3] [info]")
	must(a.Put("AWS::EC2::PrefixList", `{"PrefixListId": "pl-1", "OwnerId": "123456789012"}`))
	expectSurvey(t, a.Client, where("AWS::EC2::PrefixList"), "[pl-1] [pl-63a5400a] [info]")
	must(a.Put("AWS::SSM::PatchBaseline", `{"Id": "pb-0123456789abcdef0", "Name": "AWS-DefaultPatchBaseline"}`))
	expectSurvey(t, a.Client, where("AWS::SSM::PatchBaseline", "Tags.team!=*"), "[] [pb-0123456789abcdef0] [info]")
}

func TestAListedResourceThatIsNotFoundIsNamed(t *testing.T) {
	a := newAccount(sandbox.Options{})
	a.Client = clientOf(t, a.Sandbox, schemas)
	a.addQueues(2)
	check(a.MakeUnfindable(queueType, "https://queue/001"))
	selection := where(queueType, "DelaySeconds=0")
	expectSurvey(t, a.Client, selection, "[https://queue/000] [https://queue/001] [warning]")
	found, err := a.List(t.Context(), selection)
	if len(found) != 1 || !errors.Is(err, fleet.ErrIncomplete) || !strings.Contains(err.Error(), "https://queue/001") {
		t.Errorf("found %v, with %v", found, err)
	}
}

func TestParentsThatNoSchemaDeclares(t *testing.T) {
	a := serveSchemas(t, testenv.Schemas(t))
	for typeName, name := range map[string]string{
		"AWS::RDS::DBProxyTargetGroup": "DBProxyName", "AWS::S3Outposts::AccessPoint": "Bucket",
		"AWS::QuickSight::DataSet": "AwsAccountId", "AWS::QuickSight::DataSource": "AwsAccountId",
		"AWS::Kendra::DataSource": "IndexId", "AWS::Kendra::Faq": "IndexId",
		"AWS::IoTSiteWise::Dashboard": "ProjectId", "AWS::IoTSiteWise::Project": "PortalId", "AWS::IoTSiteWise::AccessPolicy": "AccessPolicyResource.Project.id",
	} {
		putIn := func(parent string) string {
			return must(a.Put(typeName, string(document.Value{}.WithAt(strings.Split(name, "."), document.NewString(parent)).JSON())))
		}
		putIn("111111111111")
		expectSurvey(t, a.Client, where(typeName, name+"=222222222222"), "["+putIn("222222222222")+"] [] []")
		if _, err := a.Survey(t.Context(), where(typeName)); err == nil || !strings.Contains(err.Error(), name+"=VALUE") {
			t.Errorf("%s without a parent: %v", typeName, err)
		}
	}
}

func TestRulesAreListedForOneBus(t *testing.T) {
	const busARN = "arn:aws:events:us-east-1:123456789012:event-bus/orders"
	a := serveSchemas(t, someSchemas)
	for id, bus := range map[string]string{"arn:nightly": "default", "arn:paid": "orders", "arn:sent": busARN} {
		must(a.Put(ruleType, fmt.Sprintf(`{"Arn": %q, "EventBusName": %q}`, id, bus)))
	}
	expectSurvey(t, a.Client, where(ruleType), "[arn:nightly] [] [warning]")
	expectSurvey(t, a.Client, where(ruleType, "EventBusName=default"), "[arn:nightly] [] []")
	for _, bus := range []string{"orders", busARN} {
		expectSurvey(t, a.Client, where(ruleType, "EventBusName="+bus), "[arn:paid arn:sent] [] []")
	}
	for _, condition := range []string{"EventBusName=ord*", "EventBusName!=default"} {
		if _, err := a.Survey(t.Context(), where(ruleType, condition)); err == nil || !strings.Contains(err.Error(), "EventBusName=VALUE") {
			t.Errorf("%s: %v", condition, err)
		}
	}
}

func TestAHandlerThatIgnoresTheBusSelectsNoRuleOfAnother(t *testing.T) {
	type description struct{ Identifier, Properties string }
	for _, properties := range []string{`{"EventBusName": "default"}`, `{}`} {
		rule := description{"arn:aws:events:us-east-1:123456789012:rule/nightly", properties}
		client := clientOf(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			check(json.NewEncoder(w).Encode(struct {
				ResourceDescription  description
				ResourceDescriptions []description
			}{rule, []description{rule}}))
		}), registry.New(aws.Config{}, registry.Options{Path: someSchemas}))
		expectSurvey(t, client, where(ruleType, "EventBusName=orders"), "[] [] []")
		expectSurvey(t, client, where(ruleType, "EventBusName=default"), "["+rule.Identifier+"] [] []")
	}
}
