package repair_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

const widgetRules = `{"version": 1, "rules": [
	{"kind": "keptIfOmitted", "source": "test", "at": {"Test::Repair::Widget": ["/Code/Zip"]}},
	{"kind": "send", "policy": "always", "source": "test", "at": {"Test::Repair::Widget": ["/Password"]}}
]}`

func widget(t testing.TB) *ccpatch.Schema {
	t.Helper()
	data, err := os.ReadFile("testdata/widget.json")
	if err != nil {
		t.Fatal(err)
	}
	rules, err := ccpatch.ParseRules([]byte(widgetRules))
	if err != nil {
		t.Fatal(err)
	}
	s, err := ccpatch.ParseSchema(data, rules)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// quoted lets the cases write JSON with single quotes.
func quoted(text string) string { return strings.ReplaceAll(text, "'", `"`) }

// patchOf reads operations such as "add /A 1; move /B /C; remove /D".
func patchOf(text string) string {
	operations := []string{}
	for step := range strings.SplitSeq(text, "; ") {
		switch parts := strings.SplitN(step, " ", 3); parts[0] {
		case "":
		case "remove":
			operations = append(operations, fmt.Sprintf(`{"op":"remove","path":%q}`, parts[1]))
		case "move", "copy":
			operations = append(operations, fmt.Sprintf(`{"op":%q,"from":%q,"path":%q}`, parts[0], parts[1], parts[2]))
		default:
			operations = append(operations, fmt.Sprintf(`{"op":%q,"path":%q,"value":%s}`, parts[0], parts[1], quoted(parts[2])))
		}
	}
	return "[" + strings.Join(operations, ",") + "]"
}

func codes(findings []ccpatch.Finding) string {
	var texts []string
	for _, finding := range findings {
		if finding.Severity != ccpatch.SeverityInfo {
			texts = append(texts, strings.TrimSpace(finding.Code+" "+finding.Path))
		}
	}
	return strings.Join(texts, ", ")
}

type scenario struct {
	name, live, hidden, prior, patch string
	// unknown lists the write-only paths that were not read.
	unknown []string
	adjust  func(*ccpatch.RepairRequest)
	// want is the repaired patch, or an action other than update.
	want, findings string
}

func (c *scenario) request(s *ccpatch.Schema) ccpatch.RepairRequest {
	request := ccpatch.RepairRequest{Live: json.RawMessage(quoted("{" + c.live + "}")), Patch: patchOf(c.patch), Hydration: ccpatch.Hydration{
		Values: json.RawMessage(quoted("{" + c.hidden + "}")),
		Known:  slices.DeleteFunc(s.WriteOnly(), func(path string) bool { return slices.Contains(c.unknown, path) }),
	}}
	if c.prior != "" {
		request.Prior = json.RawMessage(quoted("{" + c.prior + "}"))
	}
	if c.adjust != nil {
		c.adjust(&request)
	}
	return request
}

func run(t *testing.T, scenarios []scenario) {
	t.Helper()
	s := widget(t)
	for _, c := range scenarios {
		t.Run(c.name, func(t *testing.T) {
			repaired, err := ccpatch.Repair(s, c.request(s))
			if err != nil {
				t.Fatal(err)
			}
			got, want := string(repaired.Action), c.want
			if strings.Contains(want, " ") {
				got, want = repaired.Patch.Document(), patchOf(want)
			}
			if got != want || codes(repaired.Findings) != c.findings {
				t.Errorf("got  %s %v\nwant %s [%s]", got, repaired.Findings, want, c.findings)
			}
			for _, change := range repaired.Changes {
				if strings.Contains(string(change.Before), "null") {
					t.Errorf("the change at %s shows %s as its old value", change.Path, change.Before)
				}
			}
			if account := fmt.Sprint(repaired, repaired.Faults, repaired.Verdicts); strings.Contains(account, "SENTINEL") {
				t.Errorf("a secret is in %s", account)
			}
		})
	}
}

const settings = `'Settings':{'Image':'i','Type':'small'}`

var password = []string{"/Password"}

func TestWriteOnlyValues(t *testing.T) {
	resends := func(r *ccpatch.RepairRequest) { r.ResendsWriteOnly = true }
	hiddenKey := func(r *ccpatch.RepairRequest) { r.Hydration.Hidden = []string{"/Settings/Key"} }
	allow := func(also func(*ccpatch.RepairRequest)) func(*ccpatch.RepairRequest) {
		return func(r *ccpatch.RepairRequest) { also(r); r.AllowLoss = []string{"Settings"} }
	}
	lossy := func(r *ccpatch.RepairRequest) { r.Hydration.Lossy = []string{"/Settings/Newer"} }
	run(t, []scenario{
		{name: "replace inside", hidden: settings, patch: "replace /Settings/Type 'large'", want: "add /Settings {'Image':'i','Type':'large'}"},
		{name: "remove inside", hidden: settings, patch: "remove /Settings/Type", want: "add /Settings {'Image':'i'}"},
		{name: "left out is sent again", hidden: settings, patch: "add /Size 2", want: "add /Settings {'Image':'i','Type':'small'}; add /Size 2"},
		{name: "whole without a setting", hidden: settings, patch: "add /Settings {'Type':'large'}", want: "blocked", findings: "dropped /Settings/Image"},
		{name: "whole without an item", hidden: `'Settings':{'Hosts':['a','b']}`, patch: "add /Settings {'Hosts':['b']}", want: "add /Settings {'Hosts':['b']}", findings: "dropped /Settings/Hosts/0"},
		{name: "whole with the loss allowed", hidden: settings, adjust: allow(resends), patch: "add /Settings {'Type':'large'}", want: "add /Settings {'Type':'large'}", findings: "dropped /Settings/Image"},
		{name: "whole drops even a default", hidden: `'Settings':{'Level':1,'Type':'a'}`, patch: "add /Settings {'Type':'b'}", want: "blocked", findings: "dropped /Settings/Level"},
		{name: "whole and unchanged", hidden: settings, patch: "add /Settings {'Type':'small','Image':'i'}", want: "none"},
		{name: "whole and unreadable", unknown: password, patch: "add /Password 'SENTINEL'", want: "add /Password 'SENTINEL'"},
		{name: "whole, then edited", unknown: []string{"/Settings"}, patch: "add /Settings {}; add /Settings/Type 'a'", want: "add /Settings {'Type':'a'}"},
		{name: "whole over a hidden part", hidden: settings, adjust: allow(hiddenKey), patch: "add /Settings {'Image':'i','Type':'small'}", want: "add /Settings {'Image':'i','Type':'small'}", findings: "dropped /Settings/Key"},
		{name: "whole over a lossy part", hidden: settings, adjust: allow(lossy), patch: "add /Settings {'Image':'i','Type':'small'}", want: "add /Settings {'Image':'i','Type':'small'}", findings: "dropped /Settings/Newer"},
		{name: "beside a hidden part", hidden: settings, adjust: hiddenKey, patch: "add /Settings/Type 'b'", want: "blocked", findings: "would-lose /Settings/Key"},
		{name: "beside a lossy part", hidden: settings, adjust: lossy, patch: "add /Settings/Type 'b'", want: "blocked", findings: "lossy-setting /Settings/Newer"},
		{name: "inside unreadable", unknown: []string{"/Settings"}, patch: "replace /Settings/Type 'SENTINEL'", want: "blocked", findings: "unreadable /Settings"},
		{name: "remove inside unreadable", unknown: []string{"/Settings"}, patch: "remove /Settings/Type", want: "blocked", findings: "unreadable /Settings"},
		{name: "unreadable and unsent", unknown: password, patch: "add /Size 2", want: "blocked", findings: "would-lose /Password"},
		{name: "the caller resends", unknown: password, adjust: resends, patch: "add /Size 2", want: "add /Size 2"},
		{name: "loss allowed", unknown: password, adjust: func(r *ccpatch.RepairRequest) { r.AllowLoss = []string{"Password"} }, patch: "add /Size 2", want: "add /Size 2", findings: "would-lose /Password"},
		{name: "placeholder is not sent", live: `'Password':'****'`, unknown: password, adjust: resends, patch: "add /Size 2", want: "add /Size 2", findings: "not-sent /Password"},
		{name: "remove unreadable", live: `'Size':1`, unknown: password, patch: "remove /Password", want: "add /Size 1"},
		{name: "remove what the service keeps", live: `'Code':{'Handler':'h'}`, unknown: []string{"/Code/Zip"}, patch: "remove /Code/Zip", want: "blocked", findings: "nothing-to-send /Code/Zip"},
		{name: "rewritten parent keeps it", live: `'Code':{'Handler':'h'}`, hidden: `'Code':{'Zip':'z'}`, patch: "replace /Code {'Handler':'g'}", want: "add /Code/Handler 'g'"},
		{name: "rewritten list keeps it", live: `'Ports':[{'Id':'1','Name':'a','Number':1}]`, hidden: `'Ports':[{'Note':'n'}]`, patch: "replace /Ports [{'Name':'a','Number':2}]", want: "add /Ports [{'Id':'1','Name':'a','Note':'n','Number':2}]"},
		{name: "create-only resent", unknown: []string{"/Seed"}, patch: "add /Seed 's'; add /Size 2", want: "add /Size 2"},
		{name: "create-only resent alone", unknown: []string{"/Seed"}, patch: "add /Seed 's'", want: "blocked", findings: "nothing-to-send /Seed"},
		{name: "create-only replaced", unknown: []string{"/Seed"}, patch: "replace /Seed 's'; add /Size 2", want: "blocked", findings: "create-only /Seed"},
		{name: "secret copied into the clear", hidden: `'Password':'SENTINEL'`, patch: "copy /Password /Body", want: "blocked", findings: "unreadable /Password"},
	})
}

func TestOperations(t *testing.T) {
	const network = `'Network':{'Cidr':'a','Family':'ipv4','Id':'n'}`
	const reference = `'LaunchTemplate':{'LaunchTemplateId':'lt-1','LaunchTemplateName':'web','Version':'1'}`
	run(t, []scenario{
		{name: "empty", want: "none"},
		{name: "same value", live: `'Size':1`, patch: "replace /Size '1'", want: "none"},
		{name: "replace what reads leave out", patch: "replace /Steps ['a']", want: "add /Steps ['a']"},
		{name: "append to what reads leave out", patch: "add /Steps/0 'a'; add /Steps/- 'b'", want: "add /Steps ['a','b']"},
		{name: "remove what is gone", patch: "remove /Network/Cidr", want: "none"},
		{name: "remove a misspelt path", patch: "remove /Sise", want: "blocked", findings: "no-such-path /Sise"},
		{name: "add a misspelt path", patch: "add /Sise 1", want: "blocked", findings: "invalid"},
		{name: "past the end", live: `'Steps':['a']`, patch: "replace /Steps/1 'b'", want: "blocked", findings: "no-such-path /Steps/1"},
		{name: "inside a scalar", live: `'Size':1`, patch: "add /Size/A 1", want: "blocked", findings: "no-such-path /Size/A"},
		{name: "move", live: `'Steps':['a','b','c']`, patch: "move /Steps/0 /Steps/2", want: "add /Steps ['b','c','a']"},
		{name: "move into itself", live: `'Free':{'A':{}}`, patch: "move /Free/A /Free/A/B", want: "blocked", findings: "no-such-path /Free/A"},
		{name: "copy", live: `'Body':'b'`, patch: "copy /Body /Alias", want: "add /Alias 'b'"},
		{name: "copies that double", live: `'Free':{'A':'a'}`, patch: strings.Repeat("copy /Free /Free/A; copy /Free /Free/B; ", 40), want: "blocked", findings: "patch-too-large /Free"},
		{name: "root", live: `'Name':'w','Size':1,'Body':'b'`, hidden: `'Password':'p'`, patch: "replace  {'Size':2}", want: "remove /Body; add /Password 'p'; add /Size 2"},
		{name: "test is passed on", live: `'Size':1`, patch: "test /Size 1.0; replace /Size 2", want: "test /Size 1; add /Size 2"},
		{name: "test of a hydrated value", hidden: settings, patch: "test /Settings/Type 'small'; remove /Settings/Type", want: "add /Settings {'Image':'i'}"},
		{name: "test fails", live: `'Size':1`, patch: "test /Size 2", want: "blocked", findings: "test-failed /Size"},
		{name: "test of nothing", patch: "test /Size null", want: "blocked", findings: "test-failed /Size"},
		{name: "test of an unreadable value", unknown: password, patch: "test /Password 'SENTINEL'", want: "blocked", findings: "unreadable /Password"},
		{name: "inside JSON text", live: `'Policy':'{\'A\':1,\'B\':1}'`, patch: "replace /Policy/A 2", want: "add /Policy {'A':2,'B':1}"},
		{name: "parent of protected values", live: network, patch: "replace /Network {'Cidr':'b'}", want: "add /Network/Cidr 'b'"},
		{name: "create-only", live: network, patch: "replace /Network/Family 'ipv6'", want: "replace", findings: "create-only /Network/Family"},
		{name: "read-only", live: `'Arn':'a'`, patch: "replace /Arn 'b'", want: "blocked", findings: "read-only /Arn"},
		{name: "version keeps the id", live: reference, patch: "replace /LaunchTemplate/Version '2'", want: "remove /LaunchTemplate/LaunchTemplateName; add /LaunchTemplate/Version '2'"},
		{name: "a new name drops the id", live: reference, patch: "replace /LaunchTemplate/LaunchTemplateName 'api'", want: "remove /LaunchTemplate/LaunchTemplateId; add /LaunchTemplate/LaunchTemplateName 'api'"},
		{name: "a new id drops the name", live: reference, patch: "replace /LaunchTemplate/LaunchTemplateId 'lt-2'", want: "add /LaunchTemplate/LaunchTemplateId 'lt-2'; remove /LaunchTemplate/LaunchTemplateName"},
		{name: "a new choice drops the old", live: `'Action':{'Allow':{}}`, patch: "add /Action/Block {}", want: "remove /Action/Allow; add /Action/Block {}"},
	})
}

func TestIndexes(t *testing.T) {
	const tags = `'Tags':[{'Key':'a','Value':'1'},{'Key':'b','Value':'1'}]`
	const zones = `'Zones':['a','b']`
	run(t, []scenario{
		{name: "one of several", live: tags, patch: "replace /Tags/0/Value '2'", want: "blocked", findings: "ambiguous-index /Tags"},
		{name: "remove one of several", live: zones, patch: "remove /Zones/1", want: "blocked", findings: "ambiguous-index /Zones"},
		{name: "copy one of several", live: zones, patch: "copy /Zones/1 /Body", want: "blocked", findings: "ambiguous-index /Zones"},
		{name: "hydrated list", hidden: `'Settings':{'Hosts':['a','b']}`, patch: "remove /Settings/Hosts/0", want: "blocked", findings: "ambiguous-index /Settings/Hosts"},
		{name: "ordered", live: `'Steps':['a','b']`, patch: "remove /Steps/0", want: "add /Steps ['b']"},
		{name: "ordered, but counted in a declaration", live: `'Steps':['a','b']`, adjust: func(r *ccpatch.RepairRequest) { r.IndexesDeclared = true }, patch: "remove /Steps/0", want: "blocked", findings: "ambiguous-index /Steps"},
		{name: "the only item", live: `'Zones':['a']`, patch: "replace /Zones/0 'b'", want: "add /Zones ['b']"},
		{name: "insert", live: zones, patch: "add /Zones/1 'c'; replace /Zones/1 'd'", want: "add /Zones ['a','d','b']"},
		{name: "after a test", live: tags, patch: "test /Tags/1/Key 'b'; remove /Tags/1", want: "add /Tags [{'Key':'a','Value':'1'}]"},
		{name: "after a test that both pass", live: tags, patch: "test /Tags/1/Value '1'; remove /Tags/1", want: "blocked", findings: "ambiguous-index /Tags"},
		{name: "after a test of another item", live: `'Zones':['a','b','c']`, patch: "test /Zones/0 'a'; remove /Zones/1", want: "blocked", findings: "ambiguous-index /Zones"},
		{name: "every item goes", live: zones, patch: "remove /Zones/1; replace /Zones/0 'c'", want: "add /Zones ['c']"},
		{name: "every member is written", live: tags, patch: "replace /Tags/0/Key 'c'; replace /Tags/0/Value '3'; remove /Tags/1", want: "add /Tags [{'Key':'c','Value':'3'}]"},
		{name: "every value, but no key", live: tags, patch: "replace /Tags/0/Value '2'; replace /Tags/1/Value '3'", want: "blocked", findings: "ambiguous-index /Tags"},
		{name: "the caller's own list", live: zones, patch: "replace /Zones ['c','d']; remove /Zones/0", want: "add /Zones ['d']"},
		{name: "AWS's tags stay", live: `'Tags':[{'Key':'aws:x','Value':'1'}]`, patch: "replace /Tags [{'Key':'a','Value':'1'}]", want: "add /Tags [{'Key':'a','Value':'1'},{'Key':'aws:x','Value':'1'}]"},
	})
}

func TestAnIndexNeverBecomesAName(t *testing.T) {
	const policy = `'Policy':{'Statement':{'Action':'a','Effect':'Allow'}}`
	run(t, []scenario{
		{name: "a single statement", live: policy, patch: "add /Policy/Statement/0/Action 'b'", want: "add /Policy {'Statement':[{'Action':'b','Effect':'Allow'}]}"},
		{name: "a second statement", live: policy, patch: "add /Policy/Statement/- {'Action':'b','Effect':'Deny'}", want: "add /Policy {'Statement':[{'Action':'a','Effect':'Allow'},{'Action':'b','Effect':'Deny'}]}"},
		{name: "a second action", live: policy, patch: "add /Policy/Statement/0/Action/1 'b'", want: "add /Policy {'Statement':[{'Action':['a','b'],'Effect':'Allow'}]}"},
		{name: "a statement that is not there", live: policy, patch: "replace /Policy/Statement/1/Action 'b'", want: "blocked", findings: "no-such-path /Policy/Statement/1"},
		{name: "an effect is no list", live: policy, patch: "add /Policy/Statement/0/Effect/0 'Deny'", want: "blocked", findings: "no-such-path /Policy/Statement/0/Effect/0"},
		{name: "another object", live: `'Free':{'Rules':{'A':1}}`, patch: "add /Free/Rules/0/A 2", want: "blocked", findings: "no-such-path /Free/Rules"},
		{name: "appending to an object", live: `'Free':{'Rules':{}}`, patch: "add /Free/Rules/- 2", want: "blocked", findings: "no-such-path /Free/Rules"},
		{name: "a missing parent", live: `'Free':{'A':1}`, patch: "add /Free/Rules/0/A 2", want: "blocked", findings: "no-such-path /Free/Rules"},
		{name: "names that are numbers", live: `'Free':{'200':'a'}`, patch: "add /Free/404 'b'", want: "add /Free/404 'b'"},
	})
}

func TestNoChangeIsSwallowed(t *testing.T) {
	run(t, []scenario{
		{name: "version prefix", live: `'EngineVersion':'8.0.45'`, patch: "replace /EngineVersion '8.0'", want: "add /EngineVersion '8.0'"},
		{name: "transform", live: `'Alias':'web'`, patch: "replace /Alias 'Web'", want: "add /Alias 'Web'"},
		{name: "default added", patch: "add /Mode 'auto'", want: "add /Mode 'auto'"},
		{name: "default removed", live: `'Mode':'auto'`, patch: "remove /Mode", want: "remove /Mode"},
		{name: "JSON in a string", live: `'Body':'[1, 2]'`, patch: "replace /Body '[1,2]'", want: "add /Body '[1,2]'"},
		{name: "beside a plain change", live: `'Alias':'web'`, patch: "replace /Alias 'Web'; add /Size 1", want: "add /Alias 'Web'; add /Size 1"},
		{
			name: "in one item of a list", live: `'Ports':[{'Id':'1','Name':'a'},{'Id':'2','Name':'b'}]`, patch: "add /Ports/1/Protocol 'tcp'",
			want: "add /Ports [{'Id':'1','Name':'a'},{'Id':'2','Name':'b','Protocol':'tcp'}]",
		},
		{
			name: "out of one item of a list", live: `'Ports':[{'Name':'a','Protocol':'tcp'},{'Name':'b','Protocol':'tcp'}]`, patch: "remove /Ports/0/Protocol",
			want: "add /Ports [{'Name':'a'},{'Name':'b','Protocol':'tcp'}]",
		},
		{name: "the order of a set is no change", live: `'Zones':['a','b']`, patch: "replace /Zones ['b','a']", want: "none"},
	})
}

func TestAccountOfTheGivenPatch(t *testing.T) {
	s := widget(t)
	for _, c := range []struct {
		scenario
		verdict, faults string
	}{
		{scenario{live: `'Size':1`, patch: "replace /Size 2"}, "", ""},
		{scenario{hidden: settings, patch: "add /Settings {'Image':'j','Type':'small'}"}, "", ""},
		{scenario{hidden: settings, patch: "replace /Settings/Type 'b'"}, "[REPLACE Operation] noSuchPath in source, path provided: //Settings/Type", ""},
		{scenario{patch: "replace /Size 2"}, "[REPLACE Operation] noSuchPath in source, path provided : //Size", ""},
		{scenario{patch: "add /Settings {}; add /Settings/Type 'a'"}, "writeOnlyProperties [/Settings] can only be updated using 'add' operation", ""},
		{scenario{live: `'Size':1`, hidden: settings, patch: "remove /Settings"}, "unconfirmed", ""},
		{scenario{live: `'Steps':[]`, patch: "add /Steps/1 'a'"}, "index Out of bound", ""},
		{scenario{live: `'Network':{'Id':'n'}`, patch: "add /Network {'Cidr':'a'}"}, "readOnlyProperties [/properties/Network/Id] cannot be updated", ""},
		{scenario{live: `'Ports':[{'Id':'1','Name':'a'},{'Id':'2','Name':'b'}]`, patch: "remove /Ports/0"}, "", ""},
		{scenario{live: `'Name':'a'`, patch: "add /Name 'b'"}, "NotUpdatableException", ""},
		{scenario{hidden: settings, patch: "add /Size 2"}, "", "omitted /Settings"},
		{scenario{patch: "add /Size '2'"}, "", "invalid /Size"},
		{scenario{live: `'Zones':[]`, patch: "add /Size 2"}, "", "invalid /Zones"},
		{scenario{live: `'Tags':[{'Key':'aws:x','Value':'1'}]`, patch: "add /Tags [{'Key':'a','Value':'1'}]"}, "", "omitted /Tags"},
		{scenario{live: `'LaunchTemplate':{'LaunchTemplateId':'a','LaunchTemplateName':'b'}`, patch: "add /LaunchTemplate/Version '2'"}, "", "exclusive /LaunchTemplate"},
		{scenario{}, "", "empty-patch"},
	} {
		repaired, err := ccpatch.Repair(s, c.request(s))
		if err != nil {
			t.Fatal(err)
		}
		sound := c.verdict == "" && c.faults == ""
		if !strings.Contains(fmt.Sprint(repaired.Verdicts), c.verdict) || codes(repaired.Faults) != c.faults || repaired.Sound != sound {
			t.Errorf("%s: sound %t, verdicts %v, faults %v; want %t, %q, %q", c.patch, repaired.Sound, repaired.Verdicts, repaired.Faults, sound, c.verdict, c.faults)
		}
	}
}

func TestNeeds(t *testing.T) {
	s := widget(t)
	for patch, want := range map[string]string{
		"":                           "",
		"replace /Size 1":            "",
		"test /Size 2; add /Size 3":  "",
		"replace /Size 2":            "/Password /Settings",
		"replace /Settings/Type 'a'": "/Password /Settings",
		"add /Seed 's'":              "/Password /Seed /Settings",
	} {
		needed, err := ccpatch.RepairNeeds(s, ccpatch.RepairRequest{Live: json.RawMessage(`{"Size":1}`), Patch: patchOf(patch)})
		if got := strings.Join(needed, " "); err != nil || got != want {
			t.Errorf("%s: needs %q, %v; want %q", patch, got, err, want)
		}
	}
}

func TestMalformedPatches(t *testing.T) {
	s := widget(t)
	for patch, want := range map[string]string{
		`{}`:                                           "must be an array of operations",
		`["SENTINEL"]`:                                 "operation 1 must be an object",
		`[{"op":"SENTINEL","path":"/A"}]`:              `operation 1 needs an "op"`,
		`[{"op":"add","path":"/A"}]`:                   `lacks a "value"`,
		`[{"op":"copy","path":"/A"}]`:                  `needs a JSON Pointer in "from"`,
		`[{"op":"add","value":"SENTINEL"`:              "patch: ",
		patchOf("remove " + strings.Repeat("/A", 600)): "nested deeper",
		patchOf("add /Body '" + strings.Repeat("x", 300_000) + "'"): "is longer than",
	} {
		_, err := ccpatch.Repair(s, ccpatch.RepairRequest{Live: json.RawMessage(`{}`), Patch: patch})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SENTINEL") {
			t.Errorf("%.40s: got %v, want %q", patch, err, want)
		}
	}
}

// BenchmarkRepair edits every tenth item of a list, at three sizes, to show how the cost grows.
func BenchmarkRepair(b *testing.B) {
	s := widget(b)
	for _, size := range []int{10, 400, 4000} {
		var ports, edits []string
		for i := range size {
			if ports = append(ports, fmt.Sprintf(`{'Name':'p%d','Number':%d}`, i, i)); i%10 == 0 {
				edits = append(edits, fmt.Sprintf("replace /Ports/%d/Number -1", i))
			}
		}
		c := scenario{live: `'Ports':[` + strings.Join(ports, ",") + `]`, hidden: settings, patch: strings.Join(edits, "; ")}
		withPrior := c
		withPrior.prior = c.live + "," + settings
		refreshed := withPrior
		refreshed.adjust = func(r *ccpatch.RepairRequest) { r.PriorPredatesRefresh = true }
		for i, request := range []ccpatch.RepairRequest{c.request(s), withPrior.request(s), refreshed.request(s)} {
			b.Run(fmt.Sprint([]string{"no-prior/", "prior/", "stored-state/"}[i], size), func(b *testing.B) {
				for b.Loop() {
					if repaired, err := ccpatch.Repair(s, request); err != nil || repaired.Action != ccpatch.ActionUpdate {
						b.Fatal(repaired, err)
					}
				}
			})
		}
	}
}
