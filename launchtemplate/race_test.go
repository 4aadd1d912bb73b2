package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/sandbox"
)

type loadedSchemas = testenv.Loaded[ccpatch.Schema]

// racer is one of two users who change the same template from different machines.
type racer struct {
	client *Client
	// setting is text that its change puts into the data, and tag the key of the tag that it sets. Either may be empty.
	setting, tag string
	request      ccpatch.Request
	options      Options
	planned      *live.Planned
	err          error
}

func (r *racer) run(ctx context.Context) {
	r.planned, r.err = r.client.With(r.options).Plan(ctx, live.Resource{Type: TemplateType, Identifier: "web"}, r.request)
	if r.err == nil {
		_, r.err = r.client.live.Apply(ctx, r.planned)
	}
}

// TestTwoRolloutsRacing starts two rollouts at about the same time. Whichever reports
// a success must have had one, and running each again must bring both changes to every group.
func TestTwoRolloutsRacing(t *testing.T) {
	loaded := loadedSchemas{}
	for _, name := range []string{TemplateType, GroupType} {
		loaded[name] = must(schemas.Schema(t.Context(), name, ""))
	}
	var bySuccesses [3]atomic.Int64
	const shards = 4
	t.Run("seeds", func(t *testing.T) {
		for shard := range uint64(shards) {
			t.Run(fmt.Sprint(shard), func(t *testing.T) {
				t.Parallel()
				for seed := shard; seed < uint64(*rollouts); seed += shards {
					var successes int
					var err error
					synctest.Test(t, func(t *testing.T) {
						successes, err = race(t.Context(), seed, loaded)
					})
					bySuccesses[successes].Add(1)
					if err != nil {
						t.Errorf("seed %d: %v", seed, err)
					}
				}
			})
		}
	})
	t.Logf("%d races: both runs succeeded in %d, one in %d, neither in %d", *rollouts, bySuccesses[2].Load(), bySuccesses[1].Load(), bySuccesses[0].Load())
	if bySuccesses[2].Load() == 0 || bySuccesses[1].Load() == 0 {
		t.Error("the runs did not overlap in both ways")
	}
}

func newRacer(a *account, random *rand.Rand, loaded loadedSchemas, path, value, tag string) *racer {
	cfg := a.Config()
	cfg.HTTPClient = testenv.SlowLine(cfg.HTTPClient, random.Uint64())
	r := &racer{client: Register(live.New(cfg, loaded, ec2.New(cfg)), cfg)}
	var assignments []string
	kind := random.IntN(4)
	if kind != 0 {
		r.setting, r.options, assignments = value, Options{Follow: true, SetDefault: true}, []string{path + "=" + value}
	}
	if kind <= 1 {
		r.tag, assignments = tag, append(assignments, "TagSpecifications.0.Tags."+tag+"=raced")
	}
	r.request = set(assignments...)
	return r
}

func race(ctx context.Context, seed uint64, loaded loadedSchemas) (successes int, _ error) {
	random := rand.New(rand.NewPCG(seed, 1))
	a := newAccount(sandbox.Options{
		Duration: time.Second, TemplateTags: sandbox.TagHandling(random.IntN(3)),
		RefuseReadOnlyTest: random.IntN(2) == 0, RefuseReferenceChanges: random.IntN(4) == 0,
	})
	a.SetFaults(seed, map[sandbox.Fault]float64{sandbox.Throttle: []float64{0, 0.1}[random.IntN(2)]})
	racers := []*racer{
		newRacer(a, random, loaded, "LaunchTemplateData.InstanceType", "m7i.large", "team"),
		newRacer(a, random, loaded, "LaunchTemplateData.ImageId", "ami-0fedcba9876543210", "cost"),
	}
	var running sync.WaitGroup
	for i, r := range racers {
		lateBy := time.Duration(i*random.IntN(5000)) * time.Millisecond
		running.Go(func() {
			time.Sleep(lateBy)
			r.run(ctx)
		})
	}
	running.Wait()
	time.Sleep(time.Minute)
	a.SetFaults(0, nil)
	succeeded := slices.DeleteFunc(slices.Clone(racers), func(r *racer) bool { return r.err != nil })
	if err := a.checkChangesReached(succeeded, true); err != nil {
		return len(succeeded), fmt.Errorf("after the race (%v; %v): %w", racers[0].err, racers[1].err, err) //nolint:errorlint // The runs' errors are only context.
	}
	for _, r := range slices.Concat(racers, racers) {
		r.run(ctx)
		// The user does as the findings say, and names the groups that following does not reach.
		if r.planned != nil && strings.Contains(finding(r.planned, codes.NoGroupReached)+finding(r.planned, codes.StaysBehind), "web-mixed") {
			r.options.Groups = []string{"web", "web-mixed"}
			r.run(ctx)
		}
	}
	if err := errors.Join(racers[0].err, racers[1].err, a.checkChangesReached(racers, false)); err != nil {
		return len(succeeded), fmt.Errorf("after the reruns: %w", err)
	}
	return len(succeeded), nil
}

// checkChangesReached checks that the latest version, the default and each group that follows have every racer's change.
// A run that finds another halfway leaves the groups that that has yet to move. If allowed, its plan must then name them.
func (a *account) checkChangesReached(racers []*racer, mayLeaveGroups bool) error {
	template := must(a.Template("web"))
	versions := slices.Concat(strings.Fields(a.versions())[:3], []string{fmt.Sprint(template.Default), fmt.Sprint(len(template.Versions))})
	for _, r := range racers {
		isLost := r.tag != "" && template.Tags[r.tag] != "raced"
		if isLost || template.Tags["env"] != "production" {
			return fmt.Errorf("a tag is lost: %v", template.Tags)
		}
		for i, holder := range []string{"web", "web-mixed", "web-mixed", "the default", "the latest"} {
			isNamed := mayLeaveGroups && slices.Contains(r.planned.Behind, holder)
			if !isNamed && !strings.Contains(template.Versions[must(strconv.Atoi(versions[i]))-1].Data, r.setting) {
				return fmt.Errorf("%s lacks %s; the groups, the default and the latest are %v", holder, r.setting, versions)
			}
		}
	}
	return nil
}
