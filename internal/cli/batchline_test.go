package cli

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/ccpatch/ccpatch"
)

// FuzzBatchLine holds that a line which is not JSON never gets a plan.
func FuzzBatchLine(f *testing.F) {
	const whole = `{"type":"A::B::C", "note":{"a":[1]},"live":{"A":"}\""},"prior":"{}","desired":{"A":[{}]}}`
	for i := range whole {
		f.Add(whole[:i])
		f.Add(whole[:i] + whole[i+1:])
		for _, extra := range []string{`"`, ",", "}", "{}", "x", " "} {
			f.Add(whole[:i] + extra + whole[i:])
		}
	}
	f.Add(whole + whole)
	s, err := ccpatch.ParseSchema([]byte(`{"typeName":"A::B::C","properties":{}}`))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		line := bytes.TrimSpace([]byte(text))
		var request ccpatch.Request
		_, _, err := parseBatchLine(line, &request)
		if err == nil && request.Live != nil {
			_, err = ccpatch.PlanUpdate(s, request)
		}
		if err == nil && !json.Valid(line) || err != nil && string(line) == whole {
			t.Errorf("%s: got error %v", line, err)
		}
	})
}
