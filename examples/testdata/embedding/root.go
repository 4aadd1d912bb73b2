//go:build root

package main

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch"
)

func init() {
	uses = append(uses, func(context.Context, aws.Config) {
		schema, _ := ccpatch.ParseSchema(nil)
		fmt.Println(ccpatch.PlanUpdate(schema, ccpatch.Request{}))
	})
}
