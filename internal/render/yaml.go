package render

import (
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ccpatch/ccpatch/internal/document"
)

// YAML writes a value so that any YAML reader gets the same value back.
func YAML(out io.Writer, value document.Value) error {
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(yamlNode(value)); err != nil {
		return err
	}
	return encoder.Close()
}

func yamlNode(value document.Value) *yaml.Node {
	switch value.Kind() {
	case document.String:
		return yamlString(value.Text())
	case document.Array, document.Object:
		node := &yaml.Node{Kind: yaml.SequenceNode}
		if value.Kind() == document.Object {
			node.Kind = yaml.MappingNode
		}
		for _, member := range value.Members() {
			if value.Kind() == document.Object {
				node.Content = append(node.Content, yamlString(member.Key))
			}
			node.Content = append(node.Content, yamlNode(member.Value))
		}
		return node
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: string(value.JSON())}
	}
}

// yamlString leaves bare only the text that no version of YAML reads as another type.
func yamlString(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	keyword := slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text))
	first := strings.ToLower(text + " ")[0]
	startsWithLetter := 'a' <= first && first <= 'z'
	startsAsText := startsWithLetter || first == '/'
	if keyword || !startsAsText {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
