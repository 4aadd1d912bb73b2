package sandbox

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
)

// Config returns SDK settings whose clients reach the sandbox in process. They have dummy
// credentials, open no socket, take nothing from the environment, and retry without waiting.
func (s *Sandbox) Config() aws.Config {
	return s.config(s.serveCaller)
}

func (s *Sandbox) config(serve transport) aws.Config {
	return aws.Config{
		Region: s.opts.Region,
		// Nothing can listen on port 0, in case a caller swaps the HTTP client and keeps the endpoint.
		BaseEndpoint: aws.String("http://127.0.0.1:0"),
		HTTPClient:   serve,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "sandbox", SecretAccessKey: "sandbox", AccountID: s.opts.Account}, nil
		}),
		Retryer: func() aws.Retryer {
			return retry.NewStandard(func(o *retry.StandardOptions) {
				o.RateLimiter = ratelimit.None
				o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
			})
		},
	}
}

// The handlers' clients are made for each use. Held in a field, they would be reachable through
// http.Handler, and the linker could no longer drop their unused operations from every program.

func (s *Sandbox) ec2Client() *ec2.Client {
	return ec2.NewFromConfig(s.config(s.serveHandler))
}

func (s *Sandbox) autoScalingClient() *autoscaling.Client {
	return autoscaling.NewFromConfig(s.config(s.serveHandler))
}

// transport is an SDK HTTP client that calls a function.
type transport func(*http.Request) (reply, error)

func (serve transport) Do(r *http.Request) (*http.Response, error) {
	out, err := serve(r)
	if r.Body != nil {
		_ = r.Body.Close()
	}
	if err != nil {
		return nil, err
	}
	var body io.Reader = bytes.NewReader(out.sent())
	if out.truncated {
		body = io.MultiReader(body, brokenStream{})
	}
	return &http.Response{
		Status:        strconv.Itoa(out.status) + " " + http.StatusText(out.status),
		StatusCode:    out.status,
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        out.header,
		Body:          io.NopCloser(body),
		ContentLength: int64(len(out.body)),
		Request:       r,
	}, nil
}

type brokenStream struct{}

func (brokenStream) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }
