// Package mq rebuilds the write-only values of Amazon MQ brokers and configurations.
package mq

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/mq"
	"github.com/aws/aws-sdk-go-v2/service/mq/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, mq.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::AmazonMQ::Broker",
		Paths:   []string{"/Configuration", "/DataReplicationPrimaryBrokerArn", "/EngineVersion"},
		Hidden:  []string{"/DataReplicationPrimaryBrokerArn"},
		Actions: []string{"mq:DescribeBroker"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			broker, err := client().DescribeBroker(ctx, &mq.DescribeBrokerInput{BrokerId: r.ID("Id")})
			if err != nil {
				return nil, err
			}
			// A change waits for the next reboot, and sending the running value would cancel it.
			version, err := hydrators.Present(cmp.Or(broker.PendingEngineVersion, broker.EngineVersion), "engine version")
			if err != nil {
				return nil, err
			}
			configurations := cmp.Or(broker.Configurations, &types.Configurations{})
			replicates := broker.DataReplicationMode == types.DataReplicationModeCrdr || broker.PendingDataReplicationMode == types.DataReplicationModeCrdr
			return hydrators.Object{
				"Configuration":                   cmp.Or(configurations.Pending, configurations.Current),
				"EngineVersion":                   requestedVersion(broker.EngineType, *version),
				"DataReplicationPrimaryBrokerArn": hydrators.UnknownIf(replicates, nil),
			}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::AmazonMQ::Configuration",
		Paths:   []string{"/Data"},
		Actions: []string{"mq:DescribeConfigurationRevision"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			revision := r.Text("/Revision")
			if revision == nil {
				return nil, errors.New("GetResource did not return Revision, which says which revision to read")
			}
			out, err := client().DescribeConfigurationRevision(ctx, &mq.DescribeConfigurationRevisionInput{ConfigurationId: r.ID("Id"), ConfigurationRevision: revision})
			if err != nil {
				return nil, err
			}
			_, err = hydrators.Present(out.Data, "configuration data")
			return out, err
		},
	})
}

// requestedVersion returns a version as requests spell it. From ActiveMQ 5.18
// and RabbitMQ 3.13 on, the service picks the patch level.
func requestedVersion(engine types.EngineType, version string) string {
	first := []int{5, 18}
	if strings.EqualFold(string(engine), string(types.EngineTypeRabbitmq)) {
		first = []int{3, 13}
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "%d.%d.", &major, &minor); err != nil || slices.Compare([]int{major, minor}, first) < 0 {
		return version
	}
	return fmt.Sprintf("%d.%d", major, minor)
}
