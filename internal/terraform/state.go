package terraform

import (
	"errors"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
)

// ReadState reads a state as `show -json` prints it, or as Terraform stores it.
func ReadState(text string) (*dialect.State, error) {
	const storedVersion = 4
	file, err := sections(text)
	if err != nil {
		return nil, err
	}
	var r stateReader
	switch {
	case isPlan(file):
		return nil, errors.New("is a plan, which `cc-patch check` reviews; for the state, run `terraform show -json` with no file")
	case file["format_version"].Exists():
		r.addShownModule(file["values"].Get("root_module"))
	case file["version"].Int() == storedVersion:
		for _, resource := range file["resources"].Array() {
			r.addStored(resource.Map())
		}
	default:
		return nil, errors.New("is not a state that this release reads; give what `terraform show -json` prints")
	}
	return &r.State, nil
}

type stateReader struct{ dialect.State }

func (r *stateReader) addShownModule(module gjson.Result) {
	members := module.Map()
	for _, item := range members["resources"].Array() {
		resource := item.Map()
		if resource["mode"].Str != "data" && !resource["deposed_key"].Exists() {
			marks := resource["sensitive_values"].Raw
			r.add(resource["address"].Str, resource["type"].Str, resource["values"], resource["identity"], func() (document.Value, error) { return parseOptional(marks) })
		}
	}
	for _, child := range members["child_modules"].Array() {
		r.addShownModule(child)
	}
}

func (r *stateReader) addStored(resource map[string]gjson.Result) {
	name := strings.TrimPrefix(resource["module"].Str+"."+resource["type"].Str+"."+resource["name"].Str, ".")
	for _, item := range resource["instances"].Array() {
		instance, address := item.Map(), name
		if key := instance["index_key"]; key.Exists() {
			address += "[" + key.Raw + "]"
		}
		if resource["mode"].Str != "data" && !instance["deposed"].Exists() {
			paths := instance["sensitive_attributes"].Raw
			r.add(address, resource["type"].Str, instance["attributes"], instance["identity"], func() (document.Value, error) { return storedMarks(paths) })
		}
	}
}

// add keeps a resource as text, which takes far less memory than its parsed values.
func (r *stateReader) add(address, resourceType string, values, identity gjson.Result, marks func() (document.Value, error)) {
	resource := dialect.Resource{Name: address, Identifier: values.Get("id").Str, Place: placeOf(resourceType, values, identity)}
	switch {
	case resourceType == CloudControlResource:
		resource.Type, resource.TypeVersionID = values.Get("type_name").Str, values.Get("type_version_id").Str
	case IsAWSCC(resourceType):
		resource.Type = TypeName(resourceType)
	default:
		r.Skipped++
		r.AddPlace(resource.Place)
		return
	}
	if resource.Identifier == "" {
		resource.Err = errors.New("the state has no id for it")
	}
	text := values.Raw
	resource.Model = func(s *ccpatch.Schema) (dialect.Model, error) {
		var a Attributes
		var valuesErr, marksErr error
		a.Value, valuesErr = document.ParseString(text)
		a.Marks, marksErr = marks()
		if err := errors.Join(valuesErr, marksErr); err != nil {
			return dialect.Model{}, err
		}
		if resourceType == CloudControlResource {
			return a.DesiredState()
		}
		return a.Model(s), nil
	}
	r.AddPlace(resource.Place)
	r.Resources = append(r.Resources, resource)
}

func parseOptional(text string) (document.Value, error) {
	if text == "" {
		return document.Value{}, nil
	}
	return document.ParseString(text)
}

// storedMarks turns a stored state's list of sensitive paths into marks.
func storedMarks(text string) (document.Value, error) {
	var marks document.Value
	paths, err := parseOptional(text)
	for _, steps := range paths.Items() {
		var path document.Path
		for _, step := range steps.Items() {
			key := step.Get("value")
			if step.Get("type").Text() == "index" {
				key = key.Get("value")
			}
			// An item of a set has no name, so the set is marked.
			if !key.IsScalar() || marks.At(path).IsTrue() {
				break
			}
			path = append(path, key.Text())
		}
		marks = marks.WithAt(path, document.NewBool(true))
	}
	return marks, err
}
