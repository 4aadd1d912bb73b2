package hydrate

import (
	"bytes"
	"context"
	"io"
	"reflect"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// Reply holds what a service's replies said and the SDK's structs cannot.
type Reply struct{}

func (r *Reply) unknownIn(reflect.Value) []string { return nil }
func (r *Reply) spelledOut(reflect.Value) bool    { return false }

// CaptureBody returns an API option that keeps the body of a call's last reply.
func CaptureBody(body *[]byte) func(*middleware.Stack) error {
	capture := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok {
			return out, metadata, err
		}
		*body, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(*body))
		return out, metadata, err
	}
	return func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("CaptureBody", capture), middleware.After)
	}
}
