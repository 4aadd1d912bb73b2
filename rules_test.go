package ccpatch_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func rulesFile(rule string) []byte {
	return object(`'version':1,'rules':[{'source':'a test',` + rule + `}]`)
}

// TestEachKindOfVersion1Rule plans each scenario with a rule of the user's, and checks that without it the plan is another.
func TestEachKindOfVersion1Rule(t *testing.T) {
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
		{"harmfulToOmit", "/Settings", "", scenario{prior: `'Count':0`, desired: `'Count':1`, want: "blocked; would-lose /Settings"}},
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
		{"transform", "/Count", `'expression':'$reduce([Count, 3], function($a, $b) { $a * $b })',`, scenario{live: `'Count':6`, desired: `'Count':2`, want: "none"}},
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

// withRules returns the widget's schema with rules of the present format. Each is "KIND PATH ARGUMENTS".
func withRules(rules ...string) (*ccpatch.Schema, error) {
	for i, rule := range rules {
		fields := append(strings.SplitN(rule, " ", 3), "")
		rules[i] = strings.Replace(`{'kind':'`+fields[0]+`','at':{'Test::Shop::Widget':['`+fields[1]+`']},'evidence':'inferred','source':'a test',`+fields[2]+`}`, ",}", "}", 1)
	}
	parsed, err := ccpatch.ParseRules(object(`'version':2,'rules':[` + strings.Join(rules, ",") + `]`))
	if err != nil {
		return nil, err
	}
	return ccpatch.ParseSchema(must(os.ReadFile(widgetFile)), parsed)
}

// TestEachKindOfRule plans each scenario with a rule, and checks that without it the plan is another.
func TestEachKindOfRule(t *testing.T) {
	const mine, theirs = `{'Effect':'Allow','Action':'a'}`, `{'Action':'put','Effect':'Allow','Principal':{'Service':'logs'},'Sid':'Logs1'}`
	const logStatements = `additive /Policy 'value':{'Sid':'Logs*','Action':['put','get'],'Principal':{'Service':'logs'}}`
	for rule, s := range map[string]scenario{
		`respelt /Role 'pattern':'/$','value':''`:          {live: `'Role':'a'`, desired: `'Role':'a/'`, want: "none"},
		`respelt /Bag 'pattern':'^6$','value':'tcp'`:       {live: `'Bag':['tcp']`, desired: `'Bag':['6']`, want: "none"},
		`respelt /Network/Mtu 'readAs':'Size'`:             {live: `'Network':{'Size':1}`, desired: `'Network':{'Mtu':1}`, want: "none"},
		`document /Body 'as':'yaml'`:                       {live: `'Body':'{\'a\':[1]}'`, desired: `'Body':'a:\n  - 1'`, want: "none"},
		`default /Count 'value':3,'shown':true`:            {live: `'Count':3`, prior: `'Count':3`, desired: ` `, want: "none"},
		`reset /Count`:                                     {live: `'Count':9`, desired: `'Count':null`, want: "none; not-removable /Count"},
		`reset /Count 'value':3,'message':'Weaker.'`:       {live: `'Count':9`, desired: `'Count':null`, want: "update; add /Count 3; caution /Count"},
		`reset /Network/Mtu 'value':3`:                     {live: `'Network':{'Mtu':9,'Public':true}`, desired: `'Network':null`, want: "update; add /Network/Mtu 3; remove /Network/Public"},
		`shared /Ports`:                                    {live: `'Ports':[{'From':1,'To':1,'Cidr':'b'}]`, prior: asBefore, desired: `'Ports':[{'From':1,'To':1,'Cidr':'a'}]`, want: "update; add /Ports [{'Cidr':'a','From':1,'To':1},{'Cidr':'b','From':1,'To':1}]"},
		`shared /Bag`:                                      {live: `'Bag':['a','b']`, desired: `'Bag':['c']`, want: "update; add /Bag ['c','a','b']; shared-items /Bag"},
		`shared /Set`:                                      {live: `'Set':['a','b']`, prior: `'Set':['a']`, desired: ` `, want: "update; add /Set ['b']"},
		`additive /Tags 'value':{'Key':'Managed*'}`:        {live: `'Tags':[{'Key':'ManagedBy','Value':''},{'Key':'a','Value':'1'}]`, prior: `'Tags':[{'Key':'a','Value':'1'}]`, desired: ` `, want: "update; add /Tags [{'Key':'ManagedBy','Value':''}]"},
		logStatements:                                      {live: `'Policy':{'Statement':[` + theirs + `]}`, desired: `'Policy':{'Statement':` + mine + `}`, want: "update; add /Policy {'Statement':[{'Action':'a','Effect':'Allow'}," + theirs + "]}"},
		`moves /Count`:                                     {live: `'Count':5`, prior: asBefore, desired: `'Count':2`, want: "none"},
		`moves /Ratio`:                                     {live: `'Ratio':5`, desired: `'Ratio':2`, want: "update; add /Ratio 2; service-managed /Ratio"},
		`moves /Role 'onlyUp':true`:                        {live: `'Role':'1.10'`, desired: `'Role':'1.9'`, want: "none"},
		`alone /Role`:                                      {desired: `'Role':'a','Count':1`, want: "blocked; separate-updates /Role"},
		`updatable /Zone`:                                  {live: `'Zone':'a'`, desired: `'Zone':'b'`, want: "update; add /Zone 'b'"},
		`caution /Count 'message':'It may fail.'`:          {desired: `'Count':1`, want: "update; add /Count 1; caution /Count"},
		`forbidden  'message':'No.','when':{'/Role':'x*'}`: {live: `'Role':'xy'`, desired: `'Count':1`, want: "blocked; forbidden "},
		`refused /Bag 'ifEmpty':true`:                      {live: `'Bag':[null]`, desired: `'Count':1`, want: "update; remove /Bag; add /Count 1"},
		`refused /Parts/* 'value':{'Name':'old'},'when':{'/Parts/**/Name':'new'}`:    {live: `'Parts':[{'Name':'old'},{'Name':'new'}]`, desired: `'Count':1`, want: "update; add /Count 1; add /Parts [{'Name':'new'}]"},
		`refused /Ratio 'ifChanged':['/Count'],'when':{'/Ratio':{'below':'/Count'}}`: {live: `'Ratio':2`, desired: `'Count':4`, want: "update; add /Count 4; remove /Ratio"},
		`refused /Settings 'ifChanged':['/Enabled'],'when':{'/Enabled':'false'}`:     {hydrated: `'Settings':{'Size':1}`, known: read, set: "Enabled=false", want: "update; add /Enabled false"},
		`caseless /Role 'when':{'/Mode':['FAST','SAFE']}`:                            {live: `'Role':'a','Mode':'FAST'`, desired: `'Role':'A'`, want: "none"},
		`createOnly /Role 'when':{'/Mode':null}`:                                     {desired: `'Role':'a'`, want: "replace; create-only /Role"},
	} {
		s.name = rule
		play(t, must(withRules(rule)), []scenario{s})
		if plan, err := ccpatch.PlanUpdate(widget(), s.request()); err == nil && outline(plan) == s.want && !strings.Contains(rule, "ifEmpty") {
			t.Errorf("%s: the plan is the same without the rule", rule)
		}
	}
	for rule, s := range map[string]scenario{
		logStatements:                           {live: `'Policy':{'Statement':[` + mine + `,` + strings.Replace(theirs, `'logs'`, `'logs','AWS':'*'`, 1) + `]}`, desired: `'Policy':{'Statement':[` + mine + `]}`, want: "update; add /Policy {'Statement':[{'Action':'a','Effect':'Allow'}]}"},
		`moves /Count`:                          {live: `'Count':5`, prior: `'Count':2`, desired: `'Count':3`, want: "update; add /Count 3"},
		`moves /Ratio 'onlyUp':true`:            {live: `'Ratio':1`, prior: asBefore, desired: `'Ratio':2`, want: "update; add /Ratio 2"},
		`shared /Bag`:                           {live: `'Bag':['a','b']`, known: read, set: "Bag=['c']", want: "update; add /Bag ['c']"},
		`refused /Ratio 'ifChanged':['/Count']`: {live: `'Ratio':2`, desired: `'Count':4,'Ratio':2`, want: "update; add /Count 4"},
		`caseless /Role 'when':{'/Mode':{'not':'FAST'}}`:                   {live: `'Role':'a','Mode':'SAFE'`, desired: `'Role':'A','Mode':'FAST'`, want: "update; add /Mode 'FAST'; add /Role 'A'"},
		`transform /Role 'expression':'Role = \'LATEST\' ? \'^[0-9.]+$\''`: {live: `'Role':'1.4.0'`, known: read, set: "Role=LATEST", want: "update; add /Role 'LATEST'"},
	} {
		s.name = "not by " + rule
		play(t, must(withRules(rule)), []scenario{s})
	}
}

func TestMisspeltRulesAreErrors(t *testing.T) {
	for rule, want := range map[string]string{
		`'at':{'Test::Shop::Widgit':['/Role']}`:                            "did you mean Test::Shop::Widget?",
		`'at':{'test::shop::widget':['/Role']}`:                            "did you mean Test::Shop::Widget?",
		`'at':{'Test::Shpo::Widget':['/Role']}`:                            "did you mean Test::Shop::Widget?",
		`'at':{'Test::Shop::Widget':['/Login/Pasword']}`:                   "/Login/Pasword is not a property of Test::Shop::Widget; did you mean Password?",
		`'at':{'Test::Shop::Widget':['/Parts/Pin']}`:                       "/Parts/Pin is not a property",
		`'at':{'Test::Shop::Widget':['**/Pasword']}`:                       "**/Pasword is not a property",
		`'at':{'*':['**/Pasword']}`:                                        "did you mean Password?",
		`'at':{'Test::Shop::Widget':['/Role']},'when':{'/Mood':'FAST'}`:    "/Mood is not a property",
		`'at':{'Test::Shop::Gadget':['/Other'],'*':['/Absent','**/Pins']}`: "",
	} {
		_, err := ccpatch.ParseSchema(must(os.ReadFile(widgetFile)), must(ccpatch.ParseRules(rulesFile(`'kind':'secret',`+rule))))
		if got := fmt.Sprint(err); !strings.Contains(got, want) || (err == nil) != (want == "") {
			t.Errorf("%s: got %s, want %q", rule, got, want)
		}
	}
	if _, err := ccpatch.ParseRules(object(`'version':2,'rules':[{'kind':'secret','source':'s','at':{'*':['/A']}}]`)); err == nil {
		t.Error("a rule without its evidence was accepted")
	}
}

func TestRecomputed(t *testing.T) {
	schema := must(withRules(`recomputed /Id 'ifChanged':['/Settings']`))
	for _, s := range []scenario{
		{prior: `'Settings':{'Size':1}`, desired: `'Settings':{'Size':2}`, want: "/Id"},
		{prior: asBefore, desired: `'Settings':{'Size':1}`, unknown: "Settings.Size", want: "/Id"},
		{prior: `'Settings':{'Size':1}`, desired: `'Settings':{'Size':1},'Count':1`},
	} {
		if got := strings.Join(must(ccpatch.PlanUpdate(schema, s.request())).Recomputed, " "); got != s.want {
			t.Errorf("%+v: got %q", s, got)
		}
	}
}
