package cli

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

// serveRegions starts an account whose example resources are in eu-west-1 alone, and returns that region.
func serveRegions(t *testing.T) *sandbox.Sandbox {
	t.Helper()
	europe, europeErr := sandbox.New(sandbox.Options{Example: true, Region: "eu-west-1"})
	elsewhere, err := sandbox.New(sandbox.Options{})
	if europeErr != nil || err != nil {
		t.Fatal(europeErr, err)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-west-1/") {
			europe.ServeHTTP(w, r)
		} else {
			elsewhere.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	testenv.Isolate(t, server.URL)
	t.Setenv(cacheDirVariable, "")
	return europe
}

func TestAGateNeverPassesBlind(t *testing.T) {
	const ours, theirs = `"account_id":"123456789012","region":"eu-west-1"`, `"account_id":"999999999999","region":"eu-west-1"`
	group := func(identity, maxSize string) string {
		return fmt.Sprintf(`{"address":"a.b","mode":"managed","type":"awscc_autoscaling_auto_scaling_group","identity":{%s},"values":{"id":"web","max_size":%q}}`, identity, maxSize)
	}
	const template = `{"address":"a.c","mode":"managed","type":"awscc_ec2_launch_template","values":{"id":"` + sandbox.ExampleWebID + `","launch_template_name":"web"}}`
	state := func(resources ...string) string {
		return `{"format_version":"1.0","values":{"root_module":{"resources":[` + strings.Join(resources, ",") + `]}}}`
	}
	plan := func(resourceType, identity string) string {
		return fmt.Sprintf(`{"format_version":"1.2","planned_values":{},"resource_changes":[{"address":"a.b","mode":"managed","type":%q,"change":{
			"actions":["update"],"before_identity":{%s},"before":{"id":"web","max_size":"4"},"after":{"id":"web","max_size":"5"}}}]}`, resourceType, identity)
	}
	const groupType = "awscc_autoscaling_auto_scaling_group"
	for name, c := range map[string]struct {
		command, input, denied string
		hasNoRegion            bool
		status                 int
		says                   string
	}{
		"drift in the state's region":      {command: "drift -", input: state(group(ours, "99")), status: 2, says: "1 drifted"},
		"with no region of its own":        {command: "drift -", input: state(group(ours, "99")), hasNoRegion: true, status: 2, says: "1 drifted"},
		"beside a resource of that region": {command: "drift -", input: state(template, group(ours, "99")), status: 2, says: "0 deleted, 1 not fully checked, 0 failed"},
		"in no known region":               {command: "drift -", input: state(template), hasNoRegion: true, status: 1, says: "no AWS region is set"},
		"in a region that is none":         {command: "drift -", input: state(group(`"region":"host.invalid/"`, "4")), status: 1, says: "not the name of an AWS region"},
		"all in another account":           {command: "drift -", input: state(group(theirs, "4")), status: 1, says: "nothing in standard input was compared"},
		"with everything ignored":          {command: "drift - --ignore MaxSize", input: state(group(ours, "99")), status: 1, says: "nothing in standard input was compared"},
		"twins in two accounts":            {command: "drift -", input: state(group(`"region":"eu-west-1"`, "4"), group(`"region":"eu-west-1"`, "99")), status: 1, says: "another resource with this identifier"},
		"check in the plan's region":       {command: "check -", input: plan(groupType, ours), says: "Things not checked: 0"},
		"check is denied":                  {command: "check -", input: plan(groupType, ours), denied: "cloudformation:GetResource", status: 1, says: "cloudformation:GetResource"},
		"check in the wrong region":        {command: "check -", input: plan(groupType, ""), status: 1, says: "does not exist in this account and region"},
		"check in the wrong account":       {command: "check -", input: plan(groupType, theirs), status: 1, says: "none of the plan's resources was read"},
		"check with no schema":             {command: "check - --offline", input: plan("awscc_athena_data_catalog", ""), status: 1, says: "nothing was checked"},
	} {
		t.Run(name, func(t *testing.T) {
			europe := serveRegions(t)
			if c.denied != "" {
				europe.Deny(c.denied)
			}
			if c.hasNoRegion {
				t.Setenv("AWS_REGION", "")
				t.Setenv("AWS_DEFAULT_REGION", "")
			}
			var output bytes.Buffer
			status := Run(t.Context(), strings.Fields(c.command), strings.NewReader(c.input), &output, &output)
			if status != c.status || !strings.Contains(output.String(), c.says) {
				t.Errorf("the exit status is %d, want %d and %q:\n%s", status, c.status, c.says, &output)
			}
		})
	}
}
