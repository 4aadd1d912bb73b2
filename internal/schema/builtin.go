package schema

import (
	"embed"
	"errors"
	"io/fs"
	"path"
	"strings"
	"sync"
)

// ruleFiles holds a file of rules for each AWS service, and commonFile for the rules that hold for every type.
//
//go:embed rules/*.json
var ruleFiles embed.FS

const commonFile = "rules/common.json"

var commonRules = sync.OnceValues(func() (*Rules, error) { return loadRules("", commonFile) })

// BuiltInFor compiles the built-in rules that name one type. Those of other types cost nothing.
func BuiltInFor(typeName string) (*Rules, error) {
	if !hasBuiltInService(typeName) {
		return &Rules{}, nil
	}
	return loadRules(typeName, serviceFile(typeName))
}

// BuiltIn compiles the built-in rules of all types, which takes some milliseconds.
func BuiltIn() (*Rules, error) {
	names, err := fs.Glob(ruleFiles, "rules/*.json")
	if err != nil {
		return nil, err
	}
	return loadRules("", names...)
}

func serviceFile(typeName string) string {
	service, _, _ := strings.Cut(strings.TrimPrefix(typeName, "AWS::"), "::")
	return path.Join("rules", strings.ToLower(service)+".json")
}

func hasBuiltInService(typeName string) bool {
	_, err := fs.Stat(ruleFiles, serviceFile(typeName))
	return err == nil
}

func loadRules(onlyType string, names ...string) (*Rules, error) {
	rules := &Rules{}
	var errs []error
	for _, name := range names {
		data, err := ruleFiles.ReadFile(name)
		errs = append(errs, err, rules.addFile(data, onlyType))
	}
	return rules, errors.Join(errs...)
}
