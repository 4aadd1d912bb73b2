//go:build reflection

package main

import (
	"context"
	"os"
	"text/template"

	"github.com/aws/aws-sdk-go-v2/aws"
)

func init() {
	uses = append(uses, func(_ context.Context, cfg aws.Config) {
		// A template calls methods by name, so the linker must keep every operation of every client.
		_ = template.New("").Execute(os.Stdout, cfg)
	})
}
