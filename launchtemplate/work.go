package launchtemplate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// The kinds of step. A rollout has them in this order. The JSON of their work is part of the saved plan's format.
const (
	StepVersion live.StepKind = "version"
	StepDefault live.StepKind = "default"
	StepGroup   live.StepKind = "group"
	StepRefresh live.StepKind = "refresh"
	StepTags    live.StepKind = "tags"
)

func (h *templateHandler) NewWork(kind live.StepKind) live.Work {
	return map[live.StepKind]live.Work{
		StepVersion: &versionWork{client: h.client, wasSaved: true}, StepDefault: &defaultWork{client: h.client}, StepGroup: &moveWork{client: h.client},
		StepRefresh: &refreshWork{client: h.client}, StepTags: &tagsWork{client: h.client},
	}[kind]
}

// job is what one preparation of a step works with. Its template is the one that was planned.
type job struct {
	*history
	run *live.Run
}

func newJob(client *Client, run *live.Run) *job {
	planned := run.Planned.State
	state := newState(planned.Resource, templateOf(planned), templateOf(planned).Hydration())
	state.Schema = planned.Schema
	// A line of progress may quote a service, which may quote a secret.
	redacting := *run.Client
	if say := redacting.Progress; say != nil {
		redacting.Progress = func(message string) { say(run.Planned.Redact(message)) }
	}
	return &job{newHistory(client.through(&redacting), state), run}
}

// describe reads the template afresh.
func (j *job) describe(ctx context.Context) (ec2.Template, error) {
	state, err := j.run.Read(ctx)
	if err != nil {
		return ec2.Template{}, err
	}
	if !knows(state, ec2.TagsPath) {
		return ec2.Template{}, errEC2Denied
	}
	return templateOf(state), nil
}

// record puts what a step has seen or written into the outcome's state.
func (j *job) record(edit func(template *ec2.Template, latest *ec2.Version)) error {
	template, latest := templateOf(j.run.Outcome.State), latestOf(j.run.Outcome.State)
	edit(&template, &latest)
	state, err := stateAt(j.state.Resource, j.state.Schema, template, latest)
	if err == nil {
		j.run.Outcome.State = state
	}
	return err
}

// hop is the way of a reference, or of the default, from one version to another.
type hop struct {
	From int64 `json:"from"`
	// To is 0 for the version that the plan makes.
	To int64 `json:"to,omitempty"`
	// Base, if set, is the version that To is a change of. The hop may start there too, which gives
	// no more than the plan showed, and a later version that has the same change is as good as To.
	Base int64 `json:"base,omitempty"`
}

// destination returns the version that a hop leads to. It is 0 while that is yet to be made.
func (j *job) destination(to int64) int64 { return cmp.Or(to, j.run.Outcome.Version) }

// hasArrived reports whether something that is at a version needs its hop no more. If it cannot make the hop either, the error wraps live.ErrStale.
func (j *job) hasArrived(ctx context.Context, what string, h hop, now int64) (bool, error) {
	to := j.destination(h.To)
	switch {
	case now == to:
		return true, nil
	case now == h.From || now == h.Base:
		return false, nil
	case h.Base != 0 && to != 0 && now > max(to, h.From):
		for _, number := range []int64{now, h.Base, to} {
			if _, err := j.read(ctx, number); err != nil {
				return false, err
			}
		}
		if j.versions[to].Number != 0 && j.keeps(j.versions[now], j.versions[h.Base], j.versions[to]) {
			return true, nil
		}
	}
	return false, fmt.Errorf("someone else has moved %s to version %d: it %w", what, now, live.ErrStale)
}
