// Package firehose rebuilds the write-only values of Firehose streams.
package firehose

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/firehose"
	"github.com/aws/aws-sdk-go-v2/service/firehose/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

const (
	extendedS3 = "/ExtendedS3DestinationConfiguration"
	endpoint   = "/HttpEndpointDestinationConfiguration"
	redshift   = "/RedshiftDestinationConfiguration"
	snowflake  = "/SnowflakeDestinationConfiguration"
	splunk     = "/SplunkDestinationConfiguration"
	keyARN     = "/EncryptionConfiguration/KMSEncryptionConfig/AWSKMSKeyARN"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, firehose.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type: "AWS::KinesisFirehose::DeliveryStream",
		Paths: []string{
			"/AmazonOpenSearchServerlessDestinationConfiguration", "/AmazonopensearchserviceDestinationConfiguration",
			"/ElasticsearchDestinationConfiguration", "/IcebergDestinationConfiguration", "/S3DestinationConfiguration", snowflake,
			extendedS3 + "/CustomTimeZone", extendedS3 + "/FileExtension",
			endpoint + "/ProcessingConfiguration", endpoint + "/S3Configuration" + keyARN, endpoint + "/SecretsManagerConfiguration",
			redshift + "/ProcessingConfiguration", redshift + "/S3BackupConfiguration" + keyARN, redshift + "/S3BackupConfiguration/ErrorOutputPrefix",
			redshift + "/S3Configuration" + keyARN, redshift + "/S3Configuration/ErrorOutputPrefix", redshift + "/SecretsManagerConfiguration/Enabled",
			redshift + "/SecretsManagerConfiguration/RoleARN", redshift + "/SecretsManagerConfiguration/SecretARN",
			splunk + "/BufferingHints", splunk + "/CloudWatchLoggingOptions", splunk + "/ProcessingConfiguration",
			splunk + "/S3Configuration/EncryptionConfiguration/NoEncryptionConfig", splunk + "/SecretsManagerConfiguration",
		},
		Hidden:  []string{snowflake + "/KeyPassphrase", snowflake + "/PrivateKey"},
		Actions: []string{"firehose:DescribeDeliveryStream"},
		Renames: map[string]string{
			"S3DestinationDescription":    "S3Configuration",
			"S3BackupDescription":         "S3BackupConfiguration",
			"VpcConfigurationDescription": "VpcConfiguration",
		},
		Drop: []string{"VpcConfigurationDescription.VpcId"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeDeliveryStream(ctx, &firehose.DescribeDeliveryStreamInput{DeliveryStreamName: r.ID("DeliveryStreamName")})
			if err != nil {
				return nil, err
			}
			stream, err := hydrators.Present(out.DeliveryStreamDescription, "stream")
			if err != nil {
				return nil, err
			}
			destination, err := hydrators.Only(stream.Destinations, "destination")
			if err != nil {
				return nil, err
			}
			return model(destination, r.Live(extendedS3) != nil), nil
		},
	})
}

func model(d *types.DestinationDescription, readAsExtended bool) hydrators.Object {
	model := hydrators.Object{
		"AmazonOpenSearchServerlessDestinationConfiguration": d.AmazonOpenSearchServerlessDestinationDescription,
		"AmazonopensearchserviceDestinationConfiguration":    d.AmazonopensearchserviceDestinationDescription,
		"ElasticsearchDestinationConfiguration":              d.ElasticsearchDestinationDescription,
		"HttpEndpointDestinationConfiguration":               d.HttpEndpointDestinationDescription,
		"IcebergDestinationConfiguration":                    d.IcebergDestinationDescription,
		"RedshiftDestinationConfiguration":                   d.RedshiftDestinationDescription,
		"SnowflakeDestinationConfiguration":                  d.SnowflakeDestinationDescription,
		"SplunkDestinationConfiguration":                     d.SplunkDestinationDescription,
	}
	// A stream to S3 is described in both forms, whichever it was declared in, and an update takes one.
	toS3Alone := types.DestinationDescription{
		DestinationId: d.DestinationId, S3DestinationDescription: d.S3DestinationDescription, ExtendedS3DestinationDescription: d.ExtendedS3DestinationDescription,
	}
	switch {
	case readAsExtended:
		model["ExtendedS3DestinationConfiguration"] = d.ExtendedS3DestinationDescription
		model["S3DestinationConfiguration"] = hydrators.Unknown{}
	case *d == toS3Alone:
		model["S3DestinationConfiguration"] = d.S3DestinationDescription
	}
	return model
}
