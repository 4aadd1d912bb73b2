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
	"fmt"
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

	"github.com/ccpatch/ccpatch/internal/priors"
	"github.com/ccpatch/ccpatch/internal/rewrite"
	"github.com/ccpatch/ccpatch/live"
)

const (
	// maxBody leaves room for the longest patch with every character escaped.
	maxBody         = 4 << 20
	targetPrefix    = "CloudApiService."
	credentialsPath = "/credentials"
	// finishGrace is how long Finish waits once its context has ended.
	finishGrace = 3 * time.Second
)

var operations = []string{
	"CancelResourceRequest", "CreateResource", "DeleteResource", "GetResource",
	"GetResourceRequestStatus", "ListResourceRequests", "ListResources", "UpdateResource",
}

// Options configure a Proxy.
type Options struct {
	// Config gives the credentials and the endpoint. The region is the one that each request is signed for.
	Config aws.Config
	// NewRewriter is called once for each region, with Config set to it.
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

// Proxy is a running proxy.
type Proxy struct {
	options Options
	host    string
	server  *http.Server
	keys    keyring
	// first are the credentials at the start. If they expire, credentialsToken lets the child ask for newer ones.
	first            aws.Credentials
	credentialsToken string
	requests         atomic.Int64
	priors           atomic.Pointer[priors.Set]

	mu      sync.Mutex
	regions map[string]*upstream
}

// Start resolves the credentials, and serves on a free loopback port until Close.
func Start(ctx context.Context, options Options) (p *Proxy, err error) {
	if options.Config.Credentials == nil {
		return nil, errors.New("no AWS credentials")
	}
	p = &Proxy{options: options, keys: keyring{provider: options.Config.Credentials}, regions: map[string]*upstream{}}
	p.first, err = p.keys.current(ctx)
	if err != nil {
		return nil, fmt.Errorf("AWS credentials: %w", err)
	}
	if p.first.CanExpire {
		p.credentialsToken = rand.Text()
	}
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
		for _, region := range p.regions {
			region.rewriter.Wait()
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
		refused := asRefusal(err)
		advice := adviceOn(err, refused)
		if request.Context().Err() == nil {
			// The findings of a refused repair have been reported already.
			if !errors.As(err, new(*live.RefusedError)) {
				p.options.warn(refused.message)
			}
			p.options.warn(advice)
		}
		refused.message = strings.TrimSpace(refused.message + "\n" + advice)
		answer = refused.reply()
	}
	maps.Copy(w.Header(), answer.header)
	w.Header().Set("Content-Length", strconv.Itoa(len(answer.body)))
	w.WriteHeader(answer.status)
	_, _ = w.Write(answer.body) // A caller that has gone needs no reply.
}

func (p *Proxy) serve(w http.ResponseWriter, request *http.Request) (*reply, error) {
	switch {
	case len(request.Header.Values("Origin")) > 0:
		return nil, deny("serves no request from a browser")
	case request.Host != p.host:
		return nil, deny("serves only the host %s", p.host)
	case request.Method == http.MethodGet && request.RequestURI == credentialsPath:
		return p.serveCredentials(request)
	}
	p.requests.Add(1)
	targets := request.Header.Values("X-Amz-Target")
	operation, isCloudControl := strings.CutPrefix(strings.Join(targets, ","), targetPrefix)
	if request.Method != http.MethodPost || request.RequestURI != "/" || !isCloudControl || !slices.Contains(operations, operation) {
		return nil, refuse(http.StatusBadRequest, "UnknownOperationException", "serves only Cloud Control's operations, posted to /")
	}
	who, claimed, err := p.identify(request)
	if err != nil {
		return nil, err
	}
	body, err := readBody(w, request)
	if err != nil {
		return nil, err
	}
	if err := verify(request, who, claimed, hash(body)); err != nil {
		return nil, err
	}
	region, err := p.upstream(request.Context(), who.region)
	if err != nil {
		return nil, err
	}
	return region.serve(request.Context(), &call{
		caller: who, operation: operation, header: request.Header, body: body, tool: rewrite.ToolOf(request.UserAgent()), priors: p.priors.Load(),
	})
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
