package codes

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestEveryCodeIsInTheManual(t *testing.T) {
	read := func(name string) string {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	manual := read("../docs/reference/findings.md") + read("../docs/reference/check.md") + read("../docs/reference/repair.md")
	declared := regexp.MustCompile(`(?m)^\t\w+ = "(.+)"$`).FindAllStringSubmatch(read("codes.go"), -1)
	if len(declared) == 0 {
		t.Fatal("found no codes")
	}
	for _, code := range declared {
		if !strings.Contains(manual, "`"+code[1]+"`") {
			t.Errorf("no page explains the code %s", code[1])
		}
	}
}
