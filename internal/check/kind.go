package check

import (
	"github.com/ccpatch/ccpatch/internal/terraform"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// kind is the part that a resource plays in a plan, whichever provider declares it.
type kind int

const (
	launchTemplate kind = iota + 1
	autoScalingGroup
	launchConfiguration
	nodeGroup
)

const (
	templateType      = launchtemplate.TemplateType
	groupType         = launchtemplate.GroupType
	configurationType = "AWS::AutoScaling::LaunchConfiguration"
	nodeGroupType     = "AWS::EKS::Nodegroup"
)

var kinds = map[string]kind{
	templateType: launchTemplate, groupType: autoScalingGroup, configurationType: launchConfiguration, nodeGroupType: nodeGroup,
}

// classicTypes are the aws provider's own resources that are reviewed, which do not go through
// Cloud Control. Each has the Cloud Control type that matches it, if the review needs that.
var classicTypes = map[string]string{
	"aws_launch_template":           templateType,
	"aws_launch_configuration":      configurationType,
	"aws_autoscaling_group":         groupType,
	"aws_eks_node_group":            nodeGroupType,
	"aws_batch_compute_environment": "",
	"aws_ec2_fleet":                 "",
	"aws_spot_fleet_request":        "",
}

func isReviewed(resourceType string) bool {
	_, isClassic := classicTypes[resourceType]
	return isClassic || terraform.IsAWSCC(resourceType) || resourceType == terraform.CloudControlResource
}

func (r *resource) isAWSCC() bool { return terraform.IsAWSCC(r.Type) }

// isGeneric reports whether the resource is an aws_cloudcontrolapi_resource.
func (r *resource) isGeneric() bool { return r.Type == terraform.CloudControlResource }

// isClassic reports whether the resource is one of the aws provider's own, such as aws_launch_template.
func (r *resource) isClassic() bool { return !r.isAWSCC() && !r.isGeneric() }
