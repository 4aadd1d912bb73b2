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

	"github.com/ccpatch/ccpatch/sandbox"
)

func TestAttachWithLastingCredentials(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	env := ParseEnvironment([]string{"A=b=c", "AWS_SESSION_TOKEN=stale", "http_proxy=http://127.0.0.1:9", "NO_PROXY=internal"})
	if _, err := r.Attach(env, ""); err != nil {
		t.Fatal(err)
	}
	want := "A=b=c AWS_ACCESS_KEY_ID=test AWS_ENDPOINT_URL_CLOUDCONTROL=" + r.URL() +
		" AWS_SECRET_ACCESS_KEY=SENTINEL NO_PROXY=internal,127.0.0.1 http_proxy=http://127.0.0.1:9 no_proxy=internal,127.0.0.1"
	if got := strings.Join(env.Settings(), " "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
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
	r := newRig(t, sandbox.Options{}, sessions(-time.Second, time.Minute))
	settings := filepath.Join(t.TempDir(), "config")
	err := os.WriteFile(settings, []byte("[profile dev] # mine\r\nregion = eu-north-1\r\ncredential_process = false\r\n[profile other]\r\nregion = us-west-1"), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("AWS_PROFILE", "dev")
	t.Setenv("AWS_CONFIG_FILE", settings)
	env := ParseEnvironment(os.Environ())
	cleanUp, err := r.Attach(env, "")
	if err != nil {
		t.Fatal(err)
	}
	delete(env, "AWS_REGION")
	for _, setting := range os.Environ() {
		name, _, _ := strings.Cut(setting, "=")
		t.Setenv(name, env[name])
	}
	for name, value := range env {
		t.Setenv(name, value)
	}
	var held []aws.Credentials
	for range 2 {
		child, err := config.LoadDefaultConfig(t.Context())
		if err != nil || child.Region != "eu-north-1" {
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
	if _, body := r.post(draft{key: r.first}); !strings.Contains(body, "ExpiredTokenException") {
		t.Errorf("expired credentials got %s", body)
	}
	wrongToken := func(q *http.Request) { q.Method, q.URL.Path = http.MethodGet, credentialsPath }
	if status, body := r.post(draft{afterSigning: wrongToken}); status != http.StatusForbidden || strings.Contains(body, "secret") {
		t.Errorf("without the child's token: %d %s", status, body)
	}
	if other, err := config.LoadDefaultConfig(t.Context(), config.WithSharedConfigProfile("other")); err != nil || other.Region != "us-west-1" {
		t.Errorf("another profile has the region %q: %v", other.Region, err)
	}
	cleanUp()
	if _, err := os.Stat(env["AWS_CONFIG_FILE"]); err == nil {
		t.Error("the child's config file outlives it")
	}
}
