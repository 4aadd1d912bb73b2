package input

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// quotedText is the part of the YAML library's message about an anchor that quotes the file, and so perhaps a password.
var quotedText = regexp.MustCompile(` '.*' (referenced|value contains itself)`)

// intrinsics are CloudFormation's functions, which its YAML writes as tags.
var intrinsics = strings.Fields("Ref And Base64 Cidr Condition Equals FindInMap GetAtt GetAZs If ImportValue Join Length Not Or Select Split Sub ToJsonString Transform")

// parseYAML walks YAML's nodes, since plain decoding turns 8.10 into 8.1 and a date into a time, and drops !Ref.
func parseYAML(data []byte, s *schema.Schema) (document.Value, error) {
	switch {
	case len(data) > document.MaxSize:
		return document.Value{}, document.ErrTooLarge
	case mostYAMLValues(data) > maxYAMLValues:
		return document.Value{}, fmt.Errorf("larger than the limit of %d values in YAML; JSON may have %d", maxYAMLValues, document.MaxValues)
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	var found *yaml.Node
	for {
		var file yaml.Node
		switch err := decoder.Decode(&file); {
		case errors.Is(err, io.EOF) && found == nil:
			return document.Value{}, errors.New("is empty")
		case errors.Is(err, io.EOF):
			r := yamlReader{schema: s, aliasBudget: maxAliasBytes}
			return r.value(found, r.root(), 1)
		case err != nil:
			return document.Value{}, fmt.Errorf("not valid JSON or YAML: %s", quotedText.ReplaceAllString(strings.TrimPrefix(err.Error(), "yaml: "), "; quote a value that starts with *"))
		case file.Content[0].ShortTag() == "!!null":
		case found != nil:
			return document.Value{}, fmt.Errorf("line %d: holds a second YAML document; give one", file.Content[0].Line)
		default:
			found = file.Content[0]
		}
	}
}

// maxYAMLValues is lower than the limit for JSON, since the YAML library takes several hundred bytes for a value.
const maxYAMLValues = document.MaxValues / 2

// mostYAMLValues counts the signs that can start an item or a member. The library builds its whole tree before any limit can be applied to that.
func mostYAMLValues(data []byte) (count int) {
	for i, c := range data {
		// YAML also has line breaks outside ASCII.
		beforeSpace := i+1 == len(data) || data[i+1] <= ' ' || data[i+1] > '~'
		if c == ',' || c == '[' || c == '{' || beforeSpace && (c == ':' || c == '-' || c == '?') {
			count++
		}
	}
	return count
}

type yamlReader struct {
	schema *schema.Schema
	// aliasBudget is how many more bytes aliases may add to the document.
	aliasBudget int
	// openAliases counts the aliases around the node at hand.
	openAliases int
}

// maxAliasBytes is sixteen times Cloud Control's limit on a model. Each value that an alias repeats counts as
// its text and aliasValueBytes, so that a small file whose aliases multiply is refused after a few megabytes.
const (
	maxAliasBytes   = 4 << 20
	aliasValueBytes = 64
)

// countRepeated charges a node to the budget if an alias led to it.
func (r *yamlReader) countRepeated(node *yaml.Node) error {
	if r.openAliases == 0 {
		return nil
	}
	r.aliasBudget -= aliasValueBytes + len(node.Value)
	if r.aliasBudget < 0 {
		return fmt.Errorf("its YAML aliases repeat more than the limit of %d MiB", maxAliasBytes>>20)
	}
	return nil
}

func (r *yamlReader) root() *schema.Node {
	if r.schema == nil {
		return nil
	}
	return r.schema.Root()
}

// value converts a node at the place that n describes; n is nil where there is no schema.
func (r *yamlReader) value(node *yaml.Node, n *schema.Node, depth int) (document.Value, error) {
	if err := r.countRepeated(node); err != nil {
		return document.Value{}, err
	}
	if depth > document.MaxDepth {
		return document.Value{}, document.ErrTooDeep
	}
	if function, isCustom := strings.CutPrefix(node.Tag, "!"); isCustom && function != "" && function[0] != '!' {
		if !slices.Contains(intrinsics, function) {
			return document.Value{}, fmt.Errorf("line %d: a value that starts with ! needs quotes", node.Line)
		}
		// The long form lets the planner refuse it by its path, and only if it is in the resource at hand.
		plain := *node
		plain.Tag = ""
		argument, err := r.value(&plain, nil, depth+1)
		if function != "Ref" {
			function = "Fn::" + function
		}
		return document.NewObject().With(function, argument), err
	}
	switch node.Kind {
	case yaml.AliasNode:
		r.openAliases++
		defer func() { r.openAliases-- }()
		return r.value(node.Alias, n, depth+1)
	case yaml.MappingNode:
		return r.mapping(node, n, depth)
	case yaml.SequenceNode:
		if n != nil {
			n = n.Item()
		}
		items := make([]document.Value, len(node.Content))
		for i, item := range node.Content {
			value, err := r.value(item, n, depth+1)
			if err != nil {
				return value, err
			}
			items[i] = value
		}
		return document.NewArray(items...), nil
	default:
		return scalar(node, n), nil
	}
}

func (r *yamlReader) mapping(node *yaml.Node, n *schema.Node, depth int) (document.Value, error) {
	var members, merged []document.Member
	lines := map[string]int{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, content := node.Content[i], node.Content[i+1]
		if key.Kind != yaml.ScalarNode {
			return document.Value{}, fmt.Errorf("line %d: a key must be plain text; quote a value that starts with {", key.Line)
		}
		if first, repeated := lines[key.Value]; repeated {
			return document.Value{}, fmt.Errorf("line %d: duplicate key %q, first given on line %d", key.Line, key.Value, first)
		}
		lines[key.Value] = key.Line
		if err := r.countRepeated(key); err != nil {
			return document.Value{}, err
		}
		if key.ShortTag() == "!!merge" {
			brought, err := r.mergedMembers(content, n, depth)
			if err != nil {
				return document.Value{}, err
			}
			merged = brought
			continue
		}
		value, err := r.value(content, r.member(n, key.Value), depth+1)
		if err != nil {
			return value, err
		}
		if value.IsBlank() && node.Style&yaml.FlowStyle != 0 {
			// The key is not repeated, since it may be the rest of a secret that has a comma in it.
			return value, fmt.Errorf("line %d, column %d: a key has no value; inside braces, write a space after each colon, and quote any text that has a comma", key.Line, key.Column)
		}
		members = append(members, document.Member{Key: key.Value, Value: value})
	}
	for _, member := range merged {
		if _, given := lines[member.Key]; !given {
			members, lines[member.Key] = append(members, member), node.Line
		}
	}
	return document.NewObject(members...), nil
}

// mergedMembers returns what a << key brings in, the first to win first.
func (r *yamlReader) mergedMembers(content *yaml.Node, n *schema.Node, depth int) (members []document.Member, err error) {
	sources := []*yaml.Node{content}
	if content.Kind == yaml.SequenceNode {
		sources = content.Content
	}
	for _, source := range sources {
		value, err := r.value(source, n, depth+1)
		if err != nil {
			return nil, err
		}
		if value.Kind() != document.Object {
			return nil, fmt.Errorf("line %d: << can only merge mappings", source.Line)
		}
		members = append(members, value.Members()...)
	}
	return members, nil
}

// member returns the schema of a member. A Properties that the schema does not describe wraps a model.
func (r *yamlReader) member(n *schema.Node, key string) *schema.Node {
	if n == nil {
		return nil
	}
	mayBeWrapper := n == r.root() || !n.Typed()
	if mayBeWrapper && key == "Properties" && !n.HasProperty(key) {
		return r.root()
	}
	return n.Member(key)
}

var yamlBooleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// scalar keeps the text as typed wherever a string belongs, and wherever YAML's reading of it would lose something.
func scalar(node *yaml.Node, n *schema.Node) document.Value {
	tag, typed := node.ShortTag(), n != nil && n.Typed()
	truth, isBoolean := yamlBooleans[strings.ToLower(node.Value)]
	number, isNumber := document.ParseNumber(node.Value)
	takesBoolean := typed && n.Allows(document.Bool)
	readsAsBoolean := tag == "!!bool" || takesBoolean
	switch {
	case tag == "!!null" && node.Value == "" && node.Style == 0:
		return document.NewBlank()
	case tag == "!!null":
		return document.NewNull()
	case node.Style != 0 && tag == "!!str", typed && n.Allows(document.String):
	case isBoolean && readsAsBoolean:
		return document.NewBool(truth)
	case isNumber:
		return number
	case typed && tag == "!!int" && !strings.HasPrefix(node.Value, "0"):
		if whole, err := strconv.ParseInt(node.Value, 0, 64); err == nil {
			return document.NewInt(whole)
		}
	}
	return document.NewString(node.Value)
}
