// Package terraform reads the plans and states of Terraform and OpenTofu, as
// `show -json` prints them, and writes configuration for the awscc provider.
package terraform

import "strings"

// awsccPrefix starts the name of every resource type of the awscc provider.
const awsccPrefix = "awscc_"

// brands are the names that awscc keeps as one word.
var brands = strings.NewReplacer(
	"CloudFormation", "Cloudformation", "CloudFront", "Cloudfront", "CloudWatch", "Cloudwatch", "CNAMEs", "Cnames", "FSx", "Fsx",
	"OTel", "Otel",
)

// ResourceType returns awscc's name for a type: awscc_ec2_launch_template for AWS::EC2::LaunchTemplate.
func ResourceType(typeName string) string {
	_, rest, _ := strings.Cut(typeName, "::")
	service, resource, _ := strings.Cut(rest, "::")
	return awsccPrefix + strings.ToLower(service) + "_" + snakeCase(resource)
}

// topLevelAttribute returns awscc's name for a property at the top of a model,
// where Terraform keeps id and provider for itself.
func topLevelAttribute(typeName, property string) string {
	switch name := snakeCase(property); name {
	case "id":
		return snakeCase(typeName[strings.LastIndexByte(typeName, ':')+1:]) + "_id"
	case "provider":
		return "provider_name"
	default:
		return name
	}
}

// snakeCase splits a name where awscc does, which is not always where a reader
// would: TargetGroupARNs is target_group_ar_ns, Ipv6 is ipv_6 and S3Key is s3_key.
func snakeCase(name string) string {
	name = brands.Replace(name)
	snake := make([]byte, 0, len(name)+len(name)/2)
	for i := range len(name) {
		c := name[i]
		if i > 0 && startsWord(name[i-1], c, i+1 < len(name) && isLower(name[i+1])) {
			snake = append(snake, '_')
		}
		switch {
		case isUpper(c):
			c += 'a' - 'A'
		case !isLower(c) && !isDigit(c):
			c = '_'
		}
		snake = append(snake, c)
	}
	return string(snake)
}

func startsWord(previous, c byte, lowerFollows bool) bool {
	switch {
	case isLower(previous):
		return isUpper(c) || isDigit(c)
	case isDigit(previous):
		return isUpper(c) || isLower(c)
	}
	return isUpper(previous) && isUpper(c) && lowerFollows
}

func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
