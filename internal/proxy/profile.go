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

// lendableProfiles returns the profiles of the config file whose credentials the proxy can get in the child's stead, and be sure of the same identity.
// A profile with lasting keys is among them, so that those stay out of the copy.
func (files sharedFiles) lendableProfiles() map[string]settings {
	lendable, inCredentials, all := parseProfiles(files.config), parseProfiles(files.credentials), files.profiles()
	maps.DeleteFunc(lendable, func(name string, profile settings) bool {
		// The credentials file would override what is written in a profile's place.
		isOverridden := inCredentials[strings.Trim(name, `"`)].hasCredentials()
		// The SDKs differ in which they prefer.
		hasTwoSources := profile.value("aws_access_key_id") != "" && profile.value("credential_process")+profile.value("sso_role_name") != ""
		isProfile := name != childProfile && !strings.HasPrefix(name, "sso-session ")
		return !isProfile || !profile.hasCredentials() || isOverridden || hasTwoSources || restsOnVariables(all, name)
	})
	return lendable
}

// restsOnVariables reports whether a profile's role is assumed with the keys in the child's variables, which a script may change.
func restsOnVariables(profiles map[string]settings, name string) bool {
	for range len(profiles) {
		if profiles[name].value("credential_source") == "Environment" {
			return true
		}
		if name = profiles[name].value("source_profile"); name == "" {
			break
		}
	}
	return false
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

// hasCredentials reports whether the settings name a source of credentials.
func (s settings) hasCredentials() bool {
	return slices.ContainsFunc([]string{"aws_access_key_id", "role_arn", "sso_role_name", "credential_process", "login_session"}, func(name string) bool { return s[name] != "" })
}

// value returns the first word of a setting, since what follows a key or a name is a comment.
func (s settings) value(name string) string {
	_, text, _ := cutSetting(s[name])
	text, _, _ = strings.Cut(strings.TrimSpace(text), " ")
	return strings.Trim(text, `"'`)
}

// section returns the settings as a profile of the config file.
func (s settings) section(profile string) string {
	text := "\n[profile " + profile + "]\n"
	for _, name := range slices.Sorted(maps.Keys(s)) {
		text += s[name]
	}
	return text
}

// storedKey returns the keys that are written in the profile.
func (s settings) storedKey() aws.Credentials {
	return aws.Credentials{AccessKeyID: s.value("aws_access_key_id"), SecretAccessKey: s.value("aws_secret_access_key"), SessionToken: s.value("aws_session_token")}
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
				section = strings.TrimPrefix(strings.Join(strings.Fields(heading), " "), "profile ")
			}
			if !yield(section, line) {
				return
			}
		}
	}
}

// cutSetting splits a line at its first = or colon, both of which the SDKs take.
func cutSetting(line string) (name, value string, isSetting bool) {
	at := strings.IndexAny(line, "=:")
	if at < 0 {
		return line, "", false
	}
	return line[:at], line[at+1:], true
}

// parseProfiles returns the settings of each section of a shared file that has any.
func parseProfiles(text string) map[string]settings {
	profiles, parent := map[string]settings{}, ""
	for section, line := range sectionLines(text) {
		setting := strings.TrimSpace(line)
		name, value, isSetting := cutSetting(setting)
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
