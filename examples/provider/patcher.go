package main

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// patcher reads and updates resources.
type patcher = *live.Client

// errGone is in the error for a resource that has been deleted.
var errGone = live.ErrNoResource

// newPatcher gives cc-patch the provider's own clients, so that it uses their endpoints.
func newPatcher(a *account) patcher {
	client := live.New(a.config, registry.New(a.config, registry.Options{DescribeType: a.cloudFormation.DescribeType}), ec2.FromClient(a.ec2))
	client.CloudControl = a.cloudControl
	templates := launchtemplate.Register(client, a.config)
	templates.EC2, templates.AutoScaling, templates.ActBesideRole = a.ec2, a.autoScaling, true
	return client
}

// patcherRead returns the resource as the state should hold it.
func (r *genericResource) patcherRead(ctx context.Context, state document, diagnostics *diag.Diagnostics) (document, error) {
	refreshed, err := r.patcher.Refresh(ctx, r.target(state), encode(state))
	if err != nil {
		return nil, err
	}
	warn(diagnostics, refreshed.Findings)
	return decode(refreshed.Model)
}

// patcherPlan returns the paths that force a replacement, and the read-only values that the update will change.
func (r *genericResource) patcherPlan(ctx context.Context, state, planned document, unknown []string, diagnostics *diag.Diagnostics) (replaced, recomputed []string, err error) {
	plan, err := r.patcher.Preview(ctx, r.target(state), ccpatch.Request{Prior: encode(state), Desired: encode(planned), OnlyChanges: true, Unknown: unknown})
	if err != nil {
		return nil, nil, err
	}
	warn(diagnostics, plan.Findings)
	return plan.ReplacePaths(), plan.Recomputed, nil
}

// patcherUpdate makes the changes that the user approved, waits, and checks that they read back.
func (r *genericResource) patcherUpdate(ctx context.Context, state, planned document) error {
	plan, err := r.patcher.Plan(ctx, r.target(state), ccpatch.Request{Prior: encode(state), Desired: encode(planned), OnlyChanges: true})
	if err == nil {
		_, err = r.patcher.Apply(ctx, plan)
	}
	return err
}

func (r *genericResource) target(state document) live.Resource {
	return live.Resource{Type: r.typeName, Identifier: identifier(state), RoleArn: aws.ToString(r.roleArn)}
}

// warn shows what an update will do besides, or may fail on. Terraform shows a replacement by itself.
func warn(diagnostics *diag.Diagnostics, findings []ccpatch.Finding) {
	for _, finding := range findings {
		if finding.Severity != ccpatch.SeverityInfo && finding.Code != codes.CreateOnly {
			diagnostics.AddWarning(finding.Code+" "+finding.Path, finding.Message+" "+finding.Fix)
		}
	}
}
