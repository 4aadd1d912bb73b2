package live

import (
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

func TestADerivedValueIsReadBack(t *testing.T) {
	s, err := ccpatch.ParseSchema([]byte(`{"typeName": "AWS::EC2::TransitGateway", "writeOnlyProperties": ["/properties/EncryptionSupport"],
		"properties": {"EncryptionSupport": {"type": "string"}, "EncryptionSupportState": {"type": "string"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	plan, err := ccpatch.PlanUpdate(s, ccpatch.Request{Live: []byte(`{"EncryptionSupportState": "disabled"}`), Desired: []byte(`{"EncryptionSupport": "enable"}`)})
	if err != nil {
		t.Fatal(err)
	}
	for after, want := range map[string]int{`{"EncryptionSupportState": "enabled"}`: 0, `{}`: 1} {
		read, _ := document.ParseString(after)
		if got := unconfirmed(patch.Of(plan), &compare.Resource{Schema: patch.Of(plan).Schema, Live: read}); len(got) != want {
			t.Errorf("%s: got %v, want %d findings", after, got, want)
		}
	}
}
