package terraform

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
)

// Action is what a plan does with a resource.
type Action string

// The actions that leave a resource in place afterwards.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
)

// Plan is a plan, cut down to the AWS resources that it keeps.
type Plan struct {
	Changes []*Change
	// Incomplete says that planning failed or left changes for later.
	Incomplete bool
}

// Change is the plan for one instance of a resource.
type Change struct {
	Address, Type string
	Action        Action
	// DeletesFirst says that a replacement deletes the old resource before it creates the new.
	DeletesFirst bool
	// Reason is Terraform's action_reason, such as replace_because_tainted.
	Reason       string
	ReplacePaths []document.Path
	Importing    bool

	Before, After Attributes
	// Recorded is what the state held before it was refreshed. It is Absent unless the refresh changed it.
	Recorded document.Value
	// Schema is the schema that an aws_cloudcontrolapi_resource carries.
	Schema string
	// Place is the resource's account and region, as far as the plan says.
	Place dialect.Place

	block *block
}

// ReadPlan reads what `show -json` prints for a plan, keeping the resource types that wanted accepts.
func ReadPlan(text string, wanted func(resourceType string) bool) (*Plan, error) {
	file, err := sections(text)
	switch {
	case err != nil:
		return nil, err
	case isPlan(file):
	case file["format_version"].Exists() || file["lineage"].Exists():
		return nil, errors.New("is a state, which `cc-patch drift` reads; for a plan, " + showPlan)
	default:
		return nil, errors.New("is not a plan; " + showPlan)
	}
	changes := file["resource_changes"]
	if !changes.IsArray() && changes.Type != gjson.Null {
		return nil, errors.New("resource_changes is not a list")
	}
	r := planReader{wanted: wanted, configuration: readConfiguration(file["configuration"]), recorded: map[string]document.Value{}, schemas: map[string]string{}}
	r.Incomplete = file["errored"].Bool() || file["deferred_changes"].Get("0").Exists()
	if err := r.eachResource(file["resource_drift"], r.addDrift); err != nil {
		return nil, err
	}
	return &r.Plan, r.eachResource(changes, r.addChange)
}

type planReader struct {
	Plan
	wanted        func(resourceType string) bool
	configuration *configuration
	recorded      map[string]document.Value
	// schemas holds one copy of each schema, which every resource of its type repeats.
	schemas map[string]string
}

func (r *planReader) eachResource(list gjson.Result, add func(address string, resource document.Value) error) error {
	for _, item := range list.Array() {
		address, resourceType := item.Get("address").Str, item.Get("type").Str
		if address == "" || resourceType == "" {
			return errors.New("holds a resource with no address or no type")
		}
		if !r.wanted(resourceType) || item.Get("mode").Str == "data" {
			continue
		}
		resource, err := document.ParseString(item.Raw)
		if err == nil && !resource.Get("deposed").IsSet() {
			err = add(address, resource)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", address, err)
		}
	}
	return nil
}

func (r *planReader) addDrift(address string, resource document.Value) error {
	r.recorded[address] = compact(resource.Get("change").Get("before").With("schema", document.Value{}))
	return nil
}

func (r *planReader) addChange(address string, resource document.Value) error {
	change := resource.Get("change")
	c := &Change{
		Address: address, Type: resource.Get("type").Text(), Reason: resource.Get("action_reason").Text(),
		Importing: change.Get("importing").IsSet(), Recorded: r.recorded[address], block: r.configuration.blocks[withoutKeys(address)],
	}
	switch actions := change.Get("actions").Texts(); {
	case len(actions) == 0:
		return errors.New("has no actions")
	case len(actions) > 1 && slices.Contains(actions, string(Create)):
		c.Action, c.DeletesFirst = Replace, actions[0] == "delete"
	case slices.Contains([]Action{NoOp, Create, Update}, Action(actions[0])):
		c.Action = Action(actions[0])
	default:
		return nil
	}
	for _, path := range change.Get("replace_paths").Items() {
		c.ReplacePaths = append(c.ReplacePaths, path.Texts())
	}
	before, after := change.Get("before"), withUnknown(change.Get("after"), change.Get("after_unknown"))
	if c.Type == CloudControlResource {
		c.Schema = r.intern(document.Overlay(before, change.Get("after")).Get("schema").Text())
		before, after = before.With("schema", document.Value{}), after.With("schema", document.Value{})
	}
	c.Before = Attributes{compact(before), compact(change.Get("before_sensitive"))}
	c.After = Attributes{compact(after), compact(change.Get("after_sensitive"))}
	c.Place = c.place(change.Get("before_identity"))
	r.Changes = append(r.Changes, c)
	return nil
}

func (r *planReader) intern(text string) string {
	if _, seen := r.schemas[text]; !seen {
		r.schemas[text] = text
	}
	return r.schemas[text]
}

// compact copies a value without its null members, so that the parsed resource, which is mostly nulls, can be freed.
func compact(value document.Value) document.Value {
	if !value.IsContainer() {
		return value
	}
	var members []document.Member
	var items []document.Value
	for _, member := range value.Members() {
		if value.Kind() == document.Array {
			items = append(items, compact(member.Value))
		} else if member.Value.IsSet() {
			members = append(members, document.Member{Key: member.Key, Value: compact(member.Value)})
		}
	}
	if value.Kind() == document.Array {
		return document.NewArray(items...)
	}
	return document.NewObject(members...)
}

// withUnknown puts the unknown values back, which a plan leaves out or shows as null.
func withUnknown(value, unknown document.Value) document.Value {
	switch {
	case unknown.IsTrue():
		return document.NewPending()
	case unknown.Len() == 0:
		return value
	case value.Kind() == document.Array:
		return value.Map(func(i int, _ string, item document.Value) document.Value { return withUnknown(item, unknown.Index(i)) })
	case value.Kind() != document.Object:
		return value
	}
	var updates []document.Member
	for pair := range document.Zip(unknown, document.Value{}) {
		updates = append(updates, document.Member{Key: pair.Key, Value: withUnknown(value.Get(pair.Key), pair.Left)})
	}
	return value.WithAll(updates)
}

// TypeName returns the Cloud Control type of an awscc resource or an aws_cloudcontrolapi_resource, and otherwise "".
func (c *Change) TypeName() string {
	switch {
	case IsAWSCC(c.Type):
		return TypeName(c.Type)
	case c.Type == CloudControlResource:
		return c.After.Get("type_name").Text()
	}
	return ""
}

// Block returns the address of the resource's block, which all of its instances share.
func (c *Change) Block() string { return withoutKeys(c.Address) }

// Keys returns the instance keys in the address, those of its modules included.
func (c *Change) Keys() string { return strings.Join(instanceKey.FindAllString(c.Address, -1), "") }
