package launchtemplate

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/live"
)

func (r *rollout) planDefault(ctx context.Context) error {
	if !r.options.SetDefault || r.version == r.template.Default {
		return nil
	}
	isAhead, err := r.supersedes(ctx, r.template.Default)
	if !isAhead {
		r.add(StepDefault, r.template.Name, (*run).setDefault, "make %s the default, in place of %d", r.versionName(), r.template.Default)
	}
	return err
}

// setDefault is the step that moves the default version. EC2 has no conditional write for it,
// so the step reads just before, and checks afterwards that no version came between.
func (r *run) setDefault(ctx context.Context) error {
	now, err := r.client.Describe(ctx, r.template.ID)
	if err != nil {
		return err
	}
	latest := max(now.Latest, r.seen.Latest)
	if now.Default == r.version {
		r.seen.Default = now.Default
		return nil
	}
	if now.Default != r.template.Default && !slices.Contains(r.origins, now.Default) {
		if isAhead, err := r.supersedes(ctx, now.Default); isAhead || err != nil {
			return err
		}
		return fmt.Errorf("someone else has made version %d the default: launch template %s %w", now.Default, r.template.Name, live.ErrStale)
	}
	if err := r.checkNoLaterRollout(ctx, latest); err != nil {
		return err
	}
	r.journal.noteDefault(now.Default)
	latestAfter, err := r.writeDefault(ctx, r.version)
	if err != nil || latestAfter <= latest {
		return err
	}
	return r.checkNoLaterRollout(ctx, latestAfter)
}

// checkNoLaterRollout fails if another rollout has made a version that the plan did not see. It may be setting the default at this moment.
func (r *run) checkNoLaterRollout(ctx context.Context, latest int64) error {
	if latest <= max(r.version, r.template.Latest) {
		return nil
	}
	later, err := r.readVersion(ctx, latest)
	if err != nil || !isGenerated(later.Description) || later.Description == r.versions[r.version].Description {
		return err
	}
	return fmt.Errorf("another rollout has made version %d of launch template %s, and may set the default too; look at which version is the default now", latest, r.template.Name)
}

func (r *run) restoreDefault(ctx context.Context) error {
	var now int64
	// A read may trail our own write, so it takes a while to be sure that someone else has set another default.
	_, err := r.client.pacer().Eventually(ctx, func() (bool, error) {
		template, err := r.client.Describe(ctx, r.template.ID)
		now = template.Default
		return now != r.journal.Default || r.seen.Default != r.version, err
	})
	if err == nil && now == r.version {
		_, err = r.writeDefault(ctx, r.journal.Default)
	}
	return err
}

// writeDefault returns the template's latest version at the time of the write.
func (r *run) writeDefault(ctx context.Context, version int64) (latest int64, err error) {
	output, err := r.client.ec2().ModifyLaunchTemplate(ctx, &awsec2.ModifyLaunchTemplateInput{
		LaunchTemplateId: &r.template.ID, DefaultVersion: aws.String(strconv.FormatInt(version, 10)),
	})
	switch {
	case err != nil:
		return 0, hydrators.NameDenied(err, "ec2:ModifyLaunchTemplate")
	case output.LaunchTemplate == nil || aws.ToInt64(output.LaunchTemplate.DefaultVersionNumber) != version:
		return 0, fmt.Errorf("EC2 did not confirm version %d as the default of launch template %s", version, r.template.Name)
	}
	r.seen.Default = version
	return aws.ToInt64(output.LaunchTemplate.LatestVersionNumber), nil
}
