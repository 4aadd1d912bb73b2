package fleet_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

const operationTime = time.Second

type loadedSchemas = testenv.Loaded[ccpatch.Schema]

var loaded = sync.OnceValue(func() loadedSchemas {
	all := loadedSchemas{}
	for _, name := range []string{sandbox.TemplateType, sandbox.GroupType, queueType} {
		all[name] = must(schemas.Schema(context.Background(), name, ""))
	}
	return all
})

// onTestClock runs a test on an account whose client really waits, by a clock that jumps ahead whenever all are waiting.
func onTestClock(t *testing.T, options sandbox.Options, test func(*testing.T, *account)) {
	t.Helper()
	loaded()
	synctest.Test(t, func(t *testing.T) {
		a := &account{Sandbox: must(sandbox.New(options)), isOnTestClock: true}
		a.Client = a.anotherMachine(nil)
		test(t, a)
	})
}

// anotherMachine returns a client that shares nothing with the others. Given a source, its calls take seeded times.
func (a *account) anotherMachine(random *rand.Rand) *fleet.Client {
	cfg := a.Config()
	if random != nil {
		cfg.HTTPClient = testenv.SlowLine(cfg.HTTPClient, random.Uint64())
	}
	cfg = live.WithRetries(cfg)
	client := live.New(cfg, loaded(), all.New(cfg))
	return fleet.New(client, launchtemplate.Register(client, cfg))
}

func TestAFleetIsRolledInFewCallsAndIsNeverThrottled(t *testing.T) {
	const templates = 100
	for _, parallel := range []int{fleet.DefaultParallel, templates} {
		onTestClock(t, sandbox.Options{Duration: operationTime, Bucket: 100, Refill: 20, Latency: 10 * time.Millisecond}, func(t *testing.T, a *account) {
			t.Helper()
			a.addApps(templates)
			time.Sleep(time.Minute) // Setting up has drawn on the buckets.
			a.Parallel = parallel
			started := time.Now()
			report, err := a.run(t.Context(), onOldImage, roll(follow))
			byAction := map[string]int{}
			for _, call := range a.Calls() {
				byAction[call.Operation+" "+call.ErrorCode]++
			}
			t.Logf("%d at a time: %s on the test's clock, and %d calls: %v", parallel, time.Since(started), a.Count("", ""), byAction)
			wasThrottled := slices.ContainsFunc(a.Calls(), func(call sandbox.Call) bool { return call.ErrorCode != "" })
			if err != nil || report.Count(fleet.StatusDone) != templates || wasThrottled || a.Count("", "") > 12*templates {
				t.Errorf("%d at a time: %v", parallel, err)
			}
			failed := must(cloudcontrol.NewFromConfig(a.Config()).ListResourceRequests(t.Context(), &cloudcontrol.ListResourceRequestsInput{
				ResourceRequestStatusFilter: &types.ResourceRequestStatusFilter{OperationStatuses: []types.OperationStatus{types.OperationStatusFailed}},
			}))
			if n := len(failed.ResourceRequestStatusSummaries); n > 0 {
				t.Errorf("%d at a time: at least %d handlers were throttled", parallel, n)
			}
		})
	}
}

func TestTwoRunsThatTagAnUntaggedQueueLoseNoTag(t *testing.T) {
	for seed := range uint64(*fleets) {
		onTestClock(t, sandbox.Options{Duration: operationTime}, func(t *testing.T, a *account) {
			t.Helper()
			random := rand.New(rand.NewPCG(seed, 2))
			queue := fleet.Selection{Type: queueType, Identifiers: []string{must(a.Put(queueType, `{"QueueName": "q", "QueueUrl": "https://queue/q"}`))}}
			var running sync.WaitGroup
			for _, key := range []string{"first", "second"} {
				machine, lateBy := &account{Client: a.anotherMachine(random)}, time.Duration(random.IntN(1500))*time.Millisecond
				running.Go(func() {
					time.Sleep(lateBy)
					if _, err := machine.run(t.Context(), queue, fleet.Change{Request: set("Tags."+key, "x")}); err != nil {
						t.Errorf("seed %d: %v", seed, err)
					}
				})
			}
			running.Wait()
			if model := must(a.Model(queueType, queue.Identifiers[0])); !strings.Contains(model, "first") || !strings.Contains(model, "second") {
				t.Errorf("seed %d: %s", seed, model)
			}
		})
	}
}

// rival is one of several users who change the same templates, each time from a machine that remembers nothing.
type rival struct {
	name string
	// run does the job once, unattended. isDone says whether a version's data has what the job is to give it.
	run    func(ctx context.Context, machine *account) (*fleet.Report, error)
	isDone func(data string) bool
}

func newRivals(ctx context.Context, a *account, random *rand.Rand) []rival {
	options := launchtemplate.Options{Follow: true, SetDefault: true}
	byCommand := func(selection fleet.Selection, change fleet.Change) func(context.Context, *account) (*fleet.Report, error) {
		change.Unattended = true
		return func(ctx context.Context, machine *account) (*fleet.Report, error) {
			return machine.run(ctx, selection, change)
		}
	}
	badRollout := a.save(ctx, onOldImage, roll(options))
	must(a.applySaved(ctx, badRollout))
	rollback := rival{"the rollback", byCommand(onNewImage, rollBack(options)), func(data string) bool { return !strings.Contains(data, newImage) }}
	if random.IntN(2) == 0 {
		rollback.run = func(ctx context.Context, machine *account) (*fleet.Report, error) {
			plan, err := machine.Load(ctx, badRollout)
			if err == nil {
				plan, err = machine.Revert(ctx, plan, fleet.Change{Unattended: true})
			}
			if err != nil {
				return nil, err
			}
			return machine.Apply(ctx, plan, nil)
		}
	}
	has := func(text string) func(string) bool {
		return func(data string) bool { return strings.Contains(data, text) }
	}
	return []rival{
		rollback,
		{"the fleet", byCommand(where(sandbox.TemplateType, tokensPath+"!=required"), fleet.Change{Request: set(tokensPath, "required"), Rollout: options}), has("required")},
		{"the rollout", byCommand(named("app-0"), fleet.Change{Request: set("LaunchTemplateData.InstanceType", "m7i.large"), Rollout: options}), has("m7i.large")},
	}
}

// TestRolloutsRollbacksAndFleetsRacing has three users work on the same templates at once, under faults, and run their commands again
// after a failure. Whoever is told of a success must have had one: each group has their change, or the run named it as left behind.
func TestRolloutsRollbacksAndFleetsRacing(t *testing.T) {
	successes, failures := 0, 0
	for seed := range uint64(*fleets) {
		random := rand.New(rand.NewPCG(seed, 3))
		onTestClock(t, sandbox.Options{Duration: operationTime, RefuseReferenceChanges: random.IntN(8) == 0}, func(t *testing.T, a *account) {
			t.Helper()
			templates := []string{"app-0", "app-1", "app-2"}
			for _, name := range templates {
				a.addAppWithAliases(name)
			}
			rivals := newRivals(t.Context(), a, random)
			rates := map[sandbox.Fault]float64{}
			for _, fault := range []sandbox.Fault{
				sandbox.Throttle, sandbox.LostReply, sandbox.PartialFailure, sandbox.HandlerThrottled, sandbox.HandlerConflict, sandbox.TokenConflict, sandbox.ExpiredCredentials,
			} {
				rates[fault] = []float64{0, 0, 0.02, 0.05}[random.IntN(4)]
			}
			a.SetFaults(seed, rates)
			reports, errs := make([]*fleet.Report, len(rivals)), make([]error, len(rivals))
			var running sync.WaitGroup
			for i, r := range rivals {
				own := rand.New(rand.NewPCG(random.Uint64(), 0))
				running.Go(func() {
					errs[i] = errors.New("not run")
					for attempt := 0; attempt < 4 && errs[i] != nil; attempt++ {
						time.Sleep(time.Duration(own.IntN(5000)) * time.Millisecond)
						reports[i], errs[i] = r.run(t.Context(), &account{Client: a.anotherMachine(own)})
					}
				})
			}
			running.Wait()
			a.settle()
			for i, r := range rivals {
				if errs[i] != nil {
					failures++
					continue
				}
				successes++
				if err := a.checkJobDone(r, reports[i], templates[:map[bool]int{true: 1, false: 3}[r.name == "the rollout"]]); err != nil {
					t.Errorf("seed %d: %s succeeded as %q, but %v", seed, r.name, statuses(reports[i]), err)
				}
			}
		})
	}
	if t.Logf("%d races, in which %d jobs succeeded and %d were still refused after four runs", *fleets, successes, failures); successes < failures {
		t.Error("most jobs never succeed")
	}
}

func (a *account) checkJobDone(r rival, report *fleet.Report, templates []string) error {
	for _, name := range templates {
		for _, group := range []string{name, name + "-latest", name + "-default"} {
			if data := a.launches(group)[0]; !r.isDone(data) && !slices.Contains(report.Behind(), group) {
				var history []string
				for _, version := range must(a.Template(name)).Versions {
					history = append(history, version.Description)
				}
				return fmt.Errorf("group %s, on %s with the default at %d, launches %s; the versions are %q", group, a.numbers(group), must(a.Template(name)).Default, data, history)
			}
		}
	}
	return nil
}
