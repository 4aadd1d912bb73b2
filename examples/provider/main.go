// Command terraform-provider-example is a small Terraform provider that embeds cc-patch.
//
// It behaves as terraform-provider-awscc does: one generic resource serves every type, nearly every
// attribute is optional and computed, and an update is a diff of the state against the plan. It also
// works without cc-patch, so that the tests can compare the two. Each line that cc-patch needs is in
// provider.go or resource.go.
//
// It makes a resource of each CloudFormation schema in the folder or zip that EXAMPLE_SCHEMAS names.
// By default it has launch templates, Auto Scaling groups, queues and Redshift Serverless workgroups.
package main

import (
	"archive/zip"
	"context"
	"embed"
	"io/fs"
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
)

//go:embed schemas
var defaultSchemas embed.FS

func main() {
	schemas, err := openSchemas(os.Getenv("EXAMPLE_SCHEMAS"))
	if err == nil {
		err = serve(newProvider(schemas))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func serve(p provider.Provider) error {
	return providerserver.Serve(context.Background(), func() provider.Provider { return p }, providerserver.ServeOpts{Address: "example.com/ccpatch/example"})
}

// openSchemas opens a folder or a zip for the life of the process. With no name, it returns the default schemas.
func openSchemas(name string) (fs.FS, error) {
	if name == "" {
		return fs.Sub(defaultSchemas, "schemas")
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return os.DirFS(name), nil
	}
	return zip.OpenReader(name)
}
