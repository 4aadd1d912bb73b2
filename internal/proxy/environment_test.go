package proxy

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestAttachWithLastingCredentials(t *testing.T) {
	r := startRig(t, sandbox.Options{})
	env := ParseEnvironment([]string{"A=b=c", "AWS_SESSION_TOKEN=stale", "http_proxy=http://127.0.0.1:9", "NO_PROXY=internal"})
	env["AWS_CONFIG_FILE"], env["AWS_SHARED_CREDENTIALS_FILE"] = "none", "none"
	r.attach(env)
	want := "A=b=c AWS_ACCESS_KEY_ID=test AWS_CONFIG_FILE=none AWS_ENDPOINT_URL_CLOUDCONTROL=" + r.URL() +
		" AWS_SECRET_ACCESS_KEY=SENTINEL AWS_SHARED_CREDENTIALS_FILE=none NO_PROXY=internal,127.0.0.1 http_proxy=http://127.0.0.1:9 no_proxy=internal,127.0.0.1"
	if got := strings.Join(env.Settings(), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

// become gives this process the child's environment.
func become(t *testing.T, env Environment) {
	t.Helper()
	for name := range ParseEnvironment(os.Environ()) {
		t.Setenv(name, env[name])
	}
	for name, value := range env {
		t.Setenv(name, value)
	}
}

func TestAGoChildWithEndpointVariants(t *testing.T) {
	r := startRig(t, sandbox.Options{})
	settings := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(settings, []byte("[default]\nuse_dualstack_endpoint = true\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_CONFIG_FILE", settings)
	t.Setenv("AWS_USE_FIPS_ENDPOINT", "true")
	read := func() (aws.Config, error) {
		cfg, err := config.LoadDefaultConfig(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		_, err = cloudcontrol.NewFromConfig(cfg).GetResource(t.Context(), &cloudcontrol.GetResourceInput{TypeName: aws.String(sandbox.GroupType), Identifier: aws.String("web")})
		return cfg, err
	}
	own, err := read()
	if err == nil {
		t.Fatal("the SDK now takes a custom endpoint with FIPS, so the child can keep it")
	}
	env := ParseEnvironment(os.Environ())
	r.attach(env)
	hadFIPS, hadDualStack := env.DisableEndpointVariants(own)
	become(t, env)
	if _, err := read(); err != nil || r.Requests() != 1 || !hadFIPS || !hadDualStack {
		t.Errorf("FIPS %t, dual-stack %t; the proxy got %d requests: %v", hadFIPS, hadDualStack, r.Requests(), err)
	}
}

// sessions gives out new credentials each time, which last as long as the next of lives says.
func sessions(lives ...time.Duration) func(*Options) {
	var issued atomic.Int64
	return func(o *Options) {
		o.Config.Credentials = aws.NewCredentialsCache(aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			n := int(issued.Add(1))
			return aws.Credentials{
				AccessKeyID: fmt.Sprint("key", n), SecretAccessKey: fmt.Sprint("secret", n), SessionToken: fmt.Sprint("token", n),
				CanExpire: true, Expires: time.Now().Add(lives[min(n, len(lives))-1]),
			}, nil
		}))
	}
}

func TestAChildRenewsItsCredentials(t *testing.T) {
	r := startRig(t, sandbox.Options{}, sessions(-time.Second, time.Minute))
	settings := filepath.Join(t.TempDir(), "config")
	err := os.WriteFile(settings, []byte("[profile dev] # mine\r\nregion = eu-north-1\r\nmax_attempts = 7\r\ncredential_process = false\r\n[profile other]\r\nregion = us-west-1"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	// The region in the credentials file wins, as it does in the SDKs.
	keys := filepath.Join(t.TempDir(), "credentials")
	if err := os.WriteFile(keys, []byte("[dev]\nregion=eu-west-3\naws_secret_access_key = SENTINEL\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", keys)
	t.Setenv("AWS_PROFILE", "dev")
	t.Setenv("AWS_CONFIG_FILE", settings)
	env := ParseEnvironment(os.Environ())
	r.attach(env)
	copied, _ := os.ReadFile(env["AWS_CONFIG_FILE"])
	if text := string(copied); strings.Contains(text, "SENTINEL") || strings.Count(text, "eu-north-1") != 1 {
		t.Errorf("the child's config holds a key, or a setting twice:\n%s", text)
	}
	delete(env, "AWS_REGION")
	become(t, env)
	var held []aws.Credentials
	for range 2 {
		child, err := config.LoadDefaultConfig(t.Context())
		if err != nil || child.Region != "eu-west-3" || child.RetryMaxAttempts != 7 {
			t.Fatalf("the child's region is %q: %v", child.Region, err)
		}
		key, err := child.Credentials.Retrieve(t.Context())
		if err != nil || len(held) > 0 && key.AccessKeyID == held[0].AccessKeyID {
			t.Fatalf("got the key %s: %v", key.AccessKeyID, err)
		}
		held = append(held, key)
	}
	for _, key := range held {
		if status, body := r.post(draft{key: key}); status != http.StatusOK || !strings.Contains(fmt.Sprint(r.lastAuthorization.Load()), "="+key.AccessKeyID+"/") {
			t.Errorf("%s: got %d %s, signed as %s", key.AccessKeyID, status, body, r.lastAuthorization.Load())
		}
	}
	if _, body := r.post(draft{key: r.keys.keys[0].Credentials}); !strings.Contains(body, "ExpiredTokenException") {
		t.Errorf("expired credentials got %s", body)
	}
	wrongToken := func(q *http.Request) { q.Method, q.URL.Path = http.MethodGet, credentialsPath }
	if status, body := r.post(draft{afterSigning: wrongToken}); status != http.StatusForbidden || strings.Contains(body, "secret") {
		t.Errorf("without the child's token: %d %s", status, body)
	}
	if other, err := config.LoadDefaultConfig(t.Context(), config.WithSharedConfigProfile("other")); err != nil || other.Region != "us-west-1" {
		t.Errorf("another profile has the region %q: %v", other.Region, err)
	}
	r.cleanUp()
	if _, err := os.Stat(env["AWS_CONFIG_FILE"]); err == nil {
		t.Error("the child's config file outlives it")
	}
}
