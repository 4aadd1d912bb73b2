package clientlog

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func TestAnUnknownErrorIsExplainedByTheTypesRules(t *testing.T) {
	rules, err := ccpatch.ParseRules([]byte(`{"version":1,"rules":[
		{"kind":"refused","source":"test","at":{"A::B::C":["/SpareCount"]}},
		{"kind":"exclusive","source":"test","members":["Host","Address"],"at":{"A::B::C":["/Target"]}}]}`))
	if err != nil {
		t.Fatal(err)
	}
	s, err := ccpatch.ParseSchema([]byte(`{"typeName":"A::B::C","properties":{"SpareCount":{},"Target":{"properties":{"Host":{},"Address":{}}}}}`), rules)
	if err != nil {
		t.Fatal(err)
	}
	for message, want := range map[string]string{
		"A spare count cannot be given for this tier":                      "/SpareCount",
		"Give either host or address":                                      "/Target",
		"The host cannot be reached":                                       "",
		"Scaling the spare count took too long":                            "",
		event("A::B::C", "spare-count", "FAILED", "The tier is invalid"):   "",
		event("A::B::C", "id", "FAILED", "spareCount is not allowed here"): "/SpareCount",
	} {
		var got []string
		for _, finding := range Read([]byte(message))[0].Errors(s) {
			got = append(got, finding.Path)
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%s: got %q, want %q", message, got, want)
		}
	}
}
