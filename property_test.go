package ccpatch_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

// seeded makes a property test repeatable, unless -rapid.seed picks another seed.
func seeded(t *testing.T) {
	t.Helper()
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		if err := seed.Value.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
}

type generator = *rapid.Generator[document.Value]

func oneOf(texts ...string) generator { return rapid.Map(rapid.SampledFrom(texts), document.NewString) }

func member(key string, value generator) *rapid.Generator[document.Member] {
	return rapid.Map(value, func(v document.Value) document.Member { return document.Member{Key: key, Value: v} })
}

func maybe(key string, value generator) *rapid.Generator[document.Member] {
	return rapid.OneOf(rapid.Just(document.Member{Key: key}), member(key, value))
}

func objectOf(members ...*rapid.Generator[document.Member]) generator {
	return rapid.Custom(func(t *rapid.T) document.Value {
		drawn := make([]document.Member, len(members))
		for i, m := range members {
			drawn[i] = m.Draw(t, "member")
		}
		return document.NewObject(drawn...)
	})
}

// listOf draws one to four items, which differ in the given member if there is one.
func listOf(item generator, identity string) generator {
	items := rapid.SliceOfN(item, 1, 4)
	if identity != "" {
		items = rapid.SliceOfNDistinct(item, 1, 4, func(v document.Value) string { return v.Get(identity).Text() })
	}
	return rapid.Map(items, func(values []document.Value) document.Value { return document.NewArray(values...) })
}

// widgets draws declarations from few values, so that two of them overlap in many ways.
func widgets() generator {
	word, size := oneOf("a", "A", "b", "c d"), rapid.Map(rapid.Int64Range(0, 2), document.NewInt)
	flag := rapid.Map(rapid.Bool(), document.NewBool)
	leaf := objectOf(member("Label", word))
	return objectOf(
		member("Count", size), maybe("Role", word), maybe("Description", word), maybe("Enabled", flag),
		maybe("Queue", listOf(word, "")), maybe("Bag", listOf(word, "")),
		maybe("Labels", objectOf(member("a/b", word), maybe("~1", word), maybe(`"`, word), maybe("0", word))),
		maybe("Tags", listOf(objectOf(member("Key", word), member("Value", word)), "Key")),
		maybe("Parts", listOf(objectOf(member("Name", word), maybe("Size", size), maybe("Pin", word)), "Name")),
		maybe("Ports", listOf(objectOf(member("From", size), maybe("To", size), maybe("Cidr", word)), "")),
		maybe("Network", objectOf(member("Mtu", size), maybe("Public", flag))),
		maybe("Target", rapid.OneOf(objectOf(member("Bucket", word)), objectOf(member("Stream", word)))),
		maybe("Tree", objectOf(member("Branches", listOf(objectOf(maybe("Label", word), member("Branches", listOf(leaf, ""))), "")))),
		maybe("Settings", objectOf(member("Size", size), maybe("Shape", word))),
		maybe("Login", objectOf(member("User", word), maybe("Password", word))),
	)
}

// shuffled reorders every list but Queue, the one whose order matters.
func shuffled(t *rapid.T, value document.Value) document.Value {
	value = value.Map(func(_ int, key string, m document.Value) document.Value {
		if key == "Queue" {
			return m
		}
		return shuffled(t, m)
	})
	var items []document.Value
	for _, item := range value.Items() {
		items = append(items, item)
	}
	if len(items) == 0 {
		return value
	}
	return document.NewArray(rapid.Permutation(items).Draw(t, "order")...)
}

// TestAnyUpdateReachesItsTarget plans between random declarations, and has the sandbox, which shares no code with the planner, apply the patch.
func TestAnyUpdateReachesItsTarget(t *testing.T) {
	seeded(t)
	box := must(sandbox.New(sandbox.Options{Schemas: func(string) ([]byte, error) { return os.ReadFile(widgetFile) }}))
	client := live.New(box.Config(), fixedSchema{}, nil)
	client.Sleep = func(context.Context, time.Duration) error { return nil }
	resource := live.Resource{Type: widget().TypeName(), Identifier: "w"}
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		prior, desired := widgets().Draw(t, "prior"), widgets().Draw(t, "desired")
		// Most real edits leave most properties alone.
		for _, m := range prior.Members() {
			if rapid.Bool().Draw(t, "keep") {
				desired = desired.With(m.Key, m.Value)
			}
		}
		must(box.Put(resource.Type, string(shuffled(t, prior).With("Id", document.NewString("w")).JSON())))
		planAgain := func(prior, desired document.Value) *live.Planned {
			return must(client.Plan(ctx, resource, ccpatch.Request{Prior: prior.JSON(), Desired: desired.JSON()}))
		}
		if same := planAgain(prior, shuffled(t, prior)); same.Action != ccpatch.ActionNone {
			t.Fatalf("shuffling is a change: %v %s", same.Plan, same.Patch.Document())
		}
		planned := planAgain(prior, desired)
		if _, err := client.Apply(ctx, planned); err != nil {
			t.Fatalf("%v\n%s to %s\n%s", err, prior.JSON(), desired.JSON(), planned.Patch.Document())
		}
		got := must(document.ParseString(must(box.Model(resource.Type, "w")))).With("Id", document.Value{})
		if testenv.Unordered(got) != testenv.Unordered(desired) || !slices.Equal(got.Get("Queue").Texts(), desired.Get("Queue").Texts()) {
			t.Fatalf("from %s\n got %s\nwant %s", prior.JSON(), got.JSON(), desired.JSON())
		}
		if again := planAgain(desired, desired); again.Action != ccpatch.ActionNone {
			t.Fatalf("a second plan is %v", again.Plan)
		}
	})
}

type fixedSchema struct{}

func (fixedSchema) Schema(context.Context, string, string) (*ccpatch.Schema, error) {
	return widget(), nil
}

func TestPlansAreRepeatableAndLeaveTheirInputsAlone(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		// A schema of its own is still being built as the plans run side by side.
		schema := must(ccpatch.ParseSchema(must(os.ReadFile(widgetFile))))
		request := ccpatch.Request{Live: widgets().Draw(t, "live").JSON(), Prior: widgets().Draw(t, "prior").JSON(), Desired: widgets().Draw(t, "desired").JSON()}
		before := must(json.Marshal(request))
		var plans [3][]byte
		var planning sync.WaitGroup
		for i := range plans {
			planning.Go(func() { plans[i] = must(json.Marshal(must(ccpatch.PlanUpdate(schema, request)))) })
		}
		planning.Wait()
		if !bytes.Equal(plans[0], plans[1]) || !bytes.Equal(plans[0], plans[2]) || !bytes.Equal(before, must(json.Marshal(request))) {
			t.Fatalf("plans %s\nrequest %s", plans, before)
		}
	})
}

func TestAPlanOutlastsItsRequestAndLaterPlans(t *testing.T) {
	seeded(t)
	rapid.Check(t, func(t *rapid.T) {
		current, desired := widgets().Draw(t, "live"), widgets().Draw(t, "desired")
		request := func() ccpatch.Request {
			return ccpatch.Request{Live: current.JSON(), Desired: desired.JSON(), Edits: []ccpatch.Edit{{Path: "Login.Password", Value: "SENTINEL"}}}
		}
		describe := func(plan *ccpatch.Plan) string {
			return fmt.Sprintf("%s %s %s %s %s", plan.Before(), plan.After(), plan.ReplacePaths(), must(json.Marshal(plan.MaskedChanges())), plan.Redact("SENTINEL"))
		}
		want := describe(must(ccpatch.PlanUpdate(widget(), request())))

		reused := request()
		plan := must(ccpatch.PlanUpdate(widget(), reused))
		clear(reused.Live)
		clear(reused.Desired)
		clear(reused.Edits)
		must(ccpatch.PlanUpdate(widget(), ccpatch.Request{Live: desired.JSON(), Desired: current.JSON()}))
		var got [2]string
		var reading sync.WaitGroup
		for i := range got {
			reading.Go(func() { got[i] = describe(plan) })
		}
		if reading.Wait(); got != [2]string{want, want} || !bytes.Equal(plan.Before(), current.JSON()) {
			t.Fatalf(" got %s\nwant %s", got, want)
		}
	})
}

// FuzzPlanUpdate checks that no request panics, and that every patch applies.
func FuzzPlanUpdate(f *testing.F) {
	f.Add(`{"Parts":[{"Name":"a"}],"Body":"{\"a\":1}"}`, `{"Settings":{"Size":1}}`, `{"Parts":[{"Name":"a","Pin":"1"},null],"Zone":"A"}`, `Tags["a.b"]`, "1")
	f.Add(`{"Network":null,"Tags":{"a":"b"},"Login":[]}`, `{"Network":{"Family":"a"},"Tree":[1]}`, `{"Tags":[{}],"Login":{"Password":1},"KeyId":{}}`, "Body.a.0", "{}")
	f.Fuzz(func(t *testing.T, current, prior, desired, path, value string) {
		request := ccpatch.Request{Live: []byte(current), Prior: []byte(prior), Desired: []byte(desired)}
		if path != "" {
			request.Edits = []ccpatch.Edit{{Path: path, Value: value, Unset: value == ""}}
		}
		_, _ = ccpatch.Needs(widget(), request)
		plan, err := ccpatch.PlanUpdate(widget(), request)
		if err != nil {
			return
		}
		if plan.MaskedChanges(); (plan.Action == ccpatch.ActionUpdate) != (len(plan.Patch) > 0) || !json.Valid(must(json.Marshal(plan))) {
			t.Fatal(plan)
		}
		must(plan.Verify(widget(), patched(request.Live, plan.Patch), ccpatch.Hydration{}))
	})
}
