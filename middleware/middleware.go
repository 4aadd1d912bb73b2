// Package middleware repairs the patches of an existing Cloud Control client.
//
//	client := cloudcontrol.NewFromConfig(cfg, middleware.WithRepair(cfg, middleware.Options{}))
//
// Each UpdateResource is read, repaired by [ccpatch.Repair] and rewritten once, before signing and
// retries. Give it the resource's last declaration with [WithPrior], and collect its warnings with
// [Warnings]. An update that changes nothing is not sent: it and its status polls are answered with
// a success. An update of a launch template, or of the version that a group uses, is guarded and
// read back, so UpdateResource returns only once it has ended. Other calls pass unchanged.
// docs/developers/library.md has an example, and docs/reference/iam.md the IAM actions.
package middleware

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"
	"github.com/aws/smithy-go"
	"github.com/aws/smithy-go/logging"
	"github.com/aws/smithy-go/middleware"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/awscall"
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
	// Review, if set, is called with the context of each UpdateResource and its plan, before anything
	// is written. An error from it refuses the update, and is in the error that the call returns.
	// It also sees a plan that is refused already. Calls may be concurrent.
	Review func(ctx context.Context, planned *live.Planned) error
	// Report, if set, is called with each repair just before Review. It cannot refuse.
	Report func(live.Resource, *ccpatch.Repaired)
}

func (o *Options) review(ctx context.Context, planned *live.Planned) error {
	if o.Report != nil {
		o.Report(planned.State.Resource, planned.Repaired)
	}
	if o.Review != nil {
		return o.Review(ctx, planned)
	}
	return nil
}

type (
	priorKey    struct{}
	warningsKey struct{}
)

// WithPrior returns a context for the UpdateResource of one resource. The prior is the declaration that
// the patch was made from, in the schema's names. See Prior in [ccpatch.RepairRequest] for what it adds.
func WithPrior(ctx context.Context, prior json.RawMessage) context.Context {
	return context.WithValue(ctx, priorKey{}, prior)
}

// Warnings returns the warnings of a repair, given the ResultMetadata of an UpdateResourceOutput.
// They also go to the client's logger. None holds a secret.
func Warnings(metadata middleware.Metadata) []ccpatch.Finding {
	warnings, _ := metadata.Get(warningsKey{}).([]ccpatch.Finding)
	return warnings
}

// RefusedError is in the error for a patch that was not sent, since no repair of it is safe.
// It is a smithy.APIError with the code ValidationException.
type RefusedError = live.RefusedError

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
			return &rewrite.Rewriter{Live: reader, AllowLoss: options.AllowLoss, Review: options.review}
		})
		client.APIOptions = append(client.APIOptions, r.register)
	}
}

const middlewareID = "ccpatch.Repair"

// withoutRepair keeps the updates that the repair itself sends from being repaired again, and gives each of its calls a deadline.
func withoutRepair(client *cloudcontrol.Options) {
	client.APIOptions = append(slices.Clip(client.APIOptions), awscall.BoundAttempts, func(stack *middleware.Stack) error {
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
	if err != nil {
		return out, metadata, err
	}
	for _, warning := range decision.Warnings {
		middleware.GetLogger(ctx).Logf(logging.Warn, "cc-patch: %s %s: %s", aws.ToString(input.TypeName), aws.ToString(input.Identifier), warning)
	}
	if decision.Patch == "" {
		out.Result = &cloudcontrol.UpdateResourceOutput{ProgressEvent: decision.Answer()}
	} else {
		input.PatchDocument = aws.String(decision.Patch)
		out, metadata, err = next.HandleInitialize(ctx, middleware.InitializeInput{Parameters: &input})
		r.noteAttempts(decision, metadata)
	}
	metadata.Set(warningsKey{}, slices.Clone(decision.Warnings))
	return out, metadata, err
}

// noteAttempts tells the rewriter how the SDK's attempts ended.
func (r *repairer) noteAttempts(decision *rewrite.Decision, metadata middleware.Metadata) {
	attempts, _ := retry.GetAttemptResults(metadata)
	var errorCodes []string
	for _, attempt := range attempts.Results {
		code := ""
		var answer smithy.APIError
		if errors.As(attempt.Err, &answer) {
			code = answer.ErrorCode()
		}
		errorCodes = append(errorCodes, code)
	}
	r.rewriter().Attempted(decision, errorCodes...)
}

func (r *repairer) decide(ctx context.Context, input *cloudcontrol.UpdateResourceInput) (*rewrite.Decision, error) {
	for _, region := range []string{awsmiddleware.GetRegion(ctx), r.rewriter().Live.CloudControl.Options().Region} {
		if region != r.region {
			return nil, fmt.Errorf("cc-patch did not send the update: it reads from region %q, and the client uses %q", r.region, region)
		}
	}
	prior, _ := ctx.Value(priorKey{}).(json.RawMessage)
	decision, err := r.rewriter().Rewrite(ctx, rewrite.Update{
		Resource: live.Resource{
			Type: aws.ToString(input.TypeName), Identifier: aws.ToString(input.Identifier),
			TypeVersionID: aws.ToString(input.TypeVersionId), RoleArn: aws.ToString(input.RoleArn),
		},
		ClientToken: aws.ToString(input.ClientToken),
		Request:     ccpatch.RepairRequest{Patch: aws.ToString(input.PatchDocument), Prior: prior, ResendsWriteOnly: r.resendsWriteOnly},
	})
	if errors.Is(err, live.ErrNoResource) {
		return nil, &types.ResourceNotFoundException{Message: aws.String(err.Error())}
	}
	return decision, err
}
