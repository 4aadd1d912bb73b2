package drift

import (
	"context"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/live"
)

// bulkFrom is the number of templates from which a listing never takes more calls than single reads.
// A region holds at most 5,000, which takes 50 calls, and a single read takes two.
const bulkFrom = 25

// readInBulk returns every resource of a type by identifier and by name, or none if the type cannot be read so.
func (r *run) readInBulk(ctx context.Context, typeName string) map[string]*live.State {
	// If the listing fails, the single reads either work or report the cause.
	all, _ := r.client.ReadAll(ctx, typeName)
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
	return r.client.Read(ctx, live.Resource{Type: declared.Type, Identifier: declared.Identifier, TypeVersionID: declared.TypeVersionID, RoleArn: r.RoleArn})
}
