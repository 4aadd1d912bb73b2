package ccpatch_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const widgetFile = "testdata/schemas/test-shop-widget.json"

// widget is a type with one property for each thing that the planner tells apart.
var widget = sync.OnceValue(func() *ccpatch.Schema { return must(ccpatch.ParseSchema(must(os.ReadFile(widgetFile)))) })

// ownARN is a read-only value that tells the resource's account and region.
const ownARN = `'Id':'arn:aws:shop:eu-west-1:123456789012:widget/w'`

// asBefore stands for a prior that is the same as desired.
const asBefore = "="

// scenario is one plan. Its documents are the members of an object, with ' for ".
type scenario struct {
	name                           string
	live, hydrated, prior, desired string
	known, hidden, lossy           string
	set, unset, allow, unknown     string
	add, ignore                    string
	prune, onlyChanges             bool
	// unread keeps the widget's write-only values unknown beside a desired document with no prior.
	// Otherwise those that the scenario does not mention are known to be unset, so that they block nothing.
	unread bool
	// want is the action, then each operation, then the code of each error or warning; or a part of the error.
	want   string
	origin ccpatch.Origin
}

func object(members string) json.RawMessage {
	if members == "" {
		return nil
	}
	return json.RawMessage("{" + strings.ReplaceAll(members, "'", `"`) + "}")
}

func (s scenario) request() ccpatch.Request {
	r := ccpatch.Request{
		Live: object(cmp.Or(s.live, " ")), Prior: object(s.prior), Desired: object(s.desired), Prune: s.prune, OnlyChanges: s.onlyChanges, Ignore: strings.Fields(s.ignore),
		AllowLoss: strings.Fields(s.allow), Unknown: strings.Fields(s.unknown), Origin: s.origin,
		Hydration: ccpatch.Hydration{Values: object(s.hydrated), Known: strings.Fields(s.known), Hidden: strings.Fields(s.hidden), Lossy: strings.Fields(s.lossy)},
	}
	for _, pointer := range strings.Fields(read) {
		isMentioned := strings.Contains(s.live+s.desired+s.hidden, "'"+path.Base(pointer)+"'")
		if s.desired != "" && s.prior == "" && s.known == "" && !s.unread && !isMentioned {
			r.Hydration.Known = append(r.Hydration.Known, pointer)
		}
	}
	if s.prior == asBefore {
		r.Prior = r.Desired
	}
	for _, assignment := range strings.Fields(s.set) {
		path, value, _ := strings.Cut(strings.ReplaceAll(assignment, "'", `"`), "=")
		r.Edits = append(r.Edits, ccpatch.Edit{Path: path, Value: value})
	}
	if path, value, found := strings.Cut(strings.ReplaceAll(s.add, "'", `"`), "="); found {
		r.Edits = append(r.Edits, ccpatch.Edit{Path: path, Value: value, Add: true})
	}
	for _, path := range strings.Fields(s.unset) {
		r.Edits = append(r.Edits, ccpatch.Edit{Path: path, Unset: true})
	}
	return r
}

func outline(plan *ccpatch.Plan) string {
	parts := []string{string(plan.Action)}
	for _, op := range plan.Patch {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%s %s", op, op.Value)))
	}
	for _, finding := range plan.Findings {
		if finding.Severity != ccpatch.SeverityInfo {
			parts = append(parts, finding.Code+" "+finding.Path)
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), `"`, "'")
}

func play(t *testing.T, schema *ccpatch.Schema, scenarios []scenario) {
	t.Helper()
	for _, s := range scenarios {
		t.Run(s.name, func(t *testing.T) { expectPlan(t, schema, s.request(), s.want) })
	}
}

// expectPlan plans a request, and compares the result with a scenario's want.
func expectPlan(t *testing.T, schema *ccpatch.Schema, request ccpatch.Request, want string) {
	t.Helper()
	plan, err := ccpatch.PlanUpdate(schema, request)
	if part, wantsError := strings.CutPrefix(want, "error: "); wantsError || err != nil {
		if err == nil || !wantsError || !strings.Contains(err.Error(), part) {
			t.Fatalf("got %v, %v\nwant %s", plan, err, want)
		}
		return
	}
	if got := outline(plan); got != want {
		t.Errorf("\n got %s\nwant %s\n%v", got, want, plan)
	}
}

// read says that the write-only values outside lists were read.
const read = "/Settings /Login/Password /Parts/*/Pin"

func TestTarget(t *testing.T) {
	play(t, widget(), []scenario{
		{name: "undeclared stays", live: `'Count':1,'Code':'a'`, desired: `'Count':2`, want: "update; add /Count 2"},
		{name: "prior removes", live: `'Count':1,'Code':'a'`, prior: `'Count':1,'Code':'a'`, desired: `'Count':1`, want: "update; remove /Code"},
		{name: "null removes", live: `'Code':'a'`, desired: `'Code':null`, want: "update; remove /Code"},
		{name: "nothing to remove", prior: `'Code':'a'`, desired: `'Count':null`, want: "none"},
		{name: "add at the shallowest missing ancestor", desired: `'Network':{'Mtu':1,'Public':null}`, want: "update; add /Network {'Mtu':1}"},
		{name: "removing a parent spares what is not the user's", live: `'Network':{'Family':'v4','Address':'a','Mtu':1}`, prior: `'Network':{'Mtu':1}`, desired: ` `, want: "update; remove /Network/Mtu"},
		{name: "read-only is ignored", live: `'Id':'a'`, desired: `'Id':'b','Network':{'Address':'x'}`, want: "none"},
		{name: "system tags stay when all tags go", live: `'Tags':[{'Key':'a','Value':'1'},{'Key':'aws:x','Value':'2'}]`, desired: `'Tags':null`, want: "update; add /Tags [{'Key':'aws:x','Value':'2'}]"},
		{name: "no tags is no list", live: `'Tags':[{'Key':'a','Value':'1'}]`, desired: `'Tags':[]`, want: "update; remove /Tags"},
		{name: "an item that stays keeps its members", live: `'Parts':[{'Name':'a','Size':1,'Colour':'red','Serial':'s'}]`, desired: `'Parts':[{'Name':'a','Size':2}]`, want: "update; add /Parts [{'Colour':'red','Name':'a','Serial':'s','Size':2}]"},
		{name: "another item inherits nothing", live: `'Parts':[{'Name':'a','Size':1,'Colour':'red','Serial':'s'}]`, desired: `'Parts':[{'Name':'b','Size':1}]`, want: "update; add /Parts [{'Name':'b','Size':1}]"},
		{name: "prior removes inside an item", live: `'Parts':[{'Name':'b'},{'Name':'a','Size':1}]`, prior: `'Parts':[{'Name':'a','Size':1},{'Name':'b'}]`, desired: `'Parts':[{'Name':'a'},{'Name':'b'}]`, want: "update; add /Parts [{'Name':'a'},{'Name':'b'}]"},
		{name: "a new member does not join the one it may replace", live: `'Ports':[{'From':1,'To':1,'Cidr':'any'}]`, desired: `'Ports':[{'From':1,'To':1,'Peer':'p'}]`, want: "update; add /Ports [{'From':1,'Peer':'p','To':1}]; unproven /Ports/0"},
		{name: "a choice displaces the other", live: `'Target':{'Bucket':'b'}`, desired: `'Target':{'Stream':'s'}`, want: "update; remove /Target/Bucket; add /Target/Stream 's'"},
		{name: "undeclared attributes stay", live: `'Attributes':[{'Key':'a','Value':'1'},{'Key':'b','Value':'2'}]`, desired: `'Attributes':[{'Key':'b','Value':'3'}]`, want: "update; add /Attributes [{'Key':'b','Value':'3'},{'Key':'a','Value':'1'}]"},
		{name: "keys are escaped", live: `'Labels':{'x':'1'}`, desired: `'Labels':{'a/b~c':'2'}`, want: "update; add /Labels/a~1b~0c '2'"},
		{name: "a key that AWS misreads goes with its map", live: `'Labels':{'x':'1'}`, desired: `'Labels':{'a~1':'2'}`, want: "update; add /Labels {'a~1':'2','x':'1'}"},
		{name: "written in the schema's type", desired: `'Count':'5','Enabled':'True','Body':{'a':1},'Description':8.10,'Free':'{}','Ratio':'1.50'`, want: `update; add /Body '{\'a\':1}'; add /Count 5; add /Description '8.10'; add /Enabled true; add /Free {}; add /Ratio 1.50`},
		{name: "a map of tags becomes the list", desired: `'Tags':{'a':1}`, want: "update; add /Tags [{'Key':'a','Value':'1'}]"},
	})
}

func TestNoFalseChange(t *testing.T) {
	const statement = `'Effect':'Allow','Action':'s3:GetObject','Principal':{'AWS':'123456789012'}`
	scenarios := []scenario{
		{name: "quoted scalars", live: `'Count':5,'Enabled':true,'Free':{'a':'7'}`, desired: `'Count':'5','Enabled':'true','Free':{'a':7}`},
		{name: "number spellings", live: `'Ratio':1500`, desired: `'Ratio':1.5e3`},
		{name: "sets", live: `'Bag':['b','a','b'],'Set':['b','a']`, desired: `'Bag':['b','b','a'],'Set':['a','b','a']`},
		{name: "filled items in any order", live: `'Ports':[{'From':2,'Note':''},{'From':1,'To':9,'Note':''},{'From':1,'Note':'x'}]`, desired: `'Ports':[{'From':1},{'From':1,'To':9},{'From':2}]`},
		{name: "nested sets", live: `'Tree':{'Branches':[{'Branches':[{'Label':'d'},{'Label':'c'}]},{'Branches':[{'Label':'b'},{'Label':'a'}]}]}`, desired: `'Tree':{'Branches':[{'Branches':[{'Label':'a'},{'Label':'b'}]},{'Branches':[{'Label':'c'},{'Label':'d'}]}]}`},
		{name: "attribute list", live: `'Attributes':[{'Key':'a','Value':'1'},{'Key':'b','Value':'2'}]`, desired: `'Attributes':[{'Key':'b','Value':'2'}]`},
		{name: "JSON in a string", live: `'Body':'{ \'b\': 1.0, \'a\': [] }'`, desired: `'Body':{'a':[],'b':1}`},
		{name: "policy", live: `'Policy':{'Statement':[{'Sid':'','Effect':'Allow','Action':['S3:getobject'],'Principal':{'AWS':['arn:aws:iam::123456789012:root']}}]}`, desired: `'Policy':{'Statement':{` + statement + `}}`},
		{name: "default", desired: `'Mode':'SAFE'`},
		{name: "empty list and map", desired: `'Bag':[],'Labels':{}`},
		{name: "false that reads leave out", prior: asBefore, desired: `'Network':{'Public':false},'Description':''`},
		{name: "enum in another case", live: `'Mode':'fast'`, desired: `'Mode':'FAST'`},
		{name: "second alternative of a transform", live: `'Zone':'EU'`, desired: `'Zone':'Eu'`},
		{name: "pattern from a transform", live: `'KeyId':'arn:aws:kms:eu:1:key/k1'`, prior: `'KeyId':'k0'`, desired: `'KeyId':'k1'`},
		{name: "name for an ARN in the resource's own account", live: ownARN + `,'Role':'arn:aws:iam::123456789012:role/path/r'`, desired: `'Role':'r'`},
		{name: "IPv6 range", live: `'Role':'2001:db8::/32'`, desired: `'Role':'2001:DB8:0:0::/32'`},
		{name: "unmarked list reordered by the service", live: `'Unmarked':['b','a']`, prior: asBefore, desired: `'Unmarked':['a','b']`},
		{name: "times and rates", live: `'Role':'2027-01-01T01:00:00+01:00','Body':'rate(1 hour)'`, desired: `'Role':'2027-01-01T00:00:00.000Z','Body':'rate(60 minutes)'`},
	}
	for i := range scenarios {
		scenarios[i].want = "none"
	}
	play(t, widget(), scenarios)
}

func TestNoHiddenChange(t *testing.T) {
	const allow = `'Effect':'Allow','Action':'s3:*'`
	play(t, widget(), []scenario{
		{name: "case drift", live: `'Role':'my-role'`, prior: asBefore, desired: `'Role':'My-Role'`, want: "update; add /Role 'My-Role'"},
		{name: "a final dot that drifted", live: `'Role':'a.'`, prior: asBefore, desired: `'Role':'a'`, want: "update; add /Role 'a'"},
		{name: "a name against another account's ARN", live: ownARN + `,'Role':'arn:aws:iam::210987654321:role/r'`, prior: asBefore, desired: `'Role':'r'`, want: "update; add /Role 'r'"},
		{name: "a name against another region's ARN", live: ownARN + `,'Role':'arn:aws:lambda:us-east-1:123456789012:function:r'`, prior: asBefore, desired: `'Role':'r'`, want: "update; add /Role 'r'"},
		{name: "case edited", live: `'Role':'a'`, prior: `'Role':'a'`, desired: `'Role':'A'`, want: "update; add /Role 'A'"},
		{name: "case with no prior", live: `'Role':'a'`, desired: `'Role':'A'`, want: "update; add /Role 'A'"},
		{name: "case drift in the user's words", live: `'Description':'a','Labels':{'k':'v'}`, prior: asBefore, desired: `'Description':'A','Labels':{'k':'V'}`, want: "update; add /Description 'A'; add /Labels/k 'V'"},
		{name: "big numbers", live: `'Count':9007199254740992`, desired: `'Count':9007199254740993`, want: "update; add /Count 9007199254740993"},
		{name: "digits of a string", live: `'Description':'8.1'`, desired: `'Description':8.10`, want: "update; add /Description '8.10'"},
		{name: "zero against absent", prior: asBefore, desired: `'Count':0`, want: "update; add /Count 0"},
		{name: "new false against absent", desired: `'Enabled':false`, want: "update; add /Enabled false"},
		{name: "an empty choice", live: `'Action':{'Allow':{}}`, prior: `'Action':{'Allow':{}}`, desired: `'Action':{'Block':{}}`, want: "update; remove /Action/Allow; add /Action/Block {}"},
		{name: "a drifted choice", live: `'Action':{}`, prior: asBefore, desired: `'Action':{'Block':{}}`, want: "update; add /Action/Block {}"},
		{name: "order drift", live: `'Queue':['b','a']`, prior: asBefore, desired: `'Queue':['a','b']`, want: "update; add /Queue ['a','b']"},
		{name: "order edited", live: `'Unmarked':['b','a']`, prior: `'Unmarked':['b','a']`, desired: `'Unmarked':['a','b']`, want: "update; add /Unmarked ['a','b']"},
		{name: "multiset", live: `'Bag':['a','b','b']`, desired: `'Bag':['a','a','b']`, want: "update; add /Bag ['a','a','b']"},
		{name: "a condition added to a policy", live: `'Free':{'Statement':[{` + allow + `,'Condition':{'Bool':{'k':'true'}}}]}`, prior: asBefore, desired: `'Free':{'Statement':[{` + allow + `}]}`, want: "update; add /Free {'Statement':[{'Action':'s3:*','Effect':'Allow'}]}"},
		{name: "a transform that ignores the value", live: `'Domain':'vpc'`, prior: `'Domain':'vpc'`, desired: `'Domain':'standard'`, want: "update; add /Domain 'standard'"},
		{name: "the user's text is no pattern", live: `'KeyId':'arn:aws:kms:eu:1:key/k1'`, prior: asBefore, desired: `'KeyId':'k.*'`, want: "update; add /KeyId 'k.*'"},
		{name: "an object of defaults", desired: `'Alerts':{'Enabled':true}`, want: "update; add /Alerts {'Enabled':true}"},
		{name: "a condition added to a lone statement", live: `'Free':{` + allow + `,'Condition':{'Bool':{'k':'true'}}}`, prior: asBefore, desired: `'Free':{` + allow + `}`, want: "update; add /Free {'Action':'s3:*','Effect':'Allow'}"},
		{name: "a pattern that runs on into digits", live: `'Release':'16.10'`, prior: asBefore, desired: `'Release':'16.1'`, want: "update; add /Release '16.1'"},
		{name: "an edit that a transform blurs", live: `'Release':'16.1.5'`, prior: `'Release':'16'`, desired: `'Release':'16.1'`, want: "update; add /Release '16.1'"},
		{name: "a member that drifted into another", live: `'Ports':[{'From':1,'To':1,'Cidr':'any'}]`, prior: asBefore, desired: `'Ports':[{'From':1,'To':1,'Peer':'p'}]`, want: "update; add /Ports [{'From':1,'Peer':'p','To':1}]; unproven /Ports/0"},
		{name: "another account's ARN", live: `'Role':'r'`, desired: `'Role':'arn:aws:iam::210987654321:role/r'`, want: "update; add /Role 'arn:aws:iam::210987654321:role/r'"},
	})
}

func TestCreateOnly(t *testing.T) {
	play(t, widget(), []scenario{
		{name: "changed", live: `'Name':'a'`, desired: `'Name':'b'`, want: "replace; create-only /Name"},
		{name: "nested", live: `'Network':{'Family':'v4'}`, desired: `'Network':{'Family':'v6'}`, want: "replace; create-only /Network/Family"},
		{name: "removed with its parent", live: `'Network':{'Family':'v4'}`, prior: `'Network':{'Family':'v4'}`, desired: ` `, want: "replace; create-only /Network/Family"},
		{name: "sibling", live: `'Network':{'Family':'v4'}`, desired: `'Network':{'Family':'v4','Mtu':9}`, want: "update; add /Network/Mtu 9"},
		{name: "respelt beyond recognition", live: `'Name':'a-1x'`, prior: asBefore, desired: `'Name':'a'`, want: "none; create-only-differs /Name"},
		{name: "respelt on import", live: `'Name':'web'`, desired: `'Name':'Web'`, want: "none"},
		{name: "renamed by case", live: `'Name':'web'`, prior: `'Name':'web'`, desired: `'Name':'Web'`, want: "replace; create-only /Name"},
		{name: "unreadable and changed", prior: `'Seed':'a'`, desired: `'Seed':'b'`, want: "replace; create-only /Seed"},
		{name: "unreadable and missing from an import", origin: ccpatch.OriginImported, live: `'Count':1`, prior: `'Count':1`, desired: `'Count':1,'Seed':'a'`, want: "none; create-only-unreadable /Seed"},
		{name: "unreadable and missing from a state of unknown origin", onlyChanges: true, live: `'Count':1`, prior: `'Count':1`, desired: `'Count':1,'Seed':'a'`, want: "none; create-only-unreadable /Seed"},
		{name: "unreadable and missing from an applied state", onlyChanges: true, origin: ccpatch.OriginApplied, live: `'Count':1`, prior: `'Count':1`, desired: `'Count':1,'Seed':'a'`, want: "replace; create-only /Seed"},
		{name: "unreadable and typed", set: "Seed=a", want: "replace; create-only /Seed"},
		{name: "unreadable and new since prior", live: `'Count':1,'Role':'r'`, prior: `'Count':1`, desired: `'Count':1,'Seed':'a'`, want: "replace; create-only /Seed"},
		{name: "a nested respelling on import", live: `'Network':{'Family':'v4'}`, desired: `'Network':{'Family':'V4'}`, want: "replace; create-only /Network/Family"},
		{name: "unreadable is never sent", desired: `'Seed':'a','Count':1,'Settings':{'Origin':'o','Size':1}`, want: "update; add /Count 1; add /Settings {'Size':1}"},
		{name: "conditional", live: `'Zone':'a'`, desired: `'Zone':'b'`, want: "update; add /Zone 'b'; conditionally-create-only /Zone"},
		{name: "unknown at plan time", live: `'Name':'a'`, desired: `'Count':1`, unknown: "Name", want: "replace; create-only /Name"},
		{name: "unknown is not removed", live: `'Code':'a'`, prior: `'Code':'a'`, desired: ` `, unknown: "Code", want: "update"},
	})
}

func TestWriteOnly(t *testing.T) {
	const settings = `'Settings':{'Size':1,'Shape':'round'}`
	play(t, widget(), []scenario{
		{name: "one field wipes nothing", hydrated: settings, known: read, desired: `'Settings':{'Size':2}`, want: "update; add /Settings {'Shape':'round','Size':2}"},
		{name: "sent again", hydrated: settings, known: read, set: "Count=1", want: "update; add /Count 1; add /Settings {'Shape':'round','Size':1}"},
		{name: "as hydrated", hydrated: settings, known: read, desired: `'Settings':{'Size':1}`, want: "none"},
		{name: "drift beats prior", hydrated: settings, known: read, prior: asBefore, desired: `'Settings':{'Size':2}`, want: "update; add /Settings {'Shape':'round','Size':2}"},
		{name: "pruned", hydrated: settings, known: read, prune: true, live: `'Count':1`, desired: `'Settings':{'Size':1}`, want: "update; add /Settings {'Size':1}"},
		{name: "as prior", prior: asBefore, desired: settings, want: "none"},
		{name: "no prior", desired: `'Settings':{'Size':1}`, want: "update; add /Settings {'Size':1}"},
		{name: "nested", live: `'Login':{'User':'u'}`, prior: `'Login':{'Password':'p'}`, desired: `'Login':{'Password':'p'},'Count':1`, want: "update; add /Count 1; add /Login/Password 'p'; effect /Login/Password"},
		{name: "parent that reads leave out", prior: `'Login':{'Password':'p'}`, desired: `'Login':{'Password':'p'},'Count':1`, want: "update; add /Count 1; add /Login {'Password':'p'}; effect /Login/Password"},
		{name: "inside a list", live: `'Parts':[{'Name':'b'},{'Name':'a'}]`, prior: `'Parts':[{'Name':'a','Pin':'1'},{'Name':'b'}]`, desired: `'Parts':[{'Name':'a','Pin':'1'},{'Name':'b'}],'Count':1`, want: "update; add /Count 1; add /Parts [{'Name':'b'},{'Name':'a','Pin':'1'}]"},
		{name: "a placeholder in the read shows that there is a value to lose", live: `'Login':{'Password':'****'}`, desired: `'Count':1`, want: "blocked; would-lose /Login/Password"},
		{name: "one that live holds is still sent", live: `'Login':{'User':'u','Password':'p'}`, prior: `'Login':{'Password':'p'}`, desired: `'Login':{'Password':'p'},'Count':1`, want: "update; add /Count 1; add /Login/Password 'p'; effect /Login/Password"},
		{name: "with its parent, which the real read lacks", live: `'Login':{'Password':'p'}`, desired: `'Count':1`, want: "update; add /Count 1; add /Login {'Password':'p'}; effect /Login/Password"},
		{name: "and in a list", live: `'Parts':[{'Name':'a','Pin':'1'}]`, desired: `'Count':1`, want: "update; add /Count 1; add /Parts [{'Name':'a','Pin':'1'}]"},
		{name: "dropping one needs some operation", live: `'Count':1`, prior: settings, desired: ` `, want: "update; add /Count 1"},
		{name: "or is blocked", prior: settings, desired: ` `, want: "blocked; nothing-to-send "},
		{name: "edits do not speak for it", live: `'Login':{'User':'u'}`, set: "Count=1", want: "blocked; would-lose /Login/Password; would-lose /Settings"},
		{name: "unless allowed", set: "Count=1", allow: "Settings", want: "update; add /Count 1; would-lose /Settings"},
		{name: "prior does", prior: `'Settings':{'Size':1},'Code':'a'`, live: `'Code':'a'`, set: "Count=1", want: "update; add /Count 1; add /Settings {'Size':1}"},
		{name: "a part of an unknown value", set: "Settings.Size=2", want: "blocked; would-lose /Settings"},
		{name: "lossy", hydrated: settings, known: read, lossy: "/Settings/Extra", desired: `'Count':1`, want: "blocked; lossy-setting /Settings/Extra"},
		{name: "lossy but unchanged", hydrated: settings, known: read, lossy: "/Settings/Extra", desired: settings, want: "none"},
		{name: "partly readable", hydrated: settings, known: read, hidden: "/Settings/Password", desired: `'Count':1`, want: "blocked; would-lose /Settings/Password"},
		{name: "partly readable with the rest declared", hydrated: settings, known: read, hidden: "/Settings/Password", desired: `'Settings':{'Password':'p'}`, want: "update; add /Settings {'Password':'p','Shape':'round','Size':1}"},
	})
}

func TestEdits(t *testing.T) {
	const parts, tags = `'Parts':[{'Name':'a','Size':1,'Serial':'s'},{'Name':'b'}]`, `'Tags':[{'Key':'a.b','Value':'1'},{'Key':'c','Value':'2'}]`
	scenarios := []scenario{
		{name: "typed by the schema", set: "Count=5 Description=007 Enabled=false Bag=['a']", want: "update; add /Bag ['a']; add /Count 5; add /Description '007'; add /Enabled false"},
		{name: "item by index", live: parts, set: "Parts.0.Size=2", want: "update; add /Parts [{'Name':'a','Serial':'s','Size':2},{'Name':'b'}]"},
		{name: "item by name", live: parts, set: "Parts[b].Size=2", want: "update; add /Parts [{'Name':'a','Serial':'s','Size':1},{'Name':'b','Size':2}]"},
		{name: "append", live: `'Queue':['a']`, set: "Queue.1=b", want: "update; add /Queue ['a','b']"},
		{name: "unset in an item", live: parts, unset: "Parts.0.Size", want: "update; add /Parts [{'Name':'a','Serial':'s'},{'Name':'b'}]"},
		{name: "tags by key", live: tags, set: "Tags.a.b=3 Tags.new=4", unset: "Tags.c", want: "update; add /Tags [{'Key':'a.b','Value':'3'},{'Key':'new','Value':'4'}]"},
		{name: "dots in a map key", live: `'Labels':{'a':'1'}`, set: "Labels.example.com/pool=x", want: "update; add /Labels/example.com~1pool 'x'"},
		{name: "inside JSON text", live: `'Body':'{\'a\':{\'b\':1,\'c\':2}}'`, set: "Body.a.b=3", want: `update; add /Body '{\'a\':{\'b\':3,\'c\':2}}'`},
		{name: "over desired", desired: `'Count':1,'Queue':['a']`, set: "Count=2 Queue.0=b", want: "update; add /Count 2; add /Queue ['b']"},
		{name: "case of a value in a list", live: `'Unmarked':['a']`, set: "Unmarked.0=A", want: "update; add /Unmarked ['A']"},
		{name: "same value", live: parts, set: "Parts.0.Size=1", want: "none"},
		{name: "indexes mean the list as it was", live: `'Queue':['a','b','c']`, unset: "Queue.0 Queue.1", want: "update; add /Queue ['c']"},
		{name: "quotes make a key", live: tags, set: "Tags['0']=x", want: "update; add /Tags [{'Key':'a.b','Value':'1'},{'Key':'c','Value':'2'},{'Key':'0','Value':'x'}]"},
		{name: "set inside what was removed", live: `'Network':{'Mtu':1,'Public':true},` + tags, desired: `'Network':null,'Tags':null`, set: "Network.Mtu=1 Tags.c=2", want: "update; remove /Network/Public; add /Tags [{'Key':'c','Value':'2'}]"},
		{name: "an item that the resource has is not vetted", live: `'Queue':['a','{{resolve:x}}']`, unset: "Queue.0", want: "update; add /Queue ['{{resolve:x}}']"},
		{name: "a level too high", set: "Mtu=1", want: "error: did you mean Network.Mtu?"},
		{name: "unset nothing", live: tags, unset: "Network.Mtu Tags.z", want: "none"},
		{name: "misspelt", set: "Network.Mut=1", want: "error: /Network/Mut is not a property of Test::Shop::Widget; did you mean Mtu?"},
		{name: "misspelt unset", unset: "Cuont", want: "error: did you mean Count?"},
		{name: "past the end", live: parts, set: "Parts.3.Size=1", want: "error: has 2 items"},
		{name: "read-only", set: "Id=a", want: "error: read-only"},
		{name: "not a number", set: "Count=many", want: "error: must be a number"},
		{name: "inside a scalar", set: "Count.a=1", want: "error: single value"},
	}
	for i := range scenarios {
		scenarios[i].known = read
	}
	play(t, widget(), scenarios)
}

func TestValidation(t *testing.T) {
	longest := strings.Repeat("é", 262144-len(`[{"op":"add","path":"/Description","value":""}]`))
	play(t, widget(), []scenario{
		{name: "all at once", desired: `'Count':-1,'Mode':'SLOW','Code':'A','Tags':[{'Key':'a'}]`, want: "blocked; invalid /Code; invalid /Count; invalid /Mode; invalid /Tags/0/Value"},
		{name: "an object where plain text belongs", desired: `'Role':{'name':null}`, want: "blocked; invalid /Role"},
		{name: "a name run into its value", desired: `'Login':{'Password:SENTINEL':null}`, want: "error: /Login/Password:... is not a property"},
		{name: "both choices", desired: `'Target':{'Bucket':'b','Stream':'s'}`, want: "blocked; invalid /Target"},
		{name: "a pattern that engines read differently", desired: `'Slug':'awsx'`, want: "update; add /Slug 'awsx'; maybe-invalid /Slug"},
		{name: "a fault of the read", live: `'Code':'A'`, desired: `'Count':1`, want: "update; add /Count 1; live-invalid /Code"},
		{name: "a fault of the read in a written list", live: `'Parts':[{'Name':'a','Extra':1}]`, desired: `'Parts':[{'Name':'b'},{'Name':'a'}]`, want: "update; add /Parts [{'Name':'b'},{'Extra':1,'Name':'a'}]; live-invalid /Parts/1/Extra"},
		{name: "blanks are repaired", live: `'Code':'','Tags':[]`, desired: `'Count':1`, want: "update; remove /Code; add /Count 1; remove /Tags"},
		{name: "an absurd number", desired: `'Count':-1e999999999`, want: "blocked; invalid /Count"},
		{name: "as large as may be", desired: `'Description':'` + longest + `'`, want: "update; add /Description '" + longest + "'"},
		{name: "too large", desired: `'Description':'` + longest + `é'`, want: "blocked; patch-too-large "},
		{name: "misspelt", desired: `'Parts':[{'Color':'red'}]`, want: "error: /Parts/0/Color is not a property of Test::Shop::Widget; did you mean Colour?"},
		{name: "Ref", desired: `'Policy':{'Statement':[{'Resource':{'Ref':'B'}}]}`, want: "error: /Policy/Statement/0/Resource is an unresolved"},
		{name: "Fn::Sub", desired: `'Role':{'Fn::Sub':'x'}`, want: "error: /Role is an unresolved"},
		{name: "dynamic reference", desired: `'Login':{'Password':'{{resolve:ssm:p}}'}`, want: "error: /Login/Password holds a dynamic reference"},
		{name: "mask", desired: `'Settings':'` + ccpatch.Masked + `'`, want: "error: /Settings holds the mask"},
		{name: "duplicate key", desired: `'Parts':[{},{'Size':1,'Size':2}]`, want: "error: desired: duplicate key at /Parts/1/Size"},
		{name: "too deep", desired: `'Free':` + strings.Repeat("[", 600) + strings.Repeat("]", 600), want: "error: nested deeper"},
	})
}

func TestNeeds(t *testing.T) {
	for _, s := range []scenario{
		{name: "no change", live: `'Count':1`, desired: `'Count':1`},
		{name: "a replacement", live: `'Name':'a'`, desired: `'Name':'b'`},
		{name: "only what is compared", live: `'Login':{}`, desired: `'Settings':{'Size':1}`, want: "/Settings"},
		{name: "all that an update sends", unread: true, live: `'Login':{}`, desired: `'Count':1`, want: "/Login/Password /Settings"},
		{name: "the rest after a change shows", live: `'Login':{}`, known: "/Settings", desired: `'Settings':{'Size':1}`, want: "/Login/Password"},
		{name: "create-only if declared", desired: `'Seed':'a'`, want: "/Seed"},
	} {
		if got := strings.Join(must(ccpatch.Needs(widget(), s.request())), " "); got != s.want {
			t.Errorf("%s: got %q, want %q", s.name, got, s.want)
		}
	}
}

func TestVerify(t *testing.T) {
	plan := must(ccpatch.PlanUpdate(widget(), scenario{
		live: `'Count':1,'Code':'a','Role':'r','Bag':['a']`, hydrated: `'Settings':{'Size':1}`, known: read,
		prior: `'Role':'r'`, desired: `'Count':2,'Code':null,'Role':'R','Bag':['a','b']`,
	}.request()))
	for _, s := range []scenario{
		{name: "landed", live: `'Count':2,'Role':'R','Bag':['b','a']`, hydrated: `'Settings':{'Size':1}`, known: read},
		{name: "write-only not read", live: `'Count':2,'Role':'R','Bag':['b','a']`},
		{name: "nothing landed", live: `'Count':1,'Code':'a','Role':'r','Bag':['a']`, known: read, want: "/Bag/1 /Code /Count /Role /Settings/Size"},
	} {
		var paths []string
		for _, finding := range must(plan.Verify(widget(), s.request().Live, s.request().Hydration)) {
			paths = append(paths, finding.Path)
		}
		if got := strings.Join(paths, " "); got != s.want {
			t.Errorf("%s: got %q, want %q", s.name, got, s.want)
		}
	}
}

func TestSecretsStayOutOfText(t *testing.T) {
	plan := must(ccpatch.PlanUpdate(widget(), scenario{
		live: `'Login':{'User':'u'},'Labels':{'DB_PASSWORD':'SENTINEL1'},'Tags':[{'Key':'api-token','Value':'SENTINEL2'}]`,
		desired: `'Login':{'Password':'SENTINEL3'},'Settings':{'Shape':'SENTINEL4'},'Labels':{'DB_PASSWORD':'SENTINEL5'},'Parts':[{'Name':'shown','Pin':'SENTINEL6'}],` +
			`'Tags':[{'Key':'api-token','Value':'SENTINEL7'}],'Body':{'secret':'SENTINEL8'},'Role':'db://u:SENTINEL9@h'`,
	}.request()))
	text := fmt.Sprintf("%s %v %+v %v %s", must(json.Marshal(plan.MaskedChanges())), plan, *plan, plan.LogValue(), must(widget().Mask("", plan.After())))
	text += fmt.Sprintf("%#v", plan) + plan.Redact("refused SENTINEL1 SENTINEL3 SENTINEL4 SENTINEL8")
	var decoded ccpatch.Plan
	if err := json.Unmarshal(must(json.Marshal(plan)), &decoded); err != nil {
		t.Fatal(err)
	}
	text += string(must(json.Marshal(decoded.MaskedChanges()))) + decoded.Redact("refused SENTINEL1 SENTINEL3 SENTINEL4 SENTINEL8")
	if strings.Contains(text, "SENTINEL") || !strings.Contains(text, "shown") || !strings.Contains(plan.Patch.Document(), "SENTINEL3") {
		t.Errorf("text: %s\npatch: %s", text, plan.Patch.Document())
	}
}

func TestAPlanWithNoChangeRedactsToo(t *testing.T) {
	plan := must(ccpatch.PlanUpdate(widget(), scenario{live: `'Labels':{'DB_PASSWORD':'SENTINEL1'},'Code':'shown'`, hydrated: `'Settings':{'Shape':'SENTINEL2'}`, known: read, desired: ` `}.request()))
	if got, want := plan.Redact("SENTINEL1 SENTINEL2 shown"), ccpatch.Masked+" "+ccpatch.Masked+" shown"; got != want || plan.Action != ccpatch.ActionNone {
		t.Errorf("got %q from %v", got, plan)
	}
}

func TestModelIsFitToBeDesired(t *testing.T) {
	request := scenario{live: `'Id':'a','Tags':[{'Key':'aws:x','Value':'1'},{'Key':'k','Value':'v'}],'Login':{'Password':'****'}`, hydrated: `'Settings':{'Size':0}`, known: "/Settings"}.request()
	request.Desired = must(ccpatch.Model(widget(), request.Live, request.Hydration))
	if want := object(`'Login':{},'Settings':{'Size':0},'Tags':[{'Key':'k','Value':'v'}]`); string(request.Desired) != string(want) {
		t.Errorf("got %s, want %s", request.Desired, want)
	}
	if plan := must(ccpatch.PlanUpdate(widget(), request)); plan.Action != ccpatch.ActionNone {
		t.Error(plan)
	}
}
