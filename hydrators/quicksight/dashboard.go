package quicksight

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/quicksight"
	"github.com/aws/aws-sdk-go-v2/service/quicksight/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

const dashboardType = "AWS::QuickSight::Dashboard"

func dashboardReads(client func() *quicksight.Client) *hydrators.Set {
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
	}, folderRead(client, dashboardType))
}
