package sandbox

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
)

func compileValidator(source []byte) (*jsonschema.Schema, error) {
	doc, err := decodeObject(source)
	if err != nil {
		return nil, err
	}
	delete(doc, "$schema")
	delete(doc, "$id")
	const location = "sandbox:///schema.json"
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft7)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // A schema must not make the sandbox read files.
	compiler.UseRegexpEngine(compilePattern)
	if err := compiler.AddResource(location, doc); err != nil {
		return nil, err
	}
	return compiler.Compile(location)
}

// compilePattern lets anything through a Java pattern that Go cannot read.
func compilePattern(pattern string) (jsonschema.Regexp, error) {
	if compiled, err := regexp.Compile(pattern); err == nil {
		return compiled, nil
	}
	return regexp.MustCompile(""), nil
}

// violation is one way in which a model breaks its schema.
type violation struct {
	at      pointer
	keyword string
	message string
}

// key is the same for a violation in any item of an array, since a patch may move the items.
func (v violation) key() string {
	general := slices.Clone(v.at)
	for i, segment := range general {
		if _, err := strconv.Atoi(segment); err == nil {
			general[i] = "*"
		}
	}
	return general.String() + " " + v.message
}

// validate checks a whole model. For an update, read is the model that was patched.
func (s *resourceSchema) validate(model, read object, tolerant bool) error {
	validator, err := s.validator()
	if err != nil {
		return fmt.Errorf("schema of %s: %w", s.typeName, err)
	}
	found := violations(validator, model)
	excused := map[string]bool{}
	if len(found) > 0 && read != nil {
		for _, v := range violations(validator, read) {
			excused[v.key()] = s.excuses(v, tolerant)
		}
	}
	var lines []string
	for _, v := range found {
		if !excused[v.key()] {
			lines = append(lines, "#"+v.at.String()+": "+v.message)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	slices.Sort(lines)
	return refuse("ValidationException", "Model validation failed (%s)", strings.Join(lines, "\n"))
}

// excuses reports whether an update passes with a violation that the read already had.
func (s *resourceSchema) excuses(v violation, tolerant bool) bool {
	covers := func(p pointer) bool { return p.covers(v.at) }
	isTolerated := tolerant && v.keyword != "required"
	return v.keyword == "additionalProperties" || isTolerated ||
		slices.ContainsFunc(s.readOnly, covers) || slices.ContainsFunc(s.identifier, covers)
}

func violations(validator *jsonschema.Schema, model object) []violation {
	var failure *jsonschema.ValidationError
	if !errors.As(validator.Validate(model), &failure) {
		return nil
	}
	return flatten(failure)
}

func flatten(failure *jsonschema.ValidationError) []violation {
	var found []violation
	switch failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		for _, cause := range failure.Causes {
			found = append(found, flatten(cause)...)
		}
	default:
		keyword := strings.Join(failure.ErrorKind.KeywordPath(), "/")
		for _, message := range wordViolation(failure.ErrorKind, keyword) {
			found = append(found, violation{failure.InstanceLocation, keyword, message})
		}
	}
	return found
}

// wordViolation follows AWS's texts, which never quote a value.
func wordViolation(failure jsonschema.ErrorKind, keyword string) []string {
	var messages []string
	add := func(format string, args ...any) { messages = append(messages, fmt.Sprintf(format, args...)) }
	switch failure := failure.(type) {
	case *kind.Required:
		for _, name := range failure.Missing {
			add("required key [%s] not found", name)
		}
	case *kind.AdditionalProperties:
		for _, name := range failure.Properties {
			add("extraneous key [%s] is not permitted", name)
		}
	case *kind.Type:
		add("expected type: %s, found: %s", javaTypes(failure.Want...), javaTypes(failure.Got))
	case *kind.MinItems:
		add("expected minimum item count: %d, found: %d", failure.Want, failure.Got)
	case *kind.MaxItems:
		add("expected maximum item count: %d, found: %d", failure.Want, failure.Got)
	case *kind.MinLength:
		add("expected minLength: %d, actual: %d", failure.Want, failure.Got)
	case *kind.MaxLength:
		add("expected maxLength: %d, actual: %d", failure.Want, failure.Got)
	case *kind.OneOf:
		add("%d subschemas matched instead of one", len(failure.Subschemas))
	default:
		add("failed validation constraint for keyword [%s]", keyword)
	}
	return messages
}

func javaTypes(names ...string) string {
	java := make([]string, len(names))
	for i, name := range names {
		java[i] = strings.ToUpper(name[:1]) + name[1:]
		if name == "object" || name == "array" {
			java[i] = "JSON" + java[i]
		}
	}
	return strings.Join(java, " or ")
}
