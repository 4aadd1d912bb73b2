package main

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"text/tabwriter"

	"github.com/ccpatch/ccpatch/internal/testenv"
)

var everyPair = flag.Bool("every-pair", false, "run every registry case, and not a sample")

// pair is one of the judge's cases, taken as a create and an edit. With no Prior, it is an import and an edit.
type pair struct {
	Name, Type           string
	Live, Prior, Desired json.RawMessage
	Expect               struct{ Action string }
}

func readPairs(t *testing.T, set string) map[string][]pair {
	file := must(os.Open(testenv.Shared(t, "cases", set+".jsonl.gz")))
	defer file.Close()
	byType := map[string][]pair{}
	for decoder := json.NewDecoder(must(gzip.NewReader(file))); decoder.More(); {
		var p pair
		check(decoder.Decode(&p))
		byType[p.Type] = append(byType[p.Type], p)
	}
	return byType
}

// excused holds the reason for each case that cc-patch may block with side reads denied, and for each that is known to be worse.
type excused struct{ blocks, faults map[string]string }

func readReasons(t *testing.T, file string) map[string]string {
	reasons := map[string]string{}
	for line := range strings.Lines(string(must(os.ReadFile(file)))) {
		if line = strings.TrimSpace(line); line == "" || strings.HasPrefix(line, "#") {
			continue
		}
		name, reason, _ := strings.Cut(line, " ")
		if reasons[name] = reason; reason == "" {
			t.Errorf("%s has no reason for %s", file, name)
		}
	}
	return reasons
}

// TestNoPairIsWorseWithCCPatch runs every recorded case. Of the registry's it runs the listed ones and one case of each
// type, taking the kinds in turn, since the plugin framework needs minutes for them all.
func TestNoPairIsWorseWithCCPatch(t *testing.T) {
	schemas := must(openSchemas(testenv.Schemas(t)))
	pairs, registry := readPairs(t, "recorded"), readPairs(t, "registry")
	listed := excused{readReasons(t, "testdata/blocks.txt"), readReasons(t, "testdata/known-faults.txt")}
	unknown := maps.Clone(listed.blocks)
	maps.Copy(unknown, listed.faults)
	for turn, typeName := range slices.Sorted(maps.Keys(registry)) {
		for i, p := range registry[typeName] {
			if *everyPair || unknown[p.Name] != "" || i == turn%len(registry[typeName]) {
				pairs[typeName] = append(pairs[typeName], p)
			}
		}
	}
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // The framework makes much garbage, and little is live.

	var table tally
	t.Run("type", func(t *testing.T) {
		for _, typeName := range slices.Sorted(maps.Keys(pairs)) {
			for _, p := range pairs[typeName] {
				delete(unknown, p.Name)
			}
			t.Run(typeName, func(t *testing.T) {
				t.Parallel()
				file := strings.ToLower(strings.ReplaceAll(typeName, "::", "-")) + ".json"
				comparePairs(t, fstest.MapFS{file: {Data: must(fs.ReadFile(schemas, file))}}, file, pairs[typeName], listed, &table)
			})
		}
	})
	for name := range unknown {
		t.Errorf("%s is listed, and is not a case", name)
	}
	t.Log("\n" + table.String())
}

// comparePairs runs the pairs of one type in each mode.
func comparePairs(t *testing.T, schemas fs.FS, file string, pairs []pair, listed excused, table *tally) {
	kind, err := loadType(schemas, file)
	var bench *bench
	if err == nil {
		bench = newBench(kind, schemas, file)
	} else {
		t.Log("The provider leaves this type out:", err)
	}
	for _, p := range pairs {
		outcomes, skipped := [modes]outcome{}, "the provider has no such type"
		if bench != nil {
			outcomes, skipped = bench.runEachMode(t.Context(), p)
		}
		table.add(outcomes, skipped)
		blocked, isFaulty := false, false
		for _, m := range []mode{embedded, denied} {
			worse := outcomes[m].worseThan(outcomes[alone])
			switch {
			case len(worse) == 0:
			case m == denied && listed.blocks[p.Name] != "" && slices.Equal(worse, []flaw{planFails}):
				blocked = true
			case listed.faults[p.Name] != "":
				isFaulty = true
			default:
				t.Errorf("%s is worse %s: %q\nalone:    %v\nembedded: %v\nlive:     %s\nprior:    %s\ndesired:  %s",
					p.Name, m, worse, outcomes[alone], outcomes[m], p.Live, p.Prior, p.Desired)
			}
		}
		if listed.faults[p.Name] != "" && !isFaulty {
			t.Errorf("%s is listed as a fault, and is no worse", p.Name)
		}
		if listed.blocks[p.Name] != "" && !blocked {
			t.Errorf("%s is listed as a block, and is not blocked", p.Name)
		}
	}
}

// tally counts the pairs that have each flaw, in each mode.
type tally struct {
	sync.Mutex
	rows    map[flaw][modes]int
	skipped map[string]int
}

const (
	rowRun      = "pairs run"
	rowFlawless = "no flaw"
	rowWorse    = "worse than alone"
)

func (t *tally) add(outcomes [modes]outcome, skipped string) {
	t.Lock()
	defer t.Unlock()
	if t.rows == nil {
		t.rows, t.skipped = map[flaw][modes]int{}, map[string]int{}
	}
	if skipped != "" {
		t.skipped[skipped]++
		return
	}
	for m, o := range outcomes {
		rows := append(slices.Collect(maps.Keys(o.flaws)), rowRun)
		if len(o.flaws) == 0 {
			rows = append(rows, rowFlawless)
		}
		if len(o.worseThan(outcomes[alone])) > 0 {
			rows = append(rows, rowWorse)
		}
		for _, row := range rows {
			counts := t.rows[row]
			counts[m]++
			t.rows[row] = counts
		}
	}
}

func (t *tally) String() string {
	var text strings.Builder
	columns := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintf(columns, "\t%s\t%s\t%s\n", alone, embedded, denied)
	commonestFirst := func(a, b flaw) int { return cmp.Or(t.rows[b][alone]-t.rows[a][alone], cmp.Compare(a, b)) }
	for _, row := range slices.SortedFunc(maps.Keys(t.rows), commonestFirst) {
		fmt.Fprintf(columns, "%s\t%d\t%d\t%d\n", row, t.rows[row][alone], t.rows[row][embedded], t.rows[row][denied])
	}
	check(columns.Flush())
	for _, reason := range slices.Sorted(maps.Keys(t.skipped)) {
		fmt.Fprintf(&text, "%d not run: %s\n", t.skipped[reason], reason)
	}
	return text.String()
}

// TestTheBenchSeesTheFlawsOfTheProviderAlone keeps the comparison from passing because it sees nothing.
func TestTheBenchSeesTheFlawsOfTheProviderAlone(t *testing.T) {
	const queue, workgroup = "aws-sqs-queue.json", "aws-redshiftserverless-workgroup.json"
	for _, c := range []struct {
		file, live, prior, desired string
		want                       []flaw
	}{
		{queue, `{"QueueName": "a", "DelaySeconds": 1}`, `{"DelaySeconds": 1}`, `{"DelaySeconds": 2}`, nil},
		{workgroup, `{"WorkgroupName": "abc", "BaseCapacity": 8}`,
			`{"WorkgroupName": "abc", "BaseCapacity": 8, "SnapshotName": "s"}`, `{"WorkgroupName": "abc", "BaseCapacity": 16, "SnapshotName": "s"}`,
			[]flaw{"harm: restored"}},
		{queue, `{"QueueName": "a", "DelaySeconds": 1, "Tags": [{"Key": "a", "Value": "1"}, {"Key": "aws:b", "Value": "2"}]}`,
			`{"DelaySeconds": 1, "Tags": [{"Key": "a", "Value": "1"}]}`, `{"DelaySeconds": 2, "Tags": [{"Key": "a", "Value": "1"}]}`,
			[]flaw{untouchedChanges, stillDiffers}},
	} {
		schemas := must(openSchemas(""))
		kind := must(loadType(schemas, c.file))
		p := pair{Type: kind.typeName, Live: []byte(c.live), Prior: []byte(c.prior), Desired: []byte(c.desired)}
		outcomes, skipped := newBench(kind, schemas, c.file).runEachMode(t.Context(), p)
		if got := outcomes[alone].worseThan(outcomes[embedded]); skipped != "" || !slices.Equal(got, c.want) || len(outcomes[embedded].flaws) > 0 {
			t.Errorf("%s: want the flaws %q, and only alone; got %v %s", c.desired, c.want, outcomes, skipped)
		}
	}
}
