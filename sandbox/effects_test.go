package sandbox_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/redshiftserverless"

	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	workgroup = "AWS::RedshiftServerless::Workgroup"
	database  = "AWS::RDS::DBInstance"
	function  = "AWS::Lambda::Function"
	glueJob   = "AWS::Glue::Job"
	secret    = "AWS::SecretsManager::Secret"
	user      = "AWS::IAM::User"
)

// patchOf turns "/Path=JSON" into an add and "/Path" into a remove.
func patchOf(edits ...string) string {
	for i, edit := range edits {
		edits[i] = `{"op":"remove","path":"` + edit + `"}`
		if path, value, adds := strings.Cut(edit, "="); adds {
			edits[i] = `{"op":"add","path":"` + path + `","value":` + value + `}`
		}
	}
	return "[" + strings.Join(edits, ",") + "]"
}

// takeEffects returns the kinds of the effects since the last time.
func (a *account) takeEffects() string {
	var kinds []string
	for _, effect := range a.Effects() {
		kinds = append(kinds, string(effect.Kind))
	}
	a.ResetEffects()
	return strings.Join(kinds, " ")
}

// holds checks some of the properties that the service holds.
func (a *account) holds(typeName, id, properties string) {
	a.t.Helper()
	var model, want map[string]any
	check(json.Unmarshal([]byte(must(a.Model(typeName, id))), &model))
	check(json.Unmarshal([]byte(properties), &want))
	for name, value := range want {
		equal(a.t, map[string]any{name: model[name]}, map[string]any{name: value})
	}
}

func TestWhatHandlersDoWithAnUpdate(t *testing.T) {
	const sizedQueue = `{"QueueUrl":"q","MaximumMessageSize":1024,"DelaySeconds":5,"SqsManagedSseEnabled":true}`
	for _, c := range []struct {
		name, typeName, id, put string
		edits                   []string
		result, effects, holds  string
	}{
		{name: "a snapshot that is sent again is restored", typeName: workgroup, id: "analytics",
			edits: []string{`/BaseCapacity=16`, `/SnapshotName="launch-day"`}, effects: "restored", holds: `{"BaseCapacity":16}`},
		{name: "so is a recovery point", typeName: workgroup, id: "analytics", edits: []string{`/RecoveryPointId="p"`}, effects: "restored"},
		{name: "a workgroup keeps its network", typeName: workgroup, id: "analytics",
			edits: []string{`/BaseCapacity=16`, `/SnapshotOwnerAccount="1"`}, holds: `{"SubnetIds":["subnet-0123456789abcdef0"]}`},
		{name: "a parameter cannot be removed", typeName: workgroup,
			put:   `{"WorkgroupName":"w","ConfigParameters":[{"ParameterKey":"a","ParameterValue":"1"},{"ParameterKey":"b","ParameterValue":"1"}]}`,
			edits: []string{`/ConfigParameters=[{"ParameterKey":"b","ParameterValue":"2"}]`},
			holds: `{"ConfigParameters":[{"ParameterKey":"a","ParameterValue":"1"},{"ParameterKey":"b","ParameterValue":"2"}]}`},

		{name: "a password that is sent undoes a rotation", typeName: database, id: "orders",
			edits: []string{`/MasterUserPassword="first"`}, effects: "secret-reset", holds: `{"MasterUserPassword":"first"}`},
		{name: "an omitted password stays", typeName: database, id: "orders",
			edits: []string{`/BackupRetentionPeriod=3`}, holds: `{"MasterUserPassword":"rotated-since"}`},
		{name: "a database refuses its source", typeName: database, id: "orders",
			edits: []string{`/DBSnapshotIdentifier="s"`, `/MasterUserPassword="first"`}, result: "FAILED NotUpdatable", holds: `{"MasterUserPassword":"rotated-since"}`},
		{name: "no ApplyImmediately means a reboot", typeName: database, id: "orders", edits: []string{`/DBParameterGroupName="v2"`}, effects: "rebooted"},
		{name: "ApplyImmediately false means none", typeName: database, id: "orders",
			edits: []string{`/DBParameterGroupName="v2"`, `/ApplyImmediately=false`}, holds: `{"DBParameterGroupName":"v2"}`},
		{name: "a database keeps a removed scalar", typeName: database, id: "orders",
			edits: []string{`/BackupRetentionPeriod`, `/Tags`}, effects: "removal-ignored", holds: `{"BackupRetentionPeriod":7,"Tags":null}`},

		{name: "code that is sent is deployed", typeName: function, id: "thumbnails",
			edits: []string{`/Code/S3Bucket="releases"`, `/Code/S3Key="old.zip"`}, effects: "redeployed", holds: `{"Code":{"S3Bucket":"releases","S3Key":"old.zip"}}`},
		{name: "omitted code stays", typeName: function, id: "thumbnails",
			edits: []string{`/MemorySize=256`}, holds: `{"Code":{"S3Bucket":"releases","S3Key":"thumbnails-hotfix.zip"}}`},
		{name: "a key needs its bucket", typeName: function, id: "thumbnails", edits: []string{`/Code/S3Key="new.zip"`}, result: "FAILED InvalidRequest"},
		{name: "an architecture needs code", typeName: function, id: "thumbnails", edits: []string{`/Architectures=["arm64"]`}, result: "FAILED InvalidRequest"},

		{name: "an omitted secret stays", typeName: secret, put: `{"SecretString":"rotated"}`, edits: []string{`/Description="d"`}, holds: `{"SecretString":"rotated"}`},
		{name: "a secret is stored again", typeName: secret, put: `{"SecretString":"same"}`, edits: []string{`/SecretString="same"`}, effects: "secret-reset"},
		{name: "a secret is generated again", typeName: secret, put: `{"SecretString":"old"}`, edits: []string{`/GenerateSecretString={}`}, effects: "secret-reset"},
		{name: "a console password is reset", typeName: user, put: `{"LoginProfile":{"Password":"p"}}`, edits: []string{`/LoginProfile/Password="p"`}, effects: "secret-reset"},

		{name: "a queue ignores one removal and resets another", typeName: queue, put: sizedQueue,
			edits: []string{`/MaximumMessageSize`, `/DelaySeconds`}, effects: "removal-ignored", holds: `{"MaximumMessageSize":1024,"DelaySeconds":0}`},
		{name: "a queue takes one kind of encryption", typeName: queue, put: sizedQueue, edits: []string{`/KmsMasterKeyId="k"`}, result: "FAILED InvalidRequest"},
		{name: "a key turns the other kind off", typeName: queue, put: sizedQueue,
			edits: []string{`/KmsMasterKeyId="k"`, `/SqsManagedSseEnabled`}, holds: `{"SqsManagedSseEnabled":false}`},

		{name: "AWS's own tags stay", typeName: queue, put: `{"Tags":[{"Key":"aws:stack","Value":"app"},{"Key":"a","Value":"b"}]}`,
			edits: []string{`/Tags`}, holds: `{"Tags":[{"Key":"aws:stack","Value":"app"}]}`},
		{name: "and keep their values in a map", typeName: "AWS::SSM::Parameter", put: `{"Type":"String","Value":"1","Tags":{"aws:stack":"app","a":"b"}}`,
			edits: []string{`/Tags={"aws:stack":"other","c":"d"}`}, holds: `{"Tags":{"aws:stack":"app","c":"d"}}`},

		{name: "a job refuses its own read", typeName: glueJob, id: "nightly", edits: []string{`/Description="d"`}, result: "FAILED InvalidRequest: Please do not set Max Capacity"},
		{name: "a job works its capacity out", typeName: glueJob, id: "nightly",
			edits: []string{`/WorkerType="G.2X"`, `/MaxCapacity`, `/AllocatedCapacity`}, holds: `{"MaxCapacity":20,"AllocatedCapacity":20}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			a := inProcess(t, sandbox.Options{Example: true})
			if c.put != "" {
				c.id = must(a.Put(c.typeName, c.put))
			}
			expect(t, a.update(c.typeName, c.id, patchOf(c.edits...)), c.result)
			equal(t, a.takeEffects(), c.effects)
			if c.holds != "" {
				a.holds(c.typeName, c.id, c.holds)
			}
		})
	}
}

func TestADeferredChangeRebootsAtTheNextImmediateUpdate(t *testing.T) {
	var told []string
	a := inProcess(t, sandbox.Options{Example: true, OnEffect: func(effect sandbox.Effect) { told = append(told, effect.String()) }})
	expect(t, a.update(database, "orders", patchOf(`/DBInstanceClass="db.m7g.large"`, `/ApplyImmediately=false`)), "")
	a.holds(database, "orders", `{"DBInstanceClass":"db.t4g.medium"}`)
	expect(t, a.update(database, "orders", patchOf(`/Tags=[{"Key":"team","Value":"core"}]`, `/ApplyImmediately=false`)), "")
	expect(t, a.tag(map[string]string{"env": "test"}, "arn:aws:rds:us-east-1:123456789012:db:orders"), "")
	a.holds(database, "orders", `{"DBInstanceClass":"db.t4g.medium","Tags":[{"Key":"team","Value":"core"},{"Key":"env","Value":"test"}]}`)
	equal(t, len(told), 1)
	expect(t, a.update(database, "orders", patchOf(`/Tags=[]`)), "")
	a.holds(database, "orders", `{"DBInstanceClass":"db.m7g.large"}`)
	equal(t, told, []string{
		"AWS::RDS::DBInstance orders: The change of DBInstanceClass waits for the next maintenance window.",
		"AWS::RDS::DBInstance orders: The database was rebooted, because ApplyImmediately was not false.",
	})
}

func TestDescribeKey(t *testing.T) {
	a := serve(t, sandbox.Options{})
	describe := func(name string) string {
		out, err := kms.NewFromConfig(a.config).DescribeKey(t.Context(), &kms.DescribeKeyInput{KeyId: &name})
		if err != nil {
			return outcome(err)
		}
		return *out.KeyMetadata.Arn
	}
	key := a.AddKey("alias/app")
	for _, name := range []string{"alias/app", "arn:aws:kms:us-east-1:123456789012:alias/app", key, key[strings.Index(key, "/")+1:]} {
		equal(t, describe(name), key)
	}
	expect(t, describe("alias/other"), "NotFoundException")
	expect(t, describe("arn:aws:kms:us-east-1:999999999999:alias/app"), "NotFoundException")
	id := a.create(database, `{"KmsKeyId":"alias/aws/rds"}`)
	equal(t, a.property(database, id, "KmsKeyId"), `"`+describe("alias/aws/rds")+`"`)
	a.Deny("kms:DescribeKey")
	expect(t, describe("alias/app"), "AccessDeniedException")
}

func TestServicesShowWhatCloudControlHides(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	workgroups, functions := redshiftserverless.NewFromConfig(a.config), lambda.NewFromConfig(a.config)
	out := must(workgroups.GetWorkgroup(t.Context(), &redshiftserverless.GetWorkgroupInput{WorkgroupName: aws.String("analytics")}))
	equal(t, out.Workgroup.SubnetIds, []string{"subnet-0123456789abcdef0"})
	id := must(a.Put(function, `{"Code":{"ImageUri":"app:1"},"SnapStart":{"ApplyOn":"PublishedVersions"}}`))
	got := must(functions.GetFunction(t.Context(), &lambda.GetFunctionInput{FunctionName: &id}))
	equal(t, []string{*got.Code.ImageUri, string(got.Configuration.SnapStart.ApplyOn)}, []string{"app:1", "PublishedVersions"})

	missing := aws.String("missing")
	expect(t, outcome(errorOf(workgroups.GetWorkgroup(t.Context(), &redshiftserverless.GetWorkgroupInput{WorkgroupName: missing}))), "ResourceNotFoundException")
	expect(t, outcome(errorOf(functions.GetFunction(t.Context(), &lambda.GetFunctionInput{FunctionName: missing}))), "ResourceNotFoundException")
}

func TestANodegroupIsUpgradedAloneAndWithOneNameForItsTemplate(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	update := func(edits ...string) string {
		return a.update(sandbox.NodegroupType, "demo/workers", patchOf(edits...))
	}
	expect(t, update(`/Version="1.34"`), "FAILED InvalidRequest: Either provide")
	expect(t, update(`/Version="1.34"`, `/LaunchTemplate/Name`, `/ScalingConfig/MaxSize=3`), "FAILED InvalidRequest: Version and ReleaseVersion")
	expect(t, update(`/Version="1.34"`, `/LaunchTemplate/Name`), "")
}
