// Package middleware repairs the patches of an existing Cloud Control client.
//
//	client := cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{}))
//
// Each UpdateResource is read, repaired by [ccpatch.Repair] and rewritten once, before signing and
// retries. An update that changes nothing is not sent: it and its status polls are answered with a
// success. Other calls pass unchanged. docs/repair.md has the details and the IAM actions.
package middleware

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/middleware"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
	"github.com/ccpatch/ccpatch/registry"
)

// Options configure the repairs. The zero value is ready to use.
type Options struct {
	// Schemas looks schemas up. The default asks DescribeType, and caches in memory.
	Schemas live.Schemas
	// Hydrator rebuilds write-only values. The default knows launch templates; package hydrators/all has every type.
	Hydrator live.Hydrator
	// ResendsWriteOnly and AllowLoss are as in [ccpatch.RepairRequest].
	ResendsWriteOnly bool
	AllowLoss        []string
	// Report, if set, is called with each repair, refused or not, before it is sent. Calls may be concurrent.
	Report func(live.Resource, *ccpatch.Repaired)
}

// RefusedError is in the error for a patch that was not sent, since no repair of it is safe.
// It is a smithy.APIError with the code ValidationException. Its fields are the Resource and the Findings.
type RefusedError = rewrite.RefusedError

// WithRepair returns an option for cloudcontrol.New or cloudcontrol.NewFromConfig.
//
// Resources are read with the client's own settings, and schemas and write-only values
// with cfg, which must name the same account and region.
func WithRepair(cfg aws.Config, options Options) func(*cloudcontrol.Options) {
	if options.Schemas == nil {
		options.Schemas = registry.New(cfg, registry.Options{})
	}
	if options.Hydrator == nil {
		options.Hydrator = ec2.New(cfg)
	}
	return func(client *cloudcontrol.Options) {
		r := &repairer{region: cfg.Region, resendsWriteOnly: options.ResendsWriteOnly}
		// The client's settings are complete only once its other options have run.
		r.rewriter = sync.OnceValue(func() *rewrite.Rewriter {
			reader := &live.Client{CloudControl: cloudcontrol.New(*client, withoutRepair), Schemas: options.Schemas, Hydrator: options.Hydrator}
			launchtemplate.Register(reader, cfg)
			return &rewrite.Rewriter{Live: reader, AllowLoss: options.AllowLoss, Report: options.Report}
		})
		client.APIOptions = append(client.APIOptions, r.register)
	}
}

const middlewareID = "ccpatch.Repair"

// withoutRepair keeps the updates that the repair itself sends from being repaired again.
func withoutRepair(client *cloudcontrol.Options) {
	client.APIOptions = append(client.APIOptions, func(stack *middleware.Stack) error {
		_, _ = stack.Initialize.Remove(middlewareID) // Most operations do not have it.
		return nil
	})
}

type repairer struct {
	region           string
	resendsWriteOnly bool
	rewriter         func() *rewrite.Rewriter
}

// register puts the repair last in the first step: after validation and the client token, and before retries.
func (r *repairer) register(stack *middleware.Stack) error {
	if id := stack.ID(); id != "UpdateResource" && id != "GetResourceRequestStatus" {
		return nil
	}
	return stack.Initialize.Add(middleware.InitializeMiddlewareFunc(middlewareID, r.handle), middleware.After)
}

func (r *repairer) handle(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
	switch input := in.Parameters.(type) {
	case *cloudcontrol.UpdateResourceInput:
		return r.update(ctx, *input, next)
	case *cloudcontrol.GetResourceRequestStatusInput:
		if event := r.rewriter().LocalStatus(aws.ToString(input.RequestToken)); event != nil {
			out.Result = &cloudcontrol.GetResourceRequestStatusOutput{ProgressEvent: event}
			return out, metadata, nil
		}
	}
	return next.HandleInitialize(ctx, in)
}

// update takes a copy of the input, since the caller's is not ours to change.
func (r *repairer) update(ctx context.Context, input cloudcontrol.UpdateResourceInput, next middleware.InitializeHandler) (out middleware.InitializeOutput, metadata middleware.Metadata, err error) {
	decision, err := r.decide(ctx, &input)
	switch {
	case err != nil:
		return out, metadata, err
	case decision.Patch == "":
		out.Result = &cloudcontrol.UpdateResourceOutput{ProgressEvent: decision.Answer()}
		return out, metadata, nil
	}
	input.PatchDocument = aws.String(decision.Patch)
	out, metadata, err = next.HandleInitialize(ctx, middleware.InitializeInput{Parameters: &input})
	if rejection := smithy.APIError(nil); errors.As(err, &rejection) {
		r.rewriter().Rejected(decision, rejection.ErrorCode())
	}
	return out, metadata, err
}

func (r *repairer) decide(ctx context.Context, input *cloudcontrol.UpdateResourceInput) (*rewrite.Decision, error) {
	for _, region := range []string{awsmiddleware.GetRegion(ctx), r.rewriter().Live.CloudControl.Options().Region} {
		if region != r.region {
			return nil, fmt.Errorf("cc-patch did not send the update: it reads from region %q, and the client uses %q", r.region, region)
		}
	}
	decision, err := r.rewriter().Rewrite(ctx, rewrite.Update{
		Resource: live.Resource{
			Type: aws.ToString(input.TypeName), Identifier: aws.ToString(input.Identifier),
			TypeVersionID: aws.ToString(input.TypeVersionId), RoleArn: aws.ToString(input.RoleArn),
		},
		ClientToken: aws.ToString(input.ClientToken), Patch: aws.ToString(input.PatchDocument), ResendsWriteOnly: r.resendsWriteOnly,
	})
	if errors.Is(err, live.ErrNoResource) {
		return nil, &types.ResourceNotFoundException{Message: aws.String(err.Error())}
	}
	return decision, err
}
