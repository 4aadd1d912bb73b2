package launchtemplate

import (
	"context"
	"fmt"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

func (r *rollout) planDefault(ctx context.Context) (err error) {
	if r.Stopped() {
		return nil
	}
	if r.newDefault, err = r.defaultHop(ctx); r.newDefault != nil {
		description := fmt.Sprintf("make %s the default, in place of %d", versionName(r.newDefault.To), r.newDefault.From)
		r.add(StepDefault, r.template.Name, &defaultWork{r.client, *r.newDefault}, description)
	}
	return err
}

// defaultHop returns where the default goes, or nil if it stays.
func (r *rollout) defaultHop(ctx context.Context) (*hop, error) {
	now := r.template.Default
	switch {
	case r.saved != nil && r.saved.newDefault != nil && r.undoesFailure():
		back := r.saved.back(*r.saved.newDefault)
		return &back, nil
	case r.saved != nil && r.saved.newDefault != nil:
		return r.reverse(ctx, "The default", *r.saved.newDefault, now)
	case !r.options.SetDefault || now == r.version:
		return nil, nil
	case r.undoing != nil:
		// A revert takes the default off the change, and gives it nothing else.
		isUndone, err := r.isUndone(ctx, now)
		if way, exists := r.wayBack(ctx, now); isUndone && exists {
			return &way, nil
		}
		return nil, err
	case r.isLeftAlone || r.saved != nil:
		return nil, nil
	}
	if isAhead, err := r.supersedes(ctx, now); isAhead || err != nil {
		return nil, err
	}
	way := r.hopFrom(now)
	return &way, nil
}

// defaultWork moves the default version. EC2 has no conditional write for it, so it is looked at again after the last step.
type defaultWork struct {
	client *Client
	hop
}

func (w *defaultWork) Prepare(ctx context.Context, run *live.Run) (live.Write, error) {
	j := newJob(w.client, run)
	if isDone, err := w.isDone(ctx, j); isDone || err != nil {
		return nil, err
	}
	return func(ctx context.Context) error {
		version := j.destination(w.To)
		output, err := j.client.ec2().ModifyLaunchTemplate(ctx, &awsec2.ModifyLaunchTemplateInput{
			LaunchTemplateId: &j.template.ID, DefaultVersion: aws.String(strconv.FormatInt(version, 10)),
		})
		switch {
		case err != nil:
			return hydrators.NameDenied(err, "ec2:ModifyLaunchTemplate")
		case output.LaunchTemplate == nil || aws.ToInt64(output.LaunchTemplate.DefaultVersionNumber) != version:
			return fmt.Errorf("EC2 did not confirm version %d as the default of launch template %s", version, j.template.Name)
		}
		return nil
	}, nil
}

func (w *defaultWork) isDone(ctx context.Context, j *job) (bool, error) {
	now, err := j.describe(ctx)
	if err != nil {
		return false, err
	}
	isDone, err := j.hasArrived(ctx, "the default of launch template "+j.template.Name, w.hop, now.Default)
	if !isDone {
		return false, err
	}
	return true, j.record(func(template *ec2.Template, _ *ec2.Version) { template.Default = now.Default })
}

func (w *defaultWork) Confirm(ctx context.Context, run *live.Run) error {
	j := newJob(w.client, run)
	isDone, err := j.client.pacer().Eventually(ctx, func() (bool, error) { return w.isDone(ctx, j) })
	if err == nil && !isDone {
		return fmt.Errorf("someone else has set the default of launch template %s back, so it is not version %d", j.template.Name, j.destination(w.To))
	}
	return err
}
