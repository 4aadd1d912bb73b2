package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators/all"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/launchtemplate"
)

// terraformNames are the AWS provider's names for common types that do not spell out the type's own name.
var terraformNames = map[string]string{
	"instance": "AWS::EC2::Instance", "subnet": "AWS::EC2::Subnet", "route": "AWS::EC2::Route", "vpc": "AWS::EC2::VPC",
	"dbinstance": "AWS::RDS::DBInstance", "rdscluster": "AWS::RDS::DBCluster", "ebsvolume": "AWS::EC2::Volume", "asg": launchtemplate.GroupType,
	"launchtemplate": launchtemplate.TemplateType,
	"lb":             "AWS::ElasticLoadBalancingV2::LoadBalancer", "alb": "AWS::ElasticLoadBalancingV2::LoadBalancer",
	"lblistener": "AWS::ElasticLoadBalancingV2::Listener", "lbtargetgroup": "AWS::ElasticLoadBalancingV2::TargetGroup",
	"cloudwatcheventrule": "AWS::Events::Rule", "cloudwatchmetricalarm": "AWS::CloudWatch::Alarm", "iampolicy": "AWS::IAM::ManagedPolicy",
}

// typeNames returns the types in --schemas or in the cached public zip, and otherwise those that cc-patch has a hydrator or a rule for. It asks AWS nothing.
func (a *app) typeNames(ctx context.Context) []string {
	var names []string
	if schemas, err := a.offlineSchemas(ctx); err == nil && !a.sandbox {
		names, _ = schemas.TypeNames(ctx)
	}
	if len(names) == 0 {
		names = knownTypeNames()
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// knownTypeNames returns the types that have a hydrator or a rule, some more than once.
func knownTypeNames() []string {
	names := slices.Collect(maps.Values(terraformNames))
	for _, read := range all.New(aws.Config{}).Reads() {
		names = append(names, read.Type)
	}
	rules, _ := schema.BuiltIn()
	for _, rule := range rules.All() {
		names = slices.AppendSeq(names, maps.Keys(rule.At))
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == schema.AnyType })
}

// suggestTypes returns the types that a name may stand for, such as LaunchTemplate, aws_launch_template,
// awscc_ec2_launch_template, aws-native:ec2:LaunchTemplate or a misspelling.
func suggestTypes(typed string, names []string) []string {
	const most = 4
	wanted := withoutProvider(typed)
	if name, listed := terraformNames[wanted]; listed {
		return []string{name}
	}
	var byBoth, byResource, byEnding []string
	spelledBy, longestEnding := map[string]string{}, len("key")
	for _, name := range names {
		qualified, resource := shortForms(name)
		spelledBy[qualified], spelledBy[resource] = name, name
		switch {
		case wanted == qualified:
			byBoth = append(byBoth, name)
		case wanted == resource:
			byResource = append(byResource, name)
		case strings.HasSuffix(wanted, resource) && len(resource) > longestEnding:
			byEnding, longestEnding = []string{name}, len(resource)
		case strings.HasSuffix(wanted, resource) && len(resource) == longestEnding:
			byEnding = append(byEnding, name)
		}
	}
	var byMisspelling []string
	if nearest := schema.Nearest(wanted, slices.Sorted(maps.Keys(spelledBy))); nearest != "" {
		byMisspelling = []string{spelledBy[nearest]}
	}
	// An ending that several types share, such as Cluster, says too little.
	if len(byEnding) > 1 {
		byEnding = nil
	}
	for _, found := range [][]string{byBoth, byResource, byEnding, byMisspelling} {
		if len(found) > 0 {
			return found[:min(len(found), most)]
		}
	}
	return nil
}

// withoutProvider returns the letters of a type's name as it was typed, less what names AWS or a provider.
func withoutProvider(typed string) string {
	wanted := lettersOf(typed)
	for _, provider := range []string{"awscc", "awsnative", "aws"} {
		wanted = strings.TrimPrefix(wanted, provider)
	}
	return wanted
}

// shortForms returns the letters of a type's service and resource, and those of its resource alone.
func shortForms(name string) (qualified, resource string) {
	_, qualified, _ = strings.Cut(name, "::")
	_, resource, _ = strings.Cut(qualified, "::")
	return lettersOf(qualified), lettersOf(resource)
}

// lettersOf returns the letters and digits of a name, in lower case.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
