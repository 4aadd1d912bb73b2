package all_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

// testCase is one file of testdata/cases, a txtar archive with these sections:
//
//	case                 the fields below, in JSON
//	model                the resource as its handler holds it, write-only values included
//	reply OP [WORD...]   the body of the answer to the operation OP, if its request holds every word; the first match wins
//	moto                 aws commands that create the resource; after NAME = COMMAND, the output stands for NAME
type testCase struct {
	Type string
	// Set is an edit, PATH=VALUE, that has nothing to do with the rebuilt values.
	Set string
	// Unreadable lists the paths on which that edit alone is blocked.
	Unreadable []string
	// Kept lists the unreadable paths that block nothing, since the service keeps a value that an update leaves out.
	Kept []string
	// NotSent lists the rebuilt paths that the edit must leave out, since sending them again would have an effect.
	NotSent []string
	// Lossy lists the settings that block any update.
	Lossy []string
	// Refused is the code of a finding that blocks any update.
	Refused string
	// Respelt maps paths to other ways to declare their values, which must be no change.
	Respelt map[string]json.RawMessage
	// Masked lists texts in the model that no plan may show.
	Masked []string
	// Whole says that the paths take whole SDK structs, whose fields are compared with the schema.
	Whole bool

	name, model, moto string
	replies           []txtar.File
}

func loadCases(t *testing.T) []*testCase {
	t.Helper()
	files, err := filepath.Glob("testdata/cases/*.txtar")
	must(t, err)
	var cases []*testCase
	for _, file := range files {
		archive, err := txtar.ParseFile(file)
		must(t, err)
		c := &testCase{name: strings.TrimSuffix(filepath.Base(file), ".txtar")}
		for _, section := range archive.Files {
			switch kind, _, _ := strings.Cut(section.Name, " "); kind {
			case "case":
				decoder := json.NewDecoder(bytes.NewReader(section.Data))
				decoder.DisallowUnknownFields()
				must(t, decoder.Decode(c))
			case "model":
				c.model = string(section.Data)
			case "moto":
				c.moto = string(section.Data)
			case "reply":
				c.replies = append(c.replies, section)
			default:
				t.Fatalf("%s: unknown section %q", file, section.Name)
			}
		}
		cases = append(cases, c)
	}
	return cases
}

// fixture serves a case's replies over HTTP.
type fixture struct {
	cfg aws.Config

	mu     sync.Mutex
	used   map[string]bool
	denied string
}

// operationHeader tells the fixture the operation, which REST protocols do not name.
const operationHeader = "X-Test-Operation"

type namingClient struct{}

func (namingClient) Do(r *http.Request) (*http.Response, error) {
	r.Header.Set(operationHeader, awsmiddleware.GetOperationName(r.Context()))
	return http.DefaultClient.Do(r)
}

func serviceConfig(endpoint string) aws.Config {
	return aws.Config{
		Region: "us-east-1", BaseEndpoint: &endpoint, HTTPClient: namingClient{}, RetryMaxAttempts: 1,
		Credentials: credentials.NewStaticCredentialsProvider("test", "test", ""),
	}
}

func newFixture(t *testing.T, c *testCase) *fixture {
	f := &fixture{used: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			// A denied read cancels those beside it, some in the middle of their request.
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		request, _ := url.PathUnescape(r.RequestURI + " " + string(body))
		f.mu.Lock()
		defer f.mu.Unlock()
		operation := r.Header.Get(operationHeader)
		i := slices.IndexFunc(c.replies, func(reply txtar.File) bool {
			words := strings.Fields(reply.Name)
			return words[1] == operation && !slices.ContainsFunc(words[2:], func(word string) bool { return !strings.Contains(request, word) })
		})
		switch {
		case i < 0:
			t.Errorf("no reply for %s %s", operation, request)
			w.WriteHeader(http.StatusBadRequest)
		case operation == f.denied:
			deny(w, r, request)
		default:
			f.used[c.replies[i].Name] = true
			_, _ = w.Write(c.replies[i].Data)
		}
	}))
	t.Cleanup(server.Close)
	f.cfg = serviceConfig(server.URL)
	return f
}

func (f *fixture) setDenied(operation string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.denied = operation
}

// deny answers as IAM does, in the request's protocol.
func deny(w http.ResponseWriter, r *http.Request, request string) {
	body := `{"__type":"AccessDeniedException","message":"no"}`
	switch signature := r.Header.Get("Authorization"); {
	case strings.Contains(signature, "/ec2/"):
		body = "<Response><Errors><Error><Code>UnauthorizedOperation</Code></Error></Errors></Response>"
	case strings.Contains(signature, "/s3/"):
		body = "<Error><Code>AccessDenied</Code></Error>"
	case strings.Contains(request, "Action="):
		body = "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>"
	}
	w.WriteHeader(http.StatusForbidden)
	_, _ = io.WriteString(w, body)
}

// createOnMoto runs the case's commands, and returns the case with the names that moto gave.
func (c testCase) createOnMoto(t *testing.T, endpoint string) *testCase {
	for script := c.moto; script != ""; {
		var line string
		line, script, _ = strings.Cut(script, "\n")
		name, command, named := strings.Cut(line, " = ")
		if !named {
			command = line
		}
		var stderr bytes.Buffer
		cmd := testenv.Command(t, endpoint, "aws", append(strings.Fields(command), "--output", "text")...)
		cmd.Stderr = &stderr
		output, err := cmd.Output()
		if err != nil {
			t.Fatalf("aws %s: %v\n%s", command, err, &stderr)
		}
		if value := strings.TrimSpace(string(output)); named {
			script, c.model = strings.ReplaceAll(script, name, value), strings.ReplaceAll(c.model, name, value)
		}
	}
	return &c
}

func (c *testCase) operations() []string {
	var operations []string
	for _, reply := range c.replies {
		operations = append(operations, strings.Fields(reply.Name)[1])
	}
	slices.Sort(operations)
	return slices.Compact(operations)
}

func parse(t *testing.T, text string) document.Value {
	t.Helper()
	value, err := document.ParseString(text)
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func noWait(ctx context.Context, _ time.Duration) error { return ctx.Err() }
