// Package pipes rebuilds the write-only values of EventBridge pipes.
package pipes

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/pipes"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, pipes.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Pipes::Pipe",
		Paths:   []string{"/SourceParameters", "/TargetParameters"},
		Actions: []string{"pipes:DescribePipe"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().DescribePipe(ctx, &pipes.DescribePipeInput{Name: r.ID("Name")})
		},
	})
}
