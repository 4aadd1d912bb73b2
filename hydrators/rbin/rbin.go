// Package rbin rebuilds the write-only values of Recycle Bin's retention rules.
package rbin

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/rbin"
	"github.com/aws/aws-sdk-go-v2/service/rbin/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, rbin.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Rbin::Rule",
		Paths:   []string{"/LockConfiguration"},
		Actions: []string{"rbin:GetRule"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetRule(ctx, &rbin.GetRuleInput{Identifier: r.ID("Identifier")})
			if err != nil {
				return nil, err
			}
			switch {
			case out.LockState == types.LockStateUnlocked, out.LockState == types.LockStatePendingUnlock:
				// Sending the delay of a lock that was lifted would lock the rule again.
				return hydrators.Object{}, nil
			case out.LockConfiguration == nil:
				return hydrators.UnknownIf(out.LockState != "", hydrators.Object{}), nil
			}
			return hydrators.Object{"LockConfiguration": out.LockConfiguration.UnlockDelay}, nil
		},
	})
}
