package ccpatch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

// editCase is one plan of edits to a host. Each edit is "VERB PATH" or "VERB PATH VALUE", with ' for ".
type editCase struct {
	name, live string
	edits      []string
	// want is as in a scenario.
	want string
}

func (c editCase) request() ccpatch.Request {
	request := ccpatch.Request{Live: object(c.live), Hydration: ccpatch.Hydration{Known: []string{"/Hidden"}}}
	for _, edit := range c.edits {
		fields := append(strings.SplitN(strings.ReplaceAll(edit, "'", `"`), " ", 3), "")
		verb := fields[0]
		request.Edits = append(request.Edits, ccpatch.Edit{Path: fields[1], Value: fields[2], Unset: verb == "unset", Add: verb == "add", Remove: verb == "remove"})
	}
	return request
}

func playEdits(t *testing.T, cases []editCase) {
	t.Helper()
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { expectPlan(t, host, c.request(), c.want) })
	}
}

func TestConditionsInBrackets(t *testing.T) {
	const disks = `'Disks':[{'Name':'a','Ebs':{'Size':1}},{'Name':'b','Ebs':{'Size':2}},{'Name':'scratch'}]`
	after := func(a, b string) string {
		return "update; add /Disks [{'Ebs':{" + a + "},'Name':'a'},{'Ebs':{" + b + "},'Name':'b'},{'Name':'scratch'}]"
	}
	playEdits(t, []editCase{
		{"only the items that meet it", disks, []string{"set Disks[Ebs.Size=1].Ebs.Size 5"}, after("'Size':5", "'Size':2")},
		{"negated", disks, []string{"set Disks[Name!=a][Ebs=*].Ebs.Size 5"}, after("'Size':1", "'Size':5")},
		{
			"as the resource was read", disks, []string{"set Disks[Ebs.Size=1].Ebs.Size 2", "set Disks[Ebs.Size=2].Ebs.Size 3", "set Disks[Ebs.Size=1].Ebs.Encrypted true"},
			after("'Encrypted':true,'Size':2", "'Size':3"),
		},
		{"removing items", disks, []string{"unset Disks[Ebs.Size=*]"}, "update; add /Disks [{'Name':'scratch'}]"},
		{"an object", `'Labels':{'arch':'arm','image':'1'}`, []string{"set Labels[arch=x86].image x", "set Labels[arch=arm].image y"}, "update; add /Labels/image 'y'"},
		{"the whole resource", `'Name':'web','Count':1`, []string{"set [Name=w*].Count 2"}, "update; add /Count 2"},
		{"none meets it", disks, []string{"set Disks[Ebs.Size=9].Ebs.Size 5"}, "none"},
		{"a pattern in quotes", `'Disks':[{'Name':'a]b'},{'Name':'c'}]`, []string{"unset Disks[Name='a]b']"}, "update; add /Disks [{'Name':'c'}]"},
		{"a list that is missing", `'Count':1`, []string{"set Disks[Ebs.Size=1].Ebs.Size 5"}, "none"},
		{"a negated test of items that are not there", disks, []string{"set [Disks[Name=z].Ebs.Encrypted!=true].Count 2"}, "none"},
		{"and of one that is", disks, []string{"set [Disks[Name=scratch].Ebs.Encrypted!=true].Count 2"}, "update; add /Count 2"},
		{"that no item meets it", disks, []string{"set [Disks[Name=z]!=*].Count 2"}, "update; add /Count 2"},
		{"two tests in one", disks, []string{"unset Disks[Name=a,Ebs.Size=1]"}, "error: as in [A=1][B=2]"},
		{"greater than", disks, []string{"unset Disks[Ebs.Size>1]"}, "error: a condition has = or !="},
		{"misspelt inside", disks, []string{"set Disks[Ebs.Sise=1].Ebs.Size 5"}, "error: did you mean Size?"},
		{"no such boolean", disks, []string{"set Disks[Ebs.Encrypted=yes].Ebs.Size 5"}, "error: true or false"},
	})
}

func TestPolicyEdits(t *testing.T) {
	const (
		deny        = `{'Action':'s3:*','Effect':'Deny','Resource':'*'}`
		conditional = `{'Action':'s3:*','Condition':{'Bool':{'k':'false'}},'Effect':'Deny','Resource':'*'}`
		pass        = `{'Action':['iam:PassRole','iam:GetRole'],'Effect':'Allow','Sid':'Pass'}`
	)
	policy := func(statements string) string { return `'Policy':{'Statement':` + statements + `}` }
	written := func(statements string) string { return "update; add /Policy {'Statement':" + statements + "}" }
	both := policy("[" + conditional + "," + pass + "]")
	playEdits(t, []editCase{
		{"a Deny beside a conditional one", both, []string{"add Policy.Statement " + deny}, written("[" + conditional + "," + pass + "," + deny + "]")},
		{"one that is there in another spelling", both, []string{"add Policy.Statement " + strings.Replace(conditional, `'s3:*'`, `['S3:*']`, 1)}, "none"},
		{"a second with the same Sid", both, []string{"add Policy.Statement {'Sid':'Pass','Effect':'Deny','Action':'a'}"}, "error: has the same Sid"},
		{"remove by Sid", both, []string{"remove Policy.Statement Pass"}, written("[" + conditional + "]")},
		{"unset by Sid", both, []string{"unset Policy.Statement[Pass]"}, written("[" + conditional + "]")},
		{"no such Sid", both, []string{"remove Policy.Statement Other"}, "none; not-reached /Policy/Statement"},
		{"an action in another case", policy("[" + pass + "]"), []string{"remove Policy.Statement[Pass].Action iam:passrole"}, written(`[{'Action':['iam:GetRole'],'Effect':'Allow','Sid':'Pass'}]`)},
		{"a single action is a list of one", policy("[" + deny + "]"), []string{"add Policy.Statement.0.Action kms:*"}, written(`[{'Action':['s3:*','kms:*'],'Effect':'Deny','Resource':'*'}]`)},
		{"so is a single statement", policy(pass), []string{"set Policy.Statement[Pass].Effect Deny"}, written("[" + strings.Replace(pass, "Allow", "Deny", 1) + "]")},
		{"which can still be named alone", policy(pass), []string{"set Policy.Statement.Effect Deny"}, written(strings.Replace(pass, "Allow", "Deny", 1))},
		{"a condition's key in another case", policy("[" + conditional + "]"), []string{"set Policy.Statement.0.Condition.Bool.K true"}, written("[" + strings.Replace(conditional, "false", "true", 1) + "]")},
		{"the last statement", policy(pass), []string{"remove Policy.Statement Pass"}, written("[]") + "; maybe-invalid /Policy"},
		{"by a condition", both, []string{"unset Policy.Statement[Action=IAM:passrole]"}, written("[" + conditional + "]")},
	})
}

func TestAnAddThatMayBeAnotherItemSaysSo(t *testing.T) {
	play(t, widget(), []scenario{{name: "with no key", live: `'Ports':[{'From':1,'Cidr':'a'}]`, known: read, add: "Ports={'From':1}", want: "none; not-reached /Ports/0"}})
}

func TestEveryUseOfAPathTakesTheSameForms(t *testing.T) {
	const ports = `'Ports':[{'From':1,'To':1},{'From':2,'To':2}]`
	play(t, widget(), []scenario{
		{name: "an edit in Terraform's spelling", known: read, set: "key_id=a network.mtu=1", want: "update; add /KeyId 'a'; add /Network {'Mtu':1}"},
		{name: "an ignored condition", live: ports, desired: `'Ports':[{'From':2,'To':2}]`, ignore: "Ports[From=1]", want: "none"},
		{name: "an unknown condition", live: ports, prior: asBefore, desired: ports, unknown: "ports[from=2].to", want: "update"},
		{name: "an allowed loss in Terraform's spelling", set: "Count=1", allow: "settings", want: "update; add /Count 1; would-lose /Settings"},
		{name: "a misspelt loss", set: "Count=1", allow: "Nonsense.Path", want: "error: /Nonsense is not a property"},
		{name: "quotes hold for their own part alone", live: `'Tree':{'Branches':[{'Label':'a'}]},'Free':{'x':[{'0':'a'}]}`, known: read, set: "Free.x.0['0']=b", want: "update; add /Free/x [{'0':'b'}]"},
		{name: "a * inside a name", live: `'Labels':{'k8s-a':'1','k8s-b':'2','c':'3'}`, known: read, unset: "Labels.k8s*", want: "update; remove /Labels/k8s-a; remove /Labels/k8s-b"},
		{name: "unless a key is spelt so", live: `'Labels':{'text/*':'1','text/html':'2'}`, known: read, unset: "Labels.text/*", want: "update; remove /Labels/text~1*"},
		{name: "a removal by an edit is not ignored", live: `'Tags':[{'Key':'a','Value':'1'},{'Key':'b','Value':'1'}]`, known: read, unset: "Tags.a", ignore: "Tags", want: "update; add /Tags [{'Key':'b','Value':'1'}]"},
		{name: "an ignored statement", ignore: "Policy.Statement[B]", want: "none",
			live: `'Policy':{'Statement':[{'Sid':'B','Effect':'Deny','Action':'b'},{'Sid':'A','Effect':'Allow','Action':'a'}]}`, desired: `'Policy':{'Statement':{'Sid':'A','Effect':'Allow','Action':'a'}}`},
	})
}

func TestAConditionOnAnUnreadValueIsNotGuessed(t *testing.T) {
	request := ccpatch.Request{Live: object(`'Login':{'User':'u'}`), Edits: []ccpatch.Edit{{Path: "Login[Password=old].User", Value: "v"}}}
	expectPlan(t, widget(), request, "error: cannot be read, so the condition")
	if needs := must(ccpatch.Needs(widget(), request)); !slices.Contains(needs, "/Login/Password") {
		t.Errorf("the request needs %v", needs)
	}
}

func TestALossIsAllowedOnlyForTheItemsThatAreNamed(t *testing.T) {
	const parts = `'Parts':[{'Name':'a'},{'Name':'b'}]`
	allows := func(paths, want string) scenario {
		return scenario{name: paths, live: parts, known: "/Settings /Login/Password", set: "Count=1", allow: paths, want: want + "; would-lose /Parts/*/Pin"}
	}
	play(t, must(withRules(`send /Parts/*/Pin 'policy':'always'`)), []scenario{
		allows("Parts[a].Pin", "blocked"), allows("Parts[a].Pin Parts[Name=b].Pin", "update; add /Count 1"), allows("Parts.*.Pin", "update; add /Count 1"),
	})
}
