package ecs

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"

	"github.com/ccpatch/ccpatch/hydrators"
)

func describeDaemon(ctx context.Context, client *ecs.Client, r *hydrators.Resource) (any, error) {
	out, err := client.DescribeDaemon(ctx, &ecs.DescribeDaemonInput{DaemonArn: r.ID("DaemonArn")})
	if err != nil {
		return nil, err
	}
	daemon, err := hydrators.Present(out.Daemon, "daemon")
	if err != nil {
		return nil, err
	}
	// With several revisions, a deployment may be moving to any of them.
	if len(daemon.CurrentRevisions) != 1 {
		return hydrators.Unknown{}, nil
	}
	current := daemon.CurrentRevisions[0]
	revisions, err := client.DescribeDaemonRevisions(ctx, &ecs.DescribeDaemonRevisionsInput{DaemonRevisionArns: []string{aws.ToString(current.Arn)}})
	if err != nil {
		return nil, err
	}
	revision, err := hydrators.Only(revisions.DaemonRevisions, "daemon revision")
	if err != nil {
		return nil, err
	}
	// The schema has no property for Critical, so an update built from this revision would put it back to true.
	if revision.Critical != nil && !*revision.Critical {
		return hydrators.Unknown{}, nil
	}
	var providers []*string
	for _, provider := range current.CapacityProviders {
		providers = append(providers, provider.Arn)
	}
	model := hydrators.Object{
		"CapacityProviderArns":    providers,
		"DaemonTaskDefinitionArn": revision.DaemonTaskDefinitionArn,
		"DeploymentConfiguration": hydrators.Unknown{},
		"EnableECSManagedTags":    revision.EnableECSManagedTags,
		"EnableExecuteCommand":    revision.EnableExecuteCommand,
		"PropagateTags":           revision.PropagateTags,
	}
	if daemon.DeploymentArn != nil && r.Wants("/DeploymentConfiguration") {
		model["DeploymentConfiguration"], err = describeDeploymentConfiguration(ctx, client, *daemon.DeploymentArn)
	}
	return model, err
}

// describeDeploymentConfiguration returns a deployment's settings, which are unknown if ECS no longer has its record.
func describeDeploymentConfiguration(ctx context.Context, client *ecs.Client, arn string) (any, error) {
	out, err := client.DescribeDaemonDeployments(ctx, &ecs.DescribeDaemonDeploymentsInput{DaemonDeploymentArns: []string{arn}})
	if err != nil {
		return nil, err
	}
	if len(out.DaemonDeployments) == 0 {
		return hydrators.Unknown{}, nil
	}
	return out.DaemonDeployments[0].DeploymentConfiguration, nil
}
