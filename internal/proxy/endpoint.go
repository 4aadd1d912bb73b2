package proxy

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/ccpatch/ccpatch/internal/document"
)

// passedHeaders are those of a caller's that go on to AWS.
var passedHeaders = []string{"Content-Type", "X-Amz-Target", "User-Agent", "Amz-Sdk-Invocation-Id", "Amz-Sdk-Request", "X-Amzn-Trace-Id"}

// endpoint is one service in one region.
type endpoint struct {
	title, signingName, url string
	client                  aws.HTTPClient
	signer                  *v4.Signer
}

func newEndpoint(title, signingName string, address url.URL, client aws.HTTPClient) *endpoint {
	return &endpoint{title, signingName, strings.TrimSuffix(address.String(), "/") + "/", client, v4.NewSigner()}
}

// forward sends a body under the caller's own credentials, once: retrying is the caller's job.
func (e *endpoint) forward(ctx context.Context, c *call, body []byte) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, name := range passedHeaders {
		if values := c.header[name]; values != nil {
			request.Header[name] = values
		}
	}
	if c.HasKeys() {
		if err := e.signer.SignHTTP(ctx, c.Credentials, request, hash(body), e.signingName, c.region, time.Now()); err != nil {
			return nil, err
		}
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, refuse(http.StatusBadGateway, "BadGateway", "could not reach %s: %v", e.title, err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, document.MaxSize+1))
	if err != nil || len(answer) > document.MaxSize {
		return nil, refuse(http.StatusBadGateway, "BadGateway", "got an answer from %s that broke off or is over %d MiB", e.title, document.MaxSize>>20)
	}
	response.Header.Del("Connection")
	return &reply{response.StatusCode, response.Header, answer}, nil
}
