package clientlog

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ccpatch/ccpatch/codes"
)

const (
	templateType, groupType = "AWS::EC2::LaunchTemplate", "AWS::AutoScaling::AutoScalingGroup"

	noImage     = "noSuchPath in source, path provided: //Data/ImageId"
	noType      = "noSuchPath in source, path provided: //Data/InstanceType"
	unformed    = "You must use a valid fully-formed launch template. No such version"
	refusedWith = "operation error CloudControl: UpdateResource, https response error StatusCode: 400, RequestID: %s, api error ValidationException: %s"
)

func updateOf(typeName, identifier, path string) string {
	return fmt.Sprintf(`{"Identifier":%q,"PatchDocument":%q,"TypeName":%q}`, identifier, `[{"op":"remove","path":"`+path+`"}]`, typeName)
}

func event(typeName, identifier, status, message string) string {
	return fmt.Sprintf(`{"ProgressEvent":{"Identifier":%q,"Operation":"UPDATE","OperationStatus":%q,"StatusMessage":%q,"TypeName":%q}}`, identifier, status, message, typeName)
}

// traffic is a request or a response as Terraform logs it.
func traffic(call, body string) string {
	return "2025-01-01T00:00:00.000Z [DEBUG] provider: HTTP: rpc.method=UpdateResource\n  http.body=\n  | " + body + "\n   tf_req_id=" + call + "\n"
}

func refusal(message string) string {
	return fmt.Sprintf(`{"__type":"ValidationException","Message":%q}`, message)
}

// framed is an error as Terraform prints it, wrapped in the middle.
func framed(address, message string) string {
	return "╷\n│ Error: AWS SDK Go Service Operation Unsuccessful\n│ \n│   with " + address + ",\n│   on main.tf line 1:\n│ \n│ " +
		strings.ReplaceAll(message, " path ", " path\n│ ") + "\n╵\n"
}

func botocore(text string) string {
	return "2025-01-01 00:00:00,000 - MainThread - botocore.endpoint - DEBUG - " + text + "\n"
}

func TestEachErrorGoesToItsResourceOnce(t *testing.T) {
	a, b := updateOf(templateType, "lt-a", "/Data/ImageId"), updateOf(templateType, "lt-b", "/Data/InstanceType")
	for name, c := range map[string]struct {
		log  []string
		want []string
	}{
		"parallel updates, each error logged three times": {
			[]string{
				traffic("1", a), traffic("2", b), traffic("3", updateOf(groupType, "web", "/A")), traffic("4", updateOf(groupType, "api", "/A")),
				traffic("2", refusal(noType)), traffic("1", refusal(noImage)),
				traffic("4", event(groupType, "api", "SUCCESS", "")), traffic("3", event(groupType, "web", "FAILED", unformed)),
				"2025-01-01T00:00:01.000Z [DEBUG] provider: request failed with ValidationException: " + noImage + ": tf_req_id=1\n",
				"2025-01-01T00:00:01.000Z [ERROR] provider: diagnostic_detail=\"" + fmt.Sprintf(refusedWith, "request-1", noImage) + "\" tf_req_id=1\n",
				framed("awscc_ec2_launch_template.a", fmt.Sprintf(refusedWith, "request-1", noImage)),
				framed(`module.m["x y"].awscc_ec2_launch_template.b[0]`, fmt.Sprintf(refusedWith, "request-1", noType)),
				framed("awscc_autoscaling_auto_scaling_group.web", "waiter state transitioned to FAILED. StatusMessage: "+unformed),
			},
			[]string{
				"lt-a awscc_ec2_launch_template.a failed no-such-path/Data/ImageId",
				`lt-b module.m["x y"].awscc_ec2_launch_template.b[0] failed no-such-path/Data/InstanceType`,
				"web awscc_autoscaling_auto_scaling_group.web failed cannot-launch", "api succeeded",
			},
		},
		"one error for two resources": {
			[]string{
				traffic("1", a), traffic("2", updateOf(templateType, "lt-c", "/Data/ImageId")), traffic("1", refusal(noImage)), traffic("2", refusal(noImage)),
				framed("awscc_ec2_launch_template.a", noImage), framed("awscc_ec2_launch_template.c", noImage),
			},
			[]string{"lt-a failed no-such-path/Data/ImageId", "lt-c failed no-such-path/Data/ImageId"},
		},
		"only the output": {
			[]string{framed("awscc_ec2_launch_template.a", noImage), framed("awscc_ec2_launch_template.c", noImage)},
			[]string{"awscc_ec2_launch_template.a failed no-such-path/Data/ImageId", "awscc_ec2_launch_template.c failed no-such-path/Data/ImageId"},
		},
		"Pulumi's output": {
			[]string{
				"Diagnostics:\n  aws-native:ec2:LaunchTemplate (a):\n    error: " + noImage + "\n\n",
				"  aws-native:autoscaling:AutoScalingGroup (web):\n    error: operation UPDATE failed with \"InvalidRequest\": " + unformed + "\n",
			},
			[]string{"aws-native:ec2:LaunchTemplate (a) failed no-such-path/Data/ImageId", "aws-native:autoscaling:AutoScalingGroup (web) failed cannot-launch"},
		},
		"two runs of the aws CLI": {
			[]string{
				botocore("{'body': b'" + strings.ReplaceAll(a, `\`, `\\`) + "'}"), botocore("Response body:\nb'" + refusal(noImage) + "'"),
				"An error occurred (ValidationException) when calling the UpdateResource operation: " + noImage + "\n",
				botocore("{'body': b'" + strings.ReplaceAll(b, `\`, `\\`) + "'}"), botocore("Response body:\nb'" + refusal(noImage) + "'"),
			},
			[]string{"lt-a failed no-such-path/Data/ImageId", "lt-b failed no-such-path/Data/ImageId"},
		},
		"an error that names only a path": {
			[]string{traffic("1", a), traffic("2", b), "[ERROR] " + noImage + "\n", "[ERROR] " + unformed + "\n"},
			[]string{"lt-a failed no-such-path/Data/ImageId", "lt-b not-shown", "failed cannot-launch"},
		},
		"an error of a resource that is being created": {
			[]string{traffic("1", a), traffic("2", refusal(unformed))}, []string{"lt-a not-shown", "failed cannot-launch"},
		},
		"each request with its response on one line": {
			[]string{
				`{"request":` + a + `,"response":` + refusal(noType) + "}\n", fmt.Sprintf(`{"body":%q,"response":%q}`+"\n", b, refusal(noType)),
				`{"request":` + updateOf(groupType, "web", "/Exception: "+noImage) + `,"response":` + event(groupType, "web", "SUCCESS", "") + "}\n",
			},
			[]string{"lt-a failed no-such-path/Data/InstanceType", "lt-b failed no-such-path/Data/InstanceType", "web succeeded"},
		},
		"a request pasted above its error": {[]string{a, "\nValidationException: " + noImage}, []string{"lt-a failed no-such-path/Data/ImageId"}},
		"an unknown error":                 {[]string{traffic("1", a), traffic("1", event(templateType, "lt-a", "FAILED", "no idea"))}, []string{"lt-a failed unknown-error"}},
		"a retry that works": {
			[]string{traffic("1", a), traffic("1", `{"__type":"ConcurrentOperationException"}`), traffic("1", a), traffic("1", event(templateType, "lt-a", "SUCCESS", ""))},
			[]string{"lt-a succeeded"},
		},
		"a resource that holds an error's words": {
			[]string{traffic("1", a), traffic("1", `{"ResourceDescription":{"Properties":"Exception: `+noImage+`"}}`)}, []string{"lt-a not-shown"},
		},
	} {
		var got []string
		for _, entry := range Read([]byte(strings.Join(c.log, ""))) {
			words := []string{entry.Identifier, entry.Address, string(entry.Outcome)}
			for _, finding := range entry.Errors(nil) {
				if finding.Code != codes.KnownRefusal {
					words = append(words, finding.Code+finding.Path)
				}
			}
			got = append(got, strings.Join(strings.Fields(strings.Join(words, " ")), " "))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

// BenchmarkFailures reads logs in which every update fails, and each error is repeated as Terraform does.
func BenchmarkFailures(b *testing.B) {
	fields := "\n   " + strings.Repeat("http.request.header.name=value ", 40) + "\n"
	for _, updates := range []int{100, 1000} {
		var log strings.Builder
		for i := range updates {
			call, message := fmt.Sprint("call-", i), fmt.Sprintf(refusedWith, fmt.Sprint("request-", i), noImage)
			log.WriteString(traffic(call, updateOf(templateType, fmt.Sprint("lt-", i), "/Data/ImageId")) + fields)
			log.WriteString(strings.Repeat(traffic(call, event(templateType, "lt", "IN_PROGRESS", ""))+fields, 3))
			log.WriteString(traffic(call, refusal(noImage)) + fields + "[ERROR] " + message + " tf_req_id=" + call + fields)
			log.WriteString(framed(fmt.Sprint("awscc_ec2_launch_template.a", i), message))
		}
		b.Run(fmt.Sprint(updates), func(b *testing.B) {
			text := []byte(log.String())
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if entries := Read(text); len(entries) != updates || entries[0].Outcome != Failed {
					b.Fatalf("%d entries", len(entries))
				}
			}
		})
	}
}

func TestALogOnOneLineIsNotCopiedForEachRequest(t *testing.T) {
	const updates = 500
	var log strings.Builder
	for i := range updates {
		log.WriteString(updateOf(templateType, fmt.Sprint("lt-", i), "/A") + ",")
	}
	entries, held := Read([]byte(log.String())), 0
	for _, entry := range entries {
		held += len(entry.Record)
	}
	if len(entries) != updates || held > 3*log.Len() {
		t.Errorf("%d entries hold %d bytes of a log of %d", len(entries), held, log.Len())
	}
}
