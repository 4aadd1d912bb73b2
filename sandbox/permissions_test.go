package sandbox_test

import (
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/sandbox"
)

const notAuthorized = "AccessDenied: You are not authorized to use launch template: " + web

func TestMovingAGroupNeedsWhatItsVersionUses(t *testing.T) {
	const tagged, aliased = "2", "4"
	for _, c := range []struct{ denied, refusedVersion, allowedVersion string }{
		{"ec2:CreateTags", tagged, aliased},
		{"ssm:GetParameters", aliased, tagged},
	} {
		a := inProcess(t, sandbox.Options{Example: true})
		must(a.AddVersion("web", sandbox.Version{Data: aliasedImageData}))
		a.Deny(c.denied)
		natively := func(version string) string {
			return outcome(errorOf(a.groups.UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
				AutoScalingGroupName: aws.String("web"), LaunchTemplate: webVersion(version),
			})))
		}
		patch := func(version string) string { return "[" + moveTo("/LaunchTemplate", web, version) + "]" }

		expect(t, natively(c.refusedVersion), notAuthorized)
		expect(t, a.update(sandbox.GroupType, "web", patch(c.refusedVersion)), "FAILED "+notAuthorized)
		equal(t, *a.group("web").LaunchTemplate.Version, "3")
		expect(t, natively("9"), "ValidationError")
		expect(t, natively(c.allowedVersion), "")
		expect(t, a.update(sandbox.GroupType, "web-pinned", patch(c.allowedVersion)), "")

		expect(t, a.result(must(a.cc.UpdateResource(t.Context(), &cloudcontrol.UpdateResourceInput{
			TypeName: aws.String(sandbox.GroupType), Identifier: aws.String("web"), PatchDocument: aws.String(patch(c.refusedVersion)),
			RoleArn: aws.String("arn:aws:iam::123456789012:role/deploy"),
		})).ProgressEvent), "")
		expect(t, a.update(sandbox.GroupType, "web", `[{"op":"add","path":"/MaxSize","value":"5"}]`), "")
	}
}

func TestAnOverrideNeedsPermissionToo(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	must(a.AddVersion("web", sandbox.Version{Data: aliasedImageData}))
	a.Deny("ssm:*")
	expect(t, outcome(errorOf(a.groups.UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: aws.String("web-mixed"), MixedInstancesPolicy: &types.MixedInstancesPolicy{LaunchTemplate: &types.LaunchTemplate{
			LaunchTemplateSpecification: webVersion("3"), Overrides: []types.LaunchTemplateOverrides{{LaunchTemplateSpecification: webVersion("$Latest")}},
		}},
	}))), notAuthorized)
}
