package sample

import "github.com/ccpatch/ccpatch/internal/document"

// typical holds, by type, values that every real resource has and that its schema does not lead to: a status, a URI, a revision, or
// a setting that the service fills in. A value that a real resource may lack does not belong here, since it would hide a block.
var typical = map[string]string{
	"AWS::AmazonMQ::Broker":                `{"EngineVersion":"5.18"}`,
	"AWS::AmazonMQ::Configuration":         `{"Data":"PGJyb2tlci8+"}`,
	"AWS::Amplify::Domain":                 `{"Certificate":{"CertificateType":"AMPLIFY_MANAGED"}}`,
	"AWS::CodePipeline::Webhook":           `{"Name":"push"}`,
	"AWS::DMS::MigrationProject":           `{"InstanceProfileArn":"arn:aws:dms:us-east-1:111122223333:instance-profile:A"}`,
	"AWS::DSQL::Cluster":                   `{"EncryptionDetails":{"EncryptionType":"AWS_OWNED_KMS_KEY"}}`,
	"AWS::DataSync::LocationAzureBlob":     `{"LocationUri":"azure-blob://host/container/in/"}`,
	"AWS::DataSync::LocationEFS":           `{"LocationUri":"efs://us-east-1.fs-1/in/"}`,
	"AWS::DataSync::LocationFSxLustre":     `{"LocationUri":"fsxl://us-east-1.fs-1/in/"}`,
	"AWS::DataSync::LocationFSxONTAP":      `{"LocationUri":"fsxn://us-east-1.fs-1.svm-1/in/"}`,
	"AWS::DataSync::LocationFSxOpenZFS":    `{"LocationUri":"fsxz://us-east-1.fs-1/fsx/in/"}`,
	"AWS::DataSync::LocationFSxWindows":    `{"LocationUri":"fsxw://us-east-1.fs-1/share/"}`,
	"AWS::DataSync::LocationHDFS":          `{"LocationUri":"hdfs://host:8020/in/"}`,
	"AWS::DataSync::LocationNFS":           `{"LocationUri":"nfs://host/in/"}`,
	"AWS::DataSync::LocationObjectStorage": `{"LocationUri":"object-storage://host/bucket/in/"}`,
	"AWS::DataSync::LocationS3":            `{"LocationUri":"s3://bucket/in/"}`,
	"AWS::DataSync::LocationSMB":           `{"LocationUri":"smb://host/in/","AuthenticationType":"NTLM"}`,
	"AWS::EC2::NetworkInterface":           `{"PublicIpDnsNameOptions":{"DnsHostnameType":""}}`,
	"AWS::EC2::TransitGateway":             `{"EncryptionSupportState":"enabled"}`,
	"AWS::ElastiCache::CacheCluster":       `{"PreferredAvailabilityZones":["us-east-1a"]}`,
	"AWS::GuardDuty::IPSet":                `{"Activate":true}`,
	"AWS::GuardDuty::ThreatEntitySet":      `{"Status":"ACTIVE"}`,
	"AWS::GuardDuty::ThreatIntelSet":       `{"Activate":true}`,
	"AWS::GuardDuty::TrustedEntitySet":     `{"Status":"ACTIVE"}`,
	"AWS::Logs::DeliverySource":            `{"ResourceArns":["arn:aws:cloudfront::111122223333:distribution/A"]}`,
	"AWS::MSK::Configuration":              `{"LatestRevision":{"Revision":1}}`,
	"AWS::QuickSight::Analysis":            `{"Definition":{"DataSetIdentifierDeclarations":[{"Identifier":"a","DataSetArn":"arn:aws:quicksight:us-east-1:111122223333:dataset/a"}]}}`,
	"AWS::QuickSight::Template":            `{"Definition":{"DataSetConfigurations":[{"Placeholder":"a"}]}}`,
	"AWS::QuickSight::VPCConnection":       `{"NetworkInterfaces":[{"SubnetId":"subnet-1","Status":"AVAILABLE"},{"SubnetId":"subnet-2","Status":"AVAILABLE"}]}`,
	"AWS::Rbin::Rule":                      `{"LockState":"unlocked"}`,
}

// WithTypical returns the model with the values that every real resource of its type has, in the form that AWS gives them.
func (g *Generator) WithTypical(model document.Value) document.Value {
	values, err := document.ParseString(typical[g.schema.TypeName()])
	if err != nil {
		return model
	}
	return document.Overlay(model, values)
}
