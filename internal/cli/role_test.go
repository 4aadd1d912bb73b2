package cli

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"

	"github.com/ccpatch/ccpatch/internal/testenv"
)

// loopbackOnly fails a request to any other host, so that a client which misses the endpoint reaches nothing.
type loopbackOnly struct{}

func (loopbackOnly) Do(request *http.Request) (*http.Response, error) {
	if request.URL.Hostname() != "127.0.0.1" {
		return nil, fmt.Errorf("the request is for %s", request.URL.Host)
	}
	return http.DefaultClient.Do(request)
}

func TestEveryKindOfProfileSignsInAtTheEndpoint(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTeapot) }))
	defer server.Close()
	testenv.Isolate(t, server.URL)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(home, "config"))
	var profiles bytes.Buffer
	fmt.Fprintf(&profiles, "[profile web]\nrole_arn = arn:aws:iam::1:role/a\nweb_identity_token_file = %s\n", filepath.Join(home, "config"))
	files := map[string]string{}
	for session, expiry := range map[string]string{"signed-in": "2999", "to-renew": "2000"} {
		fmt.Fprintf(&profiles, "[profile %s]\nsso_session = %[1]s\nsso_account_id = 1\nsso_role_name = a\n[sso-session %[1]s]\nsso_region = us-east-1\nsso_start_url = %s\n", session, server.URL)
		files[fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte(session)))] = `{"accessToken":"a","refreshToken":"a","clientId":"a","clientSecret":"a","expiresAt":"` + expiry + `-01-01T00:00:00Z"}`
	}
	files["config"] = profiles.String()
	if err := os.MkdirAll(filepath.Join(home, ".aws/sso/cache"), 0o700); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, profile := range []string{"web", "signed-in", "to-renew"} {
		cfg, err := config.LoadDefaultConfig(t.Context(), config.WithSharedConfigProfile(profile), config.WithHTTPClient(loopbackOnly{}), signInAt(server.URL))
		if err == nil {
			_, err = cfg.Credentials.Retrieve(t.Context())
		}
		if err == nil || !strings.Contains(err.Error(), "StatusCode: 418") {
			t.Errorf("%s: %v", profile, err)
		}
	}
}
