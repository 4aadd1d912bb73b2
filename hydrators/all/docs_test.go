package all_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// notRebuiltFile has a type and a pointer on each line. With it, the page can be written without the registry.
const notRebuiltFile = "testdata/not-rebuilt.txt"

// TestNotRebuiltValuesAgreeWithTheRegistry derives that file: the state that an update can change, and that neither a hydrator nor a rule gives.
func TestNotRebuiltValuesAgreeWithTheRegistry(t *testing.T) {
	schemas, set := snapshot(t), all.New(aws.Config{})
	var lines []string
	for _, read := range set.Reads() {
		parsed, err := schemas.Schema(t.Context(), read.Type, "")
		must(t, err)
		for _, pointer := range parsed.WriteOnly() {
			n := schema.Of(parsed).At(document.ParsePointer(pointer))
			isState := n.Is(schema.OutermostWriteOnly) && !n.Is(schema.CreateOnly|schema.Directive)
			if isState && set.Actions(read.Type, pointer) == nil && n.Rule(schema.KindDerived) == nil {
				lines = append(lines, read.Type+" "+pointer+"\n")
			}
		}
	}
	golden.Check(t, notRebuiltFile, strings.Join(distinct(lines), ""))
}

// row is what docs/reference/hydrators.md says of one type.
type row struct{ rebuilt, actions, unread []string }

func rows(t *testing.T) map[string]*row {
	byType := map[string]*row{}
	for _, read := range all.New(aws.Config{}).Reads() {
		r := cmp.Or(byType[read.Type], &row{})
		byType[read.Type] = &row{append(r.rebuilt, rebuilt(read)...), append(r.actions, read.Actions...), append(r.unread, read.Hidden...)}
	}
	addUnread := func(typeName string, pointers ...string) {
		if r := byType[typeName]; r != nil {
			r.unread = append(r.unread, pointers...)
		}
	}
	notRebuilt, err := os.ReadFile(notRebuiltFile)
	must(t, err)
	for line := range strings.Lines(string(notRebuilt)) {
		fields := strings.Fields(line)
		addUnread(fields[0], fields[1:]...)
	}
	// The cases add the secrets that lie inside rebuilt values.
	for _, c := range loadCases(t) {
		addUnread(c.Type, c.Unreadable...)
	}
	return byType
}

func distinct(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

// properties lists pointers for a cell. Those that share a top-level property, or lie deep inside one, are named by it.
func properties(pointers []string) string {
	const deepest = 2
	under := map[string][]string{}
	for _, pointer := range distinct(pointers) {
		top := document.ParsePointer(pointer)[0]
		under[top] = append(under[top], pointer)
	}
	var whole, partial []string
	for _, top := range slices.Sorted(maps.Keys(under)) {
		if first := under[top][0]; len(under[top]) == 1 && len(document.ParsePointer(first)) <= deepest {
			whole = append(whole, "`"+render.Dotted(first)+"`")
		} else {
			partial = append(partial, "`"+top+"`")
		}
	}
	if len(partial) > 0 {
		whole = append(whole, "parts of "+strings.Join(partial, ", "))
	}
	return strings.Join(whole, ", ")
}

func TestHydratorsPage(t *testing.T) {
	byType := rows(t)
	var table strings.Builder
	table.WriteString("| Type | Rebuilt | Read with | Not rebuilt |\n|---|---|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		r := byType[name]
		never := slices.DeleteFunc(r.unread, func(pointer string) bool { return slices.Contains(r.rebuilt, pointer) })
		fmt.Fprintf(&table, "| %s | %s | `%s` | %s |\n", name, properties(r.rebuilt), strings.Join(distinct(r.actions), "`, `"), properties(never))
	}
	golden.CheckSection(t, "../../docs/reference/hydrators.md", "table of hydrators", table.String())
}
