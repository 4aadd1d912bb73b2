package clientlog

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
)

const sentPatch = `[{"op":"add","path":"/Script","value":"echo \"it's <C:\\dir>\"\n"}]`

func body(identifier string) string {
	return fmt.Sprintf(`{"ClientToken":"t","Identifier":%q,"PatchDocument":%q,"TypeName":"A::B::C"}`, identifier, sentPatch)
}

func TestRequests(t *testing.T) {
	asJSON, _ := json.Marshal(body("id"))
	var indented bytes.Buffer
	if err := json.Indent(&indented, []byte(body("id")), "", "  "); err != nil {
		t.Fatal(err)
	}
	for name, record := range map[string]string{
		"Terraform, on a line of its own": "[DEBUG] provider.client: HTTP Request Sent:\r\n  http.request.body=\r\n  | " + body("id") + "\r\n   http.method=POST",
		"Terraform, quoted":               "[DEBUG] provider.client: http.request.body=" + strconv.Quote(body("id")) + " http.method=POST",
		"Terraform, as JSON":              `{"@level":"debug","@module":"provider.client","http.request.body":` + string(asJSON) + `}`,
		"the aws CLI":                     "2025-01-01 00:00:00,000 - MainThread - provider.client - DEBUG - with params: {'body': b'" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(body("id")) + "', 'url': '/'}",
		"a request file":                  "[INFO] provider.client " + indented.String(),
	} {
		// The second record is a retry.
		requests := Read([]byte("[INFO] other.client names PatchDocument\n" + record + "\n" + record))
		if len(requests) != 1 {
			t.Errorf("%s: found %v", name, requests)
			continue
		}
		r := requests[0]
		if r.PatchDocument != sentPatch || r.TypeName != "A::B::C" || r.Identifier != "id" || r.Damaged || r.Line < 2 {
			t.Errorf("%s: found %+v", name, r)
		}
		if !strings.Contains(r.Record, "provider.client") || strings.Contains(r.Record, "other.client") {
			t.Errorf("%s: the context is %q", name, r.Record)
		}
	}
}

func TestDamagedRequests(t *testing.T) {
	for _, log := range []string{
		"  | " + body("id")[:80] + "\n  | [truncated...]",
		strings.Replace(body("id"), "echo", "abcd"+strings.Repeat("*", 32)+"wxyz", 1),
	} {
		requests := Read([]byte(log + "\n" + body("next")))
		if len(requests) != 2 || !requests[0].Damaged || requests[1].Damaged || requests[1].Identifier != "next" {
			t.Errorf("found %+v in %s", requests, log)
		}
	}
}

func TestRegion(t *testing.T) {
	scope := func(region string) string {
		return "Credential=k/20250101/" + region + "/cloudcontrolapi/aws4_request, "
	}
	for log, want := range map[string]string{
		scope("us-gov-west-1") + scope("us-gov-west-1"): "us-gov-west-1",
		scope("eu-west-1") + scope("eu-west-2"):         "",
		scope("example.com"):                            "",
	} {
		if got := Region([]byte(log)); got != want {
			t.Errorf("Region(%s) = %q, want %q", log, got, want)
		}
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"│ [REPLACE Operation] noSuchPath in source, path\n│ provided: //Data/Type\n╵":                                              "no-such-path /Data/Type",
		`{"Message":"[REPLACE Operation] noSuchPath in source, path provided : //Tags"}`:                                            "no-such-path /Tags",
		"writeOnlyProperties [/SecretString] can only be updated using 'add' operation":                                             "no-such-path /SecretString",
		"createOnlyProperties [/properties/A, /properties/B] cannot be updated":                                                     "create-only /A,create-only /B",
		"readOnlyProperties [/properties/Code/Arn] cannot be updated":                                                               "read-only /Code/Arn",
		"Model validation failed (#: required key [Data] not found\n#/Login: required key [Password] not found)":                    "invalid /Data,invalid /Login/Password",
		"Model validation failed (#/DelaySeconds: expected type: Integer, found: String)":                                           "invalid /DelaySeconds",
		"Valid requests must contain either launchTemplateId or LaunchTemplateName":                                                 "exclusive ",
		"To describe the launch template data for all your launch templates, for ‘--versions’ specify":                              "exclusive ",
		"CloudFormation does not support using $Latest or $Default for LaunchTemplate version.":                                     "forbidden ",
		"User: arn:aws:sts::1:assumed-role/ci/x is not authorized to perform: iam:PassRole on resource":                             "pass-role ",
		"You must use a valid fully-formed launch template. The request must contain the parameter ImageId":                         "cannot-launch ",
		"You are not authorized to use launch template: lt-1":                                                                       "pass-role ",
		"The parameter iops is not supported for gp2 volumes.":                                                                      "exclusive /Iops",
		"Please do not set Max Capacity if using Worker Type and Number of Workers.":                                                "exclusive /MaxCapacity",
		"2025-01-01T00:00:00.0Z \x1b[31m│\x1b[0m noSuchPath in source,\n2025-01-01T00:00:00.1Z \x1b[31m│\x1b[0m path provided: //A": "no-such-path /A",
		`"permissions": ["iam:PassRole"]`:                                                                                           "unknown-error ",
		`a schema with "writeOnlyProperties": ["/properties/A"] and "$ref": "#/definitions/B" is no error`:                          "unknown-error ",
		"│ Error: x │ │ [REPLACE Operation] noSuchPath in source, │ path provided: │ //Data/Type ╵":                                 "no-such-path /Data/Type",
		"10:11 STDERR [a] tofu: │ Error: noSuchPath in source, path\n10:11 STDERR [a] tofu: │ provided: //A":                        "no-such-path /A",
		"Error: waiting for Cloud Control API (A::B::C) Resource () create: Throttling":                                             "throttled ",
		"not authorized to perform: s3:PutBucketPolicy because public policies are blocked by the BlockPublicPolicy setting":        "forbidden ",
		"│ Waiter transitioned to FAILED. StatusMessage: Rate\n│ exceeded":                                                          "throttled ",
		"StatusMessage: User: x is not authorized to perform: sqs:TagQueue. ErrorCode: InvalidRequest":                              "access-denied ",
		"Model validation failed (#/Mode: FAST is not a valid enum value)":                                                          "invalid /Mode",
		"Error: updating Cloud Control API (A::B::C) Resource (x): api error ThrottlingException":                                   "throttled ,state-ahead ",
	} {
		var got []string
		for _, finding := range Read([]byte(text))[0].Errors(nil) {
			got = append(got, finding.Code+" "+finding.Path)
		}
		if strings.Join(got, ",") != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzLogs(f *testing.F) {
	f.Add([]byte("b'" + body("id")))
	f.Add([]byte("\n\n " + strconv.Quote(body("id")) + "noSuchPath in source, path provided: //A"))
	f.Fuzz(func(t *testing.T, log []byte) {
		for _, entry := range Read(log) {
			if !entry.HasRequest() && entry.Outcome != Failed {
				t.Errorf("found neither a request nor a failure: %+v", entry)
			}
			entry.Errors(nil)
		}
	})
}

func BenchmarkLog(b *testing.B) {
	line := "2025-01-01T00:00:00.000Z [DEBUG] provider: HTTP Response Received: go#1.25 " + strings.Repeat("key=value ", 40) + "\n"
	log := []byte(strings.Repeat(line, 20_000) + body("id") + "\n[ERROR] noSuchPath in source, path provided: //A")
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if entries := Read(log); len(entries) != 1 || len(entries[0].Errors(nil)) != 1 {
			b.Fatal("the request or the error was missed")
		}
	}
}
