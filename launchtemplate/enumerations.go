package launchtemplate

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// enumeration is a place in a template's data with the values that the SDK lists for it.
type enumeration struct {
	place  document.Path
	values []string
}

func enumerationAt[Enum interface {
	~string
	Values() []Enum
}](pointer string) enumeration {
	var enum Enum
	listed := enumeration{place: document.ParsePointer(pointer)}
	for _, value := range enum.Values() {
		listed.values = append(listed.values, string(value))
	}
	return listed
}

// enumerations has every enumeration of the SDK's RequestLaunchTemplateData, which a test checks.
var enumerations = sync.OnceValue(func() []enumeration {
	return []enumeration{
		enumerationAt[types.MultiAzConfigurationType]("/BlockDeviceMappings/*/Ebs/MultiAvailabilityZoneConfiguration/ConfigurationType"),
		enumerationAt[types.VolumeType]("/BlockDeviceMappings/*/Ebs/VolumeType"),
		enumerationAt[types.CapacityReservationPreference]("/CapacityReservationSpecification/CapacityReservationPreference"),
		enumerationAt[types.AmdSevSnpSpecification]("/CpuOptions/AmdSevSnp"),
		enumerationAt[types.NestedVirtualizationSpecification]("/CpuOptions/NestedVirtualization"),
		enumerationAt[types.ShutdownBehavior]("/InstanceInitiatedShutdownBehavior"),
		enumerationAt[types.MarketType]("/InstanceMarketOptions/MarketType"),
		enumerationAt[types.InstanceInterruptionBehavior]("/InstanceMarketOptions/SpotOptions/InstanceInterruptionBehavior"),
		enumerationAt[types.SpotInstanceType]("/InstanceMarketOptions/SpotOptions/SpotInstanceType"),
		enumerationAt[types.AcceleratorManufacturer]("/InstanceRequirements/AcceleratorManufacturers/*"),
		enumerationAt[types.AcceleratorName]("/InstanceRequirements/AcceleratorNames/*"),
		enumerationAt[types.AcceleratorType]("/InstanceRequirements/AcceleratorTypes/*"),
		enumerationAt[types.BareMetal]("/InstanceRequirements/BareMetal"),
		enumerationAt[types.BurstablePerformance]("/InstanceRequirements/BurstablePerformance"),
		enumerationAt[types.CpuManufacturer]("/InstanceRequirements/CpuManufacturers/*"),
		enumerationAt[types.InstanceGeneration]("/InstanceRequirements/InstanceGenerations/*"),
		enumerationAt[types.LocalStorage]("/InstanceRequirements/LocalStorage"),
		enumerationAt[types.LocalStorageType]("/InstanceRequirements/LocalStorageTypes/*"),
		enumerationAt[types.InstanceType]("/InstanceType"),
		enumerationAt[types.LaunchTemplateAutoRecoveryState]("/MaintenanceOptions/AutoRecovery"),
		enumerationAt[types.LaunchTemplateInstanceMetadataEndpointState]("/MetadataOptions/HttpEndpoint"),
		enumerationAt[types.LaunchTemplateInstanceMetadataProtocolIpv6]("/MetadataOptions/HttpProtocolIpv6"),
		enumerationAt[types.LaunchTemplateHttpTokensState]("/MetadataOptions/HttpTokens"),
		enumerationAt[types.LaunchTemplateInstanceMetadataTagsState]("/MetadataOptions/InstanceMetadataTags"),
		enumerationAt[types.InstanceBandwidthWeighting]("/NetworkPerformanceOptions/BandwidthWeighting"),
		enumerationAt[types.Tenancy]("/Placement/Tenancy"),
		enumerationAt[types.HostnameType]("/PrivateDnsNameOptions/HostnameType"),
		enumerationAt[types.SecondaryInterfaceType]("/SecondaryInterfaces/*/InterfaceType"),
		enumerationAt[types.SecondaryInterfaceVlanMode]("/SecondaryInterfaces/*/VlanMode"),
		enumerationAt[types.ResourceType]("/TagSpecifications/*/ResourceType"),
		// The SDK has a plain string here, and gives the values in its comment.
		{document.ParsePointer("/CreditSpecification/CpuCredits"), []string{"standard", "unlimited"}},
	}
})

func (c *dataCheck) enumerations(allowed []string) {
	for _, enum := range enumerations() {
		for path := range c.data.Select(enum.place) {
			value, isSet := c.text(path)
			isAllowed := slices.Contains(allowed, value) || slices.Contains(allowed, "*")
			if isSet && !isAllowed && !slices.Contains(enum.values, value) {
				c.faults = append(c.faults, dataFault{
					weight: blocksRequests, path: path, code: codes.UnlistedValue, message: "EC2 is not known to accept this value." + enum.hint(value),
					fix: "Correct it or, if AWS has added the value lately, " + option.AllowValue + ".",
				})
			}
		}
	}
}

// hint lists the values if they are few, and otherwise names the one that was probably meant.
func (e enumeration) hint(value string) string {
	const few = 8
	if len(e.values) <= few {
		return fmt.Sprintf(" The known ones are %s.", strings.Join(e.values, ", "))
	}
	if nearest := schema.Nearest(value, e.values); nearest != "" {
		return fmt.Sprintf(" The nearest known one is %s.", nearest)
	}
	return ""
}
