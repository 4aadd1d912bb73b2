package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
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

// checkFresh reads the template again before anything is written to it.
func (r *Rollout) checkFresh(ctx context.Context) error {
	if r.Version != 0 && !r.has(StepTags) {
		return nil
	}
	if r.has(StepTags) {
		r.journal.Tags = digestOf(r.tags)
	}
	if r.Version == 0 {
		r.journal.write(r.origins, r.journal.Sent)
	} else {
		r.journal.write(r.journal.Origins, r.journal.Sent)
	}
	now, err := r.client.Describe(ctx, r.Template.ID)
	switch {
	case err != nil:
		return err
	case !maps.Equal(now.Tags, r.Template.Tags) && !maps.Equal(now.Tags, r.tags):
		return fmt.Errorf("the tags of launch template %s %w", r.Template.Name, live.ErrStale)
	case r.Version != 0:
		return nil
	case now.Latest > r.Template.Latest:
		return r.adoptOrRefuse(ctx)
	case r.journal.Sent:
		r.client.live.Report("Checking whether the last run made a version")
		_, err = r.awaitVersion(ctx, true)
	}
	return err
}

// adoptOrRefuse handles a latest version that the plan did not see. It may be
// the very one that is planned, from a run whose answer was lost.
func (r *Rollout) adoptOrRefuse(ctx context.Context) error {
	if _, err := r.awaitVersion(ctx, false); err != nil || r.Version != 0 {
		return err
	}
	return fmt.Errorf("someone else made a version after %d: launch template %s %w", r.Template.Latest, r.Template.Name, live.ErrStale)
}

// awaitVersion looks among the versions after the planned one for that which holds the plan,
// and adopts it. It waits for reads to show that version or, unless certain, any.
func (r *Rollout) awaitVersion(ctx context.Context, certain bool) (shortfall []ccpatch.Finding, err error) {
	var later []ec2.Version
	var made ec2.Version
	_, err = r.client.live.Eventually(ctx, func() (done bool, err error) {
		if later, err = r.client.templates.VersionsAfter(ctx, r.schema, r.Template.ID, r.Template.Latest); err == nil {
			made, shortfall, err = r.firstMeeting(r.Plan, later)
		}
		return made.Number != 0 || !certain && len(later) > 0, err
	})
	if err != nil || made.Number == 0 {
		return shortfall, err
	}
	r.target, r.Version = made, made.Number
	r.journal.write(append(slices.Clone(r.origins), made.Number), false)
	r.noteForeign(later[len(later)-1].Number)
	if later[0].Number != made.Number {
		return nil, &ForeignVersionError{r.Template.Name, made.Number, later[0].Number}
	}
	return nil, nil
}

func (r *Rollout) makeVersion(ctx context.Context) error {
	err := r.client.live.WhileBusy(ctx, func() error {
		if r.Version != 0 {
			return nil
		}
		return r.sendVersion(ctx)
	})
	if err != nil {
		return err
	}
	if r.Version == 0 {
		shortfall, err := r.awaitVersion(ctx, true)
		switch {
		case err != nil:
			return err
		case len(shortfall) > 0:
			r.journal.write(r.origins, false)
			return &live.NotAppliedError{Resource: r.client.resource(TemplateType, r.Template.ID), Findings: shortfall}
		case r.Version == 0:
			return fmt.Errorf("the update of launch template %s was reported as a success, but no new version shows", r.Template.Name)
		}
	}
	r.client.live.Report("Version %d reads back as planned", r.Version)
	return r.keepTags(ctx)
}

// sendVersion updates the template on condition that its latest version is the planned one.
// Whether Cloud Control takes a test on a read-only path is unknown, so a refusal is tried again without.
func (r *Rollout) sendVersion(ctx context.Context) (err error) {
	for _, guarded := range []bool{true, false} {
		state, readErr := r.client.live.Read(ctx, r.client.resource(TemplateType, r.Template.ID))
		if readErr != nil {
			return readErr
		}
		latest := model(state.Live).Get("LatestVersionNumber")
		number, _ := strconv.ParseInt(latest.Text(), 10, 64)
		if number > r.Template.Latest {
			return r.adoptOrRefuse(ctx)
		}
		patch := r.Patch
		if guarded && number == r.Template.Latest {
			patch = append(ccpatch.Patch{{Op: "test", Path: "/LatestVersionNumber", Value: latest.JSON()}}, patch...)
		}
		r.journal.write(r.origins, true)
		_, err = r.client.live.Send(ctx, state.Resource, patch, r.Redact)
		var refusal *live.UpdateError
		if !errors.As(err, &refusal) || refusal.RequestToken != "" {
			return err
		}
		r.journal.write(r.origins, false)
		if strings.Contains(refusal.Message, "TEST Operation") {
			return r.adoptOrRefuse(ctx)
		}
		if refusal.Code != "ValidationException" && refusal.Code != "NotUpdatableException" || len(patch) == len(r.Patch) {
			break
		}
	}
	return err
}

func (r *Rollout) setDefault(ctx context.Context) error {
	output, err := r.client.ec2().ModifyLaunchTemplate(ctx, &awsec2.ModifyLaunchTemplateInput{
		LaunchTemplateId: &r.Template.ID, DefaultVersion: aws.String(strconv.FormatInt(r.Version, 10)),
	})
	switch {
	case err != nil:
		return hydrators.NameDenied(err, "ec2:ModifyLaunchTemplate")
	case output.LaunchTemplate == nil || aws.ToInt64(output.LaunchTemplate.DefaultVersionNumber) != r.Version:
		return fmt.Errorf("EC2 did not confirm version %d as the default of launch template %s", r.Version, r.Template.Name)
	}
	return nil
}
