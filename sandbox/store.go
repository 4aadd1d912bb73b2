package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// store is the handler of a type with no service behind it. It keeps each model as it is given, so a
// write-only value that an update leaves out is lost.
type store struct {
	control *control
	schema  *resourceSchema
	models  *table[object]
}

func (c *control) store(schema *resourceSchema) store {
	if c.stores[schema.typeName] == nil {
		c.stores[schema.typeName] = &table[object]{}
		if own, exists := awsResources[schema.typeName]; exists {
			model := cloneObject(own.model)
			c.stores[schema.typeName].add(own.id, &model)
		}
	}
	return store{c, schema, c.stores[schema.typeName]}
}

func (s store) create(_ context.Context, model object) (string, error) {
	generated := slices.Clone(s.schema.identifier)
	for _, p := range s.schema.readOnly {
		if len(p) == 1 && isARN(p) {
			generated = append(generated, p)
		}
	}
	id, err := s.generate(model, generated)
	if err != nil {
		return "", err
	}
	if s.models.get(id) != nil {
		return "", refuse("AlreadyExists", "Resource of type '%s' with identifier '%s' already exists.", s.schema.typeName, id)
	}
	s.models.add(id, &model)
	return id, nil
}

// put stores a model unchecked, adding nothing but a missing identifier.
func (s store) put(model object) (string, error) {
	id, err := s.generate(model, s.schema.identifier)
	if err == nil {
		s.models.add(id, &model)
	}
	return id, err
}

// generate fills in the values that a service would choose, and returns the identifier.
func (s store) generate(model object, pointers []pointer) (string, error) {
	for _, p := range pointers {
		if len(p.find(model)) > 0 {
			continue
		}
		validator, err := s.schema.validator()
		if err != nil {
			return "", err
		}
		p.set(model, s.invent(model, p, validator))
	}
	id, ok := s.schema.identify(model)
	if !ok {
		return "", refuse("InvalidRequest", "The schema of %s has no primary identifier.", s.schema.typeName)
	}
	return id, nil
}

func (s store) invent(model object, p pointer, node *jsonschema.Schema) any {
	for _, name := range p {
		node = property(node, name)
	}
	serial := strconv.Itoa(s.control.nextSerial())
	node = resolved(node)
	if node != nil && node.Types != nil && !slices.Contains(node.Types.ToStrings(), "string") {
		return json.Number(serial)
	}
	parts := strings.Split(s.schema.typeName, "::")
	service, kind, region := strings.ToLower(parts[1]), parts[2], s.control.sandbox.opts.Region
	fresh := strings.ToLower(kind) + serial
	name := cmp.Or(text(model, kind+"Name"), text(model, "Name"), fresh)
	switch {
	case isARN(p):
		return arn(service, region, name)
	case strings.HasSuffix(p.last(), "Url"):
		return "https://" + service + "." + region + ".amazonaws.com/" + AccountID + "/" + name
	}
	return fresh
}

func isARN(p pointer) bool { return strings.HasSuffix(strings.ToLower(p.last()), "arn") }

func resolved(node *jsonschema.Schema) *jsonschema.Schema {
	for hops := 0; node != nil && node.Ref != nil && hops < 32; hops++ {
		node = node.Ref
	}
	return node
}

func property(node *jsonschema.Schema, name string) *jsonschema.Schema {
	node = resolved(node)
	if node == nil {
		return nil
	}
	return node.Properties[name]
}

func (s store) read(_ context.Context, id string) (object, error) {
	model := s.models.get(id)
	if model == nil {
		return nil, notFound(s.schema.typeName, id)
	}
	return *model, nil
}

func (s store) update(ctx context.Context, c change) error {
	stored, err := s.read(ctx, c.id)
	if err != nil {
		return err
	}
	if err := s.checkOwner(c.id); err != nil {
		return err
	}
	if id, _ := s.schema.identify(c.desired); id != c.id && !s.identifierIsHidden() {
		return refuse("NotUpdatable", "The primary identifier of a resource cannot be updated.")
	}
	// No patch can carry a value that is both write-only and create-only, so the resource keeps it.
	for _, p := range s.schema.createOnly {
		if kept := p.find(stored); len(kept) == 1 && !slices.Contains(p, "*") && len(p.find(c.desired)) == 0 {
			p.set(c.desired, cloneTree(kept[0]))
		}
	}
	s.schema.keepSystemTags(stored, c.desired)
	s.models.add(c.id, &c.desired)
	return nil
}

func (s store) identifierIsHidden() bool {
	return slices.ContainsFunc(s.schema.identifier, s.schema.declaresWriteOnly)
}

func (s store) delete(_ context.Context, id string) error {
	err := s.checkOwner(id)
	if err == nil {
		s.models.delete(id)
	}
	return err
}

// checkOwner refuses a write to a resource of AWS's own.
func (s store) checkOwner(id string) error {
	if own, exists := awsResources[s.schema.typeName]; exists && own.id == id {
		return refuse("AccessDenied", "%s is managed by AWS, and cannot be changed.", id)
	}
	return nil
}

func (s store) list(_ context.Context, token *string, limit int32) ([]object, *string, error) {
	rows, token, err := cutPage(s.models.rows, token, limit)
	return values(rows), token, err
}
