package registry

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/credentials/ssocreds"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	queue      = "AWS::SQS::Queue"
	queueFile  = "aws-sqs-queue.json"
	queueJSON  = `{"typeName":"AWS::SQS::Queue","properties":{}}`
	describing = "DescribeType"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func lookUp(t *testing.T, cfg aws.Config, options Options) {
	t.Helper()
	if s, err := New(cfg, options).Schema(t.Context(), queue, ""); err != nil || s.TypeName() != queue {
		t.Fatal(err)
	}
}

func zipOf(files map[string]string) []byte {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		must(must(archive.Create(name)).Write([]byte(content)))
	}
	must(0, archive.Close())
	return data.Bytes()
}

func write(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func TestLocalSources(t *testing.T) {
	for _, path := range []string{
		write(t, "any.json", "\ufeff"+queueJSON),
		write(t, "described.json", fmt.Sprintf(`{"TypeName":%q,"Schema":%q}`, queue, queueJSON)),
		filepath.Dir(write(t, queueFile, queueJSON)),
		filepath.Dir(write(t, "Named Otherwise.JSON", queueJSON)),
		write(t, "a.zip", string(zipOf(map[string]string{"schemas/" + queueFile: queueJSON, "__MACOSX/._" + queueFile: "x"}))),
	} {
		lookUp(t, aws.Config{}, Options{Path: path})
		for _, misspelt := range []string{"AWS::SQS::Queues", "aws::sqs::queue"} {
			_, err := New(aws.Config{}, Options{Path: path}).Schema(t.Context(), misspelt, "")
			if !errors.Is(err, ErrUnknownType) || !strings.Contains(err.Error(), "did you mean "+queue) {
				t.Errorf("%s: %v", path, err)
			}
		}
	}
}

func TestBadLocalSources(t *testing.T) {
	for path, want := range map[string]string{
		filepath.Join(t.TempDir(), "missing"): "missing: ",
		write(t, "a.json", "{\n"):             "not valid JSON",
		write(t, "b.json", "{}"):              "no typeName",
		write(t, "c.zip", "text"):             "not a valid zip",
		write(t, "d.zip", string(zipOf(map[string]string{"a/" + queueFile: queueJSON, "b/" + queueFile: queueJSON}))): "more than once",
	} {
		if _, err := New(aws.Config{}, Options{Path: path}).Schema(t.Context(), queue, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := New(aws.Config{}, Options{Path: "."}).Schema(t.Context(), "../../etc::a::b", ""); !errors.Is(err, ErrUnknownType) {
		t.Error(err)
	}
}

func TestLookUpsShareOneCallThatOutlivesItsCaller(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	r := New(box.Config(), Options{})
	impatient, giveUp := context.WithCancel(t.Context())
	release := make(chan struct{})
	box.SetHook(func(sandbox.Call) sandbox.Fault { giveUp(); <-release; return sandbox.NoFault })
	if _, err := r.Schema(impatient, queue, ""); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var lookups sync.WaitGroup
	for range 20 {
		lookups.Go(func() { must(r.Schema(t.Context(), queue, "")) })
	}
	close(release)
	if lookups.Wait(); box.Count("", describing) != 1 {
		t.Errorf("%d calls", box.Count("", describing))
	}
}

func TestAFailureIsNotCached(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	r := New(box.Config(), Options{CacheDir: t.TempDir(), ZipURL: testenv.Nowhere})
	box.Deny("cloudformation:DescribeType")
	if _, err := r.Schema(t.Context(), queue, ""); !errors.Is(err, ErrNoSchema) || !strings.Contains(err.Error(), "cloudformation:DescribeType") {
		t.Fatal(err)
	}
	box.Deny()
	must(r.Schema(t.Context(), queue, ""))
	if _, err := r.Schema(t.Context(), "AWS::No::Such", ""); !errors.Is(err, ErrUnknownType) {
		t.Error(err)
	}
}

func TestDiskCache(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	options := Options{CacheDir: t.TempDir()}
	expect := func(what string, calls int, cfg aws.Config) {
		t.Helper()
		box.ResetCalls()
		if lookUp(t, cfg, options); box.Count("", describing) != calls {
			t.Errorf("%s: %d calls, want %d", what, box.Count("", describing), calls)
		}
	}
	eachEntry := func(change func(path string) error) {
		for _, path := range must(filepath.Glob(filepath.Join(options.CacheDir, cacheFormat, "*"))) {
			must(0, change(path))
		}
	}
	expect("cold", 1, box.Config())
	expect("warm", 0, box.Config())
	region, account := box.Config(), box.Config()
	region.Region, account.Credentials = "eu-west-1", credentials.NewStaticCredentialsProvider("other", "other", "")
	expect("another region", 1, region)
	expect("another account", 1, account)

	eachEntry(func(path string) error {
		return os.WriteFile(path, bytes.Replace(must(os.ReadFile(path)), []byte("createOnly"), []byte("createOnlx"), 1), 0o600)
	})
	expect("damaged", 1, box.Config())
	old := time.Now().Add(-2 * defaultMaxAge)
	eachEntry(func(path string) error { return os.Chtimes(path, old, old) })
	expect("expired", 1, box.Config())
	expect("renewed", 0, box.Config())

	options.CacheDir = write(t, "not-a-folder", "")
	expect("unwritable", 1, box.Config())
}

func TestRegistriesShareACache(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	options := Options{CacheDir: t.TempDir()}
	var lookups sync.WaitGroup
	for range 20 {
		lookups.Go(func() { must(New(box.Config(), options).Schema(t.Context(), queue, "")) })
	}
	lookups.Wait()
	if files := must(os.ReadDir(filepath.Join(options.CacheDir, cacheFormat))); len(files) != 1 {
		t.Errorf("the cache holds %v", files)
	}
}

func TestPublicZipWithoutCredentials(t *testing.T) {
	var downloads atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if downloads.Add(1) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_, _ = w.Write(zipOf(map[string]string{queueFile: queueJSON}))
	}))
	defer server.Close()
	cfg := aws.Config{Credentials: credentials.StaticCredentialsProvider{}}
	options := Options{ZipURL: server.URL, CacheDir: t.TempDir()}
	offline := Options{ZipURL: server.URL, CacheDir: options.CacheDir, Offline: true}
	for _, o := range []Options{offline, options} {
		if _, err := New(cfg, o).Schema(t.Context(), queue, ""); !errors.Is(err, ErrNoSchema) {
			t.Fatal(err)
		}
	}
	lookUp(t, cfg, options)
	lookUp(t, cfg, options)
	if lookUp(t, cfg, offline); downloads.Load() != 2 {
		t.Errorf("%d downloads", downloads.Load())
	}
}

func TestZipURL(t *testing.T) {
	for region, want := range map[string]string{
		"eu-west-1":         "https://schema.cloudformation.eu-west-1.amazonaws.com/CloudformationSchema.zip",
		"cn-north-1":        "https://schema.cloudformation.cn-north-1.amazonaws.com.cn/CloudformationSchema.zip",
		"us-gov-west-1":     "https://schema.cloudformation.us-gov-west-1.amazonaws.com/CloudformationSchema.zip",
		"eusc-de-east-1":    "https://schema.cloudformation.eusc-de-east-1.amazonaws.eu/CloudformationSchema.zip",
		"us-iso-east-1":     "https://schema.cloudformation.us-iso-east-1.c2s.ic.gov/CloudformationSchema.zip",
		"us-isob-east-1":    "https://schema.cloudformation.us-isob-east-1.sc2s.sgov.gov/CloudformationSchema.zip",
		"x.example.com/a-1": "", "": "",
	} {
		if got, err := zipURL(t.Context(), region); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %s, %v", region, got, err)
		}
	}
}

func TestSchemasFromAnFS(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	archive := zipOf(map[string]string{queueFile: queueJSON})
	lookUp(t, box.Config(), Options{FS: must(zip.NewReader(bytes.NewReader(archive), int64(len(archive))))})
	files := fstest.MapFS{"schemas/AWS_SQS_Queue.json": {Data: []byte(queueJSON)}, "README.md": {}}
	lookUp(t, box.Config(), Options{FS: files})
	if _, err := New(box.Config(), Options{FS: files}).Schema(t.Context(), sandbox.TemplateType, ""); !errors.Is(err, ErrUnknownType) {
		t.Error(err)
	}
	if _, err := New(box.Config(), Options{FS: files, Path: "."}).Schema(t.Context(), queue, ""); err == nil {
		t.Error("a Path beside an FS was accepted")
	}
	if calls := box.Calls(); len(calls) > 0 {
		t.Errorf("AWS was asked: %v", calls)
	}
}

func TestTheCallersOwnClient(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	lookUp(t, aws.Config{}, Options{DescribeType: cloudformation.NewFromConfig(box.Config()).DescribeType, ZipURL: testenv.Nowhere})
}

func TestPublicZipWhenDescribeTypeIsDenied(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write(zipOf(map[string]string{queueFile: queueJSON}))
	}))
	defer server.Close()
	t.Setenv("CC_PATCH_SCHEMA_URL", server.URL)
	box := must(sandbox.New(sandbox.Options{}))
	box.Deny("cloudformation:DescribeType")
	r := New(aws.Config{}, Options{DescribeType: cloudformation.NewFromConfig(box.Config()).DescribeType})
	must(r.Schema(t.Context(), queue, ""))
	if _, err := r.Schema(t.Context(), "AWS::SQS::Queues", ""); !errors.Is(err, ErrUnknownType) {
		t.Error(err)
	}
	// The zip cannot tell whether a private type, or a version of one, exists.
	for _, key := range []typeVersion{{"Acme::Shop::Widget", ""}, {queue, "00000002"}} {
		_, err := r.Schema(t.Context(), key.typeName, key.versionID)
		if errors.Is(err, ErrUnknownType) || !errors.Is(err, errDenied) {
			t.Errorf("%v: %v", key, err)
		}
	}
}

func TestExpiredCredentialsSaySo(t *testing.T) {
	box := must(sandbox.New(sandbox.Options{}))
	box.SetHook(func(sandbox.Call) sandbox.Fault { return sandbox.ExpiredCredentials })
	signedOut := box.Config()
	signedOut.Credentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{}, &ssocreds.InvalidTokenError{}
	})
	for _, cfg := range []aws.Config{box.Config(), signedOut} {
		_, err := New(cfg, Options{ZipURL: testenv.Nowhere}).Schema(t.Context(), queue, "")
		if errors.Is(err, ErrNoSchema) || !strings.Contains(fmt.Sprint(err), "the AWS credentials have expired") {
			t.Error(err)
		}
	}
}
