package pulumi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
)

func TestTypeNames(t *testing.T) {
	for token, want := range map[string]string{
		"ec2:VpcCidrBlock": "EC2::VPCCidrBlock", "rds:DbInstance": "RDS::DBInstance", "lambda:Function": "Lambda::Function",
		"configuration:ConfigRule": "Config::ConfigRule", "mediaconnect:BridgeOutputResource": "MediaConnect::BridgeOutput", "apigateway:Resource": "ApiGateway::Resource",
	} {
		if got := TypeName("aws-native:" + token); got != "AWS::"+want {
			t.Errorf("%s: got %s", token, got)
		}
	}
}

func TestReadExport(t *testing.T) {
	const export = `{"version":3,"deployment":{"resources":[
		{"urn":"stack","type":"pulumi:pulumi:Stack"},
		{"urn":"p","id":"1","custom":true,"type":"pulumi:providers:aws-native","inputs":{"region":"eu-west-1"}},
		{"urn":"classic","id":"b","custom":true,"type":"aws:s3/bucket:Bucket"},
		{"urn":"old","id":"a|0","custom":true,"delete":true,"type":"aws-native:example:Widget"},
		{"urn":"read","id":"a|1","custom":true,"external":true,"type":"aws-native:example:Widget"},
		{"urn":"widget","id":"a|2","custom":true,"type":"aws-native:example:Widget","provider":"p::1",
		 "outputs":{"arn":"arn:aws:example:eu-west-1:111111111111:a"},"additionalSecretOutputs":["note"],"inputs":{
			"__defaults":[],"awsId":"w","note":"n","newer":1,"vpcIds":["a",{"SIG":"SECRET","ciphertext":"v1:a"}],"body":{"SIG":"c44067f5952c0a294b673a41bacd8c17"},
			"labels":{"keepCase":"x","token":{"SIG":"SECRET","plaintext":"\"t\""}},"policy":{"lowerKey":{"SIG":"SECRET","plaintext":"1"}}}}]}}`
	s, err := ccpatch.ParseSchema([]byte(`{"typeName":"AWS::Example::Widget","properties":{"Id":{"type":"string"},"Note":{"type":"string"},"Body":{"type":"string"},
		"VPCIds":{"type":"array"},"Labels":{"type":"object","patternProperties":{".*":{"type":"string"}}},"Policy":{"type":"object"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	state, err := ReadExport(strings.NewReplacer("SIG", signatureKey, "SECRET", secretSignature).Replace(export))
	if err != nil || len(state.Resources) != 1 || state.Skipped != 1 {
		t.Fatalf("%+v, %v", state, err)
	}
	resource := state.Resources[0]
	if resource.Type != s.TypeName() || resource.Identifier != "a|2" || resource.Place != (dialect.Place{Region: "eu-west-1", Account: "111111111111"}) {
		t.Errorf("%+v", resource)
	}
	model, err := resource.Model(s)
	got := fmt.Sprintf("%s unknown %v sensitive %v unmatched %v %v", model.Values.JSON(), model.Unknown, model.Sensitive, model.Unmatched, err)
	const want = `{"Id":"w","Labels":{"keepCase":"x","token":"t"},"Note":"n","Policy":{"lowerKey":1}} ` +
		`unknown [/Body /VPCIds] sensitive [/Labels/token /Note /Policy /VPCIds] unmatched [/newer] <nil>`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestLaterVersionIsRefused(t *testing.T) {
	if _, err := ReadExport(`{"version":9,"deployment":{}}`); err == nil || !strings.Contains(err.Error(), "version 9") {
		t.Error(err)
	}
}
