package main

import (
	"bytes"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheDefaultSchemasAreTheSandboxes(t *testing.T) {
	embedded, folder := must(openSchemas("")), must(openSchemas("../../sandbox/schemas"))
	for _, file := range must(fs.Glob(embedded, "*.json")) {
		if !bytes.Equal(must(fs.ReadFile(embedded, file)), must(fs.ReadFile(folder, file))) {
			t.Errorf("copy %s from sandbox/schemas again", file)
		}
	}
	if _, err := openSchemas(filepath.Join(t.TempDir(), "missing")); err == nil {
		t.Error("schemas that do not exist were opened")
	}
}

func TestATypeThatTerraformCannotExpressIsLeftOut(t *testing.T) {
	for source, want := range map[string]string{
		`{"typeName": "Widget"}`: "not the name of a type",
		`{"typeName": "Test::Shop::Widget", "properties": {"Size": {}, "size": {}}}`: "would both be named size",
		`{"typeName": "Test::Shop::Widget", "properties": {"Part": {"$ref": "#/definitions/Part"}},
		  "definitions": {"Part": {"properties": {"Part": {"$ref": "#/definitions/Part"}}}}}`: "more than 2000 attributes",
	} {
		schemas := fstest.MapFS{"widget.json": {Data: []byte(source)}}
		if _, err := loadType(schemas, "widget.json"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
		if len(newProvider(schemas).Resources(t.Context())) > 0 {
			t.Errorf("%s became a resource", source)
		}
	}
}
