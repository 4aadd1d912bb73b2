package sandbox

import (
	"context"
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"
	"time"
)

// operation is an asynchronous Cloud Control request.
type operation struct {
	token, kind  string
	typeName, id string
	// fingerprint tells a retry from another request with the same client token.
	fingerprint  [sha256.Size]byte
	status       string
	started, due time.Time
	failure      *apiError
	// refusesRetries makes even the same request conflict with the operation's client token.
	refusesRetries bool
	// work is nil for an empty patch, which stays PENDING.
	work func(context.Context) error
}

// failWith has the operation run its time and then fail, with nothing changed.
func (op *operation) failWith(failure error) {
	op.work = func(context.Context) error { return failure }
}

// start serves a write. prepare makes the synchronous checks, and gives the operation its work.
func (c *control) start(r *request, kind string, prepare func(*request, *resourceSchema, *operation) error) (object, error) {
	if r.ClientToken != "" && !tokenPattern().MatchString(r.ClientToken) {
		return nil, brokenConstraint("clientToken", "Member must satisfy regular expression pattern: [-A-Za-z0-9+/=]{1,128}")
	}
	fingerprint := sha256.Sum256(encodeJSON([]any{kind, r.control}))
	if earlier := c.byToken[r.ClientToken]; earlier != nil {
		if earlier.fingerprint != fingerprint || earlier.refusesRetries || r.Fault == TokenConflict {
			return nil, refuse("ClientTokenConflictException",
				"ClientToken %s is already associated with an existing operation with RequestToken %s", r.ClientToken, earlier.token)
		}
		return object{"ProgressEvent": c.event(earlier)}, nil
	}
	schema, err := c.schemaFor(r.TypeName, kind)
	if err != nil {
		return nil, err
	}
	now := time.Now()
	op := &operation{
		kind: strings.ToUpper(kind), typeName: r.TypeName, fingerprint: fingerprint,
		status: "IN_PROGRESS", started: now, due: now.Add(c.sandbox.opts.Duration),
		refusesRetries: r.Fault == TokenConflict,
	}
	if err := prepare(r, schema, op); err != nil {
		return nil, err
	}
	if op.work == nil {
		op.status = "PENDING"
	}
	op.token = uuid(c.nextSerial())
	c.operations.add(op.token, op)
	c.running = append(c.running, op)
	if r.ClientToken != "" {
		c.byToken[r.ClientToken] = op
	}
	r.startedOperation = true
	accepted := c.event(op)
	c.runDue()
	return object{"ProgressEvent": accepted}, nil
}

// claim points an operation at the resource that a request names, unless another is working on it.
func (c *control) claim(r *request, schema *resourceSchema, op *operation) (err error) {
	if op.id, err = r.identifier(schema); err != nil {
		return err
	}
	if r.Fault == ConcurrentOperation {
		return refuse("ConcurrentOperationException", "Concurrent operation found for resource %s", op.id)
	}
	for _, other := range c.running {
		if other.typeName == op.typeName && other.id == op.id {
			return refuse("ConcurrentOperationException", "Concurrent operation found for resource %s with RequestToken %s", op.id, other.token)
		}
	}
	return nil
}

// settle finishes the operations whose time has come. Everything that shows state calls it first,
// which stands in for a background worker.
func (c *control) settle() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.runDue()
}

func (c *control) runDue() {
	now := time.Now()
	c.running = slices.DeleteFunc(c.running, func(op *operation) bool {
		if op.work == nil || now.Before(op.due) {
			return false
		}
		op.status = "SUCCESS"
		// The work outlives the request that started it.
		if err := op.work(rateLimited(context.Background(), op.typeName, op.due)); err != nil {
			op.status, op.failure = "FAILED", asAPIError(err)
		}
		op.work = nil
		return true
	})
}

func (op *operation) finished() bool { return op.status != "PENDING" && op.status != "IN_PROGRESS" }

func (c *control) event(op *operation) object {
	event := object{
		"TypeName": op.typeName, "RequestToken": op.token, "Operation": op.kind,
		"OperationStatus": op.status, "EventTime": epochSeconds(op.started),
	}
	if op.id != "" {
		event["Identifier"] = op.id
	}
	if op.failure != nil {
		event["ErrorCode"], event["StatusMessage"] = op.failure.code, op.failure.message
	}
	if wait := c.sandbox.opts.RetryAfter; wait > 0 && !op.finished() {
		event["RetryAfter"] = epochSeconds(time.Now().Add(wait))
	}
	return event
}

func epochSeconds(t time.Time) float64 { return float64(t.UnixMilli()) / 1000 }

func (c *control) requestStatus(r *request) (object, error) {
	op := c.operations.get(r.control.RequestToken)
	if op == nil {
		return nil, &apiError{http.StatusNotFound, "RequestTokenNotFoundException", "Request with token " + r.control.RequestToken + " was not found"}
	}
	if r.Operation == "CancelResourceRequest" {
		if op.finished() {
			return nil, refuse("ValidationException", "Request with token %s is already %s", op.token, op.status)
		}
		op.status, op.work = "CANCEL_COMPLETE", nil
		c.running = slices.DeleteFunc(c.running, (*operation).finished)
	}
	return object{"ProgressEvent": c.event(op)}, nil
}

// listRequests pages by position among all operations, so that one that leaves the filter between
// two pages does not make the caller miss another.
func (c *control) listRequests(r *request) (object, error) {
	wanted := r.control.ResourceRequestStatusFilter
	allows := func(filter []string, value string) bool { return len(filter) == 0 || slices.Contains(filter, value) }
	matching, token, err := pageMatching(r, c.operations.rows, r.control.NextToken, r.control.MaxResults, pageSize{20, 100}, func(op *operation) bool {
		return allows(wanted.Operations, op.kind) && allows(wanted.OperationStatuses, op.status)
	})
	return withToken(object{"ResourceRequestStatusSummaries": mapSlice(matching, c.event)}, "NextToken", token), err
}
