//go:build middleware

package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/middleware"
)

func init() {
	uses = append(uses, func(ctx context.Context, cfg aws.Config) {
		fmt.Println(cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{})).UpdateResource(ctx, nil))
	})
}
