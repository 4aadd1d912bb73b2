// Package lambda rebuilds the write-only values of Lambda functions.
package lambda

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/lambda"
	"github.com/aws/aws-sdk-go-v2/service/lambda/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, lambda.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Lambda::Function",
		Paths:   []string{"/Code/ImageUri", "/Code/SourceKMSKeyArn", "/SnapStart"},
		Actions: []string{"lambda:GetFunction"},
		Drop:    []string{"SnapStartResponse.OptimizationStatus"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetFunction(ctx, &lambda.GetFunctionInput{FunctionName: r.ID("FunctionName")})
			if err != nil {
				return nil, err
			}
			function, err := hydrators.Present(out.Configuration, "function")
			if err != nil {
				return nil, err
			}
			model := hydrators.Object{"Code": hydrators.UnknownIf(out.Code == nil || out.Code.Error != nil, out.Code)}
			// Every function reports None, even one whose runtime has no SnapStart.
			if function.SnapStart != nil && function.SnapStart.ApplyOn != types.SnapStartApplyOnNone {
				model["SnapStart"] = function.SnapStart
			}
			return model, nil
		},
	})
}
