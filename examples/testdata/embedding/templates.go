//go:build templates

package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

func init() {
	uses = append(uses, func(ctx context.Context, cfg aws.Config) {
		client := live.New(cfg, nil, ec2.New(cfg))
		launchtemplate.Register(client, cfg)
		fmt.Println(client.Plan(ctx, live.Resource{}, ccpatch.Request{}))
	})
}
