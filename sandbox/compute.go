package sandbox

import (
	"sync"

	asshapes "github.com/aws/aws-sdk-go-v2/service/autoscaling/schemas"
	astypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	ec2shapes "github.com/aws/aws-sdk-go-v2/service/ec2/schemas"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// compute is the built-in EC2, Auto Scaling and Batch. It runs no instances.
type compute struct {
	region string

	mu             sync.Mutex
	templates      table[template]
	templateByName map[string]*template
	templateSerial int
	unknownXML     unknownXML
	// replies holds EC2's answers by operation and client token.
	replies map[string]rememberedReply

	groups    table[astypes.AutoScalingGroup]
	refreshes map[string][]*astypes.InstanceRefresh // By group, newest first.
	serial    int

	instances      map[string][]astypes.Instance // By group.
	warmPools      map[string][]astypes.Instance // By group.
	instanceSerial int
	refreshTargets map[string]*astypes.AutoScalingGroup // By refresh id.

	fleets       table[ec2types.FleetData]
	spotFleets   table[ec2types.SpotFleetRequestConfig]
	environments table[batchtypes.ComputeEnvironmentDetail]
}

type rememberedReply struct {
	parameters string
	body       []byte
}

func newCompute(region string) *compute {
	return &compute{
		region:         region,
		templateByName: map[string]*template{},
		unknownXML:     unknownXML{},
		replies:        map[string]rememberedReply{},
		refreshes:      map[string][]*astypes.InstanceRefresh{},
		instances:      map[string][]astypes.Instance{},
		warmPools:      map[string][]astypes.Instance{},
		refreshTargets: map[string]*astypes.AutoScalingGroup{},
	}
}

func (c *compute) nextID() string {
	c.serial++
	return uuid(c.serial)
}

func (c *compute) serve(r *request) (reply, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.Service == AutoScaling {
		return c.serveAutoScaling(r)
	}
	if r.ClientToken == "" {
		return c.serveEC2(r)
	}
	key, parameters := r.Operation+" "+r.ClientToken, r.form.Encode()
	if earlier, ok := c.replies[key]; ok {
		if earlier.parameters != parameters {
			return reply{}, refuse("IdempotentParameterMismatch", "Client token already used before with different parameters.")
		}
		return xmlReply(earlier.body), nil
	}
	out, err := c.serveEC2(r)
	if err == nil {
		c.replies[key] = rememberedReply{parameters, out.body}
	}
	return out, err
}

func (c *compute) serveEC2(r *request) (reply, error) {
	switch r.Operation {
	case "CreateLaunchTemplate":
		return serveQuery(r, ec2shapes.CreateLaunchTemplateRequest, ec2shapes.CreateLaunchTemplateResult, c.createTemplate)
	case "DescribeLaunchTemplates":
		return serveQuery(r, ec2shapes.DescribeLaunchTemplatesRequest, ec2shapes.DescribeLaunchTemplatesResult, c.describeTemplates)
	case "ModifyLaunchTemplate":
		return serveQuery(r, ec2shapes.ModifyLaunchTemplateRequest, ec2shapes.ModifyLaunchTemplateResult, c.modifyTemplate)
	case "DeleteLaunchTemplate":
		return serveQuery(r, ec2shapes.DeleteLaunchTemplateRequest, ec2shapes.DeleteLaunchTemplateResult, c.deleteTemplate)
	case "CreateLaunchTemplateVersion":
		return serveQuery(r, ec2shapes.CreateLaunchTemplateVersionRequest, ec2shapes.CreateLaunchTemplateVersionResult, c.createVersion)
	case "DescribeLaunchTemplateVersions":
		return serveQuery(r, ec2shapes.DescribeLaunchTemplateVersionsRequest, ec2shapes.DescribeLaunchTemplateVersionsResult, c.describeVersions, c.unknownXML)
	case "DeleteLaunchTemplateVersions":
		return serveQuery(r, ec2shapes.DeleteLaunchTemplateVersionsRequest, ec2shapes.DeleteLaunchTemplateVersionsResult, c.deleteVersions)
	case "CreateTags":
		return serveQuery(r, ec2shapes.CreateTagsRequest, nil, c.createTags)
	case "DeleteTags":
		return serveQuery(r, ec2shapes.DeleteTagsRequest, nil, c.deleteTags)
	case "DescribeTags":
		return serveQuery(r, ec2shapes.DescribeTagsRequest, ec2shapes.DescribeTagsResult, c.describeTags)
	case "DescribeInstanceTypes":
		return serveQuery(r, ec2shapes.DescribeInstanceTypesRequest, ec2shapes.DescribeInstanceTypesResult, describeInstanceTypes)
	case "DescribeFleets":
		return serveQuery(r, ec2shapes.DescribeFleetsRequest, ec2shapes.DescribeFleetsResult, c.describeFleets)
	case "DescribeSpotFleetRequests":
		return serveQuery(r, ec2shapes.DescribeSpotFleetRequestsRequest, ec2shapes.DescribeSpotFleetRequestsResponse, c.describeSpotFleets)
	}
	return reply{}, r.unsupported()
}

func (c *compute) serveAutoScaling(r *request) (reply, error) {
	switch r.Operation {
	case "CreateAutoScalingGroup":
		return serveQuery(r, asshapes.CreateAutoScalingGroupType, nil, c.createGroup)
	case "UpdateAutoScalingGroup":
		return serveQuery(r, asshapes.UpdateAutoScalingGroupType, nil, c.updateGroup)
	case "DeleteAutoScalingGroup":
		return serveQuery(r, asshapes.DeleteAutoScalingGroupType, nil, c.deleteGroup)
	case "DescribeAutoScalingGroups":
		return serveQuery(r, asshapes.AutoScalingGroupNamesType, asshapes.AutoScalingGroupsType, c.describeGroups)
	case "CreateOrUpdateTags":
		return serveQuery(r, asshapes.CreateOrUpdateTagsType, nil, c.setGroupTags)
	case "DeleteTags":
		return serveQuery(r, asshapes.DeleteTagsType, nil, c.deleteGroupTags)
	case "DescribeTags":
		return serveQuery(r, asshapes.DescribeTagsType, asshapes.TagsType, c.describeGroupTags)
	case "StartInstanceRefresh":
		return serveQuery(r, asshapes.StartInstanceRefreshType, asshapes.StartInstanceRefreshAnswer, c.startRefresh)
	case "CancelInstanceRefresh":
		return serveQuery(r, asshapes.CancelInstanceRefreshType, asshapes.CancelInstanceRefreshAnswer, c.cancelRefresh)
	case "SetInstanceProtection":
		return serveQuery(r, asshapes.SetInstanceProtectionQuery, asshapes.SetInstanceProtectionAnswer, c.protectInstances)
	case "DescribeWarmPool":
		return serveQuery(r, asshapes.DescribeWarmPoolType, asshapes.DescribeWarmPoolAnswer, c.describeWarmPool)
	case "EnterStandby":
		return serveQuery(r, asshapes.EnterStandbyQuery, asshapes.EnterStandbyAnswer, c.enterStandby)
	case "DescribeInstanceRefreshes":
		return serveQuery(r, asshapes.DescribeInstanceRefreshesType, asshapes.DescribeInstanceRefreshesAnswer, c.describeRefreshes)
	}
	return reply{}, r.unsupported()
}
