package sample

import (
	"archive/zip"
	"io/fs"
	"os"
	"strings"
	"testing"
)

// SchemaFiles returns the contents of the schemas in a zip or a folder, in the order of their file names.
func SchemaFiles(t testing.TB, path string) [][]byte {
	t.Helper()
	files := os.DirFS(path)
	if strings.HasSuffix(path, ".zip") {
		archive, err := zip.OpenReader(path)
		if err != nil {
			t.Fatal(err)
		}
		defer archive.Close()
		files = archive
	}
	names, err := fs.Glob(files, "*.json")
	if err != nil || len(names) == 0 {
		t.Fatalf("%s has no schemas: %v", path, err)
	}
	contents := make([][]byte, len(names))
	for i, name := range names {
		if contents[i], err = fs.ReadFile(files, name); err != nil {
			t.Fatal(err)
		}
	}
	return contents
}
