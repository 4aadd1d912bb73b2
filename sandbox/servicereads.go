package sandbox

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/aws/smithy-go"
)

// serviceRead is an operation of a resource's own service that is answered from the stored model.
// The reply has each member of the output shape for which the model has a property of the same name, in any letter case.
type serviceRead struct {
	operation, output *smithy.Schema
	// structOutput takes the place of output for a client that exports no shapes.
	structOutput func() *smithy.Schema
	typeName     string
	// items turns a model into what the service lists for it, where that is not the model itself. It may change the model.
	items func(model object) []object
	// by lists the parameters that name an item. Each is the name of a property too, or is written "Parameter=Property".
	by string
	// at is the path of the member that takes the item, or all the items if it is a list. It is empty for the output itself.
	at string
	// from maps a member, alone or after its structure, to the path of its value where no property has its name.
	// The path starts at the value that fills the structure, and "." is that value.
	from map[string]string
	// constants holds the values of members for which the model has none.
	constants object
	// missing is the error code for a resource that does not exist. By default a list is
	// empty, and anything else gets ResourceNotFoundException.
	missing string
}

// serviceReads is made on first use, so that a program that serves no request does not pay for it.
var serviceReads = sync.OnceValue(readTable)

// describeRead notes the reads that can answer a request, and the resource that it names.
func (r *request) describeRead() {
	for _, read := range serviceReads()[r.Service] {
		if read.operation.ID().Name == r.Operation {
			r.reads = append(r.reads, read)
		}
	}
	if len(r.reads) == 0 {
		return
	}
	r.gatherParameters()
	var names []string
	for parameter := range r.reads[0].keys() {
		names = append(names, r.parameters.get(parameter)...)
	}
	r.Resource = strings.Join(names, "|")
}

// keys yields each parameter that names an item, with the property that it is compared with.
func (read serviceRead) keys() func(func(parameter, property string) bool) {
	return func(yield func(string, string) bool) {
		for key := range strings.FieldsSeq(read.by) {
			parameter, property, _ := strings.Cut(key, "=")
			if !yield(parameter, cmp.Or(property, parameter)) {
				return
			}
		}
	}
}

// findItems returns the first of a request's reads that has items for it, or else the last with none.
func (c *control) findItems(r *request) (read serviceRead, items []any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, read = range r.reads {
		for _, model := range cmp.Or(c.stores[read.typeName], &table[object]{}).rows {
			candidates := []object{cloneObject(*model)}
			if read.items != nil {
				candidates = read.items(candidates[0])
			}
			for _, item := range candidates {
				if read.isNamed(item, r.parameters) {
					items = append(items, item)
				}
			}
		}
		if len(items) > 0 {
			break
		}
	}
	return read, items
}

func (read serviceRead) isNamed(item object, given parameters) bool {
	for parameter, property := range read.keys() {
		if value := valueAt(item, property); value == nil || !slices.Contains(given.get(parameter), fmt.Sprint(value)) {
			return false
		}
	}
	return true
}

// serveRead answers a request that has reads.
func (s *Sandbox) serveRead(r *request) (reply, error) {
	read, items := s.control.findItems(r)
	if read.structOutput != nil {
		read.output = read.structOutput()
	}
	if len(items) == 0 && (r.Service == Batch || r.Service == CloudFormation || r.Service == EC2 && s.backend != nil) {
		// These also describe things that are no stored model.
		return s.serveOperation(r)
	}
	for parameter := range read.keys() {
		if len(r.parameters.get(parameter)) == 0 {
			return reply{}, refuse("InvalidAction", "The sandbox serves %s only for a resource that is named in %s.", r.Operation, parameter)
		}
	}
	var content any = items
	switch {
	case len(items) == 0 && (read.missing != "" || !read.lists()):
		return reply{}, r.missing(read)
	case !read.lists():
		content = items[0]
	}
	for _, name := range slices.Backward(read.path()) {
		content = object{name: content}
	}
	return r.shapedReply(read.output, filler{read, r.usesJSONNames()}.fill(read.output, content)), nil
}

func (read serviceRead) path() []string {
	return strings.FieldsFunc(read.at, func(c rune) bool { return c == '/' })
}

// lists reports whether the reply has room for any number of items.
func (read serviceRead) lists() bool {
	shape := read.output
	for _, name := range read.path() {
		shape, _ = named(shape.Members(), name)
	}
	return shape.Type() == smithy.ShapeTypeList
}

func (r *request) missing(read serviceRead) error {
	status := http.StatusBadRequest
	if r.isREST {
		status = http.StatusNotFound
	}
	return &apiError{status, cmp.Or(read.missing, "ResourceNotFoundException"), fmt.Sprintf("%s found nothing for '%s'.", r.Operation, r.Resource)}
}
