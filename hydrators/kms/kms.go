// Package kms rebuilds the write-only values of KMS keys.
package kms

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/kms"
	"github.com/aws/aws-sdk-go-v2/service/kms/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, kms.NewFromConfig)
	return hydrators.New(hydrators.Read{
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
	})
}
