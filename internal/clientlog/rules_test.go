package clientlog

import (
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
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
		findings := Read([]byte(message))[0].Errors(s)
		for _, finding := range findings {
			if finding.Severity == ccpatch.SeverityWarning {
				got = append(got, finding.Path)
			}
		}
		listsBothRules := len(findings) == 3
		if strings.Join(got, ",") != want || (findings[0].Code == codes.UnknownError) != (want == "") || listsBothRules != (want == "") {
			t.Errorf("%s: got %v, want %q as the likely cause", message, findings, want)
		}
	}
}

func TestTheServiceInAnErrorPicksTheRules(t *testing.T) {
	const message = "Max allocated storage must be greater than the storage size (Service: Rds, Status Code: 400)"
	if findings := Read([]byte(message))[0].Errors(nil); slices.ContainsFunc(findings, func(f ccpatch.Finding) bool { return f.Path != "/MaxAllocatedStorage" }) {
		t.Error(findings)
	}
}

func TestEveryErrorCodeIsKnown(t *testing.T) {
	names := strings.Fields(`AlreadyExists ClientTokenConflict ConcurrentModification ConcurrentOperation HandlerFailure HandlerInternalFailure InvalidCredentials
		NetworkFailure NotStabilized NotUpdatable PrivateType RequestTokenNotFound ResourceConflict ResourceNotFound ServiceInternalError ServiceLimitExceeded
		Throttling TypeNotFound AccessDenied ExpiredToken GeneralService InvalidRequest Validation UnsupportedAction`)
	var messages []string
	for _, name := range names {
		messages = append(messages, "An error occurred ("+name+"Exception) when calling the UpdateResource operation: no")
	}
	for _, code := range types.HandlerErrorCode("").Values() {
		messages = append(messages, "│ waiter state transitioned to FAILED. StatusMessage: no. ErrorCode:\n│ "+string(code))
	}
	for _, message := range messages {
		// Some codes only say who refused, which is then all that is added.
		if got := Read([]byte(message))[0].Errors(nil)[0]; got.Message == unknownError("").Message {
			t.Errorf("%s: got %v", message, got)
		}
	}
}

func TestExecIsOfferedOnlyWhereItCures(t *testing.T) {
	const source = `{"typeName":"A::B::C","required":["Domain","Data","Name"],
		"properties":{"Domain":{},"Data":{},"Name":{},"Source":{},"Arn":{}},"readOnlyProperties":["/properties/Arn"],
		"writeOnlyProperties":["/properties/Domain","/properties/Data","/properties/Source"],
		"createOnlyProperties":["/properties/Domain","/properties/Name","/properties/Source"]}`
	s, err := ccpatch.ParseSchema([]byte(source))
	if err != nil {
		t.Fatal(err)
	}
	updatable, err := ccpatch.ParseSchema([]byte(strings.Replace(source, `"required":["Domain",`, `"required":[`, 1)))
	if err != nil {
		t.Fatal(err)
	}
	offers := func(message string, s *ccpatch.Schema) bool {
		return strings.Contains(Read([]byte(message))[0].Errors(s)[0].Fix, "cc-patch exec")
	}
	for message, want := range map[string]bool{
		"#: required key [Name] not found": false, "createOnlyProperties [/properties/Name]": false, "readOnlyProperties [/properties/Arn]": false,
		"#: required key [Data] not found": true, "createOnlyProperties [/properties/Source]": true,
		"noSuchPath in source, path provided: //Data/Size": true, "noSuchPath in source, path provided: //Dota": false,
	} {
		if offers(message, updatable) != want || offers(message, s) {
			t.Errorf("%s: exec is offered %t, and %t for a type that no patch can update", message, offers(message, updatable), offers(message, s))
		}
	}
	for _, message := range []string{"#: required key [Domain] not found", "createOnlyProperties [/properties/Domain]"} {
		if offers(message, s) || offers(message, nil) {
			t.Errorf("%s: exec is offered", message)
		}
	}
}
