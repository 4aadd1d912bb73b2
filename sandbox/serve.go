package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	ec2shapes "github.com/aws/aws-sdk-go-v2/service/ec2/schemas"
)

// maxBody leaves room for the largest patch with every character escaped twice.
const maxBody = 4 << 20

// Service names an AWS service as IAM does, except that Cloud Control has a name of its own.
type Service string

// The services that the sandbox serves, apart from some of those whose reads it answers from stored models.
const (
	CloudControl   Service = "cloudcontrol"
	CloudFormation Service = "cloudformation"
	STS            Service = "sts"
	EC2            Service = "ec2"
	AutoScaling    Service = "autoscaling"
	EKS            Service = "eks"
	Batch          Service = "batch"
	// Tagging is the Resource Groups Tagging API.
	Tagging Service = "tag"

	KMS                Service = "kms"
	Lambda             Service = "lambda"
	RedshiftServerless Service = "redshift-serverless"
)

// The services of the read table that differ from the rest in their protocol or their IAM actions.
const (
	apiGatewayService  Service = "apigateway"
	elastiCacheService Service = "elasticache"
	s3Service          Service = "s3"
)

// request is a call being served.
type request struct {
	Call
	ctx     context.Context
	http    *http.Request
	body    []byte
	form    url.Values   // Query protocols only.
	path    []string     // EKS only: the segments after /clusters.
	control controlInput // Cloud Control only.
	// reads holds the rows of the read table for the operation, and parameters is set if there are any.
	reads      []serviceRead
	parameters parameters
	// isREST is set for a read that was told by its method and path.
	isREST bool
	// startedOperation is set once the request has made a new Cloud Control operation.
	startedOperation bool
}

type reply struct {
	status int
	header http.Header
	body   []byte
	// tree is what a JSON body was encoded from.
	tree object
	// truncated replies break off halfway through the body.
	truncated bool
}

func newReply(status int, contentType string, body []byte) reply {
	return reply{status: status, body: body, header: http.Header{
		"Content-Type":     {contentType},
		"X-Amzn-Requestid": {requestID},
	}}
}

var errReplyLost = errors.New("sandbox: connection reset before the reply")

// ServeHTTP answers a request to any of the sandbox's services.
func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out, err := s.serveCaller(r)
	if err != nil {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_ = conn.Close()
			return
		}
		w.WriteHeader(http.StatusGatewayTimeout)
		return
	}
	for name, values := range out.header {
		w.Header()[name] = values
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(out.body)))
	w.WriteHeader(out.status)
	_, _ = w.Write(out.sent()) // A caller that has gone needs no reply.
}

func (r reply) sent() []byte {
	if r.truncated {
		return r.body[:len(r.body)/2]
	}
	return r.body
}

// serveCaller serves a request from outside. An error means that the caller gets no reply.
func (s *Sandbox) serveCaller(raw *http.Request) (reply, error) {
	r, err := parseRequest(raw)
	if err != nil {
		return errorReply(r.Service, err).inProtocolOf(raw), nil
	}
	r.Fault = s.traffic.chooseFault(r.Call)
	if err := pause(r.ctx, s.opts.Latency); err != nil {
		return reply{}, err
	}
	s.control.settle()

	var out reply
	if err = s.admit(r); err == nil {
		out, err = s.dispatch(r)
	}
	if err != nil {
		r.ErrorCode = asAPIError(err).code
		out = errorReply(r.Service, err)
	}
	s.traffic.record(r.Call)
	if r.Fault == LostReply || r.Fault == TokenConflict && r.startedOperation {
		return reply{}, errReplyLost
	}
	out.truncated = r.Fault == TruncatedBody
	return out.inProtocolOf(raw), nil
}

// serveHandler serves a call made by one of the sandbox's own handlers. These are part of the Cloud
// Control call that caused them, so they are not logged, delayed, denied or failed. Only a rate limit
// can stop one.
func (s *Sandbox) serveHandler(raw *http.Request) (reply, error) {
	r, err := parseRequest(raw)
	if err != nil {
		return reply{}, err
	}
	if r.ctx.Value(staleKey{}) != nil {
		r.Fault = StaleRead
	}
	var out reply
	if err = s.limits.takeForHandler(r); err == nil {
		out, err = s.dispatch(r)
	}
	if err != nil {
		out = errorReply(r.Service, err)
	}
	return out, nil
}

func pause(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (s *Sandbox) dispatch(r *request) (reply, error) {
	if len(r.reads) > 0 {
		return s.serveRead(r)
	}
	return s.serveOperation(r)
}

func (s *Sandbox) serveOperation(r *request) (reply, error) {
	switch r.Service {
	case CloudControl:
		return s.control.serve(r)
	case CloudFormation, STS:
		return s.serveAccount(r)
	case EC2, AutoScaling:
		if s.answersImages(r) {
			return serveQuery(r, ec2shapes.DescribeImagesRequest, ec2shapes.DescribeImagesResult, s.describeImages)
		}
		if s.backend != nil {
			return s.forward(r)
		}
		return s.compute.serve(r)
	case EKS:
		return s.control.serveEKS(r)
	case Batch:
		return s.compute.serveBatch(r)
	case Tagging:
		return s.control.serveTagging(r)
	case KMS:
		return s.control.serveKMS(r)
	}
	return reply{}, r.unsupported()
}

func (r *request) unsupported() error {
	return refuse("InvalidAction", "The sandbox does not serve operation %q of service %q.", r.Operation, r.Service)
}

// parseRequest returns a request even with an error, to say in which protocol to answer.
func parseRequest(raw *http.Request) (*request, error) {
	r := &request{ctx: raw.Context(), http: raw}
	r.Service = signedService(raw.Header.Get("Authorization"))
	if raw.Body != nil {
		var err error
		if r.body, err = io.ReadAll(io.LimitReader(raw.Body, maxBody+1)); err != nil {
			return r, refuse("IncompleteBody", "The request body could not be read: %v", err)
		}
	}
	if len(r.body) > maxBody {
		return r, &apiError{http.StatusRequestEntityTooLarge, "RequestEntityTooLargeException",
			"The request body is over " + strconv.Itoa(maxBody) + " bytes."}
	}
	err := r.describeCall()
	if err == nil {
		r.describeRead()
	}
	return r, err
}

func (r *request) describeCall() error {
	raw := r.http
	prefix, operation, targeted := strings.Cut(raw.Header.Get("X-Amz-Target"), ".")
	_, clusterPath, underClusters := strings.Cut(raw.URL.Path, "/clusters")
	switch {
	case prefix == "CloudApiService":
		r.Service, r.Operation = CloudControl, operation
		return r.describeControlCall()
	case speaksCBOR(raw):
		return r.describeCBORCall()
	case targeted:
		r.Operation = operation
	case r.describeRESTRead():
	case underClusters && slices.Contains([]Service{EKS, ""}, r.Service):
		r.Service, r.path = EKS, strings.Split(clusterPath, "/")[1:]
		r.describeEKSCall()
	case strings.HasSuffix(raw.URL.Path, "/v1/describecomputeenvironments"):
		r.Service, r.Operation = Batch, "DescribeComputeEnvironments"
	default:
		return r.describeQueryCall()
	}
	return nil
}

// signedService reads the scope in "Credential=KEY/DATE/REGION/SERVICE/aws4_request".
func signedService(authorization string) Service {
	scope, _, ok := strings.Cut(authorization, "/aws4_request")
	if !ok {
		return ""
	}
	name := scope[strings.LastIndex(scope, "/")+1:]
	return cmp.Or(map[string]Service{"cloudcontrolapi": CloudControl, "tagging": Tagging}[name], Service(name))
}

// forward passes a request on to the backend, signature included, since moto routes by its scope.
func (s *Sandbox) forward(r *request) (reply, error) {
	target := *s.backend
	target.RawQuery = r.http.URL.RawQuery
	ctx, cancel := context.WithTimeout(r.ctx, time.Minute)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, r.http.Method, target.String(), bytes.NewReader(r.body))
	if err != nil {
		return reply{}, err
	}
	for _, name := range []string{"Authorization", "Content-Type", "X-Amz-Date"} {
		out.Header[name] = r.http.Header[name]
	}
	// A bare transport uses no proxy, follows no redirect and leaves no connection to close.
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(out)
	if err != nil {
		return reply{}, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	return newReply(response.StatusCode, response.Header.Get("Content-Type"), body), err
}
