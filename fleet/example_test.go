package fleet_test

import (
	"context"
	"fmt"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/fleet"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
	"github.com/ccpatch/ccpatch/sandbox"
)

// This gives every template of a burstable instance type a new image, one canary first.
func Example() {
	ctx := context.Background()
	cfg := must(sandbox.New(sandbox.Options{Example: true})).Config()
	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
	many := fleet.New(client, launchtemplate.Register(client, cfg))

	plan := must(many.Plan(ctx,
		fleet.Selection{Type: launchtemplate.TemplateType, Where: []ccpatch.Condition{{Path: "LaunchTemplateData.InstanceType", Pattern: "t*"}}},
		fleet.Change{
			Request:  ccpatch.Request{Edits: []ccpatch.Edit{{Path: "LaunchTemplateData.ImageId", Value: "ami-0fedcba9876543210"}}},
			Rollout:  launchtemplate.Options{Follow: true},
			Canaries: 1,
		}))
	report, err := many.Apply(ctx, plan, nil)
	for _, result := range report.Results {
		fmt.Println(result.Name, result.Status, result.Canary)
	}
	fmt.Println(err)
	// Output:
	// legacy done true
	// web done false
	// <nil>
}
