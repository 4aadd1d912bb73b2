package hydrate

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/document"
)

// Reply holds what JSON replies said and the SDK's structs cannot: the members that the SDK skipped,
// and the plain fields that were spelt out as false or 0. It knows a struct by its address, so it
// says nothing of a copy. Calls may record into it concurrently; read it once they are done.
type Reply struct {
	mu sync.Mutex
	// Both are keyed by typed pointers into the outputs.
	unknown map[any][]string
	zero    map[any]bool
}

type replyKey struct{}

// WithReply returns a context whose calls, on clients that have the [Record] option, fill the Reply.
func WithReply(ctx context.Context) (context.Context, *Reply) {
	reply := &Reply{unknown: map[any][]string{}, zero: map[any]bool{}}
	return context.WithValue(ctx, replyKey{}, reply), reply
}

// Record is an API option that compares each output with its reply, for the context's [Reply].
// It fails a call whose reply is empty.
func Record(stack *middleware.Stack) error {
	var body []byte
	record := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleInitialize(ctx, in)
		// The SDK reads an empty body as an output with nothing set.
		if err == nil && len(bytes.TrimSpace(body)) == 0 {
			err = errors.New("the service's reply is empty")
		}
		if reply, wanted := ctx.Value(replyKey{}).(*Reply); wanted && err == nil {
			reply.Add(out.Result, body)
		}
		return out, metadata, err
	}
	if err := stack.Initialize.Add(middleware.InitializeMiddlewareFunc("RecordReply", record), middleware.After); err != nil {
		return err
	}
	return CaptureBody(&body)(stack)
}

// CaptureBody returns an API option that keeps the body of a call's last reply.
func CaptureBody(body *[]byte) func(*middleware.Stack) error {
	capture := func(ctx context.Context, in middleware.DeserializeInput, next middleware.DeserializeHandler) (middleware.DeserializeOutput, middleware.Metadata, error) {
		out, metadata, err := next.HandleDeserialize(ctx, in)
		response, ok := out.RawResponse.(*smithyhttp.Response)
		if err != nil || !ok {
			return out, metadata, err
		}
		*body, err = io.ReadAll(http.MaxBytesReader(nil, response.Body, awscall.MaxReply))
		_ = response.Body.Close()
		response.Body = io.NopCloser(bytes.NewReader(*body))
		return out, metadata, err
	}
	return func(stack *middleware.Stack) error {
		return stack.Deserialize.Add(middleware.DeserializeMiddlewareFunc("CaptureBody", capture), middleware.After)
	}
}

// Add compares an output with the body that it was read from. A body that is not JSON tells nothing.
func (r *Reply) Add(output any, body []byte) {
	if wire, err := document.Parse(body); err == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.compare(reflect.ValueOf(output), wire)
	}
}

func (r *Reply) compare(v reflect.Value, wire document.Value) {
	v = indirect(v)
	switch {
	case v.Kind() == reflect.Slice && wire.Kind() == document.Array && v.Len() == wire.Len():
		for i, item := range wire.Items() {
			r.compare(v.Index(i), item)
		}
	case wire.Kind() != document.Object:
	case v.Kind() == reflect.Map:
		for key, entry := range v.Seq2() {
			r.compare(entry, wire.Get(key.String()))
		}
	case v.Kind() == reflect.Struct && v.CanAddr() && v.Type().Name() != unknownUnionMember:
		for _, member := range wire.Members() {
			r.compareMember(v, member)
		}
	}
}

func (r *Reply) compareMember(v reflect.Value, member document.Member) {
	if !member.Value.IsSet() || member.Key == "__type" {
		return
	}
	for i := range v.NumField() {
		if declared := v.Type().Field(i); declared.IsExported() && strings.EqualFold(fieldName(v.Type(), declared), member.Key) {
			if field := v.Field(i); field.IsZero() && member.Value.IsScalar() {
				r.zero[addressed(field)] = true
			} else {
				r.compare(field, member.Value)
			}
			return
		}
	}
	if member.Value.Kind() != document.Array || member.Value.Len() > 0 {
		r.unknown[addressed(v)] = append(r.unknown[addressed(v)], member.Key)
	}
}

// unknownIn returns the members of a struct's JSON that the SDK skipped.
func (r *Reply) unknownIn(v reflect.Value) []string {
	if r == nil {
		return nil
	}
	return r.unknown[addressed(v)]
}

// spelledOut reports whether the reply held a field whose value is zero.
func (r *Reply) spelledOut(v reflect.Value) bool {
	return r != nil && v.CanAddr() && r.zero[addressed(v)]
}
