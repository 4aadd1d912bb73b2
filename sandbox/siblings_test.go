package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestReadsShowAWriteOnlyValueUnderAnotherName(t *testing.T) {
	const outline = `{"typeName":%q,"primaryIdentifier":["/properties/Id"],"handlers":{"create":{},"read":{},"update":{}},
		"properties":{"Id":{"type":"string"}},"writeOnlyProperties":["/properties/%s"]}`
	for _, c := range []struct{ typeName, hidden, model, edit, sibling, created, updated string }{
		{"AWS::StepFunctions::StateMachine", "Definition", `{"Definition":{"StartAt":"${a}"},"DefinitionSubstitutions":{"a":"${b}","b":"One"}}`,
			`{"StartAt":"Two"}`, "DefinitionString", `"{\"StartAt\":\"One\"}"`, `"{\"StartAt\":\"Two\"}"`},
		{"AWS::Kinesis::Stream", "WarmThroughputMiBps", `{"WarmThroughputMiBps":10}`,
			`20`, "WarmThroughputObject", `{"CurrentMiBps":10,"TargetMiBps":10}`, `{"CurrentMiBps":20,"TargetMiBps":20}`},
		{"AWS::EC2::TransitGateway", "EncryptionSupport", `{"EncryptionSupport":"disable"}`,
			`"enable"`, "EncryptionSupportState", `"disabled"`, `"enabled"`},
		{"AWS::EC2::NetworkInterface", "PublicIpDnsHostnameTypeSpecification", `{"PublicIpDnsHostnameTypeSpecification":"public-ipv4-dns-name"}`,
			`"public-ipv6-dns-name"`, "PublicIpDnsNameOptions", `{"DnsHostnameType":"public-ipv4-dns-name"}`, `{"DnsHostnameType":"public-ipv6-dns-name"}`},
	} {
		t.Run(c.typeName, func(t *testing.T) {
			a := inProcess(t, sandbox.Options{Schemas: func(name string) ([]byte, error) { return fmt.Appendf(nil, outline, name, c.hidden), nil }})
			id := a.create(c.typeName, c.model)
			equalJSON(t, a.property(c.typeName, id, c.sibling), c.created)
			expect(t, a.update(c.typeName, id, patchOf("/"+c.hidden+"="+c.edit)), "")
			equalJSON(t, a.property(c.typeName, id, c.sibling), c.updated)
			expect(t, a.update(c.typeName, id, patchOf(`/Description="unrelated"`)), "")
			equalJSON(t, a.property(c.typeName, id, c.sibling), c.updated)
		})
	}
}
