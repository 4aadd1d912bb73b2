package middleware_test

import (
	"context"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/middleware"
	"github.com/ccpatch/ccpatch/sandbox"
)

func ExampleWithRepair() {
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		log.Fatal(err)
	}
	cfg := box.Config() // For AWS, use config.LoadDefaultConfig.

	client := cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{
		Review: func(_ context.Context, planned *live.Planned) error {
			fmt.Println(planned.Action, planned.Patch)
			return nil
		},
	}))

	// On its own this patch fails with noSuchPath, since LaunchTemplateData is write-only.
	ctx := middleware.WithPrior(context.Background(), []byte(`{"LaunchTemplateData": {"InstanceType": "t3.large"}}`))
	output, err := client.UpdateResource(ctx, &cloudcontrol.UpdateResourceInput{
		TypeName:      aws.String("AWS::EC2::LaunchTemplate"),
		Identifier:    aws.String(sandbox.ExampleWebID),
		PatchDocument: aws.String(`[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(output.ProgressEvent.OperationStatus)
	// Output:
	// update [add /LaunchTemplateData add /TagSpecifications add /VersionDescription]
	// SUCCESS
}
