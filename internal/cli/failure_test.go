package cli

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// runAgainst runs a command whose every AWS call goes to a handler, and wants it to fail.
func runAgainst(ctx context.Context, t *testing.T, handler http.HandlerFunc, stdin io.Reader, args ...string) (stderr, endpoint string) {
	t.Helper()
	server := httptest.NewServer(handler)
	defer server.Close()
	defer server.CloseClientConnections()
	testenv.Isolate(t, server.URL)
	t.Setenv(cacheDirVariable, "")
	var out, log bytes.Buffer
	if status := Run(ctx, args, stdin, &out, &log); status != int(exitError) {
		t.Errorf("%v: exit status %d\n%s%s", args, status, &out, &log)
	}
	return out.String() + log.String(), server.URL
}

func neverAnswer(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

func commandsThatCallAWS(t *testing.T) [][]string {
	desired := filepath.Join(t.TempDir(), "queue.json")
	if err := os.WriteFile(desired, []byte(`{"DelaySeconds":1}`), 0o600); err != nil {
		t.Fatal(err)
	}
	return [][]string{
		{"plan", launchtemplate.TemplateType, "web", "--set", "LaunchTemplateData.KeyName=k"},
		{"apply", "AWS::SQS::Queue", "jobs", "--set", "DelaySeconds=1", "--yes"},
		{"get", "AWS::SQS::Queue", "jobs"}, {"schema", "AWS::SQS::Queue"}, {"refs", "web"}, {"versions", "web"},
		{"list", launchtemplate.TemplateType}, {"plan", "AWS::SQS::Queue", "a", "b", "--set", "DelaySeconds=1"},
		{"rollback", "web", "--to", "1", "--yes"}, {"drift", "AWS::SQS::Queue", "jobs", "--desired", desired},
	}
}

func TestTimeoutEndsEveryCommand(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	readers := [][]string{{"plan", "--batch", "-"}, {"check", "-"}, {"drift", "-"}, {"explain", "--log", "-"}}
	for _, args := range slices.Concat(commandsThatCallAWS(t), readers) {
		if output, _ := runAgainst(t.Context(), t, neverAnswer, silent, append(args, "--timeout", "50ms")...); !strings.Contains(output, "--timeout of 50ms") {
			t.Errorf("%v: %s", args, output)
		}
	}
}

func TestAnInterruptEndsAWaitForStandardInput(t *testing.T) {
	silent, writer := io.Pipe()
	defer writer.Close()
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = writer.Write([]byte("{"))
		interrupt()
	}()
	if output, _ := runAgainst(ctx, t, neverAnswer, silent, "check", "-"); output != "cc-patch: standard input: interrupted\n" {
		t.Errorf("got %q", output)
	}
}

func TestAWebPageNamesTheEndpoint(t *testing.T) {
	page := func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "<!DOCTYPE html><html>Sign in</html>")
	}
	for _, args := range commandsThatCallAWS(t) {
		if output, endpoint := runAgainst(t.Context(), t, page, nil, args...); !strings.Contains(output, endpoint+" answered with a web page") {
			t.Errorf("%v: %s", args, output)
		}
	}
}

func TestExpiredCredentialsSaySo(t *testing.T) {
	refuse := func(w http.ResponseWriter, r *http.Request) {
		body := `<ErrorResponse><Error><Code>ExpiredToken</Code></Error></ErrorResponse>`
		if r.Header.Get("X-Amz-Target") != "" {
			body = `{"__type":"ExpiredTokenException"}`
		} else if strings.Contains(r.Header.Get("Authorization"), "/ec2/") {
			body = `<Response><Errors><Error><Code>RequestExpired</Code></Error></Errors></Response>`
		}
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, body)
	}
	t.Setenv("HOME", t.TempDir())
	for _, args := range commandsThatCallAWS(t)[:4] {
		if output, _ := runAgainst(t.Context(), t, refuse, nil, args...); !strings.Contains(output, "credentials have expired") || strings.Contains(output, "--schemas") {
			t.Errorf("%v: %s", args, output)
		}
	}
}

func TestTypeSuggestions(t *testing.T) {
	names := slices.Compact(slices.Sorted(slices.Values(knownTypeNames())))
	for typed, want := range map[string]string{
		"LaunchTemplate": launchtemplate.TemplateType, "aws_launch_template": launchtemplate.TemplateType, "launch-templates": launchtemplate.TemplateType,
		"awscc_ec2_launch_template": launchtemplate.TemplateType, "aws-native:ec2:LaunchTemplate": launchtemplate.TemplateType,
		"EC2::LaunchTemplate": launchtemplate.TemplateType, "AWS::EC2::LaunchTemplte": launchtemplate.TemplateType,
		"aws_autoscaling_group": launchtemplate.GroupType, "aws_eks_node_group": "AWS::EKS::Nodegroup", "aws_s3_bucket": "AWS::S3::Bucket",
		"aws_db_instance": "AWS::RDS::DBInstance", "aws_kinesis_firehose_delivery_stream": "AWS::KinesisFirehose::DeliveryStream", "zzzzzzzzzzzz": "",
	} {
		if got := strings.Join(suggestTypes(typed, names), " "); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}
