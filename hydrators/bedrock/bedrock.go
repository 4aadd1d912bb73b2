// Package bedrock rebuilds the write-only values of Bedrock's automated reasoning policies.
package bedrock

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/bedrock"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, bedrock.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::Bedrock::AutomatedReasoningPolicy",
		Paths:   []string{"/PolicyDefinition"},
		Actions: []string{"bedrock:ExportAutomatedReasoningPolicyVersion"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			// An ARN with no version names the draft, which is what an update changes.
			return client().ExportAutomatedReasoningPolicyVersion(ctx, &bedrock.ExportAutomatedReasoningPolicyVersionInput{PolicyArn: r.ID("PolicyArn")})
		},
	})
}
