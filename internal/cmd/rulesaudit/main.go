// Command rulesaudit lists what a release of the CloudFormation registry asks of the built-in rules: write-only values
// that have no policy, rules whose type or path has gone, and descriptions that call for a rule and have none.
//
// The list is for a person to read, since a description can mislead. The exit code is 0 whatever it holds.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/registry"
)

func main() {
	schemas := flag.String("schemas", "", "a zip or folder of schemas; the default is AWS's public zip, or $CC_PATCH_SCHEMA_URL")
	region := flag.String("region", "us-east-1", "the region of the public zip")
	flag.Parse()
	rules, err := schema.BuiltIn()
	if err == nil {
		source := registry.New(aws.Config{Region: *region}, registry.Options{Path: *schemas})
		err = audit(context.Background(), os.Stdout, source, rules)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "rulesaudit:", err)
		os.Exit(1)
	}
}

// audit writes the report. The rules are those whose types and paths it looks for.
func audit(ctx context.Context, out io.Writer, source *registry.Registry, rules *schema.Rules) error {
	schemas, err := loadSchemas(ctx, source)
	if err != nil {
		return err
	}
	sections := []section{
		{"Write-only values that can be updated and have no send rule", guessedPolicies(schemas)},
		{"Rules whose type or path has gone", strandedRules(schemas, rules)},
	}
	for _, s := range append(sections, unheededDescriptions(schemas)...) {
		if _, err := io.WriteString(out, s.String()); err != nil {
			return err
		}
	}
	return nil
}

// loadSchemas returns every schema of the source, sorted by type.
func loadSchemas(ctx context.Context, source *registry.Registry) ([]*schema.Schema, error) {
	names, err := source.TypeNames(ctx)
	if err != nil {
		return nil, err
	}
	schemas := make([]*schema.Schema, len(names))
	for i, name := range names {
		data, err := source.Document(ctx, name)
		if err == nil {
			schemas[i], err = schema.Parse(data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	return schemas, nil
}

// section is one list of the report.
type section struct {
	title string
	lines []string
}

func (s section) String() string {
	heading := fmt.Sprintf("%s (%d)", s.title, len(s.lines))
	return strings.Join(append([]string{heading}, s.lines...), "\n  ") + "\n\n"
}
