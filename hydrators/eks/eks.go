// Package eks rebuilds the write-only values of EKS add-ons.
package eks

import (
	"context"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/hydrators"
)

// parallelReads bounds how many associations are described at once.
const parallelReads = 8

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, eks.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::EKS::Addon",
		Paths:   []string{"/PodIdentityAssociations"},
		Actions: []string{"eks:DescribeAddon", "eks:DescribePodIdentityAssociation"},
		// The add-on decides the namespace and owns the association. The rest identifies it.
		Drop: []string{
			"AssociationArn", "AssociationId", "ClusterName", "CreatedAt", "ExternalId", "ModifiedAt", "Namespace", "OwnerArn", "Tags",
		},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeAddon(ctx, &eks.DescribeAddonInput{ClusterName: r.ID("ClusterName"), AddonName: r.ID("AddonName")})
			if err != nil {
				return nil, err
			}
			addon, err := hydrators.Present(out.Addon, "add-on")
			if err != nil {
				return nil, err
			}
			associations, err := describeAssociations(ctx, client(), r.ID("ClusterName"), addon.PodIdentityAssociations)
			return hydrators.Object{"PodIdentityAssociations": associations}, err
		},
	})
}

func describeAssociations(ctx context.Context, client *eks.Client, cluster *string, arns []string) ([]*types.PodIdentityAssociation, error) {
	associations := make([]*types.PodIdentityAssociation, len(arns))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelReads)
	for i, arn := range arns {
		group.Go(func() error {
			id := arn[strings.LastIndex(arn, "/")+1:]
			out, err := client.DescribePodIdentityAssociation(ctx, &eks.DescribePodIdentityAssociationInput{ClusterName: cluster, AssociationId: &id})
			if err != nil {
				return err
			}
			associations[i], err = hydrators.Present(out.Association, "pod identity association")
			if err != nil {
				return err
			}
			// Every association reports this, and false is what an add-on's gets.
			if !aws.ToBool(out.Association.DisableSessionTags) {
				out.Association.DisableSessionTags = nil
			}
			return nil
		})
	}
	return associations, group.Wait()
}
