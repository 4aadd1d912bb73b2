package proxy

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch/sandbox"
)

const otherRole = "arn:aws:iam::222222222222:role/deploy"

func proxyingSTS(o *Options) { o.ProxiesSTS = true }

// useFiles writes the two shared files, and has this process read them.
func useFiles(t *testing.T, configText, credentialsText string) {
	t.Helper()
	for variable, text := range map[string]string{"AWS_CONFIG_FILE": configText, "AWS_SHARED_CREDENTIALS_FILE": credentialsText} {
		path := filepath.Join(t.TempDir(), "file")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv(variable, path)
	}
}

// updatesAs has a client send an update that needs reads from three services, and returns the keys that signed them all.
func (r *rig) updatesAs(cfg aws.Config) string {
	r.Helper()
	if _, err := cfg.Credentials.Retrieve(r.Context()); err != nil {
		r.Fatal(err)
	}
	r.signers.Clear()
	_, err := cloudcontrol.NewFromConfig(cfg).UpdateResource(r.Context(), &cloudcontrol.UpdateResourceInput{
		TypeName: aws.String(sandbox.TemplateType), Identifier: aws.String(sandbox.ExampleWebID), PatchDocument: aws.String(newType),
	})
	if err != nil {
		r.Fatal(err)
	}
	var keys []string
	for signer := range r.signers.Range {
		keys = append(keys, fmt.Sprint(signer))
	}
	return strings.Join(keys, " and ")
}

func loadChild(t *testing.T, options ...func(*config.LoadOptions) error) aws.Config {
	t.Helper()
	cfg, err := config.LoadDefaultConfig(t.Context(), options...)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

func TestAnAssumedRoleIsServedAsThatRole(t *testing.T) {
	r := newRig(t, sandbox.Options{}, proxyingSTS)
	become(t, r.env)
	child := loadChild(t)
	// The second role is assumed with the first one's keys, and its keys are then renewed.
	for _, role := range []string{otherRole, "arn:aws:iam::333333333333:role/next"} {
		child.Credentials = aws.NewCredentialsCache(stscreds.NewAssumeRoleProvider(sts.NewFromConfig(child), role))
		for range 2 {
			child.Credentials.(*aws.CredentialsCache).Invalidate()
			got := r.updatesAs(child)
			if own, _ := child.Credentials.Retrieve(t.Context()); got != own.AccessKeyID || got == testKey.AccessKeyID {
				t.Errorf("the calls for %s were signed by %s", own.AccessKeyID, got)
			}
		}
	}
	if len(r.upstreams) != 2 {
		t.Errorf("two roles have %d upstreams, so a poll with renewed keys would not find its update", len(r.upstreams))
	}
}

func TestSTSLendsNoIdentity(t *testing.T) {
	r := newRig(t, sandbox.Options{}, proxyingSTS)
	become(t, r.env)
	for want, keys := range map[string]aws.CredentialsProvider{
		"--proxy-sts=false": credentials.NewStaticCredentialsProvider("other", "other", ""),
		"could not verify":  credentials.NewStaticCredentialsProvider(testKey.AccessKeyID, "other", ""),
	} {
		_, err := sts.NewFromConfig(loadChild(t, config.WithCredentialsProvider(keys))).GetCallerIdentity(t.Context(), nil)
		if err == nil || !strings.Contains(err.Error(), want) || len(r.box.Calls()) > 0 {
			t.Errorf("got %v after the calls %v, want %s", err, r.box.Calls(), want)
		}
	}
	_, _ = sts.NewFromConfig(loadChild(t, config.WithCredentialsProvider(aws.AnonymousCredentials{}))).GetCallerIdentity(t.Context(), nil)
	if signature := r.lastAuthorization.Load(); signature != "" {
		t.Errorf("a call with no signature went on with %v", signature)
	}
}

func TestAProfileIsServedAsThatProfile(t *testing.T) {
	if _, err := os.Stat("/bin/sh"); err != nil {
		t.Skip("one of the profiles needs a shell")
	}
	noCredentials := func(o *Options) {
		o.Config.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return aws.Credentials{}, errors.New("none") })
	}
	r := startRig(t, sandbox.Options{}, proxyingSTS, noCredentials)
	t.Setenv("AWS_ENDPOINT_URL_STS", *r.config.BaseEndpoint)
	useFiles(t, `
[profile role]
role_arn = `+otherRole+`
source_profile = stored
[profile own source]
role_arn = `+otherRole+`
source_profile = own source
[profile process]
credential_process = echo '{"Version": 1, "AccessKeyId": "process'$$'", "SecretAccessKey": "SENTINEL"}'
[profile unused]
credential_process = false
`, "[stored]\r\naws_access_key_id=stored\r\naws_secret_access_key = SENTINEL # mine\r\n[own source]\naws_access_key_id=source\naws_secret_access_key=s")
	env := ParseEnvironment(os.Environ())
	if _, err := r.Attach(t.Context(), env); err == nil {
		t.Error("the child would run although the credentials in its variables do not work")
	}
	delete(env, "AWS_ACCESS_KEY_ID")
	delete(env, "AWS_SECRET_ACCESS_KEY")
	r.attach(env)
	// The proxy shares this process's variables, so it loads the profiles before those become the child's.
	for _, name := range []string{"role", "process"} {
		if _, err := r.profile(t.Context(), name); err != nil {
			t.Fatal(err)
		}
	}
	become(t, r.env)
	for profile, prefix := range map[string]string{"stored": "stored", "role": "ASIA", "own source": "ASIA", "process": "process"} {
		child := loadChild(t, config.WithSharedConfigProfile(profile))
		got := r.updatesAs(child)
		if own, _ := child.Credentials.Retrieve(t.Context()); got != own.AccessKeyID || !strings.HasPrefix(got, prefix) {
			t.Errorf("%s: the calls for %s were signed by %s", profile, own.AccessKeyID, got)
		}
	}
	if status, body := r.post(draft{key: aws.Credentials{AccessKeyID: "stored", SecretAccessKey: "guess"}}); status != http.StatusForbidden {
		t.Errorf("a profile's key id without its secret got %d %s", status, body)
	}
}

func TestOnlyAProfileWithOneMeaningIsLent(t *testing.T) {
	files := sharedFiles{config: `
[profile keys]
aws_access_key_id = a
aws_secret_access_key = SENTINEL
[profile "my role"]
role_arn: a
source_profile = keys
[profile two sources]
aws_access_key_id = a
credential_process = b
[profile variables]
role_arn = a
credential_source = Environment
[profile chained]
role_arn = a
source_profile = variables
[profile loop]
role_arn = a
source_profile = loop
[profile overridden]
sso_role_name = a
[profile bare]
region = us-east-1
[sso-session a]
sso_region = us-east-1
`, credentials: "[overridden]\naws_access_key_id = a"}
	lent := slices.Sorted(maps.Keys(files.lendableProfiles()))
	if !slices.Equal(lent, []string{`"my role"`, "keys", "loop"}) || strings.Contains(files.configWithout(lent), "SENTINEL") {
		t.Errorf("%q are lent, which leaves:\n%s", lent, files.configWithout(lent))
	}
}

func TestAProfileWithoutCredentialsGetsNone(t *testing.T) {
	r := startRig(t, sandbox.Options{}, sessions(time.Hour))
	useFiles(t, "[profile own]\ncredential_process = false\n[profile bare]\nregion = us-east-1", "")
	t.Setenv("AWS_PROFILE", "own")
	r.attach(ParseEnvironment(os.Environ()))
	become(t, r.env)
	if got, err := loadChild(t, config.WithSharedConfigProfile("bare")).Credentials.Retrieve(t.Context()); err == nil {
		t.Errorf("it got the key %s", got.AccessKeyID)
	}
	t.Setenv(credentialsFileVariable, filepath.Join(t.TempDir(), "other"))
	if got, err := loadChild(t).Credentials.Retrieve(t.Context()); err == nil {
		t.Errorf("with another credentials file, the profile got the key %s", got.AccessKeyID)
	}
}

func TestKeysOfAProfileStayOutOfTheChildsVariables(t *testing.T) {
	r := startRig(t, sandbox.Options{}, func(o *Options) {
		useFiles(t, "", "[dev]\naws_access_key_id=dev\naws_secret_access_key=s\n[prod]\naws_access_key_id=prod\naws_secret_access_key=s")
		o.Config = loadChild(t, config.WithSharedConfigProfile("dev"))
	})
	r.attach(ParseEnvironment(os.Environ()))
	r.env["AWS_PROFILE"] = "prod"
	become(t, r.env)
	if chosen, err := loadChild(t).Credentials.Retrieve(t.Context()); chosen.AccessKeyID != "prod" {
		t.Errorf("a script that sets AWS_PROFILE=prod gets the key %q: %v", chosen.AccessKeyID, err)
	}
}
