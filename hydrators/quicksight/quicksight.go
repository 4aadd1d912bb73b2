// Package quicksight rebuilds the write-only values of QuickSight dashboards.
package quicksight

import (
	"cmp"
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/quicksight"
	"github.com/aws/aws-sdk-go-v2/service/quicksight/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

const dashboardType = "AWS::QuickSight::Dashboard"

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, quicksight.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:  dashboardType,
		Paths: []string{"/DashboardPublishOptions", "/Definition", "/ThemeArn"},
		// DescribeDashboardDefinition has no IAM action of its own.
		Actions: []string{"quicksight:DescribeDashboard"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().DescribeDashboardDefinition(ctx, &quicksight.DescribeDashboardDefinitionInput{
				AwsAccountId: r.ID("AwsAccountId"), DashboardId: r.ID("DashboardId"), VersionNumber: versionNumber(r),
			})
		},
	}, hydrators.Read{
		Type:    dashboardType,
		Paths:   []string{"/VersionDescription"},
		Actions: []string{"quicksight:DescribeDashboard"},
		Renames: map[string]string{"DashboardVersion.Description": "VersionDescription"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeDashboard(ctx, &quicksight.DescribeDashboardInput{
				AwsAccountId: r.ID("AwsAccountId"), DashboardId: r.ID("DashboardId"), VersionNumber: versionNumber(r),
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(cmp.Or(out.Dashboard, &types.Dashboard{}).Version, "dashboard version")
		},
	}, hydrators.Read{
		Type:    dashboardType,
		Paths:   []string{"/LinkSharingConfiguration"},
		Actions: []string{"quicksight:DescribeDashboardPermissions"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().DescribeDashboardPermissions(ctx, &quicksight.DescribeDashboardPermissionsInput{
				AwsAccountId: r.ID("AwsAccountId"), DashboardId: r.ID("DashboardId"),
			})
		},
	}, hydrators.Read{
		Type:    dashboardType,
		Paths:   []string{"/FolderArns"},
		Actions: []string{"quicksight:ListFoldersForResource"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			folders, err := listFolders(ctx, client(), r)
			return hydrators.Object{"FolderArns": folders}, err
		},
	})
}

// versionNumber returns the version that the read shows, or nil for the published one.
func versionNumber(r *hydrators.Resource) *int64 {
	// The schema makes it a number, which may be written 3.0.
	if number, err := strconv.ParseFloat(aws.ToString(r.Text("/Version/VersionNumber")), 64); err == nil {
		return aws.Int64(int64(number))
	}
	return nil
}

func listFolders(ctx context.Context, client *quicksight.Client, r *hydrators.Resource) ([]string, error) {
	return hydrators.Pages(func(token *string) ([]string, *string, error) {
		out, err := client.ListFoldersForResource(ctx, &quicksight.ListFoldersForResourceInput{
			AwsAccountId: r.ID("AwsAccountId"), ResourceArn: r.Text("/Arn"), NextToken: token,
		})
		if err != nil {
			return nil, nil, err
		}
		return out.Folders, out.NextToken, nil
	})
}
