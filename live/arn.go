package live

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// arnForm says how a type's ARN is made. In resource, ${Name} stands for that property of the read.
type arnForm struct{ service, resource string }

// arnForms are for the types whose read has no ARN, and whose tag edit can be blocked, if only by a denied read. They follow AWS's Service Authorization Reference.
var arnForms = map[string]arnForm{
	"AWS::EC2::VerifiedAccessTrustProvider": {"ec2", "verified-access-trust-provider/${VerifiedAccessTrustProviderId}"},
	"AWS::ApiGatewayV2::Api":                {"apigateway", "/apis/${ApiId}"},
	"AWS::Athena::WorkGroup":                {"athena", "workgroup/${Name}"},
	"AWS::Cassandra::Keyspace":              {"cassandra", "/keyspace/${KeyspaceName}/"},
	"AWS::Cassandra::Table":                 {"cassandra", "/keyspace/${KeyspaceName}/table/${TableName}"},
	"AWS::CodePipeline::Webhook":            {"codepipeline", "webhook:${Name}"},
	"AWS::Cognito::IdentityPool":            {"cognito-identity", "identitypool/${Id}"},
	"AWS::EC2::NetworkInterface":            {"ec2", "network-interface/${Id}"},
	"AWS::EC2::Subnet":                      {"ec2", "subnet/${SubnetId}"},
	"AWS::EC2::VPCEndpointService":          {"ec2", "vpc-endpoint-service/${ServiceId}"},
	"AWS::ElastiCache::CacheCluster":        {"elasticache", "cluster:${ClusterName}"},
	"AWS::ElastiCache::ReplicationGroup":    {"elasticache", "replicationgroup:${ReplicationGroupId}"},
	"AWS::ElasticBeanstalk::Environment":    {"elasticbeanstalk", "environment/${ApplicationName}/${EnvironmentName}"},
	"AWS::GuardDuty::IPSet":                 {"guardduty", "detector/${DetectorId}/ipset/${Id}"},
	"AWS::GuardDuty::ThreatIntelSet":        {"guardduty", "detector/${DetectorId}/threatintelset/${Id}"},
	"AWS::KinesisAnalyticsV2::Application":  {"kinesisanalytics", "application/${ApplicationName}"},
	"AWS::Redshift::Cluster":                {"redshift", "cluster:${ClusterIdentifier}"},
	"AWS::SES::EmailIdentity":               {"ses", "identity/${EmailIdentity}"},
	"AWS::SSM::Parameter":                   {"ssm", "parameter/${Name}"},
	"AWS::Synthetics::Canary":               {"synthetics", "canary:${Name}"},
}

// arnOf returns a resource's ARN, or "" if it cannot be told. For a type in arnForms that takes a call for the caller's account.
func (c *Client) arnOf(ctx context.Context, s *schema.Schema, read document.Value) string {
	form, hasForm := arnForms[s.TypeName()]
	if given := arnIn(s, read); given != "" || !hasForm {
		return given
	}
	isWhole := true
	resource := os.Expand(form.resource, func(property string) string {
		isWhole = isWhole && read.Get(property).Text() != ""
		// A parameter's name may start with a slash, which its ARN does not repeat.
		return strings.TrimPrefix(read.Get(property).Text(), "/")
	})
	identity, err := c.STS.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil || !isWhole {
		return ""
	}
	caller, err := arn.Parse(aws.ToString(identity.Arn))
	if err != nil {
		return ""
	}
	if form.service == "apigateway" {
		// API Gateway's ARNs have no account.
		caller.AccountID = ""
	}
	return arn.ARN{Partition: caller.Partition, Service: form.service, Region: c.CloudControl.Options().Region, AccountID: caller.AccountID, Resource: resource}.String()
}

// arnIn returns the resource's ARN if its read has it: as its primary identifier, or in the
// read-only property that is named for it, as QueueArn or Arn is for a queue. Otherwise it returns "".
func arnIn(s *schema.Schema, read document.Value) string {
	var found string
	for _, member := range read.Members() {
		stem, isNamedARN := strings.CutSuffix(strings.ToLower(member.Key), "arn")
		isOwn := isNamedARN && (stem == "resource" || strings.HasSuffix(strings.ToLower(s.TypeName()), stem))
		isIdentifier := len(s.PrimaryIdentifier()) == 1 && slices.Equal(s.PrimaryIdentifier()[0], document.Path{member.Key})
		switch isGivenByAWS := s.Root().Member(member.Key).Is(schema.ReadOnly) && arn.IsARN(member.Value.Text()); {
		case isGivenByAWS && isIdentifier:
			return member.Value.Text()
		case isGivenByAWS && isOwn:
			found = cmp.Or(found, member.Value.Text())
		}
	}
	return found
}
