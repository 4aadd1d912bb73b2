package fleet_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/sandbox"
)

var fleets = flag.Int("fleets", 30, "how many seeded fleets to roll under throttling")

// TestFleetsUnderThrottling rolls an image out to several templates, and reruns that until it succeeds, while
// the account throttles and fails and some runs are interrupted. A seed fixes the account, the options and the
// rates of faults. Which call meets which fault also depends on how the goroutines are scheduled.
func TestFleetsUnderThrottling(t *testing.T) {
	var stopped atomic.Int64
	var running errgroup.Group
	running.SetLimit(8)
	for seed := range uint64(*fleets) {
		running.Go(func() error {
			f := newSeededFleet(seed)
			if err := f.rollUntilDone(t.Context(), &stopped); err != nil {
				t.Errorf("seed %d (%+v): %v", seed, f.change.Rollout, err)
			}
			return nil
		})
	}
	_ = running.Wait()
	t.Logf("%d fleets of %d templates, with %d runs that stopped while they were applying", *fleets, fleetSize, stopped.Load())
	if stopped.Load() == 0 {
		t.Error("no fault ever stopped a run")
	}
}

const fleetSize = 6

type seededFleet struct {
	*account
	random *rand.Rand
	change fleet.Change
	// selected has the names of the selected templates, each of which has a group of the same name.
	selected []string
}

func newSeededFleet(seed uint64) *seededFleet {
	random := rand.New(rand.NewPCG(seed, 0))
	f := &seededFleet{
		account: newAccount(sandbox.Options{RefuseReferenceChanges: random.IntN(4) == 0}), random: random,
		change: roll(launchtemplate.Options{Follow: true, SetDefault: true, Refresh: random.IntN(2) == 0}),
	}
	f.change.Canaries, f.Parallel = random.IntN(3), 1+random.IntN(fleetSize)
	for i := range fleetSize {
		name := fmt.Sprint("app-", i)
		f.addTemplate(name, oldImage)
		f.addGroup(name, name+":"+[]string{"1", "1", launchtemplate.Latest, launchtemplate.Default}[random.IntN(4)])
		f.selected = append(f.selected, name)
	}
	f.addGroup("shared", "app-0:1", "app-1:1")
	f.addTemplate("bystander", otherImage)
	f.addGroup("bystander", "bystander:1")
	return f
}

func (f *seededFleet) rollUntilDone(ctx context.Context, stopped *atomic.Int64) error {
	// The SDK's retries here are three, so at these rates throttling fails some calls for good.
	rates := map[sandbox.Fault]float64{sandbox.Throttle: []float64{0.1, 0.2, 0.3}[f.random.IntN(3)]}
	for _, fault := range []sandbox.Fault{sandbox.ServerError, sandbox.LostReply, sandbox.EmptyPage, sandbox.StaleRead, sandbox.ConcurrentOperation, sandbox.PartialFailure} {
		rates[fault] = []float64{0, 0.02, 0.1}[f.random.IntN(3)]
	}
	// The account calms down after some runs, and then one must succeed.
	const faultyRuns = 4
	for run := 0; run <= faultyRuns; run++ {
		report, err := f.runOnce(ctx, rates, run < faultyRuns)
		if unsafe := f.checkSafety(report, err); unsafe != nil {
			return fmt.Errorf("run %d, which ended with %v: %w", run+1, err, unsafe) //nolint:errorlint // The run's error is only context.
		}
		switch {
		case err == nil:
			return f.checkFinished(ctx)
		case run == faultyRuns:
			return fmt.Errorf("a run without faults failed: %w", err)
		case report != nil:
			stopped.Add(1)
		}
	}
	return nil
}

func (f *seededFleet) runOnce(ctx context.Context, rates map[sandbox.Fault]float64, isFaulty bool) (*fleet.Report, error) {
	ctx, interrupt := context.WithCancel(ctx)
	defer interrupt()
	if isFaulty {
		var calls atomic.Int64
		interruptAt := f.random.Int64N(600)
		f.SetFaults(f.random.Uint64(), rates)
		f.SetHook(func(sandbox.Call) sandbox.Fault {
			if calls.Add(1) == interruptAt {
				interrupt()
			}
			return sandbox.NoFault
		})
		defer f.SetHook(nil)
		defer f.SetFaults(0, nil)
	}
	return f.run(ctx, onOldImage, f.change)
}

// checkSafety checks what must hold after any run, however it ended.
func (f *seededFleet) checkSafety(report *fleet.Report, err error) error {
	if strings.Contains(fmt.Sprint(err), sentinel) {
		return errors.New("the secret shows")
	}
	if len(must(f.Template("bystander")).Versions) != 1 {
		return errors.New("a template that was not selected has changed")
	}
	for _, name := range f.selected {
		template := must(f.Template(name))
		wanted := strings.Replace(template.Versions[0].Data, oldImage, newImage, 1)
		latest := template.Versions[len(template.Versions)-1]
		lostAValue := latest.Number == 2 && latest.Data != wanted
		if len(template.Versions) > 2 || lostAValue || template.Tags["env"] != "prod" {
			return fmt.Errorf("%s has %d versions, the last with %s, and the tags %v", name, len(template.Versions), latest.Data, template.Tags)
		}
	}
	if report == nil {
		return nil
	}
	canaryFellShort := slices.ContainsFunc(report.Results, func(r fleet.Result) bool { return r.Canary && r.Status != fleet.StatusDone })
	for _, result := range report.Results {
		if canaryFellShort && !result.Canary && result.Outcome != nil {
			return fmt.Errorf("%s started although a canary was not done: %s", result.Name, statuses(report))
		}
		if result.Status == fleet.StatusDone && f.images(result.Name)[0] != newImage {
			return fmt.Errorf("%s is reported as done, and its group is on the old image", result.Name)
		}
	}
	return nil
}

// checkFinished checks the account after a run that reported success.
func (f *seededFleet) checkFinished(ctx context.Context) error {
	names := []string{"shared"}
	for _, name := range f.selected {
		names = append(names, name)
		if must(f.Template(name)).Default != 2 {
			return fmt.Errorf("the default of %s did not move", name)
		}
	}
	for _, group := range names {
		if slices.Contains(f.images(group), oldImage) {
			return fmt.Errorf("group %s is stranded on %s", group, f.images(group))
		}
		refreshes := must(autoscaling.NewFromConfig(f.Config()).DescribeInstanceRefreshes(ctx, &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: &group})).InstanceRefreshes
		isRefreshed := len(refreshes) > 0 && refreshes[0].Status == types.InstanceRefreshStatusSuccessful
		if isRefreshed != f.change.Rollout.Refresh {
			return fmt.Errorf("group %s has had %d refreshes, and refreshed is %t", group, len(refreshes), isRefreshed)
		}
	}
	return nil
}
