// Package proxy serves Cloud Control on a loopback port, repairs the patches that pass, and signs them again.
//
// It lends credentials to nobody: a request is served only if its signature
// verifies with the very credentials that then sign it for AWS.
package proxy

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/live"
)

const (
	// maxBody leaves room for the longest patch with every character escaped.
	maxBody      = 4 << 20
	targetPrefix = "CloudApiService."
	// finishGrace is how long Finish waits once its context has ended.
	finishGrace = 3 * time.Second
)

var operations = []string{
	"CancelResourceRequest", "CreateResource", "DeleteResource", "GetResource",
	"GetResourceRequestStatus", "ListResourceRequests", "ListResources", "UpdateResource",
}

// Options configure a Proxy.
type Options struct {
	// Config gives the proxy's own credentials and the endpoints. The region is the one that each request is signed for.
	Config aws.Config
	// LoadProfile returns the settings of a profile that the child uses.
	LoadProfile func(ctx context.Context, name string) (aws.Config, error)
	// CredentialProcess is a program and its arguments, which calls FetchCredentials with the one argument that is added.
	CredentialProcess []string
	// ProxiesSTS has the child's calls to STS pass through the proxy, so that it can serve the roles that the child assumes.
	ProxiesSTS bool
	// NewRewriter is called once for each identity and region, with their settings.
	NewRewriter func(aws.Config) (*rewrite.Rewriter, error)
	// ResendsWriteOnly takes every caller for one that sends all its write-only values, whatever its User-Agent.
	ResendsWriteOnly bool
	// Warn, if set, is told why a request was not served, or served without its prior. No message holds a secret.
	Warn func(message string)
}

func (o *Options) warn(message string) {
	if o.Warn != nil && message != "" {
		o.Warn(message)
	}
}

// warnAbout is warn for a message that may not name its resource.
func (o *Options) warnAbout(resource live.Resource, message string) {
	o.warn(rewrite.About(resource, message))
}

// Proxy is a running proxy.
type Proxy struct {
	options  Options
	host     string
	server   *http.Server
	requests atomic.Int64
	priors   atomic.Pointer[priors.Set]

	keys     keyring
	own      *identity
	profiles pace.Memo[string, *identity]
	sessions pace.Memo[sessionRequest, *identity]
	// token lets the child ask for credentials.
	token string
	// These are set by Attach, before the child starts. credentialsFile is the child's variable of that meaning.
	credentialsFile string
	sharedPaths     sharedPaths
	lentProfiles    []string

	mu        sync.Mutex
	upstreams map[scope]*upstream
}

// Start serves on a free loopback port until Close. It knows no credentials until Attach is called.
func Start(ctx context.Context, options Options) (*Proxy, error) {
	p := &Proxy{options: options, own: &identity{options.Config}, token: rand.Text(), upstreams: map[scope]*upstream{}}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p.host = listener.Addr().String()
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute, MaxHeaderBytes: 64 << 10, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = p.server.Serve(listener) }()
	return p, nil
}

// URL returns the endpoint to give a client.
func (p *Proxy) URL() string { return "http://" + p.host }

// Requests returns how many Cloud Control requests have come, served or not.
func (p *Proxy) Requests() int64 { return p.requests.Load() }

// UsePriors has the proxy read later patches against the declarations that they were made from.
func (p *Proxy) UsePriors(set *priors.Set) { p.priors.Store(set) }

// Finish stops taking requests, and waits for the updates that the proxy is making itself, or for ctx to end.
func (p *Proxy) Finish(ctx context.Context) error {
	finished := make(chan error, 1)
	go func() {
		err := p.server.Shutdown(context.WithoutCancel(ctx))
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, used := range p.upstreams {
			used.rewriter.Wait()
		}
		finished <- err
	}()
	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
	}
	// The context may have ended long ago, with the interrupt that ended the command.
	select {
	case err := <-finished:
		return err
	case <-time.After(finishGrace):
		return ctx.Err()
	}
}

// Close stops serving.
func (p *Proxy) Close() error { return p.server.Close() }

// reply is a whole answer, AWS's or the proxy's own.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func newReply(status int, body []byte) *reply {
	return &reply{status, http.Header{"Content-Type": {"application/x-amz-json-1.0"}}, body}
}

func (p *Proxy) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	answer, err := p.serve(w, request)
	if err != nil {
		answer = p.refusalOf(request, err)
	}
	maps.Copy(w.Header(), answer.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // A caller that has gone needs no reply.
}

// refusalOf reports an error, and returns the reply for it.
func (p *Proxy) refusalOf(request *http.Request, err error) *reply {
	refused := asRefusal(err)
	report, advice := p.options.warn, ""
	if unsent := (*unsentError)(nil); errors.As(err, &unsent) {
		report, advice = func(message string) { p.options.warnAbout(unsent.Resource, message) }, unsent.advice(refused)
	}
	if request.Context().Err() == nil {
		// The findings of a refused repair have been reported already.
		if !errors.As(err, new(*live.RefusedError)) {
			report(refused.message)
		}
		report(advice)
	}
	refused.message = strings.TrimSpace(refused.message + "\n" + advice)
	if isForSTS(request) {
		return refused.queryReply()
	}
	return refused.reply()
}

func (p *Proxy) serve(w http.ResponseWriter, request *http.Request) (*reply, error) {
	switch {
	case len(request.Header.Values("Origin")) > 0:
		return nil, deny("serves no request from a browser")
	case request.Host != p.host:
		return nil, deny("serves only the host %s", p.host)
	case request.Method == http.MethodGet && strings.HasPrefix(request.RequestURI+"/", credentialsPath+"/"):
		return p.serveCredentials(request)
	case p.options.ProxiesSTS && isForSTS(request):
		return p.serveSTS(w, request)
	}
	p.requests.Add(1)
	targets := request.Header.Values("X-Amz-Target")
	operation, isCloudControl := strings.CutPrefix(strings.Join(targets, ","), targetPrefix)
	if request.Method != http.MethodPost || request.RequestURI != "/" || !isCloudControl || !slices.Contains(operations, operation) {
		return nil, refuse(http.StatusBadRequest, "UnknownOperationException", "serves only Cloud Control's operations, posted to /")
	}
	c, err := p.accept(w, request, signingName)
	if err != nil {
		return nil, err
	}
	c.operation, c.tool, c.priors = operation, rewrite.ToolOf(request.UserAgent()), p.priors.Load()
	target, err := p.upstream(request.Context(), c.caller)
	if err != nil {
		return nil, err
	}
	return target.serve(request.Context(), c)
}

func readBody(w http.ResponseWriter, request *http.Request) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "RequestEntityTooLargeException", "takes a request of at most %d MiB", maxBody>>20)
	if request.ContentLength > maxBody {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxBody))
	if errors.As(err, new(*http.MaxBytesError)) {
		return nil, tooLarge
	}
	return body, err
}

func hash(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}
