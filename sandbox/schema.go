package sandbox

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

//go:embed schemas/*.json
var schemaFiles embed.FS

// builtinSchemas are parsed once for all sandboxes, and never change.
var builtinSchemas = sync.OnceValue(func() map[string]func() (*resourceSchema, error) {
	files, _ := schemaFiles.ReadDir("schemas") // The folder is embedded.
	schemas := map[string]func() (*resourceSchema, error){}
	for _, file := range files {
		schemas[strings.TrimSuffix(file.Name(), ".json")] = sync.OnceValues(func() (*resourceSchema, error) {
			source, err := schemaFiles.ReadFile("schemas/" + file.Name())
			if err != nil {
				return nil, err
			}
			return parseSchema(source)
		})
	}
	return schemas
})

// resourceSchema is what Cloud Control uses of a type's schema.
type resourceSchema struct {
	source                                      []byte
	typeName                                    string
	handlers                                    map[string]handlerSchema
	identifier, readOnly, writeOnly, createOnly []pointer
	// tags is where the type keeps its tags, if it has any.
	tags      pointer
	validator func() (*jsonschema.Schema, error)
}

// handlerSchema says what a handler must be given. A list handler may need the parent whose children it lists.
type handlerSchema struct {
	HandlerSchema struct{ Required []string }
}

func parseSchema(source []byte) (*resourceSchema, error) {
	var doc struct {
		TypeName                                                                         string
		Handlers                                                                         map[string]handlerSchema
		PrimaryIdentifier, ReadOnlyProperties, WriteOnlyProperties, CreateOnlyProperties []string
		Tagging                                                                          struct{ TagProperty string }
	}
	if err := decodeJSON(source, &doc); err != nil {
		return nil, err
	}
	return &resourceSchema{
		source:     source,
		typeName:   doc.TypeName,
		handlers:   doc.Handlers,
		identifier: parsePointers(doc.PrimaryIdentifier),
		readOnly:   parsePointers(doc.ReadOnlyProperties),
		writeOnly:  parsePointers(doc.WriteOnlyProperties),
		createOnly: parsePointers(doc.CreateOnlyProperties),
		tags:       strings.Split(cmp.Or(strings.TrimPrefix(strings.TrimPrefix(doc.Tagging.TagProperty, "#"), "/properties/"), "Tags"), "/"),
		validator:  sync.OnceValues(func() (*jsonschema.Schema, error) { return compileValidator(source) }),
	}, nil
}

func (s *resourceSchema) supports(handler string) bool {
	_, ok := s.handlers[handler]
	return ok
}

// hide returns a copy of model without its write-only values.
func (s *resourceSchema) hide(model object) object {
	model = cloneObject(model)
	for _, p := range s.writeOnly {
		p.remove(model)
	}
	return model
}

// identify returns a model's primary identifier, or false if a part is missing.
func (s *resourceSchema) identify(model object) (string, bool) {
	parts := make([]string, len(s.identifier))
	for i, p := range s.identifier {
		found := p.find(model)
		if len(found) == 0 {
			return "", false
		}
		parts[i] = fmt.Sprint(found[0])
	}
	return strings.Join(parts, "|"), len(parts) > 0
}

// plainIdentifier turns an identifier given as JSON into its plain form.
func (s *resourceSchema) plainIdentifier(given string) string {
	if parts, err := decodeObject([]byte(given)); err == nil {
		if id, ok := s.identify(parts); ok {
			return id
		}
	}
	return given
}

type schemaCache struct {
	source func(typeName string) ([]byte, error)
	loaded sync.Map // Type name to *resourceSchema.
}

// typeNamePattern also keeps a caller's text out of whatever path a source makes of the name.
var typeNamePattern = lazyPattern(`^[A-Za-z0-9]{2,64}(::[A-Za-z0-9]{2,64}){2}$`)

func (c *schemaCache) lookup(typeName string) (*resourceSchema, error) {
	cached, _ := c.loaded.Load(typeName)
	if schema, ok := cached.(*resourceSchema); ok {
		return schema, nil
	}
	schema, err := c.load(typeName)
	switch {
	case errors.Is(err, fs.ErrNotExist), err == nil && schema.typeName != typeName:
		return nil, &apiError{http.StatusNotFound, "TypeNotFoundException", "The type '" + typeName + "' cannot be found."}
	case err != nil:
		return nil, fmt.Errorf("schema of %s: %w", typeName, err)
	}
	c.loaded.Store(typeName, schema)
	return schema, nil
}

func (c *schemaCache) load(typeName string) (*resourceSchema, error) {
	if c.source != nil && typeNamePattern().MatchString(typeName) {
		source, err := c.source(typeName)
		if err == nil {
			return parseSchema(source)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if builtin, ok := builtinSchemas()[strings.ToLower(dashed(typeName))]; ok {
		return builtin()
	}
	return nil, fs.ErrNotExist
}

func dashed(typeName string) string { return strings.ReplaceAll(typeName, "::", "-") }
