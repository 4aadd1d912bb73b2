package ec2

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch"
)

// VersionsAfter returns the versions with a higher number than the given one, oldest first.
func (t *Templates) VersionsAfter(ctx context.Context, schema *ccpatch.Schema, id string, number int64) ([]Version, error) {
	// Starting at a version that exists keeps the range valid when there is none after it.
	versions, err := t.versions(ctx, schema, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId: &id, MinVersion: aws.String(strconv.FormatInt(number, 10)), MaxResults: aws.Int32(pageSize),
	})
	versions = slices.DeleteFunc(versions, func(v Version) bool { return v.Number <= number })
	slices.SortFunc(versions, func(a, b Version) int { return cmp.Compare(a.Number, b.Number) })
	return versions, err
}
