package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/live"
)

// bulkFrom is the number of resources from which a listing never takes more calls than single reads.
// A region holds at most 5,000 launch templates, which takes 50 calls, and a single read takes two.
const bulkFrom = 25

// run is one call of Check. It makes each shared read once, even one that fails.
type run struct {
	*Checker
	// reader is the checker's client, listing each type at most once.
	reader  *live.Client
	tasks   []task
	schemas map[typeVersion]func() (*ccpatch.Schema, error)
	account func() (string, error)
	// listings holds, for each type with many resources, all of them by identifier and by name.
	listings map[string]func() map[string]*live.State
	// slots has an item for each read in progress.
	slots chan struct{}
}

// task is one resource, with the places of the resources in its file.
type task struct {
	*dialect.Resource
	neighbours []dialect.Place
}

type typeVersion struct{ name, version string }

// batch names the shared reads that a resource needs. Its zero value needs none.
type batch struct {
	typeVersion
	needsAccount bool
}

type finishedTask struct {
	index  int
	result Result
}

// Check returns a result for each resource, in order. If the context ends, those that were not done are Unfinished.
func (c *Checker) Check(ctx context.Context, states ...*dialect.State) []Result {
	r, batches := c.newRun(ctx, states)
	finished := make(chan finishedTask, len(r.tasks))
	var workers sync.WaitGroup
	defer workers.Wait()
	for shared, indexes := range batches {
		workers.Go(func() {
			// A resource takes no slot until its shared reads are in, so that a slow one holds back no other batch.
			r.readShared(shared)
			for _, i := range indexes {
				r.slots <- struct{}{}
				workers.Go(func() {
					finished <- finishedTask{i, r.result(ctx, r.tasks[i])}
					<-r.slots
				})
			}
		})
	}
	return r.collect(finished)
}

func (c *Checker) newRun(ctx context.Context, states []*dialect.State) (*run, map[batch][]int) {
	r := &run{
		Checker: c, reader: c.Client.SharingListings(), slots: make(chan struct{}, max(c.Concurrency, 1)),
		schemas: map[typeVersion]func() (*ccpatch.Schema, error){}, listings: map[string]func() map[string]*live.State{},
	}
	r.account = sync.OnceValues(func() (string, error) { return c.readAccount(ctx) })
	batches, counts := map[batch][]int{}, map[string]int{}
	for _, state := range states {
		for i := range state.Resources {
			resource := &state.Resources[i]
			var shared batch
			if resource.Err == nil && !c.isOtherRegion(resource.Place) {
				shared = batch{typeVersion{resource.Type, resource.TypeVersionID}, resource.Place.Account != ""}
				counts[resource.Type]++
			}
			batches[shared] = append(batches[shared], len(r.tasks))
			r.tasks = append(r.tasks, task{resource, state.Places})
		}
	}
	for shared := range batches {
		r.schemas[shared.typeVersion] = sync.OnceValues(func() (*ccpatch.Schema, error) { return c.Client.Schemas.Schema(ctx, shared.name, shared.version) })
		if counts[shared.name] >= bulkFrom {
			r.listings[shared.name] = sync.OnceValue(func() map[string]*live.State { return c.readInBulk(ctx, shared.name) })
		}
	}
	return r, batches
}

// readShared waits for a batch's shared reads. Each resource reports their errors for itself.
func (r *run) readShared(shared batch) {
	if shared.needsAccount {
		_, _ = r.account()
	}
	if shared.name == "" {
		return
	}
	r.slots <- struct{}{}
	defer func() { <-r.slots }()
	_, _ = r.schemas[shared.typeVersion]()
	if listing := r.listings[shared.name]; listing != nil {
		listing()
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

func (c *Checker) readAccount(ctx context.Context) (string, error) {
	identity, err := sts.NewFromConfig(c.config).GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return "", fmt.Errorf("finding the account of the credentials (sts:GetCallerIdentity): %w", err)
	}
	if aws.ToString(identity.Account) == "" {
		return "", errors.New("the reply to sts:GetCallerIdentity names no account")
	}
	return *identity.Account, nil
}

// readInBulk returns every resource of a type by identifier and by name, or none if the type cannot be read so.
func (c *Checker) readInBulk(ctx context.Context, typeName string) map[string]*live.State {
	// If the listing fails, the single reads either work or report the cause.
	all, _ := c.Client.ReadAll(ctx, typeName)
	states := make(map[string]*live.State, 2*len(all))
	for _, state := range all {
		states[state.Name] = state
	}
	for _, state := range all {
		states[state.Identifier] = state
	}
	return states
}

// read returns a resource's state. For one that does not exist, its error wraps [live.ErrNoResource].
func (r *run) read(ctx context.Context, declared *dialect.Resource) (*live.State, error) {
	// A listing may trail, so a resource that it lacks is asked for by itself.
	if listing := r.listings[declared.Type]; listing != nil && listing()[declared.Identifier] != nil {
		state := *listing()[declared.Identifier]
		return &state, nil
	}
	return r.reader.Read(ctx, live.Resource{Type: declared.Type, Identifier: declared.Identifier, TypeVersionID: declared.TypeVersionID, RoleArn: r.RoleArn})
}
