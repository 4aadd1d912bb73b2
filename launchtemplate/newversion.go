package launchtemplate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// foreignVersionError says that someone else made a version between our read and our write.
// Ours does not hold their change, and no group was moved.
type foreignVersionError struct {
	Template      string
	Ours, Foreign int64
}

func (e *foreignVersionError) Error() string {
	return fmt.Sprintf("someone else made version %d of launch template %s between our read and our write, so our version %d lacks their change; "+
		"compare the two, and run the command again to go on with version %[3]d", e.Foreign, e.Template, e.Ours)
}

// versionWork sends the plan's patch. It needs the latest version to be the planned one. It is done
// if a later version is exactly what the patch makes, and the latest still has that change.
type versionWork struct {
	client *Client
	Latest int64 `json:"latest"`
	// AnyDescription says that the description is a generated one, which is no part of the change.
	AnyDescription bool `json:"anyDescription,omitempty"`
	// Tags, if set, are sent with the version. TagsMustLand says that no other step writes them.
	Tags         *tagChange `json:"tags,omitempty"`
	TagsMustLand bool       `json:"tagsMustLand,omitempty"`
	// Image is the new image, if the plan has checked one. A plan that was saved checks it again, since its review may have taken days.
	Image    string `json:"image,omitempty"`
	wasSaved bool
}

func (w *versionWork) Prepare(ctx context.Context, run *live.Run) (live.Write, error) {
	return w.prepare(ctx, newJob(w.client, run))
}

func (w *versionWork) prepare(ctx context.Context, j *job) (live.Write, error) {
	now, err := j.describe(ctx)
	if err != nil {
		return nil, err
	}
	// Without its guard, a patch that is sent on a read which trails would make the version a second time.
	if now.Latest > w.Latest || !j.run.IsGuarded() {
		later, _, err := w.await(ctx, j, func(later []ec2.Version, _ bool) bool {
			return now.Latest <= w.Latest || len(later) > 0 && later[len(later)-1].Number >= now.Latest
		})
		switch {
		case err != nil:
			return nil, err
		case len(later) > 0 || now.Latest > w.Latest:
			return nil, w.adopt(j, later)
		}
	}
	if err := w.Tags.checkFresh(now); err != nil {
		return nil, err
	}
	if w.wasSaved && w.Image != "" {
		if err := pace.Once(ctx, "image "+w.Image, func() error { return j.client.checkStillAvailable(ctx, w.Image) }); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) error { return w.send(ctx, j, now) }, nil
}

// await reads the versions after the planned one until they are enough, or reads have had time to catch up.
func (w *versionWork) await(ctx context.Context, j *job, isEnough func(later []ec2.Version, hasOurs bool) bool) (later []ec2.Version, shortfall []ccpatch.Finding, err error) {
	_, err = j.client.pacer().Eventually(ctx, func() (_ bool, err error) {
		later, err = j.client.templates().VersionsAfter(ctx, j.state.Schema, j.template.ID, w.Latest)
		var made ec2.Version
		made, shortfall = j.firstMadeBy(j.run.Planned.Plan, w.AnyDescription, later)
		return isEnough(later, made.Number != 0), err
	})
	return later, shortfall, err
}

// adopt takes the plan's version from among the later ones, whoever made it.
func (w *versionWork) adopt(j *job, later []ec2.Version) error {
	made, _ := j.firstMadeBy(j.run.Planned.Plan, w.AnyDescription, later)
	if made.Number == 0 {
		return fmt.Errorf("someone else made a version after %d: launch template %s %w", w.Latest, j.template.Name, live.ErrStale)
	}
	latest := later[len(later)-1]
	if !j.keeps(latest, versionWith(currentOf(j.run.Planned.Plan)), made) {
		return fmt.Errorf("version %d has the change, but version %d has undone or overwritten it: launch template %s %w", made.Number, latest.Number, j.template.Name, live.ErrStale)
	}
	j.run.Outcome.Version = made.Number
	if latest.Number > made.Number {
		j.client.pacer().Report("%s", laterVersionMessage(made.Number, latest.Number))
	}
	if later[0].Number != made.Number && j.run.Outcome.Wrote {
		return &foreignVersionError{j.template.Name, made.Number, later[0].Number}
	}
	return j.record(func(template *ec2.Template, version *ec2.Version) { template.Latest, *version = latest.Number, latest })
}

// send updates the template on condition that its latest version is the planned one, and finds the version that it made.
// The patch has the template's tags as they are now, since the handler may take an update without them for their removal.
func (w *versionWork) send(ctx context.Context, j *job, now ec2.Template) error {
	// The handler reads the template before it makes the version, and again to write the tags.
	if err := awscall.ReserveForHandler(ctx, "EC2:DescribeLaunchTemplates", 2); err != nil {
		return err
	}
	watch := newTagWatch(j, now.Tags, w.Tags)
	guard := ccpatch.Patch{{Op: "test", Path: latestPath, Value: document.NewString(strconv.FormatInt(w.Latest, 10)).JSON()}}
	if err := j.run.Send(ctx, guard, withValue(j.run.Planned.Patch, ec2.TagsPath, specificationsOf(watch.sent), ""), watch.look); err != nil {
		return err
	}
	if err := watch.settle(ctx, w.TagsMustLand); err != nil {
		return err
	}
	later, shortfall, err := w.await(ctx, j, func(_ []ec2.Version, hasOurs bool) bool { return hasOurs })
	switch {
	case err != nil:
		return err
	case len(shortfall) > 0:
		return &live.NotAppliedError{Resource: j.state.Resource, Findings: shortfall}
	case len(later) == 0:
		noVersion := ccpatch.Finding{Code: codes.NotApplied, Severity: ccpatch.SeverityError, Path: latestPath}
		return &live.NotAppliedError{Resource: j.state.Resource, Findings: []ccpatch.Finding{noVersion}}
	}
	if err := w.adopt(j, later); err != nil {
		return err
	}
	j.client.pacer().Report("Version %d reads back as planned", j.run.Outcome.Version)
	return nil
}

// versionWith returns a version, with no number, that has a model's data.
func versionWith(template document.Value) ec2.Version {
	return ec2.Version{Hydration: ccpatch.Hydration{Values: document.NewObject().With(dataProperty, template.Get(dataProperty)).JSON()}}
}
