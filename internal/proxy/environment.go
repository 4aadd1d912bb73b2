package proxy

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// childProfile is the profile under which a child with expiring credentials runs.
const childProfile = "cc-patch-exec"

// credentialVariables would have a child find other credentials than the proxy's.
var credentialVariables = []string{
	"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN",
	"AWS_CREDENTIAL_EXPIRATION", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_DEFAULT_PROFILE",
	"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
	"AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
}

// credentialSettings start the names of the settings with which a profile gets credentials.
var credentialSettings = []string{"aws_", "role_", "source_profile", "credential_", "web_identity_", "sso_", "login_", "mfa_", "external_id", "duration_seconds"}

// Environment is a process's variables by name.
type Environment map[string]string

// ParseEnvironment reads NAME=value settings, as os.Environ returns them.
func ParseEnvironment(settings []string) Environment {
	env := Environment{}
	for _, setting := range settings {
		// On Windows a name may start with =, and means the same in any case.
		if end := strings.Index(setting[min(1, len(setting)):], "=") + 1; end > 0 {
			name := setting[:end]
			if runtime.GOOS == "windows" {
				name = strings.ToUpper(name)
			}
			env[name] = setting[end+1:]
		}
	}
	return env
}

// Settings returns the variables as NAME=value, sorted.
func (env Environment) Settings() (settings []string) {
	for _, name := range slices.Sorted(maps.Keys(env)) {
		settings = append(settings, name+"="+env[name])
	}
	return settings
}

// Attach changes a child's environment so that it calls the proxy and signs with the proxy's credentials.
// The default config file is read if env names none. Call the result once the child has ended.
func (p *Proxy) Attach(env Environment, defaultConfigFile string) (cleanUp func(), err error) {
	if profile := cmp.Or(env["AWS_PROFILE"], env["AWS_DEFAULT_PROFILE"]); profile != "" {
		env["AWS_PROFILE"] = profile
	}
	for _, name := range credentialVariables {
		delete(env, name)
	}
	env["AWS_ENDPOINT_URL_CLOUDCONTROL"] = p.URL()
	if cmp.Or(env["HTTP_PROXY"], env["http_proxy"], env["ALL_PROXY"], env["all_proxy"]) != "" {
		direct := strings.TrimPrefix(cmp.Or(env["no_proxy"], env["NO_PROXY"])+",127.0.0.1", ",")
		if direct != "*,127.0.0.1" {
			env["NO_PROXY"], env["no_proxy"] = direct, direct
		}
	}
	if !p.first.CanExpire {
		env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"] = p.first.AccessKeyID, p.first.SecretAccessKey
		if p.first.SessionToken != "" {
			env["AWS_SESSION_TOKEN"] = p.first.SessionToken
		}
		return func() {}, nil
	}
	// Variables cannot be renewed, so the child asks the proxy. An SDK does that only if its profile has no credentials.
	config, err := writeConfig(cmp.Or(env["AWS_CONFIG_FILE"], defaultConfigFile), cmp.Or(env["AWS_PROFILE"], "default"))
	if err != nil {
		return nil, fmt.Errorf("making the command's AWS config file: %w", err)
	}
	env["AWS_CONFIG_FILE"], env["AWS_PROFILE"] = config, childProfile
	env["AWS_CONTAINER_CREDENTIALS_FULL_URI"], env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = p.URL()+credentialsPath, p.credentialsToken
	return func() { _ = os.Remove(config) }, nil
}

// writeConfig makes a private copy of a config file, with one more profile: the given one without its credentials.
func writeConfig(original, profile string) (string, error) {
	text, err := os.ReadFile(original)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	var copied, added strings.Builder
	section := ""
	for line := range strings.Lines(string(text)) {
		setting := strings.TrimSpace(line)
		heading, isHeading := strings.CutPrefix(setting, "[")
		if isHeading {
			heading, _, _ = strings.Cut(heading, "]")
			section = strings.Trim(strings.TrimPrefix(strings.Join(strings.Fields(heading), " "), "profile "), `"`)
		}
		// Under another cc-patch exec, the added profile is there already.
		if section != childProfile {
			copied.WriteString(line)
		}
		givesCredentials := func(prefix string) bool { return strings.HasPrefix(strings.ToLower(setting), prefix) }
		if section == profile && !isHeading && !slices.ContainsFunc(credentialSettings, givesCredentials) {
			added.WriteString(line)
		}
	}
	file, err := os.CreateTemp("", "cc-patch-config-")
	if err != nil {
		return "", err
	}
	_, err = fmt.Fprintf(file, "%s\n[profile %s]\n%s\n", copied.String(), childProfile, added.String())
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
	}
	return file.Name(), err
}
