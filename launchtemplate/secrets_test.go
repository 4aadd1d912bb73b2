package launchtemplate_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// applyWithRefusedTag writes a tag that EC2 refuses with a code, in a message that quotes the tag's secret.
func applyWithRefusedTag(t *testing.T, code string) (progress string, _ error) {
	t.Helper()
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !bytes.Contains(body, []byte("Action=CreateTags")) {
			box.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `<Response><Errors><Error><Code>`+code+`</Code><Message>'opensesame' is not allowed</Message></Error></Errors></Response>`)
	}))
	defer server.Close()
	testenv.Isolate(t, server.URL)
	cfg := aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}
	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
	client.Progress = func(message string) { progress += message + "\n" }
	launchtemplate.Register(client, cfg).Lenient = true
	edit := ccpatch.Edit{Path: "TagSpecifications.0.Tags.db", Value: "postgres://app:opensesame@db/orders"}
	planned, err := client.Plan(t.Context(), live.Resource{Type: launchtemplate.TemplateType, Identifier: "web"}, ccpatch.Request{Edits: []ccpatch.Edit{edit}})
	if err != nil {
		t.Fatal(err)
	}
	_, err = client.Apply(t.Context(), planned)
	return progress, err
}

func TestALineOfProgressQuotesNoSecret(t *testing.T) {
	progress, _ := applyWithRefusedTag(t, "UnauthorizedOperation")
	if strings.Contains(progress, "opensesame") || !strings.Contains(progress, "'"+ccpatch.Masked+"' is not allowed") {
		t.Errorf("got %s", progress)
	}
}

func TestAnErrorFromEC2QuotesNoSecret(t *testing.T) {
	_, err := applyWithRefusedTag(t, "InvalidParameterValue")
	if err == nil || !strings.Contains(err.Error(), "'"+ccpatch.Masked+"' is not allowed") {
		t.Errorf("got %v", err)
	}
}
