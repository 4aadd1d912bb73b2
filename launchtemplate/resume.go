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
	j := journal{key: store.Key(c.region, templateID, command)}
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

// commandKey is the same for a rerun of the same command.
func (r *rollout) commandKey() string {
	if r.options.Rollback != "" {
		return "rollback " + r.options.Rollback
	}
	request := &r.change.Request
	// The journal's format fixes this encoding, so it does not follow ccpatch.Edit.
	type edit struct {
		Path, Value string
		Unset       bool
		Add, Remove bool `json:",omitempty"`
	}
	var edits []edit
	for _, e := range request.Edits {
		edits = append(edits, edit{e.Path, e.Value, e.Unset, e.Add, e.Remove})
	}
	encoded, _ := json.Marshal(edits)
	return store.Key(string(request.Desired), string(request.Prior), string(encoded), fmt.Sprint(request.Prune))
}

// asksNoChange reports whether the rollout only moves groups or the default.
func (r *rollout) asksNoChange() bool {
	return r.options.Rollback == "" && !r.change.IsPatch && len(r.change.Request.Desired)+len(r.change.Request.Edits) == 0
}

// planWhatIsLeft starts the draft from the change's plan. Removing an item by its index would remove
// another one each time, so if an earlier run has made that change already, it is not planned again.
func (r *rollout) planWhatIsLeft(ctx context.Context, plan *ccpatch.Plan, planErr error) error {
	var starts []int64
	if planErr != nil || makesVersion(plan) {
		starts = append(slices.Clone(r.journal.Origins), r.options.ExpectVersion)
	}
	for _, start := range slices.Backward(starts) {
		made, done, err := r.madeFrom(ctx, start)
		if err != nil {
			return err
		}
		if made.Number == 0 {
			continue
		}
		// A change that can be repeated is missing from the latest version only because someone undid it.
		if again, err := r.planAgainst(ctx, made); err == nil && !makesVersion(again) {
			break
		}
		r.draft = newDraft(done)
		r.Patch = ccpatch.Patch{}
		r.dropChanges(changesVersion)
		return nil
	}
	if planErr == nil {
		r.draft = newDraft(plan)
	}
	return planErr
}

// resume plans for a template that already is as declared. If an earlier run of the
// same change made that so, the groups of the version that it started from are still to move.
func (r *rollout) resume(ctx context.Context) error {
	latest, expected := r.template.Latest, r.options.ExpectVersion
	r.version = latest
	starts := r.journal.Origins
	switch hasSteps := r.options.concernsGroups() || r.options.SetDefault; {
	case r.Stopped():
		return nil
	case expected != 0 && expected != latest:
		starts = []int64{expected}
	case len(starts) > 0 && hasSteps:
	case !r.options.Follow:
		return nil
	case r.asksNoChange():
		r.origins = []int64{latest - 1}
		return nil
	default:
		starts = []int64{latest - 1}
	}
	for _, start := range slices.Backward(starts) {
		made, _, err := r.madeFrom(ctx, start)
		if err != nil {
			return err
		}
		if made.Number == 0 {
			continue
		}
		r.version, r.origins = made.Number, append(slices.Clone(r.journal.Origins), start)
		if latest > r.version {
			r.note(ccpatch.SeverityWarning, codes.ForeignVersion, laterVersionMessage(r.version, latest), "")
		}
		return nil
	}
	r.expect(latest)
	r.origins = r.journal.Origins
	if len(r.origins) > 0 && expected == 0 {
		r.block(codes.ForeignVersion, "", fmt.Sprintf("Version %d has this change, but someone else made it, and it has other changes too.", latest),
			fmt.Sprintf("look at it, and accept it by expecting version %d", latest))
	}
	return nil
}

// madeFrom returns the version that is start with the change and nothing else, and the plan that led to it; or the zero Version.
func (r *rollout) madeFrom(ctx context.Context, start int64) (ec2.Version, *ccpatch.Plan, error) {
	if start < 1 || start >= r.template.Latest {
		return ec2.Version{}, nil, nil
	}
	base, err := r.readVersion(ctx, start)
	if errors.Is(err, ec2.ErrVersionNotFound) {
		return ec2.Version{}, nil, nil
	}
	if err != nil {
		return ec2.Version{}, nil, err
	}
	plan, planErr := r.planAgainst(ctx, base)
	if planErr != nil || !makesVersion(plan) {
		return ec2.Version{}, nil, nil //nolint:nilerr // A change that does not fit that version was not made from it.
	}
	later, err := r.versionsAfter(ctx, start)
	if err != nil {
		return ec2.Version{}, nil, err
	}
	made, _, err := r.firstMeeting(plan, later)
	return made, plan, err
}

func (r *rollout) versionsAfter(ctx context.Context, start int64) ([]ec2.Version, error) {
	if start+1 == r.template.Latest {
		latest, err := r.readVersion(ctx, r.template.Latest)
		return []ec2.Version{latest}, err
	}
	later, err := r.client.templates().VersionsAfter(ctx, r.state.Schema, r.template.ID, start)
	for _, version := range later {
		r.versions[version.Number] = version
	}
	return later, err
}

// firstMeeting returns the first version that holds exactly what the plan sends.
// If there is none, it returns the zero Version and how the last one falls short.
func (r *rollout) firstMeeting(plan *ccpatch.Plan, versions []ec2.Version) (_ ec2.Version, findings []ccpatch.Finding, err error) {
	for _, version := range versions {
		findings, err = plan.Verify(r.state.Schema, r.template.Live(), version.Hydration)
		if err == nil && len(findings) == 0 {
			return version, nil, nil
		}
	}
	return ec2.Version{}, findings, err
}

func laterVersionMessage(ours, latest int64) string {
	return fmt.Sprintf("Someone else made version %d after version %d. No group is moved to it, but groups on $Latest use it.", latest, ours)
}
