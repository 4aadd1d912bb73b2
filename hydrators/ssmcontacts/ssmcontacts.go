// Package ssmcontacts rebuilds the write-only values of Incident Manager's contacts and their plans.
package ssmcontacts

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ssmcontacts"
	"github.com/aws/aws-sdk-go-v2/service/ssmcontacts/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, ssmcontacts.NewFromConfig)
	planOf := func(ctx context.Context, contact *string) (*types.Plan, error) {
		out, err := client().GetContact(ctx, &ssmcontacts.GetContactInput{ContactId: contact})
		if err != nil {
			return nil, err
		}
		return hydrators.Present(out.Plan, "contact's plan")
	}
	return hydrators.New(hydrators.Read{
		Type:    "AWS::SSMContacts::Plan",
		Paths:   []string{"/RotationIds"},
		Actions: []string{"ssm-contacts:GetContact"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return planOf(ctx, r.ID("ContactId"))
		},
	}, hydrators.Read{
		Type:    "AWS::SSMContacts::Contact",
		Paths:   []string{"/Plan"},
		Actions: []string{"ssm-contacts:GetContact"},
		Renames: map[string]string{"ContactChannelId": "ChannelId"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			plan, err := planOf(ctx, r.ID("Arn"))
			if err != nil {
				return nil, err
			}
			if len(plan.RotationIds) == 0 {
				return hydrators.Object{"Plan": plan.Stages}, nil
			}
			// The schema holds an on-call schedule's rotations in a stage, and has no form for them beside other stages.
			rotations := []hydrators.Object{{"RotationIds": plan.RotationIds}}
			return hydrators.Object{"Plan": hydrators.UnknownIf(len(plan.Stages) > 0, rotations)}, nil
		},
	})
}
