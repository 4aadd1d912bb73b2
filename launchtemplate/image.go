package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

const imagePath = ec2.DataPath + "/ImageId"

// launch is an image that the rollout newly has something launch, or newly launch on an instance type.
type launch struct {
	image, instanceType string
	// group is set if the type is that of a group's override.
	group string
	// isNewImage says that it was not the image before. Otherwise a fault of the image itself is none of the rollout's making.
	isNewImage bool
}

func isParameterImage(image string) bool { return strings.HasPrefix(image, "resolve:ssm:") }

// launchesOf returns what is new when something goes from one version's data to another's. Overrides take the place of the data's instance type.
func launchesOf(from, to document.Value, group string, overrides []string) (launches []launch) {
	image, instanceType := to.Get("ImageId").Text(), to.Get("InstanceType").Text()
	isNewImage := image != from.Get("ImageId").Text()
	if len(overrides) == 0 && (isNewImage || instanceType != from.Get("InstanceType").Text()) {
		return []launch{{image: image, instanceType: instanceType, isNewImage: isNewImage}}
	}
	for i := 0; isNewImage && i < len(overrides); i++ {
		launches = append(launches, launch{image, overrides[i], group, true})
	}
	return launches
}

// checkImages blocks a rollout after which an image could not be launched. EC2 stores any image in a template, so that shows only at a launch.
func (r *rollout) checkImages(ctx context.Context) error {
	// A provider's user has no way to overrule the check, and its image may be made later in the same run.
	if r.Stopped() || r.isForProvider() || r.undoesFailure() {
		return nil
	}
	var launches []launch
	if r.making != nil {
		launches = launchesOf(r.dataAt(r.base), r.targetData, "", nil)
	}
	var imageless []string
	for _, u := range r.users {
		for _, use := range u.uses {
			if !use.changes() {
				continue
			}
			from, to := dataOf(r.versions[use.version]), r.dataAt(use.way.To)
			launches = append(launches, launchesOf(from, to, u.name, use.instanceTypes)...)
			// EKS chooses an image for a node group whose template has none.
			if u.kind == KindGroup && use.needsImage() && from.Get("ImageId").IsSet() && !to.Get("ImageId").Exists() {
				imageless = append(imageless, u.name)
			}
		}
	}
	if len(imageless) > 0 {
		r.block(codes.BrokenTemplate, imagePath, "These groups would get a version with no image, and could no longer launch instances: "+listed(imageless)+".",
			"Give them a version that has an image, or first give each of their overrides an ImageId of its own.")
	}
	var findings []ccpatch.Finding
	for _, l := range launches {
		isAllowed := slices.Contains(r.client.AllowValues, l.image) || slices.Contains(r.client.AllowValues, "*")
		if l.image == "" || isParameterImage(l.image) || isAllowed {
			continue
		}
		if r.making != nil && l.isNewImage && l.image == r.targetData.Get("ImageId").Text() {
			r.making.Image = l.image
		}
		finding, err := r.checkLaunch(ctx, l)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			finding = ccpatch.Finding{Code: codes.Unchecked, Severity: ccpatch.SeverityWarning, Path: imagePath, Message: "The image " + l.image + " could not be checked: " + err.Error()}
		}
		if finding.Code != "" && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	r.addFindings(findings)
	return nil
}

// checkLaunch returns the zero Finding if nothing is known to be wrong.
func (r *rollout) checkLaunch(ctx context.Context, l launch) (ccpatch.Finding, error) {
	fault := ccpatch.Finding{
		Code: codes.UnusableImage, Severity: ccpatch.SeverityError, Path: imagePath,
		Fix: "Use another image. If this one is right all the same, " + option.AllowImage + " " + l.image + ".",
	}
	image, err := r.shared.images.Get(ctx, l.image, func() (ec2types.Image, error) { return r.client.describeImage(ctx, l.image) })
	switch {
	case err != nil:
		return ccpatch.Finding{}, err
	case image.ImageId == nil:
		fault.Message = fmt.Sprintf("The image %s does not exist in %s, or this account may not use it.", l.image, r.client.region)
	case !isAvailable(&image):
		fault.Message = fmt.Sprintf("The image %s cannot be launched, since its state is %s.", l.image, image.State)
	case image.Architecture == "" || l.instanceType == "":
		return ccpatch.Finding{}, nil
	default:
		supported, err := r.shared.architectures.Get(ctx, l.instanceType, func() ([]ec2types.ArchitectureType, error) { return r.client.architecturesOf(ctx, l.instanceType) })
		if len(supported) == 0 || slices.Contains(supported, ec2types.ArchitectureType(image.Architecture)) {
			return ccpatch.Finding{}, err
		}
		launcher := "the instance type " + l.instanceType
		if l.group != "" {
			launcher += " of group " + l.group
		}
		fault.Message = fmt.Sprintf("The image %s is for %s, and %s needs %s.", l.image, image.Architecture, launcher, supported[len(supported)-1])
		return fault, nil
	}
	if !l.isNewImage {
		fault.Severity, fault.Fix = ccpatch.SeverityWarning, "Give the template another image."
	}
	return fault, nil
}

func isAvailable(image *ec2types.Image) bool {
	return image.ImageId != nil && cmp.Or(image.State, ec2types.ImageStateAvailable) == ec2types.ImageStateAvailable
}

// checkStillAvailable fails only if EC2 says that an image cannot be launched. A check that fails is no verdict, as at planning.
func (c *Client) checkStillAvailable(ctx context.Context, id string) error {
	if image, err := c.describeImage(ctx, id); err == nil && !isAvailable(&image) {
		return fmt.Errorf("the image %s is no longer available, so the launch template is not updated: the image %w", id, live.ErrStale)
	}
	return ctx.Err()
}

// describeImage returns the zero Image for one that EC2 does not find. One that was deregistered a short time ago is left out of the reply.
func (c *Client) describeImage(ctx context.Context, id string) (ec2types.Image, error) {
	output, err := c.ec2().DescribeImages(ctx, &awsec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: aws.Bool(true), IncludeDisabled: aws.Bool(true)})
	var refusal smithy.APIError
	switch {
	case errors.As(err, &refusal) && strings.HasPrefix(refusal.ErrorCode(), "InvalidAMIID."):
		return ec2types.Image{}, nil
	case err != nil:
		return ec2types.Image{}, hydrators.NameDenied(err, "ec2:DescribeImages")
	case output.Images == nil:
		return ec2types.Image{}, ErrEmptyReply
	case len(output.Images) == 0:
		return ec2types.Image{}, nil
	}
	return output.Images[0], nil
}

func (c *Client) architecturesOf(ctx context.Context, instanceType string) ([]ec2types.ArchitectureType, error) {
	output, err := c.ec2().DescribeInstanceTypes(ctx, &awsec2.DescribeInstanceTypesInput{InstanceTypes: []ec2types.InstanceType{ec2types.InstanceType(instanceType)}})
	switch {
	case err != nil:
		return nil, hydrators.NameDenied(err, "ec2:DescribeInstanceTypes")
	case len(output.InstanceTypes) == 0 || output.InstanceTypes[0].ProcessorInfo == nil:
		return nil, ErrEmptyReply
	}
	return output.InstanceTypes[0].ProcessorInfo.SupportedArchitectures, nil
}
