package live_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
)

func TestAHooksFailureIsShown(t *testing.T) {
	const hooks = `[{"HookTypeName":"Shop::Rules::Tags","HookStatus":"HOOK_COMPLETE_SUCCEEDED","HookStatusMessage":"fine"},
		{"HookTypeName":"Shop::Rules::Strength","HookStatus":"HOOK_COMPLETE_FAILED","HookStatusMessage":"hunter2 is too short"}]`
	for _, status := range []string{"FAILED", "SUCCESS"} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.Header.Get("X-Amz-Target"), ".UpdateResource") {
				_, _ = io.WriteString(w, `{"ProgressEvent":{"RequestToken":"t","OperationStatus":"IN_PROGRESS"}}`)
				return
			}
			fmt.Fprintf(w, `{"ProgressEvent":{"RequestToken":"t","OperationStatus":%q},"HooksProgressEvent":%s}`, status, hooks)
		}))
		defer server.Close()
		client := live.New(aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.NewStaticCredentialsProvider("test", "test", "")}, nil, nil)
		var shown string
		client.Progress = func(message string) { shown += message }
		redact := strings.NewReplacer("hunter2", "#").Replace
		_, err := client.Send(t.Context(), live.Resource{Type: "A::B::C", Identifier: "a"}, ccpatch.Patch{{Op: "remove", Path: "/A"}}, redact)
		shown += fmt.Sprint(err)
		if (err != nil) != (status == "FAILED") || !strings.Contains(shown, "The hook Shop::Rules::Strength failed: # is too short.") || strings.Contains(shown, "fine") {
			t.Errorf("%s: %s", status, shown)
		}
	}
}
