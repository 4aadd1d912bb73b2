package sandbox

import (
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// The ids of the example account's templates on the built-in EC2. A backend chooses its own.
const (
	// ExampleWebID is "web": three versions, the second the default, used by five groups.
	ExampleWebID = "lt-00000000000000001"
	// ExampleNodesID is "nodes": two versions, the second used by the node group "demo/workers".
	ExampleNodesID = "lt-00000000000000002"
	// ExampleLegacyID is "legacy": one version, used by a group with RefuseReferenceChangesTag.
	ExampleLegacyID = "lt-00000000000000003"
)

const exampleImage = "ami-0123456789abcdef0"

func exampleWebVersion(description, instanceType string, gibibytes int) Version {
	script := base64.StdEncoding.EncodeToString([]byte("#!/bin/bash\nsystemctl enable --now nginx\n"))
	return Version{Description: description, Data: fmt.Sprintf(`{
		"ImageId": %q,
		"InstanceType": %q,
		"IamInstanceProfile": {"Name": "web"},
		"BlockDeviceMappings": [
			{"DeviceName": "/dev/xvda", "Ebs": {"VolumeType": "gp3", "VolumeSize": %d, "Encrypted": true, "DeleteOnTermination": true}}
		],
		"NetworkInterfaces": [{"DeviceIndex": 0, "AssociatePublicIpAddress": false, "Groups": ["sg-0123456789abcdef0"]}],
		"MetadataOptions": {"HttpEndpoint": "enabled", "HttpTokens": "required", "HttpPutResponseHopLimit": 2},
		"UserData": %q,
		"TagSpecifications": [{"ResourceType": "instance", "Tags": [{"Key": "Name", "Value": "web"}]}]
	}`, exampleImage, instanceType, gibibytes, script)}
}

func exampleVersion(instanceType string) Version {
	return Version{Data: fmt.Sprintf(`{"ImageId": %q, "InstanceType": %q}`, exampleImage, instanceType)}
}

func (s *Sandbox) addExampleImages() {
	s.AddImage(Image{ID: exampleImage, Architecture: "x86_64"})
	s.AddImage(Image{ID: resolvedImage, Architecture: "x86_64"})
	s.AddImage(Image{ID: "ami-0aaaaaaaaaaaaaaaa", Architecture: "arm64"})
	s.AddImage(Image{ID: "ami-0bbbbbbbbbbbbbbbb", Architecture: "arm64"})
	s.RemoveImage("ami-0dead0dead0dead00")
}

func (s *Sandbox) addExample() error {
	s.addExampleImages()
	for _, t := range []Template{
		{Name: "web", Default: 2, Tags: map[string]string{"env": "production", "team": "storefront"}, Versions: []Version{
			exampleWebVersion("First release", "t3.medium", 20),
			exampleWebVersion("Larger instances", "t3.large", 20),
			exampleWebVersion("Web servers", "t3.large", 30),
		}},
		{Name: "nodes", Versions: []Version{exampleVersion("m6i.large"), exampleVersion("m6i.xlarge")}},
		{Name: "legacy", Versions: []Version{exampleVersion("t2.small")}},
	} {
		if _, err := s.AddTemplate(t); err != nil {
			return err
		}
	}
	return errors.Join(s.addExampleGroups(), s.addExampleModels(), s.addExampleServices())
}

func (s *Sandbox) addExampleGroups() error {
	ref := func(name, version string) *types.LaunchTemplateSpecification {
		return &types.LaunchTemplateSpecification{LaunchTemplateName: &name, Version: &version}
	}
	tag := func(key, value string, propagate bool) []types.Tag {
		return []types.Tag{{Key: &key, Value: &value, PropagateAtLaunch: &propagate}}
	}
	mixed := &types.MixedInstancesPolicy{
		InstancesDistribution: &types.InstancesDistribution{
			OnDemandBaseCapacity: aws.Int32(1), OnDemandPercentageAboveBaseCapacity: aws.Int32(25),
			SpotAllocationStrategy: aws.String("price-capacity-optimized"),
		},
		LaunchTemplate: &types.LaunchTemplate{LaunchTemplateSpecification: ref("web", "3"), Overrides: []types.LaunchTemplateOverrides{
			{InstanceType: aws.String("m6i.large")},
			{InstanceType: aws.String("m6a.large"), LaunchTemplateSpecification: ref("web", "3")},
		}},
	}
	for _, g := range []autoscaling.CreateAutoScalingGroupInput{
		{AutoScalingGroupName: aws.String("web"), LaunchTemplate: ref("web", "3"), Tags: tag("team", "storefront", true)},
		{AutoScalingGroupName: aws.String("web-mixed"), MixedInstancesPolicy: mixed},
		{AutoScalingGroupName: aws.String("web-latest"), LaunchTemplate: ref("web", latestAlias)},
		{AutoScalingGroupName: aws.String("web-default"), LaunchTemplate: ref("web", defaultAlias)},
		{AutoScalingGroupName: aws.String("web-pinned"), LaunchTemplate: ref("web", "1")},
		{AutoScalingGroupName: aws.String("legacy"), LaunchTemplate: ref("legacy", "1"), Tags: tag(RefuseReferenceChangesTag, "true", false)},
	} {
		g.MinSize, g.MaxSize, g.DesiredCapacity = aws.Int32(0), aws.Int32(4), aws.Int32(2)
		if s.backend != nil {
			// A backend would launch instances, and it lacks the example's image and security group.
			g.DesiredCapacity = aws.Int32(0)
		}
		g.AvailabilityZones = []string{s.opts.Region + "a", s.opts.Region + "b"}
		if err := s.AddGroup(&g); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) addExampleModels() error {
	_, nodegroupErr := s.Put(NodegroupType, `{
		"ClusterName": "demo", "NodegroupName": "workers", "NodeRole": "arn:aws:iam::`+AccountID+`:role/workers",
		"Subnets": ["subnet-0123456789abcdef0"], "ScalingConfig": {"MinSize": 0, "DesiredSize": 0, "MaxSize": 2},
		"LaunchTemplate": {"Name": "nodes", "Version": "2"}
	}`)
	_, configurationErr := s.Put("AWS::AutoScaling::LaunchConfiguration", `{
		"LaunchConfigurationName": "classic", "ImageId": "`+exampleImage+`", "InstanceType": "t3.micro"
	}`)
	_, queueErr := s.Put("AWS::SQS::Queue", fmt.Sprintf(`{
		"QueueName": "jobs", "QueueUrl": %q, "Arn": %q,
		"DelaySeconds": 0, "MessageRetentionPeriod": 345600, "VisibilityTimeout": 30, "Tags": [{"Key": "team", "Value": "storefront"}]
	}`, "https://sqs."+s.opts.Region+".amazonaws.com/"+AccountID+"/jobs", arn("sqs", s.opts.Region, "jobs")))
	return errors.Join(nodegroupErr, configurationErr, queueErr)
}

// addExampleServices adds everyday resources, and one for each way in which a careless update does harm.
func (s *Sandbox) addExampleServices() error {
	const role = `"arn:aws:iam::` + AccountID + `:role/app"`
	const tags = `"Tags": [{"Key": "team", "Value": "storefront"}]`
	var errs []error
	for typeName, model := range map[string]string{
		workgroupType: `{"WorkgroupName": "analytics", "NamespaceName": "analytics", "BaseCapacity": 8, "SnapshotName": "launch-day",
			"SecurityGroupIds": ["sg-0123456789abcdef0"], "SubnetIds": ["subnet-0123456789abcdef0"], ` + tags + `}`,
		databaseType: `{"DBInstanceIdentifier": "orders", "Engine": "postgres", "DBInstanceClass": "db.t4g.medium", "AllocatedStorage": "100",
			"DBParameterGroupName": "orders-v1", "BackupRetentionPeriod": 7, "MasterUsername": "app", "MasterUserPassword": "rotated-since",
			"DBInstanceArn": "` + arn("rds", s.opts.Region, "db:orders") + `",
			"StorageEncrypted": true, "KmsKeyId": "` + s.AddKey("alias/orders") + `", ` + tags + `}`,
		functionType: `{"FunctionName": "thumbnails", "Role": ` + role + `, "Runtime": "python3.13", "Handler": "index.handler",
			"Arn": "` + arn("lambda", s.opts.Region, "function:thumbnails") + `",
			"MemorySize": 128, "Code": {"S3Bucket": "releases", "S3Key": "thumbnails-hotfix.zip"}}`,
		bucketType: `{"BucketName": "assets", "Arn": "arn:aws:s3:::assets", "VersioningConfiguration": {"Status": "Enabled"},
			"LifecycleConfiguration": {"Rules": [{"Id": "markers", "Status": "Enabled", "ExpiredObjectDeleteMarker": true}]}, ` + tags + `}`,
		"AWS::IAM::Role": `{"RoleName": "app", "Arn": ` + role + `, "RoleId": "AROA00000000000000001", "Path": "/", "MaxSessionDuration": 3600,
			"AssumeRolePolicyDocument": {"Version": "2012-10-17", "Statement": [{"Sid": "Services", "Effect": "Allow",
				"Principal": {"Service": ["glue.amazonaws.com", "lambda.amazonaws.com"]}, "Action": "sts:AssumeRole"}]},
			"ManagedPolicyArns": ["arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole"],
			"Policies": [{"PolicyName": "assets", "PolicyDocument": {"Version": "2012-10-17", "Statement": [
				{"Sid": "Read", "Effect": "Allow", "Action": ["s3:GetObject"], "Resource": "arn:aws:s3:::assets/*"}]}}], ` + tags + `}`,
		glueJobType: `{"Name": "nightly", "Role": ` + role + `, "Command": {"Name": "glueetl", "ScriptLocation": "s3://releases/nightly.py"},
			"WorkerType": "G.1X", "NumberOfWorkers": 10, "MaxCapacity": 10, "AllocatedCapacity": 10}`,
	} {
		_, err := s.Put(typeName, model)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}
