// Package kms rebuilds the write-only values of KMS keys, and looks up the key behind an alias for a resource of any type.
package kms

import (
	"context"
	"errors"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, kms.NewFromConfig)
	aliases := hydrators.Aliases(func(ctx context.Context, alias string) (string, error) { return keyBehind(ctx, client(), alias) })
	return hydrators.Join(aliases, hydrators.New(hydrators.Read{
		Type:    "AWS::KMS::Key",
		Paths:   []string{"/RotationPeriodInDays"},
		Actions: []string{"kms:GetKeyRotationStatus"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			// Only a key that rotates has a period, and one that cannot may refuse the call.
			if aws.ToString(r.Text("/EnableKeyRotation")) == "false" {
				return hydrators.Object{}, nil
			}
			out, err := client().GetKeyRotationStatus(ctx, &kms.GetKeyRotationStatusInput{KeyId: r.ID("KeyId")})
			cannotRotate := errors.As(err, new(*types.UnsupportedOperationException))
			rotationIsOff := err == nil && !out.KeyRotationEnabled
			if cannotRotate || rotationIsOff {
				return hydrators.Object{}, nil
			}
			return out, err
		},
	}))
}

// keyBehind returns the ARN of the key that an alias stands for, or "" if there is no such alias.
func keyBehind(ctx context.Context, client *kms.Client, alias string) (string, error) {
	// KMS finds only the aliases of the region that is asked.
	inRegion := func(options *kms.Options) {
		if parsed, err := arn.Parse(alias); err == nil {
			options.Region = parsed.Region
		}
	}
	if strings.Contains(alias, "alias/aws/") {
		return managedKeyBehind(ctx, client, alias, inRegion)
	}
	out, err := client.DescribeKey(ctx, &kms.DescribeKeyInput{KeyId: &alias}, inRegion)
	switch {
	case errors.As(err, new(*types.NotFoundException)):
		return "", nil
	case err != nil:
		return "", hydrators.NameDenied(err, "kms:DescribeKey")
	case out.KeyMetadata == nil || aws.ToString(out.KeyMetadata.Arn) == "":
		return "", errors.New("the reply to kms:DescribeKey names no key")
	}
	return *out.KeyMetadata.Arn, nil
}

// managedKeyBehind is keyBehind for an alias of AWS's own. Describing one that the account has never used would create its key.
func managedKeyBehind(ctx context.Context, client *kms.Client, alias string, inRegion func(*kms.Options)) (string, error) {
	const largestPage = 100
	entries, err := hydrators.Pages(func(marker *string) ([]types.AliasListEntry, *string, error) {
		out, err := client.ListAliases(ctx, &kms.ListAliasesInput{Limit: aws.Int32(largestPage), Marker: marker}, inRegion)
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, "kms:ListAliases")
		}
		return out.Aliases, out.NextMarker, nil
	})
	if err != nil {
		return "", err
	}
	for _, entry := range entries {
		isAlias := aws.ToString(entry.AliasName) == alias || aws.ToString(entry.AliasArn) == alias
		if isAlias && entry.TargetKeyId != nil {
			return strings.TrimSuffix(aws.ToString(entry.AliasArn), aws.ToString(entry.AliasName)) + "key/" + *entry.TargetKeyId, nil
		}
	}
	return "", nil
}
