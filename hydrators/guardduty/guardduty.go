// Package guardduty rebuilds the write-only values of GuardDuty's IP sets and threat intelligence sets.
package guardduty

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/guardduty"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, guardduty.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::GuardDuty::IPSet",
		Paths:   []string{"/Activate"},
		Actions: []string{"guardduty:GetIPSet"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetIPSet(ctx, &guardduty.GetIPSetInput{DetectorId: r.ID("DetectorId"), IpSetId: r.ID("Id")})
			if err != nil {
				return nil, err
			}
			return activation(string(out.Status)), nil
		},
	}, hydrators.Read{
		Type:    "AWS::GuardDuty::ThreatIntelSet",
		Paths:   []string{"/Activate"},
		Actions: []string{"guardduty:GetThreatIntelSet"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().GetThreatIntelSet(ctx, &guardduty.GetThreatIntelSetInput{DetectorId: r.ID("DetectorId"), ThreatIntelSetId: r.ID("Id")})
			if err != nil {
				return nil, err
			}
			return activation(string(out.Status)), nil
		},
	})
}

// activation gives what was last asked of a set. A status such as ERROR does not tell.
func activation(status string) hydrators.Object {
	activate, tells := map[string]bool{"ACTIVE": true, "ACTIVATING": true, "INACTIVE": false, "DEACTIVATING": false}[status]
	return hydrators.Object{"Activate": hydrators.UnknownIf(!tells, activate)}
}
