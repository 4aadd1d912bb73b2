package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/testenv"
)

func TestExplainFetchesARequest(t *testing.T) {
	const event = `{"ProgressEvent":{"TypeName":"AWS::SQS::Queue","Identifier":"jobs","Operation":"UPDATE",`
	for name, c := range map[string]struct {
		answer, says string
		status       int
	}{
		"denied": {
			event + `"OperationStatus":"FAILED","ErrorCode":"AccessDenied","StatusMessage":"x is not authorized to perform: sqs:TagQueue for https://u:SENTINEL@host.invalid"}}`,
			"Allow sqs:TagQueue.", 2,
		},
		"stopped by a hook": {
			event + `"OperationStatus":"FAILED","StatusMessage":"The following hook(s) failed"},
				"HooksProgressEvent":[{"HookTypeName":"My::Own::Hook","HookStatus":"HOOK_COMPLETE_FAILED","HookStatusMessage":"Encrypt it"}]}`,
			"The hook My::Own::Hook failed: Encrypt it.", 2,
		},
		"cancelled": {event + `"OperationStatus":"CANCEL_COMPLETE"}}`, "[cancelled]", 2},
		"succeeded": {event + `"OperationStatus":"SUCCESS"}}`, "has the status SUCCESS", 0},
		"running":   {event + `"OperationStatus":"IN_PROGRESS"}}`, "has not ended", 1},
		"expired":   {`{"__type":"RequestTokenNotFoundException"}`, "seven days", 1},
	} {
		t.Run(name, func(t *testing.T) {
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
				if !strings.HasPrefix(c.answer, event) {
					w.WriteHeader(http.StatusNotFound)
				}
				_, _ = fmt.Fprint(w, c.answer)
			}))
			defer server.Close()
			testenv.Isolate(t, server.URL)
			var output bytes.Buffer
			status := Run(t.Context(), []string{"explain", "--request-token", "token"}, nil, &output, &output)
			if status != c.status || !strings.Contains(output.String(), c.says) || strings.Contains(output.String(), "SENTINEL") {
				t.Errorf("the exit status is %d, want %d and %q:\n%s", status, c.status, c.says, &output)
			}
		})
	}
}
