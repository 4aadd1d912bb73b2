package main

// commonTypes are fifty much used types. The list is model-labelled, and rests on no count of use.
var commonTypes = []string{
	"AWS::ApiGateway::RestApi", "AWS::ApiGateway::Stage", "AWS::ApiGateway::Method", "AWS::ApiGatewayV2::Api",
	"AWS::AutoScaling::AutoScalingGroup", "AWS::CloudFront::Distribution", "AWS::CloudTrail::Trail", "AWS::CloudWatch::Alarm",
	"AWS::Cognito::UserPool", "AWS::Cognito::UserPoolClient", "AWS::DynamoDB::Table", "AWS::EC2::Instance",
	"AWS::EC2::LaunchTemplate", "AWS::EC2::NatGateway", "AWS::EC2::Route", "AWS::EC2::SecurityGroup",
	"AWS::EC2::Subnet", "AWS::EC2::TransitGateway", "AWS::EC2::VPC", "AWS::EC2::VPCEndpoint",
	"AWS::EC2::Volume", "AWS::ECR::Repository", "AWS::ECS::Cluster", "AWS::ECS::Service",
	"AWS::EFS::FileSystem", "AWS::EKS::Cluster", "AWS::EKS::Nodegroup", "AWS::ElastiCache::ReplicationGroup",
	"AWS::ElasticLoadBalancingV2::Listener", "AWS::ElasticLoadBalancingV2::LoadBalancer", "AWS::ElasticLoadBalancingV2::TargetGroup", "AWS::Events::Rule",
	"AWS::Glue::Job", "AWS::IAM::ManagedPolicy", "AWS::IAM::Role", "AWS::IAM::User",
	"AWS::KMS::Key", "AWS::Kinesis::Stream", "AWS::KinesisFirehose::DeliveryStream", "AWS::Lambda::EventSourceMapping",
	"AWS::Lambda::Function", "AWS::Logs::LogGroup", "AWS::RDS::DBCluster", "AWS::RDS::DBInstance",
	"AWS::S3::Bucket", "AWS::SNS::Topic", "AWS::SQS::Queue", "AWS::SSM::Parameter",
	"AWS::SecretsManager::Secret", "AWS::StepFunctions::StateMachine",
}
