package launchtemplate

import (
	"context"
	"errors"
	"slices"
	"strings"

	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// Versions returns every version of a template, oldest first.
func (c *Client) Versions(ctx context.Context, idOrName string) ([]ec2.Version, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	return c.templates().Versions(ctx, schema, template.ID)
}

// Diff compares two versions. The plan's changes turn the first into the second;
// its action and patch are of no use.
func (c *Client) Diff(ctx context.Context, idOrName string, from, to int64) (*ccpatch.Plan, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	before, err := c.templates().Version(ctx, schema, template.ID, from)
	if err != nil {
		return nil, err
	}
	after, err := c.templates().Version(ctx, schema, template.ID, to)
	if err != nil {
		return nil, err
	}
	request := exactly(before, after)
	request.Live, request.Hydration = template.Live(), before.Hydration
	plan, err := ccpatch.PlanUpdate(schema, request)
	if err != nil {
		return nil, err
	}
	plan.Patch, plan.Findings = ccpatch.Patch{}, []ccpatch.Finding{}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Hydration.Lossy, after.Hydration.Lossy)))) {
		plan.Findings = append(plan.Findings, ccpatch.Finding{
			Code: codes.Unchecked, Severity: ccpatch.SeverityWarning, Path: path, Message: "has no place in the schema, so it was not compared",
		})
	}
	return plan, nil
}

// exactly returns the request that turns base into target. With base as prior, all that it has and target lacks is removed.
func exactly(base, target ec2.Version) ccpatch.Request {
	return ccpatch.Request{Prior: base.Hydration.Values, Desired: target.Hydration.Values}
}

// launchData returns the data that a reference launches with. If the template
// or the version is missing, the error wraps ec2.ErrVersionNotFound.
func (c *Client) launchData(ctx context.Context, s spec) (*ec2types.ResponseLaunchTemplateData, error) {
	input := &awsec2.DescribeLaunchTemplateVersionsInput{Versions: []string{s.version}, LaunchTemplateId: &s.id}
	if s.id == "" {
		input.LaunchTemplateId, input.LaunchTemplateName = nil, &s.name
	}
	versions, err := hydrators.Pages(func(token *string) ([]ec2types.LaunchTemplateVersion, *string, error) {
		input.NextToken = token
		page, err := c.ec2().DescribeLaunchTemplateVersions(ctx, input)
		if err != nil {
			return nil, nil, err
		}
		return page.LaunchTemplateVersions, page.NextToken, nil
	})
	var refusal smithy.APIError
	switch {
	case errors.As(err, &refusal) && (strings.HasPrefix(refusal.ErrorCode(), "InvalidLaunchTemplate") || refusal.ErrorCode() == "InvalidParameterValue"),
		err == nil && (len(versions) == 0 || versions[0].LaunchTemplateData == nil):
		return nil, ec2.ErrVersionNotFound
	case err != nil:
		return nil, hydrators.NameDenied(err, "ec2:DescribeLaunchTemplateVersions")
	}
	return versions[0].LaunchTemplateData, nil
}
