package proxy

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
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

// Attach changes a child's environment so that it calls the proxy and signs with the proxy's credentials.
// Call the result once the child has ended.
func (p *Proxy) Attach(env Environment) (cleanUp func(), err error) {
	if profile := cmp.Or(env["AWS_PROFILE"], env["AWS_DEFAULT_PROFILE"]); profile != "" {
		env["AWS_PROFILE"] = profile
	}
	for _, name := range credentialVariables {
		delete(env, name)
	}
	env["AWS_ENDPOINT_URL_CLOUDCONTROL"] = p.URL()
	env.reachLoopbackDirectly()
	if !p.first.CanExpire {
		env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"] = p.first.AccessKeyID, p.first.SecretAccessKey
		if p.first.SessionToken != "" {
			env["AWS_SESSION_TOKEN"] = p.first.SessionToken
		}
		return func() {}, nil
	}
	// Variables cannot be renewed, so the child asks the proxy. An SDK does that only if its profile has no credentials.
	configFile := cmp.Or(env["AWS_CONFIG_FILE"], config.DefaultSharedConfigFilename())
	credentialsFile := cmp.Or(env["AWS_SHARED_CREDENTIALS_FILE"], config.DefaultSharedCredentialsFilename())
	copied, err := writeConfig(configFile, credentialsFile, cmp.Or(env["AWS_PROFILE"], "default"))
	if err != nil {
		return nil, fmt.Errorf("making the command's AWS config file: %w", err)
	}
	env["AWS_CONFIG_FILE"], env["AWS_PROFILE"] = copied, childProfile
	env["AWS_CONTAINER_CREDENTIALS_FULL_URI"], env["AWS_CONTAINER_AUTHORIZATION_TOKEN"] = p.URL()+credentialsPath, p.credentialsToken
	return func() { _ = os.Remove(copied) }, nil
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
// and returns the names of those that it turned off. The Go SDK refuses to call a custom endpoint, such as
// the proxy, while either is on, and it has no setting for a single service.
func (env Environment) DisableEndpointVariants(cfg aws.Config) (names []string) {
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
	if fips == aws.FIPSEndpointStateEnabled {
		env["AWS_USE_FIPS_ENDPOINT"], names = "false", append(names, "FIPS")
	}
	if dualStack == aws.DualStackEndpointStateEnabled {
		env["AWS_USE_DUALSTACK_ENDPOINT"], names = "false", append(names, "dual-stack")
	}
	return names
}
