package priors

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	// configurationFile matches the files of a module, and the settings of a Pulumi project and its stacks.
	configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$|^Pulumi\.(.+\.)?ya?ml$`)
	// roleSetting matches a provider's block or setting for a role to assume, and no comment, label or assume_role_policy.
	roleSetting = regexp.MustCompile(`(?m)^([ \t]*([^#/\s].*)?([{,:]|dynamic))?[ \t]*"?(assume_role(_with_web_identity)?|assumeRoles?(WithWebIdentity)?)"?[ \t]*[={:]`)
)

// AssumesNoRole reports whether a command is Terraform, OpenTofu or Pulumi in a folder whose configuration names no role to assume.
func AssumesNoRole(command []string) bool {
	root := "."
	switch programName(command) {
	case "terraform", "tofu":
		for _, arg := range command[1:] {
			if value, isChdir := strings.CutPrefix(arg, "-chdir="); isChdir {
				root = value
			}
		}
	case "pulumi":
	default:
		return false
	}
	// Terraform's init lists the folder of every module here. The tool itself reports whatever cannot be read.
	modules, _ := os.ReadFile(filepath.Join(root, ".terraform", "modules", "modules.json"))
	dirs := map[string]bool{".": true}
	for _, dir := range gjson.GetBytes(modules, "Modules.#.Dir").Array() {
		dirs[dir.Str] = true
	}
	hasConfiguration := false
	for dir := range dirs {
		folder := os.DirFS(filepath.Join(root, dir))
		entries, _ := fs.ReadDir(folder, ".")
		for _, entry := range entries {
			if !configurationFile.MatchString(entry.Name()) {
				continue
			}
			if text, _ := fs.ReadFile(folder, entry.Name()); roleSetting.Match(text) {
				return false
			}
			hasConfiguration = true
		}
	}
	return hasConfiguration
}
