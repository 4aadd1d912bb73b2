package sandbox

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	asshapes "github.com/aws/aws-sdk-go-v2/service/autoscaling/schemas"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// Deny sets the IAM actions that callers lack, such as "ec2:CreateTags" or "eks:*". With none, all
// are allowed again. The handlers keep their own permissions, as when Cloud Control is given a role.
//
// Moving a group to a template version, natively or through Cloud Control with no RoleArn, also needs
// ec2:CreateTags if the version has tag specifications, and ssm:GetParameters if it has a resolve:ssm: image.
func (s *Sandbox) Deny(actions ...string) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.denied = slices.Clone(actions)
}

func (t *traffic) denies(action string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.denied, func(pattern string) bool {
		matched, _ := path.Match(strings.ToLower(pattern), strings.ToLower(action))
		return matched
	})
}

func (s *Sandbox) authorize(r *request) error {
	if s.traffic.denies(r.Action()) {
		return accessDenied(r.Call)
	}
	if r.Action() != "autoscaling:UpdateAutoScalingGroup" {
		return nil
	}
	in, err := decodeQuery[autoscaling.UpdateAutoScalingGroupInput](r, asshapes.UpdateAutoScalingGroupType)
	if err != nil {
		return err
	}
	refs := references(in.LaunchTemplate, in.MixedInstancesPolicy)
	return s.authorizeLaunch(mapSlice(slices.Sorted(maps.Keys(refs)), func(place string) *types.LaunchTemplateSpecification { return refs[place] }))
}

// authorizeLaunch checks that the caller could launch instances from each version. It leaves a
// reference that names no version for the service to refuse.
func (s *Sandbox) authorizeLaunch(refs []*types.LaunchTemplateSpecification) error {
	cannotTag, cannotResolve := s.traffic.denies("ec2:CreateTags"), s.traffic.denies("ssm:GetParameters")
	if !cannotTag && !cannotResolve {
		return nil
	}
	for _, ref := range refs {
		// The check is Auto Scaling's own, so it takes no token from the account's buckets.
		out, err := s.ec2Client().DescribeLaunchTemplateVersions(context.Background(), &ec2.DescribeLaunchTemplateVersionsInput{
			LaunchTemplateId: ref.LaunchTemplateId, LaunchTemplateName: ref.LaunchTemplateName,
			Versions: []string{cmp.Or(aws.ToString(ref.Version), defaultAlias)},
		})
		if err != nil || ref.LaunchTemplateId == nil && ref.LaunchTemplateName == nil {
			continue
		}
		for _, v := range out.LaunchTemplateVersions {
			if data := v.LaunchTemplateData; data != nil && (cannotTag && len(data.TagSpecifications) > 0 || cannotResolve && hasImageAlias(data)) {
				return &apiError{http.StatusForbidden, "AccessDenied", "You are not authorized to use launch template: " + aws.ToString(v.LaunchTemplateId)}
			}
		}
	}
	return nil
}

func accessDenied(c Call) error {
	message := "User: " + callerARN + " is not authorized to perform: " + c.Action() +
		" because no identity-based policy allows the " + c.Action() + " action"
	switch {
	case c.Service == EC2:
		return &apiError{403, "UnauthorizedOperation", "You are not authorized to perform this operation. " + message}
	case c.Service == CloudControl, c.Service == Tagging:
		return &apiError{400, "AccessDeniedException", message}
	case c.Service.speaksJSON():
		return &apiError{403, "AccessDeniedException", message}
	}
	return &apiError{403, "AccessDenied", message}
}
