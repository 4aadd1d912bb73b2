// Package s3 rebuilds the write-only values of S3 buckets.
package s3

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/ccpatch/ccpatch/hydrators"
)

const bucketType = "AWS::S3::Bucket"

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, s3.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    bucketType,
		Paths:   []string{"/LifecycleConfiguration/Rules/*/ExpiredObjectDeleteMarker"},
		Actions: []string{"s3:GetLifecycleConfiguration"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return joinRules(r, "LifecycleConfiguration", func() (map[string]hydrators.Object, error) {
				return lifecycleRules(ctx, client(), r.ID("BucketName"))
			})
		},
	}, hydrators.Read{
		Type:    bucketType,
		Paths:   []string{"/ReplicationConfiguration/Rules/*/Prefix"},
		Actions: []string{"s3:GetReplicationConfiguration"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return joinRules(r, "ReplicationConfiguration", func() (map[string]hydrators.Object, error) {
				return replicationRules(ctx, client(), r.ID("BucketName"))
			})
		},
	}, hydrators.Read{
		Type:    bucketType,
		Paths:   []string{"/AccessControl"},
		Actions: []string{"s3:GetBucketAcl"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetBucketAcl(ctx, &s3.GetBucketAclInput{Bucket: r.ID("BucketName")})
			if err != nil {
				return nil, err
			}
			owner, err := hydrators.Present(out.Owner, "bucket owner")
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"AccessControl": cannedACL(aws.ToString(owner.ID), out.Grants)}, nil
		},
	})
}

// joinRules puts what read finds for each rule id in the order of the live rules, which S3 need not share.
func joinRules(r *hydrators.Resource, property string, read func() (map[string]hydrators.Object, error)) (hydrators.Object, error) {
	liveRule := func(i int) string { return fmt.Sprintf("/%s/Rules/%d", property, i) }
	if r.Live(liveRule(0)) == nil {
		return hydrators.Object{}, nil
	}
	byID, err := read()
	if err != nil {
		return nil, err
	}
	var rules []any
	for i := 0; r.Live(liveRule(i)) != nil; i++ {
		id := r.Text(liveRule(i) + "/Id")
		rule, found := byID[aws.ToString(id)]
		rules = append(rules, hydrators.UnknownIf(id == nil || !found, rule))
	}
	return hydrators.Object{property: hydrators.Object{"Rules": rules}}, nil
}

func lifecycleRules(ctx context.Context, client *s3.Client, bucket *string) (map[string]hydrators.Object, error) {
	out, err := client.GetBucketLifecycleConfiguration(ctx, &s3.GetBucketLifecycleConfigurationInput{Bucket: bucket})
	if err != nil {
		return nil, err
	}
	byID := map[string]hydrators.Object{}
	for _, rule := range out.Rules {
		values := hydrators.Object{}
		// The marker may not be sent beside an age or a date, not even as false.
		if expiration := rule.Expiration; expiration != nil && aws.ToInt32(expiration.Days) == 0 && expiration.Date == nil {
			values["ExpiredObjectDeleteMarker"] = expiration.ExpiredObjectDeleteMarker
		}
		byID[aws.ToString(rule.ID)] = values
	}
	return byID, nil
}

func replicationRules(ctx context.Context, client *s3.Client, bucket *string) (map[string]hydrators.Object, error) {
	out, err := client.GetBucketReplication(ctx, &s3.GetBucketReplicationInput{Bucket: bucket})
	if err != nil {
		return nil, err
	}
	configuration, err := hydrators.Present(out.ReplicationConfiguration, "replication configuration")
	if err != nil {
		return nil, err
	}
	byID := map[string]hydrators.Object{}
	for _, rule := range configuration.Rules {
		byID[aws.ToString(rule.ID)] = hydrators.Object{"Prefix": rule.Prefix} //nolint:staticcheck,nolintlint // The deprecated field is the write-only one.
	}
	return byID, nil
}
