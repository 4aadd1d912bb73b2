package drift

import (
	"context"
	"fmt"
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

		machine   = `{"DefinitionString":"{ \"StartAt\" : \"A\", \"TimeoutSeconds\" : 5 }"}`
		lifecycle = `{"LifecycleConfiguration":{"Rules":[{"Id":"a","Status":"Enabled",%s}]}}`
		cold      = `{"StorageClass":"GLACIER","TransitionInDays":30}`
		statement = `{"StatementId":"%s","Statement":{"Effect":"Allow","Action":"events:PutEvents",%s}}`
		flow      = `{"Definition":{"Nodes":[{"Name":"In","Type":"Input"}],"Connections":[]}}`
	)
	checker := checkerOf(live.New(box.Config(), schemas, nil))
	for name, c := range map[string]struct{ typeName, live, declared, want string }{
		"a rule in a security group": {
			"AWS::EC2::SecurityGroup", `{"Id":"sg-0123456789","SecurityGroupIngress":[` + ssh + `,` + strings.Replace(web, "{", `{"Description":"",`, 1) + `]}`,
			`{"SecurityGroupIngress":[` + web + `]}`, "drifted /SecurityGroupIngress/0:>" + ssh,
		},
		"grown storage":       {"AWS::RDS::DBInstance", `{"DBInstanceIdentifier":"a","AllocatedStorage":"50","MaxAllocatedStorage":100}`, `{"AllocatedStorage":"20"}`, `drifted /AllocatedStorage:"20">"50"`},
		"AWS's own tag":       {"AWS::SNS::Topic", `{"Tags":[{"Key":"aws:own","Value":"1"},{"Key":"a","Value":"1"}]}`, `{"Tags":[{"Key":"a","Value":"1"}]}`, "in-sync"},
		"another letter case": {"AWS::Lambda::Function", `{"FunctionName":"f","Handler":"index.handler"}`, `{"Handler":"Index.Handler"}`, `drifted /Handler:"Index.Handler">"index.handler"`},
		"a derived value":     {"AWS::EC2::TransitGateway", `{"EncryptionSupportState":"disabled"}`, `{"EncryptionSupport":"enable"}`, `drifted /EncryptionSupport:"enable">`},
		"a definition":        {"AWS::StepFunctions::StateMachine", machine, `{"Definition":{"StartAt":"A","TimeoutSeconds":5}}`, "in-sync"},
		"a definition with a field more": {
			"AWS::StepFunctions::StateMachine", machine, `{"Definition":{"StartAt":"A"}}`, `drifted /Definition/TimeoutSeconds:>5`,
		},
		"another definition": {
			"AWS::StepFunctions::StateMachine", machine, `{"Definition":{"StartAt":"B","TimeoutSeconds":5}}`, `drifted /Definition/StartAt:"B">"A"`,
		},
		"a substituted definition": {
			"AWS::StepFunctions::StateMachine", machine, `{"Definition":{"StartAt":"${a}","TimeoutSeconds":5},"DefinitionSubstitutions":{"a":"${b}","b":"A"}}`,
			"not-checked ?/DefinitionSubstitutions",
		},
		"another substitution": {
			"AWS::StepFunctions::StateMachine", machine, `{"Definition":{"StartAt":"${a}","TimeoutSeconds":5},"DefinitionSubstitutions":{"a":"B"}}`,
			`drifted /Definition/StartAt:"${a}">"A" ?/DefinitionSubstitutions`,
		},
		"older lifecycle spellings": {
			"AWS::S3::Bucket", fmt.Sprintf(lifecycle, `"Transitions":[`+cold+`],"NoncurrentVersionTransitions":[`+cold+`],"NoncurrentVersionExpiration":{"NoncurrentDays":90}`),
			fmt.Sprintf(lifecycle, `"Transition":`+cold+`,"NoncurrentVersionTransition":`+cold+`,"NoncurrentVersionExpirationInDays":90`), "in-sync",
		},
		"another lifecycle": {
			"AWS::S3::Bucket", fmt.Sprintf(lifecycle, `"Transitions":[`+cold+`]`),
			fmt.Sprintf(lifecycle, `"Transition":{"StorageClass":"GLACIER","TransitionInDays":60},"NoncurrentVersionExpirationInDays":90`),
			"drifted /LifecycleConfiguration/Rules/0/NoncurrentVersionExpirationInDays:90> /LifecycleConfiguration/Rules/0/Transition/TransitionInDays:60>30",
		},
		"a bus open to an organization": {
			"AWS::Events::EventBusPolicy", fmt.Sprintf(statement, "a", `"Principal":"*","Condition":{"StringEquals":{"aws:PrincipalOrgID":"o-1"}}`),
			`{"Action":"events:PutEvents","Principal":"*","Condition":{"Type":"StringEquals","Key":"aws:PrincipalOrgID","Value":"o-1"}}`, "in-sync",
		},
		"a bus open to another account": {
			"AWS::Events::EventBusPolicy", fmt.Sprintf(statement, "b", `"Principal":{"AWS":"arn:aws:iam::222222222222:root"}`),
			`{"Action":"events:PutEvents","Principal":"111111111111"}`, `drifted /Principal:"111111111111">"222222222222"`,
		},
		"a flow":       {"AWS::Bedrock::Flow", flow, `{"DefinitionString":"{\"Nodes\":[{\"Type\":\"Input\",\"Name\":\"In\"}]}"}`, "in-sync"},
		"another flow": {"AWS::Bedrock::Flow", flow, `{"DefinitionString":"{\"Connections\":[],\"Nodes\":[{\"Type\":\"Output\",\"Name\":\"In\"}]}"}`, `drifted /DefinitionString/Nodes/0/Type:"Output">"Input"`},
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
