package proxy

import (
	"cmp"
	"context"
	"encoding/xml"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/sts"
)

// A provider with assume_role gets its keys from STS. That call passes through the proxy, which thereby learns them.

const (
	stsSigningName = "sts"
	// globalSTS is the SDK's name for the endpoint that belongs to no region.
	globalSTS = "aws-global"
)

// isForSTS reports whether a request is in the query protocol, which of the proxy's two services only STS speaks.
func isForSTS(request *http.Request) bool {
	isForm := strings.HasPrefix(request.Header.Get("Content-Type"), "application/x-www-form-urlencoded")
	return isForm && request.Method == http.MethodPost && request.RequestURI == "/"
}

// serveSTS passes a call on as its caller made it, and keeps any credentials that come back.
func (p *Proxy) serveSTS(w http.ResponseWriter, request *http.Request) (*reply, error) {
	c, err := p.acceptForSTS(w, request)
	if err != nil {
		return nil, err
	}
	target, err := stsEndpoint(request.Context(), c.owner.config, c.region)
	if err != nil {
		return nil, err
	}
	answer, err := target.forward(request.Context(), c, c.body)
	if err == nil && answer.status == http.StatusOK {
		p.keepSession(request.Context(), c, answer.body)
	}
	return answer, err
}

// acceptForSTS also takes a call with no signature, as AssumeRoleWithWebIdentity is. That is passed on without one.
func (p *Proxy) acceptForSTS(w http.ResponseWriter, request *http.Request) (*call, error) {
	if request.Header.Get("Authorization") != "" {
		return p.accept(w, request, stsSigningName)
	}
	body, err := readBody(w, request)
	return &call{caller: caller{key{owner: p.own}, cmp.Or(p.own.config.Region, globalSTS)}, header: request.Header, body: body}, err
}

func stsEndpoint(ctx context.Context, cfg aws.Config, region string) (*endpoint, error) {
	client := sts.NewFromConfig(cfg).Options()
	found, err := client.EndpointResolverV2.ResolveEndpoint(ctx, sts.EndpointParameters{
		Region: &region, Endpoint: client.BaseEndpoint,
		UseFIPS:      aws.Bool(client.EndpointOptions.UseFIPSEndpoint == aws.FIPSEndpointStateEnabled),
		UseDualStack: aws.Bool(client.EndpointOptions.UseDualStackEndpoint == aws.DualStackEndpointStateEnabled),
	})
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "ValidationException", "has no STS endpoint for %s: %v", region, err)
	}
	return newEndpoint("STS", stsSigningName, found.URI, client.HTTPClient), nil
}

// sessionRequest tells one session from another. A child that renews its keys sends the same request again.
type sessionRequest struct {
	by       *identity
	bodyHash string
}

// session provides the newest keys that STS has given for one request.
type session struct {
	newest atomic.Pointer[aws.Credentials]
}

func (s *session) Retrieve(context.Context) (aws.Credentials, error) { return *s.newest.Load(), nil }

// keepSession adds the credentials in an answer of STS's to the keyring, if it has any.
func (p *Proxy) keepSession(ctx context.Context, c *call, body []byte) {
	var answer struct {
		// Each result is named after its operation.
		Results []struct {
			AccessKeyID     string    `xml:"Credentials>AccessKeyId"`
			SecretAccessKey string    `xml:"Credentials>SecretAccessKey"`
			SessionToken    string    `xml:"Credentials>SessionToken"`
			Expiration      time.Time `xml:"Credentials>Expiration"`
			User            string    `xml:"AssumedRoleUser>Arn"`
		} `xml:",any"`
	}
	if xml.Unmarshal(body, &answer) != nil {
		return
	}
	for _, result := range answer.Results {
		if result.AccessKeyID == "" {
			continue
		}
		user, _ := arn.Parse(result.User) // Only a role's session has one.
		given := aws.Credentials{
			AccessKeyID: result.AccessKeyID, SecretAccessKey: result.SecretAccessKey, SessionToken: result.SessionToken,
			CanExpire: true, Expires: result.Expiration, AccountID: user.AccountID,
		}
		owner, err := p.sessions.Get(ctx, sessionRequest{c.owner, hash(c.body)}, func() (*identity, error) {
			cfg := c.owner.config.Copy()
			cfg.Credentials = new(session)
			return &identity{cfg}, nil
		})
		if err == nil {
			owner.config.Credentials.(*session).newest.Store(&given)
			p.keys.add(owner, given)
		}
	}
}

// queryReply returns the refusal in STS's shape.
func (r *refusal) queryReply() *reply {
	body, _ := xml.Marshal(struct {
		XMLName xml.Name `xml:"ErrorResponse"`
		Code    string   `xml:"Error>Code"`
		Message string   `xml:"Error>Message"`
	}{Code: r.code, Message: r.message})
	return &reply{r.status, http.Header{"Content-Type": {"text/xml"}}, body}
}
