package priors

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAssumesNoRole(t *testing.T) {
	for text, assumes := range map[string]bool{
		"provider \"aws\" {\r\n  assume_role {\r\n":                   true,
		`provider "awscc" { assume_role = { role_arn = "a" } }`:       true,
		"  dynamic \"assume_role\" {":                                 true,
		"\tassume_role_with_web_identity {":                           true,
		`{"provider":{"aws":{"url":"https://a","assume_role":[{}]}}}`: true,
		"  aws-native:assumeRole:":                                    true,
		"  # assume_role {":                                           false,
		`// provider "aws" { assume_role {`:                           false,
		`data "aws_iam_policy_document" "assume_role" {`:              false,
		`  assume_role_policy = data.a.assume_role.json`:              false,
		`  actions = ["sts:AssumeRole"]`:                              false,
	} {
		// The text is in a child module, which only init's list leads to.
		dir := t.TempDir()
		for name, content := range map[string]string{
			"root/main.tf": "", "root/.terraform/modules/modules.json": `{"Modules":[{"Dir":"../child"}]}`, "child/main.tf": text,
		} {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if AssumesNoRole([]string{"tofu", "-chdir=" + filepath.Join(dir, "root"), "apply"}) == assumes {
			t.Errorf("%q: a role is assumed: want %t", text, assumes)
		}
	}
}
