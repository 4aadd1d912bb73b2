package fleet

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"

	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch/internal/document"
)

// listingRule is what a type's schema does not say about its listing.
type listingRule struct {
	types []string
	// awsOwn marks the listed resources that belong to AWS.
	awsOwn *mark
	// otherRegion is set if the listing covers every region. It is a pattern for the message with which the read of another region's resource is refused.
	otherRegion string
	// parents are pointers to the values that can name a parent. The list handler needs one of them, unless there is a defaultParent.
	parents []string
	// defaultParent is the parent that is listed when none is named.
	defaultParent string
	// evidence is graded as in docs/developers/rules.md.
	evidence, source string
}

// mark is a pattern for a top-level property or, if property is empty, for the identifier.
type mark struct{ property, pattern string }

const (
	listResourcesSource = "welldone-cloud/aws-list-resources, apply_default_resources_filter"
	// The language server says that these types need a parent, and not which property names it.
	parentSource = "aws-cloudformation/cloudformation-languageserver, REQUIRES_RESOURCE_MODEL, and the type's schema"
	// s3Redirect is S3's answer to a request in the wrong region, by its code, its status or its text.
	s3Redirect = `PermanentRedirect|Status Code: 301\b|must be addressed using the specified endpoint`
)

// listingRules has at most one rule for a type. A default resource that the account may change, such as Athena's primary workgroup, is not AWS's own.
var listingRules = []listingRule{
	{types: []string{"AWS::S3::Bucket"}, otherRegion: s3Redirect, evidence: "inferred", source: "aws/aws-cli#6464 for the listing, and S3's error PermanentRedirect for the refusal"},
	{types: []string{"AWS::S3::BucketPolicy"}, otherRegion: s3Redirect, evidence: "inferred", source: "Its list handler asks for s3:ListAllMyBuckets, as the bucket's does."},

	{types: []string{"AWS::IAM::ManagedPolicy"}, awsOwn: &mark{pattern: `^arn:[^:]+:iam::aws:policy/`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::KMS::Alias"}, awsOwn: &mark{pattern: `^alias/aws/`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::SSM::Document"}, awsOwn: &mark{pattern: `(?i)^(aws|amazon|amzn)`}, evidence: "documented", source: "The reserved prefixes of Name in CreateDocument."},
	{types: []string{"AWS::SSM::PatchBaseline"}, awsOwn: &mark{"Name", `^AWS-`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::EC2::PrefixList"}, awsOwn: &mark{"OwnerId", `^AWS$`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::RAM::Permission"}, awsOwn: &mark{"PermissionType", `^AWS_MANAGED$`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::AppConfig::DeploymentStrategy"}, awsOwn: &mark{pattern: `^AppConfig\.`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::CodeDeploy::DeploymentConfig"}, awsOwn: &mark{pattern: `^CodeDeployDefault\.`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::ECS::CapacityProvider"}, awsOwn: &mark{pattern: `^FARGATE(_SPOT)?$`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::RDS::OptionGroup"}, awsOwn: &mark{pattern: `^default:`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::Route53Resolver::ResolverRule"}, awsOwn: &mark{pattern: `^rslvr-autodefined-`}, evidence: "observed", source: listResourcesSource},
	{types: []string{"AWS::Route53Resolver::FirewallDomainList"}, awsOwn: &mark{"CreatorRequestId", `^AWSManaged`}, evidence: "observed", source: listResourcesSource},
	{
		types: []string{
			"AWS::RDS::DBParameterGroup", "AWS::RDS::DBClusterParameterGroup", "AWS::Neptune::DBParameterGroup", "AWS::Neptune::DBClusterParameterGroup",
			"AWS::ElastiCache::ParameterGroup", "AWS::MemoryDB::ParameterGroup",
		},
		awsOwn: &mark{pattern: `^default\.`}, evidence: "observed", source: listResourcesSource,
	},

	{types: []string{"AWS::RDS::DBProxyTargetGroup"}, parents: []string{"/DBProxyName"}, evidence: "inferred", source: parentSource},
	{types: []string{"AWS::QuickSight::DataSet", "AWS::QuickSight::DataSource"}, parents: []string{"/AwsAccountId"}, evidence: "inferred", source: parentSource},
	{types: []string{"AWS::Kendra::DataSource", "AWS::Kendra::Faq"}, parents: []string{"/IndexId"}, evidence: "inferred", source: parentSource},
	{types: []string{"AWS::IoTSiteWise::Dashboard"}, parents: []string{"/ProjectId"}, evidence: "inferred", source: parentSource},
	{types: []string{"AWS::IoTSiteWise::Project"}, parents: []string{"/PortalId"}, evidence: "inferred", source: parentSource},
	{
		types:   []string{"AWS::IoTSiteWise::AccessPolicy"},
		parents: []string{"/AccessPolicyResource/Portal/id", "/AccessPolicyResource/Project/id"}, evidence: "inferred", source: parentSource,
	},
	{types: []string{"AWS::S3Outposts::AccessPoint"}, parents: []string{"/Bucket"}, evidence: "inferred", source: parentSource},
	{
		types:   []string{"AWS::Events::Rule"},
		parents: []string{"/EventBusName"}, defaultParent: "default",
		evidence: "inferred", source: "platform-engineering-labs/formae-plugin-aws lists rules with an EventBusName for each bus.",
	},
}

// listingRuleFor returns a type's rule, or one that says nothing.
func listingRuleFor(typeName string) listingRule {
	for _, rule := range listingRules {
		if slices.Contains(rule.types, typeName) {
			return rule
		}
	}
	return listingRule{}
}

// showsAWSOwns reports whether an identifier, or the properties that are known so far, show that a resource is AWS's own.
func (r *listingRule) showsAWSOwns(identifier string, properties json.RawMessage) bool {
	if r.awsOwn == nil {
		return false
	}
	text := identifier
	if r.awsOwn.property != "" {
		known, _ := document.Parse(properties) // What cannot be parsed shows nothing.
		text = known.Get(r.awsOwn.property).Text()
	}
	return regexp.MustCompile(r.awsOwn.pattern).MatchString(text)
}

// showsOtherRegion reports whether a read failed because the resource is in another region. A denial or "not found" does not show that.
func (r *listingRule) showsOtherRegion(readErr error) bool {
	var refusal smithy.APIError
	return r.otherRegion != "" && errors.As(readErr, &refusal) && regexp.MustCompile(r.otherRegion).MatchString(refusal.ErrorMessage())
}
