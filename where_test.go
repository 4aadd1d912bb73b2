package ccpatch_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/ccpatch/ccpatch"
)

func newFilter(s *ccpatch.Schema, texts ...string) (*ccpatch.Filter, error) {
	var conditions []ccpatch.Condition
	for _, text := range texts {
		condition, err := ccpatch.ParseCondition(text)
		if err != nil {
			return nil, err
		}
		conditions = append(conditions, condition)
	}
	return ccpatch.NewFilter(s, conditions...)
}

func TestConditions(t *testing.T) {
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	live := object(`'Name':'web/a.1','Count':3,'Groups':['sg-1','sg-2'],'Labels':{'example.com/pool':'x','star':'*'},
		'Policy':'{\'Statement\':[{\'Effect\':\'Allow\'}]}', 'Tags':[{'Key':'a.b','Value':'1'},{'Key':'0','Value':'zero'}],
		'TagSpecifications':[{'ResourceType':'instance','Tags':[{'Key':'env','Value':'prod'}]},{'ResourceType':'volume','Tags':[{'Key':'k','Value':'v'}]}],
		'Disks':[{'Name':'a','Ebs':{'Encrypted':true,'Size':1}},{'Name':'b','Ebs':{'Size':1}},{'Name':'scratch'}]`)
	for want, conditions := range map[bool][]string{
		true: {
			"Name=web*", "Name=web/?.1", "Name = web*", "Name != db*", "Count=3", "/Count=3", "Ports!=*", "Ports.*!=80", "Disks=*",
			"Groups=sg-2", "Groups!=sg-3", "Groups.*=sg-2", "Groups.*!=sg-2", "Groups.0=sg-1",
			"Labels.example.com/pool=x", "Labels.*=x", `Labels.star=\*`, "Policy.Statement.*.Effect=Allow",
			"Tags.a.b=1", `Tags["0"]=zero`, "Tags.*.Key=a.*", "Tags.missing!=x",
			"TagSpecifications.*.Tags.env=prod", "TagSpecifications.instance.Tags.env=prod", "TagSpecifications.volume.Tags.env!=prod",
			"Disks.*.Ebs.Encrypted=True", "Disks.*.Ebs.Encrypted!=true", "Disks.b.Ebs.Encrypted!=true",
		},
		false: {
			"Name=web", "Name=WEB*", "Name=web/a..", "Name!=web*", "Ports=*", "Groups!=sg-2", "Groups.1=sg-1", "Tags.missing=*",
			`Labels.example.com/pool=\*`, "TagSpecifications.*.Tags.env!=prod", "Disks.*.Ebs.Size!=1", "Disks.*.Ebs.Encrypted=false",
		},
	} {
		for _, condition := range conditions {
			filter, err := newFilter(host, condition)
			if err != nil {
				t.Errorf("%s: %v", condition, err)
			} else if match := must(filter.Match(live, ccpatch.Hydration{})); match.Holds != want {
				t.Errorf("%s is %t", condition, match.Holds)
			}
		}
	}
}

func TestBadConditions(t *testing.T) {
	host := must(ccpatch.ParseSchema([]byte(hostSchema)))
	for condition, want := range map[string]string{
		"Name":                      "has no =",
		"Name==a":                   "one = is enough",
		"Name!=":                    "the pattern is empty",
		"=a":                        "empty part",
		"Naem!=a":                   "did you mean Name?",
		"Disks.*.Ebs.Encrypt!=true": "did you mean Encrypted?",
		"Disks.Ebs.Size=1":          "needs * for any item",
		"Disks.*.Ebs.Encrypted=yes": "true or false",
		"Disks.*.Ebs!=1":            "is an object",
		"Count.a!=1":                "single value",
	} {
		if _, err := newFilter(host, condition); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", condition, err, want)
		}
	}
}

func TestAnUnreadValueIsNotAMissingOne(t *testing.T) {
	filter := must(newFilter(must(ccpatch.ParseSchema([]byte(hostSchema))), "Hidden!=a", "Name=web"))
	if needs := filter.Needs(); !slices.Equal(needs, []string{"/Hidden"}) {
		t.Errorf("the filter needs %v", needs)
	}
	if _, err := filter.Match(object(`'Name':'web'`), ccpatch.Hydration{}); !errors.Is(err, ccpatch.ErrUnreadable) {
		t.Errorf("got %v", err)
	}
	if match, err := filter.Match(object(`'Name':'db'`), ccpatch.Hydration{}); err != nil || match.Holds {
		t.Errorf("another condition rules it out, but got %v, %v", match, err)
	}
	match := must(filter.Match(object(`'Name':'web'`), ccpatch.Hydration{Values: object(`'Hidden':['SENTINEL']`), Known: []string{"/Hidden"}}))
	if !match.Holds || string(match.Values[0][0]) != `["SENTINEL"]` || strings.Contains(string(match.Masked[0][0]), "SENTINEL") {
		t.Errorf("got %s", match.Masked)
	}
}
