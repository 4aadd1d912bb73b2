//go:build unix

package bench

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	mattbaird "github.com/mattbaird/jsonpatch"
	"github.com/tidwall/gjson"
	"github.com/wI2L/jsondiff"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/registry"
)

type planCase struct {
	Type    string          `json:"type"`
	Live    json.RawMessage `json:"live"`
	Prior   json.RawMessage `json:"prior,omitempty"`
	Desired json.RawMessage `json:"desired"`

	OnlyChanges bool `json:"onlyChanges,omitempty"`

	schema *ccpatch.Schema
}

func (c *planCase) plan() error {
	plan, err := ccpatch.PlanUpdate(c.schema, ccpatch.Request{Live: c.Live, Prior: c.Prior, Desired: c.Desired, OnlyChanges: c.OnlyChanges})
	if err == nil && plan.Patch.Document() == "" {
		err = errors.New("no patch document")
	}
	return err
}

func (c *planCase) diffMattbaird() ([]byte, error) {
	patch, err := mattbaird.CreatePatch(c.Live, c.Desired)
	if err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

func (c *planCase) diffJSONDiff() ([]byte, error) {
	patch, err := jsondiff.CompareJSON(c.Live, c.Desired)
	if err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

// compare times bytes in to patch out, for cc-patch and its peers. The peers get no schema and no prior.
func compare(b *testing.B, cases []planCase) {
	b.Helper()
	each := func(work func(*planCase) error) func() error {
		return func() error {
			for i := range cases {
				if err := work(&cases[i]); err != nil {
					return err
				}
			}
			return nil
		}
	}
	measure(b, "cc-patch", len(cases), each((*planCase).plan))
	measure(b, "mattbaird", len(cases), each(func(c *planCase) error { _, err := c.diffMattbaird(); return err }))
	measure(b, "jsondiff", len(cases), each(func(c *planCase) error { _, err := c.diffJSONDiff(); return err }))
}

func loadCases(b *testing.B, name string) []planCase {
	b.Helper()
	schemas := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(b)})
	var cases []planCase
	for _, c := range testenv.Cases(b, name) {
		schema, err := schemas.Schema(b.Context(), c.Type, "")
		if err != nil {
			b.Fatal(err)
		}
		cases = append(cases, planCase{Type: c.Type, Live: c.Live, Prior: c.Prior, Desired: c.Desired, OnlyChanges: c.OnlyChanges, schema: schema})
	}
	return cases
}

// BenchmarkPlan is the library, with each schema parsed beforehand.
func BenchmarkPlan(b *testing.B) {
	for _, name := range []string{"recorded", "registry"} {
		b.Run(name, func(b *testing.B) { compare(b, loadCases(b, name)) })
	}
}

// BenchmarkBatch is plan --batch as a process, with its start and its schemas. The peers run in this process, and have neither.
// One pass over the cases meets a new type every second line; more passes show the cost of a line.
func BenchmarkBatch(b *testing.B) {
	testenv.Isolate(b, testenv.Nowhere)
	var pass bytes.Buffer
	cases := loadCases(b, "recorded")
	for _, c := range cases {
		if err := json.NewEncoder(&pass).Encode(c); err != nil {
			b.Fatal(err)
		}
	}
	count := len(cases)
	for _, passes := range []int{1, 100} {
		lines := filepath.Join(b.TempDir(), "lines.jsonl")
		if err := os.WriteFile(lines, bytes.Repeat(pass.Bytes(), passes), 0o600); err != nil {
			b.Fatal(err)
		}
		measure(b, fmt.Sprintf("passes=%d/cc-patch", passes), passes*count, func() error {
			return exec.Command(binary, "plan", "--batch", lines, "--schemas", testenv.Schemas(b)).Run()
		})
		measure(b, fmt.Sprintf("passes=%d/mattbaird", passes), passes*count, func() error { return batchOfDiffs(lines, (*planCase).diffMattbaird) })
		measure(b, fmt.Sprintf("passes=%d/jsondiff", passes), passes*count, func() error { return batchOfDiffs(lines, (*planCase).diffJSONDiff) })
	}
}

// batchOfDiffs is the least that plan --batch could do on a peer: it streams the lines, decodes
// only live and desired, and writes each patch. The peers have no use for the type and the prior.
func batchOfDiffs(name string, diff func(*planCase) ([]byte, error)) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	lines, answers := bufio.NewScanner(file), bufio.NewWriter(io.Discard)
	for lines.Scan() {
		found := gjson.GetManyBytes(lines.Bytes(), "live", "desired")
		patch, err := diff(&planCase{Live: []byte(found[0].Raw), Desired: []byte(found[1].Raw)})
		if err != nil {
			return err
		}
		if _, err := answers.Write(append(patch, '\n')); err != nil {
			return err
		}
	}
	return errors.Join(lines.Err(), answers.Flush())
}

// BenchmarkLoadSchema parses the largest schema of the registry, and plans a first update with it.
func BenchmarkLoadSchema(b *testing.B) {
	data, err := registry.New(aws.Config{}, registry.Options{Path: testenv.Schemas(b)}).Document(b.Context(), "AWS::QuickSight::Dashboard")
	if err != nil {
		b.Fatal(err)
	}
	c := planCase{Live: []byte(`{"AwsAccountId":"123456789012","DashboardId":"a","Name":"a"}`), Desired: []byte(`{"Name":"b"}`)}
	load := func() (err error) {
		c.schema, err = ccpatch.ParseSchema(data)
		return err
	}
	measure(b, "parse", 1, load)
	measure(b, "parse-and-plan", 1, func() error { return errors.Join(load(), c.plan()) })
}
