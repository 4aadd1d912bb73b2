package sandbox

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"path"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsarn "github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	cfnshapes "github.com/aws/aws-sdk-go-v2/service/cloudformation/schemas"
	cfntypes "github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/aws-sdk-go-v2/service/sts"
	stsshapes "github.com/aws/aws-sdk-go-v2/service/sts/schemas"
	ststypes "github.com/aws/aws-sdk-go-v2/service/sts/types"
)

// serveAccount answers the calls that clients make before they touch a resource.
func (s *Sandbox) serveAccount(r *request) (reply, error) {
	switch r.Action() {
	case "cloudformation:DescribeType":
		return serveQuery(r, cfnshapes.DescribeTypeInput, cfnshapes.DescribeTypeOutput, s.describeType)
	case "sts:AssumeRole":
		return serveQuery(r, stsshapes.AssumeRoleRequest, stsshapes.AssumeRoleResponse, assumeRole)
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

// MFACode is the code that every MFA device shows in the sandbox.
const MFACode = "123456"

// assumeRole grants any role, and checks only the code of an MFA device that the request names.
// As on AWS, each session has keys of its own. Their id holds the role's account, so that a test can tell whose they are.
func assumeRole(_ *request, in *sts.AssumeRoleInput) (*sts.AssumeRoleOutput, error) {
	if in.SerialNumber != nil && aws.ToString(in.TokenCode) != MFACode {
		return nil, &apiError{http.StatusForbidden, "AccessDenied", "MultiFactorAuthentication failed with invalid MFA one time pass code."}
	}
	lasts := time.Duration(cmp.Or(aws.ToInt32(in.DurationSeconds), 3600)) * time.Second
	role, err := awsarn.Parse(aws.ToString(in.RoleArn))
	if err != nil {
		return nil, refuse("ValidationError", "%s is invalid", aws.ToString(in.RoleArn))
	}
	role.Service, role.Resource = "sts", "assumed-role/"+path.Base(role.Resource)+"/"+aws.ToString(in.RoleSessionName)
	return &sts.AssumeRoleOutput{
		AssumedRoleUser: &ststypes.AssumedRoleUser{Arn: aws.String(role.String()), AssumedRoleId: aws.String("sandbox")},
		Credentials: &ststypes.Credentials{
			AccessKeyId: aws.String("ASIA" + role.AccountID + rand.Text()[:8]), SecretAccessKey: aws.String(rand.Text()), SessionToken: aws.String(rand.Text()),
			Expiration: aws.Time(time.Now().Add(lasts)),
		},
	}, nil
}
