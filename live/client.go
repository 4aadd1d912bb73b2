// Package live is cc-patch's one way to AWS. A [Client] reads a resource, rebuilds the write-only values
// that can matter, plans a request or repairs another tool's patch, writes, waits, and verifies by reading back.
//
//	client := live.New(cfg, registry.New(cfg, registry.Options{}), ec2.New(cfg))
//	launchtemplate.Register(client, cfg)
//	planned, err := client.Plan(ctx, resource, request)
//	outcome, err := client.Apply(ctx, planned)
package live

import (
	"context"
	"encoding/json"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	tagging "github.com/aws/aws-sdk-go-v2/service/resourcegroupstaggingapi"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/pace"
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

// Client plans and applies updates. It is safe for concurrent use once its fields are set,
// and may be copied to give some calls other settings.
type Client struct {
	// CloudControl may be replaced by the caller's own client.
	CloudControl *cloudcontrol.Client
	// Tagging is for the changes of [StepTagging], and may be replaced too. If it is nil, those are left to Cloud Control, or blocked.
	Tagging *tagging.Client
	// STS is asked for the account only by [Client.Account], or for an ARN that no read has. It may be replaced too.
	STS     *sts.Client
	Schemas Schemas
	// Hydrator may be nil, which leaves every write-only value unknown.
	Hydrator Hydrator
	// ToleratesFailedReads goes on after any failed read of another service than Cloud Control, as after a denied one.
	ToleratesFailedReads bool
	// Progress, if set, is told what the client is doing. No message holds a secret.
	Progress func(message string)
	// Sleep, if set, replaces waiting, so that tests need none.
	Sleep func(ctx context.Context, d time.Duration) error

	handlers map[string]Handler
	// listings is set by SharingListings.
	listings *listingCache
}

// New returns a client. For launch templates and Auto Scaling groups, pass it to launchtemplate.Register;
// without that, it blocks each change to them that it cannot show to be right.
func New(cfg aws.Config, schemas Schemas, hydrator Hydrator) *Client {
	cfg = WithRetries(cfg)
	return &Client{
		CloudControl: cloudcontrol.NewFromConfig(cfg), Tagging: tagging.NewFromConfig(cfg), STS: sts.NewFromConfig(cfg),
		Schemas: schemas, Hydrator: hydrator,
	}
}

// Resource names a resource, and how Cloud Control reaches it.
type Resource struct {
	Type, Identifier string
	// TypeVersionID and RoleArn are passed to Cloud Control if set.
	TypeVersionID, RoleArn string
}

// String returns the type and the identifier.
func (r Resource) String() string { return r.Type + " " + r.Identifier }

func (c *Client) pacer() pace.Pacer { return pace.Pacer{Sleep: c.Sleep, Progress: c.Progress} }

func optional(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
