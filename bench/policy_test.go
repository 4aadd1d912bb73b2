package bench

import (
	"encoding/json"
	"fmt"
	"testing"

	awspolicy "github.com/hashicorp/awspolicyequivalence"
	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
)

// TestPoliciesCompareAsHashiCorpsLibraryDoes holds the planner's comparison of IAM
// policies to the library that the Terraform providers use, which links the AWS SDK.
func TestPoliciesCompareAsHashiCorpsLibraryDoes(t *testing.T) {
	schema, err := ccpatch.ParseSchema([]byte(`{"typeName":"Test::Iam::Policy","properties":{"Policy":{"type":["string","object"]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	// Each row holds spellings of one meaning.
	meanings := map[string][][]string{
		"Effect":    {{`"Allow"`}, {`"Deny"`}},
		"Action":    {{`"s3:GetObject"`, `["s3:GetObject"]`}, {`["s3:GetObject","s3:PutObject"]`, `["s3:PutObject","s3:GetObject"]`}},
		"Resource":  {{`"*"`, `["*"]`}, {`"arn:aws:s3:::a"`}, {`"arn:aws:s3:::A"`}},
		"Principal": {{`{"AWS":"123456789012"}`, `{"AWS":["arn:aws:iam::123456789012:root"]}`}, {`{"AWS":"210987654321"}`}, {`{"Service":"ec2.amazonaws.com"}`}},
		"Condition": {{`{"Bool":{"aws:SecureTransport":false}}`, `{"Bool":{"aws:SecureTransport":["false"]}}`}, {`{"Bool":{"aws:SecureTransport":"true"}}`}},
	}
	verdicts := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		var statements [2]string
		for _, key := range []string{"Effect", "Action", "Resource", "Principal", "Condition"} {
			row := rapid.SampledFrom(meanings[key]).Draw(t, key)
			for i := range statements {
				statements[i] += fmt.Sprintf(`,%q:%s`, key, rapid.SampledFrom(row).Draw(t, key))
				if rapid.IntRange(0, 3).Draw(t, "differ") == 3 {
					row = rapid.SampledFrom(meanings[key]).Draw(t, key)
				}
			}
		}
		const other = `{"Sid":"b","Effect":"Deny","Action":"*","Resource":"*"}`
		live := `{"Version":"2012-10-17","Statement":[{"Sid":"a"` + statements[0] + `},` + other + `]}`
		desired := `{"Version":"2012-10-17","Statement":[` + other + `,{"Sid":"a"` + statements[1] + `}]}`
		want, err := awspolicy.PoliciesAreEquivalent(live, desired)
		if err != nil {
			t.Fatal(err)
		}
		plan, err := ccpatch.PlanUpdate(schema, ccpatch.Request{Live: json.RawMessage(`{"Policy":` + live + `}`), Desired: json.RawMessage(`{"Policy":` + desired + `}`)})
		if verdicts[want]++; err != nil || (plan.Action == ccpatch.ActionNone) != want {
			t.Fatalf("%s\n%s\nequivalent: %v, but got %v, %v", live, desired, want, plan, err)
		}
	})
	if verdicts[true] == 0 || verdicts[false] == 0 {
		t.Errorf("the cases were all of one kind: %v", verdicts)
	}
}
