package launchtemplate

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/sandbox"
)

var rollouts = flag.Int("rollouts", 60, "how many seeded rollouts to run under faults")

// sentinel is a secret: "SENTINEL" in base64, as user data is written.
const sentinel = "U0VOVElORUw="

// TestRolloutsUnderFaults runs a rollout, and reruns it until it succeeds, while the account
// misbehaves. Each seed also picks one reading of what is unknown about AWS.
func TestRolloutsUnderFaults(t *testing.T) {
	var failures atomic.Int64
	var running errgroup.Group
	running.SetLimit(16)
	for seed := range uint64(*rollouts) {
		running.Go(func() error {
			failed, err := rollOutUnderFaults(t, seed)
			if failures.Add(int64(failed)); err != nil {
				t.Errorf("seed %d: %v", seed, err)
			}
			return nil
		})
	}
	_ = running.Wait()
	if t.Logf("%d rollouts, with %d runs that ended in an error", *rollouts, failures.Load()); failures.Load() == 0 {
		t.Error("no fault ever stopped a run")
	}
}

func rollOutUnderFaults(t *testing.T, seed uint64) (failures int, _ error) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	a := newAccount(sandbox.Options{
		TemplateTags: sandbox.TagHandling(random.IntN(3)), RefuseReadOnlyTest: random.IntN(2) == 0, RefuseReferenceChanges: random.IntN(4) == 0,
	})
	rates := map[sandbox.Fault]float64{}
	for _, fault := range sandbox.AllFaults() {
		rates[fault] = []float64{0, 0.02, 0.1, 0.3}[random.IntN(4)]
	}
	a.SetFaults(seed, rates)
	request := set("LaunchTemplateData.InstanceType=m7i.large", "LaunchTemplateData.UserData="+sentinel, "TagSpecifications.0.Tags.team=core")
	// The account calms down after some runs, from which point one must succeed.
	const faultyRuns = 3
	options := Options{Follow: true, SetDefault: true}
	for ; ; failures++ {
		if failures == faultyRuns {
			a.SetFaults(0, nil)
		}
		rollout, err := a.plan(t.Context(), "web", request, options)
		// If someone made a version before the first plan, the groups are further back, and have to be named.
		if rollout != nil && strings.Contains(finding(rollout, codes.NoGroupReached)+finding(rollout, codes.StaysBehind), "web (version 3)") {
			options.Groups = []string{"web", "web-mixed"}
			rollout, err = a.plan(t.Context(), "web", request, options)
		}
		if err == nil {
			err = a.run(t.Context(), rollout)
		}
		if text := fmt.Sprint(err, a.said, rollout); strings.Contains(text, sentinel) {
			return failures, fmt.Errorf("the secret shows: %s", text)
		}
		if unsafe := a.checkSafety(); unsafe != nil {
			return failures, fmt.Errorf("run %d (%v): %w", failures+1, err, unsafe) //nolint:errorlint // The run's error is only context.
		}
		switch {
		case err == nil:
			return failures, a.checkConverged()
		case failures == faultyRuns:
			return failures, fmt.Errorf("no convergence: %w", err)
		}
	}
}

func (a *account) ourVersions() []sandbox.Version {
	return slices.DeleteFunc(must(a.Template("web")).Versions, func(v sandbox.Version) bool { return v.Number <= 3 || v.Foreign })
}

// checkSafety checks what must hold after any run, however it ended.
func (a *account) checkSafety() error {
	template, ours := must(a.Template("web")), a.ourVersions()
	if len(ours) > 1 {
		return fmt.Errorf("%d versions for one change", len(ours))
	}
	allowed := []string{"1", "3", Latest, Default}
	for _, version := range ours {
		allowed = append(allowed, strconv.FormatInt(version.Number, 10))
		want := must(document.ParseString(template.Versions[2].Data)).With("InstanceType", document.NewString("m7i.large")).With("UserData", document.NewString(sentinel))
		// KeyName is what the concurrent writer sets.
		if got := must(document.ParseString(version.Data)).With("KeyName", document.Value{}); !document.Equal(got, want) || !strings.Contains(version.Description, "InstanceType=m7i.large") {
			return fmt.Errorf("version %d lost a value: %s", version.Number, version.Data)
		}
	}
	for _, version := range strings.Fields(a.versions()) {
		if !slices.Contains(allowed, version) {
			return fmt.Errorf("a group is on a version that is not ours: %s", a.versions())
		}
	}
	if template.Tags["env"] != "production" {
		return fmt.Errorf("a tag is lost: %v", template.Tags)
	}
	return nil
}

// checkConverged checks the account after a run that reported a success.
func (a *account) checkConverged() error {
	template, ours := must(a.Template("web")), a.ourVersions()
	if len(ours) != 1 || template.Default != ours[0].Number || a.versions() != following(template.Default) ||
		!maps.Equal(template.Tags, map[string]string{"env": "production", "team": "core"}) {
		return fmt.Errorf("a success that did not happen: %d versions of ours, default %d, groups %s, tags %v", len(ours), template.Default, a.versions(), template.Tags)
	}
	return nil
}
