package sandbox_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch/sandbox"
)

func Example() {
	box, err := sandbox.New(sandbox.Options{Example: true})
	if err != nil {
		log.Fatal(err)
	}
	_, err = cloudcontrol.NewFromConfig(box.Config()).UpdateResource(context.Background(), &cloudcontrol.UpdateResourceInput{
		TypeName:      aws.String(sandbox.TemplateType),
		Identifier:    aws.String(sandbox.ExampleWebID),
		PatchDocument: aws.String(`[{"op":"replace","path":"/LaunchTemplateData/InstanceType","value":"m7i.large"}]`),
	})
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		fmt.Println(refusal.ErrorMessage())
	}
	// Output: [REPLACE Operation] noSuchPath in source, path provided: //LaunchTemplateData/InstanceType
}
