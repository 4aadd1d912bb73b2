// Command terraform-provider-example is a small Terraform provider that embeds cc-patch.
//
// It is built as terraform-provider-awscc is: one generic resource serves every type, nearly every
// attribute is optional and computed, and documents have CloudFormation's names. Everything that
// it needs from cc-patch is in patcher.go.
package main

import (
	"context"
	"log"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

func main() {
	newProvider := func() provider.Provider { return exampleProvider{} }
	if err := providerserver.Serve(context.Background(), newProvider, providerserver.ServeOpts{Address: "example.com/ccpatch/example"}); err != nil {
		log.Fatal(err)
	}
}
