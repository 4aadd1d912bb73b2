// Package live plans and applies updates against AWS: it reads a resource, rebuilds the write-only
// values that can matter, plans with package ccpatch, writes, waits, and verifies by reading back.
package live

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch"
)

// Schemas looks schemas up. A *registry.Registry is one.
type Schemas interface {
	Schema(ctx context.Context, typeName, versionID string) (*ccpatch.Schema, error)
}

// Hydrator rebuilds write-only values from the service that owns them. A *hydrators.Set is one.
type Hydrator interface {
	// Hydrate reads the given write-only pointers. One that it cannot rebuild is left
	// out of Known, which is no error; a read that fails is an error, never an empty value.
	Hydrate(ctx context.Context, schema *ccpatch.Schema, identifier string, live json.RawMessage, paths []string) (ccpatch.Hydration, error)
}

// Client plans and applies updates. It is safe for concurrent use once its fields are set.
type Client struct {
	CloudControl *cloudcontrol.Client
	Schemas      Schemas
	// Hydrator may be nil, which leaves every write-only value unknown.
	Hydrator Hydrator
	// Progress, if set, is told what the client is doing. No message holds a secret.
	Progress func(message string)
	// Sleep, if set, replaces waiting, so that tests need none.
	Sleep func(ctx context.Context, d time.Duration) error
}

// New returns a client.
func New(cfg aws.Config, schemas Schemas, hydrator Hydrator) *Client {
	return &Client{CloudControl: cloudcontrol.NewFromConfig(cfg), Schemas: schemas, Hydrator: hydrator}
}

// Resource names a resource, and how Cloud Control reaches it.
type Resource struct {
	Type, Identifier string
	// TypeVersionID and RoleArn are passed to Cloud Control if set.
	TypeVersionID, RoleArn string
}

// String returns the type and the identifier.
func (r Resource) String() string { return r.Type + " " + r.Identifier }

// Report passes a message to Progress.
func (c *Client) Report(format string, args ...any) {
	if c.Progress != nil {
		c.Progress(fmt.Sprintf(format, args...))
	}
}

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
