package ccpatch_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
)

// This file tests what providers need of the planner.

func TestOnlyChanges(t *testing.T) {
	scenarios := []scenario{
		{name: "drift stays", live: `'Count':5,'Role':'a'`, prior: `'Count':0,'Role':'a'`, desired: `'Count':0,'Role':'b'`, want: "update; add /Role 'b'"},
		{name: "so does an outside removal", prior: asBefore, desired: `'Count':1,'Bag':['a'],'Network':{'Mtu':1},'Alerts':{'Enabled':true}`, want: "none"},
		{name: "write-only drift does not", hydrated: `'Settings':{'Size':2}`, known: read, prior: asBefore, desired: `'Settings':{'Size':1}`, want: "update; add /Settings {'Size':1}"},
		{name: "read-only values say nothing", live: `'Id':'a'`, prior: `'Id':'b'`, desired: `'Id':'c'`, want: "none"},
		{name: "an item added outside", live: `'Bag':['x','a','b']`, prior: `'Bag':['a','b']`, desired: `'Bag':['b','c']`, want: "update; add /Bag ['x','b','c']"},
		{name: "an item removed outside", live: `'Bag':['b']`, prior: `'Bag':['a','b']`, desired: `'Bag':['a','b','c']`, want: "update; add /Bag ['b','c']"},
		{name: "a list removed outside", prior: `'Bag':['a']`, desired: `'Bag':['a','c']`, want: "update; add /Bag ['c']"},
		{name: "a member of an item", live: `'Parts':[{'Name':'b'},{'Name':'a','Size':9}]`, prior: `'Parts':[{'Name':'a','Size':1}]`, desired: `'Parts':[{'Name':'a','Size':1,'Colour':'c'}]`, want: "update; add /Parts [{'Name':'b'},{'Colour':'c','Name':'a','Size':9}]"},
		{name: "a nameless look-alike is not the user's", live: `'Ports':[{'From':1,'To':1,'Cidr':'x'},{'From':2}]`, prior: `'Ports':[{'From':1,'To':1,'Cidr':'a'},{'From':2}]`, desired: `'Ports':[{'From':2}]`, want: "none; item-not-found /Ports"},
		{name: "removing a list or a map", live: `'Bag':['a','x'],'Labels':{'a':'1','x':'2'}`, prior: `'Bag':['a'],'Labels':{'a':'1'}`, desired: ` `, want: "update; add /Bag ['x']; remove /Labels/a"},
		{name: "a sequence that drifted is written whole", live: `'Queue':['x','y']`, prior: `'Queue':['a','b']`, desired: `'Queue':['a','c']`, want: "update; add /Queue ['a','c']"},
		{name: "a sequence that the user reorders", live: `'Queue':['a','b']`, prior: `'Queue':['a','b']`, desired: `'Queue':['b','a']`, want: "update; add /Queue ['b','a']"},
		{name: "a JSON document", live: `'Policy':{'a':1,'b':9}`, prior: `'Policy':{'a':1,'b':1}`, desired: `'Policy':{'a':2,'b':1}`, want: "update; add /Policy {'a':2,'b':9}"},
		{name: "a choice that the service filled in", live: `'Target':{'Bucket':'b'}`, prior: `'Target':{'Bucket':'b'}`, desired: `'Target':{'Bucket':'b','Stream':'s'}`, want: "update; remove /Target/Bucket; add /Target/Stream 's'"},
		{name: "an import forces no replacement", live: `'Count':1,'Role':'r'`, prior: `'Count':1`, desired: `'Count':1,'Seed':'a'`, want: "none; create-only-unreadable /Seed"},
		{name: "a prior with an unreadable value is no import's", prior: `'Settings':{'Size':1}`, desired: `'Settings':{'Size':1},'Seed':'a'`, want: "replace; create-only /Seed"},
	}
	for i := range scenarios {
		scenarios[i].onlyChanges = true
	}
	play(t, widget(), scenarios)
}

// TestOnlyChangesIsAThreeWayMerge holds the planner to a plain merge of maps, on tags in any order, and verifies the result.
func TestOnlyChangesIsAThreeWayMerge(t *testing.T) {
	seeded(t)
	tagMaps := rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c", "d", "e"}), rapid.SampledFrom([]string{"1", "2", "3"}))
	rapid.Check(t, func(t *rapid.T) {
		current, prior, desired := tagMaps.Draw(t, "live"), tagMaps.Draw(t, "prior"), tagMaps.Draw(t, "desired")
		model := func(tags map[string]string) []byte {
			var items []string
			for _, key := range rapid.Permutation(slices.Sorted(maps.Keys(tags))).Draw(t, "order") {
				items = append(items, fmt.Sprintf(`{'Key':'%s','Value':'%s'}`, key, tags[key]))
			}
			return object(`'Tags':[` + strings.Join(items, ",") + `]`)
		}
		want := maps.Clone(current)
		for _, key := range []string{"a", "b", "c", "d", "e"} {
			if prior[key] != desired[key] {
				want[key] = desired[key]
			}
		}
		maps.DeleteFunc(want, func(_, value string) bool { return value == "" })

		request := ccpatch.Request{Live: model(current), Prior: model(prior), Desired: model(desired), OnlyChanges: true}
		plan := must(ccpatch.PlanUpdate(widget(), request))
		after, got := patched(request.Live, plan.Patch), map[string]string{}
		tags := must(document.Parse(after)).Get("Tags")
		for _, tag := range tags.Items() {
			got[tag.Get("Key").Text()] = tag.Get("Value").Text()
		}
		if !maps.Equal(got, want) || tags.Len() != len(want) || (plan.Action == ccpatch.ActionNone) != maps.Equal(current, want) {
			t.Fatalf("got %s by %v, want %v", after, plan, want)
		}
		if findings := must(plan.Verify(widget(), after, ccpatch.Hydration{})); len(findings) > 0 {
			t.Fatalf("the result fails: %v", findings)
		}
		if plan.Action == ccpatch.ActionUpdate && len(must(plan.Verify(widget(), request.Live, ccpatch.Hydration{}))) == 0 {
			t.Fatal("an update that did nothing passes")
		}
	})
}

func TestUnknownFollowsEveryFormOfPath(t *testing.T) {
	const model = `'Name':'n','Tags':[{'Key':'a.b','Value':'1'}],'Parts':[{'Name':'a','Size':1}],'Labels':{'x.y':'1'},'Body':'{\'a\':1}'`
	var scenarios []scenario
	for path, want := range map[string]string{
		"Tags.a.b": "update", "Tags.new": "update", "/Tags/*/Value": "update", "Tags[0].Value": "update", "Parts.a.Size": "update", "Parts.1": "update",
		"Labels.x.y": "update", "Labels.*": "update", "Body.a": "update", "Queue.0": "update", "Network.Mtu": "update",
		"Network.Family": "replace; create-only /Network/Family",
		"Parts.z.Size":   `error: no item of the list at /Parts is named "z"`, "Parts.5": "error: has 1 items",
		"Cuont": "error: did you mean Count?", "Count.a": "error: single value",
	} {
		scenarios = append(scenarios, scenario{name: path, live: model, prior: asBefore, desired: model, unknown: path, onlyChanges: true, want: want})
	}
	play(t, widget(), scenarios)
}

func TestIgnore(t *testing.T) {
	const tags = `'Tags':[{'Key':'k8s.io/a','Value':'1'},{'Key':'b','Value':'1'}]`
	play(t, widget(), []scenario{
		{name: "a value", live: `'Count':5`, desired: `'Count':1,'Role':'a'`, ignore: "Count", want: "update; add /Role 'a'"},
		{name: "what is typed counts", live: `'Count':5`, known: read, set: "Count=1", ignore: "Count", want: "update; add /Count 1"},
		{name: "tags by pattern", live: tags, desired: `'Tags':[{'Key':'b','Value':'1'},{'Key':'k8s.io/z','Value':'1'}]`, ignore: "Tags.k8s.io/*", want: "none"},
		{name: "they outlast a change", live: tags, desired: `'Tags':[{'Key':'b','Value':'2'}]`, ignore: "Tags.k8s*", want: "update; add /Tags [{'Key':'b','Value':'2'},{'Key':'k8s.io/a','Value':'1'}]"},
		{name: "and a removal", live: tags + `,'Labels':{'k8s':'1','b':'1'}`, desired: `'Tags':null,'Labels':null`, ignore: "*.k8s*", want: "update; remove /Labels/b; add /Tags [{'Key':'k8s.io/a','Value':'1'}]"},
		{name: "a member of every item", live: `'Parts':[{'Name':'a','Size':1}]`, desired: `'Parts':[{'Name':'a','Size':2}]`, ignore: "/Parts/*/Size", want: "none"},
		{name: "inside a JSON document", live: `'Body':'{\'a\':1,\'b\':1}'`, desired: `'Body':'{\'a\':2,\'b\':1}'`, ignore: "Body.a", want: "none"},
		{name: "beside pruning", hydrated: `'Settings':{'Size':1,'Shape':'s'}`, known: read, prune: true, desired: `'Settings':{'Size':1}`, ignore: "Settings.Shape", want: "none"},
		{name: "an unreadable value is still sent", prior: `'Settings':{'Size':1}`, desired: `'Settings':{'Size':2},'Count':1`, ignore: "Settings", want: "update; add /Count 1; add /Settings {'Size':1}"},
	})
}

func TestRefresh(t *testing.T) {
	for _, s := range []scenario{
		{name: "spelling and order", live: `'Count':5,'Mode':'fast','Bag':['b','a'],'Policy':{'a':1}`, desired: `'Count':'5','Mode':'FAST','Bag':['a','b'],'Policy':'{ \'a\':1}'`, want: `'Bag':['a','b'],'Count':'5','Mode':'FAST','Policy':'{ \'a\':1}'`},
		{name: "drift", live: `'Id':'i','Count':6,'Queue':['b','a'],'Bag':['x','a']`, desired: `'Count':5,'Role':'r','Queue':['a','b'],'Bag':['a','b']`, want: `'Bag':['a','x'],'Count':6,'Id':'i','Queue':['b','a']`},
		{name: "AWS's own tags", live: `'Tags':[{'Key':'aws:x','Value':'1'},{'Key':'a','Value':'2'}]`, desired: `'Tags':[{'Key':'a','Value':'1'}]`, want: `'Tags':[{'Key':'a','Value':'2'}]`},
		{name: "unreadable", live: `'Parts':[{'Name':'b'},{'Name':'a'}]`, desired: `'Seed':'s','Login':{'Password':'p'},'Parts':[{'Name':'a','Pin':'1'},{'Name':'b'}]`, want: `'Login':{'Password':'p'},'Parts':[{'Name':'a','Pin':'1'},{'Name':'b'}],'Seed':'s'`},
		{name: "hydrated", hydrated: `'Settings':{'Size':2,'Shape':'default'}`, known: read, desired: `'Settings':{'Size':1},'Login':{'Password':'p'}`, want: `'Settings':{'Size':2}`},
		{name: "import", live: `'Id':'i','Login':{'Password':'****'}`, hydrated: `'Settings':{'Size':2}`, known: "/Settings", desired: `'Id':'i'`, want: `'Id':'i','Login':{},'Settings':{'Size':2}`},
	} {
		r := s.request()
		if got := must(ccpatch.Refresh(widget(), r.Live, r.Hydration, r.Desired)); string(got) != string(object(s.want)) {
			t.Errorf("%s:\n got %s\nwant %s", s.name, got, object(s.want))
		}
	}
}

func TestUnproven(t *testing.T) {
	policyFor := func(principal string) string {
		return `'Policy':{'Statement':[{'Effect':'Allow','Action':'a','Principal':{` + principal + `}}]}`
	}
	const key = "arn:aws:kms:eu-west-1:123456789012:key/11111111-2222-3333-4444-555555555555"
	for _, c := range []struct {
		scenario
		aliases  map[string]string
		unproven bool
	}{
		{scenario: scenario{name: "alias as before", prior: asBefore, want: "none"}, unproven: true},
		{scenario: scenario{name: "alias with no prior", want: "update"}},
		{scenario: scenario{name: "alias edited", prior: `'Role':'alias/old'`, want: "update"}},
		{scenario: scenario{name: "alias of the key", want: "none"}, aliases: map[string]string{"alias/a": key}},
		{scenario: scenario{name: "alias of another key", prior: asBefore, want: "update"}, aliases: map[string]string{"alias/a": key + "x"}},
		{scenario: scenario{name: "name with no account known", live: `'Role':'arn:aws:iam::123456789012:role/r'`, prior: asBefore, desired: `'Role':'r'`, want: "none"}, unproven: true},
		{scenario: scenario{name: "a role's unique id", live: policyFor(`'AWS':'AROAEXAMPLE1234567890'`), prior: asBefore, desired: policyFor(`'AWS':'arn:aws:iam::123456789012:role/r'`), want: "none"}, unproven: true},
		{scenario: scenario{name: "a canonical user", live: policyFor(`'AWS':'arn:aws:iam::cloudfront:user/E1'`), prior: asBefore, desired: policyFor(`'CanonicalUser':'abc'`), want: "none"}, unproven: true},
		{scenario: scenario{name: "another role", live: policyFor(`'AWS':'arn:aws:iam::123456789012:role/x'`), prior: asBefore, desired: policyFor(`'AWS':'arn:aws:iam::123456789012:role/r'`), want: "update"}},
		{scenario: scenario{name: "one more id", live: policyFor(`'AWS':['AROAEXAMPLE1234567890','AROAEXAMPLE1234567891']`), prior: asBefore, desired: policyFor(`'AWS':'arn:aws:iam::123456789012:role/r'`), want: "update"}},
		{scenario: scenario{name: "order of an unmarked list", live: `'Unmarked':['b','a']`, prior: asBefore, desired: `'Unmarked':['a','b']`, want: "none"}, unproven: true},
	} {
		isAlias := c.live == ""
		if isAlias {
			c.live, c.desired = `'Role':'`+key+`'`, `'Role':'alias/a'`
		}
		request := c.request()
		request.Hydration.Aliases = c.aliases
		plan := must(ccpatch.PlanUpdate(widget(), request))
		unproven := slices.ContainsFunc(plan.Findings, func(f ccpatch.Finding) bool { return f.Code == codes.Unproven })
		asksForLookUp := len(plan.Unproven) == 1 && plan.Unproven[0].Declared == "alias/a"
		if string(plan.Action) != c.want || unproven != c.unproven || asksForLookUp != (isAlias && c.aliases == nil) {
			t.Errorf("%s: got %v, unproven %v", c.name, plan, plan.Unproven)
		}
	}
}

func TestAnEntryAddedToADeclaredMap(t *testing.T) {
	s := scenario{live: `'Labels':{'a':'1','x':'2'},'Free':{'y':1}`, desired: `'Labels':{'a':'1'}`}
	if plan := must(ccpatch.PlanUpdate(widget(), s.request())); len(plan.Findings) != 1 || plan.Findings[0].Code != codes.UndeclaredEntry || plan.Findings[0].Path != "/Labels/x" {
		t.Error(plan)
	}
	s.name, s.prune, s.want = "pruned", true, "update; remove /Labels/x"
	play(t, widget(), []scenario{s})
}
