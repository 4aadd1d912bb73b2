package sandbox

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const maxDocument = 262144

// handler does the work on one resource type. Its errors carry handler error codes, such as NotFound.
type handler interface {
	create(ctx context.Context, desired object) (id string, err error)
	// read may include write-only values. The caller must not change the result.
	read(ctx context.Context, id string) (object, error)
	update(ctx context.Context, c change) error
	delete(ctx context.Context, id string) error
	list(ctx context.Context, token *string, limit int32) ([]object, *string, error)
}

// change is an update as a handler gets it.
type change struct {
	id                string
	previous, desired object
	// partial asks the handler to stop after its main write.
	partial bool
	// asCaller is set when the request named no role for the handler to assume.
	asCaller bool
}

type resourceKey struct{ typeName, id string }

// updateRecord is what is remembered of a resource's last update.
type updateRecord struct {
	desired object
	lag     lag[object]
}

// control is Cloud Control, and the state of every resource that is not in EC2 or Auto Scaling.
type control struct {
	sandbox *Sandbox

	mu         sync.Mutex
	serial     int
	operations table[operation]
	byToken    map[string]*operation
	running    []*operation
	updates    map[resourceKey]*updateRecord
	stores     map[string]*table[object]
	// groupExtras holds, by group name, the properties that UpdateAutoScalingGroup cannot carry.
	groupExtras map[string]object
	eksUpdates  table[eksUpdate]
	effects     []Effect
	// deferred holds the changes to each database that wait for its maintenance window.
	deferred map[resourceKey]object
	// unfindable holds the resources that are listed and then not found.
	unfindable map[resourceKey]bool
	// keys maps the ids and the aliases of KMS keys to their ARNs.
	keys     map[string]string
	keyCount int
}

func newControl(s *Sandbox) *control {
	return &control{
		sandbox:     s,
		byToken:     map[string]*operation{},
		updates:     map[resourceKey]*updateRecord{},
		stores:      map[string]*table[object]{},
		groupExtras: map[string]object{},
		deferred:    map[resourceKey]object{},
		unfindable:  map[resourceKey]bool{},
		keys:        map[string]string{},
	}
}

func (c *control) nextSerial() int {
	c.serial++
	return c.serial
}

func (c *control) handler(schema *resourceSchema) handler {
	switch schema.typeName {
	case TemplateType:
		return templateHandler{c}
	case GroupType:
		return groupHandler{c, schema}
	case NodegroupType:
		return nodegroupHandler{c.store(schema)}
	}
	if behavior, ok := behaviors[schema.typeName]; ok {
		return serviceHandler{c.store(schema), behavior}
	}
	return c.store(schema)
}

// controlInput has the members of every Cloud Control request.
type controlInput struct {
	TypeName, Identifier, DesiredState, PatchDocument, ClientToken, RequestToken, RoleArn string
	ResourceModel                                                                         string
	NextToken                                                                             *string
	MaxResults                                                                            *int32
	ResourceRequestStatusFilter                                                           struct{ Operations, OperationStatuses []string }
}

func (r *request) describeControlCall() error {
	if err := decodeJSON(r.body, &r.control); err != nil {
		return refuse("SerializationException", "The request body is not valid: %v", err)
	}
	in := r.control
	r.TypeName, r.Resource, r.ClientToken, r.Patch = in.TypeName, in.Identifier, in.ClientToken, in.PatchDocument
	r.RoleArn = in.RoleArn
	return nil
}

func (c *control) serve(r *request) (reply, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.ctx = rateLimited(r.ctx, r.TypeName, time.Now())
	var body object
	var err error
	switch r.Operation {
	case "GetResource":
		body, err = c.getResource(r)
	case "ListResources":
		body, err = c.listResources(r)
	case "CreateResource":
		body, err = c.start(r, "create", c.prepareCreate)
	case "UpdateResource":
		body, err = c.start(r, "update", c.prepareUpdate)
	case "DeleteResource":
		body, err = c.start(r, "delete", c.prepareDelete)
	case "GetResourceRequestStatus", "CancelResourceRequest":
		body, err = c.requestStatus(r)
	case "ListResourceRequests":
		body, err = c.listRequests(r)
	default:
		err = r.unsupported()
	}
	if err != nil {
		return reply{}, asException(err)
	}
	return jsonReply(CloudControl, body), nil
}

// asException names a handler's error as Cloud Control does in a synchronous reply.
func asException(err error) error {
	var failure *apiError
	if !errors.As(err, &failure) {
		return err
	}
	name, ok := map[string]string{
		"NotFound":             "ResourceNotFoundException",
		"InvalidRequest":       "InvalidRequestException",
		"InvalidNextToken":     "InvalidRequestException",
		"ServiceInternalError": "ServiceInternalErrorException",
		"Throttling":           "ThrottlingException",
	}[failure.code]
	if !ok {
		return err
	}
	return refuse(name, "%s", failure.message)
}

func (c *control) schemaFor(typeName, handler string) (*resourceSchema, error) {
	schema, err := c.sandbox.schemas.lookup(typeName)
	if err == nil && !schema.supports(handler) {
		err = refuse("UnsupportedActionException", "Resource type %s does not support %s action", typeName, strings.ToUpper(handler))
	}
	return schema, err
}

func checkLength(member, value string, most int) error {
	switch length := utf8.RuneCountInString(value); {
	case length == 0:
		return brokenConstraint(member, "Member must not be null")
	case length > most:
		return brokenConstraint(member, "Member must have length less than or equal to "+strconv.Itoa(most))
	}
	return nil
}

func brokenConstraint(member, constraint string) error {
	return refuse("ValidationException", "1 validation error detected: Value at '%s' failed to satisfy constraint: %s", member, constraint)
}

var tokenPattern = lazyPattern(`^[-A-Za-z0-9+/=]{1,128}$`)

func (r *request) identifier(schema *resourceSchema) (string, error) {
	return schema.plainIdentifier(r.Resource), checkLength("identifier", r.Resource, 1024)
}

// live returns a resource as GetResource shows it.
func (c *control) live(ctx context.Context, schema *resourceSchema, id string) (object, error) {
	if err := c.checkReadable(schema.typeName, id); err != nil {
		return nil, err
	}
	model, err := c.handler(schema).read(ctx, id)
	if err != nil {
		if asAPIError(err).code == "NotFound" {
			err = notFound(schema.typeName, id)
		}
		return nil, err
	}
	return schema.hide(model), nil
}

func (c *control) getResource(r *request) (object, error) {
	schema, err := c.schemaFor(r.TypeName, "read")
	if err != nil {
		return nil, err
	}
	id, err := r.identifier(schema)
	if err != nil {
		return nil, err
	}
	ctx := r.ctx
	if r.Fault == StaleRead {
		ctx = context.WithValue(ctx, staleKey{}, true)
	}
	model, err := c.live(ctx, schema, id)
	if err != nil {
		return nil, err
	}
	// A template's read is as stale as EC2 is.
	if last := c.updates[resourceKey{r.TypeName, id}]; last != nil && r.TypeName != TemplateType {
		model = last.lag.read(r.Fault, model)
	}
	return object{"TypeName": r.TypeName, "ResourceDescription": description(id, model)}, nil
}

func description(id string, model object) object {
	return object{"Identifier": id, "Properties": string(encodeJSON(model))}
}

func withToken(body object, key string, token *string) object {
	if token != nil {
		body[key] = *token
	}
	return body
}

func (c *control) prepareCreate(r *request, schema *resourceSchema, op *operation) error {
	if err := checkLength("desiredState", r.control.DesiredState, maxDocument); err != nil {
		return err
	}
	desired, err := decodeObject([]byte(r.control.DesiredState))
	if err != nil {
		return refuse("ValidationException", "Invalid DesiredState: %v", err)
	}
	if set := listPointers("/properties", schema.readOnly, func(p pointer) bool { return len(p.find(desired)) > 0 }); set != "" {
		return refuse("ValidationException", "Model validation failed (#: readOnlyProperties [%s] cannot be set)", set)
	}
	op.id, _ = schema.identify(desired)
	op.work = func(ctx context.Context) error {
		id, err := c.handler(schema).create(ctx, desired)
		if err == nil {
			op.id = id
		}
		return err
	}
	return schema.validate(desired, nil, false)
}

func (c *control) prepareUpdate(r *request, schema *resourceSchema, op *operation) error {
	if err := checkLength("patchDocument", r.Patch, maxDocument); err != nil {
		return err
	}
	steps, err := parsePatch(r.Patch)
	if err != nil {
		return err
	}
	if err := c.claim(r, schema, op); err != nil {
		return err
	}
	previous, err := c.live(r.ctx, schema, op.id)
	if isHandlerThrottled(err) {
		op.failWith(err)
		return nil
	}
	if err != nil || len(steps) == 0 {
		return err
	}
	desired, err := schema.desiredState(previous, steps, c.sandbox.opts)
	if err != nil {
		return err
	}
	if failure := r.Fault.handlerError(op.typeName, op.id); failure != nil {
		op.failWith(failure)
		return nil
	}
	partial, asCaller := r.Fault == PartialFailure, r.RoleArn == ""
	op.work = func(ctx context.Context) error {
		c.updates[resourceKey{op.typeName, op.id}] = &updateRecord{desired, newLag(previous)}
		err := c.handler(schema).update(ctx, change{op.id, previous, cloneObject(desired), partial, asCaller})
		if err == nil && partial {
			err = refuse("ServiceInternalError", "Internal error occurred in the handler.")
		}
		return err
	}
	return nil
}

func (c *control) prepareDelete(r *request, schema *resourceSchema, op *operation) error {
	op.work = func(ctx context.Context) error {
		if _, err := c.live(ctx, schema, op.id); err != nil {
			return err
		}
		c.forget(resourceKey{op.typeName, op.id})
		return c.handler(schema).delete(ctx, op.id)
	}
	return c.claim(r, schema, op)
}

// forget drops what is remembered of a resource's updates, when it is deleted or replaced.
func (c *control) forget(key resourceKey) {
	delete(c.updates, key)
	delete(c.deferred, key)
	delete(c.unfindable, key)
}
