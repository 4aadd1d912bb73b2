package ccpatch_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func rulesFile(rule string) []byte {
	return object(`'version':1,'rules':[{'source':'a test',` + rule + `}]`)
}

// TestEachKindOfRule, which uses version 1 files, plans each scenario with a rule of the user's, and checks that without it the plan is another.
func TestEachKindOfRule(t *testing.T) {
	const settings = `'Settings':{'Size':1}`
	for _, c := range []struct {
		kind, path, arguments string
		scenario
	}{
		{"readOnly", "/Role", "", scenario{desired: `'Role':'a'`, want: "none"}},
		{"createOnly", "/Role", "", scenario{desired: `'Role':'a'`, want: "replace; create-only /Role"}},
		{"writeOnly", "/Role", "", scenario{prior: asBefore, desired: `'Role':'a'`, want: "none"}},
		{"unread", "/Queue", "", scenario{prior: asBefore, desired: `'Queue':['a']`, want: "none"}},
		{"directive", "/Settings", "", scenario{hydrated: settings, known: read, set: "Count=1", want: "update; add /Count 1"}},
		{"keptIfOmitted", "/Settings", "", scenario{set: "Count=1", want: "update; add /Count 1"}},
		{"harmfulToOmit", "/Settings", "", scenario{desired: `'Count':1`, want: "blocked; would-lose /Settings"}},
		{"sentIfChanged", "/Settings", "", scenario{prior: settings, desired: settings + `,'Count':1`, want: "update; add /Count 1"}},
		{"verbatim", "/Mode", "", scenario{live: `'Mode':'fast'`, prior: asBefore, desired: `'Mode':'FAST'`, want: "update; add /Mode 'FAST'"}},
		{"freeText", "/Role", "", scenario{live: `'Role':'::1'`, prior: asBefore, desired: `'Role':'0::1'`, want: "update; add /Role '0::1'"}},
		{"caseless", "**/Label", "", scenario{live: `'Tree':{'Label':'a'}`, desired: `'Tree':{'Label':'A'}`, want: "none"}},
		{"hostname", "/Role", "", scenario{live: `'Role':'a.example.'`, desired: `'Role':'A.example'`, want: "none"}},
		{"versionPrefix", "**/*ole", "", scenario{live: `'Role':'8.0.45'`, desired: `'Role':'8.0'`, want: "none"}},
		{"unordered", "/Queue", "", scenario{live: `'Queue':['b','a']`, desired: `'Queue':['a','b']`, want: "none"}},
		{"ordered", "/Bag", "", scenario{live: `'Bag':['b','a']`, desired: `'Bag':['a','b']`, want: "update; add /Bag ['a','b']"}},
		{"additive", "/Bag", "", scenario{live: `'Bag':['a','b','c']`, prior: `'Bag':['a','b']`, desired: `'Bag':['a']`, want: "update; add /Bag ['a','c']"}},
		{"tags", "/Labels", "", scenario{live: `'Labels':{'aws:a':'1','b':'2'}`, unset: "Labels", known: read, want: "update; remove /Labels/b"}},
		{"identity", "/Ports", `'members':['From'],`, scenario{live: `'Ports':[{'From':1,'Note':'n'}]`, desired: `'Ports':[{'From':1,'To':2}]`, want: "update; add /Ports [{'From':1,'Note':'n','To':2}]"}},
		{"whole", "/Free", "", scenario{live: `'Free':{'a':1,'b':2}`, desired: `'Free':{'a':1}`, want: "update; add /Free {'a':1}"}},
		{"extended", "/Policy", "", scenario{live: `'Policy':{'a':1,'b':2}`, prior: asBefore, desired: `'Policy':{'a':1}`, want: "none"}},
		{"expands", "/Policy", `'pattern':'long-','value':'',`, scenario{live: `'Policy':{'a':'long-x'}`, desired: `'Policy':{'a':'x'}`, want: "none"}},
		{"jsonText", "/Policy", "", scenario{desired: `'Policy':{'a':1}`, want: `update; add /Policy '{\'a\':1}'`}},
		{"template", "/Policy", "", scenario{desired: `'Policy':{'a':{'Ref':'B'}}`, want: "update; add /Policy {'a':{'Ref':'B'}}"}},
		{"default", "/Count", `'value':3,`, scenario{desired: `'Count':3`, want: "none"}},
		{"reset", "/Count", `'value':3,`, scenario{live: `'Count':9`, desired: `'Count':null`, want: "update; add /Count 3"}},
		{"readAs", "/Network/Mtu", `'members':['Size'],`, scenario{live: `'Network':{'Size':1}`, desired: `'Network':{'Mtu':1}`, want: "none"}},
		{"transform", "/Count", `'expression':'Count * 1000',`, scenario{live: `'Count':2000`, desired: `'Count':2`, want: "none"}},
		{"exclusive", "", `'members':['Role','Code'],`, scenario{live: `'Role':'a','Code':'b'`, desired: `'Count':1`, want: "update; remove /Code; add /Count 1"}},
		{"exclusive", "", `'members':['Role','Code'],`, scenario{live: `'Role':'a','Code':'b'`, desired: `'Role':'a','Code':'c'`, want: "update; add /Code 'c'; remove /Role"}},
		{"alternatives", "/Action", `'members':['Allow','Block'],`, scenario{live: `'Action':{'Allow':{}}`, desired: `'Action':{'Block':{}}`, want: "update; remove /Action/Allow; add /Action/Block {}"}},
		{"alternatives", "", `'members':['Body','Settings'],`, scenario{live: `'Body':'b'`, prior: settings, desired: settings + `,'Count':1`, want: "update; remove /Body; add /Count 1; add /Settings {'Size':1}"}},
		{"alternatives", "", `'members':['Body','Settings'],`, scenario{live: `'Body':'b'`, prior: settings, desired: ` `, want: "update; remove /Body"}},
		{"displaces", "", `'members':['Role','Code'],`, scenario{live: `'Role':'a','Code':'b'`, desired: `'Role':'b'`, want: "update; remove /Code; add /Role 'b'"}},
		{"blankIsUnset", "/Role", "", scenario{desired: `'Role':''`, want: "none"}},
		{"refused", "/Bag", `'ifEmpty':true,`, scenario{live: `'Bag':[]`, desired: `'Count':1`, want: "update; remove /Bag; add /Count 1"}},
		{"refused", "/Role", `'when':{'/Mode':'FAST'},`, scenario{live: `'Role':'a'`, desired: `'Mode':'FAST'`, want: "update; add /Mode 'FAST'; remove /Role"}},
		{"refused", "/Parts/*/Colour", `'ifWritten':true,`, scenario{live: `'Parts':[{'Name':'a','Colour':'c'}]`, desired: `'Parts':[{'Name':'a','Size':1}]`, want: "update; add /Parts [{'Name':'a','Size':1}]"}},
		{"forbidden", "/Parts/*/Colour", `'pattern':'^red$','message':'no','when':{'/Parts/*/Name':'b'},`, scenario{desired: `'Parts':[{'Name':'a','Colour':'red'},{'Name':'b','Colour':'red'}]`, want: "blocked; forbidden /Parts/1/Colour"}},
	} {
		c.name = c.kind
		rules := must(ccpatch.ParseRules(rulesFile(`'kind':'` + c.kind + `',` + c.arguments + `'at':{'Test::Shop::Widget':['` + c.path + `']}`)))
		play(t, must(ccpatch.ParseSchema(must(os.ReadFile(widgetFile)), rules)), []scenario{c.scenario})
		if plan, err := ccpatch.PlanUpdate(widget(), c.request()); err == nil && outline(plan) == c.want {
			t.Errorf("%s: the plan is the same without the rule", c.kind)
		}
	}
}

func TestRulesOnMasking(t *testing.T) {
	secret := must(ccpatch.ParseRules(rulesFile(`'kind':'secret','at':{'*':['/Role']}`)))
	harmless := must(ccpatch.ParseRules(rulesFile(`'kind':'harmless','at':{'*':['/Settings']}`)))
	schema := must(ccpatch.ParseSchema(must(os.ReadFile(widgetFile)), secret, harmless))
	got := must(schema.Mask("", object(`'Role':'a','Settings':{'Password':'b','Size':1}`)))
	if want := object(`'Role':'` + ccpatch.Masked + `','Settings':{'Password':'` + ccpatch.Masked + `','Size':1}`); string(got) != string(want) {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBadRulesAreRefused(t *testing.T) {
	for rule, want := range map[string]string{
		`'kind':'sorted','at':{'*':['/A']}`:                                `unknown kind "sorted"`,
		`'kind':'default','at':{'*':['/A']}`:                               `needs "value"`,
		`'kind':'secret','value':1,'at':{'*':['/A']}`:                      `takes no "value"`,
		`'kind':'identity','members':'A','at':{'*':['/A']}`:                `"members" must be of type array`,
		`'kind':'secret','at':{'Queue':['/A']}`:                            `"Queue" does not fit`,
		`'kind':'secret','at':{'*':['A.B']}`:                               "must be a pointer",
		`'kind':'secret','at':{'*':['/properties/A']}`:                     "must be a pointer",
		`'kind':'forbidden','pattern':'(','message':'m','at':{'*':['/A']}`: "missing closing )",
		`'kind':'transform','expression':'$lowercase(','at':{'*':['/A']}`:  "expression:",
	} {
		if _, err := ccpatch.ParseRules(rulesFile(rule)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", rule, err, want)
		}
	}
	if _, err := ccpatch.ParseRules(object(`'version':3,'rules':[]`)); err == nil {
		t.Error("a later format was accepted")
	}
}
