// Package all joins every built-in hydrator. It links the client of each service;
// to link fewer, pass the sets of the services' own packages to [hydrators.Join].
package all

import (
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/acmpca"
	"github.com/ccpatch/ccpatch/hydrators/amplify"
	"github.com/ccpatch/ccpatch/hydrators/apigatewayv2"
	"github.com/ccpatch/ccpatch/hydrators/applicationautoscaling"
	"github.com/ccpatch/ccpatch/hydrators/applicationinsights"
	"github.com/ccpatch/ccpatch/hydrators/apprunner"
	"github.com/ccpatch/ccpatch/hydrators/athena"
	"github.com/ccpatch/ccpatch/hydrators/backup"
	"github.com/ccpatch/ccpatch/hydrators/batch"
	"github.com/ccpatch/ccpatch/hydrators/bedrock"
	"github.com/ccpatch/ccpatch/hydrators/cloudformation"
	"github.com/ccpatch/ccpatch/hydrators/cognito"
	"github.com/ccpatch/ccpatch/hydrators/configservice"
	"github.com/ccpatch/ccpatch/hydrators/dms"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/hydrators/ecs"
	"github.com/ccpatch/ccpatch/hydrators/eks"
	"github.com/ccpatch/ccpatch/hydrators/elasticache"
	"github.com/ccpatch/ccpatch/hydrators/eventbridge"
	"github.com/ccpatch/ccpatch/hydrators/firehose"
	"github.com/ccpatch/ccpatch/hydrators/guardduty"
	"github.com/ccpatch/ccpatch/hydrators/iotsitewise"
	"github.com/ccpatch/ccpatch/hydrators/kafka"
	"github.com/ccpatch/ccpatch/hydrators/keyspaces"
	"github.com/ccpatch/ccpatch/hydrators/kinesisanalyticsv2"
	"github.com/ccpatch/ccpatch/hydrators/kms"
	"github.com/ccpatch/ccpatch/hydrators/lambda"
	"github.com/ccpatch/ccpatch/hydrators/lambdamicrovms"
	"github.com/ccpatch/ccpatch/hydrators/mq"
	"github.com/ccpatch/ccpatch/hydrators/opensearch"
	"github.com/ccpatch/ccpatch/hydrators/pipes"
	"github.com/ccpatch/ccpatch/hydrators/quicksight"
	"github.com/ccpatch/ccpatch/hydrators/ram"
	"github.com/ccpatch/ccpatch/hydrators/rbin"
	"github.com/ccpatch/ccpatch/hydrators/redshiftserverless"
	"github.com/ccpatch/ccpatch/hydrators/route53resolver"
	"github.com/ccpatch/ccpatch/hydrators/s3"
	"github.com/ccpatch/ccpatch/hydrators/ses"
	"github.com/ccpatch/ccpatch/hydrators/ssm"
	"github.com/ccpatch/ccpatch/hydrators/ssmcontacts"
)

// New returns every built-in hydrator. It is cheap: each client is made on first use.
func New(cfg aws.Config) *hydrators.Set {
	return hydrators.Join(
		acmpca.New(cfg),
		amplify.New(cfg),
		apigatewayv2.New(cfg),
		applicationautoscaling.New(cfg),
		applicationinsights.New(cfg),
		apprunner.New(cfg),
		athena.New(cfg),
		backup.New(cfg),
		batch.New(cfg),
		bedrock.New(cfg),
		cloudformation.New(cfg),
		cognito.New(cfg),
		configservice.New(cfg),
		dms.New(cfg),
		ec2.New(cfg),
		ecs.New(cfg),
		eks.New(cfg),
		elasticache.New(cfg),
		eventbridge.New(cfg),
		firehose.New(cfg),
		guardduty.New(cfg),
		iotsitewise.New(cfg),
		kafka.New(cfg),
		keyspaces.New(cfg),
		kinesisanalyticsv2.New(cfg),
		kms.New(cfg),
		lambda.New(cfg),
		lambdamicrovms.New(cfg),
		mq.New(cfg),
		opensearch.New(cfg),
		pipes.New(cfg),
		quicksight.New(cfg),
		ram.New(cfg),
		rbin.New(cfg),
		redshiftserverless.New(cfg),
		route53resolver.New(cfg),
		s3.New(cfg),
		ses.New(cfg),
		ssm.New(cfg),
		ssmcontacts.New(cfg),
	)
}
