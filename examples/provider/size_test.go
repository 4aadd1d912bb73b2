package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestAtMostSixtyLinesTouchCCPatch counts all of patcher.go, imports and braces included, and each
// line elsewhere that uses it. Only blank lines and comments are free.
func TestAtMostSixtyLinesTouchCCPatch(t *testing.T) {
	count := 0
	for _, name := range must(filepath.Glob("*.go")) {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		source := string(must(os.ReadFile(name)))
		isPatcher := name == "patcher.go"
		if importsCCPatch := strings.Contains(source, `"github.com/ccpatch/`); importsCCPatch != isPatcher {
			t.Errorf("%s: patcher.go, and no other file, must import cc-patch", name)
		}
		for line := range strings.Lines(source) {
			line = strings.TrimSpace(line)
			isCode := line != "" && !strings.HasPrefix(line, "//")
			touches := isPatcher || strings.Contains(strings.ToLower(line), "patcher") || strings.Contains(line, "errGone")
			if isCode && touches {
				count++
			}
		}
	}
	t.Logf("%d lines touch cc-patch", count)
	if count > 60 {
		t.Fail()
	}
}
