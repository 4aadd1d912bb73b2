package drift

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/pulumi"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

var errNotDeclarations = errors.New(`is not a Terraform state, a Pulumi export or a list of {"type", "identifier", "desired"}. ` +
	"For the properties of one resource, run `cc-patch drift TYPE ID --desired FILE`")

// maxDeclarations bounds the memory that a file can take, since each declaration has a result however short it is.
const maxDeclarations = 100_000

var errTooMany = fmt.Errorf("has more than the limit of %d declarations; split it, and check each part in a run of its own", maxDeclarations)

// Parse reads a Terraform state, a Pulumi export, or declarations in JSON Lines, JSON or YAML, whichever text is.
// A declaration that is malformed is kept, so that it fails by itself when it is checked.
func Parse(name, text string) (*dialect.State, error) {
	switch {
	case terraform.Recognises(text):
		return terraform.ReadState(text)
	case pulumi.Recognises(text):
		return pulumi.ReadExport(text)
	}
	d := declarations{name: input.Label(name)}
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	switch {
	case document.TooDeep(first):
		return nil, document.ErrTooDeep
	case rest != "" && strings.HasPrefix(first, "{") && gjson.Valid(first):
		if err := d.addLines(text); err != nil {
			return nil, err
		}
	default:
		list, err := input.Parse(name, []byte(text), nil)
		if err != nil {
			return nil, err
		}
		if list.Kind() != document.Array {
			list = document.NewArray(list)
		}
		if list.Len() > maxDeclarations {
			return nil, errTooMany
		}
		for i, item := range list.Items() {
			d.add(fmt.Sprintf("%s, item %d", d.name, i+1), item, nil)
		}
	}
	if !d.recognised && len(d.Resources) > 0 {
		return nil, errNotDeclarations
	}
	return &d.State, nil
}

type declarations struct {
	dialect.State
	name       string
	recognised bool
}

func (d *declarations) addLines(text string) error {
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		if len(d.Resources) == maxDeclarations {
			return errTooMany
		}
		item, err := document.ParseString(line)
		d.add(fmt.Sprintf("%s, line %d", d.name, number), item, err)
	}
	return nil
}

func (d *declarations) add(name string, item document.Value, err error) {
	desired := item.Get("desired")
	resource := dialect.Resource{Name: name, Type: item.Get("type").Text(), Identifier: item.Get("identifier").Text(), Typed: true, Err: err}
	hasMore := desired.Exists() || resource.Identifier != ""
	if resource.Type != "" && hasMore {
		d.recognised = true
	}
	isWhole := resource.Type != "" && resource.Identifier != "" && desired.IsSet()
	if err == nil && !isWhole {
		resource.Err = errors.New(`a declaration needs "type", "identifier" and "desired"`)
	}
	resource.Place = dialect.PlaceOf("", resource.Identifier)
	resource.Model = func(s *ccpatch.Schema) (dialect.Model, error) {
		model, err := input.Unwrap(desired, s)
		if err != nil {
			return dialect.Model{}, fmt.Errorf("desired: %w", err)
		}
		return dialect.Model{Values: withBooleans(schema.Of(s).Root(), model)}, nil
	}
	d.Resources = append(d.Resources, resource)
}

// withBooleans reads YAML's yes, no, on and off where only a boolean fits. The file was parsed before its types were known.
func withBooleans(n *schema.Node, value document.Value) document.Value {
	if value.Kind() == document.String && n.Allows(document.Bool) && !n.Allows(document.String) {
		switch strings.ToLower(value.Text()) {
		case "yes", "on":
			return document.NewBool(true)
		case "no", "off":
			return document.NewBool(false)
		}
	}
	return value.Map(func(_ int, key string, member document.Value) document.Value {
		return withBooleans(n.Inside(value, key), member)
	})
}
