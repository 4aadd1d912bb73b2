package repair_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
)

func patched(model, patch string) (string, error) {
	decoded, err := jsonpatch.DecodePatch([]byte(patch))
	if err != nil {
		return "", err
	}
	result, err := decoded.Apply([]byte(model))
	return string(result), err
}

func steps(choices ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(choices), 1, 5), func(steps []string) string { return strings.Join(steps, "; ") })
}

// The repaired patch makes of the read what an independent library makes of the whole model with the given one.
func TestRepairMeansWhatThePatchMeans(t *testing.T) {
	s := widget(t)
	c := scenario{
		live:   `'Alias':'web','EngineVersion':'8.0.1','Mode':'auto','Steps':['a','b','c','d','e','f'],'Ports':[{'Name':'a'},{'Name':'b','Protocol':'tcp'},{'Name':'c'}]`,
		hidden: `'Settings':{'Image':'i','Level':1,'Type':'t'}`,
		adjust: func(r *ccpatch.RepairRequest) { r.AllowLoss = []string{"Settings"} },
	}
	whole := quoted("{" + c.live + "," + c.hidden + "}")
	rapid.Check(t, func(t *rapid.T) {
		c.patch = steps("replace /Alias 'WEB'", "remove /Alias", "add /EngineVersion '8.0'", "remove /Mode", "add /Mode 'auto'", "copy /Alias /Body",
			"remove /Steps/1", "move /Steps/0 /Steps/1", "add /Steps/- 'a'", "copy /Steps/0 /Steps/1", "add /Settings {'Type':'u'}",
			"remove /Settings/Level", "add /Settings/Level 1", "add /Settings/Type 'T'", "add /Ports/0/Protocol 'tcp'", "remove /Ports/1/Protocol",
			"move /Ports/0 /Ports/1", "add /Ports/1 {'Name':'d'}", "add /Ports/2/Number 1").Draw(t, "patch")
		want, err := patched(whole, patchOf(c.patch))
		if err != nil {
			t.Skip(err)
		}
		repaired, err := ccpatch.Repair(s, c.request(s))
		if err != nil {
			t.Fatal(err)
		}
		got := whole
		if repaired.Action != ccpatch.ActionNone {
			got, err = patched(quoted("{"+c.live+"}"), repaired.Patch.Document())
		}
		if err != nil || !jsonpatch.Equal([]byte(got), []byte(want)) {
			t.Fatalf("%v\ngot  %s (%v)\nwant %s", repaired, got, err, want)
		}
	})
}

// An index into a set is followed only if every order that the caller could have had in mind gives that result.
func TestIndexesAreNeverGuessed(t *testing.T) {
	s := widget(t)
	asSet := func(model string) string {
		var parsed struct{ Zones []string }
		if err := json.Unmarshal([]byte(model), &parsed); err != nil {
			t.Fatal(err)
		}
		slices.Sort(parsed.Zones)
		return fmt.Sprint(parsed.Zones)
	}
	rapid.Check(t, func(t *rapid.T) {
		c := scenario{live: `'Zones':['a','b','c']`}
		c.patch = steps("remove /Zones/0", "remove /Zones/2", "replace /Zones/0 'x'", "replace /Zones/1 'y'", "replace /Zones/2 'z'",
			"add /Zones/0 'v'", "add /Zones/- 'w'", "test /Zones/0 'a'", "test /Zones/1 'b'", "move /Zones/0 /Zones/1").Draw(t, "patch")
		repaired, err := ccpatch.Repair(s, c.request(s))
		if err != nil {
			t.Fatal(err)
		}
		for _, order := range []string{"abc", "acb", "bac", "bca", "cab", "cba"} {
			want, err := patched(fmt.Sprintf(`{"Zones":["%c","%c","%c"]}`, order[0], order[1], order[2]), patchOf(c.patch))
			if err == nil && repaired.Action != ccpatch.ActionBlocked && asSet(string(repaired.After())) != asSet(want) {
				t.Fatalf("declared as %s, the patch means %s, not %s", order, want, repaired.After())
			}
		}
	})
}
