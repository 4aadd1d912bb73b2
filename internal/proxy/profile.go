package proxy

import (
	"errors"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// childProfile is the profile under which a child with expiring credentials runs.
const childProfile = "cc-patch-exec"

// credentialSettings start the names of the settings with which a profile gets credentials.
var credentialSettings = []string{"aws_", "role_", "source_profile", "credential_", "web_identity_", "sso_", "login_", "mfa_", "external_id", "duration_seconds"}

// changingSettings are those with which a profile gets new keys each time.
var changingSettings = []string{"role_arn", "sso_role_name", "credential_process", "login_session"}

// sharedPaths say where the two files with profiles are, and sharedFiles hold their text.
type (
	sharedPaths struct{ config, credentials string }
	sharedFiles struct{ config, credentials string }
)

func (paths sharedPaths) read() (sharedFiles, error) {
	config, configErr := readOptional(paths.config)
	credentials, credentialsErr := readOptional(paths.credentials)
	return sharedFiles{config, credentials}, errors.Join(configErr, credentialsErr)
}

// profiles returns the settings of each profile. Those in the credentials file win, as they do in the SDKs.
func (files sharedFiles) profiles() map[string]settings {
	profiles := parseProfiles(files.config)
	for name, more := range parseProfiles(files.credentials) {
		if profiles[name] == nil {
			profiles[name] = settings{}
		}
		maps.Copy(profiles[name], more)
	}
	return profiles
}

// changingProfiles names the profiles that get new keys each time, and whose credentials the config file alone decides.
// Any other is left as it is, since the credentials file would override what is written in its place.
func (files sharedFiles) changingProfiles() (names []string) {
	inCredentials := parseProfiles(files.credentials)
	for name, profile := range parseProfiles(files.config) {
		changes := slices.ContainsFunc(changingSettings, func(setting string) bool { return profile[setting] != "" })
		isOverridden := len(inCredentials[name].withoutCredentials()) < len(inCredentials[name])
		if changes && !isOverridden {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// configWithout returns the text of the config file, less some profiles.
func (files sharedFiles) configWithout(profiles []string) string {
	var text strings.Builder
	for section, line := range sectionLines(files.config) {
		if !slices.Contains(profiles, section) {
			text.WriteString(line)
		}
	}
	return text.String()
}

// settings holds the lines of each of a profile's settings, by the setting's name.
// A setting with no value, such as "s3 =", includes the indented lines below it.
type settings map[string]string

func (s settings) withoutCredentials() settings {
	kept := settings{}
	for name, lines := range s {
		if !slices.ContainsFunc(credentialSettings, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			kept[name] = lines
		}
	}
	return kept
}

// section returns the settings as a profile of the config file.
func (s settings) section(profile string) string {
	if strings.Contains(profile, " ") {
		profile = `"` + profile + `"`
	}
	text := "\n[profile " + profile + "]\n"
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text += s[name]
	}
	return text
}

// storedKey returns the keys that are written in the profile.
func (s settings) storedKey() aws.Credentials {
	value := func(name string) string {
		_, text, _ := strings.Cut(s[name], "=")
		// No key has a space, so what follows one is a comment.
		text, _, _ = strings.Cut(strings.TrimSpace(text), " ")
		return strings.Trim(text, `"'`)
	}
	return aws.Credentials{AccessKeyID: value("aws_access_key_id"), SecretAccessKey: value("aws_secret_access_key"), SessionToken: value("aws_session_token")}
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

// parseProfiles returns the settings of each section of a shared file that has any.
func parseProfiles(text string) map[string]settings {
	profiles, parent := map[string]settings{}, ""
	for section, line := range sectionLines(text) {
		setting := strings.TrimSpace(line)
		name, value, isSetting := strings.Cut(setting, "=")
		if strings.HasPrefix(setting, "[") {
			parent = ""
		}
		if isComment := strings.IndexAny(setting, "#;[") == 0; !isSetting || isComment {
			continue
		}
		if profiles[section] == nil {
			profiles[section] = settings{}
		}
		if isIndented := strings.IndexAny(line, " \t") == 0; isIndented && parent != "" {
			profiles[section][parent] += "  " + setting + "\n"
			continue
		}
		name, parent = strings.ToLower(strings.TrimSpace(name)), ""
		profiles[section][name] = setting + "\n"
		if value == "" {
			parent = name
		}
	}
	return profiles
}
