package quicksight

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/service/quicksight"
	"github.com/aws/aws-sdk-go-v2/service/quicksight/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

func templateReads(client func() *quicksight.Client) *hydrators.Set {
	return hydrators.New(hydrators.Read{
		Type:  "AWS::QuickSight::Template",
		Paths: []string{"/Definition"},
		// DescribeTemplateDefinition has no IAM action of its own.
		Actions: []string{"quicksight:DescribeTemplate"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeTemplateDefinition(ctx, &quicksight.DescribeTemplateDefinitionInput{
				AwsAccountId: r.ID("AwsAccountId"), TemplateId: r.ID("TemplateId"), VersionNumber: versionNumber(r),
			})
			if err != nil {
				return nil, err
			}
			_, err = hydrators.Present(out.Definition, "template definition")
			return out, err
		},
	}, hydrators.Read{
		Type:    "AWS::QuickSight::Template",
		Paths:   []string{"/VersionDescription"},
		Renames: map[string]string{"TemplateVersion.Description": "VersionDescription"},
		Actions: []string{"quicksight:DescribeTemplate"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeTemplate(ctx, &quicksight.DescribeTemplateInput{
				AwsAccountId: r.ID("AwsAccountId"), TemplateId: r.ID("TemplateId"), VersionNumber: versionNumber(r),
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(cmp.Or(out.Template, &types.Template{}).Version, "template version")
		},
	})
}
