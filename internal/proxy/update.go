package proxy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/live"
)

func (u *upstream) serve(ctx context.Context, c *call) (*reply, error) {
	if !slices.Contains([]string{"GetResource", "GetResourceRequestStatus", "UpdateResource"}, c.operation) {
		return u.forward(ctx, c, c.body)
	}
	input, err := document.Parse(c.body)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "SerializationException", "could not read the request: %v", err)
	}
	switch c.operation {
	case "UpdateResource":
		return u.update(ctx, c, input)
	case "GetResource":
		if c.priors != nil {
			c.priors.NoteRead(input.Get("TypeName").Text(), input.Get("Identifier").Text())
		}
	default:
		if event := u.rewriter.LocalStatus(input.Get("RequestToken").Text()); event != nil {
			return localReply(event), nil
		}
	}
	return u.forward(ctx, c, c.body)
}

func (u *upstream) update(ctx context.Context, c *call, input document.Value) (*reply, error) {
	text := func(member string) string { return input.Get(member).Text() }
	if text("TypeName") == "" || text("Identifier") == "" || text("PatchDocument") == "" {
		return nil, refuse(http.StatusBadRequest, "ValidationException", "needs TypeName, Identifier and PatchDocument in an update")
	}
	update := rewrite.Update{
		Resource:    live.Resource{Type: text("TypeName"), Identifier: text("Identifier"), TypeVersionID: text("TypeVersionId"), RoleArn: text("RoleArn")},
		ClientToken: text("ClientToken"), Tool: c.tool,
		Request: ccpatch.RepairRequest{Patch: text("PatchDocument"), ResendsWriteOnly: u.options.ResendsWriteOnly || c.tool.ResendsWriteOnly()},
	}
	if err := u.addPrior(ctx, c, &update); err != nil {
		return nil, &unsentError{&update, fmt.Errorf("cc-patch did not send the update: %w", err)}
	}
	// An update that has started goes on if its caller hangs up, as it would on AWS, and a retry joins it.
	decision, err := u.rewriter.Rewrite(context.WithoutCancel(ctx), update)
	switch {
	case err != nil:
		return nil, &unsentError{&update, err}
	case decision.Patch == "":
		return localReply(decision.Answer()), nil
	}
	answer, err := u.forward(ctx, c, input.With("PatchDocument", document.NewString(decision.Patch)).JSON())
	u.rewriter.Attempted(decision, answer.errorCode())
	return answer, err
}

// addPrior gives an update the declaration that its patch was made from, or tells the user why there is none.
func (u *upstream) addPrior(ctx context.Context, c *call, update *rewrite.Update) error {
	if c.priors == nil {
		return nil
	}
	schema, err := u.rewriter.Live.Schemas.Schema(ctx, update.Type, update.TypeVersionID)
	if err != nil {
		return err
	}
	request := &update.Request
	prior, err := c.priors.Find(schema, priors.Update{Place: priors.PlaceOf(ctx, u.rewriter.Live), Identifier: update.Identifier, Patch: request.Patch})
	switch {
	case errors.Is(err, priors.ErrNotRecorded) && request.ResendsWriteOnly:
		// A provider updates a resource that its state lacks only by importing it in the same run.
		request.Prior, request.PriorPredatesRefresh = []byte("{}"), true
		u.options.warn(fmt.Sprintf("%s is not in the tool's state, so it is taken to be imported. It keeps any write-only settings that the patch leaves out.", update.Resource))
	case err != nil:
		u.options.warn(fmt.Sprintf("%s is repaired without its last declaration, because %v.", update.Resource, err))
	default:
		request.Prior, request.PriorPredatesRefresh, request.PriorSecrets = prior.Values, prior.PredatesRefresh, prior.Secrets
	}
	return nil
}

// errorCode returns the code of an error that Cloud Control answered with, and otherwise "".
func (r *reply) errorCode() string {
	if r == nil || r.status == http.StatusOK {
		return ""
	}
	output, _ := document.Parse(r.body)
	code := output.Get("__type").Text()
	return code[strings.LastIndex(code, "#")+1:]
}

func localReply(event *types.ProgressEvent) *reply {
	wire := document.NewObject().With("EventTime", document.NewInt(event.EventTime.Unix()))
	for member, text := range map[string]string{
		"TypeName": aws.ToString(event.TypeName), "Identifier": aws.ToString(event.Identifier), "RequestToken": aws.ToString(event.RequestToken),
		"Operation": string(event.Operation), "OperationStatus": string(event.OperationStatus),
		"ErrorCode": string(event.ErrorCode), "StatusMessage": aws.ToString(event.StatusMessage),
	} {
		wire = withText(wire, member, text)
	}
	return newReply(http.StatusOK, document.NewObject().With("ProgressEvent", wire).JSON())
}

func withText(object document.Value, member, text string) document.Value {
	if text == "" {
		return object
	}
	return object.With(member, document.NewString(text))
}
