package priors

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
)

var (
	// configurationFile matches the files of a root module, and the settings of a Pulumi project and its stacks.
	configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$|^Pulumi\.(.+\.)?ya?ml$`)
	// roleSetting matches the providers' names for a role to assume, and not a role's assume_role_policy.
	roleSetting = regexp.MustCompile(`\b(assume_role(_with_web_identity)?|assumeRoles?(WithWebIdentity)?)\b`)
)

// AssumesNoRole reports whether a command is Terraform, OpenTofu or Pulumi in a folder whose configuration names no role to assume.
func AssumesNoRole(command []string) bool {
	dir := "."
	switch programName(command) {
	case "terraform", "tofu":
		for _, arg := range command[1:] {
			if value, isChdir := strings.CutPrefix(arg, "-chdir="); isChdir {
				dir = value
			}
		}
	case "pulumi":
	default:
		return false
	}
	folder := os.DirFS(dir)
	entries, _ := fs.ReadDir(folder, ".") // The tool reports a folder or a file that cannot be read.
	hasConfiguration := false
	for _, entry := range entries {
		if !configurationFile.MatchString(entry.Name()) {
			continue
		}
		if text, _ := fs.ReadFile(folder, entry.Name()); roleSetting.Match(text) {
			return false
		}
		hasConfiguration = true
	}
	return hasConfiguration
}
