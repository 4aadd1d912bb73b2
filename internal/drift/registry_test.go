package drift

import (
	"context"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestWhatAnUpdateLeavesAloneIsStillDrift(t *testing.T) {
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	box, err := sandbox.New(sandbox.Options{Schemas: func(typeName string) ([]byte, error) { return schemas.Document(context.Background(), typeName) }})
	if err != nil {
		t.Fatal(err)
	}
	const (
		web = `{"CidrIp":"10.0.0.0/8","FromPort":443,"IpProtocol":"tcp","ToPort":443}`
		ssh = `{"CidrIp":"0.0.0.0/0","FromPort":22,"IpProtocol":"tcp","ToPort":22}`
	)
	checker := New(box.Config(), live.New(box.Config(), schemas, nil))
	for name, c := range map[string]struct{ typeName, live, declared, want string }{
		"a rule in a security group": {
			"AWS::EC2::SecurityGroup", `{"Id":"sg-0123456789","SecurityGroupIngress":[` + ssh + `,` + strings.Replace(web, "{", `{"Description":"",`, 1) + `]}`,
			`{"SecurityGroupIngress":[` + web + `]}`, "drifted /SecurityGroupIngress/0:>" + ssh,
		},
		"grown storage":       {"AWS::RDS::DBInstance", `{"DBInstanceIdentifier":"a","AllocatedStorage":"50","MaxAllocatedStorage":100}`, `{"AllocatedStorage":"20"}`, `drifted /AllocatedStorage:"20">"50"`},
		"AWS's own tag":       {"AWS::SNS::Topic", `{"Tags":[{"Key":"aws:own","Value":"1"},{"Key":"a","Value":"1"}]}`, `{"Tags":[{"Key":"a","Value":"1"}]}`, "in-sync"},
		"another letter case": {"AWS::Lambda::Function", `{"FunctionName":"f","Handler":"index.handler"}`, `{"Handler":"Index.Handler"}`, `drifted /Handler:"Index.Handler">"index.handler"`},
		"an alias that cannot be looked up": {
			"AWS::SQS::Queue", `{"QueueName":"q","KmsMasterKeyId":"arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab"}`,
			`{"KmsMasterKeyId":"alias/jobs"}`, "not-checked ?/KmsMasterKeyId",
		},
	} {
		id, err := box.Put(c.typeName, c.live)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(verdicts(t, checker, declare(c.typeName, id, c.declared)), ","); got != c.want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, c.want)
		}
	}
}
