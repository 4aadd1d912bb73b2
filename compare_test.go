package ccpatch_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

// This file tests that nothing is guessed about which item is which, or what a name stands for.

func changesOf(changes []ccpatch.Change) string {
	var lines []string
	for _, c := range changes {
		line := fmt.Sprintf("%s %s>%s", c.Path, c.Before, c.After)
		if c.Implied {
			line += " implied"
		}
		lines = append(lines, line)
	}
	return strings.ReplaceAll(strings.Join(lines, "; "), `"`, "'")
}

func TestAnItemWithNoKeyInheritsOnlyFromThePriorOne(t *testing.T) {
	const live, old, changed = `'Ports':[{'From':1,'To':1,'Cidr':'a','Note':'theirs'}]`, `'Ports':[{'From':1,'To':1,'Cidr':'a'}]`, `'Ports':[{'From':1,'To':1,'Cidr':'b'}]`
	for name, prior := range map[string]string{"with no prior": "", "that is not the user's": `'Count':1`} {
		plan := must(ccpatch.PlanUpdate(widget(), scenario{live: live, prior: prior, desired: changed}.request()))
		if got := outline(plan) + "; " + changesOf(plan.Changes); got != "update; add /Ports [{'Cidr':'b','From':1,'To':1}]; unproven /Ports/0; /Ports/0/Cidr 'a'>'b'; /Ports/0/Note 'theirs'> implied" {
			t.Errorf("%s: %s", name, got)
		}
	}
	for _, onlyChanges := range []bool{false, true} {
		plan := must(ccpatch.PlanUpdate(widget(), scenario{live: live, prior: old, desired: changed, onlyChanges: onlyChanges}.request()))
		if !strings.Contains(plan.Patch.Document(), "theirs") || !strings.Contains(plan.String(), "[carried-over] /Ports/0") || !strings.Contains(plan.String(), "includes Note") {
			t.Errorf("the user's own item, with only changes %v: %s\n%v", onlyChanges, plan.Patch.Document(), plan)
		}
	}
	play(t, widget(), []scenario{
		{name: "of another shape", live: live, prior: old, desired: `'Ports':[{'From':1,'To':1,'Peer':'p'}]`, want: "update; add /Ports [{'From':1,'Peer':'p','To':1}]; unproven /Ports/0"},
		{name: "beside an ignored one", live: old, desired: `'Ports':[{'From':2,'To':1}]`, known: read, ignore: "Ports[From=1]", want: "update; add /Ports [{'From':2,'To':1},{'Cidr':'a','From':1,'To':1}]"},
	})
	play(t, must(withRules(`ordered /Ports`)), []scenario{
		{
			name: "drift in an ordered list", onlyChanges: true, live: `'Ports':[{'From':1,'To':9},{'From':2,'To':2,'Note':'n'}]`,
			prior: `'Ports':[{'From':1,'To':1},{'From':2,'To':2}]`, desired: `'Ports':[{'From':1,'To':1},{'From':2,'To':3}]`,
			want: "update; add /Ports [{'From':1,'To':9},{'From':2,'Note':'n','To':3}]",
		},
		{
			name: "an edited item moves", onlyChanges: true, live: `'Ports':[{'From':1,'To':1},{'From':2,'To':2}]`,
			prior: `'Ports':[{'From':1,'To':1},{'From':2,'To':2}]`, desired: `'Ports':[{'From':2,'To':3},{'From':1,'To':1}]`,
			want: "update; add /Ports [{'From':2,'To':3},{'From':1,'To':1}]",
		},
		{
			name: "an edit of an item that is no longer there", onlyChanges: true, live: `'Ports':[{'From':1,'To':9},{'From':2}]`,
			prior: `'Ports':[{'From':1,'To':1},{'From':2}]`, desired: `'Ports':[{'From':1,'To':3},{'From':2}]`,
			want: "update; add /Ports [{'From':1,'To':3},{'From':1,'To':9},{'From':2}]; item-not-found /Ports",
		},
	})
	play(t, must(withRules(`alternatives /Ports/* 'members':['Cidr','Peer']`)), []scenario{
		{name: "an edit names its item", live: live, known: read, set: "Ports.0.Peer=p", want: "update; add /Ports [{'From':1,'Note':'theirs','Peer':'p','To':1}]"},
	})
}

func TestANameIsAnARNOnlyByARule(t *testing.T) {
	const secret, parameter = `'arn:aws:secretsmanager:eu-west-1:123456789012:secret:db'`, `'arn:aws:ssm:eu-west-1:123456789012:parameter/db'`
	moves := func(property, to, want string) scenario {
		name := `'` + property + `':'db'`
		return scenario{name: property + " to " + to, live: ownARN + "," + name, prior: name, desired: `'` + property + `':` + to, want: want}
	}
	play(t, widget(), []scenario{
		moves("Slug", secret, "update; add /Slug "+secret+"; maybe-invalid /Slug"),
		moves("Name", secret, "replace; create-only /Name"),
		{name: "as before", live: ownARN + `,'Name':` + secret, prior: asBefore, desired: `'Name':'db'`, want: "none"},
		{name: "newly declared", live: ownARN + `,'Name':` + secret, prior: `'Count':1`, desired: `'Name':'db'`, want: "none"},
	})
	play(t, must(withRules(`names /Name 'value':'ssm:parameter'`)), []scenario{
		moves("Name", parameter, "none"),
		moves("Name", secret, "replace; create-only /Name"),
		{name: "in an unknown account", live: `'Name':'db'`, prior: `'Name':'db'`, desired: `'Name':` + parameter, want: "none; unproven /Name"},
	})
	repaired := must(ccpatch.Repair(widget(), ccpatch.RepairRequest{
		Live: object(ownARN + `,'Body':'db'`), Prior: object(`'Body':'db'`), Patch: strings.ReplaceAll(`[{'op':'replace','path':'/Body','value':`+secret+`}]`, "'", `"`),
	}))
	if got := outline(&repaired.Plan); got != "update; add /Body "+secret {
		t.Errorf("a repair gives %s", got)
	}
}

func TestOnlyTheResourcesOwnTagsKeepAWSsKeys(t *testing.T) {
	const pairs = `[{'Key':'aws:x','Value':'1'},{'Key':'a','Value':'1'}]`
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	for property, want := range map[string]string{
		`'Tags':%s`:                         "none",
		`'TagSpecifications':[{'Tags':%s}]`: "update; add /TagSpecifications [{'Tags':[{'Key':'a','Value':'1'}]}]",
	} {
		before := object(fmt.Sprintf(property, pairs))
		expectPlan(t, host, ccpatch.Request{Live: before, Prior: before, Desired: object(fmt.Sprintf(property, `[{'Key':'a','Value':'1'}]`))}, want)
	}
}

func TestWithNoPriorAFileSaysNoMoreThanAnEdit(t *testing.T) {
	play(t, widget(), []scenario{
		{name: "a file", unread: true, desired: `'Count':1`, allow: "Login", want: "blocked; would-lose /Settings"},
		{name: "that says there is none", unread: true, desired: `'Count':1,'Settings':null`, want: "update; add /Count 1"},
		{name: "beside a prior", prior: `'Count':0`, desired: `'Count':1`, want: "update; add /Count 1"},
	})
}

func TestWhatTheHandlerRefuses(t *testing.T) {
	const attributes = `'Attributes':[{'Key':'a','Value':'on'},{'Key':'b','Value':'on'},{'Key':'c','Value':'on'}]`
	schema := must(withRules(
		"fixed /Role", "fixed /Parts/*/Colour", "oneAtATime /Parts", `alone /Count 'ifChanged':['/Ratio']`, `resetItems /Attributes 'value':{'a':'off','c':'off'}`,
	))
	play(t, schema, []scenario{
		{name: "a fixed value", live: `'Role':'a'`, desired: `'Role':'b'`, want: "blocked; cannot-change /Role"},
		{name: "declared as before", live: `'Role':'a1'`, prior: asBefore, desired: `'Role':'a'`, want: "none; create-only-differs /Role"},
		{name: "in an item that stays", live: `'Parts':[{'Name':'a','Colour':'red'}]`, desired: `'Parts':[{'Name':'a','Colour':'blue'}]`, want: "blocked; cannot-change /Parts/0/Colour"},
		{name: "in a new item", desired: `'Parts':[{'Name':'a','Colour':'red'}]`, want: "update; add /Parts [{'Colour':'red','Name':'a'}]"},
		{name: "two items", live: `'Parts':[{'Name':'a'}]`, desired: `'Parts':[{'Name':'b'}]`, want: "blocked; separate-updates /Parts"},
		{name: "a pair of changes", desired: `'Count':1,'Ratio':1`, want: "blocked; separate-updates /Count"},
		{name: "another pair", desired: `'Count':1,'Enabled':true`, want: "update; add /Count 1; add /Enabled true"},
		{
			name: "removed attributes", live: attributes, prior: `'Attributes':[{'Key':'a','Value':'on'},{'Key':'b','Value':'on'}]`, desired: ` `,
			want: "update; add /Attributes [{'Key':'a','Value':'off'},{'Key':'b','Value':'on'},{'Key':'c','Value':'on'}]; not-removable /Attributes/1",
		},
	})
	plan := must(ccpatch.PlanUpdate(schema, scenario{live: `'Parts':[{'Name':'a'}]`, desired: `'Parts':[{'Name':'b'}]`}.request()))
	if !strings.Contains(plan.String(), "in this order: remove a, then add b.") {
		t.Error(plan)
	}
}

func TestChangesGoInsideDocuments(t *testing.T) {
	statement := func(actions string) string {
		return `{'Sid':'A','Effect':'Allow','Action':` + actions + `,'Principal':{'AWS':'123456789012'}}`
	}
	for _, s := range []scenario{
		{
			name: "a policy, whatever its spelling", want: "/Policy/Statement/0/Action/1 's3:Put'>'s3:List'",
			live:    `'Policy':{'Statement':[` + strings.Replace(statement(`['S3:GET','s3:Put']`), "123456789012", "arn:aws:iam::123456789012:root", 1) + `]}`,
			desired: `'Policy':{'Statement':` + statement(`['s3:Get','s3:List']`) + `}`,
		},
		{name: "JSON text", live: `'Body':'{\'a\':[1,2],\'password\':\'SENTINEL\'}'`, desired: `'Body':{'a':[1,3],'password':'SENTINEL'}`, want: "/Body/a/1 2>3"},
		{name: "a secret in it", live: `'Body':'{\'password\':\'SENTINEL1\'}'`, desired: `'Body':{'password':'SENTINEL2'}`, want: "/Body/password '(sensitive value)'>'(sensitive value)'"},
		{
			name: "a secret in an item that moved", want: "/Body/0/value '(sensitive value)'>'(sensitive value)'; /Body/0 {'name':'a','value':'b'}>",
			live: `'Body':'[{\'name\':\'a\',\'value\':\'b\'},{\'name\':\'password\',\'value\':\'SENTINEL1\'}]'`, desired: `'Body':[{'name':'password','value':'SENTINEL2'}]`,
		},
	} {
		if got := changesOf(must(ccpatch.PlanUpdate(widget(), s.request())).MaskedChanges()); got != s.want {
			t.Errorf("%s:\n got %s\nwant %s", s.name, got, s.want)
		}
	}
}

func TestAPlansJSONHoldsOnlyWhatChangesOutsideItsPatch(t *testing.T) {
	plan := *must(ccpatch.PlanUpdate(widget(), scenario{
		live: `'Role':'UNCHANGED','Body':'{\'a\':1,\'b\':\'UNCHANGED\'}'`, hydrated: `'Settings':{'Password':'UNCHANGED','Size':1}`, known: read, set: "Settings.Size=2 Body.a=2",
	}.request()))
	plan.Patch = nil
	if encoded := string(must(json.Marshal(plan))); strings.Contains(encoded, "UNCHANGED") || len(plan.Changes) != 2 {
		t.Error(encoded)
	}
}

func TestVerifyDoesNotConfirmWhatItCannotTell(t *testing.T) {
	const key = `'Role':'arn:aws:kms:eu-west-1:123456789012:key/11111111-2222-3333-4444-555555555555'`
	plan := must(ccpatch.PlanUpdate(widget(), scenario{live: key, known: read, set: "Role=alias/new"}.request()))
	findings := must(plan.Verify(widget(), object(key), ccpatch.Hydration{}))
	if len(findings) != 1 || findings[0].Code != "unproven" || findings[0].Severity == ccpatch.SeverityError {
		t.Errorf("got %v", findings)
	}
}

func TestAValueThatCanOnlyRise(t *testing.T) {
	play(t, must(withRules(`fixed /Count 'onlyUp':true`)), []scenario{
		{name: "raised", live: `'Count':9`, known: read, set: "Count=10", want: "update; add /Count 10"},
		{name: "lowered", live: `'Count':10`, known: read, set: "Count=9", want: "blocked; cannot-change /Count"},
	})
}

func TestALaterRuleLiftsAFixedOne(t *testing.T) {
	play(t, must(withRules(`fixed /Count`, `updatable /Count`)), []scenario{
		{name: "updatable", live: `'Count':1`, prior: asBefore, desired: `'Count':2`, want: "update; add /Count 2"},
	})
}

func TestARangeThatLostItsHostBitsForcesNoReplacement(t *testing.T) {
	play(t, must(withRules(`createOnly /Code`)), []scenario{
		{name: "the same network", live: `'Code':'10.0.0.0/16'`, desired: `'Code':'10.0.0.5/16'`, want: "none"},
		{name: "another network", live: `'Code':'10.0.0.0/16'`, desired: `'Code':'10.1.0.5/16'`, want: "replace; create-only /Code"},
	})
}

func TestAnotherDescriptionMakesNoOtherItem(t *testing.T) {
	group := must(ccpatch.ParseSchema([]byte(`{"typeName":"Test::Shop::Group","properties":{"Rules":{"type":"array","insertionOrder":false,
		"items":{"type":"object","properties":{"Cidr":{"type":"string"},"Description":{"type":"string"}}}}}}`)))
	const live, prior = `'Rules':[{'Cidr':'any','Description':'x'},{'Cidr':'b'}]`, `'Rules':[{'Cidr':'any','Description':'ssh'},{'Cidr':'b'}]`
	play(t, group, []scenario{
		{name: "edited", onlyChanges: true, live: live, prior: prior, desired: strings.Replace(prior, "any", "a", 1), want: "update; add /Rules [{'Cidr':'a','Description':'x'},{'Cidr':'b'}]"},
		{name: "removed", onlyChanges: true, live: live, prior: prior, desired: `'Rules':[{'Cidr':'b'}]`, want: "update; add /Rules [{'Cidr':'b'}]"},
	})
}

func TestAnEmptiedListThatAWSFillsSaysWhyItsItemsStay(t *testing.T) {
	play(t, widget(), []scenario{{name: "with no prior", live: `'Attributes':[{'Key':'a','Value':'1'}]`, desired: `'Attributes':[]`, want: "none; shared-items /Attributes"}})
}

func TestARemovalWritesTheKnownDefault(t *testing.T) {
	const count, mtu = `default /Count 'value':1,'shown':true`, `default /Network/Mtu 'value':1500`
	play(t, must(withRules(count, mtu)), []scenario{
		{name: "left out", live: `'Count':5,'Code':'a'`, prior: `'Count':5,'Code':'a'`, desired: `'Code':'a'`, want: "update; add /Count 1"},
		{name: "and then no change", live: `'Count':1`, desired: `'Count':null`, want: "none"},
		{name: "nested", live: `'Network':{'Mtu':9000}`, known: read, unset: "Network.Mtu", want: "update; add /Network/Mtu 1500"},
		{name: "not inside a removed object", live: `'Network':{'Mtu':9000}`, known: read, unset: "Network", want: "update; remove /Network"},
		{name: "not beside a new value", live: `'Count':5,'Code':'a'`, prior: `'Count':5,'Code':'a'`, desired: `'Code':'b'`, want: "update; add /Code 'b'; remove /Count"},
		{name: "beside new tags", live: `'Count':5`, known: read, unset: "Count", set: "Tags.a=1", want: "update; add /Count 1; add /Tags [{'Key':'a','Value':'1'}]"},
	})
	play(t, must(withRules(count, `removable /Count`)), []scenario{
		{name: "unless removing works", live: `'Count':5`, known: read, unset: "Count", want: "update; remove /Count"},
	})
	defaults := must(ccpatch.ParseSchema([]byte(`{"typeName":"Test::Shop::Key","properties":{"Days":{"type":"integer","default":7},
		"Port":{"type":"integer","minimum":1,"default":0},"Owner":{"type":"string","default":"<account>"}}}`)))
	play(t, defaults, []scenario{
		{name: "a schema's placeholders are no defaults", live: `'Days':1,'Port':1,'Owner':'o'`, unset: "Days Port Owner", want: "update; add /Days 7; remove /Owner; remove /Port"},
	})
}

func TestValuesAreCarriedOnlyIntoTheItemThatWasEdited(t *testing.T) {
	const live, prior = `'Ports':[{'From':1,'To':1,'Cidr':'tmp/','Note':'theirs'}]`, `'Ports':[{'From':1,'To':1,'Cidr':'tmp/'}]`
	play(t, widget(), []scenario{
		{
			name: "beside a new one", live: live, prior: prior, desired: `'Ports':[{'From':1,'To':9,'Cidr':'data/'},{'From':1,'To':2,'Cidr':'tmp/'}]`,
			want: "update; add /Ports [{'Cidr':'data/','From':1,'To':9},{'Cidr':'tmp/','From':1,'Note':'theirs','To':2}]",
		},
		{
			name: "or into neither of two that are as like it", live: live, prior: prior, desired: `'Ports':[{'From':1,'To':1,'Cidr':'a/'},{'From':1,'To':1,'Cidr':'b/'}]`,
			want: "update; add /Ports [{'Cidr':'a/','From':1,'To':1},{'Cidr':'b/','From':1,'To':1}]",
		},
		{
			name: "an ignored value is named", live: prior, prior: prior, desired: `'Ports':[{'From':1,'To':9,'Cidr':'data/'}]`, ignore: "Ports.*.To",
			want: "update; add /Ports [{'Cidr':'data/','From':1,'To':1}]; carried-over /Ports/0",
		},
		{
			name: "and stays with its item", onlyChanges: true, ignore: "Ports.*.To", live: `'Ports':[{'From':1,'To':30,'Cidr':'tmp/'},{'From':1,'To':3000,'Cidr':'data/'}]`,
			prior: `'Ports':[{'From':1,'To':1,'Cidr':'tmp/'},{'From':1,'To':900,'Cidr':'data/'}]`, desired: `'Ports':[{'From':2,'To':900,'Cidr':'data/'}]`,
			want: "update; add /Ports [{'Cidr':'data/','From':2,'To':3000}]",
		},
	})
}

func TestARepairRefusesToPassOverAnItemThatItCannotFind(t *testing.T) {
	repair := must(ccpatch.Repair(widget(), ccpatch.RepairRequest{
		Live: object(`'Ports':[{'From':2},{'From':1,'To':30}]`), Prior: object(`'Ports':[{'From':2},{'From':1,'To':1}]`),
		Patch: `[{"op":"remove","path":"/Ports/1"}]`,
	}))
	if got := outline(&repair.Plan); got != "blocked; item-not-found /Ports" {
		t.Error(got)
	}
}
