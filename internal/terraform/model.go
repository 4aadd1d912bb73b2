package terraform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// CloudControlResource is the aws provider's resource for any Cloud Control type.
const CloudControlResource = "aws_cloudcontrolapi_resource"

// IsAWSCC reports whether a resource type is one of the awscc provider's.
func IsAWSCC(resourceType string) bool { return strings.HasPrefix(resourceType, awsccPrefix) }

// TypeName is the inverse of [ResourceType].
func TypeName(resourceType string) string {
	service, resource, _ := strings.Cut(strings.TrimPrefix(resourceType, awsccPrefix), "_")
	return dialect.TypeName(service, resource)
}

// Attributes are the values of a resource at one time, in Terraform's names. An unknown one is [document.Pending].
type Attributes struct {
	document.Value
	// Marks has the shape of the values, with true at each sensitive one.
	Marks document.Value
}

// IsSensitive reports whether the value at path is, holds or lies in a sensitive one.
func (a Attributes) IsSensitive(path ...string) bool {
	marks := a.Marks
	for ; len(path) > 0 && !marks.IsTrue(); path = path[1:] {
		marks = marks.Child(path[0])
	}
	return dialect.Holds(marks, document.Value.IsTrue)
}

// Model returns the attributes of an awscc resource in the schema's names, as awscc sends them.
func (a Attributes) Model(s *ccpatch.Schema) dialect.Model {
	values, marks := withoutEmptyObjects(a.With("id", document.Value{})), a.Marks.With("id", document.Value{})
	for _, reserved := range []string{"Id", "Provider"} {
		if name := topLevelAttribute(s.TypeName(), reserved); schema.Of(s).Root().HasProperty(reserved) {
			values = values.With(reserved, values.Get(name)).With(name, document.Value{})
			marks = marks.With(reserved, marks.Get(name))
		}
	}
	if a.Marks.IsTrue() {
		marks = a.Marks
	}
	return dialect.Translate(s, values, marks)
}

// withoutEmptyObjects drops each attribute in which nothing is set, such as snap_start = {apply_on = null}. awscc never sends one.
func withoutEmptyObjects(value document.Value) document.Value {
	isSet := func(member document.Member) bool { return member.Value.IsSet() }
	return value.Map(func(_ int, _ string, member document.Value) document.Value {
		member = withoutEmptyObjects(member)
		isObjectAttribute := value.Kind() == document.Object && member.Kind() == document.Object
		if isObjectAttribute && !slices.ContainsFunc(member.Members(), isSet) {
			return document.Value{}
		}
		return member
	})
}

// AttributePath returns a path of a model in awscc's names.
func AttributePath(s *ccpatch.Schema, path document.Path) document.Path {
	named, n := slices.Clone(path), schema.Of(s).Root()
	for depth, segment := range path {
		switch {
		case depth == 0:
			named[depth] = topLevelAttribute(s.TypeName(), segment)
		case n.HasProperty(segment):
			named[depth] = snakeCase(segment)
		}
		n = n.Child(segment)
	}
	return named
}

// DesiredState returns the declaration of an aws_cloudcontrolapi_resource. Terraform
// holds it in one string, so it is unknown or sensitive only as a whole.
func (a Attributes) DesiredState() (dialect.Model, error) {
	var model dialect.Model
	if a.IsSensitive("desired_state") {
		model.Sensitive = []document.Path{{}}
	}
	text := a.Get("desired_state")
	if dialect.IsUnknown(text) {
		model.Unknown = []document.Path{{}}
		return model, nil
	}
	var err error
	model.Values, err = document.ParseString(text.Text())
	switch {
	case err != nil && model.Sensitive != nil:
		// The parser's error may quote the text.
		return model, errors.New("desired_state: not valid JSON")
	case err != nil:
		return model, fmt.Errorf("desired_state: %w", err)
	case model.Values.Kind() != document.Object:
		return model, fmt.Errorf("desired_state: must be an object of properties, not %s", model.Values.Kind())
	}
	return model, nil
}
