package all_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/aws/smithy-go/middleware"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/hydrate/hydratetest"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// TestEveryFieldHasItsPlace sets every field of the SDK's outputs, and lists what
// is left over on either side. A line that appears after an upgrade may call for a rename.
func TestEveryFieldHasItsPlace(t *testing.T) {
	schemas := snapshot(t)
	lines := map[string]bool{}
	for _, c := range loadCases(t) {
		if !c.Whole {
			continue
		}
		cfg := newFixture(t, c).cfg
		cfg.APIOptions = append(cfg.APIOptions, fillOutput)
		w := newWorld(t, c, schemas, cfg)
		state, err := w.client.Read(t.Context(), w.resource)
		must(t, err)
		hydration, err := all.New(cfg).Hydrate(t.Context(), state.Schema, state.Identifier, state.Live, state.Schema.WriteOnly())
		must(t, err)
		note := func(fault string, path document.Path) {
			// The same struct recurs all over a large model, so its field is listed once.
			path = slices.DeleteFunc(path, func(segment string) bool { _, isIndex := document.ParseIndex(segment); return isIndex })
			lines[fmt.Sprintf("%s: %s: %s\n", c.Type, fault, strings.Join(path[max(len(path)-2, 0):], "."))] = true
		}
		for _, pointer := range hydration.Lossy {
			note("not in the schema", document.ParsePointer(pointer))
		}
		for _, pointer := range hydration.Known {
			path := document.ParsePointer(pointer)
			node, value := schema.Of(state.Schema).At(path), parse(t, string(hydration.Values)).At(path)
			for _, missing := range hydratetest.Missing(node, value, path) {
				note("not returned", missing)
			}
		}
	}
	golden.Check(t, "testdata/unmatched-fields.txt", strings.Join(slices.Sorted(maps.Keys(lines)), ""))
}

func fillOutput(stack *middleware.Stack) error {
	fill := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		hydratetest.Fill(out.Result)
		return out, metadata, err
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("Fill", fill), middleware.Before)
}
