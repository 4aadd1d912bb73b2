package priors_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/priors"
)

const (
	state = `{"version": 4, "terraform_version": "1.11.5", "resources": [
		{"mode": "managed", "type": "awscc_logs_log_group", "name": "a", "instances": [{"attributes": {"id": "awscc", "retention_in_days": 1}}]},
		{"mode": "managed", "type": "awscc_logs_log_group", "name": "twins", "instances": [
			{"index_key": 0, "attributes": {"id": "twin"}}, {"index_key": 1, "attributes": {"id": "twin", "retention_in_days": 1}},
			{"index_key": 2, "attributes": {"id": "alike", "retention_in_days": 3}}, {"index_key": 3, "attributes": {"id": "alike", "retention_in_days": 3}},
			{"index_key": 4, "identity": {"account_id": "123456789012"}, "attributes": {"id": "placed", "retention_in_days": 5}},
			{"index_key": 5, "identity": {"account_id": "222222222222"}, "attributes": {"id": "placed", "retention_in_days": 7}}]},
		{"module": "module.m[\"x\"]", "mode": "managed", "type": "aws_cloudcontrolapi_resource", "name": "b", "instances": [
			{"index_key": 0, "attributes": {"id": "plain", "region": "us-east-1", "type_name": "AWS::Logs::LogGroup", "desired_state": "{\"RetentionInDays\":3}"},
			 "sensitive_attributes": [[{"type": "get_attr", "value": "desired_state"}]]},
			{"index_key": 1, "attributes": {"id": "plain", "region": "eu-west-1", "type_name": "AWS::Logs::LogGroup", "desired_state": "{\"RetentionInDays\":5}"}}]}]}`
	plan = `{"format_version": "1.2", "resource_changes": [{"address": "awscc_logs_log_group.a", "type": "awscc_logs_log_group",
		"change": {"actions": ["update"], "before": {"id": "awscc", "retention_in_days": 7}, "after": {"id": "awscc", "retention_in_days": 14}}}]}`
	stack = `{"version": 3, "deployment": {"resources": [
		{"urn": "open", "custom": true, "id": "open", "type": "aws-native:logs:LogGroup", "inputs": {"retentionInDays": 30}},
		{"urn": "sealed", "custom": true, "id": "sealed", "type": "aws-native:logs:LogGroup",
		 "inputs": {"retentionInDays": {"4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "ciphertext": "v1:x"}}}]}}`
)

// find returns the prior of a log group in us-east-1, or the reason why there is none, as text.
func find(t *testing.T, set *priors.Set, identifier, patch string) string {
	t.Helper()
	schema, err := ccpatch.ParseSchema([]byte(`{"typeName": "AWS::Logs::LogGroup", "properties": {"RetentionInDays": {"type": "integer"}}}`))
	if err != nil {
		t.Fatal(err)
	}
	prior, err := set.Find(schema, priors.Update{Place: priors.Place{Region: "us-east-1", Account: func() string { return "123456789012" }}, Identifier: identifier, Patch: patch})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("%s refreshed=%t secrets=%q", prior.Values, prior.PredatesRefresh, prior.Secrets)
}

func parse(t *testing.T, text string) *priors.Set {
	t.Helper()
	set, err := priors.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestFind(t *testing.T) {
	for _, c := range []struct{ text, identifier, want string }{
		{state, "awscc", `{"RetentionInDays":1} refreshed=true secrets=[]`},
		{state, "plain", `{"RetentionInDays":3} refreshed=false secrets=[""]`},
		{state, "alike", `{"RetentionInDays":3}`},
		{state, "placed", `{"RetentionInDays":5}`},
		{state, "twin", "have the same identifier"},
		{state, "other", priors.ErrNotRecorded.Error()},
		{plan, "awscc", `{"RetentionInDays":7} refreshed=false`},
		{plan, "other", "the saved plan does not hold"},
		{stack, "open", `{"RetentionInDays":30} refreshed=false`},
		{stack, "sealed", "--show-secrets"},
	} {
		if got := find(t, parse(t, c.text), c.identifier, "[]"); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.identifier, got, c.want)
		}
	}
}

func TestAPriorServesOnePatchAndItsRetries(t *testing.T) {
	set := parse(t, state)
	first, retry, second := find(t, set, "plain", "[1]"), find(t, set, "plain", "[1]"), find(t, set, "plain", "[2]")
	if retry != first || !strings.Contains(second, "has been updated since") {
		t.Errorf("got %s, then %s, then %s", first, retry, second)
	}
}

func TestPulumiRefreshesOnlyWhatItReads(t *testing.T) {
	set := parse(t, stack)
	set.NoteRead("AWS::Logs::LogGroup", "open")
	if got := find(t, set, "open", "[]"); !strings.Contains(got, "refreshed=true") {
		t.Errorf("after a read: %s", got)
	}
}

// program writes a stand-in for a tool. It records its arguments, and prints the text unless given --show-secrets.
func program(t *testing.T, name, text string) (path string, calls func() string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in is a shell script")
	}
	path = filepath.Join(t.TempDir(), name)
	script := `#!/bin/sh
echo "$*$TF_LOG$TF_CLI_ARGS" >>"$0.calls"
case "$*" in *--show-secrets*|*broken*) echo 'no luck' >&2; exit 1;; esac
cat "$0.out"`
	if err := errors.Join(os.WriteFile(path, []byte(script), 0o700), os.WriteFile(path+".out", []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path, func() string {
		recorded, _ := os.ReadFile(path + ".calls")
		return strings.TrimSpace(string(recorded))
	}
}

func TestAskRunsOnlyAReadOnlyCommand(t *testing.T) {
	for _, c := range []struct{ command, env, prints, want string }{
		{"tofu apply -auto-approve", "TF_LOG=debug", state, "state pull -no-color"},
		{"tofu -chdir=prod apply -var a=1 -target x.y -var-file=v", "", state, "-chdir=prod state pull -no-color -var=a=1 -var-file=v"},
		{"terraform apply -var a=1", "TF_CLI_ARGS=-input=false", state, "state pull -no-color"},
		{"terraform -chdir=prod apply -parallelism 2 saved.bin", "", plan, "-chdir=prod show -json -no-color saved.bin"},
		{"tofu apply", `TF_CLI_ARGS_apply=-var 'a=b c'`, "", "state pull -no-color -var=a=b c"},
		{"tofu plan -out apply", "", "", ""},
		{"sh apply", "", "", ""},
		{"pulumi preview", "", "", ""},
		{
			"pulumi -C app up -ys prod -m -sx --skip-preview", "", stack,
			"stack export --non-interactive --stack=prod --cwd=app --show-secrets\nstack export --non-interactive --stack=prod --cwd=app",
		},
	} {
		command := strings.Fields(c.command)
		path, calls := program(t, command[0], c.prints)
		command[0] = path
		set, err := priors.Ask(t.Context(), command, append(os.Environ(), c.env))
		if err != nil || calls() != c.want || (set == nil) != (c.want == "") {
			t.Errorf("%s: ran %q, want %q; got %v, %v", c.command, calls(), c.want, set, err)
		}
	}
}

func TestAskFollowsTheStateAndRefreshOptions(t *testing.T) {
	path, calls := program(t, "tofu", state)
	set, err := priors.Ask(t.Context(), []string{path, "-chdir=" + filepath.Dir(path), "apply", "-refresh=false", "-state", "tofu.out"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := find(t, set, "awscc", "[]"); calls() != "" || !strings.Contains(got, `{"RetentionInDays":1} refreshed=false`) {
		t.Errorf("ran %q and got %s", calls(), got)
	}
}

func TestAskReportsAFailureWithoutTheVariables(t *testing.T) {
	path, _ := program(t, "tofu", state)
	_, err := priors.Ask(t.Context(), []string{path, "apply", "-var", "broken=SENTINEL"}, os.Environ())
	if err == nil || !strings.Contains(err.Error(), "no luck") || strings.Contains(err.Error(), "SENTINEL") {
		t.Errorf("got %v", err)
	}
}

// BenchmarkParse reads states of two sizes, to show how the wait before the command grows.
func BenchmarkParse(b *testing.B) {
	for _, size := range []int{100, 10_000} {
		resources := make([]string, size)
		for i := range resources {
			resources[i] = fmt.Sprintf(`{"mode": "managed", "type": "awscc_logs_log_group", "name": "r%d",
				"instances": [{"attributes": {"id": "group-%[1]d", "tags": [{"key": "note", "value": %q}]}}]}`, i, strings.Repeat("x", 2000))
		}
		text := `{"version": 4, "terraform_version": "1.11.5", "resources": [` + strings.Join(resources, ",") + `]}`
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			for b.Loop() {
				if _, err := priors.Parse(text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
