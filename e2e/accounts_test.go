package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

func TestOneApplyInThreeAccounts(t *testing.T) {
	w := newTofuWorkspace(t, "testdata/accounts.tf")
	accounts := map[string]*sandbox.Sandbox{"own": w.box}
	own, byNumber := w.box, map[string]*sandbox.Sandbox{}
	for name, number := range map[string]string{"role": "222222222222", "profile": "333333333333"} {
		box, err := sandbox.New(sandbox.Options{Account: number})
		if err != nil {
			t.Fatal(err)
		}
		accounts[name], byNumber[number] = box, box
	}
	// One endpoint serves them all, as AWS's does. The key that signs a request says whose it is.
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		box := own
		for number, other := range byNumber {
			if strings.Contains(request.Header.Get("Authorization"), "Credential=ASIA"+number) {
				box = other
			}
		}
		box.ServeHTTP(reply, request)
	}))
	t.Cleanup(server.Close)
	w.env = append(w.env, "AWS_ENDPOINT_URL="+server.URL,
		"AWS_CONFIG_FILE="+w.write("config", "[profile third]\nrole_arn = arn:aws:iam::333333333333:role/deploy\nsource_profile = keys\n"),
		"AWS_SHARED_CREDENTIALS_FILE="+w.write("credentials", "[keys]\naws_access_key_id = keys\naws_secret_access_key = keys\n"))

	w.underExec("tofu", "apply", "-auto-approve", "-no-color", "-var", "size=micro")
	w.underExec("tofu", "apply", "-auto-approve", "-no-color", "-var", "size=large")
	for name, box := range accounts {
		w.box = box
		template, data := w.template("shop")
		want := w.parse(fmt.Sprintf(`{"KeyName": %q, "InstanceType": "t3.large"}`, name))
		if len(template.Versions) != 2 || !document.Equal(data, want) {
			t.Errorf("the account %s has %d versions, and the latest is %s", name, len(template.Versions), data.JSON())
		}
	}
}
