// Package quicksight rebuilds the write-only values of QuickSight dashboards, analyses, templates, data sets, data sources, flows and action connectors.
package quicksight

import (
	"context"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/quicksight"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, quicksight.NewFromConfig)
	folders := hydrators.New(
		folderRead(client, "AWS::QuickSight::Analysis"),
		folderRead(client, "AWS::QuickSight::DataSet"),
		folderRead(client, "AWS::QuickSight::DataSource"),
	)
	return hydrators.Join(dashboardReads(client), templateReads(client), folders, hydrators.New(hydrators.Read{
		Type:  "AWS::QuickSight::Analysis",
		Paths: []string{"/Definition"},
		// DescribeAnalysisDefinition has no IAM action of its own.
		Actions: []string{"quicksight:DescribeAnalysis"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeAnalysisDefinition(ctx, &quicksight.DescribeAnalysisDefinitionInput{
				AwsAccountId: r.ID("AwsAccountId"), AnalysisId: r.ID("AnalysisId"),
			})
			if err != nil {
				return nil, err
			}
			_, err = hydrators.Present(out.Definition, "analysis definition")
			return out, err
		},
	}, hydrators.Read{
		Type:    "AWS::QuickSight::DataSet",
		Paths:   []string{"/FieldFolders"},
		Actions: []string{"quicksight:DescribeDataSet"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeDataSet(ctx, &quicksight.DescribeDataSetInput{
				AwsAccountId: r.ID("AwsAccountId"), DataSetId: r.ID("DataSetId"),
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.DataSet, "data set")
		},
	}, hydrators.Read{
		Type:    "AWS::QuickSight::ActionConnector",
		Paths:   []string{"/VpcConnectionArn"},
		Actions: []string{"quicksight:DescribeActionConnector"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeActionConnector(ctx, &quicksight.DescribeActionConnectorInput{
				AwsAccountId: r.ID("AwsAccountId"), ActionConnectorId: r.ID("ActionConnectorId"),
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.ActionConnector, "action connector")
		},
	}, hydrators.Read{
		Type:    "AWS::QuickSight::Flow",
		Paths:   []string{"/Permissions"},
		Actions: []string{"quicksight:GetFlowPermissions"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().GetFlowPermissions(ctx, &quicksight.GetFlowPermissionsInput{AwsAccountId: r.Text("/AwsAccountId"), FlowId: r.Text("/FlowId")})
		},
	}))
}

func folderRead(client func() *quicksight.Client, typeName string) hydrators.Read {
	return hydrators.Read{
		Type:    typeName,
		Paths:   []string{"/FolderArns"},
		Actions: []string{"quicksight:ListFoldersForResource"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			folders, err := listFolders(ctx, client(), r)
			return hydrators.Object{"FolderArns": folders}, err
		},
	}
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
