package ccpatch_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/golden"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

type report struct {
	Type                 string
	Live, Prior, Desired json.RawMessage
	Expect               struct {
		Action            ccpatch.Action
		After             map[string]json.RawMessage
		Absent, Untouched []string
	}
}

// eachReport plans every reported bug with the schemas at a path, and checks what the report expects.
func eachReport(t *testing.T, schemasPath string, check func(t *testing.T, file string, plan *ccpatch.Plan)) {
	t.Helper()
	files, err := filepath.Glob("testdata/reports/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no reports: %v", err)
	}
	schemas := registry.New(aws.Config{}, registry.Options{Path: schemasPath})
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			var r report
			if err := json.Unmarshal(must(os.ReadFile(file)), &r); err != nil {
				t.Fatal(err)
			}
			plan := must(ccpatch.PlanUpdate(must(schemas.Schema(t.Context(), r.Type, "")), ccpatch.Request{Live: r.Live, Prior: r.Prior, Desired: r.Desired}))
			r.check(t, plan)
			check(t, file, plan)
		})
	}
}

func (r *report) check(t *testing.T, plan *ccpatch.Plan) {
	t.Helper()
	if plan.Action != r.Expect.Action {
		t.Fatalf("got %v, want %s", plan, r.Expect.Action)
	}
	after := must(document.Parse(patched(r.Live, plan.Patch)))
	for pointer, want := range r.Expect.After {
		if got := after.At(document.ParsePointer(pointer)); testenv.Unordered(got) != testenv.Unordered(must(document.Parse(want))) {
			t.Errorf("%s is %s, want %s", pointer, got.JSON(), want)
		}
	}
	for _, pointer := range r.Expect.Absent {
		if after.Has(document.ParsePointer(pointer)) {
			t.Errorf("%s is still there", pointer)
		}
	}
	for _, pointer := range r.Expect.Untouched {
		for _, op := range plan.Patch {
			if document.ParsePointer(pointer).Overlaps(document.ParsePointer(op.Path)) {
				t.Errorf("%s touches %s", op, pointer)
			}
		}
	}
}

// patched applies a patch with a library that shares nothing with the planner.
func patched(live json.RawMessage, patch ccpatch.Patch) []byte {
	return must(must(jsonpatch.DecodePatch([]byte(patch.Document()))).Apply(live))
}

func TestReportedBugs(t *testing.T) {
	eachReport(t, "testdata/schemas", func(t *testing.T, file string, plan *ccpatch.Plan) {
		t.Helper()
		var text bytes.Buffer
		(&render.Printer{Out: &text, Verbose: true}).Plan("Plan", plan)
		if shown := text.String() + plan.String(); strings.Contains(shown, "SENTINEL") {
			t.Errorf("a secret shows:\n%s", shown)
		}
		golden.Check(t, strings.TrimSuffix(file, ".json")+".golden", text.String()+"\n"+plan.Patch.Document()+"\n")
	})
}

func TestReportedBugsWithTheRegistrysSchemas(t *testing.T) {
	eachReport(t, testenv.Schemas(t), func(t *testing.T, file string, plan *ccpatch.Plan) {
		t.Helper()
		if want := must(os.ReadFile(strings.TrimSuffix(file, ".json") + ".golden")); !bytes.HasSuffix(want, []byte("\n"+plan.Patch.Document()+"\n")) {
			t.Errorf("the patch is not that of the golden file: %s", plan.Patch.Document())
		}
	})
}
