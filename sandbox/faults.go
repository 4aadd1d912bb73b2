package sandbox

import (
	"maps"
	"math/rand/v2"
	"strings"
	"time"
)

// Fault is a way for a call to go wrong. A call suffers at most one.
type Fault string

// The faults. Each strikes only the calls that it can affect.
const (
	NoFault Fault = ""
	// Throttle refuses a call with the service's throttling error.
	Throttle Fault = "throttle"
	// ServerError refuses a call with a 5xx.
	ServerError Fault = "server-error"
	// ExpiredCredentials refuses a call as signed with an expired session token.
	ExpiredCredentials Fault = "expired-credentials"
	// LostReply serves a write and drops the connection.
	LostReply Fault = "lost-reply"
	// TruncatedBody serves a call and breaks off halfway through the reply.
	TruncatedBody Fault = "truncated-body"
	// EmptyPage answers a paged call with no items and a token, never twice in a row.
	EmptyPage Fault = "empty-page"
	// StaleRead answers GetResource, or a describe of templates, with the state before the last write.
	// It has an effect only within StaleReads reads of that write.
	StaleRead Fault = "stale-read"
	// ConcurrentWriter adds a version to the template that a call names, just before the call. It
	// copies the latest version, sets KeyName to "foreign-N" for version N, and is marked Foreign.
	ConcurrentWriter Fault = "concurrent-writer"
	// ConcurrentOperation refuses UpdateResource with ConcurrentOperationException.
	ConcurrentOperation Fault = "concurrent-operation"
	// PartialFailure ends an update as FAILED after its main change, and before a template's or a
	// group's tags are written.
	PartialFailure Fault = "partial-failure"
	// HandlerThrottled accepts UpdateResource, changes nothing, and ends as FAILED with Throttling.
	HandlerThrottled Fault = "handler-throttled"
	// HandlerConflict accepts UpdateResource, changes nothing, and ends as FAILED with ResourceConflict.
	HandlerConflict Fault = "handler-conflict"
	// TokenConflict drops the connection once UpdateResource has started an operation. Each retry with
	// the same client token gets ClientTokenConflictException, which names that operation.
	TokenConflict Fault = "token-conflict"
)

// StaleReads is how many reads of a resource after a write can be stale.
const StaleReads = 5

// AllFaults lists every fault.
func AllFaults() []Fault {
	return []Fault{
		Throttle, ServerError, ExpiredCredentials, LostReply, TruncatedBody,
		EmptyPage, StaleRead, ConcurrentWriter, ConcurrentOperation, PartialFailure,
		HandlerThrottled, HandlerConflict, TokenConflict,
	}
}

// SetFaults gives each fault a chance, from 0 to 1, of striking a call that it can affect. The same
// seed and the same sequence of calls give the same faults. Nil rates switch faults off.
func (s *Sandbox) SetFaults(seed uint64, rates map[Fault]float64) {
	s.traffic.mu.Lock()
	defer s.traffic.mu.Unlock()
	s.traffic.rates = maps.Clone(rates)
	s.traffic.random = rand.New(rand.NewPCG(seed, 0))
}

func (f Fault) affects(c Call) bool {
	lists := strings.HasPrefix(c.Operation, "List")
	describes := strings.HasPrefix(c.Operation, "Describe")
	switch f {
	case LostReply:
		return !lists && !describes && !strings.HasPrefix(c.Operation, "Get")
	case EmptyPage:
		describesMany := describes && strings.HasSuffix(c.Operation, "s")
		return lists || describesMany || c.Operation == "DescribeWarmPool"
	case StaleRead:
		return c.Operation == "GetResource" || strings.HasPrefix(c.Operation, "DescribeLaunchTemplate")
	case ConcurrentWriter:
		isAboutTemplates := c.Service == EC2 || c.TypeName == TemplateType
		return isAboutTemplates && c.Resource != ""
	case ConcurrentOperation, PartialFailure, HandlerThrottled, HandlerConflict, TokenConflict:
		return c.Operation == "UpdateResource"
	}
	return true
}

func (t *traffic) chooseFault(c Call) Fault {
	drawn, hook := t.draw(c)
	if hook != nil {
		if chosen := hook(c); chosen != NoFault && chosen.affects(c) {
			return chosen
		}
	}
	return drawn
}

func (t *traffic) draw(c Call) (Fault, func(Call) Fault) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, fault := range AllFaults() {
		if rate := t.rates[fault]; rate > 0 && fault.affects(c) && t.random.Float64() < rate {
			return fault, t.hook
		}
	}
	return NoFault, t.hook
}

// admit applies rate limits, permissions, and the faults that strike before a service sees the call.
func (s *Sandbox) admit(r *request) error {
	switch r.Fault {
	case Throttle:
		return throttled(r.Service)
	case ServerError:
		return &apiError{503, "ServiceUnavailable", "The service is unavailable. Please try again shortly."}
	case ExpiredCredentials:
		return expired(r.Service)
	case ConcurrentWriter:
		s.compute.addForeignVersion(r.Resource)
	}
	if err := s.limits.take(r.Call, time.Now()); err != nil {
		return err
	}
	return s.authorize(r)
}

// handlerError returns the error with which the fault stops a handler before it changes anything, if it does.
func (f Fault) handlerError(typeName, id string) error {
	switch f {
	case HandlerThrottled:
		return refuse("Throttling", "Rate exceeded")
	case HandlerConflict:
		return refuse("ResourceConflict", "Resource of type '%s' with identifier '%s' has a conflict. Reason: another change is in progress.", typeName, id)
	}
	return nil
}

func throttled(service Service) error {
	switch service {
	case EC2:
		return &apiError{503, "RequestLimitExceeded", "Request limit exceeded."}
	case CloudControl:
		return &apiError{400, "ThrottlingException", "Rate exceeded"}
	case Tagging:
		return &apiError{400, "ThrottledException", "Rate exceeded"}
	case EKS, Batch:
		return &apiError{429, "TooManyRequestsException", "Too Many Requests"}
	}
	return &apiError{400, "Throttling", "Rate exceeded"}
}

func expired(service Service) error {
	const message = "The security token included in the request is expired"
	switch {
	case service == EC2:
		return &apiError{400, "RequestExpired", "Request has expired."}
	case service.speaksJSON():
		return &apiError{403, "ExpiredTokenException", message}
	}
	return &apiError{403, "ExpiredToken", message}
}

// staleKey marks the context of a handler's read as suffering StaleRead.
type staleKey struct{}

// lag remembers the state before a write for the next StaleReads reads.
type lag[T any] struct {
	before T
	reads  int
}

func newLag[T any](before T) lag[T] { return lag[T]{before, StaleReads} }

// read counts one read, and returns the state that it sees.
func (l *lag[T]) read(fault Fault, current T) T {
	if l.reads == 0 {
		return current
	}
	l.reads--
	if fault == StaleRead {
		return l.before
	}
	return current
}
