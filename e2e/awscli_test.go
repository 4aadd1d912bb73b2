package e2e

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

func updateInstanceType(to string) []string {
	return []string{
		"aws", "cloudcontrol", "update-resource", "--type-name", sandbox.TemplateType, "--identifier", sandbox.ExampleWebID,
		"--patch-document", `[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"` + to + `"}]`,
	}
}

func TestAWSCLI(t *testing.T) {
	w := newWorkspace(t, "aws", sandbox.Options{Example: true})
	before, data := w.template("web")
	update := updateInstanceType("m7i.large")

	const serviceError = 254
	log := w.run(serviceError, append(update, "--debug")...)
	w.shows(log, seedError)
	w.shows(w.run(2, "cc-patch", "explain", "--log", w.write("aws.log", log)), "AWS refuses this patch", `"InstanceType": "m7i.large"`)

	w.shows(w.underExec(update...), "repaired to [add /LaunchTemplateData add /TagSpecifications add /VersionDescription]")
	after, got := w.template("web")
	if want := data.With("InstanceType", document.NewString("m7i.large")); !document.Equal(got, want) || !maps.Equal(after.Tags, before.Tags) {
		t.Errorf("the template is %s with the tags %v, want %s and %v", got.JSON(), after.Tags, want.JSON(), before.Tags)
	}

	// The same again changes nothing, and its token can be waited for.
	output := w.underExec(append(update, "--query", "ProgressEvent.RequestToken", "--output", "text")...)
	words := strings.Fields(output)
	w.underExec("aws", "cloudcontrol", "wait", "resource-request-success", "--request-token", words[len(words)-1])
	if after, _ = w.template("web"); len(after.Versions) != len(before.Versions)+1 {
		t.Errorf("one change took the template from %d versions to %d", len(before.Versions), len(after.Versions))
	}
}

// Each run of the credential process gives other keys, as a role's sessions do, and all are soon due for renewal.
func TestAWSCLIWithExpiringCredentials(t *testing.T) {
	w := newWorkspace(t, "aws", sandbox.Options{Example: true})
	process := w.write("credentials.sh", `#!/bin/sh
echo $$ >> issued
end=$(python3 -c 'import time; print(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 120)))')
echo '{"Version":1,"AccessKeyId":"key'$$'","SecretAccessKey":"secret'$$'","SessionToken":"token'$$'","Expiration":"'$end'"}'
`)
	w.env = slices.DeleteFunc(w.env, func(setting string) bool { return strings.Contains(setting, "ACCESS_KEY") })
	w.env = append(w.env, "AWS_PROFILE=dev", "AWS_CONFIG_FILE="+w.write("config", "[profile dev]\noutput = yaml\ncredential_process = "+process+"\n"))

	w.shows(w.underExec(updateInstanceType("c7i.large")...), "OperationStatus: SUCCESS")
	if _, data := w.template("web"); data.Get("InstanceType").Text() != "c7i.large" {
		t.Errorf("the template is %s", data.JSON())
	}
	if issued := strings.Fields(w.read(w.dir + "/issued")); len(issued) < 2 {
		t.Errorf("credentials were issued %d times, so none was renewed", len(issued))
	}
}

func TestAWSCLIWithNoAccount(t *testing.T) {
	w := newWorkspace(t, "aws", sandbox.Options{})
	w.shows(w.run(0, append([]string{"cc-patch", "exec", "--sandbox", "--"}, updateInstanceType("m7i.large")...)...), "repaired to", "SUCCESS")
	if calls := w.box.Calls(); len(calls) > 0 {
		t.Errorf("--sandbox called the configured endpoint: %v", calls)
	}
}
