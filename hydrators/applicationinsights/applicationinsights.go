// Package applicationinsights rebuilds the write-only values of CloudWatch Application Insights applications.
package applicationinsights

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/applicationinsights"
	"github.com/aws/aws-sdk-go-v2/service/applicationinsights/schemas"
	"github.com/aws/aws-sdk-go-v2/service/applicationinsights/types"
	"github.com/aws/smithy-go/transport/http/protocol/awsjson"

	"github.com/ccpatch/ccpatch/hydrators"
)

const applicationType = "AWS::ApplicationInsights::Application"

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, newClient)
	return hydrators.New(hydrators.Read{
		Type:    applicationType,
		Paths:   []string{"/OpsItemSNSTopicArn", "/SNSNotificationArn"},
		Actions: []string{"applicationinsights:DescribeApplication"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeApplication(ctx, &applicationinsights.DescribeApplicationInput{ResourceGroupName: r.ID("ResourceGroupName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Present(out.ApplicationInfo, "application")
		},
	}, hydrators.Read{
		Type:    applicationType,
		Paths:   []string{"/LogPatternSets"},
		Actions: []string{"applicationinsights:ListLogPatterns"},
		Drop:    []string{"LogPattern.PatternSetName"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return logPatternSets(ctx, client(), r.ID("ResourceGroupName"))
		},
	}, hydrators.Read{
		Type:    applicationType,
		Paths:   []string{"/ComponentMonitoringSettings", "/CustomComponents"},
		Hidden:  []string{"/ComponentMonitoringSettings"},
		Actions: []string{"applicationinsights:ListComponents", "applicationinsights:DescribeComponent"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return components(ctx, client(), r)
		},
	})
}

func logPatternSets(ctx context.Context, client *applicationinsights.Client, group *string) (hydrators.Object, error) {
	patterns, err := hydrators.Pages(func(token *string) ([]*types.LogPattern, *string, error) {
		out, err := client.ListLogPatterns(ctx, &applicationinsights.ListLogPatternsInput{ResourceGroupName: group, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		// A copy would lose the record of the settings that are newer than the SDK.
		page := make([]*types.LogPattern, len(out.LogPatterns))
		for i := range page {
			page[i] = &out.LogPatterns[i]
		}
		return page, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	bySet := map[string][]*types.LogPattern{}
	for _, pattern := range patterns {
		name := aws.ToString(pattern.PatternSetName)
		bySet[name] = append(bySet[name], pattern)
	}
	var sets []hydrators.Object
	for _, name := range slices.Sorted(maps.Keys(bySet)) {
		sets = append(sets, hydrators.Object{"PatternSetName": name, "LogPatterns": bySet[name]})
	}
	return hydrators.Object{"LogPatternSets": sets}, nil
}

func components(ctx context.Context, client *applicationinsights.Client, r *hydrators.Resource) (hydrators.Object, error) {
	group := r.ID("ResourceGroupName")
	all, err := hydrators.Pages(func(token *string) ([]types.ApplicationComponent, *string, error) {
		out, err := client.ListComponents(ctx, &applicationinsights.ListComponentsInput{ResourceGroupName: group, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.ApplicationComponentList, out.NextToken, nil
	})
	if err != nil {
		return nil, err
	}
	var custom []hydrators.Object
	for _, component := range all {
		if aws.ToString(component.ResourceType) != "CustomComponent" {
			continue
		}
		out, err := client.DescribeComponent(ctx, &applicationinsights.DescribeComponentInput{ResourceGroupName: group, ComponentName: component.ComponentName})
		if err != nil {
			return nil, err
		}
		custom = append(custom, hydrators.Object{"ComponentName": component.ComponentName, "ResourceList": out.ResourceList})
	}
	// An update with no settings stops monitoring every component or, with automatic configuration, gives each the defaults.
	automatic := aws.ToString(r.Text("/AutoConfigurationEnabled")) == "true"
	wouldChange := slices.ContainsFunc(all, func(c types.ApplicationComponent) bool { return automatic || c.Monitor == nil || *c.Monitor })
	return hydrators.Object{"CustomComponents": custom, "ComponentMonitoringSettings": hydrators.UnknownIf(wouldChange, nil)}, nil
}

// newClient speaks the service's JSON protocol. The SDK prefers CBOR, whose replies are not checked for newer settings.
func newClient(cfg aws.Config, options ...func(*applicationinsights.Options)) *applicationinsights.Client {
	return applicationinsights.NewFromConfig(cfg, append(options, func(o *applicationinsights.Options) { o.Protocol = awsjson.New11(schemas.EC2WindowsBarleyService) })...)
}
