package proxy

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/rewrite"
)

// patience is how long an update may keep its caller waiting. The aws CLI gives a request up after a minute.
const patience = 30 * time.Second

// upstream is Cloud Control for one identity in one region.
type upstream struct {
	*endpoint
	rewriter *rewrite.Rewriter
	options  *Options
}

// scope is whom a request is from, and where it goes.
type scope struct {
	owner  *identity
	region string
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

// upstream returns the way to the endpoint that the SDK would use for a caller.
func (p *Proxy) upstream(ctx context.Context, who caller) (*upstream, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	region := who.region
	if known := p.upstreams[scope{who.owner, region}]; known != nil {
		return known, nil
	}
	cfg := who.owner.config.Copy()
	cfg.Region = region
	client := cloudcontrol.NewFromConfig(cfg).Options()
	found, err := client.EndpointResolverV2.ResolveEndpoint(ctx, cloudcontrol.EndpointParameters{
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
		p.options.warnAbout(update.Resource, err.Error())
		p.options.warnAbout(update.Resource, update.Tool.AfterFailure())
	}
	made := &upstream{newEndpoint("Cloud Control", signingName, found.URI, client.HTTPClient), rewriter, &p.options}
	p.upstreams[scope{who.owner, region}] = made
	return made, nil
}
