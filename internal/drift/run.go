package drift

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// bulkFrom is the number of resources from which a listing never takes more calls than single reads.
// A region holds at most 5,000 launch templates, which takes 50 calls, and a single read takes two.
const bulkFrom = 25

// run is one call of Check. It makes each shared read once, even one that fails.
type run struct {
	*Checker
	tasks []task
	// clients are by region, and list each type at most once.
	clients  pace.Memo[string, *live.Client]
	schemas  pace.Memo[kind, *ccpatch.Schema]
	accounts pace.Memo[struct{}, string]
	// counts says how many resources of each kind there are.
	counts map[kind]int
	// listings holds, for each kind with many resources, all of them by identifier and by name.
	listings pace.Memo[kind, map[string]*live.State]
	// slots has an item for each read in progress.
	slots chan struct{}
}

// task is one resource, with the places of the resources in its file.
type task struct {
	*dialect.Resource
	neighbours []dialect.Place
	// regions are where to look for it, in order. There is at least one.
	regions []string
	// hasTwin says that its tool records another resource with the same identifier, and that nothing tells their accounts apart.
	hasTwin bool
}

// kind is a type in a region.
type kind struct{ region, name, version string }

func (t task) kind() kind { return kind{t.regions[0], t.Type, t.TypeVersionID} }

// batch names the shared reads that a resource needs. Its zero value needs none.
type batch struct {
	kind
	needsAccount bool
}

type finishedTask struct {
	index  int
	result Result
}

// Check returns a result for each resource, in order. If the context ends, those that were not done are Unfinished.
func (c *Checker) Check(ctx context.Context, states ...*dialect.State) []Result {
	r, batches := c.newRun(states)
	finished := make(chan finishedTask, len(r.tasks))
	var workers sync.WaitGroup
	defer workers.Wait()
	for shared, indexes := range batches {
		workers.Go(func() {
			// A resource takes no slot until its shared reads are in, so that a slow one holds back no other batch.
			r.readShared(ctx, shared)
			for _, i := range indexes {
				r.slots <- struct{}{}
				workers.Go(func() {
					finished <- finishedTask{i, r.result(c.Paced(ctx, shared.region), r.tasks[i])}
					<-r.slots
				})
			}
		})
	}
	return r.collect(finished)
}

func (c *Checker) newRun(states []*dialect.State) (*run, map[batch][]int) {
	r := &run{Checker: c, slots: make(chan struct{}, max(c.Concurrency, 1)), counts: map[kind]int{}}
	batches := map[batch][]int{}
	for _, state := range states {
		searchOrder, records := c.searchOrder(state), countRecords(state)
		for i := range state.Resources {
			t := task{&state.Resources[i], state.Places, searchOrder, records[recordOf(&state.Resources[i])] > 1}
			if t.Place.Region != "" {
				t.regions = []string{t.Place.Region}
			}
			var shared batch
			if t.Err == nil {
				shared = batch{t.kind(), t.Place.Account != ""}
				r.counts[t.kind()]++
			}
			batches[shared] = append(batches[shared], len(r.tasks))
			r.tasks = append(r.tasks, t)
		}
	}
	return r, batches
}

// readShared waits for a batch's shared reads. Each resource reports their errors for itself.
func (r *run) readShared(ctx context.Context, shared batch) {
	if shared.needsAccount {
		_, _ = r.account(ctx, shared.region)
	}
	if shared.name == "" {
		return
	}
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	if _, err := r.schema(ctx, shared.kind); err == nil {
		r.listing(ctx, shared.kind)
	}
}

// collect gathers the results, and reports progress.
func (r *run) collect(finished <-chan finishedTask) []Result {
	results, done := make([]Result, len(r.tasks)), 0
	var unreported []int
	idle := time.NewTimer(r.Patience)
	defer idle.Stop()
	for done < len(results) {
		select {
		case f := <-finished:
			results[f.index], unreported = f.result, append(unreported, f.index)
			done++
			if r.Progress != nil {
				r.Progress(done, len(results))
			}
			idle.Reset(r.Patience)
		case <-idle.C:
			if r.Stalled != nil {
				r.reportStall(results, unreported)
			}
			unreported = nil
		}
	}
	return results
}

func (r *run) reportStall(results []Result, unreported []int) {
	var ready []*Result
	slices.Sort(unreported)
	for _, i := range unreported {
		ready = append(ready, &results[i])
	}
	var awaited []string
	for i, t := range r.tasks {
		if results[i].Status == "" {
			awaited = append(awaited, cmp.Or(t.Name, t.Identifier))
		}
	}
	r.Stalled(ready, awaited)
}

func (r *run) client(ctx context.Context, region string) (*live.Client, error) {
	return r.clients.Get(ctx, region, func() (*live.Client, error) {
		client, err := r.ClientIn(region)
		if err != nil {
			return nil, err
		}
		return client.SharingListings(), nil
	})
}

func (r *run) schema(ctx context.Context, k kind) (*ccpatch.Schema, error) {
	client, err := r.client(ctx, k.region)
	if err != nil {
		return nil, err
	}
	return r.schemas.Get(ctx, k, func() (*ccpatch.Schema, error) { return client.Schemas.Schema(ctx, k.name, k.version) })
}

// listing returns every resource of a kind by identifier and by name, or none if single reads are better or the type cannot be read so.
func (r *run) listing(ctx context.Context, k kind) map[string]*live.State {
	client, err := r.client(ctx, k.region)
	if err != nil || r.counts[k] < bulkFrom {
		return nil
	}
	// If the listing fails, the single reads either work or report the cause.
	states, _ := r.listings.Get(ctx, k, func() (map[string]*live.State, error) {
		all, err := client.ReadAll(ctx, k.name)
		states := make(map[string]*live.State, 2*len(all))
		for _, state := range all {
			states[state.Name] = state
		}
		for _, state := range all {
			states[state.Identifier] = state
		}
		return states, err
	})
	return states
}

// find reads a resource into the result, from the first of its regions that has it, and returns that region.
// For one that none has, its error wraps [live.ErrNoResource].
func (r *run) find(ctx context.Context, t task, result *Result) (region string, err error) {
	for _, region = range t.regions {
		if result.Client, err = r.client(ctx, region); err != nil {
			break
		}
		// A listing may trail, so a resource that it lacks is asked for by itself.
		if listed := r.listing(ctx, kind{region, t.Type, t.TypeVersionID})[t.Identifier]; listed != nil {
			state := *listed
			result.State = &state
			break
		}
		result.State, err = result.Client.Read(ctx, live.Resource{Type: t.Type, Identifier: t.Identifier, TypeVersionID: t.TypeVersionID, RoleArn: r.RoleArn})
		if !errors.Is(err, live.ErrNoResource) {
			break
		}
	}
	return region, err
}
