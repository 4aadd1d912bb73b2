package sandbox_test

import (
	"fmt"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/batch"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	ekstypes "github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/ccpatch/ccpatch/sandbox"
)

func newGroup(name, template, version string) *autoscaling.CreateAutoScalingGroupInput {
	return &autoscaling.CreateAutoScalingGroupInput{
		AutoScalingGroupName: &name, MinSize: aws.Int32(0), MaxSize: aws.Int32(1),
		LaunchTemplate: &astypes.LaunchTemplateSpecification{LaunchTemplateName: &template, Version: &version},
	}
}

func (a *account) groupNames() (names []string) {
	for pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(a.groups, nil); pages.HasMorePages(); {
		for _, g := range must(pages.NextPage(a.t.Context())).AutoScalingGroups {
			names = append(names, *g.AutoScalingGroupName)
		}
	}
	return names
}

func (a *account) group(name string) astypes.AutoScalingGroup {
	return must(a.groups.DescribeAutoScalingGroups(a.t.Context(), &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})).AutoScalingGroups[0]
}

func TestNativeGroupUpdates(t *testing.T) {
	type reference = astypes.LaunchTemplateSpecification
	a := serve(t, sandbox.Options{Example: true})
	update := func(in autoscaling.UpdateAutoScalingGroupInput) string {
		in.AutoScalingGroupName = aws.String("web-mixed")
		return outcome(errorOf(a.groups.UpdateAutoScalingGroup(t.Context(), &in)))
	}
	id, name := aws.String(web), aws.String("web")
	expect(t, update(autoscaling.UpdateAutoScalingGroupInput{LaunchTemplate: &reference{LaunchTemplateId: id, LaunchTemplateName: name}}),
		"ValidationError: Valid requests must contain either launchTemplateId or LaunchTemplateName")
	expect(t, update(autoscaling.UpdateAutoScalingGroupInput{MixedInstancesPolicy: a.group("web-mixed").MixedInstancesPolicy}), "ValidationError")
	expect(t, update(autoscaling.UpdateAutoScalingGroupInput{LaunchTemplate: &reference{LaunchTemplateId: id, Version: aws.String("9")}}), "ValidationError")

	expect(t, update(autoscaling.UpdateAutoScalingGroupInput{MaxSize: aws.Int32(1)}), "")
	g := a.group("web-mixed")
	equal(t, *g.DesiredCapacity, 1)
	equal(t, *g.MixedInstancesPolicy.LaunchTemplate.Overrides[1].LaunchTemplateSpecification.LaunchTemplateId, web)

	expect(t, update(autoscaling.UpdateAutoScalingGroupInput{LaunchTemplate: &reference{LaunchTemplateId: id}}), "")
	g = a.group("web-mixed")
	equal(t, g.MixedInstancesPolicy == nil, true)
	equal(t, *g.LaunchTemplate.LaunchTemplateName+" "+*g.LaunchTemplate.Version, "web $Default")

	expect(t, outcome(errorOf(a.groups.CreateAutoScalingGroup(t.Context(), newGroup("web", "web", "1")))), "AlreadyExists")
	tags := must(a.groups.DescribeTags(t.Context(), &autoscaling.DescribeTagsInput{Filters: []astypes.Filter{{Name: aws.String("auto-scaling-group"), Values: []string{"web"}}}}))
	equal(t, len(tags.Tags), 1)
}

func TestInstanceRefresh(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	name := aws.String("web")
	refresh := func(version string) (progress []string) {
		in := &autoscaling.StartInstanceRefreshInput{AutoScalingGroupName: name, DesiredConfiguration: &astypes.DesiredConfiguration{
			LaunchTemplate: &astypes.LaunchTemplateSpecification{LaunchTemplateName: name, Version: &version},
		}}
		must(a.groups.StartInstanceRefresh(t.Context(), in))
		expect(t, outcome(errorOf(a.groups.StartInstanceRefresh(t.Context(), in))), "InstanceRefreshInProgress")
		for range 3 {
			r := must(a.groups.DescribeInstanceRefreshes(t.Context(), &autoscaling.DescribeInstanceRefreshesInput{AutoScalingGroupName: name})).InstanceRefreshes[0]
			progress = append(progress, fmt.Sprint(r.Status, *r.PercentageComplete, aws.ToString(r.StatusReason)))
		}
		return progress
	}
	equal(t, refresh("1"), []string{"InProgress0", "InProgress50", "Successful100"})
	must(a.groups.CreateOrUpdateTags(t.Context(), &autoscaling.CreateOrUpdateTagsInput{Tags: []astypes.Tag{
		{ResourceId: name, Key: aws.String(sandbox.FailRefreshTag), Value: aws.String("unhealthy")},
	}}))
	equal(t, refresh("2"), []string{"InProgress0", "InProgress50", "Failed50unhealthy"})
	equal(t, *a.group("web").LaunchTemplate.Version, "1")
}

func TestNodegroups(t *testing.T) {
	a := serve(t, sandbox.Options{Example: true})
	client, cluster, name := eks.NewFromConfig(a.config), aws.String("demo"), aws.String("workers")
	equal(t, must(client.ListClusters(t.Context(), nil)).Clusters, []string{"demo"})
	equal(t, must(client.ListNodegroups(t.Context(), &eks.ListNodegroupsInput{ClusterName: cluster})).Nodegroups, []string{"workers"})
	expect(t, outcome(errorOf(client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: cluster, NodegroupName: cluster}))), "ResourceNotFoundException")
	versions := func() string {
		described := must(client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: cluster, NodegroupName: name})).Nodegroup
		managed := a.group(*described.Resources.AutoScalingGroups[0].Name)
		return *described.LaunchTemplate.Version + " " + *managed.MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification.Version
	}
	equal(t, versions(), "2 2")
	contains(t, a.property(sandbox.GroupType, "eks-demo-workers", "Tags"), `"Key":"eks:nodegroup-name"`)

	move := func(template string) (*eks.UpdateNodegroupVersionOutput, error) {
		return client.UpdateNodegroupVersion(t.Context(), &eks.UpdateNodegroupVersionInput{
			ClusterName: cluster, NodegroupName: name, LaunchTemplate: &ekstypes.LaunchTemplateSpecification{Name: &template, Version: aws.String("1")},
		})
	}
	expect(t, outcome(errorOf(move("web"))), "InvalidParameterException")
	id := must(move("nodes")).Update.Id
	expect(t, outcome(errorOf(move("nodes"))), "ResourceInUseException")
	for _, want := range []ekstypes.UpdateStatus{"InProgress", "Successful"} {
		equal(t, must(client.DescribeUpdate(t.Context(), &eks.DescribeUpdateInput{Name: cluster, NodegroupName: name, UpdateId: id})).Update.Status, want)
	}
	equal(t, versions(), "1 1")

	expect(t, a.update(sandbox.NodegroupType, "demo/workers", `[{"op":"replace","path":"/LaunchTemplate/Version","value":"2"}]`), "FAILED InvalidRequest: Either")
	expect(t, a.update(sandbox.NodegroupType, "demo/workers", `[{"op":"add","path":"/LaunchTemplate","value":{"Name":"nodes","Version":"2"}}]`), "")
	expect(t, a.update(sandbox.NodegroupType, "demo/workers", `[{"op":"add","path":"/Labels","value":{"Tier":"a"}}]`), "")
	equal(t, versions(), "2 2")
	equal(t, must(client.DescribeNodegroup(t.Context(), &eks.DescribeNodegroupInput{ClusterName: cluster, NodegroupName: name})).Nodegroup.Labels, map[string]string{"Tier": "a"})
	expect(t, a.delete(sandbox.NodegroupType, "demo/workers"), "")
	equal(t, len(a.groupNames()), 6)
}

func TestFleetsAndComputeEnvironments(t *testing.T) {
	a := serve(t, sandbox.Options{})
	ref := &ec2types.FleetLaunchTemplateSpecification{LaunchTemplateId: aws.String(web), Version: aws.String("2")}
	check(a.AddFleet(ec2types.FleetData{FleetId: aws.String("fleet-1"), LaunchTemplateConfigs: []ec2types.FleetLaunchTemplateConfig{{LaunchTemplateSpecification: ref}}}))
	check(a.AddSpotFleet(ec2types.SpotFleetRequestConfig{SpotFleetRequestId: aws.String("sfr-1"), SpotFleetRequestConfig: &ec2types.SpotFleetRequestConfigData{
		LaunchTemplateConfigs: []ec2types.LaunchTemplateConfig{{LaunchTemplateSpecification: ref}},
	}}))
	check(a.AddComputeEnvironment(batchtypes.ComputeEnvironmentDetail{ComputeEnvironmentName: aws.String("jobs"), ComputeResources: &batchtypes.ComputeResource{
		LaunchTemplate: &batchtypes.LaunchTemplateSpecification{Overrides: []batchtypes.LaunchTemplateSpecificationOverride{{Version: ref.Version}}},
	}}))
	contains(t, outcome(a.AddFleet(ec2types.FleetData{})), "has no id")

	fleet := must(a.ec2.DescribeFleets(t.Context(), &ec2.DescribeFleetsInput{})).Fleets[0]
	equal(t, *fleet.LaunchTemplateConfigs[0].LaunchTemplateSpecification.Version, "2")
	spot := must(a.ec2.DescribeSpotFleetRequests(t.Context(), nil)).SpotFleetRequestConfigs[0]
	equal(t, *spot.SpotFleetRequestConfig.LaunchTemplateConfigs[0].LaunchTemplateSpecification.Version, "2")
	environment := must(batch.NewFromConfig(a.config).DescribeComputeEnvironments(t.Context(), nil)).ComputeEnvironments[0]
	equal(t, *environment.ComputeResources.LaunchTemplate.Overrides[0].Version, "2")
}
