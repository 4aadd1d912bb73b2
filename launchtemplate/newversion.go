package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// ForeignVersionError says that someone else made a version between our read and our write.
// Ours does not hold their change, and no group was moved.
type ForeignVersionError struct {
	Template      string
	Ours, Foreign int64
}

func (e *ForeignVersionError) Error() string {
	return fmt.Sprintf("someone else made version %d of launch template %s between our read and our write, so our version %d lacks their change; "+
		"compare the two, and run the command again to go on with version %[3]d", e.Foreign, e.Template, e.Ours)
}

// begin notes the run in the journal and, before the tags are written, checks that the whole plan still holds.
func (r *run) begin(ctx context.Context) error {
	if len(r.tagEdits) > 0 {
		r.journal.Tags = digestOf(r.tagEdits.appliedTo(r.template.Tags))
	}
	if r.has(StepVersion) {
		r.journal.write(r.origins, r.journal.Sent)
	} else if r.has(StepTags) {
		r.journal.write(r.journal.Origins, r.journal.Sent)
	}
	if r.has(StepVersion) && r.journal.Sent {
		r.client.pacer().Report("Checking whether the last run made a version")
		if _, err := r.awaitVersion(ctx, true); err != nil {
			return err
		}
	}
	// The version step checks for itself.
	expectsOnly := r.options.ExpectVersion != 0 && len(r.steps) > 0 && !r.has(StepVersion)
	if !r.has(StepTags) && !expectsOnly {
		return nil
	}
	return r.checkFresh(ctx)
}

// checkFresh reads the template again, and fails if the plan would now overwrite someone's change.
func (r *run) checkFresh(ctx context.Context) (err error) {
	if r.seen, err = r.client.Describe(ctx, r.template.ID); err != nil {
		return err
	}
	if err := r.checkTagsFresh(r.seen.Tags); err != nil {
		return err
	}
	switch {
	case r.seen.Latest <= r.template.Latest:
	case r.version == 0:
		return r.adoptOrRefuse(ctx)
	case r.options.ExpectVersion != 0 && !r.has(StepVersion):
		return r.staleError()
	}
	return nil
}

// adoptOrRefuse handles a latest version that the plan did not see. It may be
// the very one that is planned, from a run whose answer was lost.
func (r *run) adoptOrRefuse(ctx context.Context) error {
	if _, err := r.awaitVersion(ctx, false); err != nil || r.version != 0 {
		return err
	}
	return r.staleError()
}

func (r *run) staleError() error {
	return fmt.Errorf("someone else made a version after %d: launch template %s %w", r.template.Latest, r.template.Name, live.ErrStale)
}

// awaitVersion looks among the versions after the planned one for that which holds the plan,
// and adopts it. It waits for reads to show that version or, unless certain, any.
func (r *run) awaitVersion(ctx context.Context, certain bool) (shortfall []ccpatch.Finding, err error) {
	var later []ec2.Version
	var made ec2.Version
	_, err = r.client.pacer().Eventually(ctx, func() (done bool, err error) {
		if later, err = r.client.templates().VersionsAfter(ctx, r.state.Schema, r.template.ID, r.template.Latest); err != nil {
			return false, err
		}
		made, shortfall, err = r.firstMeeting(&r.Plan, later)
		anyWillDo := !certain && len(later) > 0
		return made.Number != 0 || anyWillDo, err
	})
	if err != nil || made.Number == 0 {
		return shortfall, err
	}
	latest := later[len(later)-1]
	r.version, r.seen.Latest = made.Number, latest.Number
	r.versions[made.Number], r.versions[latest.Number] = made, latest
	r.journal.write(append(slices.Clone(r.origins), made.Number), false)
	if latest.Number > made.Number {
		r.client.pacer().Report("%s", laterVersionMessage(made.Number, latest.Number))
	}
	if later[0].Number != made.Number {
		return nil, &ForeignVersionError{r.template.Name, made.Number, later[0].Number}
	}
	return nil, nil
}

// makeVersion is the step that sends the patch, and finds the version that it made.
func (r *run) makeVersion(ctx context.Context) error {
	var err error
	_, waitErr := r.client.pacer().UntilFree(ctx, r.state.Resource, func() (bool, error) {
		err = r.sendVersion(ctx)
		var failure *live.UpdateError
		return !errors.As(err, &failure) || !failure.Busy(), nil
	})
	if err != nil || waitErr != nil {
		return errors.Join(err, waitErr)
	}
	if err := r.settleTags(ctx); err != nil {
		return err
	}
	if r.version == 0 {
		shortfall, err := r.awaitVersion(ctx, true)
		switch {
		case err != nil:
			return err
		case len(shortfall) > 0:
			r.journal.write(r.origins, false)
			return &live.NotAppliedError{Resource: r.state.Resource, Findings: shortfall}
		case r.version == 0:
			return fmt.Errorf("the update of launch template %s was reported as a success, but no new version shows", r.template.Name)
		}
	}
	r.client.pacer().Report("Version %d reads back as planned", r.version)
	return nil
}

// sendVersion updates the template on condition that its latest version is the planned one.
// Whether Cloud Control takes a test on a read-only path is unknown, so a refusal is tried again without.
func (r *run) sendVersion(ctx context.Context) (err error) {
	guard := ccpatch.Patch{{Op: "test", Path: latestPath, Value: document.NewString(strconv.FormatInt(r.template.Latest, 10)).JSON()}}
	for _, guards := range []ccpatch.Patch{guard, nil} {
		if r.version != 0 {
			return nil
		}
		if err := r.checkFresh(ctx); err != nil || r.version != 0 {
			return err
		}
		r.journal.write(r.origins, true)
		err = r.send(ctx, guards)
		var refusal *live.UpdateError
		if !errors.As(err, &refusal) || refusal.RequestToken != "" {
			return err
		}
		r.journal.write(r.origins, false)
		if refusal.TestFailed() {
			return r.adoptOrRefuse(ctx)
		}
		if !refusal.PatchRefused() {
			break
		}
	}
	return err
}

// send sends the patch with the template's tags as they are now, since the handler may take an update
// without them for their removal. It watches the tags until the update ends.
func (r *run) send(ctx context.Context, guards ccpatch.Patch) (err error) {
	r.watch = tagWatch{sent: r.tagEdits.appliedTo(r.seen.Tags), theirs: tagEdits{}}
	watching := *r.client.live
	watching.Sleep = func(ctx context.Context, d time.Duration) error {
		r.watchTags(ctx)
		return r.client.pacer().Pause(ctx, d)
	}
	patch := withValue(r.Patch, ec2.TagsPath, specificationsOf(r.watch.sent), "")
	r.outcome.RequestToken, err = watching.Send(ctx, r.state.Resource, slices.Concat(guards, patch), r.Redact)
	return err
}
