package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	template    = `{"LaunchTemplateName": "app", "LaunchTemplateData": {"InstanceType": "t3.micro"}}`
	tagged      = `{"LaunchTemplateName": "app", "LaunchTemplateData": {"InstanceType": "t3.micro"}, "TagSpecifications": [{"ResourceType": "launch-template", "Tags": [{"Key": "team", "Value": "web"}]}]}`
	subnet      = `{"VpcId": "vpc-1", "CidrBlock": "10.0.0.0/24", "MapPublicIpOnLaunch": false}`
	queue       = `{"QueueName": "work", "DelaySeconds": 1}`
	workgroup   = "AWS::RedshiftServerless::Workgroup"
	unknownJSON = `"` + Unknown + `"`
)

func edited(configuration, old, replacement string) string {
	return strings.Replace(configuration, old, replacement, 1)
}

// answering makes a client that gives one answer to the requests whose bodies or targets hold a text.
type answering struct {
	next       aws.HTTPClient
	text, body string
	isSuccess  bool
}

func (a *answering) Do(request *http.Request) (*http.Response, error) {
	body := must(io.ReadAll(request.Body))
	if a.text != "" && strings.Contains(request.Header.Get("X-Amz-Target")+string(body), a.text) {
		status := map[bool]int{true: http.StatusOK, false: http.StatusBadRequest}[a.isSuccess]
		return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(a.body))}, nil
	}
	request.Body = io.NopCloser(strings.NewReader(string(body)))
	return a.next.Do(request)
}

func (w *workspace) intercept() *answering {
	cfg := w.box.Config()
	client := &answering{next: cfg.HTTPClient}
	cfg.HTTPClient = client
	options := w.provider.options
	options.EC2, options.AutoScaling = nil, nil
	w.provider = New(cfg, options)
	return client
}

func TestASideReadThatIsDeniedOrFailsStopsNoUpdate(t *testing.T) {
	spoilers := map[string]func(*workspace){
		"denied": func(w *workspace) { w.box.Deny("ec2:*") },
		"fails": func(w *workspace) {
			client := w.intercept()
			client.text, client.body = "Action=Describe", `<Response><Errors><Error><Code>Unavailable</Code><Message>no</Message></Error></Errors></Response>`
		},
	}
	for name, spoil := range spoilers {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, Options{RoleArn: "arn:aws:iam::123456789012:role/deploy"})
			spoil(w)
			w.create("AWS::EC2::Subnet", subnet)
			w.apply(edited(subnet, "false", "true"))
			w.requireFindings("warning not-read")
			w.requireAt(w.live(), "/MapPublicIpOnLaunch", "true")

			w.create(sandbox.TemplateType, template)
			w.requireFindings("warning not-read")
			w.apply(edited(template, "micro", "large"))
			w.requireFindings()
			w.requireAt(w.live(), "/InstanceType", `"t3.large"`)
			w.requireSettled(edited(template, "micro", "large"))
		})
	}
}

func TestAnImportThatCouldNotBeReadIsNotWiped(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.box.Deny("ec2:*")
	w.adopt(sandbox.TemplateType, sandbox.ExampleWebID)
	configuration := edited(template, "app", "web")
	if plan := w.plan(configuration); plan.Action != ccpatch.ActionBlocked {
		t.Errorf("the plan is %s", plan.Action)
	}
	r := w.resource
	r.Configuration = []byte(configuration)
	if _, err := w.provider.Update(t.Context(), r); err == nil || w.box.Count(sandbox.CloudControl, "UpdateResource") > 0 {
		t.Errorf("the update gave %v", err)
	}

	// What is read at last is the template's own, and stays.
	w.box.Deny()
	image := parsed(w.live()).Get("ImageId")
	w.refresh()
	w.apply(configuration)
	w.requireAt(w.live(), "/ImageId", string(image.JSON()))
}

func TestWithoutTagRightsCloudControlWritesTheTags(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create(sandbox.TemplateType, tagged)
	w.apply(edited(tagged, "web", "api"))
	w.requireAt(w.resource.State, "/LatestVersionNumber", `"1"`)
	w.box.Deny("ec2:CreateTags")
	w.apply(edited(tagged, "web", "core"))
	if tags := must(w.box.Template("app")).Tags; tags["team"] != "core" {
		t.Errorf("the tags are %v", tags)
	}

	const user = `{"UserName": "ann", "Arn": "arn:aws:iam::123456789012:user/ann", "LoginProfile": {"Password": "p"}, "Tags": [{"Key": "team", "Value": "web"}]}`
	w.create("AWS::IAM::User", user)
	w.apply(edited(user, "web", "api"))
	if effects := w.box.Effects(); len(effects) > 0 {
		t.Errorf("a tag edit had the effects %v", effects)
	}
	w.box.Deny("tag:*")
	w.apply(edited(user, "web", "core"))
	w.requireFindings("warning effect /LoginProfile/Password")
	w.requireAt(w.live(), "/Tags/0/Value", `"core"`)
}

func TestWithNoSchemaNothingIsDone(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{Example: true}))
	for _, options := range []Options{{}, {Schemas: fstest.MapFS{}}} {
		p, r := New(box.Config(), options), Resource{Type: "AWS::SQS::Queue", Identifier: "jobs", Configuration: []byte(queue)}
		_, readErr := p.Read(t.Context(), r)
		_, planErr := p.Plan(t.Context(), r)
		_, updateErr := p.Update(t.Context(), r)
		for _, err := range []error{readErr, planErr, updateErr} {
			if !errors.Is(err, ErrNoSchema) || len(box.Calls()) > 0 {
				t.Errorf("got %v after the calls %v", err, box.Calls())
			}
		}
	}
}

func TestAnAttributeThatLeavesTheConfiguration(t *testing.T) {
	const role = `{"RoleName": "deploy", "AssumeRolePolicyDocument": {"Version": "2012-10-17"}, "Description": "d"}`
	for _, removes := range []bool{false, true} {
		w := newWorkspace(t, Options{RemovesUnconfigured: removes})
		w.create("AWS::IAM::Role", role)
		w.requireSettled(edited(role, `"RoleName": "deploy", `, ""))

		const database = `{"DBInstanceIdentifier": "db", "Engine": "postgres", "BackupRetentionPeriod": 8}`
		w.create("AWS::RDS::DBInstance", database)
		want := map[bool]string{false: "8", true: "1"}[removes]
		plan := w.apply(edited(database, `, "BackupRetentionPeriod": 8`, ""))
		w.requireAt(plan.Planned, "/BackupRetentionPeriod", want)
		w.requireAt(w.live(), "/BackupRetentionPeriod", want)
	}
}

func TestItemsGoByTheirKeys(t *testing.T) {
	const root, data = `{"DeviceName": "/dev/xvda", "Ebs": {"VolumeSize": 8, "Encrypted": true}}, `, `{"DeviceName": "/dev/sdb", "Ebs": {"VolumeSize": 99}}`
	const disks = `{"LaunchTemplateName": "app", "LaunchTemplateData": {"BlockDeviceMappings": [` + root + data + `]}}`
	for _, removes := range []bool{false, true} {
		w := newWorkspace(t, Options{RemovesUnconfigured: removes})
		w.create(sandbox.TemplateType, disks)
		w.apply(edited(disks, root, ""))
		w.requireAt(w.live(), "/BlockDeviceMappings", string(parsed("["+data+"]").JSON()))

		w.apply(disks)
		reordered := edited(edited(disks, root+data, data+", "+strings.TrimSuffix(root, ", ")), `, "Encrypted": true`, "")
		plan := w.apply(reordered)
		w.requireAt(plan.Planned, "/LaunchTemplateData/BlockDeviceMappings/0", string(parsed(data).JSON()))
		if isKept := strings.Contains(string(w.live()), "Encrypted"); isKept == removes {
			t.Errorf("with removals %v, the template has %s", removes, w.live())
		}
		w.requireSettled(reordered)
	}
}

func TestASettingThatSomeoneAddsShowsInThePlan(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create(sandbox.TemplateType, template)
	must(w.box.AddVersion("app", sandbox.Version{Data: `{"InstanceType": "t3.micro", "KeyName": "intruder"}`}))
	w.refresh()
	w.refresh()
	w.requireAt(w.resource.State, "/LaunchTemplateData/KeyName", `"intruder"`)
	w.requireSettled(edited(template, `"InstanceType"`, `"KeyName": "intruder", "InstanceType"`))

	plan := w.apply(template)
	w.requireAt(plan.Planned, "/LaunchTemplateData/KeyName", "")
	w.requireAt(plan.Planned, "/LatestVersionNumber", unknownJSON)
	w.requireAt(w.live(), "", `{"InstanceType":"t3.micro"}`)
	w.requireSettled(template)
}

func TestAnImportedSettingStays(t *testing.T) {
	w := newWorkspace(t, Options{RemovesUnconfigured: true})
	w.adopt(sandbox.TemplateType, sandbox.ExampleWebID)
	want := parsed(w.live()).With("InstanceType", parsed(`"t3.micro"`))
	w.refresh()
	w.apply(edited(template, "app", "web"))
	w.requireFindings()
	w.requireAt(w.live(), "", string(want.JSON()))
	w.requireSettled(edited(template, "app", "web"))
}

func TestAValueNewerThanTheSDKIsAWarning(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create(sandbox.TemplateType, template)
	w.apply(edited(template, "t3.micro", "m99z.large"))
	w.requireFindings("warning unlisted-value /LaunchTemplateData/InstanceType")
	w.requireAt(w.live(), "/InstanceType", `"m99z.large"`)
}

func TestEitherNotFoundCodeMeansADeletion(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create("AWS::SQS::Queue", queue)
	client := w.intercept()
	for _, code := range []string{"ResourceNotFound", "ResourceNotFoundException"} {
		client.text, client.body = "GetResource", fmt.Sprintf(`{"__type": %q, "message": "gone"}`, code)
		if _, err := w.provider.Read(t.Context(), w.resource); !errors.Is(err, ErrNoResource) {
			t.Errorf("%s gives %v", code, err)
		}
	}
}

func TestAReadThatLagsIsAWarning(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create("AWS::SQS::Queue", queue)
	client := w.intercept()
	client.text, client.isSuccess = "GetResource{", true
	client.body = fmt.Sprintf(`{"ResourceDescription": {"Properties": %q}}`, w.live())
	w.apply(edited(queue, "1", "2"))
	w.requireFindings("warning not-applied /DelaySeconds")
	w.requireAt(w.live(), "/DelaySeconds", "2")
}

func TestAnImportedSnapshotIsRecordedAndNotRestored(t *testing.T) {
	const plain = `{"WorkgroupName": "w", "NamespaceName": "n", "BaseCapacity": 8}`
	restored := edited(plain, "8", `16, "SnapshotName": "monday"`)
	w := newWorkspace(t, Options{})
	w.adopt(workgroup, must(w.box.Put(workgroup, plain)))
	if plan := w.plan(edited(restored, "16", "8")); plan.Action != ccpatch.ActionUpdate || len(plan.Changes) > 0 {
		t.Errorf("the plan that records it is %s %v", plan.Action, plan.Changes)
	}
	w.apply(restored)
	w.requireFindings("warning not-sent /SnapshotName")
	w.requireAt(w.resource.State, "/SnapshotName", `"monday"`)
	w.apply(edited(restored, "16", "32"))
	if effects := w.box.Effects(); len(effects) > 0 {
		t.Errorf("the effects are %v", effects)
	}

	// On a resource that the provider made, the same line is an order.
	w.create(workgroup, edited(plain, `"w"`, `"own"`))
	w.apply(edited(restored, `"w"`, `"own"`))
	w.requireFindings("warning effect /SnapshotName")
	if effects := w.box.Effects(); len(effects) != 1 {
		t.Errorf("the effects are %v", effects)
	}
}

func TestAValueThatAChangeMakesIllegalShows(t *testing.T) {
	const database = `{"DBInstanceIdentifier": "db", "Engine": "postgres", "StorageType": "io1", "Iops": 3000, "ApplyImmediately": true}`
	w := newWorkspace(t, Options{})
	w.create("AWS::RDS::DBInstance", database)
	for _, configuration := range []string{edited(database, `"io1", "Iops": 3000`, `"gp2"`), edited(database, "io1", "gp2")} {
		if w.plan(configuration); !strings.Contains(fmt.Sprint(w.findings), "[dropped] /Iops") {
			t.Errorf("the findings are %v", w.findings)
		}
	}
}

func TestTheFirstPlanAfterAnUpgradeChangesNothingNew(t *testing.T) {
	w := newWorkspace(t, Options{RemovesUnconfigured: true})
	w.create(sandbox.TemplateType, edited(tagged, `{"Key"`, `{"Key": "others", "Value": "1"}, {"Key"`))
	must(w.box.AddVersion("app", sandbox.Version{Data: `{"InstanceType": "t3.nano", "KeyName": "intruder"}`}))
	w.resource.State, w.resource.Private = []byte(tagged), nil
	w.refresh()
	w.requireFindings("warning outside-change /LaunchTemplateData")
	if plan := w.plan(tagged); plan.Action != ccpatch.ActionNone {
		t.Errorf("the first plan is %s %v", plan.Action, plan.Changes)
	}

	w.refresh()
	if plan := w.apply(tagged); fmt.Sprint(plan.Changes) != "[/LaunchTemplateData/InstanceType]" {
		t.Errorf("the next plan changes %v", plan.Changes)
	}
	w.apply(edited(tagged, "web", "api"))
	if tags := must(w.box.Template("app")).Tags; tags["others"] != "1" || tags["team"] != "api" {
		t.Errorf("the tags are %v", tags)
	}
}

func TestPrivateState(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create("AWS::IAM::User", `{"UserName": "ann", "LoginProfile": {"Password": "SENTINEL"}, "Tags": [{"Key": "team", "Value": "SENTINEL"}]}`)
	if private := string(w.resource.Private); strings.Contains(private, "SENTINEL") || strings.Contains(private, "team") {
		t.Errorf("got %s", private)
	}
	// Users keep this form in their states, so every later release must read it.
	stored := must(parsePrivate([]byte(`{"version":1,"configured":["Tw7gIcadJqg1"],"own":[],"origin":"recorded","unread":true}`)))
	if !stored.Configured.has(document.Path{"Tags", "team"}) || stored.Own == nil || !stored.isPartial() || !stored.Unread {
		t.Errorf("got %+v", stored)
	}
	for private, want := range map[string]string{`{"version": 2}`: "newer release", `{"version": "`: "damaged"} {
		w.resource.Private = []byte(private)
		if _, err := w.provider.Read(t.Context(), w.resource); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v", private, err)
		}
	}
}

func TestNoCallGoesPastAnOwnEndpoint(t *testing.T) {
	for name, configure := range map[string]func(*aws.Config, *Options){
		"on the client": func(cfg *aws.Config, options *Options) {
			options.CloudControl, cfg.BaseEndpoint = cloudcontrol.NewFromConfig(*cfg), nil
		},
		//nolint:staticcheck // This is pulumi-aws-native's way.
		"in a resolver": func(cfg *aws.Config, _ *Options) {
			url := *cfg.BaseEndpoint
			cfg.BaseEndpoint, cfg.EndpointResolverWithOptions = nil, aws.EndpointResolverWithOptionsFunc(func(service, _ string, _ ...any) (aws.Endpoint, error) {
				if service != cloudcontrol.ServiceID {
					return aws.Endpoint{}, &aws.EndpointNotFoundError{}
				}
				return aws.Endpoint{URL: url}, nil
			})
		},
	} {
		w := newWorkspace(t, Options{})
		// The sandbox's HTTP client serves every address in this process.
		cfg, options := w.box.Config(), w.provider.options
		options.EC2, options.AutoScaling = nil, nil
		configure(&cfg, &options)
		w.provider = New(cfg, options)
		w.create(sandbox.TemplateType, template)
		w.apply(edited(template, "micro", "large"))
		if w.requireAt(w.live(), "/InstanceType", `"t3.large"`); w.box.Count(sandbox.EC2, "") > 0 {
			t.Errorf("%s: the calls are %v", name, w.box.Calls())
		}
	}
}

func TestASettingThatWasAddedSinceTheRefreshIsNamed(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create(sandbox.TemplateType, template)
	must(w.box.AddVersion("app", sandbox.Version{Data: `{"InstanceType": "t3.micro", "Monitoring": {"Enabled": true}}`}))
	w.plan(edited(template, "micro", "large"))
	w.requireFindings("warning outside-change /LaunchTemplateData/Monitoring")
}

func TestAnUpdateReadsBackOnlyOnce(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create("AWS::SQS::Queue", queue)
	w.box.ResetCalls()
	w.plan(queue)
	w.apply(edited(queue, "1", "2"))
	// One read is the plan's. The update plans, checks that it is not stale, and reads back.
	if reads := w.box.Count(sandbox.CloudControl, "GetResource"); reads > 4 {
		t.Errorf("the calls are %v", w.box.Calls())
	}
}

func TestARefusalThatARulePredictsIsAWarning(t *testing.T) {
	const group = `{"LogGroupName": "app", "LogGroupClass": "STANDARD"}`
	w := newWorkspace(t, Options{})
	w.create("AWS::Logs::LogGroup", group)
	w.plan(edited(group, "STANDARD", "INFREQUENT_ACCESS"))
	w.requireFindings("warning cannot-change /LogGroupClass")
}

// describing is a hydrator that gives every SSM parameter one description.
type describing struct{ text string }

func (d *describing) Hydrate(context.Context, *ccpatch.Schema, string, json.RawMessage, []string) (ccpatch.Hydration, error) {
	return ccpatch.Hydration{Values: fmt.Appendf(nil, `{"Description": %q}`, d.text), Known: []string{"/Description"}}, nil
}

func TestAValueThatNeverReadsBackIsNoDrift(t *testing.T) {
	const parameter = `{"Name": "p", "Type": "String", "Value": "v", "Description": "mine"}`
	service := &describing{"rewritten"}
	w := newWorkspace(t, Options{Hydrator: service})
	w.create("AWS::SSM::Parameter", parameter)
	w.requireSettled(parameter)

	// Once it has read back, a difference is drift.
	service.text = "mine"
	w.refresh()
	service.text = "theirs"
	w.refresh()
	w.requireAt(w.resource.State, "/Description", `"theirs"`)
}

func TestAPolicyThatSomeoneAttachesShowsAndGoes(t *testing.T) {
	const role = `{"RoleName": "deploy", "AssumeRolePolicyDocument": {"Version": "2012-10-17"}, "ManagedPolicyArns": ["arn:aws:iam::aws:policy/B"]}`
	w := newWorkspace(t, Options{})
	w.create("AWS::IAM::Role", role)
	must(w.box.Put("AWS::IAM::Role", edited(role, `["`, `["arn:aws:iam::aws:policy/AdministratorAccess", "`)))
	w.refresh()
	w.apply(role)
	w.requireAt(w.live(), "/ManagedPolicyArns", `["arn:aws:iam::aws:policy/B"]`)
}

func TestWhatAnItemCarriesOver(t *testing.T) {
	const https, ssh = `{"Port": 443, "Six": "::/0"}`, `{"Port": 22, "Four": "10/8", "Note": "ssh"}`
	const unknownPort = `{"Port": ` + unknownJSON + `}`
	schemas := fstest.MapFS{"a-b-c.json": {Data: []byte(`{"typeName": "A::B::C", "primaryIdentifier": ["/properties/Name"], "properties": {"Name": {"type": "string"},
		"Rules": {"type": "array", "items": {"type": "object", "oneOf": [{"required": ["Four"]}, {"required": ["Six"]}],
			"properties": {"Id": {"type": "string"}, "Port": {"type": "integer"}, "Four": {"type": "string"}, "Six": {"type": "string"}, "Note": {"type": "string"}}}}}}`)}}
	p := New(aws.Config{}, Options{Schemas: schemas})
	for name, test := range map[string]struct{ state, configured, want string }{
		"the item before it goes": {https + "," + ssh, `{"Port": 22, "Four": "10/8"}`, edited(ssh, "}", `, "Six": `+unknownJSON+`}`)},
		"it is edited":            {ssh, `{"Port": 23, "Four": "10/8"}`, edited(ssh, "22", "23")},
		"it gets a rival value":   {https, `{"Port": 443, "Four": "10/8"}`, `{"Port": 443, "Four": "10/8", "Six": ` + unknownJSON + `}`},
		"it is renamed":           {`{"Id": "a", "Note": "tmp/"}`, `{"Id": "b"}`, `{"Id": "b", "Note": "tmp/"}`},
		"it cannot be told yet":   {https, unknownPort, edited(unknownPort, "}", `, "Six": `+unknownJSON+`}`)},
	} {
		state, configuration := parsed(`{"Rules": [`+test.state+`]}`), parsed(`{"Rules": [`+test.configured+`]}`)
		c := must(p.beginChange(t.Context(), Resource{Type: "A::B::C", State: state.JSON(), Configuration: configuration.JSON(), Planned: carriedOver(state, configuration).JSON()}))
		if got := c.propose(c.root()).Get("Rules").Index(0); !document.Equal(got, parsed(test.want)) {
			t.Errorf("when %s, it is planned as %s", name, got.JSON())
		}
	}
}

func TestATagChangeIsPlannedAlikeWithAndWithoutEC2(t *testing.T) {
	w := newWorkspace(t, Options{})
	w.create(sandbox.TemplateType, tagged)
	reviewed := w.plan(edited(tagged, "web", "api"))
	w.box.Deny("ec2:*")
	w.requireAt(w.plan(edited(tagged, "web", "api")).Planned, "", string(reviewed.Planned))
}

func TestADefaultOfTheProviderReplacesNothing(t *testing.T) {
	const role = `{"RoleName": "deploy", "AssumeRolePolicyDocument": {"Version": "2012-10-17"}, "Path": "/ops/"}`
	w := newWorkspace(t, Options{})
	w.adopt("AWS::IAM::Role", must(w.box.Put("AWS::IAM::Role", role)))
	r := w.resource
	r.Configuration, r.Planned = []byte(edited(role, `, "Path": "/ops/"`, "")), []byte(edited(string(r.State), "/ops/", "/"))
	if plan := must(w.provider.Plan(t.Context(), r)); plan.Action != ccpatch.ActionNone {
		t.Errorf("the plan is %s %v", plan.Action, plan.Replaces)
	}
}

// BenchmarkCalls times the three calls on a template with few disks and with many.
func BenchmarkCalls(b *testing.B) {
	for _, disks := range []int{2, 200} {
		mappings := make([]string, disks)
		for i := range mappings {
			mappings[i] = fmt.Sprintf(`{"DeviceName": "/dev/xvd%d", "Ebs": {"VolumeSize": 20, "Encrypted": true}}`, i)
		}
		small := edited(template, `"InstanceType"`, `"BlockDeviceMappings": [`+strings.Join(mappings, ",")+`], "InstanceType"`)
		sizes, w := []string{small, edited(small, "micro", "large")}, newWorkspace(b, Options{})
		w.create(sandbox.TemplateType, small)
		for _, call := range []struct {
			name string
			make func()
		}{
			{"Read", w.refresh},
			{"Plan with no change", func() { w.plan(sizes[0]) }},
			{"Plan", func() { w.plan(sizes[1]) }},
			{"Plan and Update", func() { slices.Reverse(sizes); w.apply(sizes[0]) }},
		} {
			b.Run(fmt.Sprintf("%s/%d disks", call.name, disks), func(b *testing.B) {
				w.box.ResetCalls()
				for b.Loop() {
					call.make()
				}
				b.ReportMetric(float64(len(w.box.Calls()))/float64(b.N), "calls/op")
			})
		}
	}
}

func TestAnItemThatGainsAKeyIsNotDoubled(t *testing.T) {
	const bucket = `{"BucketName": "logs", "LifecycleConfiguration": {"Rules": [{"Status": "Enabled", "ExpirationInDays": 3}, {"Id": "b", "Status": "Disabled"}]}}`
	named := edited(bucket, `{"Status": "Enabled", "ExpirationInDays": 3`, `{"Id": "a", "Status": "Enabled", "ExpirationInDays": 30`)
	w := newWorkspace(t, Options{})
	w.create("AWS::S3::Bucket", bucket)
	w.apply(named)
	w.requireAt(w.live(), "/LifecycleConfiguration", string(parsed(named).Get("LifecycleConfiguration").JSON()))
}
