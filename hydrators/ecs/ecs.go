// Package ecs rebuilds the write-only values of ECS services, clusters and daemons.
package ecs

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, ecs.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::ECS::Service",
		Paths:   []string{"/Monitoring", "/ServiceConnectConfiguration", "/VolumeConfigurations"},
		Actions: []string{"ecs:DescribeServices", "ecs:DescribeServiceRevisions"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describeService(ctx, client(), r)
		},
	}, hydrators.Read{
		Type:    "AWS::ECS::Cluster",
		Paths:   []string{"/ServiceConnectDefaults"},
		Actions: []string{"ecs:DescribeClusters"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeClusters(ctx, &ecs.DescribeClustersInput{Clusters: []string{aws.ToString(r.ID("ClusterName"))}})
			if err != nil {
				return nil, err
			}
			return hydrators.Only(out.Clusters, "cluster")
		},
	}, hydrators.Read{
		Type: "AWS::ECS::Daemon",
		Paths: []string{
			"/CapacityProviderArns", "/DaemonTaskDefinitionArn", "/DeploymentConfiguration",
			"/EnableECSManagedTags", "/EnableExecuteCommand", "/PropagateTags",
		},
		Actions: []string{"ecs:DescribeDaemon", "ecs:DescribeDaemonRevisions", "ecs:DescribeDaemonDeployments"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return describeDaemon(ctx, client(), r)
		},
	})
}

func describeService(ctx context.Context, client *ecs.Client, r *hydrators.Resource) (hydrators.Object, error) {
	out, err := client.DescribeServices(ctx, &ecs.DescribeServicesInput{Cluster: r.ID("Cluster"), Services: []string{aws.ToString(r.ID("ServiceArn"))}})
	if err != nil {
		return nil, err
	}
	service, err := hydrators.Only(out.Services, "service")
	if err != nil {
		return nil, err
	}
	model := hydrators.Object{"Monitoring": hydrators.Unknown{}}
	primary := slices.IndexFunc(service.Deployments, func(d types.Deployment) bool { return aws.ToString(d.Status) == "PRIMARY" })
	switch controller := service.DeploymentController; {
	case primary >= 0:
		model["ServiceConnectConfiguration"] = service.Deployments[primary].ServiceConnectConfiguration
		model["VolumeConfigurations"] = service.Deployments[primary].VolumeConfigurations
	case controller == nil || controller.Type == types.DeploymentControllerTypeEcs:
		// Only the other controllers go without deployments; their task sets hold neither setting.
		return nil, errors.New("the service has no primary deployment")
	}
	if r.Wants("/Monitoring") {
		model["Monitoring"], err = describeMonitoring(ctx, client, service.CurrentServiceRevisions)
	}
	return model, err
}

// describeMonitoring returns the setting that the current revisions share. While they
// differ it is unknown, since a deployment may be moving to either of them.
func describeMonitoring(ctx context.Context, client *ecs.Client, current []types.ServiceCurrentRevisionSummary) (any, error) {
	if len(current) == 0 {
		return (*types.MonitoringConfiguration)(nil), nil
	}
	arns := make([]string, len(current))
	for i, revision := range current {
		arns[i] = aws.ToString(revision.Arn)
	}
	out, err := client.DescribeServiceRevisions(ctx, &ecs.DescribeServiceRevisionsInput{ServiceRevisionArns: arns})
	if err != nil {
		return nil, err
	}
	if len(out.ServiceRevisions) < len(arns) {
		return nil, fmt.Errorf("service revision: %w", hydrators.ErrNotFound)
	}
	first := out.ServiceRevisions[0].Monitoring
	differs := func(revision types.ServiceRevision) bool { return !reflect.DeepEqual(revision.Monitoring, first) }
	return hydrators.UnknownIf(slices.ContainsFunc(out.ServiceRevisions, differs), first), nil
}
