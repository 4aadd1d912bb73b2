package launchtemplate

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/live"
)

// moveWork changes the version numbers in a group or a node group. It touches no reference that the plan did not name.
type moveWork struct {
	client *Client
	Kind   Kind   `json:"kind"`
	Name   string `json:"name"`
	// Places holds each reference's hop, under its JSON Pointer.
	Places map[string]hop `json:"places"`
}

func (r *rollout) addMove(work *moveWork) {
	var from, to []string
	for _, place := range slices.Sorted(maps.Keys(work.Places)) {
		from, to = append(from, fmt.Sprint(work.Places[place].From)), append(to, versionName(work.Places[place].To))
	}
	what := "group " + work.Name
	if work.Kind == KindNodeGroup {
		what = "node group " + work.Name + ", which replaces its nodes,"
	}
	r.add(StepGroup, work.Name, work, fmt.Sprintf("move %s from version %s to %s", what, strings.Join(slices.Compact(from), " and "), strings.Join(slices.Compact(to), " and ")))
	r.steps[len(r.steps)-1].ReplacesNodes = work.Kind == KindNodeGroup
}

func (w *moveWork) Prepare(ctx context.Context, run *live.Run) (live.Write, error) {
	j := newJob(w.client, run)
	state, err := run.Client.Read(ctx, live.Resource{Type: typeOf(w.Kind), Identifier: w.Name, RoleArn: j.state.RoleArn})
	if err != nil {
		return nil, err
	}
	request, specs := ccpatch.Request{Live: state.Live}, specsIn(model(state.Live))
	for _, place := range slices.Sorted(maps.Keys(w.Places)) {
		i := slices.IndexFunc(specs, func(s placedSpec) bool { return s.path.String() == place && s.names(j.template) && s.number() != 0 })
		if i < 0 {
			return nil, fmt.Errorf("group %s no longer has a version number of launch template %s at %s: it %w", w.Name, j.template.Name, place, live.ErrStale)
		}
		hasArrived, err := j.hasArrived(ctx, "group "+w.Name, w.Places[place], specs[i].number())
		if err != nil {
			return nil, err
		}
		if !hasArrived {
			request.Edits = append(request.Edits, ccpatch.Edit{Path: place + "/Version", Value: strconv.FormatInt(j.destination(w.Places[place].To), 10)})
		}
	}
	if len(request.Edits) == 0 {
		return nil, nil
	}
	return func(ctx context.Context) error {
		plan, err := ccpatch.PlanUpdate(state.Schema, request)
		if err == nil {
			// The handler reads the version of each reference that changes.
			err = awscall.ReserveForHandler(ctx, "EC2:DescribeLaunchTemplateVersions", len(request.Edits))
		}
		if err != nil {
			return err
		}
		return run.Update(ctx, state, plan, procedureFor(plan))
	}, nil
}
