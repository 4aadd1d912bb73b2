// Command embedding stands for a provider that has a Cloud Control client. Each build tag adds one way to embed cc-patch.
package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
)

var uses []func(context.Context, aws.Config)

func main() {
	ctx, cfg := context.Background(), aws.Config{}
	fmt.Println(cloudcontrol.NewFromConfig(cfg).UpdateResource(ctx, nil))
	for _, use := range uses {
		use(ctx, cfg)
	}
}
