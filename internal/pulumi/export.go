// Package pulumi reads the aws-native resources in what `pulumi stack export` prints.
package pulumi

import (
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

const (
	// signatureKey marks an object that stands for a secret, an asset, an archive or a resource.
	signatureKey    = "4dabf18193072939515e22adb298388d"
	secretSignature = "1b47061264138c4ac30d75fd1eb44270"
	// unknownText stands for a value that was not known when the state was saved.
	unknownText = "04da6b54-80e4-46f7-96ec-b56ff0331ba9"

	providerPrefix = "pulumi:providers:"
	// extensionToken is the resource for any Cloud Control type, whose properties are in the schema's names.
	extensionToken = "aws-native:index:ExtensionResource"
	// emulatorToken is the one aws-native resource that is no Cloud Control type.
	emulatorToken = "aws-native:cloudformation:CustomResourceEmulator"
)

// Recognises reports whether text is an export, or the checkpoint that a local backend stores.
func Recognises(text string) bool {
	file := gjson.Parse(text)
	if !file.IsObject() {
		return false
	}
	return file.Get("deployment").Exists() || file.Get("checkpoint").Exists()
}

// ReadExport returns the resources of a stack. Their inputs are the declarations.
func ReadExport(text string) (*dialect.State, error) {
	file, err := dialect.Sections(text)
	if err != nil {
		return nil, err
	}
	if version := file["version"].Int(); version != 3 && version != 4 {
		return nil, fmt.Errorf("is a Pulumi export of version %d, and this release reads 3 and 4", version)
	}
	deployment := file["deployment"]
	if !deployment.Exists() {
		deployment = file["checkpoint"].Get("latest")
	}
	// A provider comes before the resources that use it.
	state, regions := &dialect.State{}, map[string]string{}
	for _, item := range deployment.Get("resources").Array() {
		entry := item.Map()
		switch token := entry["type"].Str; {
		case strings.HasPrefix(token, providerPrefix):
			regions[entry["urn"].Str+"::"+entry["id"].Str] = entry["inputs"].Get("region").Str
		case !entry["custom"].Bool() || entry["delete"].Bool() || entry["external"].Bool() || entry["pendingReplacement"].Bool():
		case !strings.HasPrefix(token, "aws-native:") || token == emulatorToken:
			state.Skipped++
		default:
			resource := newResource(entry, regions[entry["provider"].Str])
			if resource.Identifier == "" || resource.Type == "" {
				resource.Err = errors.New("the export has no id or no type for it")
			}
			state.Resources = append(state.Resources, resource)
			state.AddPlace(resource.Place)
		}
	}
	return state, nil
}

func newResource(entry map[string]gjson.Result, region string) dialect.Resource {
	id, inputs, secretOutputs := entry["id"].Str, entry["inputs"], entry["additionalSecretOutputs"]
	resource := dialect.Resource{
		Name: entry["urn"].Str, Type: TypeName(entry["type"].Str), Identifier: id,
		Place: dialect.PlaceOf(region, id, entry["outputs"].Get("arn").Str),
	}
	if entry["type"].Str == extensionToken {
		resource.Type, inputs = inputs.Get("type").Str, inputs.Get("properties")
	}
	resource.Model = func(s *ccpatch.Schema) (dialect.Model, error) {
		if !inputs.Exists() {
			return dialect.Model{Values: document.NewObject()}, nil
		}
		wrapped, err := document.ParseString(inputs.Raw)
		if err != nil {
			return dialect.Model{}, fmt.Errorf("inputs: %w", err)
		}
		values, marks := unwrap(wrapped)
		if values.Kind() != document.Object && !dialect.IsUnknown(values) {
			return dialect.Model{}, errors.New("inputs: not an object")
		}
		for _, name := range secretOutputs.Array() {
			if !marks.IsTrue() {
				marks = marks.With(name.Str, document.NewBool(true))
			}
		}
		// Pulumi keeps id for itself.
		if values.Get("awsId").Exists() && schema.Of(s).Root().HasProperty("Id") && !marks.IsTrue() {
			values, marks = values.With("Id", values.Get("awsId")).With("awsId", document.Value{}), marks.With("Id", marks.Get("awsId"))
		}
		return dialect.Translate(s, values, marks), nil
	}
	return resource
}

// TypeName returns AWS::EC2::LaunchTemplate for aws-native:ec2:LaunchTemplate.
func TypeName(token string) string {
	module, name, _ := strings.Cut(strings.TrimPrefix(token, "aws-native:"), ":")
	// These names would clash with ones that Pulumi's SDKs generate.
	if module == "configuration" {
		module = "config"
	}
	if strings.HasSuffix(name, "OutputResource") {
		name = strings.TrimSuffix(name, "Resource")
	}
	return dialect.TypeName(module, name)
}

// unwrap returns a value without Pulumi's wrappers, and marks of the same shape with true at each secret.
// What is encrypted, or is kept outside the state, is unknown.
func unwrap(value document.Value) (plain, marks document.Value) {
	switch signature := value.Get(signatureKey); {
	case signature.Text() == secretSignature:
		inside, err := document.ParseString(value.Get("plaintext").Text())
		if err != nil {
			return document.NewPending(), document.NewBool(true)
		}
		plain, _ = unwrap(inside)
		return plain, document.NewBool(true)
	case signature.Exists() || value.Text() == unknownText:
		return document.NewPending(), document.Value{}
	}
	var marked []document.Member
	plain = value.Map(func(i int, key string, member document.Value) document.Value {
		if key == "__defaults" {
			return document.Value{}
		}
		member, mark := unwrap(member)
		if mark.Exists() {
			marked = append(marked, document.Member{Key: value.Segment(i), Value: mark})
		}
		return member
	})
	if len(marked) > 0 {
		marks = document.NewObject(marked...)
	}
	return plain, marks
}
