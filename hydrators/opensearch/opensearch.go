// Package opensearch rebuilds the write-only values of OpenSearch domains.
package opensearch

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/opensearch"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, opensearch.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::OpenSearchService::Domain",
		Paths:   []string{"/AdvancedSecurityOptions/JWTOptions/PublicKey"},
		Actions: []string{"es:DescribeDomain"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeDomain(ctx, &opensearch.DescribeDomainInput{DomainName: r.ID("DomainName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.DomainStatus, "domain")
		},
	})
}
