package proxy

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"
)

// childProfile is the profile under which a child with expiring credentials runs.
const childProfile = "cc-patch-exec"

// credentialSettings start the names of the settings with which a profile gets credentials.
var credentialSettings = []string{"aws_", "role_", "source_profile", "credential_", "web_identity_", "sso_", "login_", "mfa_", "external_id", "duration_seconds"}

// writeConfig makes a private copy of the config file with one more profile. That has the given
// profile's settings from both shared files, apart from those that give credentials.
func writeConfig(configFile, credentialsFile, profile string) (string, error) {
	config, configErr := readOptional(configFile)
	credentials, credentialsErr := readOptional(credentialsFile)
	if err := errors.Join(configErr, credentialsErr); err != nil {
		return "", err
	}
	var text strings.Builder
	for section, line := range sectionLines(config) {
		// Under another cc-patch exec, the added profile is there already.
		if section != childProfile {
			text.WriteString(line)
		}
	}
	settings := profileSettings(config, profile)
	maps.Copy(settings, profileSettings(credentials, profile))
	fmt.Fprintf(&text, "\n[profile %s]\n", childProfile)
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		if !slices.ContainsFunc(credentialSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			text.WriteString(settings[name])
		}
	}
	file, err := os.CreateTemp("", "cc-patch-config-")
	if err != nil {
		return "", err
	}
	_, writeErr := file.WriteString(text.String())
	if err := errors.Join(writeErr, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

func readOptional(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// sectionLines yields each line of a shared file with the name of the profile or section that it belongs to.
func sectionLines(text string) iter.Seq2[string, string] {
	return func(yield func(section, line string) bool) {
		section := ""
		for line := range strings.Lines(text) {
			if heading, isHeading := strings.CutPrefix(strings.TrimSpace(line), "["); isHeading {
				heading, _, _ = strings.Cut(heading, "]")
				section = strings.Trim(strings.TrimPrefix(strings.Join(strings.Fields(heading), " "), "profile "), `"`)
			}
			if !yield(section, line) {
				return
			}
		}
	}
}

// profileSettings returns the lines of each of a profile's settings, by the setting's name.
// A setting with no value, such as "s3 =", includes the indented lines below it.
func profileSettings(text, profile string) map[string]string {
	settings, parent := map[string]string{}, ""
	for section, line := range sectionLines(text) {
		setting := strings.TrimSpace(line)
		name, value, isSetting := strings.Cut(setting, "=")
		isComment := strings.IndexAny(setting, "#;[") == 0
		if section != profile || !isSetting || isComment {
			continue
		}
		if isIndented := strings.IndexAny(line, " \t") == 0; isIndented && parent != "" {
			settings[parent] += "  " + setting + "\n"
			continue
		}
		name, parent = strings.ToLower(strings.TrimSpace(name)), ""
		settings[name] = setting + "\n"
		if value == "" {
			parent = name
		}
	}
	return settings
}
