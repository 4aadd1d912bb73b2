package testenv

import (
	"compress/gzip"
	"encoding/json"
	"os"
	"testing"
)

// Case is one of the judge's cases, without what it expects.
type Case struct {
	Name, Type           string
	Live, Prior, Desired json.RawMessage
	OnlyChanges          bool
}

// Cases returns a set of the judge's cases, such as "recorded", or skips the test.
func Cases(t testing.TB, set string) []Case {
	t.Helper()
	file, err := os.Open(Shared(t, "cases", set+".jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	lines, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var cases []Case
	for decoder := json.NewDecoder(lines); decoder.More(); {
		var c Case
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases
}
