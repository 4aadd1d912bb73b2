module github.com/ccpatch/ccpatch/bench

go 1.25.0

require (
	github.com/aws/aws-sdk-go-v2 v1.51.2
	github.com/aws/aws-sdk-go-v2/service/autoscaling v1.84.2
	github.com/ccpatch/ccpatch v0.0.0
	github.com/hashicorp/awspolicyequivalence v1.7.0
	github.com/mattbaird/jsonpatch v0.0.0-20240118010651-0ba75a80ca38
	github.com/tidwall/gjson v1.22.1
	github.com/wI2L/jsondiff v0.7.2
	pgregory.net/rapid v1.3.0
)

require (
	github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream v1.8.2 // indirect
	github.com/aws/aws-sdk-go-v2/internal/configsources v1.5.20 // indirect
	github.com/aws/aws-sdk-go-v2/internal/endpoints/v2 v2.8.20 // indirect
	github.com/aws/aws-sdk-go-v2/internal/v4a v1.5.20 // indirect
	github.com/aws/aws-sdk-go-v2/service/acmpca v1.57.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/amplify v1.49.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/apigatewayv2 v1.42.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/applicationautoscaling v1.51.12 // indirect
	github.com/aws/aws-sdk-go-v2/service/applicationinsights v1.44.5 // indirect
	github.com/aws/aws-sdk-go-v2/service/apprunner v1.48.5 // indirect
	github.com/aws/aws-sdk-go-v2/service/athena v1.72.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/backup v1.65.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/batch v1.76.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/bedrock v1.72.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/cloudformation v1.90.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/cognitoidentityprovider v1.61.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/configservice v1.70.1 // indirect
	github.com/aws/aws-sdk-go-v2/service/databasemigrationservice v1.71.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/ec2 v1.356.1 // indirect
	github.com/aws/aws-sdk-go-v2/service/ecs v1.109.1 // indirect
	github.com/aws/aws-sdk-go-v2/service/eks v1.108.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/elasticache v1.68.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/eventbridge v1.57.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/firehose v1.51.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/guardduty v1.92.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/accept-encoding v1.13.32 // indirect
	github.com/aws/aws-sdk-go-v2/service/internal/presigned-url v1.14.20 // indirect
	github.com/aws/aws-sdk-go-v2/service/iotsitewise v1.49.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/kafka v1.68.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/keyspaces v1.37.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/kinesisanalyticsv2 v1.38.1 // indirect
	github.com/aws/aws-sdk-go-v2/service/kms v1.65.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/lambda v1.122.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/lambdamicrovms v1.11.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/mq v1.45.13 // indirect
	github.com/aws/aws-sdk-go-v2/service/opensearch v1.80.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/pipes v1.32.5 // indirect
	github.com/aws/aws-sdk-go-v2/service/quicksight v1.130.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/ram v1.46.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/rbin v1.35.4 // indirect
	github.com/aws/aws-sdk-go-v2/service/redshiftserverless v1.44.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/route53resolver v1.45.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/s3 v1.119.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/sesv2 v1.83.2 // indirect
	github.com/aws/aws-sdk-go-v2/service/ssm v1.86.3 // indirect
	github.com/aws/aws-sdk-go-v2/service/ssmcontacts v1.40.0 // indirect
	github.com/aws/aws-sdk-go-v2/service/sts v1.57.3 // indirect
	github.com/aws/smithy-go v1.32.0 // indirect
	github.com/blues/jsonata-go v1.5.4 // indirect
	github.com/davecgh/go-spew v1.1.1 // indirect
	github.com/dlclark/regexp2 v1.12.0 // indirect
	github.com/evanphx/json-patch v0.5.2 // indirect
	github.com/evanphx/json-patch/v5 v5.9.11 // indirect
	github.com/mitchellh/mapstructure v1.5.0 // indirect
	github.com/santhosh-tekuri/jsonschema/v6 v6.0.3 // indirect
	github.com/stretchr/testify v1.12.1 // indirect
	github.com/tidwall/match v1.2.2 // indirect
	github.com/tidwall/pretty v1.3.2 // indirect
	github.com/tidwall/sjson v1.2.11 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
	golang.org/x/sync v0.22.0 // indirect
	golang.org/x/text v0.41.0 // indirect
	golang.org/x/time v0.14.0 // indirect
)

replace github.com/ccpatch/ccpatch => ../
