package main

// resourceType is what awscc generates from a CloudFormation schema: names and types, and no more.
type resourceType struct {
	name, typeName string
	properties     properties
}

var tags = listOf("Key", properties{"Key": text, "Value": text})

// resourceTypes has only the commonest properties of each type. The others are left as they are.
var resourceTypes = []resourceType{
	{"ec2_launch_template", "AWS::EC2::LaunchTemplate", properties{
		"LaunchTemplateId": readOnly, "LatestVersionNumber": readOnly, "DefaultVersionNumber": readOnly,
		"LaunchTemplateName": text, "VersionDescription": text,
		"TagSpecifications": listOf("ResourceType", properties{"ResourceType": text, "Tags": tags}),
		"LaunchTemplateData": objectOf(properties{
			"ImageId": text, "InstanceType": text, "KeyName": text, "UserData": secret, "SecurityGroupIds": texts,
			"MetadataOptions": objectOf(properties{"HttpEndpoint": text, "HttpTokens": text, "HttpPutResponseHopLimit": number}),
			"BlockDeviceMappings": listOf("DeviceName", properties{
				"DeviceName": text,
				"Ebs":        objectOf(properties{"VolumeSize": number, "VolumeType": text, "Encrypted": boolean, "DeleteOnTermination": boolean}),
			}),
		}),
	}},
	{"autoscaling_auto_scaling_group", "AWS::AutoScaling::AutoScalingGroup", properties{
		"AutoScalingGroupName": text, "AvailabilityZones": texts, "HealthCheckType": text,
		"MinSize": text, "MaxSize": text, "DesiredCapacity": text,
		"LaunchTemplate": objectOf(properties{"LaunchTemplateId": text, "LaunchTemplateName": text, "Version": text}),
		"Tags":           listOf("Key", properties{"Key": text, "Value": text, "PropagateAtLaunch": boolean}),
	}},
	{"sqs_queue", "AWS::SQS::Queue", properties{
		"Arn": readOnly, "QueueUrl": readOnly,
		"QueueName": text, "DelaySeconds": number, "MaximumMessageSize": number, "VisibilityTimeout": number, "Tags": tags,
	}},
	{"redshiftserverless_workgroup", "AWS::RedshiftServerless::Workgroup", properties{
		"WorkgroupName": text, "NamespaceName": text, "BaseCapacity": number, "SnapshotName": text, "Tags": tags,
	}},
}
