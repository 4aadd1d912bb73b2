// Package ram rebuilds the write-only values of resource shares.
package ram

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ram"
	"github.com/aws/aws-sdk-go-v2/service/ram/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, ram.NewFromConfig)
	list := func(property, action string, page pageReader) hydrators.Read {
		return hydrators.Read{
			Type:    "AWS::RAM::ResourceShare",
			Paths:   []string{"/" + property},
			Actions: []string{action},
			Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
				items, err := hydrators.Pages(func(token *string) ([]*string, *string, error) {
					return page(ctx, client(), aws.ToString(r.ID("Arn")), token)
				})
				return hydrators.Object{property: items}, err
			},
		}
	}
	return hydrators.New(
		list("PermissionArns", "ram:ListResourceSharePermissions", permissions),
		list("Principals", "ram:GetResourceShareAssociations", associations(types.ResourceShareAssociationTypePrincipal)),
		list("ResourceArns", "ram:GetResourceShareAssociations", associations(types.ResourceShareAssociationTypeResource)),
		list("Sources", "ram:ListSourceAssociations", sources),
	)
}

// pageReader reads one page of one of a share's lists.
type pageReader func(ctx context.Context, client *ram.Client, share string, token *string) (items []*string, next *string, err error)

func permissions(ctx context.Context, client *ram.Client, share string, token *string) (arns []*string, next *string, err error) {
	out, err := client.ListResourceSharePermissions(ctx, &ram.ListResourceSharePermissionsInput{ResourceShareArn: &share, NextToken: token})
	if err != nil {
		return nil, nil, err
	}
	for _, permission := range out.Permissions {
		arns = append(arns, permission.Arn)
	}
	return arns, out.NextToken, nil
}

func associations(kind types.ResourceShareAssociationType) pageReader {
	return func(ctx context.Context, client *ram.Client, share string, token *string) (entities []*string, next *string, err error) {
		out, err := client.GetResourceShareAssociations(ctx, &ram.GetResourceShareAssociationsInput{
			AssociationType: kind, ResourceShareArns: []string{share}, NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		for _, association := range out.ResourceShareAssociations {
			if holds(association.Status) {
				entities = append(entities, association.AssociatedEntity)
			}
		}
		return entities, out.NextToken, nil
	}
}

func sources(ctx context.Context, client *ram.Client, share string, token *string) (ids []*string, next *string, err error) {
	out, err := client.ListSourceAssociations(ctx, &ram.ListSourceAssociationsInput{ResourceShareArns: []string{share}, NextToken: token})
	if err != nil {
		return nil, nil, err
	}
	for _, source := range out.SourceAssociations {
		if holds(types.ResourceShareAssociationStatus(aws.ToString(source.Status))) {
			ids = append(ids, source.SourceId)
		}
	}
	return ids, out.NextToken, nil
}

// holds reports whether an association is part of the share. RAM goes on
// listing those that ended, and sending one would grant access again.
func holds(status types.ResourceShareAssociationStatus) bool {
	return status != types.ResourceShareAssociationStatusDisassociated &&
		status != types.ResourceShareAssociationStatusDisassociating &&
		status != types.ResourceShareAssociationStatusFailed
}
