package ccpatch_test

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
)

// sending returns the widget with /Role, /Code and /Enabled write-only, and the given rules.
func sending(rules ...string) *ccpatch.Schema {
	return must(withRules(append([]string{
		"writeOnly /Role", "writeOnly /Code", "writeOnly /Enabled", "send /Settings 'policy':'onChange'",
		"send /Role 'policy':'either'", "send /Code 'policy':'either'", "send /Enabled 'policy':'either'",
	}, rules...)...))
}

func TestAValueThatDestroysData(t *testing.T) {
	play(t, sending(`send /Role 'policy':'onChange','risk':'destroys','effect':'restores a snapshot'`), []scenario{
		{name: "unchanged", prior: `'Role':'a'`, desired: `'Role':'a','Count':1`, want: "update; add /Count 1"},
		{name: "unchanged beside an edit", prior: `'Role':'a'`, set: "Count=1", want: "update; add /Count 1"},
		{name: "changed", prior: `'Role':'a'`, desired: `'Role':'b'`, want: "update; add /Role 'b'; effect /Role"},
		{name: "added", prior: `'Count':1`, live: `'Count':1`, desired: `'Count':1,'Role':'b'`, want: "update; add /Role 'b'; effect /Role"},
		{name: "added after what may be an import", onlyChanges: true, prior: `'Count':1`, live: `'Count':1`, desired: `'Count':1,'Role':'b'`, want: "blocked; may-destroy /Role; effect /Role"},
		{name: "no prior", desired: `'Role':'a'`, want: "blocked; may-destroy /Role; effect /Role"},
		{name: "no prior, but allowed", desired: `'Role':'a'`, allow: "Role", want: "update; add /Role 'a'; may-destroy /Role; effect /Role"},
		{name: "typed", desired: `'Role':'a'`, set: "Role=a", want: "update; add /Role 'a'; effect /Role"},
		{name: "typed as in prior", prior: `'Role':'a'`, set: "Role=a", want: "update; add /Role 'a'; effect /Role"},
		{name: "dropped", prior: `'Role':'a'`, desired: ` `, want: "none; not-removable /Role"},
	})
}

func TestValuesThatGoTogether(t *testing.T) {
	schema := sending(
		`send /Role 'policy':'onChange','with':['/Code'],'needs':['/Code'],'ifChanged':['/Mode']`,
		`send /Code 'policy':'onChange','effect':'deploys the code again'`,
	)
	play(t, schema, []scenario{
		{name: "sent with the changed one", prior: `'Role':'a','Code':'c'`, set: "Role=b", want: "update; add /Code 'c'; add /Role 'b'; effect /Code"},
		{name: "not the other way round", prior: `'Role':'a','Code':'c'`, set: "Code=d", want: "update; add /Code 'd'"},
		{name: "not to be had", set: "Role=b", want: "blocked; required-write-only /Code"},
		{name: "a rebuilt one is not sent unasked", hydrated: `'Code':'c'`, known: "/Code", set: "Count=1", want: "update; add /Count 1"},
		{name: "a rebuilt one goes with a changed one", hydrated: `'Code':'c'`, known: "/Code", set: "Role=b", want: "update; add /Code 'c'; add /Role 'b'; effect /Code"},
	})
	play(t, sending(`send /Role 'policy':'onChange','ifChanged':['/Count']`), []scenario{
		{name: "sent when another changes", prior: `'Role':'a'`, set: "Count=1", want: "update; add /Count 1; add /Role 'a'"},
	})
	play(t, sending(`alternatives  'members':['Body','Role']`, `send /Role 'policy':'onChange'`), []scenario{
		{name: "the read's spelling stays", live: `'Body':'b'`, prior: `'Role':'a'`, desired: `'Role':'a','Count':1`, want: "update; add /Count 1"},
		{name: "or makes way", live: `'Body':'b'`, prior: `'Role':'a'`, desired: `'Role':'b'`, want: "update; remove /Body; add /Role 'b'"},
	})
}

func TestOnChangeInsideAList(t *testing.T) {
	const parts = `'Parts':[{'Name':'a','Pin':'1'},{'Name':'b','Pin':'2'}]`
	play(t, sending(`send /Parts/*/Pin 'policy':'onChange'`), []scenario{
		{name: "the list stays", live: `'Parts':[{'Name':'a'},{'Name':'b'}]`, prior: parts, desired: parts + `,'Count':1`, want: "update; add /Count 1"},
		{name: "only the changed item gets it", live: `'Parts':[{'Name':'a','Size':1},{'Name':'b'}]`, prior: parts, desired: strings.Replace(parts, `'1'`, `'1','Size':2`, 1), want: "update; add /Parts [{'Name':'a','Pin':'1','Size':2},{'Name':'b'}]"},
		{name: "a removed item is not the next one", live: `'Parts':[{'Name':'a'},{'Name':'b'}]`, prior: parts, desired: `'Parts':[{'Name':'b','Pin':'2'}]`, want: "update; add /Parts [{'Name':'b'}]"},
	})
}

func TestOnChangeIsSentWhereTheModelNeedsIt(t *testing.T) {
	play(t, sending("writeOnly /Target/Bucket", `send /Target/Bucket 'policy':'onChange'`), []scenario{
		{name: "one of a choice", live: `'Target':{}`, prior: `'Target':{'Bucket':'b'}`, set: "Count=1", want: "update; add /Count 1; add /Target/Bucket 'b'"},
	})
}

func TestOptionsSteerEveryCall(t *testing.T) {
	play(t, sending(`send /Enabled 'policy':'option','omitting':'reboots it'`), []scenario{
		{name: "from prior beside an edit", prior: `'Enabled':false`, set: "Count=1", want: "update; add /Count 1; add /Enabled false"},
		{name: "from prior beside a document", prior: `'Enabled':false`, desired: `'Count':1`, want: "update; add /Count 1; add /Enabled false"},
		{name: "unless it is unset", prior: `'Enabled':false`, desired: `'Count':1,'Enabled':null`, want: "update; add /Count 1; effect /Enabled"},
		{name: "no change by itself", desired: `'Enabled':false`, want: "none"},
	})
	play(t, sending(`send /Enabled 'policy':'option','value':false`), []scenario{
		{name: "a rule supplies it", set: "Count=1", want: "update; add /Count 1; add /Enabled false"},
		{name: "unless it is declared", set: "Count=1 Enabled=true", want: "update; add /Count 1; add /Enabled true"},
	})
}

func TestOtherPolicies(t *testing.T) {
	play(t, sending(`send /Role 'policy':'ignored'`, `send /Code 'policy':'onChange','risk':'fails'`), []scenario{
		{name: "an ignored change", prior: `'Role':'a'`, desired: `'Role':'b'`, want: "update; add /Role 'b'; change-ignored /Role"},
		{name: "a value that fails when it is repeated", desired: `'Code':'a','Count':1`, want: "update; add /Count 1; not-sent /Code"},
	})
	play(t, sending(`send /Role 'policy':'always','omitting':'deletes the components'`), []scenario{
		{name: "absence deletes something", desired: `'Count':1`, want: "blocked; would-lose /Role"},
		{name: "prior shows that there is nothing", prior: `'Count':0`, desired: `'Count':1`, want: "update; add /Count 1"},
		{name: "so does null", desired: `'Count':1,'Role':null`, want: "update; add /Count 1"},
	})
}

func TestPoliciesAreGuessedForUnknownTypes(t *testing.T) {
	schema := must(ccpatch.ParseSchema([]byte(`{"typeName":"My::New::Thing","properties":{"Size":{},"SnapshotArn":{},"AdminPassword":{},"ForceUpdate":{},"Layout":{},
		"Origin":{"description":"The backup to restore."}},
		"writeOnlyProperties":["/properties/SnapshotArn","/properties/AdminPassword","/properties/ForceUpdate","/properties/Layout","/properties/Origin"]}`)))
	const all = `'SnapshotArn':'s','AdminPassword':'p','ForceUpdate':true,'Layout':'l','Origin':'o'`
	play(t, schema, []scenario{
		{name: "unchanged", prior: all, desired: all + `,'Size':1`, want: "update; add /ForceUpdate true; add /Layout 'l'; add /Size 1; guessed-policy /AdminPassword; guessed-policy /Origin; guessed-policy /SnapshotArn"},
		{name: "no prior", known: "/AdminPassword /Layout /Origin", desired: `'SnapshotArn':'s'`, want: "blocked; may-destroy /SnapshotArn; effect /SnapshotArn"},
		{name: "a guess never excuses a loss", set: "Size=1", allow: "Layout Origin SnapshotArn", want: "blocked; would-lose /AdminPassword; would-lose /Layout; would-lose /Origin; would-lose /SnapshotArn"},
	})
}

func TestVerifyChecksWhatWasNotSent(t *testing.T) {
	schema := sending(`deferred /Count 'when':{'/Enabled':'false'}`)
	s := scenario{live: `'Count':1`, hydrated: `'Settings':{'Size':1}`, known: "/Settings", set: "Count=2 Enabled=false"}
	plan := must(ccpatch.PlanUpdate(schema, s.request()))
	if got := outline(plan); got != "update; add /Count 2; add /Enabled false" {
		t.Fatal(got)
	}
	s.hydrated = ""
	findings := must(plan.Verify(schema, s.request().Live, s.request().Hydration))
	if len(findings) != 2 || findings[0].Code != codes.Pending || findings[1].Code != codes.NotApplied || findings[1].Path != "/Settings/Size" {
		t.Errorf("got %v; want the count pending and the settings lost", findings)
	}
}
