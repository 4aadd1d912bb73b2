package launchtemplate

import (
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
)

// The largest pages that the two listings allow.
const (
	templateNamesPage = 200
	groupNamesPage    = 100
)

// Names returns the sorted names that start with prefix, of the launch templates for [TemplateType] or of the
// Auto Scaling groups for [GroupType]. Any other type has none. With an error come the names that were read before it.
func (c *Client) Names(ctx context.Context, typeName, prefix string) ([]string, error) {
	var names []string
	keep := func(name *string) {
		if strings.HasPrefix(aws.ToString(name), prefix) {
			names = append(names, aws.ToString(name))
		}
	}
	_, err := hydrators.Pages(func(token *string) ([]struct{}, *string, error) {
		switch typeName {
		case TemplateType:
			page, err := c.ec2().DescribeLaunchTemplates(ctx, &awsec2.DescribeLaunchTemplatesInput{MaxResults: aws.Int32(templateNamesPage), NextToken: token})
			if err != nil {
				return nil, nil, err
			}
			for _, template := range page.LaunchTemplates {
				keep(template.LaunchTemplateName)
			}
			return nil, page.NextToken, nil
		case GroupType:
			page, err := c.scaling().DescribeAutoScalingGroups(ctx, &autoscaling.DescribeAutoScalingGroupsInput{
				MaxRecords: aws.Int32(groupNamesPage), IncludeInstances: aws.Bool(false), NextToken: token,
			})
			if err != nil {
				return nil, nil, err
			}
			for _, group := range page.AutoScalingGroups {
				keep(group.AutoScalingGroupName)
			}
			return nil, page.NextToken, nil
		}
		return nil, nil, nil
	})
	slices.Sort(names)
	return names, err
}
