//go:build provider

package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/provider"
)

func init() {
	uses = append(uses, func(ctx context.Context, cfg aws.Config) {
		patcher := provider.New(cfg, provider.Options{})
		fmt.Println(patcher.Read(ctx, provider.Resource{}))
		fmt.Println(patcher.Plan(ctx, provider.Resource{}))
		fmt.Println(patcher.Update(ctx, provider.Resource{}))
	})
}
