package main

import (
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

func TestAChangedWriteOnlyValueReadsBackUnderItsOtherName(t *testing.T) {
	source := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(t)})
	for _, c := range []struct{ typeName, path, value, shown string }{
		{"AWS::StepFunctions::StateMachine", "Definition", `{"StartAt":"Done"}`, `"DefinitionString":"{\"StartAt\":\"Done\"}"`},
		{"AWS::Kinesis::Stream", "WarmThroughputMiBps", "70", `"TargetMiBps":70`},
		{"AWS::EC2::TransitGateway", "EncryptionSupport", `"disable"`, `"EncryptionSupportState":"disabled"`},
		{"AWS::EC2::NetworkInterface", "PublicIpDnsHostnameTypeSpecification", `"public-ipv6-dns-name"`, `"DnsHostnameType":"public-ipv6-dns-name"`},
	} {
		t.Run(c.typeName, func(t *testing.T) {
			trial, err := newTrial(t.Context(), source, c.typeName, false)
			if err != nil {
				t.Fatal(err)
			}
			request := ccpatch.Request{Desired: []byte(`{"` + c.path + `":` + c.value + `}`)}
			planned, err := trial.client.Plan(t.Context(), trial.resource, request)
			if err != nil || planned.Action != ccpatch.ActionUpdate {
				t.Fatalf("the plan is %+v, %v", planned, err)
			}
			if _, err := trial.client.Apply(t.Context(), planned); err != nil {
				t.Fatal(err)
			}
			if state, err := trial.client.Read(t.Context(), trial.resource); err != nil || !strings.Contains(string(state.Live), c.shown) {
				t.Errorf("the read lacks %s: %+v, %v", c.shown, state, err)
			}
			if again, err := trial.client.Plan(t.Context(), trial.resource, request); err != nil || again.Action != ccpatch.ActionNone {
				t.Errorf("the second plan is %+v, %v", again, err)
			}
		})
	}
}
