// Package applicationautoscaling rebuilds the write-only values of scalable targets and scaling policies.
package applicationautoscaling

import (
	"context"
	"fmt"
	"regexp"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling"
	"github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, applicationautoscaling.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::ApplicationAutoScaling::ScalableTarget",
		Paths:   []string{"/RoleARN"},
		Actions: []string{"application-autoscaling:DescribeScalableTargets"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describeTarget(ctx, client(), r)
		},
	}, hydrators.Read{
		Type:    "AWS::ApplicationAutoScaling::ScalingPolicy",
		Paths:   []string{"/TargetTrackingScalingPolicyConfiguration/PredefinedMetricSpecification/ResourceLabel"},
		Actions: []string{"application-autoscaling:DescribeScalingPolicies"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describePolicy(ctx, client(), r)
		},
	})
}

func describeTarget(ctx context.Context, client *applicationautoscaling.Client, r *hydrators.Resource) (*types.ScalableTarget, error) {
	targets, err := hydrators.Pages(func(token *string) ([]types.ScalableTarget, *string, error) {
		out, err := client.DescribeScalableTargets(ctx, &applicationautoscaling.DescribeScalableTargetsInput{
			ServiceNamespace:  types.ServiceNamespace(aws.ToString(r.ID("ServiceNamespace"))),
			ScalableDimension: types.ScalableDimension(aws.ToString(r.ID("ScalableDimension"))),
			ResourceIds:       []string{aws.ToString(r.ID("ResourceId"))},
			NextToken:         token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ScalableTargets, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return hydrators.Only(targets, "scalable target")
}

// policyARN finds the namespace and the resource in the ARN of a policy.
var policyARN = regexp.MustCompile(`:resource/([^/]+)/(.+?):policyName/`)

func describePolicy(ctx context.Context, client *applicationautoscaling.Client, r *hydrators.Resource) (*types.ScalingPolicy, error) {
	arn := aws.ToString(r.ID("Arn"))
	parts := policyARN.FindStringSubmatch(arn)
	if parts == nil {
		return nil, fmt.Errorf("%q is not the ARN of a scaling policy", arn)
	}
	policies, err := hydrators.Pages(func(token *string) ([]types.ScalingPolicy, *string, error) {
		out, err := client.DescribeScalingPolicies(ctx, &applicationautoscaling.DescribeScalingPoliciesInput{
			ServiceNamespace:  types.ServiceNamespace(parts[1]),
			ScalableDimension: types.ScalableDimension(aws.ToString(r.ID("ScalableDimension"))),
			ResourceId:        &parts[2],
			NextToken:         token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.ScalingPolicies, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	return hydrators.Find(policies, "scaling policy", func(p *types.ScalingPolicy) bool { return aws.ToString(p.PolicyARN) == arn })
}
