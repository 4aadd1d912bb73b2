package sandbox

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// describeInstanceTypes knows the types that the SDK lists, and gives only their architectures.
func describeInstanceTypes(r *request, in *ec2.DescribeInstanceTypesInput) (*ec2.DescribeInstanceTypesOutput, error) {
	names := types.InstanceType("").Values()
	var unknown []string
	for _, name := range in.InstanceTypes {
		if !slices.Contains(names, name) {
			unknown = append(unknown, string(name))
		}
	}
	if len(unknown) > 0 {
		return nil, refuse("InvalidInstanceType", "The following supplied instance types do not exist: [%s]", strings.Join(unknown, ", "))
	}
	if len(in.InstanceTypes) > 0 {
		names = slices.Compact(slices.Sorted(slices.Values(in.InstanceTypes)))
	}
	names, err := applyFilters(r, names, in.Filters, func(name types.InstanceType, filter string) ([]string, bool) {
		value, known := map[string]string{"instance-type": string(name), "processor-info.supported-architecture": string(architectureOf(name))}[filter]
		return []string{value}, known
	})
	if err != nil {
		return nil, err
	}
	names, token, err := page(r, names, in.NextToken, in.MaxResults, pageSize{100, 100})
	described := mapSlice(names, func(name types.InstanceType) types.InstanceTypeInfo {
		return types.InstanceTypeInfo{
			InstanceType:  name,
			ProcessorInfo: &types.ProcessorInfo{SupportedArchitectures: []types.ArchitectureType{architectureOf(name)}},
		}
	})
	return &ec2.DescribeInstanceTypesOutput{InstanceTypes: described, NextToken: token}, err
}

// armFamilyPattern matches a1, the Graviton families, which have a g after the generation, and those
// with NVIDIA's Grace processor.
var armFamilyPattern = lazyPattern(`^a1$|^[a-z]+[0-9]+g|-gb[0-9]+$`)

func architectureOf(name types.InstanceType) types.ArchitectureType {
	switch family, _, _ := strings.Cut(string(name), "."); {
	case family == "mac1":
		return types.ArchitectureTypeX8664Mac
	case strings.HasPrefix(family, "mac"):
		return types.ArchitectureTypeArm64Mac
	case armFamilyPattern().MatchString(family):
		return types.ArchitectureTypeArm64
	}
	return types.ArchitectureTypeX8664
}
