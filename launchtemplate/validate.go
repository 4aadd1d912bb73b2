package launchtemplate

import (
	"context"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/live"
)

// EC2 stores nearly any data in a template, and its schema has no enumerations or required members.
// So a mistake shows only when a group fails to launch. The checks here follow the EC2 API reference.

var dataPath = document.Path{"LaunchTemplateData"}

// maxUserData is EC2's limit, before the data is encoded.
const maxUserData = 16 << 10

var imagePattern = regexp.MustCompile(`^(ami-[0-9a-z]+|resolve:ssm:\S+)$`)

// dataFault is one thing that is wrong with a template's data.
type dataFault struct {
	// path is below LaunchTemplateData.
	path               document.Path
	code, message, fix string
	weight             faultWeight
}

// faultWeight says when a fault blocks a plan. Otherwise it is a warning.
type faultWeight int

const (
	blocksAlways faultWeight = iota
	// blocksRequests lets another tool's patch pass. EC2 may accept the value, and that tool's user has no way to tell us so.
	blocksRequests
	blocksNever
)

func (w faultWeight) severity(onlyWarns bool) ccpatch.Severity {
	blocks := map[faultWeight]bool{blocksAlways: true, blocksRequests: !onlyWarns}
	if blocks[w] {
		return ccpatch.SeverityError
	}
	return ccpatch.SeverityWarning
}

// withDataChecked returns a change whose plans are blocked if they would break the template.
func (c *Client) withDataChecked(change live.Change) live.Change {
	unchecked, onlyWarns, prior := change.Plan, change.IsPatch || c.Lenient, change.Request.Prior
	change.Plan = func(ctx context.Context, state *live.State) (*ccpatch.Plan, error) {
		plan, err := unchecked(ctx, state)
		if err != nil || plan.Action == ccpatch.ActionReplace || !makesVersion(plan) {
			return plan, err
		}
		before := state.Hydration.Values
		if !knows(state, ec2.DataPath) {
			before = prior
		}
		findings := checkData(model(before), targetOf(plan), c.AllowValues, onlyWarns)
		if len(findings) == 0 {
			return plan, nil
		}
		d := newDraft(plan)
		d.addFindings(findings)
		return &d.Plan, nil
	}
	return change
}

// lacks reports whether an object is without a member. A null stands for a value that is not known yet, so it lacks nothing.
func lacks(object document.Value, member string) bool {
	return object.IsSet() && !object.Get(member).Exists()
}

// checkData returns a finding for each fault that the model after has and the model before has not.
// A fault that the template already has is no reason to stop another change.
// The allowed values pass although the SDK does not list them.
func checkData(before, after document.Value, allowed []string, onlyWarns bool) []ccpatch.Finding {
	// A fault is known again by its value and not by its index, since items move.
	type identity struct{ place, message, value string }
	identify := func(model document.Value, fault dataFault) identity {
		return identity{fault.path.Pattern().String(), fault.message, model.At(dataPath).At(fault.path).Text()}
	}
	old := map[identity]int{}
	for _, fault := range dataFaults(before.At(dataPath), allowed) {
		old[identify(before, fault)]++
	}
	findings := checkImageKept(before.At(dataPath), after.At(dataPath))
	for _, fault := range dataFaults(after.At(dataPath), allowed) {
		if id := identify(after, fault); old[id] > 0 {
			old[id]--
			continue
		}
		findings = append(findings, ccpatch.Finding{
			Code: fault.code, Severity: fault.weight.severity(onlyWarns), Path: dataPath.Child(fault.path...).String(), Message: fault.message, Fix: fault.fix,
		})
	}
	return findings
}

// checkImageKept warns of the removal of the image. A template may lack one, since a launch can bring its own.
func checkImageKept(before, after document.Value) []ccpatch.Finding {
	if !before.Get("ImageId").IsSet() || !lacks(after, "ImageId") {
		return nil
	}
	return []ccpatch.Finding{{
		Code: codes.BrokenTemplate, Severity: ccpatch.SeverityWarning, Path: imagePath,
		Message: "The new version has no image, so whatever launches from it must name its own.", Fix: option.Declare + ".",
	}}
}

// dataCheck collects the faults of one version's data.
type dataCheck struct {
	data   document.Value
	faults []dataFault
}

func dataFaults(data document.Value, allowed []string) []dataFault {
	c := &dataCheck{data: data}
	c.emptyStrings(nil, data)
	c.enumerations(allowed)
	c.image()
	c.userData()
	c.disks()
	c.tagSpecifications()
	c.combinations()
	return c.faults
}

func (c *dataCheck) broken(path document.Path, message, fix string) {
	c.report(blocksAlways, path, message, fix)
}

func (c *dataCheck) report(weight faultWeight, path document.Path, message, fix string) {
	c.faults = append(c.faults, dataFault{path, codes.BrokenTemplate, message, fix, weight})
}

// mayBeEmpty lists the names at which an empty string has a meaning.
var mayBeEmpty = []string{"NoDevice", "Value", "Description"}

func (c *dataCheck) emptyStrings(path document.Path, value document.Value) {
	isBlank := value.Kind() == document.String && strings.TrimSpace(value.Text()) == ""
	if isBlank && len(path) > 0 && !slices.Contains(mayBeEmpty, path[len(path)-1]) {
		weight := blocksRequests
		if path[0] == "ImageId" || path[0] == "InstanceType" {
			weight = blocksAlways
		}
		c.report(weight, path, "The value is empty, as happens when a shell variable is not set.", "Give it a value, or "+option.UnsetEmpty+" to remove it.")
	}
	for i, member := range value.Members() {
		c.emptyStrings(path.Child(value.Segment(i)), member.Value)
	}
}

// text returns the string at a path, and whether it is one that emptyStrings has not refused.
func (c *dataCheck) text(path document.Path) (string, bool) {
	value := c.data.At(path)
	return value.Text(), value.Kind() == document.String && strings.TrimSpace(value.Text()) != ""
}

func (c *dataCheck) image() {
	path := document.Path{"ImageId"}
	if image, isSet := c.text(path); isSet && !imagePattern.MatchString(image) {
		c.broken(path, "The value does not name an image.", "Give an AMI's id, such as ami-0123456789abcdef0, or resolve:ssm: and the name of a parameter.")
	}
}

func (c *dataCheck) userData() {
	path := document.Path{"UserData"}
	encoded, isSet := c.text(path)
	decoded, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case !isSet:
	case err != nil:
		c.broken(path, "User data must be base64, and this is not.", option.EncodeFile+".")
	case len(decoded) > maxUserData:
		c.broken(path, fmt.Sprintf("The user data has %d bytes, and EC2 allows %d.", len(decoded), maxUserData), "Compress it with gzip, or have it download the rest.")
	}
}

func (c *dataCheck) disks() {
	devices := map[string]bool{}
	for path, mapping := range c.data.Select(document.Path{"BlockDeviceMappings", document.Wildcard}) {
		device := mapping.Get("DeviceName")
		switch {
		case lacks(mapping, "DeviceName"):
			c.broken(path, "The mapping has no DeviceName.", "Name the device, such as /dev/xvda.")
		case device.IsScalar() && devices[device.Text()]:
			c.broken(path.Child("DeviceName"), "An earlier mapping has the same device.", "Change that mapping instead.")
		}
		devices[device.Text()] = true
		if mapping.Get("Ebs").IsSet() && mapping.Get("VirtualName").IsSet() {
			c.broken(path.Child("Ebs"), "These settings are for EBS volumes, but the mapping's VirtualName makes it an instance-store disk.",
				"Leave Ebs out, or remove VirtualName to make the disk an EBS volume.")
		}
	}
}

func (c *dataCheck) tagSpecifications() {
	for path, specification := range c.data.Select(document.Path{"TagSpecifications", document.Wildcard}) {
		switch {
		case lacks(specification, "ResourceType"):
			c.broken(path, "The tag specification has no ResourceType.", "Say what gets the tags: instance, volume, network-interface or spot-instances-request.")
		case specification.Get("ResourceType").Text() == "launch-template":
			c.broken(path.Child("ResourceType"), "These tags are for what a launch creates, so the type cannot be launch-template.",
				"Put the template's own tags in the TagSpecifications beside LaunchTemplateData.")
		}
	}
}

// combinations finds the settings that EC2 documents as excluding each other, and the one documented range.
func (c *dataCheck) combinations() {
	for _, name := range []string{"SecurityGroupIds", "SecurityGroups"} {
		if c.data.Get(name).Len() > 0 && c.data.Get("NetworkInterfaces").Len() > 0 {
			// A launch can bring its own interfaces, so this is not certain to fail.
			c.report(blocksNever, document.Path{name}, "EC2 refuses a launch that has both security groups here and NetworkInterfaces.", "Put them in each interface's Groups.")
		}
	}
	if c.data.Get("InstanceType").IsSet() && c.data.Get("InstanceRequirements").IsSet() {
		c.broken(document.Path{"InstanceRequirements"}, "A template cannot have both InstanceRequirements and InstanceType.", "Remove one of the two.")
	}
	const maxHops = 64
	path := document.Path{"MetadataOptions", "HttpPutResponseHopLimit"}
	hops, _ := document.ParseIndex(c.data.At(path).Text())
	if inRange := hops >= 1 && hops <= maxHops; c.data.At(path).IsScalar() && !inRange {
		c.broken(path, fmt.Sprintf("The hop limit must be from 1 to %d.", maxHops), "")
	}
}
