// Package route53resolver rebuilds the write-only values of DNS Firewall domain lists.
package route53resolver

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/route53resolver"

	"github.com/ccpatch/ccpatch/hydrators"
)

// pageSize is the most that the API model allows; the default is 100.
const pageSize = 5000

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, route53resolver.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Route53Resolver::FirewallDomainList",
		Paths:   []string{"/Domains"},
		Actions: []string{"route53resolver:ListFirewallDomains"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			domains, err := hydrators.Pages(func(token *string) ([]string, *string, error) {
				out, err := client().ListFirewallDomains(ctx, &route53resolver.ListFirewallDomainsInput{
					FirewallDomainListId: r.ID("Id"), MaxResults: aws.Int32(pageSize), NextToken: token,
				})
				if err != nil {
					return nil, nil, err
				}
				return out.Domains, out.NextToken, nil
			})
			return hydrators.Object{"Domains": domains}, err
		},
	})
}
