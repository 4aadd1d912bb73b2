package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/processcreds"
)

// credentialVariables would have a child find other credentials than the proxy's.
var credentialVariables = []string{
	"AWS_ACCESS_KEY_ID", "AWS_ACCESS_KEY", "AWS_SECRET_ACCESS_KEY", "AWS_SECRET_KEY", "AWS_SESSION_TOKEN", "AWS_SECURITY_TOKEN",
	"AWS_CREDENTIAL_EXPIRATION", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME", "AWS_DEFAULT_PROFILE",
	"AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", "AWS_CONTAINER_CREDENTIALS_FULL_URI",
	"AWS_CONTAINER_AUTHORIZATION_TOKEN", "AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE",
}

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

// Attach changes a child's environment so that it calls the proxy, and signs with credentials that the proxy knows.
// Call the result once the child has ended.
func (p *Proxy) Attach(ctx context.Context, env Environment) (cleanUp func(), err error) {
	if profile := cmp.Or(env["AWS_PROFILE"], env["AWS_DEFAULT_PROFILE"]); profile != "" {
		env["AWS_PROFILE"] = profile
	}
	p.sharedPaths = sharedPaths{
		config:      cmp.Or(env["AWS_CONFIG_FILE"], config.DefaultSharedConfigFilename()),
		credentials: cmp.Or(env[credentialsFileVariable], config.DefaultSharedCredentialsFilename()),
	}
	files, err := p.sharedPaths.read()
	if err != nil {
		return nil, fmt.Errorf("reading the AWS profiles: %w", err)
	}
	profiles := files.profiles()
	// A command whose providers all name a profile needs no other credentials. But if some were given, it must not fall back to others.
	own, ownErr := p.keys.current(ctx, p.own)
	wereGiven := env["AWS_PROFILE"] != "" || slices.ContainsFunc(credentialVariables, func(name string) bool { return env[name] != "" })
	if ownErr != nil && (wereGiven || len(profiles) == 0) {
		return nil, fmt.Errorf("AWS credentials: %w", ownErr)
	}
	env["AWS_ENDPOINT_URL_CLOUDCONTROL"] = p.URL()
	if p.options.ProxiesSTS {
		env["AWS_ENDPOINT_URL_STS"] = p.URL()
	}
	env.reachLoopbackDirectly()
	for _, name := range credentialVariables {
		delete(env, name)
	}
	ownProfile := profiles[cmp.Or(env["AWS_PROFILE"], "default")]
	lent := map[string]settings{}
	switch {
	case own.CanExpire && ownProfile.hasCredentials():
		// The profile itself may not be one that can be lent, and loading it a second time would ask for an MFA code again.
		lent[childProfile], env["AWS_PROFILE"] = ownProfile, childProfile
	case own.CanExpire:
		// These are the machine's credentials, which an SDK falls back to for any profile that has none. Variables could not be renewed.
		env["AWS_CONTAINER_CREDENTIALS_FULL_URI"], env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = p.URL()+credentialsPath, p.token
	case ownErr == nil && !isFromProfile(own):
		env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"] = own.AccessKeyID, own.SecretAccessKey
		if own.SessionToken != "" {
			env["AWS_SESSION_TOKEN"] = own.SessionToken
		}
	}
	maps.Copy(lent, files.lendableProfiles())
	return p.lendProfiles(env, files, lent)
}

// isFromProfile reports whether the child finds the same lasting keys for itself. They stay out of its
// variables, where they would win over a profile that one of its scripts chooses with AWS_PROFILE.
func isFromProfile(own aws.Credentials) bool {
	return strings.HasPrefix(own.Source, "SharedConfigCredentials") || own.Source == processcreds.ProviderName
}

// lendProfiles gives the child a private copy of the config file, in which each of some profiles asks the proxy for its keys.
func (p *Proxy) lendProfiles(env Environment, files sharedFiles, profiles map[string]settings) (cleanUp func(), err error) {
	if len(profiles) == 0 {
		return func() {}, nil
	}
	p.lentProfiles, p.credentialsFile = slices.Sorted(maps.Keys(profiles)), env[credentialsFileVariable]
	text := files.configWithout(append([]string{childProfile}, p.lentProfiles...))
	for i, name := range p.lentProfiles {
		address := fmt.Sprint(p.URL(), credentialsPath, "/", i+1)
		lent := profiles[name].withoutCredentials()
		lent["credential_process"] = "credential_process = " + commandLine(p.options.CredentialProcess) + " " + address + "\n"
		text += lent.section(name)
	}
	file, err := os.CreateTemp("", "cc-patch-config-")
	if err != nil {
		return nil, fmt.Errorf("making the command's AWS config file: %w", err)
	}
	cleanUp = func() { _ = os.Remove(file.Name()) }
	_, writeErr := file.WriteString(text)
	if err := errors.Join(writeErr, file.Close()); err != nil {
		cleanUp()
		return nil, fmt.Errorf("writing the command's AWS config file: %w", err)
	}
	env["AWS_CONFIG_FILE"], env[tokenVariable] = file.Name(), p.token
	return cleanUp, nil
}

// commandLine quotes a program, which is followed by plain words, for the shell that an SDK runs it with.
func commandLine(command []string) string {
	program := "'" + strings.ReplaceAll(command[0], "'", `'\''`) + "'"
	if runtime.GOOS == "windows" {
		program = `"` + command[0] + `"`
	}
	return strings.Join(append([]string{program}, command[1:]...), " ")
}

// reachLoopbackDirectly keeps the child's calls to the proxy from going through an HTTP proxy.
func (env Environment) reachLoopbackDirectly() {
	exempt := cmp.Or(env["no_proxy"], env["NO_PROXY"])
	usesHTTPProxy := cmp.Or(env["HTTP_PROXY"], env["http_proxy"], env["ALL_PROXY"], env["all_proxy"]) != ""
	if usesHTTPProxy && exempt != "*" {
		exempt = strings.TrimPrefix(exempt+",127.0.0.1", ",")
		env["NO_PROXY"], env["no_proxy"] = exempt, exempt
	}
}

// DisableEndpointVariants turns FIPS and dual-stack endpoints off in the child if cfg's sources ask for them,
// and says which it turned off. The Go SDK refuses to call a custom endpoint, such as the proxy, while either
// is on, and it has no setting for a single service.
func (env Environment) DisableEndpointVariants(cfg aws.Config) (hadFIPS, hadDualStack bool) {
	var fips aws.FIPSEndpointState
	var dualStack aws.DualStackEndpointState
	// The child has the environment and the profile, and none of this process's own options.
	for _, source := range cfg.ConfigSources {
		switch source := source.(type) {
		case config.EnvConfig:
			fips, dualStack = cmp.Or(fips, source.UseFIPSEndpoint), cmp.Or(dualStack, source.UseDualStackEndpoint)
		case config.SharedConfig:
			fips, dualStack = cmp.Or(fips, source.UseFIPSEndpoint), cmp.Or(dualStack, source.UseDualStackEndpoint)
		}
	}
	if hadFIPS = fips == aws.FIPSEndpointStateEnabled; hadFIPS {
		env["AWS_USE_FIPS_ENDPOINT"] = "false"
	}
	if hadDualStack = dualStack == aws.DualStackEndpointStateEnabled; hadDualStack {
		env["AWS_USE_DUALSTACK_ENDPOINT"] = "false"
	}
	return hadFIPS, hadDualStack
}
