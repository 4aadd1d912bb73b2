package main

import (
	"archive/zip"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

const schemasFolder = "testdata/schemas"

// report audits the test's rules against the schemas at a path or, if that is empty, at the URL.
func report(t *testing.T, path, url string) (string, error) {
	t.Helper()
	testenv.Isolate(t, testenv.Nowhere)
	t.Setenv("CC_PATCH_SCHEMA_URL", url)
	file, err := os.ReadFile("testdata/rules.json")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := schema.ParseRules(file)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	err = audit(t.Context(), &out, registry.New(aws.Config{Region: "us-east-1"}, registry.Options{Path: path}), rules)
	return out.String(), err
}

func TestReport(t *testing.T) {
	got, err := report(t, schemasFolder, testenv.Nowhere)
	if err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "testdata/report.golden", got)
}

func TestWithNoPathTheZipIsDownloaded(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		archive := zip.NewWriter(w)
		if err := errors.Join(archive.AddFS(os.DirFS(schemasFolder)), archive.Close()); err != nil {
			t.Error(err)
		}
	}))
	defer server.Close()
	got, err := report(t, "", server.URL)
	if err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "testdata/report.golden", got)
}

func TestAFailedDownloadIsNoCleanReport(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	if got, err := report(t, "", server.URL); err == nil || got != "" {
		t.Errorf("got %q, %v", got, err)
	}
}
