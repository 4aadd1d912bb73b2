package proxy

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/rewrite"
)

// patience is how long an update may keep its caller waiting. The aws CLI gives a request up after a minute.
const patience = 30 * time.Second

// passedHeaders are those of a caller's that go on to AWS.
var passedHeaders = []string{"Content-Type", "X-Amz-Target", "User-Agent", "Amz-Sdk-Invocation-Id", "Amz-Sdk-Request", "X-Amzn-Trace-Id"}

// upstream is Cloud Control in one region.
type upstream struct {
	url      string
	client   cloudcontrol.HTTPClient
	signer   *v4.Signer
	rewriter *rewrite.Rewriter
	options  *Options
}

// call is a request whose signature has been verified.
type call struct {
	caller
	operation string
	header    http.Header
	body      []byte

	tool rewrite.Tool
	// priors is nil if the declarations behind the caller's patches are not known.
	priors *priors.Set
}

// upstream returns the way to the endpoint that the SDK would use for a region.
func (p *Proxy) upstream(ctx context.Context, region string) (*upstream, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if known := p.regions[region]; known != nil {
		return known, nil
	}
	cfg := p.options.Config.Copy()
	cfg.Region = region
	client := cloudcontrol.NewFromConfig(cfg).Options()
	endpoint, err := client.EndpointResolverV2.ResolveEndpoint(ctx, cloudcontrol.EndpointParameters{
		Region: &region, Endpoint: client.BaseEndpoint,
		UseFIPS:      aws.Bool(client.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: aws.Bool(client.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "ValidationException", "has no Cloud Control endpoint for %s: %v", region, err)
	}
	rewriter, err := p.options.NewRewriter(cfg)
	if err != nil {
		return nil, err
	}
	rewriter.Patience = cmp.Or(rewriter.Patience, patience)
	rewriter.Failed = func(update rewrite.Update, err error) {
		p.options.warn(err.Error())
		p.options.warn(update.Tool.AfterFailure())
	}
	p.regions[region] = &upstream{
		url: strings.TrimSuffix(endpoint.URI.String(), "/") + "/", client: client.HTTPClient, signer: v4.NewSigner(), rewriter: rewriter, options: &p.options,
	}
	return p.regions[region], nil
}

// forward sends a body under the caller's own credentials, once: retrying is the caller's job.
func (u *upstream) forward(ctx context.Context, c *call, body []byte) (*reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, u.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for _, name := range passedHeaders {
		if values := c.header[name]; values != nil {
			request.Header[name] = values
		}
	}
	if err := u.signer.SignHTTP(ctx, c.credentials, request, hash(body), signingName, c.region, time.Now()); err != nil {
		return nil, err
	}
	response, err := u.client.Do(request)
	if err != nil {
		return nil, refuse(http.StatusBadGateway, "BadGateway", "could not reach Cloud Control: %v", err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, document.MaxSize+1))
	if err != nil || len(answer) > document.MaxSize {
		return nil, refuse(http.StatusBadGateway, "BadGateway", "got an answer from Cloud Control that broke off or is over %d MiB", document.MaxSize>>20)
	}
	response.Header.Del("Connection")
	return &reply{response.StatusCode, response.Header, answer}, nil
}
