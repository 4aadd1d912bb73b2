package live

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/hydrators/kms"
	"github.com/ccpatch/ccpatch/hydrators/lambda"
	"github.com/ccpatch/ccpatch/hydrators/redshiftserverless"
	"github.com/ccpatch/ccpatch/hydrators/s3"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

// pathsWith returns the paths of a plan's findings that have a code.
func pathsWith(planned *Planned, code string) (paths []string) {
	for _, finding := range planned.Findings {
		if finding.Code == code {
			paths = append(paths, finding.Path)
		}
	}
	slices.Sort(paths)
	return paths
}

func TestADeniedReadBlocksOnlyWhatCouldBeLost(t *testing.T) {
	const (
		small = `"LaunchTemplateData": {"ImageId": "ami-11111111", "InstanceType": "t3.small"}`
		large = `"LaunchTemplateData": {"ImageId": "ami-11111111", "InstanceType": "t3.large"}`
		tags  = `, "TagSpecifications": [{"ResourceType": "launch-template", "Tags": [{"Key": "team", "Value": "a"}]}]`
	)
	change := func(prior, desired string, allowLoss ...string) ccpatch.Request {
		return ccpatch.Request{Prior: []byte("{" + prior + "}"), Desired: []byte("{" + desired + "}"), AllowLoss: allowLoss}
	}
	for name, c := range map[string]struct {
		resource Resource
		request  ccpatch.Request
		action   ccpatch.Action
		atRisk   string
	}{
		"prior has all the data":     {web, change(small+tags, large+tags), ccpatch.ActionUpdate, ""},
		"there may be tags":          {web, change(small, large), ccpatch.ActionBlocked, "/TagSpecifications"},
		"their loss is allowed":      {web, change(small, large, "TagSpecifications"), ccpatch.ActionUpdate, "/TagSpecifications"},
		"after an import":            {web, change(`"LatestVersionNumber": "3"`, large+tags), ccpatch.ActionBlocked, "/LaunchTemplateData"},
		"one setting":                {web, set("LaunchTemplateData.KeyName", "k"), ccpatch.ActionBlocked, "/LaunchTemplateData /TagSpecifications"},
		"the service keeps the rest": {Resource{Type: "AWS::RedshiftServerless::Workgroup", Identifier: "analytics"}, set("BaseCapacity", "16"), ccpatch.ActionUpdate, ""},
	} {
		t.Run(name, func(t *testing.T) {
			client, box, _ := start(t, sandbox.Options{})
			client.Hydrator = hydrators.Join(ec2.New(box.Config()), redshiftserverless.New(box.Config()))
			box.Deny("ec2:*", "redshift-serverless:*")
			planned := must(client.Plan(t.Context(), c.resource, c.request))
			if planned.Action != c.action || strings.Join(pathsWith(planned, codes.WouldLose), " ") != c.atRisk || len(pathsWith(planned, codes.NotRead)) != 1 {
				t.Fatal(planned.Plan)
			}
			if _, err := client.Apply(t.Context(), planned); (err != nil) != planned.Stopped() {
				t.Errorf("apply: %v", err)
			}
		})
	}
}

func TestNoChangeIsNotSaidAfterADeniedRead(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	box.Deny("ec2:*")
	declared := []byte(`{"LaunchTemplateData": {"ImageId": "ami-11111111"}}`)
	request := ccpatch.Request{Prior: declared, Desired: declared}
	if _, err := client.Plan(t.Context(), web, request); !errors.As(err, new(*hydrators.DeniedError)) {
		t.Errorf("got the error %v", err)
	}
	client.ToleratesFailedReads = true
	if planned := must(client.Plan(t.Context(), web, request)); planned.Action != ccpatch.ActionNone || len(pathsWith(planned, codes.NotRead)) != 1 {
		t.Error(planned.Plan)
	}
}

func TestAReadThatFailsOtherwiseIsAnError(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	box.SetHook(func(call sandbox.Call) sandbox.Fault {
		return map[sandbox.Service]sandbox.Fault{sandbox.EC2: sandbox.ServerError}[call.Service]
	})
	if planned, err := client.Plan(t.Context(), web, set("LaunchTemplateData.KeyName", "k")); err == nil {
		t.Error(planned.Plan)
	}
}

func TestChangingOnlyAnUnreadableValueKeepsTheReadableOnes(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	client.Hydrator = lambda.New(box.Config())
	must(box.Put(thumbnails.Type, `{"FunctionName": "thumbnails", "Role": "r", "Code": {"ZipFile": "1"}, "SnapStart": {"ApplyOn": "PublishedVersions"}}`))
	request := ccpatch.Request{Prior: []byte(`{"Code": {"ZipFile": "1"}}`), Desired: []byte(`{"Code": {"ZipFile": "2"}}`)}
	must(client.Apply(t.Context(), must(client.Plan(t.Context(), thumbnails, request))))
	if model := must(box.Model(thumbnails.Type, thumbnails.Identifier)); !strings.Contains(model, "PublishedVersions") {
		t.Error(model)
	}
}

func TestANameEqualsAnARNOnlyInTheCallersAccount(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	// The function's read has no ARN of its own to say where it is.
	const function = `{"FunctionName": "thumbnails", "Code": {}, "Role": "arn:aws:iam::123456789012:role/app"}`
	must(box.Put(thumbnails.Type, function))
	request := ccpatch.Request{Prior: []byte(`{"Code": {}}`), Desired: []byte(`{"Code": {}, "Role": "app"}`)}
	verdict := func(resource Resource) ccpatch.Action {
		return must(client.Plan(t.Context(), resource, request)).Action
	}
	elsewhere := thumbnails
	elsewhere.RoleArn = "arn:aws:iam::999999999999:role/cloud-control"
	got := []ccpatch.Action{verdict(thumbnails), verdict(elsewhere)}
	// These credentials do not say their account, and STS is not asked.
	client.CloudControl = cloudcontrol.NewFromConfig(box.Config(), func(options *cloudcontrol.Options) {
		options.Credentials = credentials.NewStaticCredentialsProvider("test", "test", "")
	})
	got = append(got, verdict(thumbnails))
	if !slices.Equal(got, []ccpatch.Action{"none", "update", "update"}) || box.Count(sandbox.STS, "") > 0 {
		t.Errorf("got %v after the calls %v", got, box.Calls())
	}
}

// traced wraps a hydrator, and so hides all of its methods but one.
type traced struct{ Hydrator }

func TestWrappingAHydratorChangesNothing(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	key := box.AddKey("alias/orders")
	database := Resource{Type: "AWS::RDS::DBInstance"}
	database.Identifier = must(box.Put(database.Type, `{"DBInstanceIdentifier": "db", "Engine": "postgres", "KmsKeyId": "`+key+`"}`))
	box.Deny("lambda:*")
	var answers []string
	set := hydrators.Join(kms.New(box.Config()), lambda.New(box.Config()))
	for _, hydrator := range []Hydrator{set, traced{set}} {
		client.Hydrator = hydrator
		imported := must(client.Refresh(t.Context(), database, nil)).Model
		withSource := must(document.Parse(imported)).With("SourceRegion", document.NewString("eu-west-1")).JSON()
		preview := must(client.Preview(t.Context(), database, ccpatch.Request{Prior: imported, Desired: withSource, OnlyChanges: true}))
		byAlias := must(client.Plan(t.Context(), database, ccpatch.Request{Desired: []byte(`{"KmsKeyId": "alias/orders"}`)}))
		denied := must(client.Plan(t.Context(), thumbnails, ccpatch.Request{Edits: []ccpatch.Edit{{Path: "Timeout", Value: "9"}}}))
		if preview.Action != ccpatch.ActionNone || len(byAlias.Unproven) > 0 {
			t.Errorf("%T: the preview is %v, and the plan by alias %v", hydrator, preview, byAlias.Plan)
		}
		answers = append(answers, fmt.Sprint(preview, byAlias.Plan, denied.Plan, denied.State.Hydration.Failed))
	}
	if answers[0] != answers[1] {
		t.Errorf("unwrapped:\n%s\nwrapped:\n%s", answers[0], answers[1])
	}
}

func TestEveryDeniedActionIsNamed(t *testing.T) {
	client, box, _ := start(t, sandbox.Options{})
	client.Hydrator = s3.New(box.Config())
	const model = `{"BucketName": "logs", "LifecycleConfiguration": {"Rules": [{"Id": "old", "Status": "Enabled", "ExpirationInDays": 9}]}}`
	bucket := Resource{Type: "AWS::S3::Bucket", Identifier: must(box.Put("AWS::S3::Bucket", model))}
	request := ccpatch.Request{Edits: []ccpatch.Edit{{Path: "VersioningConfiguration.Status", Value: "Enabled"}}}
	box.Deny("s3:*")
	if plan := must(client.Plan(t.Context(), bucket, request)).Plan; !strings.Contains(plan.String(), "s3:GetBucketAcl and s3:GetLifecycleConfiguration") {
		t.Error(plan)
	}
	box.Deny("s3:GetBucketAcl")
	if atRisk := pathsWith(must(client.Plan(t.Context(), bucket, request)), codes.WouldLose); fmt.Sprint(atRisk) != "[/AccessControl]" {
		t.Errorf("with one read denied, these are at risk: %v", atRisk)
	}
}
