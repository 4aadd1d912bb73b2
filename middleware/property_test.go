package middleware_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// item is an item of a list: its name, and a number that edits change.
type item struct {
	name  string
	value int
}

// subject is one list of one resource.
type subject struct {
	typeName, pointer string
	// model and item are formats, for the resource with its list and for an item's name and value.
	model, item string
	// writeOnly says that an update brings the whole list to what is declared.
	writeOnly bool
}

var subjects = []subject{
	{typeName: "AWS::SQS::Queue", pointer: "/Tags", model: `{"QueueName":"q","Tags":%s}`, item: `{"Key":"%s","Value":"%d"}`},
	{typeName: "AWS::Logs::LogGroup", pointer: "/Tags", model: `{"LogGroupName":"l","Tags":%s}`, item: `{"Key":"%s","Value":"%d"}`},
	{
		typeName: sandbox.GroupType, pointer: "/Tags", item: `{"Key":"%s","PropagateAtLaunch":true,"Value":"%d"}`,
		model: `{"AutoScalingGroupName":"g","MinSize":"0","MaxSize":"1","AvailabilityZones":["us-east-1a"],"LaunchTemplate":{"LaunchTemplateName":"web","Version":"3"},"Tags":%s}`,
	},
	{
		typeName: sandbox.TemplateType, pointer: "/LaunchTemplateData/BlockDeviceMappings", writeOnly: true,
		model: `{"LaunchTemplateName":"app","LaunchTemplateData":{"BlockDeviceMappings":%s}}`, item: `{"DeviceName":"/dev/xvd%s","Ebs":{"VolumeSize":%d}}`,
	},
	{
		typeName: sandbox.TemplateType, pointer: "/LaunchTemplateData/SecurityGroupIds", writeOnly: true,
		model: `{"LaunchTemplateName":"app","LaunchTemplateData":{"SecurityGroupIds":%s}}`, item: `"sg-000000%.1s%d"`,
	},
}

func (s subject) items(list []item) []string {
	var texts []string
	for _, it := range list {
		texts = append(texts, fmt.Sprintf(s.item, it.name, it.value))
	}
	return texts
}

func (s subject) list(list []item) string { return "[" + strings.Join(s.items(list), ",") + "]" }

// edit changes, drops, inserts and reorders items at random. New items take their names from spare.
func edit(random *rand.Rand, list []item, spare *[]string) []item {
	list = slices.Clone(list)
	for range 1 + random.IntN(3) {
		switch i := random.IntN(len(list)); random.IntN(4) {
		case 0:
			list[i].value = 1 + list[i].value%9
		case 1:
			if len(list) > 1 {
				list = slices.Delete(list, i, i+1)
			}
		case 2:
			if len(*spare) > 0 {
				list, *spare = slices.Insert(list, i, item{(*spare)[0], 1}), (*spare)[1:]
			}
		case 3:
			random.Shuffle(len(list), func(a, b int) { list[a], list[b] = list[b], list[a] })
		}
	}
	return list
}

// merged is the list that an edit should leave: each item that the user changed as declared, and all others as they were.
func merged(prior, desired, held []item) (list []item) {
	byName := func(list []item) map[string]int {
		values := map[string]int{}
		for _, it := range list {
			values[it.name] = it.value
		}
		return values
	}
	was, wanted, values := byName(prior), byName(desired), byName(held)
	for _, it := range slices.Concat(prior, desired) {
		if was[it.name] != wanted[it.name] {
			values[it.name] = wanted[it.name]
		}
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if values[name] != 0 {
			list = append(list, item{name, values[name]})
		}
	}
	return list
}

// After any edits and any outside changes, what the user changed is live and no other item has changed.
func TestEditsNeverReachAnotherItem(t *testing.T) {
	const seeds, edits = 100, 4
	schemas := registry.New(newAccount(t, sandbox.Options{}, middleware.Options{}).box.Config(), registry.Options{})
	for seed := range uint64(seeds) {
		random, s := rand.New(rand.NewPCG(seed, 0)), subjects[int(seed)%len(subjects)]
		a := newAccount(t, sandbox.Options{}, middleware.Options{Schemas: schemas})
		ours, theirs := []string{"a", "e"}, []string{"c", "0", "1"}
		declared := edit(random, []item{{"f", 1}, {"b", 1}, {"d", 2}}, &ours)
		held := declared
		id, err := a.box.Put(s.typeName, fmt.Sprintf(s.model, s.list(held)))
		if err != nil {
			t.Fatal(err)
		}
		for step := range edits {
			if random.IntN(2) == 0 {
				held = edit(random, held, &theirs)
				a.writeOutside(s, id, held)
			}
			desired := edit(random, declared, &ours)
			prior := fmt.Sprintf(s.model, s.list(declared))
			input := update(s.typeName, id, testenv.PatchByPosition(a.parse(prior), a.parse(fmt.Sprintf(s.model, s.list(desired))))...)
			a.withPrior(prior).succeed(input)

			want := merged(declared, desired, held)
			if s.writeOnly {
				want = desired
			}
			if got := a.itemsOf(s, id); !slices.Equal(got, slices.Sorted(slices.Values(s.items(want)))) {
				t.Fatalf("seed %d, edit %d: %s held %v and was declared as %v, then as %v by\n%s\ngot  %v\nwant %v",
					seed, step, s.pointer, held, declared, desired, *input.PatchDocument, got, want)
			}
			if declared, held = desired, want; len(held) == 0 {
				break
			}
		}
	}
}

// writeOutside sets a list as someone else would, without the middleware.
func (a *account) writeOutside(s subject, id string, list []item) {
	a.Helper()
	var err error
	if s.typeName == sandbox.TemplateType {
		data := a.parse(fmt.Sprintf(s.model, s.list(list))).Get("LaunchTemplateData")
		_, err = a.box.AddVersion(id, sandbox.Version{Data: string(data.JSON())})
	} else {
		operations := []string{fmt.Sprintf(`{"op":"add","path":%q,"value":%s}`, s.pointer, s.list(list))}
		if s.typeName == sandbox.GroupType {
			operations = append(operations, `{"op":"remove","path":"/LaunchTemplate/LaunchTemplateName"}`)
		}
		_, err = cloudcontrol.NewFromConfig(a.box.Config()).UpdateResource(a.Context(), update(s.typeName, id, operations...))
	}
	if err != nil {
		a.Fatal(err)
	}
}

// itemsOf returns the items that the sandbox holds, as sorted JSON.
func (a *account) itemsOf(s subject, id string) (items []string) {
	a.Helper()
	model, err := a.box.Model(s.typeName, id)
	if s.typeName == sandbox.TemplateType {
		template, _ := a.box.Template(id)
		model = `{"LaunchTemplateData":` + template.Versions[len(template.Versions)-1].Data + `}`
	}
	if err != nil {
		a.Fatal(err)
	}
	for _, held := range a.parse(model).At(document.ParsePointer(s.pointer)).Items() {
		if held.Kind() == document.Object {
			held = held.With("ResourceId", document.Value{}).With("ResourceType", document.Value{})
		}
		items = append(items, string(held.JSON()))
	}
	slices.Sort(items)
	return items
}

func (a *account) parse(text string) document.Value {
	a.Helper()
	value, err := document.ParseString(text)
	if err != nil {
		a.Fatalf("%v: %s", err, text)
	}
	return value
}
