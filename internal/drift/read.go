package drift

import (
	"context"
	"errors"
	"fmt"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/live"
)

// bulkFrom is the number of templates from which a listing never takes more calls than single reads.
// A region holds at most 5,000, which takes 50 calls, and a single read takes two.
const bulkFrom = 25

// readInBulk returns every template by id and by name, or nil if single reads are better.
func (r *run) readInBulk(ctx context.Context, declared int) map[string]*ec2.Snapshot {
	load := r.schemas[typeVersion{name: ec2.LaunchTemplateType}]
	if declared < bulkFrom || load == nil {
		return nil
	}
	s, err := load()
	if err != nil {
		return nil
	}
	// If the listing fails, the single reads either work or report the cause.
	all, _ := r.templates.All(ctx, s)
	snapshots := make(map[string]*ec2.Snapshot, 2*len(all))
	for i := range all {
		snapshots[all[i].Name] = &all[i]
	}
	for i := range all {
		snapshots[all[i].ID] = &all[i]
	}
	return snapshots
}

// read returns a resource's state. For one that does not exist, its error wraps [live.ErrNoResource].
func (r *run) read(ctx context.Context, s *ccpatch.Schema, declared *dialect.Resource) (*live.State, error) {
	resource := live.Resource{Type: declared.Type, Identifier: declared.Identifier, TypeVersionID: declared.TypeVersionID, RoleArn: r.RoleArn}
	if resource.Type != ec2.LaunchTemplateType {
		return r.client.Read(ctx, resource)
	}
	// EC2's answer holds all that GetResource would return, and the tags too.
	snapshot := r.snapshots()[resource.Identifier]
	// A listing may trail, so a template that it lacks is asked for by itself.
	if snapshot == nil {
		template, err := r.templates.Describe(ctx, resource.Identifier)
		if errors.Is(err, ec2.ErrNotFound) {
			return nil, fmt.Errorf("%s %w", resource, live.ErrNoResource)
		}
		snapshot = &ec2.Snapshot{Template: template, Hydration: template.Hydration(), Err: err}
	}
	resource.Identifier = snapshot.ID
	return &live.State{Resource: resource, Schema: s, Live: snapshot.Live(), Hydration: snapshot.Hydration}, snapshot.Err
}
