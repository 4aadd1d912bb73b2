package sandbox_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/internal/testenv"
	"github.com/ccpatch/ccpatch/sandbox"
)

const (
	intelImage   = "ami-0123456789abcdef0"
	armImage     = "ami-0aaaaaaaaaaaaaaaa"
	removedImage = "ami-0dead0dead0dead00"
	unknownImage = "ami-00000000000000abc"
)

// images returns each image's architecture and state, or the refusal.
func (a *account) images(ids ...string) string {
	out, err := a.ec2.DescribeImages(a.t.Context(), &ec2.DescribeImagesInput{ImageIds: ids})
	if err != nil {
		return outcome(err)
	}
	var described []string
	for _, image := range out.Images {
		described = append(described, fmt.Sprintf("%s/%s", image.Architecture, image.State))
	}
	return strings.Join(described, " ")
}

func TestImages(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true})
	equal(t, a.images(), "x86_64/available arm64/available arm64/available x86_64/available")
	equal(t, a.images(unknownImage, intelImage, armImage, armImage), "/available x86_64/available arm64/available")
	equal(t, a.images(intelImage, removedImage), "InvalidAMIID.NotFound: The image id '["+removedImage+"]' does not exist")
	expect(t, a.images(intelImage, "ami-123"), "InvalidAMIID.Malformed")

	a.RemoveImage(intelImage)
	expect(t, a.images(intelImage, removedImage), "InvalidAMIID.NotFound: The image ids")
	a.AddImage(sandbox.Image{ID: removedImage, Architecture: "arm64", State: "pending"})
	equal(t, a.images(removedImage), "arm64/pending")

	a.AddImage(sandbox.Image{ID: armImage, State: "disabled"})
	equal(t, a.images(armImage), "")
	equal(t, len(must(a.ec2.DescribeImages(t.Context(), &ec2.DescribeImagesInput{ImageIds: []string{armImage}, IncludeDisabled: aws.Bool(true)})).Images), 1)
}

func TestImagesAreSharedWithABackend(t *testing.T) {
	a := inProcess(t, sandbox.Options{Example: true, Backend: testenv.Moto(t)})
	motos := *must(a.ec2.DescribeImages(t.Context(), nil)).Images[0].ImageId
	equal(t, a.images(armImage), "arm64/available")
	equal(t, a.images(armImage, motos), "arm64/available "+a.images(motos))
	expect(t, a.images(unknownImage), "InvalidAMIID.NotFound")
	expect(t, a.images(armImage, unknownImage), "InvalidAMIID.NotFound")
	a.RemoveImage(motos)
	expect(t, a.images(motos), "InvalidAMIID.NotFound")
}

func TestInstanceTypes(t *testing.T) {
	a := inProcess(t, sandbox.Options{})
	describe := func(names ...types.InstanceType) (*ec2.DescribeInstanceTypesOutput, error) {
		return a.ec2.DescribeInstanceTypes(t.Context(), &ec2.DescribeInstanceTypesInput{InstanceTypes: names})
	}
	for want, names := range map[types.ArchitectureType][]types.InstanceType{
		"x86_64":     {"t3.large", "m7i-flex.large", "g5.xlarge", "g4dn.xlarge", "gr6.4xlarge", "m6a.large"},
		"arm64":      {"a1.large", "t4g.nano", "c6gn.large", "g5g.xlarge", "im4gn.large", "hpc7g.4xlarge", "p6e-gb200.36xlarge"},
		"x86_64_mac": {"mac1.metal"},
		"arm64_mac":  {"mac2.metal", "mac2-m2pro.metal", "mac-m4.metal"},
	} {
		described := must(describe(names...)).InstanceTypes
		equal(t, len(described), len(names))
		for _, info := range described {
			equal(t, fmt.Sprint(info.InstanceType, info.ProcessorInfo.SupportedArchitectures), fmt.Sprint(info.InstanceType, []types.ArchitectureType{want}))
		}
	}
	equal(t, outcome(errorOf(describe("t3.large", "t3.huge"))), "InvalidInstanceType: The following supplied instance types do not exist: [t3.huge]")
}
