// Command everyday measures how often an everyday edit is blocked or warns, on a made-up resource of each updatable type.
//
// Each resource has its required and its read-only values, those that every real one has, a tag, and one of CloudFormation's own tags. It is put into the sandbox, and
// is planned as the command would plan it: online, with every built-in hydrator, and with no prior.
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/registry"
)

func main() {
	schemas := flag.String("schemas", "", "a zip or folder of schemas; the default is AWS's public zip, or $CC_PATCH_SCHEMA_URL")
	region := flag.String("region", "us-east-1", "the region of the public zip")
	isFull := flag.Bool("full", false, "give each resource several optional values at each level, secrets among them")
	flag.Parse()
	if err := measure(context.Background(), os.Stdout, registry.New(aws.Config{Region: *region}, registry.Options{Path: *schemas}), *isFull); err != nil {
		fmt.Fprintln(os.Stderr, "everyday:", err)
		os.Exit(1)
	}
}

// tally counts the types on which one kind of edit was tried, and has a line for each on which it fell short.
type tally struct {
	title string
	tried int
	lines []string
}

func (t *tally) add(typeName string, reasons []string) {
	if t.tried++; len(reasons) > 0 {
		t.lines = append(t.lines, fmt.Sprintf("  %s: %s\n", typeName, strings.Join(slices.Compact(reasons), "; ")))
	}
}

func (t *tally) String() string {
	return fmt.Sprintf("%s: %d of %d (%.1f%%)\n%s\n", t.title, len(t.lines), t.tried, 100*float64(len(t.lines))/float64(max(t.tried, 1)), strings.Join(t.lines, ""))
}

func measure(ctx context.Context, out io.Writer, source *registry.Registry, isFull bool) error {
	names, err := source.TypeNames(ctx)
	if err != nil {
		return err
	}
	tagBlocked, tagWarns := &tally{title: "A tag edit is blocked or fails"}, &tally{title: "A tag edit warns"}
	commonBlocked, anyBlocked := &tally{title: "Another edit is blocked or fails, on the common types"}, &tally{title: "Another edit is blocked or fails, on all types"}
	for _, name := range names {
		trial, err := newTrial(ctx, source, name, isFull)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if trial == nil {
			continue
		}
		if trial.isTaggable() {
			obstacles, warnings := trial.editTag(ctx)
			tagBlocked.add(name, obstacles)
			tagWarns.add(name, warnings)
		}
		if obstacles, isTried := trial.editOther(ctx); isTried {
			anyBlocked.add(name, obstacles)
			if slices.Contains(commonTypes, name) {
				commonBlocked.add(name, obstacles)
			}
		}
	}
	_, err = fmt.Fprint(out, tagBlocked, tagWarns, commonBlocked, anyBlocked)
	return err
}
