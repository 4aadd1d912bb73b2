package proxy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

const readWeb = `{"TypeName":"AWS::EC2::LaunchTemplate","Identifier":"` + sandbox.ExampleWebID + `"}`

var testKey = aws.Credentials{AccessKeyID: "test", SecretAccessKey: "SENTINEL"}

// asCredentialProcess, as its first argument, makes the test binary a profile's credential process.
const asCredentialProcess = "credentials"

func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != asCredentialProcess {
		m.Run()
		return
	}
	if err := FetchCredentials(context.Background(), os.Args[2], os.Stdout); err != nil {
		log.Fatal(err)
	}
}

// rig is a proxy in front of a sandbox, both on loopback.
type rig struct {
	testing.TB
	*Proxy
	box    *sandbox.Sandbox
	config aws.Config
	// lastAuthorization is that of the last request that the sandbox got.
	lastAuthorization atomic.Value
	// signers holds the key id of each request that the sandbox got.
	signers sync.Map
	// env is the child's.
	env     Environment
	cleanUp func()
}

func newRig(t testing.TB, behaviour sandbox.Options, adjust ...func(*Options)) *rig {
	t.Helper()
	r := startRig(t, behaviour, adjust...)
	r.attach(ParseEnvironment(os.Environ()))
	return r
}

func (r *rig) attach(env Environment) {
	r.Helper()
	var err error
	if r.cleanUp, err = r.Attach(r.Context(), env); err != nil {
		r.Fatal(err)
	}
	r.env = env
	r.Cleanup(r.cleanUp)
}

// startRig returns a rig to which no child is attached yet.
func startRig(t testing.TB, behaviour sandbox.Options, adjust ...func(*Options)) *rig {
	t.Helper()
	behaviour.Example = true
	box, err := sandbox.New(behaviour)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{TB: t, box: box}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.lastAuthorization.Store(request.Header.Get("Authorization"))
		signed, _ := parseSignature(request.Header.Get("Authorization"))
		r.signers.Store(signed.keyID, true)
		box.ServeHTTP(w, request)
	}))
	t.Cleanup(server.Close)
	testenv.Isolate(t, server.URL)
	r.config = aws.Config{Region: "us-east-1", BaseEndpoint: &server.URL, Credentials: credentials.StaticCredentialsProvider{Value: testKey}, Retryer: box.Config().Retryer}
	options := Options{Config: r.config, NewRewriter: func(cfg aws.Config) (*rewrite.Rewriter, error) {
		client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
		client.Sleep = func(context.Context, time.Duration) error { return nil }
		launchtemplate.Register(client, cfg)
		return &rewrite.Rewriter{Live: client}, nil
	}}
	options.CredentialProcess = []string{os.Args[0], asCredentialProcess}
	options.LoadProfile = func(ctx context.Context, name string) (aws.Config, error) {
		// Only its credentials are used, since this process may by then have the child's endpoints.
		loaded, err := config.LoadDefaultConfig(ctx, config.WithSharedConfigProfile(name), config.WithSharedConfigFiles([]string{r.sharedPaths.config}))
		cfg := r.config.Copy()
		cfg.Credentials = loaded.Credentials
		return cfg, err
	}
	for _, f := range adjust {
		f(&options)
	}
	if r.Proxy, err = Start(t.Context(), options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	return r
}

// draft is a request before it is signed. The zero value of each field is that of a sound GetResource.
type draft struct {
	url, target, body, service, region, userAgent string
	key                                           aws.Credentials
	age                                           time.Duration
	// beforeSigning and afterSigning change the request.
	beforeSigning, afterSigning func(*http.Request)
}

func (r *rig) post(d draft) (status int, body string) {
	r.Helper()
	d.body = cmp.Or(d.body, readWeb)
	request, err := http.NewRequestWithContext(r.Context(), http.MethodPost, cmp.Or(d.url, r.URL())+"/", strings.NewReader(d.body))
	if err != nil {
		r.Fatal(err)
	}
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", cmp.Or(d.target, targetPrefix+"GetResource"))
	request.Header.Set("User-Agent", d.userAgent)
	if d.beforeSigning != nil {
		d.beforeSigning(request)
	}
	err = v4.NewSigner().SignHTTP(r.Context(), cmp.Or(d.key, testKey), request, hash([]byte(d.body)), cmp.Or(d.service, signingName), cmp.Or(d.region, "us-east-1"), time.Now().Add(-d.age))
	if err != nil {
		r.Fatal(err)
	}
	if d.afterSigning != nil {
		d.afterSigning(request)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(answer)
}

func setHeader(name, value string) func(*http.Request) {
	return func(request *http.Request) { request.Header.Set(name, value) }
}

func updateBody(typeName, identifier, patch string) draft {
	return draft{target: targetPrefix + "UpdateResource", body: fmt.Sprintf(`{"TypeName":%q,"Identifier":%q,"PatchDocument":%q}`, typeName, identifier, patch)}
}

func TestRefusals(t *testing.T) {
	var warnings []string
	var mu sync.Mutex
	r := newRig(t, sandbox.Options{}, func(o *Options) {
		o.Warn = func(message string) { mu.Lock(); defer mu.Unlock(); warnings = append(warnings, message) }
	})
	const unverified, stranger, skewed, unknown = "could not verify", "this request has others", "within 5 minutes", "only Cloud Control's operations"
	oversized := strings.Repeat(" ", maxBody) + readWeb
	cases := []struct {
		name string
		draft
		status int
		want   string
	}{
		{"unsigned", draft{afterSigning: setHeader("Authorization", "")}, 403, "Signature Version 4"},
		{"wrong secret", draft{key: aws.Credentials{AccessKeyID: "test", SecretAccessKey: "other"}}, 403, unverified},
		{"unknown key", draft{key: aws.Credentials{AccessKeyID: "other", SecretAccessKey: "SENTINEL"}}, 403, stranger},
		{"another session", draft{key: aws.Credentials{AccessKeyID: "test", SecretAccessKey: "SENTINEL", SessionToken: "other"}}, 403, stranger},
		{"changed body", draft{afterSigning: func(q *http.Request) { q.Body = io.NopCloser(strings.NewReader(strings.Replace(readWeb, "1", "2", 1))) }}, 403, unverified},
		{"changed operation", draft{afterSigning: setHeader("X-Amz-Target", targetPrefix+"DeleteResource")}, 403, unverified},
		{"changed region", draft{afterSigning: func(q *http.Request) {
			q.Header.Set("Authorization", strings.Replace(q.Header.Get("Authorization"), "us-east-1", "eu-west-1", 1))
		}}, 403, unverified},
		{"unsigned operation", draft{
			beforeSigning: func(q *http.Request) { q.Header.Del("X-Amz-Target") }, afterSigning: setHeader("X-Amz-Target", targetPrefix+"GetResource"),
		}, 403, "cover Host"},
		{"old", draft{age: 6 * time.Minute}, 403, skewed},
		{"from the future", draft{age: -6 * time.Minute}, 403, skewed},
		{"another service's signature", draft{service: "ec2"}, 403, "signed for Cloud Control"},
		{"no region", draft{region: "host.invalid"}, 403, "an AWS region"},
		{"another service's operation", draft{target: "DynamoDB_20120810.ListTables"}, 400, unknown},
		{"unknown operation", draft{target: targetPrefix + "Other"}, 400, unknown},
		{"another method", draft{beforeSigning: func(q *http.Request) { q.Method = http.MethodPut }}, 400, unknown},
		{"another path", draft{url: r.URL() + "/other"}, 400, unknown},
		{"origin", draft{beforeSigning: setHeader("Origin", "null")}, 403, "browser"},
		{"foreign host", draft{beforeSigning: func(q *http.Request) { q.Host = "host.invalid" }}, 403, "only the host"},
		{"large body", draft{body: oversized, afterSigning: setHeader("Expect", "100-continue")}, 413, "at most 4 MiB"},
		{"large body of unknown length", draft{body: oversized, beforeSigning: func(q *http.Request) { q.ContentLength = -1 }}, 413, "at most 4 MiB"},
		{"no JSON", draft{target: targetPrefix + "UpdateResource", body: "{"}, 400, "could not read"},
		{"no patch", draft{target: targetPrefix + "UpdateResource"}, 400, "needs TypeName"},
		{"credentials that were not lent", draft{afterSigning: func(q *http.Request) {
			q.Method, q.URL.Path = http.MethodGet, credentialsPath
			q.Header.Del("Authorization")
		}}, 403, "only to the command"},
	}
	for _, c := range cases {
		if status, body := r.post(c.draft); status != c.status || !strings.Contains(body, c.want) || strings.Contains(body, "SENTINEL") {
			t.Errorf("%s: got %d %s, want %d %s", c.name, status, body, c.status, c.want)
		}
	}
	mu.Lock()
	defer mu.Unlock()
	if calls := r.box.Calls(); len(calls) > 0 || len(warnings) != len(cases) {
		t.Errorf("%d refusals gave %d warnings, and the calls %v", len(cases), len(warnings), calls)
	}
}

func TestAnswersPassUnchanged(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	for _, body := range []string{readWeb, `{"TypeName":"AWS::SQS::Queue","Identifier":"gone"}`} {
		wantStatus, want := r.post(draft{url: *r.config.BaseEndpoint, body: body})
		if status, got := r.post(draft{body: body}); status != wantStatus || got != want {
			t.Errorf("got %d %s, want %d %s", status, got, wantStatus, want)
		}
	}
	if r.Requests() != 2 {
		t.Errorf("counted %d requests", r.Requests())
	}
}

func TestWorksInTheSignedRegion(t *testing.T) {
	r := newRig(t, sandbox.Options{})
	// With no change, the last call is one that rebuilds the write-only values.
	noChange := updateBody(sandbox.TemplateType, sandbox.ExampleWebID, `[{"op":"remove","path":"/LaunchTemplateData/KeyName"}]`)
	for service, d := range map[string]draft{signingName: {}, "ec2": noChange} {
		d.region = "eu-west-1"
		if status, body := r.post(d); status != http.StatusOK || !strings.Contains(fmt.Sprint(r.lastAuthorization.Load()), "/eu-west-1/"+service+"/") {
			t.Errorf("got %d %s after %s", status, body, r.lastAuthorization.Load())
		}
	}
}

type failingClient struct{}

func (failingClient) Do(*http.Request) (*http.Response, error) {
	return nil, errors.New("certificate file Not Found")
}

func TestOwnErrorsNeverSayNotFound(t *testing.T) {
	broken := newRig(t, sandbox.Options{}, func(o *Options) { o.Config.HTTPClient = failingClient{} })
	sound := newRig(t, sandbox.Options{})
	for _, c := range []struct {
		*rig
		draft
		status int
	}{
		{broken, draft{}, http.StatusBadGateway},
		{broken, updateBody(sandbox.GroupType, "web", "[]"), http.StatusServiceUnavailable},
		{sound, updateBody(sandbox.GroupType, "gone", "[]"), http.StatusBadRequest},
		{sound, updateBody("AWS::No::Such", "gone", "[]"), http.StatusBadRequest},
		{sound, updateBody(sandbox.GroupType, "web", `[{"op":"remove","path":"/not found"}]`), http.StatusBadRequest},
	} {
		if status, body := c.post(c.draft); status != c.status || strings.Contains(strings.ToLower(body), "not found") {
			t.Errorf("%s: got %d %s, want %d", c.body, status, body, c.status)
		}
	}
}

func (r *rig) client(endpoint string) *cloudcontrol.Client {
	return cloudcontrol.NewFromConfig(r.config, func(o *cloudcontrol.Options) { o.BaseEndpoint = &endpoint })
}

func TestUpdatesThroughTheSDK(t *testing.T) {
	for _, c := range []struct {
		name, patch, status string
		behaviour           sandbox.Options
		versions            int
	}{
		{"repaired", `[{"op":"add","path":"/LaunchTemplateData/BlockDeviceMappings/-","value":{"DeviceName":"/dev/xvdb"}}]`, "SUCCESS", sandbox.Options{}, 4},
		{"no change", `[]`, "SUCCESS", sandbox.Options{}, 3},
		{"not applied", `[{"op":"remove","path":"/LaunchTemplateData/UserData"}]`, "FAILED", sandbox.Options{InheritVersions: true}, 4},
	} {
		r := newRig(t, c.behaviour)
		// The first reply is lost, so the SDK's retry must be rewritten to the same request.
		var lose sync.Once
		r.box.SetHook(func(call sandbox.Call) (fault sandbox.Fault) {
			if call.Operation == "UpdateResource" {
				lose.Do(func() { fault = sandbox.LostReply })
			}
			return fault
		})
		client := r.client(r.URL())
		started, err := client.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
			TypeName: aws.String(sandbox.TemplateType), Identifier: aws.String(sandbox.ExampleWebID), PatchDocument: &c.patch,
		})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		polled, err := client.GetResourceRequestStatus(t.Context(), &cloudcontrol.GetResourceRequestStatusInput{RequestToken: started.ProgressEvent.RequestToken})
		if err != nil {
			t.Fatalf("%s: %v", c.name, err)
		}
		web, _ := r.box.Template("web")
		if event := polled.ProgressEvent; string(event.OperationStatus) != c.status || aws.ToString(event.Identifier) != sandbox.ExampleWebID || len(web.Versions) != c.versions {
			t.Errorf("%s: %s with %d versions", c.name, event.OperationStatus, len(web.Versions))
		}
	}
}

func TestKnowsTheClientsThatResend(t *testing.T) {
	r := newRig(t, sandbox.Options{}, func(o *Options) {
		o.NewRewriter = func(cfg aws.Config) (*rewrite.Rewriter, error) {
			return &rewrite.Rewriter{Live: live.New(cfg, registry.New(cfg, registry.Options{}), nil)}, nil
		}
	})
	for userAgent, want := range map[string]string{
		"terraform-provider-aws/6.0.0":   "[would-lose] /TagSpecifications",
		"terraform-provider-awscc/1.0.0": "IN_PROGRESS",
		"Pulumi/1.0 PulumiAwsNative/1.0": "IN_PROGRESS",
	} {
		d := updateBody(sandbox.TemplateType, sandbox.ExampleWebID, `[{"op":"add","path":"/LaunchTemplateData","value":{"KeyName":"k"}}]`)
		d.userAgent = userAgent
		if _, body := r.post(d); !strings.Contains(body, want) {
			t.Errorf("%s: got %s, want %s", userAgent, body, want)
		}
	}
}

// BenchmarkPassThrough times a call that is not repaired, through the proxy and straight to the sandbox.
func BenchmarkPassThrough(b *testing.B) {
	r := newRig(b, sandbox.Options{})
	input := &cloudcontrol.GetResourceInput{TypeName: aws.String("AWS::SQS::Queue"), Identifier: aws.String("https://sqs.us-east-1.amazonaws.com/123456789012/jobs")}
	for _, side := range []struct{ name, endpoint string }{{"without", *r.config.BaseEndpoint}, {"with", r.URL()}} {
		b.Run(side.name, func(b *testing.B) {
			client := r.client(side.endpoint)
			for b.Loop() {
				if _, err := client.GetResource(b.Context(), input); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
