package sandbox

import (
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfnshapes "github.com/aws/aws-sdk-go-v2/service/cloudformation/schemas"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	stsshapes "github.com/aws/aws-sdk-go-v2/service/sts/schemas"
)

// serveAccount answers the calls that clients make before they touch a resource.
func (s *Sandbox) serveAccount(r *request) (reply, error) {
	switch r.Action() {
	case "cloudformation:DescribeType":
		return serveQuery(r, cfnshapes.DescribeTypeInput, cfnshapes.DescribeTypeOutput, s.describeType)
	case "sts:GetCallerIdentity":
		return serveQuery(r, stsshapes.GetCallerIdentityRequest, stsshapes.GetCallerIdentityResponse, s.getCallerIdentity)
	}
	return reply{}, r.unsupported()
}

func (s *Sandbox) describeType(_ *request, in *cloudformation.DescribeTypeInput) (*cloudformation.DescribeTypeOutput, error) {
	if in.TypeName == nil || in.Type != cfntypes.RegistryTypeResource {
		return nil, refuse("CFNRegistryException", "The sandbox describes types by Type RESOURCE and TypeName.")
	}
	schema, err := s.schemas.lookup(*in.TypeName)
	if err != nil {
		return nil, err
	}
	provisioning := cfntypes.ProvisioningTypeNonProvisionable
	switch {
	case schema.supports("update"):
		provisioning = cfntypes.ProvisioningTypeFullyMutable
	case schema.supports("create"):
		provisioning = cfntypes.ProvisioningTypeImmutable
	}
	return &cloudformation.DescribeTypeOutput{
		Arn:              aws.String("arn:aws:cloudformation:" + s.opts.Region + "::type/resource/" + dashed(*in.TypeName)),
		Type:             in.Type,
		TypeName:         in.TypeName,
		Schema:           aws.String(string(schema.source)),
		ProvisioningType: provisioning,
		DeprecatedStatus: cfntypes.DeprecatedStatusLive,
		Visibility:       cfntypes.VisibilityPublic,
		IsDefaultVersion: aws.Bool(true),
	}, nil
}

func (s *Sandbox) getCallerIdentity(*request, *sts.GetCallerIdentityInput) (*sts.GetCallerIdentityOutput, error) {
	caller := strings.Replace(callerARN, AccountID, s.opts.Account, 1)
	return &sts.GetCallerIdentityOutput{Account: aws.String(s.opts.Account), Arn: &caller, UserId: aws.String("sandbox")}, nil
}
