//go:build live

package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

func init() {
	uses = append(uses, func(ctx context.Context, cfg aws.Config) {
		client := live.New(cfg, registry.New(cfg, registry.Options{}), nil)
		fmt.Println(client.Refresh(ctx, live.Resource{}, nil))
		planned, _ := client.Plan(ctx, live.Resource{}, ccpatch.Request{})
		fmt.Println(client.Apply(ctx, planned))
	})
}
