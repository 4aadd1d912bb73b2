package terraform

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// Import returns an awscc resource that declares the whole model, and the block that imports it.
// The model is as [ccpatch.Model] returns it. Like JSON, the text holds real values.
func Import(s *ccpatch.Schema, identifier string, model json.RawMessage) ([]byte, error) {
	values, err := document.Parse(model)
	if err != nil {
		return nil, fmt.Errorf("model: %w", err)
	}
	if values.Kind() != document.Object {
		return nil, fmt.Errorf("model: must be an object of properties, not %s", values.Kind())
	}
	if !strings.HasPrefix(s.TypeName(), "AWS::") {
		return nil, fmt.Errorf("awscc has only AWS's own types, and so no resource for %s", s.TypeName())
	}
	resourceType, name := ResourceType(s.TypeName()), label(s.TypeName(), identifier, values)

	file := hclwrite.NewEmptyFile()
	block := file.Body().AppendNewBlock("import", nil).Body()
	block.SetAttributeTraversal("to", hcl.Traversal{hcl.TraverseRoot{Name: resourceType}, hcl.TraverseAttr{Name: name}})
	block.SetAttributeValue("id", cty.StringVal(identifier))
	file.Body().AppendNewline()

	block = file.Body().AppendNewBlock("resource", []string{resourceType, name}).Body()
	root := schema.Of(s).Root()
	for _, member := range values.Members() {
		if isAttribute(root, member) {
			block.SetAttributeRaw(topLevelAttribute(s.TypeName(), member.Key), expression(root.Member(member.Key), member.Value))
		}
	}
	return hclwrite.Format(file.Bytes()), nil
}

// isAttribute reports whether awscc has a place for a member. Some reads return more than their schema has.
func isAttribute(parent *schema.Node, member document.Member) bool {
	return member.Value.IsSet() && parent.HasProperty(member.Key)
}

// label makes a Terraform name from the resource's own name or, failing that, its identifier.
func label(typeName, identifier string, model document.Value) string {
	const longest = 64
	resource := typeName[strings.LastIndexByte(typeName, ':')+1:]
	name := identifier
	for _, key := range []string{"Name", resource + "Name"} {
		if text := model.Get(key).Text(); text != "" {
			name = text
		}
	}
	if strings.HasPrefix(name, "arn:") || strings.Contains(name, "://") {
		name = name[strings.LastIndexAny(name, ":/")+1:]
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !strings.ContainsRune("abcdefghijklmnopqrstuvwxyz0123456789", r) })
	if len(words) == 0 || isDigit(words[0][0]) {
		words = append([]string{snakeCase(resource)}, words...)
	}
	name = strings.Join(words, "_")
	return name[:min(len(name), longest)]
}

// isJSONText reports whether awscc keeps a container as a string of JSON, which it does where the schema gives it no shape.
func isJSONText(n *schema.Node, value document.Value) bool {
	if value.Kind() == document.Array {
		return n.Allows(document.Object) || !n.Allows(document.Array)
	}
	return value.Kind() == document.Object && len(n.Properties()) == 0 && !n.IsMap()
}

func expression(n *schema.Node, value document.Value) hclwrite.Tokens {
	value = n.Coerce(value)
	if isJSONText(n, value) {
		return quoted(string(value.JSON()))
	}
	switch value.Kind() {
	case document.String:
		return quoted(value.Text())
	case document.Number:
		// JSON's numbers are HCL's too, and so keep their digits.
		return hclwrite.Tokens{{Type: hclsyntax.TokenNumberLit, Bytes: []byte(value.Text())}}
	case document.Array:
		return list(n.Item(), value)
	case document.Object:
		return object(n, value)
	default:
		return hclwrite.TokensForIdentifier(string(value.JSON()))
	}
}

func quoted(text string) hclwrite.Tokens { return hclwrite.TokensForValue(cty.StringVal(text)) }

// list puts each object on lines of its own, and scalars on one line.
func list(item *schema.Node, value document.Value) hclwrite.Tokens {
	var items []hclwrite.Tokens
	for _, member := range value.Items() {
		items = append(items, expression(item, member))
	}
	if value.Index(0).Kind() != document.Object {
		return hclwrite.TokensForTuple(items)
	}
	token := func(kind hclsyntax.TokenType, text string) *hclwrite.Token {
		return &hclwrite.Token{Type: kind, Bytes: []byte(text)}
	}
	tokens := hclwrite.Tokens{token(hclsyntax.TokenOBrack, "["), token(hclsyntax.TokenNewline, "\n")}
	for _, item := range items {
		tokens = append(append(tokens, item...), token(hclsyntax.TokenComma, ","), token(hclsyntax.TokenNewline, "\n"))
	}
	return append(tokens, token(hclsyntax.TokenCBrack, "]"))
}

func object(n *schema.Node, value document.Value) hclwrite.Tokens {
	var attributes []hclwrite.ObjectAttrTokens
	for _, member := range value.Members() {
		name := quoted(member.Key)
		if isAttribute(n, member) {
			name = attributeKey(snakeCase(member.Key))
		} else if len(n.Properties()) > 0 {
			continue
		}
		attributes = append(attributes, hclwrite.ObjectAttrTokens{Name: name, Value: expression(n.Member(member.Key), member.Value)})
	}
	return hclwrite.TokensForObject(attributes)
}

// attributeKey quotes the names that would not parse bare; for would start a loop.
func attributeKey(name string) hclwrite.Tokens {
	if name == "for" || !hclsyntax.ValidIdentifier(name) {
		return quoted(name)
	}
	return hclwrite.TokensForIdentifier(name)
}
