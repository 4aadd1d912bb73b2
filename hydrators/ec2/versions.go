package ec2

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// EC2 serves reads from a cache. The waits for a new version double from
// firstWait, and add up to about 13 seconds.
const (
	firstWait = 50 * time.Millisecond
	retries   = 8
)

// Version is one version of a launch template.
type Version struct {
	Number      int64
	Description string
	CreatedAt   time.Time
	CreatedBy   string
	// Default says that this is the template's default version.
	Default bool
	// Hydration holds the version's LaunchTemplateData and VersionDescription.
	Hydration ccpatch.Hydration

	templateID string
}

// Version returns one version of the template with the id, in one call.
// If either is missing, the error wraps [ErrNotFound] or [ErrVersionNotFound].
func (t *Templates) Version(ctx context.Context, schema *ccpatch.Schema, id string, number int64) (Version, error) {
	missing := fmt.Errorf("launch template %q, version %d: %w", id, number, ErrVersionNotFound)
	if number < 1 {
		return Version{}, missing
	}
	versions, err := t.versions(ctx, schema, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId: &id, Versions: []string{strconv.FormatInt(number, 10)},
	})
	if err != nil && !hasCode(err, "InvalidLaunchTemplateId.VersionNotFound") {
		return Version{}, err
	}
	for _, version := range versions {
		if version.Number == number {
			return version, nil
		}
	}
	return Version{}, missing
}

// AwaitVersion is [Templates.Version] for a version that is known to exist:
// while EC2 does not show it yet, it asks again, for a bounded time.
func (t *Templates) AwaitVersion(ctx context.Context, schema *ccpatch.Schema, id string, number int64) (Version, error) {
	for attempt := 0; ; attempt++ {
		version, err := t.Version(ctx, schema, id, number)
		if !errors.Is(err, ErrVersionNotFound) || attempt == retries || number < 1 {
			return version, err
		}
		select {
		case <-ctx.Done():
			return Version{}, fmt.Errorf("%w: %w", err, ctx.Err())
		case <-time.After(firstWait << attempt):
		}
	}
}

// Versions returns every version of the template with the id, oldest first.
func (t *Templates) Versions(ctx context.Context, schema *ccpatch.Schema, id string) ([]Version, error) {
	return t.versions(ctx, schema, &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id, MaxResults: aws.Int32(pageSize)})
}

// VersionsAfter returns the versions with a higher number than the given one, oldest first.
func (t *Templates) VersionsAfter(ctx context.Context, schema *ccpatch.Schema, id string, number int64) ([]Version, error) {
	// Starting at a version that exists keeps the range valid when there is none after it.
	versions, err := t.versions(ctx, schema, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId: &id, MinVersion: aws.String(strconv.FormatInt(max(number, 1), 10)), MaxResults: aws.Int32(pageSize),
	})
	return slices.DeleteFunc(versions, func(v Version) bool { return v.Number <= number }), err
}

// VersionsAmong returns those of the numbered versions that exist, in one call unless one of them is missing.
func (t *Templates) VersionsAmong(ctx context.Context, schema *ccpatch.Schema, id string, numbers []int64) ([]Version, error) {
	var found []Version
	for some := range slices.Chunk(numbers, pageSize) {
		input := &ec2.DescribeLaunchTemplateVersionsInput{LaunchTemplateId: &id}
		for _, number := range some {
			input.Versions = append(input.Versions, strconv.FormatInt(number, 10))
		}
		versions, err := t.versions(ctx, schema, input)
		if hasCode(err, "InvalidLaunchTemplateId.VersionNotFound") {
			// EC2 refuses the whole call for one missing version.
			versions, err = t.Versions(ctx, schema, id)
		}
		if err != nil {
			return nil, err
		}
		found = append(found, slices.DeleteFunc(versions, func(v Version) bool { return !slices.Contains(some, v.Number) })...)
	}
	return found, nil
}

// versions reads every page, and sorts by number.
func (t *Templates) versions(ctx context.Context, schema *ccpatch.Schema, input *ec2.DescribeLaunchTemplateVersionsInput) ([]Version, error) {
	var versions []Version
	err := t.eachVersion(ctx, schema, input, func(version Version) error {
		versions = append(versions, version)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(versions, func(a, b Version) int { return cmp.Compare(a.Number, b.Number) })
	return versions, nil
}

// eachVersion calls visit with the versions of every page.
// ResolveAlias stays off: it would turn a resolve:ssm: image id into today's AMI.
func (t *Templates) eachVersion(ctx context.Context, schema *ccpatch.Schema, input *ec2.DescribeLaunchTemplateVersionsInput, visit func(Version) error) error {
	if schema == nil {
		return errors.New("reading a version needs the launch template schema")
	}
	_, err := hydrators.Pages(func(token *string) ([]struct{}, *string, error) {
		var body []byte
		input.NextToken = token
		out, err := t.client().DescribeLaunchTemplateVersions(ctx, input, ec2.WithAPIOptions(hydrate.CaptureBody(&body)))
		if isTemplateMissing(err) {
			return nil, nil, notFound(aws.ToString(input.LaunchTemplateId))
		}
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, describeVersions)
		}
		unknown, err := unknownSettings(body)
		if err != nil {
			return nil, nil, fmt.Errorf("EC2's reply: %w", err)
		}
		for i := range out.LaunchTemplateVersions {
			version, err := newVersion(schema, &out.LaunchTemplateVersions[i], unknown[i])
			if err == nil {
				err = visit(version)
			}
			if err != nil {
				return nil, nil, err
			}
		}
		return nil, out.NextToken, nil
	})
	return err
}

func newVersion(schema *ccpatch.Schema, described *types.LaunchTemplateVersion, unknown []string) (Version, error) {
	version := Version{
		Number: aws.ToInt64(described.VersionNumber), Description: aws.ToString(described.VersionDescription),
		CreatedAt: aws.ToTime(described.CreateTime), CreatedBy: aws.ToString(described.CreatedBy),
		Default: aws.ToBool(described.DefaultVersion), templateID: aws.ToString(described.LaunchTemplateId),
	}
	data := described.LaunchTemplateData
	if data == nil {
		return Version{}, fmt.Errorf("EC2 returned version %d of launch template %q without its data", version.Number, version.templateID)
	}
	model := hydrate.Object{"LaunchTemplateData": data}
	if version.Description != "" {
		model["VersionDescription"] = version.Description
	}
	responseOnly := []string{"ResponseLaunchTemplateData.Operator", "LaunchTemplateInstanceMetadataOptions.State", "InstanceIpv6Address.IsPrimaryIpv6"}
	var err error
	version.Hydration, err = hydrate.Convert(schema, model, []string{DataPath, DescriptionPath}, hydrate.Mapping{Drop: responseOnly}, nil)
	version.Hydration.Lossy = append(version.Hydration.Lossy, unknown...)
	if isManaged(described.Operator) || isManaged(data.Operator) {
		version.Hydration.Lossy = append(version.Hydration.Lossy, managedPath)
	}
	return version, err
}
