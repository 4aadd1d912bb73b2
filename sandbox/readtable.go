package sandbox

import (
	"net/http"

	acmpca "github.com/aws/aws-sdk-go-v2/service/acmpca/schemas"
	amplify "github.com/aws/aws-sdk-go-v2/service/amplify/schemas"
	apigateway "github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	scaling "github.com/aws/aws-sdk-go-v2/service/applicationautoscaling/schemas"
	insights "github.com/aws/aws-sdk-go-v2/service/applicationinsights/schemas"
	apprunner "github.com/aws/aws-sdk-go-v2/service/apprunner/schemas"
	athena "github.com/aws/aws-sdk-go-v2/service/athena/schemas"
	"github.com/aws/aws-sdk-go-v2/service/backup"
	"github.com/aws/aws-sdk-go-v2/service/batch"
	"github.com/aws/aws-sdk-go-v2/service/bedrock"
	cloudformation "github.com/aws/aws-sdk-go-v2/service/cloudformation/schemas"
	cognito "github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider"
	config "github.com/aws/aws-sdk-go-v2/service/configservice"
	dms "github.com/aws/aws-sdk-go-v2/service/databasemigrationservice"
	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/schemas"
	ecs "github.com/aws/aws-sdk-go-v2/service/ecs/schemas"
	eks "github.com/aws/aws-sdk-go-v2/service/eks/schemas"
	elasticache "github.com/aws/aws-sdk-go-v2/service/elasticache/schemas"
	events "github.com/aws/aws-sdk-go-v2/service/eventbridge/schemas"
	"github.com/aws/aws-sdk-go-v2/service/firehose"
	"github.com/aws/aws-sdk-go-v2/service/guardduty"
	sitewise "github.com/aws/aws-sdk-go-v2/service/iotsitewise"
	kafka "github.com/aws/aws-sdk-go-v2/service/kafka/schemas"
	keyspaces "github.com/aws/aws-sdk-go-v2/service/keyspaces/schemas"
	flink "github.com/aws/aws-sdk-go-v2/service/kinesisanalyticsv2"
	kms "github.com/aws/aws-sdk-go-v2/service/kms/schemas"
	lambda "github.com/aws/aws-sdk-go-v2/service/lambda/schemas"
	microvms "github.com/aws/aws-sdk-go-v2/service/lambdamicrovms/schemas"
	mq "github.com/aws/aws-sdk-go-v2/service/mq/schemas"
	"github.com/aws/aws-sdk-go-v2/service/opensearch"
	pipes "github.com/aws/aws-sdk-go-v2/service/pipes/schemas"
	"github.com/aws/aws-sdk-go-v2/service/quicksight"
	ram "github.com/aws/aws-sdk-go-v2/service/ram/schemas"
	"github.com/aws/aws-sdk-go-v2/service/rbin"
	redshift "github.com/aws/aws-sdk-go-v2/service/redshiftserverless"
	resolver "github.com/aws/aws-sdk-go-v2/service/route53resolver"
	s3 "github.com/aws/aws-sdk-go-v2/service/s3/schemas"
	ses "github.com/aws/aws-sdk-go-v2/service/sesv2/schemas"
	ssm "github.com/aws/aws-sdk-go-v2/service/ssm/schemas"
	contacts "github.com/aws/aws-sdk-go-v2/service/ssmcontacts/schemas"
	"github.com/aws/smithy-go/traits"
)

const (
	daemonType     = "AWS::ECS::Daemon"
	insightsType   = "AWS::ApplicationInsights::Application"
	addonType      = "AWS::EKS::Addon"
	dashboardType  = "AWS::QuickSight::Dashboard"
	ecsServiceType = "AWS::ECS::Service"
	shareType      = "AWS::RAM::ResourceShare"
)

// iamActions holds the calls whose IAM action is not named after the operation. Those of API Gateway are named after the method.
var iamActions = map[string]string{
	"cassandra:GetKeyspace":                  "cassandra:Select",
	"cassandra:GetTable":                     "cassandra:Select",
	"cassandra:GetTableAutoScalingSettings":  "application-autoscaling:DescribeScalableTargets",
	"quicksight:DescribeAnalysisDefinition":  "quicksight:DescribeAnalysis",
	"quicksight:DescribeTemplateDefinition":  "quicksight:DescribeTemplate",
	"quicksight:DescribeDashboardDefinition": "quicksight:DescribeDashboard",
	"s3:GetBucketLifecycleConfiguration":     "s3:GetLifecycleConfiguration",
	"s3:GetBucketReplication":                "s3:GetReplicationConfiguration",
}

// readTable lists the reads of each service, under the name that its requests are signed with.
func readTable() map[Service][]serviceRead { //nolint:funlen,nolintlint // It is a table.
	type paths = map[string]string
	folders := func(kind string) serviceRead {
		return serviceRead{
			operation:    routed("ListFoldersForResource", "/accounts/{AwsAccountId}/resource/{ResourceArn}/folders"),
			structOutput: shapeOf[quicksight.ListFoldersForResourceOutput](pascalCase),
			typeName:     "AWS::QuickSight::" + kind, by: "ResourceArn=Arn", from: paths{"Folders": "FolderArns"},
		}
	}
	withActivation := translating("Activate", "Status", object{"true": "ACTIVE", "false": "INACTIVE"})
	return map[Service][]serviceRead{
		"acm-pca": {{
			operation: acmpca.DescribeCertificateAuthority, output: acmpca.DescribeCertificateAuthorityResponse,
			typeName: "AWS::ACMPCA::CertificateAuthority", by: "CertificateAuthorityArn=Arn", at: "CertificateAuthority",
		}, {
			operation: acmpca.GetCertificateAuthorityCertificate, output: acmpca.GetCertificateAuthorityCertificateResponse,
			typeName: "AWS::ACMPCA::CertificateAuthorityActivation", by: "CertificateAuthorityArn",
		}},
		"amplify": {{
			operation: amplify.GetApp, output: amplify.GetAppResult,
			typeName: "AWS::Amplify::App", by: "AppId", at: "App", missing: "NotFoundException",
			from: paths{
				"EnableBasicAuth":            "BasicAuthConfig/EnableBasicAuth",
				"EnableAutoBranchCreation":   "AutoBranchCreationConfig/EnableAutoBranchCreation",
				"AutoBranchCreationPatterns": "AutoBranchCreationConfig/AutoBranchCreationPatterns",
			},
		}, {
			operation: amplify.GetBranch, output: amplify.GetBranchResult,
			typeName: "AWS::Amplify::Branch", by: "AppId BranchName", at: "Branch", missing: "NotFoundException",
			from: paths{"EnableBasicAuth": "BasicAuthConfig/EnableBasicAuth"},
		}},
		apiGatewayService: {{
			operation:    routed("GetRoute", "/v2/apis/{ApiId}/routes/{RouteId}"),
			structOutput: shapeOf[apigateway.GetRouteOutput](camelCase),
			typeName:     "AWS::ApiGatewayV2::Route", by: "ApiId RouteId", missing: "NotFoundException",
		}, {
			operation:    routed("GetAuthorizer", "/v2/apis/{ApiId}/authorizers/{AuthorizerId}"),
			structOutput: shapeOf[apigateway.GetAuthorizerOutput](camelCase),
			typeName:     "AWS::ApiGatewayV2::Authorizer", by: "ApiId AuthorizerId", missing: "NotFoundException",
		}, {
			operation:    routed("GetApi", "/v2/apis/{ApiId}"),
			structOutput: shapeOf[apigateway.GetApiOutput](camelCase),
			typeName:     apiType, by: "ApiId", missing: "NotFoundException",
		}, {
			// The two listings hold only what an API's Target made.
			operation:    routed("GetIntegrations", "/v2/apis/{ApiId}/integrations"),
			structOutput: shapeOf[apigateway.GetIntegrationsOutput](camelCase),
			typeName:     apiType, items: having("Target"), by: "ApiId", at: "Items",
			from:      paths{"IntegrationUri": "Target"},
			constants: object{"ApiGatewayManaged": true},
		}, {
			operation:    routed("GetRoutes", "/v2/apis/{ApiId}/routes"),
			structOutput: shapeOf[apigateway.GetRoutesOutput](camelCase),
			typeName:     apiType, items: having("Target"), by: "ApiId", at: "Items",
			constants: object{"ApiGatewayManaged": true, "RouteKey": "$default"},
		}},
		"application-autoscaling": {{
			operation: scaling.DescribeScalableTargets, output: scaling.DescribeScalableTargetsResponse,
			typeName: scalableTargetType, by: "ResourceIds=ResourceId ScalableDimension", at: "ScalableTargets",
		}, {
			operation: scaling.DescribeScalingPolicies, output: scaling.DescribeScalingPoliciesResponse,
			typeName: "AWS::ApplicationAutoScaling::ScalingPolicy", by: "ResourceId ScalableDimension", at: "ScalingPolicies",
			from: paths{"PolicyARN": "Arn"},
		}},
		"applicationinsights": {{
			operation: insights.DescribeApplication, output: insights.DescribeApplicationResponse,
			typeName: insightsType, by: "ResourceGroupName", at: "ApplicationInfo",
		}, {
			operation: insights.ListLogPatterns, output: insights.ListLogPatternsResponse,
			typeName: insightsType, items: logPatterns, by: "ResourceGroupName", at: "LogPatterns",
		}, {
			operation: insights.ListComponents, output: insights.ListComponentsResponse,
			typeName: insightsType, items: components, by: "ResourceGroupName", at: "ApplicationComponentList",
		}, {
			operation: insights.DescribeComponent, output: insights.DescribeComponentResponse,
			typeName: insightsType, items: components, by: "ResourceGroupName ComponentName",
			from: paths{"ApplicationComponent": "."},
		}},
		"apprunner": {{
			operation: apprunner.DescribeService, output: apprunner.DescribeServiceResponse,
			typeName: "AWS::AppRunner::Service", by: "ServiceArn", at: "Service",
			from: paths{"AutoScalingConfigurationSummary": "."},
		}},
		"athena": {{
			operation: athena.GetWorkGroup, output: athena.GetWorkGroupOutput,
			typeName: "AWS::Athena::WorkGroup", by: "WorkGroup=Name", at: "WorkGroup", missing: "InvalidRequestException",
			from: paths{"WorkGroup.Configuration": "WorkGroupConfiguration"},
		}},
		"backup": {{
			operation:    routed("DescribeBackupVault", "/backup-vaults/{BackupVaultName}"),
			structOutput: shapeOf[backup.DescribeBackupVaultOutput](pascalCase),
			typeName:     "AWS::Backup::BackupVault", items: withLockDate, by: "BackupVaultName",
		}},
		Batch: {{
			operation:    declared("DescribeComputeEnvironments", &traits.HTTP{Method: http.MethodPost, URI: "/v1/describecomputeenvironments"}),
			structOutput: shapeOf[batch.DescribeComputeEnvironmentsOutput](camelCase),
			typeName:     "AWS::Batch::ComputeEnvironment", by: "ComputeEnvironments=ComputeEnvironmentArn", at: "ComputeEnvironments",
		}},
		"bedrock": {{
			operation:    routed("ExportAutomatedReasoningPolicyVersion", "/automated-reasoning-policies/{policyArn}/export"),
			structOutput: shapeOf[bedrock.ExportAutomatedReasoningPolicyVersionOutput](camelCase),
			typeName:     "AWS::Bedrock::AutomatedReasoningPolicy", by: "PolicyArn",
			constants: object{"PolicyDefinition": object{}},
		}},
		"cassandra": {{
			operation: keyspaces.GetKeyspace, output: keyspaces.GetKeyspaceResponse,
			typeName: "AWS::Cassandra::Keyspace", by: "KeyspaceName",
			from: paths{"ReplicationRegions": "ReplicationSpecification/RegionList", "ReplicationStrategy": "ReplicationSpecification/ReplicationStrategy"},
		}, {
			operation: keyspaces.GetTable, output: keyspaces.GetTableResponse,
			typeName: "AWS::Cassandra::Table", by: "KeyspaceName TableName",
		}, {
			operation: keyspaces.GetTableAutoScalingSettings, output: keyspaces.GetTableAutoScalingSettingsResponse,
			typeName: "AWS::Cassandra::Table", by: "KeyspaceName TableName",
			from: paths{"AutoScalingSpecification": "AutoScalingSpecifications"},
		}},
		CloudFormation: {{
			operation: cloudformation.DescribeType, output: cloudformation.DescribeTypeOutput,
			typeName: "AWS::CloudFormation::TypeActivation", by: "Arn",
			from: paths{"PublicVersionNumber": "MajorVersion"},
		}},
		"cognito-idp": {{
			operation: declared("GetUserPoolMfaConfig"), structOutput: shapeOf[cognito.GetUserPoolMfaConfigOutput](pascalCase),
			typeName: "AWS::Cognito::UserPool", items: withFactors, by: "UserPoolId",
		}, {
			operation: declared("DescribeUserPoolDomain"), structOutput: shapeOf[cognito.DescribeUserPoolDomainOutput](pascalCase),
			typeName: "AWS::Cognito::UserPoolDomain", by: "Domain", at: "DomainDescription",
		}},
		"config": {{
			operation: declared("GetCustomRulePolicy"), structOutput: shapeOf[config.GetCustomRulePolicyOutput](pascalCase),
			typeName: "AWS::Config::ConfigRule", by: "ConfigRuleName", missing: "NoSuchConfigRuleException",
			from: paths{"PolicyText": "Source/CustomPolicyDetails/PolicyText"},
		}, {
			operation: declared("DescribeConformancePacks"), structOutput: shapeOf[config.DescribeConformancePacksOutput](pascalCase),
			typeName: "AWS::Config::ConformancePack", by: "ConformancePackNames=ConformancePackName", at: "ConformancePackDetails", missing: "NoSuchConformancePackException",
		}},
		"dms": {{
			operation: declared("DescribeEndpoints"), structOutput: shapeOf[dms.DescribeEndpointsOutput](pascalCase),
			typeName: "AWS::DMS::Endpoint", by: "Values=EndpointArn", at: "Endpoints", missing: "ResourceNotFoundFault",
		}},
		EC2: {{
			operation: ec2.DescribeSubnets, output: ec2.DescribeSubnetsResult,
			typeName: "AWS::EC2::Subnet", by: "SubnetId", at: "Subnets", missing: "InvalidSubnetID.NotFound",
		}, {
			operation: ec2.DescribeNetworkInterfaces, output: ec2.DescribeNetworkInterfacesResult,
			typeName: "AWS::EC2::NetworkInterface", by: "NetworkInterfaceId=Id", at: "NetworkInterfaces", missing: "InvalidNetworkInterfaceID.NotFound",
			from: paths{"NetworkInterface.NetworkInterfaceId": "Id", "PublicIpDnsNameOptions": "PublicIpDnsHostnameTypeSpecification", "DnsHostnameType": "."},
		}, {
			operation: ec2.DescribeCapacityReservations, output: ec2.DescribeCapacityReservationsResult,
			typeName: reservationType, by: "CapacityReservationId=Id", at: "CapacityReservations", missing: "InvalidCapacityReservationId.NotFound",
			from: paths{"CapacityReservationId": "Id"},
		}, {
			operation: ec2.DescribeRouteServers, output: ec2.DescribeRouteServersResult,
			typeName: "AWS::EC2::RouteServer", items: translating("PersistRoutes", "PersistRoutesState", object{"enable": "enabled", "disable": "disabled"}), by: "RouteServerId=Id", at: "RouteServers", missing: "InvalidRouteServerId.NotFound",
			from: paths{"RouteServerId": "Id"},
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
		}, {
			// So has a daemon.
			operation: ecs.DescribeDaemon, output: ecs.DescribeDaemonResponse,
			typeName: daemonType, by: "DaemonArn", at: "Daemon", missing: "DaemonNotFoundException",
			from: paths{
				"CurrentRevisions": ".", "DeploymentArn": "DaemonArn", "DaemonRevisionDetail.Arn": "DaemonArn",
				"CapacityProviders": "CapacityProviderArns", "DaemonCapacityProvider.Arn": ".",
			},
		}, {
			operation: ecs.DescribeDaemonRevisions, output: ecs.DescribeDaemonRevisionsResponse,
			typeName: daemonType, by: "DaemonRevisionArns=DaemonArn", at: "DaemonRevisions",
		}, {
			operation: ecs.DescribeDaemonDeployments, output: ecs.DescribeDaemonDeploymentsResponse,
			typeName: daemonType, by: "DaemonDeploymentArns=DaemonArn", at: "DaemonDeployments",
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
		}, {
			operation: elasticache.DescribeCacheClusters, output: elasticache.CacheClusterMessage,
			typeName: "AWS::ElastiCache::CacheCluster", by: "CacheClusterId=ClusterName", at: "CacheClusters", missing: "CacheClusterNotFound",
			from: paths{"CacheClusterId": "ClusterName", "CacheSecurityGroups": "CacheSecurityGroupNames", "CacheSecurityGroupName": "."},
		}, {
			operation: elasticache.DescribeGlobalReplicationGroups, output: elasticache.DescribeGlobalReplicationGroupsResult,
			typeName: globalGroupType, items: withGlobalShards, by: "GlobalReplicationGroupId", at: "GlobalReplicationGroups", missing: "GlobalReplicationGroupNotFoundFault",
		}},
		"es": {{
			operation:    routed("DescribeDomain", "/2021-01-01/opensearch/domain/{DomainName}"),
			structOutput: shapeOf[opensearch.DescribeDomainOutput](pascalCase),
			typeName:     "AWS::OpenSearchService::Domain", by: "DomainName", at: "DomainStatus",
		}},
		"events": {{
			operation: events.DescribeConnection, output: events.DescribeConnectionResponse,
			typeName: "AWS::Events::Connection", by: "Name",
		}},
		"firehose": {{
			operation: declared("DescribeDeliveryStream"), structOutput: shapeOf[firehose.DescribeDeliveryStreamOutput](pascalCase),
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
		"guardduty": {{
			operation:    routed("GetIPSet", "/detector/{DetectorId}/ipset/{IpSetId}"),
			structOutput: shapeOf[guardduty.GetIPSetOutput](camelCase),
			typeName:     "AWS::GuardDuty::IPSet", items: withActivation, by: "DetectorId IpSetId=Id", missing: "BadRequestException",
		}, {
			operation:    routed("GetThreatIntelSet", "/detector/{DetectorId}/threatintelset/{ThreatIntelSetId}"),
			structOutput: shapeOf[guardduty.GetThreatIntelSetOutput](camelCase),
			typeName:     "AWS::GuardDuty::ThreatIntelSet", items: withActivation, by: "DetectorId ThreatIntelSetId=Id", missing: "BadRequestException",
		}},
		"iotsitewise": {{
			operation:    routed("DescribeAssetModel", "/asset-models/{assetModelId}"),
			structOutput: shapeOf[sitewise.DescribeAssetModelOutput](camelCase),
			typeName:     "AWS::IoTSiteWise::AssetModel", by: "AssetModelId",
			from: paths{"Properties": "CompositeModelProperties", "HierarchyId": "HierarchyLogicalId"},
		}},
		"kafka": {{
			operation: kafka.DescribeConfigurationRevision, output: kafka.DescribeConfigurationRevisionResponse,
			typeName: "AWS::MSK::Configuration", by: "Arn Revision=LatestRevision/Revision", missing: "NotFoundException",
		}},
		"kinesisanalytics": {{
			operation: declared("DescribeApplication"), structOutput: shapeOf[flink.DescribeApplicationOutput](pascalCase),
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
		}, {
			operation: microvms.GetMicrovmImageVersion, output: microvms.GetMicrovmImageVersionOutput,
			typeName: "AWS::Lambda::MicrovmImage", items: withLoggingChoice, by: "ImageIdentifier=ImageArn ImageVersion=LatestActiveImageVersion",
		}},
		"mq": {{
			operation: mq.DescribeBroker, output: mq.DescribeBrokerResponse,
			typeName: brokerType, by: "BrokerId=Id", missing: "NotFoundException",
			from: paths{"BrokerId": "Id", "Configurations": "Configuration", "Configurations.Current": "."},
		}, {
			operation: mq.DescribeConfigurationRevision, output: mq.DescribeConfigurationRevisionResponse,
			typeName: "AWS::AmazonMQ::Configuration", by: "ConfigurationId=Id ConfigurationRevision=Revision", missing: "NotFoundException",
		}},
		"pipes": {{
			operation: pipes.DescribePipe, output: pipes.DescribePipeResponse,
			typeName: "AWS::Pipes::Pipe", by: "Name", missing: "NotFoundException",
		}},
		"quicksight": {{
			operation:    routed("DescribeDashboardDefinition", "/accounts/{AwsAccountId}/dashboards/{DashboardId}/definition"),
			structOutput: shapeOf[quicksight.DescribeDashboardDefinitionOutput](pascalCase),
			typeName:     dashboardType, by: "AwsAccountId DashboardId",
		}, {
			operation:    routed("DescribeDashboard", "/accounts/{AwsAccountId}/dashboards/{DashboardId}"),
			structOutput: shapeOf[quicksight.DescribeDashboardOutput](pascalCase),
			typeName:     dashboardType, items: withVersionDescription, by: "AwsAccountId DashboardId", at: "Dashboard",
		}, {
			operation:    routed("DescribeDashboardPermissions", "/accounts/{AwsAccountId}/dashboards/{DashboardId}/permissions"),
			structOutput: shapeOf[quicksight.DescribeDashboardPermissionsOutput](pascalCase),
			typeName:     dashboardType, by: "AwsAccountId DashboardId",
		}, {
			operation:    routed("DescribeAnalysisDefinition", "/accounts/{AwsAccountId}/analyses/{AnalysisId}/definition"),
			structOutput: shapeOf[quicksight.DescribeAnalysisDefinitionOutput](pascalCase),
			typeName:     "AWS::QuickSight::Analysis", by: "AwsAccountId AnalysisId",
		}, {
			operation:    routed("DescribeDataSet", "/accounts/{AwsAccountId}/data-sets/{DataSetId}"),
			structOutput: shapeOf[quicksight.DescribeDataSetOutput](pascalCase),
			typeName:     "AWS::QuickSight::DataSet", by: "AwsAccountId DataSetId", at: "DataSet",
		}, {
			operation:    routed("DescribeActionConnector", "/accounts/{AwsAccountId}/action-connectors/{ActionConnectorId}"),
			structOutput: shapeOf[quicksight.DescribeActionConnectorOutput](pascalCase),
			typeName:     "AWS::QuickSight::ActionConnector", by: "AwsAccountId ActionConnectorId", at: "ActionConnector",
		}, {
			operation:    routed("GetFlowPermissions", "/accounts/{AwsAccountId}/flows/{FlowId}/permissions"),
			structOutput: shapeOf[quicksight.GetFlowPermissionsOutput](pascalCase),
			typeName:     "AWS::QuickSight::Flow", by: "AwsAccountId FlowId",
		}, {
			operation:    routed("DescribeTemplateDefinition", "/accounts/{AwsAccountId}/templates/{TemplateId}/definition"),
			structOutput: shapeOf[quicksight.DescribeTemplateDefinitionOutput](pascalCase),
			typeName:     "AWS::QuickSight::Template", by: "AwsAccountId TemplateId",
		}, {
			operation:    routed("DescribeTemplate", "/accounts/{AwsAccountId}/templates/{TemplateId}"),
			structOutput: shapeOf[quicksight.DescribeTemplateOutput](pascalCase),
			typeName:     "AWS::QuickSight::Template", items: withVersionDescription, by: "AwsAccountId TemplateId", at: "Template",
		}, folders("Analysis"), folders("Dashboard"), folders("DataSet"), folders("DataSource")},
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
		"rbin": {{
			operation: routed("GetRule", "/rules/{Identifier}"), structOutput: shapeOf[rbin.GetRuleOutput](pascalCase),
			typeName: "AWS::Rbin::Rule", by: "Identifier", from: paths{"UnlockDelay": "."},
		}},
		RedshiftServerless: {{
			operation: declared("GetWorkgroup"), structOutput: shapeOf[redshift.GetWorkgroupOutput](camelCase),
			typeName: workgroupType, by: "WorkgroupName", at: "Workgroup", constants: object{"Workgroup.Status": "AVAILABLE"},
		}},
		"route53resolver": {{
			operation: declared("ListFirewallDomains"), structOutput: shapeOf[resolver.ListFirewallDomainsOutput](pascalCase),
			typeName: "AWS::Route53Resolver::FirewallDomainList", by: "FirewallDomainListId=Id",
		}},
		s3Service: {{
			operation: s3.GetBucketLifecycleConfiguration, output: s3.GetBucketLifecycleConfigurationOutput,
			typeName: bucketType, items: having("LifecycleConfiguration"), by: "Bucket=BucketName", missing: "NoSuchLifecycleConfiguration",
			from: paths{"Rules": "LifecycleConfiguration/Rules", "Expiration": ".", "LifecycleExpiration.Days": "ExpirationInDays", "LifecycleExpiration.Date": "ExpirationDate"},
		}, {
			operation: s3.GetBucketReplication, output: s3.GetBucketReplicationOutput,
			typeName: bucketType, items: having("ReplicationConfiguration"), by: "Bucket=BucketName", missing: "ReplicationConfigurationNotFoundError",
		}, {
			operation: s3.GetBucketAcl, output: s3.GetBucketAclOutput,
			typeName: bucketType, items: withGrants, by: "Bucket=BucketName", missing: "NoSuchBucket",
		}},
		"ses": {{
			operation: ses.GetEmailIdentity, output: ses.GetEmailIdentityResponse,
			typeName: "AWS::SES::EmailIdentity", items: withSigningOrigin, by: "EmailIdentity", missing: "NotFoundException",
		}},
		"ssm": {{
			operation: ssm.DescribeParameters, output: ssm.DescribeParametersResult,
			typeName: parameterType, items: withPolicyList, by: "Values=Name", at: "Parameters",
		}},
		"ssm-contacts": {{
			operation: contacts.GetContact, output: contacts.GetContactResult,
			typeName: "AWS::SSMContacts::Plan", by: "ContactId",
			from: paths{"Plan": ".", "ContactChannelId": "ChannelId"},
		}, {
			operation: contacts.GetContact, output: contacts.GetContactResult,
			typeName: "AWS::SSMContacts::Contact", items: withPlan, by: "ContactId=Arn",
			from: paths{"ContactChannelId": "ChannelId"},
		}},
	}
}
