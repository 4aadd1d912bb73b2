package sandbox

import (
	apigateway "github.com/aws/aws-sdk-go-v2/service/apigatewayv2/schemas"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/schemas"
	athena "github.com/aws/aws-sdk-go-v2/service/athena/schemas"
	batch "github.com/aws/aws-sdk-go-v2/service/batch/schemas"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider/schemas"
	config "github.com/aws/aws-sdk-go-v2/service/configservice/schemas"
	dms "github.com/aws/aws-sdk-go-v2/service/databasemigrationservice/schemas"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/schemas"
	ecs "github.com/aws/aws-sdk-go-v2/service/ecs/schemas"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/schemas"
	elasticache "github.com/aws/aws-sdk-go-v2/service/elasticache/schemas"
	firehose "github.com/aws/aws-sdk-go-v2/service/firehose/schemas"
	kafka "github.com/aws/aws-sdk-go-v2/service/kafka/schemas"
	flink "github.com/aws/aws-sdk-go-v2/service/kinesisanalyticsv2/schemas"
	kms "github.com/aws/aws-sdk-go-v2/service/kms/schemas"
	lambda "github.com/aws/aws-sdk-go-v2/service/lambda/schemas"
	mq "github.com/aws/aws-sdk-go-v2/service/mq/schemas"
	pipes "github.com/aws/aws-sdk-go-v2/service/pipes/schemas"
	quicksight "github.com/aws/aws-sdk-go-v2/service/quicksight/schemas"
	ram "github.com/aws/aws-sdk-go-v2/service/ram/schemas"
	redshift "github.com/aws/aws-sdk-go-v2/service/redshiftserverless/schemas"
	resolver "github.com/aws/aws-sdk-go-v2/service/route53resolver/schemas"
	s3 "github.com/aws/aws-sdk-go-v2/service/s3/schemas"
	ssm "github.com/aws/aws-sdk-go-v2/service/ssm/schemas"
)

const (
	addonType      = "AWS::EKS::Addon"
	dashboardType  = "AWS::QuickSight::Dashboard"
	ecsServiceType = "AWS::ECS::Service"
	shareType      = "AWS::RAM::ResourceShare"
)

// iamActions holds the calls whose IAM action is not named after the operation. Those of API Gateway are named after the method.
var iamActions = map[string]string{
	"quicksight:DescribeDashboardDefinition": "quicksight:DescribeDashboard",
	"s3:GetBucketLifecycleConfiguration":     "s3:GetLifecycleConfiguration",
	"s3:GetBucketReplication":                "s3:GetReplicationConfiguration",
}

// readTable lists the reads of each service, under the name that its requests are signed with.
func readTable() map[Service][]serviceRead { //nolint:funlen,nolintlint // It is a table.
	type paths = map[string]string
	return map[Service][]serviceRead{
		apiGatewayService: {{
			operation: apigateway.GetRoute, output: apigateway.GetRouteResult,
			typeName: "AWS::ApiGatewayV2::Route", by: "ApiId RouteId", missing: "NotFoundException",
		}, {
			operation: apigateway.GetAuthorizer, output: apigateway.GetAuthorizerResponse,
			typeName: "AWS::ApiGatewayV2::Authorizer", by: "ApiId AuthorizerId", missing: "NotFoundException",
		}},
		"application-autoscaling": {{
			operation: scaling.DescribeScalableTargets, output: scaling.DescribeScalableTargetsResponse,
			typeName: scalableTargetType, by: "ResourceIds=ResourceId ScalableDimension", at: "ScalableTargets",
		}, {
			operation: scaling.DescribeScalingPolicies, output: scaling.DescribeScalingPoliciesResponse,
			typeName: "AWS::ApplicationAutoScaling::ScalingPolicy", by: "ResourceId ScalableDimension", at: "ScalingPolicies",
			from: paths{"PolicyARN": "Arn"},
		}},
		"athena": {{
			operation: athena.GetWorkGroup, output: athena.GetWorkGroupOutput,
			typeName: "AWS::Athena::WorkGroup", by: "WorkGroup=Name", at: "WorkGroup", missing: "InvalidRequestException",
			from: paths{"WorkGroup.Configuration": "WorkGroupConfiguration"},
		}},
		Batch: {{
			operation: batch.DescribeComputeEnvironments, output: batch.DescribeComputeEnvironmentsResponse,
			typeName: "AWS::Batch::ComputeEnvironment", by: "ComputeEnvironments=ComputeEnvironmentArn", at: "ComputeEnvironments",
		}},
		"cognito-idp": {{
			operation: cognito.GetUserPoolMfaConfig, output: cognito.GetUserPoolMfaConfigResponse,
			typeName: "AWS::Cognito::UserPool", items: withFactors, by: "UserPoolId",
		}, {
			operation: cognito.DescribeUserPoolDomain, output: cognito.DescribeUserPoolDomainResponse,
			typeName: "AWS::Cognito::UserPoolDomain", by: "Domain", at: "DomainDescription",
		}},
		"config": {{
			operation: config.GetCustomRulePolicy, output: config.GetCustomRulePolicyResponse,
			typeName: "AWS::Config::ConfigRule", by: "ConfigRuleName", missing: "NoSuchConfigRuleException",
			from: paths{"PolicyText": "Source/CustomPolicyDetails/PolicyText"},
		}},
		"dms": {{
			operation: dms.DescribeEndpoints, output: dms.DescribeEndpointsResponse,
			typeName: "AWS::DMS::Endpoint", by: "Values=EndpointArn", at: "Endpoints", missing: "ResourceNotFoundFault",
		}},
		EC2: {{
			operation: ec2.DescribeSubnets, output: ec2.DescribeSubnetsResult,
			typeName: "AWS::EC2::Subnet", by: "SubnetId", at: "Subnets", missing: "InvalidSubnetID.NotFound",
		}, {
			operation: ec2.DescribeNetworkInterfaces, output: ec2.DescribeNetworkInterfacesResult,
			typeName: "AWS::EC2::NetworkInterface", by: "NetworkInterfaceId=Id", at: "NetworkInterfaces", missing: "InvalidNetworkInterfaceID.NotFound",
			from: paths{"NetworkInterface.NetworkInterfaceId": "Id", "PublicIpDnsNameOptions": "PublicIpDnsHostnameTypeSpecification", "DnsHostnameType": "."},
		}},
		"ecs": {{
			operation: ecs.DescribeClusters, output: ecs.DescribeClustersResponse,
			typeName: "AWS::ECS::Cluster", by: "Clusters=ClusterName", at: "Clusters",
		}, {
			// A service has one deployment and one revision, which goes by the service's own ARN.
			operation: ecs.DescribeServices, output: ecs.DescribeServicesResponse,
			typeName: ecsServiceType, by: "Services=ServiceArn", at: "Services",
			from:      paths{"Service.Deployments": ".", "Service.CurrentServiceRevisions": ".", "ServiceCurrentRevisionSummary.Arn": "ServiceArn"},
			constants: object{"Service.Status": "ACTIVE", "Deployment.Status": "PRIMARY"},
		}, {
			operation: ecs.DescribeServiceRevisions, output: ecs.DescribeServiceRevisionsResponse,
			typeName: ecsServiceType, by: "ServiceRevisionArns=ServiceArn", at: "ServiceRevisions",
			from: paths{"ServiceRevisionArn": "ServiceArn"},
		}},
		EKS: {{
			operation: eks.DescribeAddon, output: eks.DescribeAddonResponse,
			typeName: addonType, items: withAssociationARNs, by: "ClusterName AddonName", at: "Addon",
		}, {
			operation: eks.DescribePodIdentityAssociation, output: eks.DescribePodIdentityAssociationResponse,
			typeName: addonType, items: podIdentities, by: "ClusterName AssociationId", at: "Association",
		}},
		elastiCacheService: {{
			// A group has one member cluster, which goes by the group's own id.
			operation: elasticache.DescribeReplicationGroups, output: elasticache.ReplicationGroupMessage,
			typeName: replicationGroupType, items: withShards, by: "ReplicationGroupId", at: "ReplicationGroups", missing: "ReplicationGroupNotFoundFault",
			from: paths{"MemberClusters": "ReplicationGroupId"},
		}, {
			operation: elasticache.DescribeCacheClusters, output: elasticache.CacheClusterMessage,
			typeName: replicationGroupType, by: "CacheClusterId=ReplicationGroupId", at: "CacheClusters", missing: "CacheClusterNotFound",
			from: paths{
				"CacheClusterId": "ReplicationGroupId",
				"SecurityGroups": "SecurityGroupIds", "SecurityGroupId": ".",
				"CacheSecurityGroups": "CacheSecurityGroupNames", "CacheSecurityGroupName": ".",
				"CacheParameterGroup": "CacheParameterGroupName", "CacheParameterGroupName": ".",
				"NotificationConfiguration": "NotificationTopicArn", "TopicArn": ".",
			},
		}, {
			operation: elasticache.DescribeUsers, output: elasticache.DescribeUsersResult,
			typeName: cacheUserType, items: withAuthentication, by: "UserId", at: "Users", missing: "UserNotFound",
		}},
		"firehose": {{
			operation: firehose.DescribeDeliveryStream, output: firehose.DescribeDeliveryStreamOutput,
			typeName: "AWS::KinesisFirehose::DeliveryStream", by: "DeliveryStreamName", at: "DeliveryStreamDescription",
			from: paths{
				"DeliveryStreamDescription.Destinations":           ".",
				"AmazonOpenSearchServerlessDestinationDescription": "AmazonOpenSearchServerlessDestinationConfiguration",
				"AmazonopensearchserviceDestinationDescription":    "AmazonopensearchserviceDestinationConfiguration",
				"ElasticsearchDestinationDescription":              "ElasticsearchDestinationConfiguration",
				"ExtendedS3DestinationDescription":                 "ExtendedS3DestinationConfiguration",
				"HttpEndpointDestinationDescription":               "HttpEndpointDestinationConfiguration",
				"IcebergDestinationDescription":                    "IcebergDestinationConfiguration",
				"RedshiftDestinationDescription":                   "RedshiftDestinationConfiguration",
				"SnowflakeDestinationDescription":                  "SnowflakeDestinationConfiguration",
				"SplunkDestinationDescription":                     "SplunkDestinationConfiguration",
				"DestinationDescription.S3DestinationDescription":  "S3DestinationConfiguration",
				"S3DestinationDescription":                         "S3Configuration",
				"S3BackupDescription":                              "S3BackupConfiguration",
				"VpcConfigurationDescription":                      "VpcConfiguration",
			},
		}},
		"kafka": {{
			operation: kafka.DescribeConfigurationRevision, output: kafka.DescribeConfigurationRevisionResponse,
			typeName: "AWS::MSK::Configuration", by: "Arn Revision=LatestRevision/Revision", missing: "NotFoundException",
		}},
		"kinesisanalytics": {{
			operation: flink.DescribeApplication, output: flink.DescribeApplicationResponse,
			typeName: "AWS::KinesisAnalyticsV2::Application", by: "ApplicationName", at: "ApplicationDetail",
			from: paths{
				"ApplicationConfigurationDescription": "ApplicationConfiguration",
				"EnvironmentPropertyDescriptions":     "EnvironmentProperties",
				"PropertyGroupDescriptions":           "PropertyGroups",
			},
		}},
		KMS: {{
			operation: kms.GetKeyRotationStatus, output: kms.GetKeyRotationStatusResponse,
			typeName: "AWS::KMS::Key", by: "KeyId", missing: "NotFoundException",
			from: paths{"KeyRotationEnabled": "EnableKeyRotation"},
		}},
		Lambda: {{
			operation: lambda.GetFunction, output: lambda.GetFunctionResponse,
			typeName: functionType, by: "FunctionName",
			from:      paths{"GetFunctionResponse.Configuration": ".", "FunctionArn": "Arn"},
			constants: object{"Code": object{}, "SnapStart": object{"ApplyOn": "None"}},
		}},
		"mq": {{
			operation: mq.DescribeBroker, output: mq.DescribeBrokerResponse,
			typeName: brokerType, by: "BrokerId=Id", missing: "NotFoundException",
			from: paths{"BrokerId": "Id", "Configurations": "Configuration", "Configurations.Current": "."},
		}},
		"pipes": {{
			operation: pipes.DescribePipe, output: pipes.DescribePipeResponse,
			typeName: "AWS::Pipes::Pipe", by: "Name", missing: "NotFoundException",
		}},
		"quicksight": {{
			operation: quicksight.DescribeDashboardDefinition, output: quicksight.DescribeDashboardDefinitionResponse,
			typeName: dashboardType, by: "AwsAccountId DashboardId",
		}, {
			operation: quicksight.DescribeDashboard, output: quicksight.DescribeDashboardResponse,
			typeName: dashboardType, items: withVersionDescription, by: "AwsAccountId DashboardId", at: "Dashboard",
		}, {
			operation: quicksight.DescribeDashboardPermissions, output: quicksight.DescribeDashboardPermissionsResponse,
			typeName: dashboardType, by: "AwsAccountId DashboardId",
		}, {
			operation: quicksight.ListFoldersForResource, output: quicksight.ListFoldersForResourceResponse,
			typeName: dashboardType, by: "ResourceArn=Arn", from: paths{"Folders": "FolderArns"},
		}},
		"ram": {{
			operation: ram.ListResourceSharePermissions, output: ram.ListResourceSharePermissionsResponse,
			typeName: shareType, by: "ResourceShareArn=Arn", missing: "UnknownResourceException",
			from: paths{"Permissions": "PermissionArns", "Arn": "."},
		}, {
			operation: ram.GetResourceShareAssociations, output: ram.GetResourceShareAssociationsResponse,
			typeName: shareType, items: shareAssociations, by: "ResourceShareArns=ResourceShareArn AssociationType", at: "ResourceShareAssociations",
			constants: object{"Status": "ASSOCIATED"},
		}, {
			operation: ram.ListSourceAssociations, output: ram.ListSourceAssociationsResponse,
			typeName: shareType, by: "ResourceShareArns=Arn", missing: "UnknownResourceException",
			from: paths{"SourceAssociations": "Sources", "SourceId": "."}, constants: object{"Status": "ASSOCIATED"},
		}},
		RedshiftServerless: {{
			operation: redshift.GetWorkgroup, output: redshift.GetWorkgroupResponse,
			typeName: workgroupType, by: "WorkgroupName", at: "Workgroup", constants: object{"Workgroup.Status": "AVAILABLE"},
		}},
		"route53resolver": {{
			operation: resolver.ListFirewallDomains, output: resolver.ListFirewallDomainsResponse,
			typeName: "AWS::Route53Resolver::FirewallDomainList", by: "FirewallDomainListId=Id",
		}},
		s3Service: {{
			operation: s3.GetBucketLifecycleConfiguration, output: s3.GetBucketLifecycleConfigurationOutput,
			typeName: bucketType, items: having("LifecycleConfiguration"), by: "Bucket=BucketName", missing: "NoSuchLifecycleConfiguration",
			from: paths{"Rules": "LifecycleConfiguration/Rules", "Expiration": ".", "LifecycleExpiration.Days": "ExpirationInDays", "LifecycleExpiration.Date": "ExpirationDate"},
		}, {
			operation: s3.GetBucketReplication, output: s3.GetBucketReplicationOutput,
			typeName: bucketType, items: having("ReplicationConfiguration"), by: "Bucket=BucketName", missing: "ReplicationConfigurationNotFoundError",
		}},
		"ssm": {{
			operation: ssm.DescribeParameters, output: ssm.DescribeParametersResult,
			typeName: parameterType, items: withPolicyList, by: "Values=Name", at: "Parameters",
		}},
	}
}
