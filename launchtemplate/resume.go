package launchtemplate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/store"
)

const (
	// journalFormat is the version of the journal's layout.
	journalFormat = "rollouts-v1"
	journalMaxAge = 7 * 24 * time.Hour
)

// journal is what an unfinished rollout leaves for its rerun. It holds no value of the template.
type journal struct {
	// Origins are the versions that earlier runs started from or made, oldest first.
	Origins []int64 `json:"origins"`
	// Tags is a digest of the template's own tags as the rollout leaves them.
	Tags string `json:"tags"`
	// Sent says that an update went out, and nobody saw what came of it.
	Sent bool `json:"sent"`

	store store.Store
	key   string
}

func (c *Client) openJournal(templateID, command string) journal {
	j := journal{key: store.Key(c.config.Region, templateID, command)}
	if c.JournalDir != "" {
		j.store = store.Store{Dir: filepath.Join(c.JournalDir, journalFormat), MaxAge: journalMaxAge}
	}
	_ = json.Unmarshal(j.store.Get(j.key), &j) // No entry means no earlier run.
	return j
}

func (j *journal) write(origins []int64, sent bool) {
	j.Origins, j.Sent = slices.Compact(slices.Sorted(slices.Values(origins))), sent
	data, _ := json.Marshal(j)
	_ = j.store.Put(j.key, data) // A rerun then goes by the versions alone.
}

func (j *journal) close() { j.store.Delete(j.key) }

func digestOf(tags map[string]string) string {
	return store.Key(string(ec2.Template{Tags: tags}.Hydration().Values))
}

// planWhatIsLeft plans the change against the latest version. Removing an item by its index would remove
// another one each time, so if an unfinished run has made that change already, it is not planned again.
func (r *Rollout) planWhatIsLeft(ctx context.Context, latest ec2.Version, change intent) (*ccpatch.Plan, error) {
	plan, planErr := r.planAgainst(latest, change)
	if planErr == nil && !makesVersion(plan) {
		return plan, nil
	}
	for _, start := range slices.Backward(append(slices.Clone(r.journal.Origins), r.options.ExpectVersion)) {
		made, done, err := r.madeFrom(ctx, start, latest, change)
		if err != nil {
			return nil, err
		}
		if made.Number == 0 {
			continue
		}
		// A change that can be repeated is missing from the latest version only because someone undid it.
		if again, err := r.planAgainst(made, change); err == nil && !makesVersion(again) {
			break
		}
		done.Patch, done.Changes = ccpatch.Patch{}, slices.DeleteFunc(done.Changes, changesVersion)
		return done, nil
	}
	return plan, planErr
}

// resume plans for a template that already is as declared. If an earlier run of the
// same change made that so, the groups of the version that it started from are still to move.
func (r *Rollout) resume(ctx context.Context, latest ec2.Version, change intent) error {
	r.target, r.Version = latest, latest.Number
	expected := r.options.ExpectVersion
	starts := r.journal.Origins
	switch {
	case r.Stopped():
		return nil
	case expected != 0 && expected != latest.Number:
		starts = []int64{expected}
	case len(starts) > 0 && (r.options.movesGroups() || r.options.SetDefault):
	case !r.options.Follow:
		return nil
	case change.empty:
		r.origins = []int64{latest.Number - 1}
		return nil
	default:
		starts = []int64{latest.Number - 1}
	}
	for _, start := range slices.Backward(starts) {
		made, _, err := r.madeFrom(ctx, start, latest, change)
		if err != nil {
			return err
		}
		if made.Number != 0 {
			r.target, r.Version, r.origins = made, made.Number, append(slices.Clone(r.journal.Origins), start)
			r.noteForeign(latest.Number)
			return nil
		}
	}
	r.expect(latest.Number)
	if r.origins = r.journal.Origins; len(r.origins) > 0 && expected == 0 {
		block(r.Plan, codes.ForeignVersion, "", fmt.Sprintf("version %d has the change, but someone else made it, and it holds more", latest.Number),
			fmt.Sprintf("look at it, and accept it with --expect-version %d", latest.Number))
	}
	return nil
}

// trace is an answer of madeFrom.
type trace struct {
	made ec2.Version
	plan *ccpatch.Plan
}

// madeFrom returns the version that is start with the change and nothing else, and the plan that led to it; or the zero Version.
// It reads only the first time that it is asked about a start.
func (r *Rollout) madeFrom(ctx context.Context, start int64, latest ec2.Version, change intent) (_ ec2.Version, _ *ccpatch.Plan, err error) {
	t, traced := r.traced[start]
	if !traced {
		if t.made, t.plan, err = r.traceFrom(ctx, start, latest, change); err == nil {
			r.traced[start] = t
		}
	}
	return t.made, t.plan, err
}

func (r *Rollout) traceFrom(ctx context.Context, start int64, latest ec2.Version, change intent) (ec2.Version, *ccpatch.Plan, error) {
	if start < 1 || start >= latest.Number {
		return ec2.Version{}, nil, nil
	}
	base, err := r.client.templates.Version(ctx, r.schema, r.Template.ID, start)
	if errors.Is(err, ec2.ErrVersionNotFound) {
		return ec2.Version{}, nil, nil
	}
	if err != nil {
		return ec2.Version{}, nil, err
	}
	plan, planErr := r.planAgainst(base, change)
	if planErr != nil || !makesVersion(plan) {
		return ec2.Version{}, nil, nil //nolint:nilerr // A change that does not fit that version was not made from it.
	}
	later := []ec2.Version{latest}
	if start+1 < latest.Number {
		if later, err = r.client.templates.VersionsAfter(ctx, r.schema, r.Template.ID, start); err != nil {
			return ec2.Version{}, nil, err
		}
	}
	made, _, err := r.firstMeeting(plan, later)
	return made, plan, err
}

// firstMeeting returns the first version that holds exactly what the plan sends.
// If there is none, it returns the zero Version and how the last one falls short.
func (r *Rollout) firstMeeting(plan *ccpatch.Plan, versions []ec2.Version) (_ ec2.Version, findings []ccpatch.Finding, err error) {
	for _, version := range versions {
		if findings, err = plan.Verify(r.schema, r.Template.Live(), version.Hydration); err == nil && len(findings) == 0 {
			return version, nil, nil
		}
	}
	return ec2.Version{}, findings, err
}

func (r *Rollout) noteForeign(latest int64) {
	if latest > r.Version {
		r.note(ccpatch.SeverityWarning, codes.ForeignVersion,
			fmt.Sprintf("someone else made version %d after version %d; no group is moved to it, but those on $Latest use it", latest, r.Version), "")
	}
}
