package rewrite

import "strings"

// Tool is a Cloud Control client whose habits are known.
type Tool uint8

// The tools.
const (
	// OtherTool is any client that is not known, such as the aws CLI.
	OtherTool Tool = iota
	// AWSCC is terraform-provider-awscc.
	AWSCC
	// CloudControlResource is aws_cloudcontrolapi_resource, of terraform-provider-aws.
	CloudControlResource
	// AWSNative is pulumi-aws-native.
	AWSNative
)

// pulumiPartnerCode is the whole User-Agent of aws-native, in lower case.
const pulumiPartnerCode = "apn/1.1 (c7qiae2l6usvzoynupds6v7hf)"

// ToolOf returns the tool that a User-Agent names.
func ToolOf(userAgent string) Tool {
	names := func(text string) bool { return strings.Contains(strings.ToLower(userAgent), text) }
	switch {
	case names("terraform-provider-awscc"):
		return AWSCC
	case names("terraform-provider-aws/"):
		return CloudControlResource
	case names(pulumiPartnerCode), names("aws-native"), names("awsnative"):
		return AWSNative
	}
	return OtherTool
}

// ResendsWriteOnly reports whether the tool sends every write-only value that it has with each update.
func (t Tool) ResendsWriteOnly() bool { return t == AWSCC || t == AWSNative }

// IndexesDeclared reports whether the tool counts list items in its declaration, whatever a read returns.
func (t Tool) IndexesDeclared() bool { return t == CloudControlResource || t == AWSNative }

// AfterFailure says what the tool's state holds after an update was refused or failed, and how to mend it.
// It is empty for a tool that is not known to have a state.
func (t Tool) AfterFailure() string {
	switch t {
	case CloudControlResource:
		return "aws_cloudcontrolapi_resource saves the new desired_state even when its update fails. The state will now show the change as made, " +
			"so the next plan will be empty although the resource has not got the change. " +
			"To mend that, put the old desired_state back and apply it under cc-patch exec, then remove the cause and make the change again."
	case AWSCC, AWSNative:
		return "The tool's state keeps the old values, so its next plan will show this change again. Remove the cause, and apply again."
	}
	return ""
}
