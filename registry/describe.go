package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/store"
)

// describeAttempts outlasts DescribeType's throttling, which the SDK's three attempts do not.
const describeAttempts = 8

var errNoRegion = errors.New("no region to look the schema up in: give one (--region or AWS_REGION), or a local schema (--schemas)")

// describe returns a schema from the disk cache or else from DescribeType.
func (r *Registry) describe(ctx context.Context, credentials aws.Credentials, key typeVersion) (*ccpatch.Schema, error) {
	if r.config.Region == "" {
		return nil, errNoRegion
	}
	client := cloudformation.NewFromConfig(r.config, func(o *cloudformation.Options) {
		if r.config.Retryer == nil && o.RetryMaxAttempts == 0 {
			o.RetryMaxAttempts = describeAttempts
		}
	})
	// An access key belongs to one account, so it can stand for it without a call to STS.
	account := cmp.Or(credentials.AccountID, credentials.AccessKeyID)
	cacheKey := store.Key(aws.ToString(client.Options().BaseEndpoint), account, r.config.Region, key.typeName, key.versionID)
	if schema, err := r.compile(r.cache.Get(cacheKey), key.typeName); err == nil {
		return schema, nil
	}
	input := &cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: &key.typeName}
	if key.versionID != "" {
		input.VersionId = &key.versionID
	}
	output, err := client.DescribeType(ctx, input)
	if missing := (*types.TypeNotFoundException)(nil); errors.As(err, &missing) {
		return nil, fmt.Errorf("%w %s in %s", ErrUnknownType, key.typeName, r.config.Region)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the schema of %s (cloudformation:DescribeType, or give --schemas): %w", key.typeName, err)
	}
	data := []byte(aws.ToString(output.Schema))
	schema, err := r.compile(data, key.typeName)
	if err == nil {
		_ = r.cache.Put(cacheKey, data) // Without a cache the next run asks again.
	}
	return schema, err
}
