package proxy

import (
	"context"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol/types"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/live"
)

func (u *upstream) serve(ctx context.Context, c *call) (*reply, error) {
	if c.operation != "UpdateResource" && c.operation != "GetResourceRequestStatus" {
		return u.forward(ctx, c, c.body)
	}
	input, err := document.Parse(c.body)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "SerializationException", "could not read the request: %v", err)
	}
	if c.operation == "UpdateResource" {
		return u.update(ctx, c, input)
	}
	token := input.Get("RequestToken").Text()
	if event := u.rewriter.LocalStatus(token); event != nil {
		return localReply(event), nil
	}
	return u.forward(ctx, c, c.body)
}

func (u *upstream) update(ctx context.Context, c *call, input document.Value) (*reply, error) {
	text := func(member string) string { return input.Get(member).Text() }
	if text("TypeName") == "" || text("Identifier") == "" || text("PatchDocument") == "" {
		return nil, refuse(http.StatusBadRequest, "ValidationException", "needs TypeName, Identifier and PatchDocument in an update")
	}
	decision, err := u.rewriter.Rewrite(ctx, rewrite.Update{
		Resource:    live.Resource{Type: text("TypeName"), Identifier: text("Identifier"), TypeVersionID: text("TypeVersionId"), RoleArn: text("RoleArn")},
		ClientToken: text("ClientToken"), Patch: text("PatchDocument"), ResendsWriteOnly: c.resendsWriteOnly,
	})
	switch {
	case err != nil:
		return nil, err
	case decision.Patch == "":
		return localReply(decision.Answer()), nil
	}
	answer, err := u.forward(ctx, c, input.With("PatchDocument", document.NewString(decision.Patch)).JSON())
	if err != nil {
		return nil, err
	}
	output, _ := document.Parse(answer.body)
	if code := output.Get("__type").Text(); answer.status != http.StatusOK {
		u.rewriter.Rejected(decision, code[strings.LastIndex(code, "#")+1:])
	}
	return answer, nil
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
