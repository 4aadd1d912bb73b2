// Package athena rebuilds the write-only values of Athena work groups.
package athena

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/athena"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, athena.NewFromConfig)
	const engine = "/WorkGroupConfiguration/EngineConfiguration"
	return hydrators.New(hydrators.Read{
		Type: "AWS::Athena::WorkGroup",
		Paths: []string{
			"/WorkGroupConfiguration/AdditionalConfiguration", engine + "/AdditionalConfigs", engine + "/CoordinatorDpuSize",
			engine + "/DefaultExecutorDpuSize", engine + "/MaxConcurrentDpus", engine + "/SparkProperties",
		},
		Actions: []string{"athena:GetWorkGroup"},
		Renames: map[string]string{"WorkGroup.Configuration": "WorkGroupConfiguration"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetWorkGroup(ctx, &athena.GetWorkGroupInput{WorkGroup: r.ID("Name")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.WorkGroup, "work group")
		},
	})
}
