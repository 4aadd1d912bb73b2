package ccpatch_test

import (
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

// edits reads words such as "set:A=1", "unset:A", "add:List=x" and "remove:List=x", with ' for ".
func edits(words string) (parsed []ccpatch.Edit) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(words, "'", `"`)) {
		verb, assignment, _ := strings.Cut(word, ":")
		path, value, _ := strings.Cut(assignment, "=")
		parsed = append(parsed, ccpatch.Edit{Path: path, Value: value, Unset: verb == "unset", Add: verb == "add", Remove: verb == "remove"})
	}
	return parsed
}

const hostSchema = `{
	"typeName": "Test::Shop::Host", "additionalProperties": false, "writeOnlyProperties": ["/properties/Hidden"],
	"properties": {
		"Name": {"type": "string"}, "Count": {"type": "integer"}, "Policy": {"type": ["object", "string"]},
		"Groups": {"type": "array", "items": {"type": "string"}},
		"Ports": {"type": "array", "items": {"type": "integer"}},
		"Hidden": {"type": "array", "items": {"type": "string"}},
		"Labels": {"type": "object", "additionalProperties": {"type": "string"}},
		"Tags": {"$ref": "#/definitions/Tags"},
		"TagSpecifications": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {
			"ResourceType": {"type": "string"}, "Tags": {"$ref": "#/definitions/Tags"}}}},
		"Disks": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {
			"Name": {"type": "string"}, "Groups": {"type": "array", "items": {"type": "string"}},
			"Ebs": {"type": "object", "additionalProperties": false, "properties": {"Encrypted": {"type": "boolean"}, "Size": {"type": "integer"}}}}}}
	},
	"definitions": {"Tags": {"type": "array", "items": {"type": "object", "additionalProperties": false, "properties": {
		"Key": {"type": "string"}, "Value": {"type": "string"}}}}},
	"handlers": {"read": {}, "update": {}}
}`

func TestEditsWithoutAnIndex(t *testing.T) {
	const (
		disks = `'Disks':[{'Name':'a','Ebs':{'Size':1}},{'Name':'b','Ebs':{'Size':2}}]`
		mixed = `'Disks':[{'Name':'a','Ebs':{'Size':1}},{'Name':'scratch'}]`
		tags  = `'Tags':[{'Key':'a','Value':'1'},{'Key':'aws:x','Value':'2'}]`
	)
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	for _, test := range []struct{ name, live, edits, want string }{
		{"every item", disks, "set:Disks.*.Ebs.Size=5", "update; add /Disks [{'Ebs':{'Size':5},'Name':'a'},{'Ebs':{'Size':5},'Name':'b'}]"},
		{"a pointer", disks, "unset:/Disks/*/Ebs", "update; add /Disks [{'Name':'a'},{'Name':'b'}]"},
		{"an item without the object", mixed, "set:Disks.*.Ebs.Size=5", "update; add /Disks [{'Ebs':{'Size':5},'Name':'a'},{'Name':'scratch'}]; not-reached /Disks/1"},
		{"unset where some lack it", mixed, "unset:Disks.*.Ebs", "update; add /Disks [{'Name':'a'},{'Name':'scratch'}]"},
		{"no item", ` `, "set:Disks.*.Ebs.Size=5", "none; not-reached /Disks/*/Ebs/Size"},
		{"nothing to unset", ` `, "unset:Disks.*.Ebs", "none"},
		{"not an item that was unset", disks, "unset:Disks.0 set:Disks.*.Ebs.Size=5", "update; add /Disks [{'Ebs':{'Size':5},'Name':'b'}]"},
		{"misspelt below a star", disks, "set:Disks.*.Ebs.Sise=5", "error: did you mean Size?"},
		{"a tag in every specification", `'TagSpecifications':[{'ResourceType':'a'},{'ResourceType':'b','Tags':[{'Key':'k','Value':'1'}]}]`, "set:TagSpecifications.*.Tags.k=2",
			"update; add /TagSpecifications [{'ResourceType':'a','Tags':[{'Key':'k','Value':'2'}]},{'ResourceType':'b','Tags':[{'Key':'k','Value':'2'}]}]"},
		{"AWS's own tags stay", tags, "unset:Tags.*", "update; add /Tags [{'Key':'aws:x','Value':'2'}]"},
		{"every entry", `'Labels':{'a':'1','b':'2'}`, "set:Labels.c=3 set:Labels.*=x", "update; add /Labels/a 'x'; add /Labels/b 'x'; add /Labels/c 'x'"},
		{"quotes make a key", `'Labels':{'a':'1'}`, "set:Labels['*']=x", "update; add /Labels/* 'x'"},
		{"in a document", `'Policy':{'Rules':[{'On':false},{'On':false}]}`, "set:Policy.Rules.*.On=true", "update; add /Policy {'Rules':[{'On':true},{'On':true}]}"},

		{"add", `'Groups':['a']`, "add:Groups=b", "update; add /Groups ['a','b']"},
		{"add to no list", ` `, "add:Ports=80", "update; add /Ports [80]"},
		{"add what is there", `'Groups':['a'],'Ports':[80]`, "add:Groups=a add:Ports=80", "none"},
		{"add an object that the read has completed", disks, "add:Disks={'Name':'a'}", "none"},
		{"add a second tag of one key", tags, "add:Tags={'Key':'a','Value':'9'}", "error: item 0 has the same Key"},
		{"add in every item", mixed, "add:Disks.*.Groups=g", "update; add /Disks [{'Ebs':{'Size':1},'Groups':['g'],'Name':'a'},{'Groups':['g'],'Name':'scratch'}]"},
		{"remove every copy", `'Groups':['a','b','a']`, "remove:Groups=a", "update; add /Groups ['b']"},
		{"remove what is gone", `'Groups':['b']`, "remove:Groups=a remove:Disks=a", "none; not-reached /Groups; not-reached /Disks"},
		{"remove by name", disks, "remove:Disks=a", "update; add /Disks [{'Ebs':{'Size':2},'Name':'b'}]"},
		{"remove by a part", disks, "remove:Disks={'Ebs':{'Size':2}}", "update; add /Disks [{'Ebs':{'Size':1},'Name':'a'}]"},
		{"swap", `'Groups':['a','b']`, "remove:Groups=a add:Groups=c", "update; add /Groups ['b','c']"},
		{"an empty object is not every item", disks, "remove:Disks={}", "error: the value is empty"},
		{"an unset shell variable", ` `, "add:Groups=", "error: the value is empty"},
		{"a misspelt member", disks, "remove:Disks={'Naem':'a'}", "error: did you mean Name?"},
		{"no list", `'Labels':{'a':'1'}`, "add:Labels=x", "error: it is not a list"},
	} {
		t.Run(test.name, func(t *testing.T) {
			expectPlan(t, host, ccpatch.Request{Live: object(test.live), Edits: edits(test.edits), Hydration: ccpatch.Hydration{Known: []string{"/Hidden"}}}, test.want)
		})
	}
}

func TestItemsThatCannotBeReadAreNotGuessed(t *testing.T) {
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	for _, edit := range edits("set:Hidden.*=a unset:Hidden.* add:Hidden=a remove:Hidden=a") {
		_, err := ccpatch.PlanUpdate(host, ccpatch.Request{Live: object(" "), Edits: []ccpatch.Edit{edit}})
		if err == nil || !strings.Contains(err.Error(), "cannot be read") {
			t.Errorf("%+v: got %v", edit, err)
		}
	}
}
