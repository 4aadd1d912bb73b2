package cli

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/pflag"
)

func TestEveryFlagThatAFixNamesExists(t *testing.T) {
	exists := map[string]bool{}
	for _, cmd := range newRootCommand(newApp(nil, nil, nil)).Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) { exists[flag.Name] = true })
	}
	source, err := os.ReadFile("../render/flags.go")
	named := regexp.MustCompile(`(?:--|: +\{")([a-z][a-z-]*)`).FindAllSubmatch(source, -1)
	if err != nil || len(named) == 0 {
		t.Fatalf("no flag is named: %v", err)
	}
	for _, match := range named {
		if !exists[string(match[1])] {
			t.Errorf("no command has --%s", match[1])
		}
	}
}
