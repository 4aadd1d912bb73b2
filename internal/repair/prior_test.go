package repair_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

const (
	tagsAZ = `'Tags':[{'Key':'a','Value':'1'},{'Key':'z','Value':'1'}]`
	tagsZA = `'Tags':[{'Key':'z','Value':'1'},{'Key':'a','Value':'1'}]`
)

func TestThePriorSaysWhatThePatchMeans(t *testing.T) {
	run(t, []scenario{
		{name: "one of several tags", live: tagsAZ, prior: tagsZA, patch: "replace /Tags/0/Value '2'", want: "add /Tags [{'Key':'a','Value':'1'},{'Key':'z','Value':'2'}]"},
		{name: "one of several goes", live: tagsAZ, prior: tagsZA, patch: "remove /Tags/0", want: "add /Tags [{'Key':'a','Value':'1'}]"},
		{
			name: "a reordered write-only list", hidden: `'Settings':{'Hosts':['b','a']}`, prior: `'Settings':{'Hosts':['a','b']}`,
			patch: "remove /Settings/Hosts/0", want: "add /Settings {'Hosts':['b']}",
		},
		{name: "after an import", hidden: settings, prior: `'Name':'w'`, live: `'Name':'w'`, patch: "add /Settings {'Type':'large'}", want: "add /Settings {'Image':'i','Type':'large'}"},
		{name: "a declared setting goes", hidden: settings, prior: settings, patch: "add /Settings {'Type':'small'}", want: "add /Settings {'Type':'small'}"},
		{
			name: "an outside edit is put back", hidden: `'Settings':{'Image':'foreign','Type':'small'}`, prior: settings,
			patch: "replace /Settings/Type 'large'", want: "add /Settings {'Image':'i','Type':'large'}",
		},
		{name: "inside an unreadable value", unknown: []string{"/Settings"}, prior: settings, patch: "replace /Settings/Type 'large'", want: "add /Settings {'Image':'i','Type':'large'}"},
		{name: "other drift stays", live: `'Size':1,'Body':'drifted'`, prior: `'Size':1,'Body':'b'`, patch: "replace /Size 2", want: "add /Size 2"},
	})
}

func TestAPriorThatDoesNotFitIsNotUsed(t *testing.T) {
	run(t, []scenario{
		{name: "it has the new value already", live: `'Size':1`, prior: `'Size':2`, patch: "replace /Size 2", want: "add /Size 2", findings: "prior-mismatch /Size"},
		{name: "it has the added value already", prior: `'Size':2`, patch: "add /Size 2", want: "add /Size 2", findings: "prior-mismatch /Size"},
		{name: "it lacks what goes", live: `'Size':1`, prior: `'Body':'b'`, patch: "remove /Size", want: "remove /Size", findings: "prior-mismatch /Size"},
		{name: "its list is too short", live: tagsAZ, prior: `'Tags':[{'Key':'a'}]`, patch: "remove /Tags/1", want: "blocked", findings: "prior-mismatch /Tags/1, ambiguous-index /Tags"},
		{name: "a test is about the resource", live: `'Size':3`, prior: `'Size':1`, patch: "test /Size 1; replace /Size 2", want: "blocked", findings: "prior-mismatch /Size, test-failed /Size"},
	})
}

func TestAStateThatTheToolRefreshed(t *testing.T) {
	scenarios := []scenario{
		{name: "the same set keeps its order", live: tagsAZ, prior: tagsZA, patch: "replace /Tags/0/Value '2'", want: "add /Tags [{'Key':'a','Value':'1'},{'Key':'z','Value':'2'}]"},
		{
			name: "a changed value in the same order", live: `'Tags':[{'Key':'a','Value':'9'},{'Key':'z','Value':'1'}]`, prior: tagsAZ,
			patch: "replace /Tags/0/Value '1'", want: "add /Tags [{'Key':'a','Value':'1'},{'Key':'z','Value':'1'}]",
		},
		{name: "drift is put back", live: `'Size':5`, prior: `'Size':1`, patch: "replace /Size 1", want: "add /Size 1"},
		{
			name: "a changed value in another order", live: `'Tags':[{'Key':'a','Value':'9'},{'Key':'z','Value':'1'}]`, prior: tagsZA,
			patch: "replace /Tags/1/Value '1'", want: "blocked", findings: "ambiguous-index /Tags",
		},
		{name: "another item", live: `'Zones':['a','c']`, prior: `'Zones':['a','b']`, patch: "replace /Zones/1 'b'", want: "blocked", findings: "ambiguous-index /Zones"},
		{name: "a changed list sent whole", live: `'Zones':['a','b','c']`, prior: `'Zones':['a','b']`, patch: "replace /Zones ['a','b']", want: "add /Zones ['a','b']"},
		{
			name: "a new name drops the id", patch: "replace /LaunchTemplate/LaunchTemplateName 'api'", prior: `'Size':1`,
			live: `'LaunchTemplate':{'LaunchTemplateId':'lt-1','LaunchTemplateName':'web','Version':'1'}`,
			want: "remove /LaunchTemplate/LaunchTemplateId; add /LaunchTemplate/LaunchTemplateName 'api'",
		},
		{name: "write-only values stay", hidden: settings, prior: settings, patch: "add /Settings {'Type':'small'}", want: "add /Settings {'Type':'small'}"},
	}
	for i := range scenarios {
		scenarios[i].adjust = func(r *ccpatch.RepairRequest) { r.PriorPredatesRefresh = true }
	}
	run(t, scenarios)
}

func TestFindingsNameTheItem(t *testing.T) {
	s := widget(t)
	secret := func(r *ccpatch.RepairRequest) { r.PriorSecrets = []string{""} }
	for _, c := range []scenario{
		{live: tagsAZ, prior: tagsZA, patch: "remove /Tags/0", want: `[index-meant] /Tags/0: This index means the item whose Key is "z", which has that position in the last declaration`},
		{live: tagsAZ, prior: tagsZA, patch: "remove /Tags/0", want: `[wrong-item] /Tags: In the last declaration, index 0 is the item whose Key is "z", but AWS would change the item whose Key is "a"`},
		{live: `'Steps':['a','b']`, patch: "remove /Steps/1", want: `/Steps/1: This index means the item "b", which has that position in the resource`},
		{live: tagsAZ, patch: "remove /Tags/1", want: `In the resource, index 1 is now the item whose Key is "z"`},
		{hidden: `'Settings':{'Hosts':['SENTINEL']}`, patch: "remove /Settings/Hosts/0", want: "an item with no name that can be shown"},
		{live: `'Steps':['SENTINEL']`, prior: `'Steps':['SENTINEL']`, adjust: secret, patch: "remove /Steps/0", want: "an item with no name that can be shown"},
		{hidden: settings, prior: `'Size':1`, patch: "add /Settings {'Type':'large'}", want: "[dropped] /Settings/Image: This setting was never declared"},
	} {
		repaired, err := ccpatch.Repair(s, c.request(s))
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprint(repaired.Findings, repaired.Faults); !strings.Contains(got, c.want) || strings.Contains(got, "SENTINEL") {
			t.Errorf("%s: got %s, want %s", c.patch, got, c.want)
		}
	}
}
