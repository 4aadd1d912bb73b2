// Package configservice rebuilds the write-only values of Config rules and conformance packs.
package configservice

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/configservice"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, configservice.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Config::ConfigRule",
		Paths:   []string{"/Source/CustomPolicyDetails/PolicyText"},
		Actions: []string{"config:GetCustomRulePolicy"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			if owner := r.Text("/Source/Owner"); owner != nil && *owner != "CUSTOM_POLICY" {
				return hydrators.Object{}, nil
			}
			out, err := client().GetCustomRulePolicy(ctx, &configservice.GetCustomRulePolicyInput{ConfigRuleName: r.ID("ConfigRuleName")})
			if err != nil {
				return nil, err
			}
			return hydrators.Object{"Source": hydrators.Object{"CustomPolicyDetails": out}}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::Config::ConformancePack",
		Paths:   []string{"/TemplateBody", "/TemplateS3Uri", "/TemplateSSMDocumentDetails"},
		Hidden:  []string{"/TemplateBody", "/TemplateS3Uri"},
		Actions: []string{"config:DescribeConformancePacks"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeConformancePacks(ctx, &configservice.DescribeConformancePacksInput{
				ConformancePackNames: []string{aws.ToString(r.ID("ConformancePackName"))},
			})
			if err != nil {
				return nil, err
			}
			pack, err := hydrators.Only(out.ConformancePackDetails, "conformance pack")
			if err != nil {
				return nil, err
			}
			// A pack has exactly one of the three sources, and only a document is returned.
			other := hydrators.UnknownIf(pack.TemplateSSMDocumentDetails == nil, nil)
			return hydrators.Object{"TemplateSSMDocumentDetails": pack.TemplateSSMDocumentDetails, "TemplateBody": other, "TemplateS3Uri": other}, nil
		},
	})
}
