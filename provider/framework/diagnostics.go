package framework

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
)

// report shows findings as diagnostics on their attributes.
func (c *converter) report(findings []ccpatch.Finding) {
	for _, finding := range findings {
		attribute := c.attributeAt(finding.Path)
		summary, detail := c.Type, strings.TrimSpace(c.inAttributeNames(finding.Message+" "+finding.Fix))
		if len(attribute.Steps()) > 0 {
			summary = attribute.String()
		}
		// Terraform shows only the first of the warnings that have one summary.
		summary += " (" + finding.Code + ")"
		if finding.Severity != ccpatch.SeverityError {
			c.diagnostics.AddAttributeWarning(attribute, summary, detail)
			continue
		}
		detail += " To go on without a change, list its attribute in the lifecycle block's ignore_changes."
		c.diagnostics.AddAttributeError(attribute, "The update is blocked: "+summary, detail)
	}
}

// attributeAt returns the path of the deepest attribute on the way to a JSON Pointer. It ends at a set, whose items have no index.
func (c *converter) attributeAt(pointer string) path.Path {
	attribute, kind := path.Empty(), c.state.Raw.Type()
	for _, segment := range document.ParsePointer(pointer) {
		index, err := strconv.Atoi(segment)
		switch container := kind.(type) {
		case tftypes.Object:
			name := c.attributeIn(container, segment)
			if name == "" {
				return attribute
			}
			attribute, kind = attribute.AtName(name), container.AttributeTypes[name]
		case tftypes.Map:
			attribute, kind = attribute.AtMapKey(segment), container.ElementType
		case tftypes.List:
			if err != nil {
				return attribute
			}
			attribute, kind = attribute.AtListIndex(index), container.ElementType
		default:
			return attribute
		}
	}
	return attribute
}

func (c *converter) attributeIn(object tftypes.Object, property string) string {
	for name := range object.AttributeTypes {
		if c.Names[name] == property {
			return name
		}
	}
	return ""
}

// propertyName matches what can only be a property's name in a sentence: two words run together, or one in a path.
var propertyName = regexp.MustCompile(`\b[A-Z][a-z0-9]*[A-Z]\w*\b(\.[A-Z]\w*)*|\b[A-Z]\w*(\.[A-Z]\w*)+|\B(/[A-Z]\w*)+`)

// inAttributeNames puts the properties that a text names in the user's own terms.
func (c *converter) inAttributeNames(text string) string {
	attributes := make(map[string]string, len(c.Names))
	for attribute, property := range c.Names {
		attributes[property] = attribute
	}
	return propertyName.ReplaceAllStringFunc(text, func(match string) string {
		names := strings.FieldsFunc(match, func(r rune) bool { return r == '.' || r == '/' })
		for i, property := range names {
			if names[i] = attributes[property]; names[i] == "" {
				return match
			}
		}
		return strings.Join(names, ".")
	})
}
