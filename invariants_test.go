package ccpatch_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/sample"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/testenv"
)

var (
	invariantSeed     = flag.String("invariants.seed", "1", "the seed of the invariants' samples")
	invariantScale    = flag.Int("invariants.scale", 1, "how many times the usual number of resources to sample")
	invariantType     = flag.String("invariants.type", "*", "the types to sample; * stands for any text")
	invariantExamples = flag.Int("invariants.examples", 1, "how many examples to show of each kind of breach")
)

func TestInvariantsHoldForTheTestSchemas(t *testing.T) { checkInvariants(t, "testdata/schemas", 20) }

func TestInvariantsHoldForEveryTypeOfTheRegistry(t *testing.T) {
	checkInvariants(t, testenv.Schemas(t), 3)
}

// breach is a plan that breaks an invariant. Those of one kind are reported together.
type breach struct{ kind, detail string }

// checkInvariants plans each verb on some sample resources of each type, and holds every plan to the two invariants.
func checkInvariants(t *testing.T, schemasPath string, resourcesPerType int) {
	t.Helper()
	examples := map[string][]string{}
	plans, updates := map[sample.Verb]int{}, map[sample.Verb]int{}
	for _, file := range sample.SchemaFiles(t, schemasPath) {
		s := must(ccpatch.ParseSchema(file))
		if !document.MatchesGlob(*invariantType, s.TypeName()) {
			continue
		}
		for round := range resourcesPerType * *invariantScale {
			for _, update := range sampleUpdates(s, fmt.Sprint(*invariantSeed, " ", round)) {
				breaches := update.planAndJudge()
				for _, b := range breaches {
					examples[b.kind] = append(examples[b.kind], b.detail+"\n"+update.String())
				}
				plans[update.change.Verb]++
				if update.plan != nil && update.plan.Action == ccpatch.ActionUpdate {
					updates[update.change.Verb]++
				}
			}
		}
	}
	t.Logf("plans: %v\nupdates among them: %v", plans, updates)
	for _, verb := range sample.Verbs {
		// A planner that blocked everything would keep both invariants.
		if *invariantType == "*" && updates[verb] <= plans[verb]/2 {
			t.Errorf("only %d of %d plans to %s are updates", updates[verb], plans[verb], verb)
		}
	}
	for _, kind := range slices.Sorted(maps.Keys(examples)) {
		found := examples[kind]
		slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		t.Errorf("%s (%d times), such as:\n%s", kind, len(found), strings.Join(found[:min(len(found), *invariantExamples)], "\n\n"))
	}
}

// sampledUpdate is one change to a sample resource, put as a request, and what came of it.
type sampledUpdate struct {
	schema *ccpatch.Schema
	// root describes the model, under the rules that hold for this resource.
	root    *schema.Node
	request ccpatch.Request
	change  sample.Change
	// actual is the resource with its write-only values, and seen is as much of it as the request shows.
	actual, seen document.Value
	// before and after are what the user declares without and with the change. An edit declares all that is seen.
	before, after document.Value

	plan *ccpatch.Plan
	// result is the patched model or, if nothing is sent, the resource as it was.
	result document.Value
}

// requestStyle is one of the ways in which a change can be put to the planner.
type requestStyle struct{ asEdit, withPrior, onlyChanges, hydrated bool }

// sampleUpdates returns a request for each verb that can be done to a sample resource.
func sampleUpdates(s *ccpatch.Schema, seed string) (updates []*sampledUpdate) {
	g := sample.New(schema.Of(s), seed)
	resource := g.Resource()
	for _, verb := range sample.Verbs {
		style := requestStyle{asEdit: g.OneIn(3), withPrior: !g.OneIn(3), onlyChanges: g.OneIn(3), hydrated: g.OneIn(2)}
		u := newSampledUpdate(s, resource, style)
		var found bool
		if u.change, found = g.Change(u.before, verb); found && u.declareChange(style) {
			updates = append(updates, u)
		}
	}
	return updates
}

func newSampledUpdate(s *ccpatch.Schema, resource sample.Resource, style requestStyle) *sampledUpdate {
	live := sample.Live(schema.Of(s), resource.Actual)
	u := &sampledUpdate{schema: s, actual: resource.Actual, seen: live, before: resource.Declared}
	u.request = ccpatch.Request{Live: live.JSON(), OnlyChanges: style.onlyChanges}
	if style.hydrated {
		// An option that steers a call is no part of the resource, so no hydrator can read it.
		root := schema.Of(s).Root()
		isOption := func(pointer string) bool { return root.At(document.ParsePointer(pointer)).Is(schema.Directive) }
		u.seen = root.Without(resource.Actual, schema.Directive)
		u.request.Hydration = ccpatch.Hydration{Values: u.seen.JSON(), Known: slices.DeleteFunc(s.WriteOnly(), isOption)}
	}
	if style.withPrior {
		u.request.Prior = resource.Declared.JSON()
	}
	if style.asEdit {
		u.before = u.seen
	}
	return u
}

// declareChange puts the change into the request, and reports whether that style of request can express it.
func (u *sampledUpdate) declareChange(style requestStyle) bool {
	path := u.change.Path
	u.after = u.change.Apply(u.before)
	u.root = schema.Of(u.schema).For(u.after, u.seen).Root()
	switch {
	case style.asEdit:
		u.request.Edits = []ccpatch.Edit{u.edit()}
	case u.change.Verb == sample.RemoveValue && !style.withPrior:
		u.request.Desired = u.before.WithAt(path, document.NewNull()).JSON()
		// A null for a value that cannot be read says only that the resource has none.
		return u.seen.Has(path.Pattern()) && u.removesWithoutPrior()
	case u.change.Verb == sample.RemoveItem && !style.withPrior:
		u.request.Desired = u.after.JSON()
		return u.removesWithoutPrior()
	default:
		u.request.Desired = u.after.JSON()
	}
	return true
}

// removesWithoutPrior reports whether the desired document alone asks for the removal. In a list that keeps undeclared
// items it does not: an item that is left out may be someone else's, and one that has lost its key or has none may be new.
func (u *sampledUpdate) removesWithoutPrior() bool {
	path := u.change.Path
	for depth := range path {
		list := u.root.At(path[:depth])
		if u.before.At(path[:depth]).Kind() != document.Array || !u.request.OnlyChanges && !list.Is(schema.Additive) {
			continue
		}
		key := sample.ItemKey(list, u.before.At(path[:depth+1]))
		if depth == len(path)-1 || key == "" || key != sample.ItemKey(list, u.after.At(path[:depth+1])) {
			return false
		}
	}
	return true
}

func (u *sampledUpdate) edit() ccpatch.Edit {
	typed := func(value document.Value) string {
		if value.IsScalar() {
			return value.Text()
		}
		return string(value.JSON())
	}
	path, list := u.change.Path, u.change.Path[:len(u.change.Path)-1]
	switch u.change.Verb {
	case sample.AddItem:
		return ccpatch.Edit{Path: list.String(), Value: typed(u.change.New), Add: true}
	case sample.RemoveItem:
		return ccpatch.Edit{Path: list.String(), Value: typed(u.change.Old), Remove: true}
	case sample.RemoveValue:
		return ccpatch.Edit{Path: path.String(), Unset: true}
	default:
		return ccpatch.Edit{Path: path.String(), Value: typed(u.change.New)}
	}
}

// planAndJudge makes the plan, applies it with a library that shares nothing with the planner, and returns its breaches.
func (u *sampledUpdate) planAndJudge() []breach {
	var err error
	if u.plan, err = ccpatch.PlanUpdate(u.schema, u.request); err != nil {
		return []breach{{"a valid request is refused", err.Error()}}
	}
	switch u.plan.Action {
	case ccpatch.ActionNone:
		u.result = u.actual
		if isDerived(u.schema, u.change.Path) && len(u.request.Hydration.Known) == 0 {
			// The sampled read is random, so it may show the very value that is asked for.
			return nil
		}
		return u.droppedChange()
	case ccpatch.ActionUpdate:
		result, err := must(jsonpatch.DecodePatch([]byte(u.plan.Patch.Document()))).Apply(u.request.Live)
		if err != nil {
			return []breach{{"the patch does not apply", err.Error()}}
		}
		u.result = must(document.Parse(result))
		return slices.Concat(u.droppedChange(), u.hiddenRemovals(), u.carriedValues(nil, u.result, u.seen, u.after))
	default:
		if !slices.ContainsFunc(u.plan.Findings, func(f ccpatch.Finding) bool { return f.Severity == ccpatch.SeverityError }) {
			return []breach{{"a plan stops and no error says why", string(u.plan.Action)}}
		}
		return nil
	}
}

func (u *sampledUpdate) String() string {
	text := fmt.Sprintf("%s: %s at %s\n  live     %s\n  prior    %s\n  desired  %s\n  edits    %s\n  hydrated %s\n  only changes: %t",
		u.schema.TypeName(), u.change.Verb, u.change.Path, u.request.Live, u.request.Prior, u.request.Desired,
		must(json.Marshal(u.request.Edits)), u.request.Hydration.Values, u.request.OnlyChanges)
	if u.plan == nil {
		return text
	}
	return fmt.Sprintf("%s\n  %s %s\n  changes  %s\n  findings %v", text, u.plan.Action, u.plan.Patch.Document(), must(json.Marshal(u.plan.Changes)), u.plan.Findings)
}
