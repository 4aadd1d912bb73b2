package ccpatch_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ccpatch/ccpatch"
)

// The generators draw from few names, so that schemas, models and paths meet each other often.
var (
	oddNames    = []string{"A", "A", "A", "B", "B", "Tags", "Key", "Value", "0", "1", "*", "-", "", "a.b", "~"}
	oddScalars  = []any{nil, true, false, 0, 1, -1.5, json.Number("1e999"), "", "a", "A", "1", "true", "{}", `{"A":[1]}`, "[", "alias/a", "arn:aws:kms:r:1:key/a", "10.0.0.1/8"}
	oddTypes    = []any{"object", "object", "array", "array", "string", "integer", "boolean", []string{"object", "string"}, []string{"array", "object"}, 1}
	oddKeywords = []string{"default", "enum", "required", "insertionOrder", "uniqueItems", "minItems", "pattern", "additionalProperties", "dependencies", "const"}
	oddLists    = []string{"writeOnlyProperties", "createOnlyProperties", "readOnlyProperties", "conditionalCreateOnlyProperties", "primaryIdentifier"}
)

// odd draws input that has the right Go types, and otherwise little sense.
type odd struct{ *rapid.T }

func pick[T any](o odd, choices ...T) T { return rapid.SampledFrom(choices).Draw(o.T, "") }

func several[T any](o odd, draw func() T) []T {
	items := make([]T, pick(o, 0, 1, 1, 2, 3))
	for i := range items {
		items[i] = draw()
	}
	return items
}

func (o odd) name() string { return pick(o, oddNames...) }

func (o odd) pointer() string { return strings.Join(append([]string{""}, several(o, o.name)...), "/") }

func (o odd) object(draw func() any) map[string]any {
	members := map[string]any{}
	for _, name := range several(o, o.name) {
		members[name] = draw()
	}
	return members
}

func (o odd) value(depth int) any {
	inner := func() any { return o.value(depth - 1) }
	switch kind := pick(o, "scalar", "list", "object"); {
	case depth == 0 || kind == "scalar":
		return pick(o, oddScalars...)
	case kind == "list":
		return several(o, inner)
	}
	return o.object(inner)
}

func (o odd) subschema(depth int) any {
	if depth == 0 {
		return pick[any](o, map[string]any{"type": "string"}, map[string]any{}, map[string]any{"$ref": "#"}, map[string]any{"$ref": "#/properties/A"}, false)
	}
	inner := func() any { return o.subschema(depth - 1) }
	subschema := map[string]any{"type": pick(o, oddTypes...)}
	switch keyword := pick(o, "properties", "properties", "items", "items", "patternProperties", "oneOf", "allOf"); keyword {
	case "items":
		subschema[keyword] = inner()
	case "oneOf", "allOf":
		subschema[keyword] = several(o, inner)
	default:
		subschema[keyword] = o.object(inner)
	}
	subschema[pick(o, oddKeywords...)] = pick[any](o, true, false, []string{o.name()}, o.value(1))
	return subschema
}

func (o odd) schema() *ccpatch.Schema {
	property := func() string { return "/properties" + o.pointer() }
	source := map[string]any{
		"typeName":          pick(o, "Test::Shop::Widget", "AWS::EC2::LaunchTemplate"),
		"properties":        map[string]any{"A": o.subschema(2), "B": o.subschema(1), "Tags": o.subschema(2)},
		"propertyTransform": map[string]any{property(): pick(o, "$lowercase(A)", "B", "$", "(")},
	}
	for _, list := range oddLists {
		source[list] = several(o, property)
	}
	s, _ := ccpatch.ParseSchema(must(json.Marshal(source)), o.rules(source["typeName"]))
	if s == nil {
		// Rules whose paths the schema lacks are refused.
		s, _ = ccpatch.ParseSchema(must(json.Marshal(source)))
	}
	return s
}

// oddRules are rules without their paths. A ? stands for a name, and an @ for a pointer.
var oddRules = []string{
	`"secret"`, `"base64"`, `"verbatim"`, `"caseless"`, `"unread"`, `"updatable"`, `"alone"`, `"unordered"`, `"tags"`, `"shared"`, `"writeOnly"`, `"createOnly"`,
	`"identity","members":[?]`, `"additive","value":{"A":?}`, `"default","value":[?]`, `"document","as":"yaml"`, `"document"`, `"respelt","readAs":?`,
	`"moves","onlyUp":true`, `"reset","value":?`, `"reset"`, `"exclusive","members":[?]`, `"alternatives","members":[?,?]`, `"displaces","members":[?]`,
	`"refused"`, `"refused","ifChanged":[@]`, `"forbidden","message":"No."`, `"caution","message":"Mind."`, `"recomputed","ifChanged":[@]`,
	`"send","policy":"onChange","with":[@]`, `"send","policy":"once","needs":[@]`, `"send","policy":"option","value":?`, `"send","policy":"ignored"`,
}

func (o odd) rules(typeName any) *ccpatch.Rules {
	rule := func() string {
		kind := strings.NewReplacer("?", strconv.Quote(o.name()), "@", strconv.Quote(o.pointer())).Replace(pick(o, oddRules...))
		path := pick(o, "", "/A", "/B", "/Tags", "/A/*", "**", "**/A", o.pointer())
		when := pick(o, "", "", fmt.Sprintf(`,"when":{%q:"*"}`, o.pointer()))
		return fmt.Sprintf(`{"kind":%s,"evidence":"inferred","source":"None.","at":{%q:[%q]}%s}`, kind, pick(o, typeName, "*"), path, when)
	}
	rules, _ := ccpatch.ParseRules([]byte(`{"version":2,"rules":[` + strings.Join(several(o, rule), ",") + `]}`))
	return rules
}

func (o odd) patch() any {
	return several(o, func() any {
		return map[string]any{"op": pick(o, "add", "remove", "replace", "move", "copy", "test"), "path": o.pointer(), "from": o.pointer(), "value": o.value(2)}
	})
}

// fill gives every exported field a value, so that a field that is added later is covered too.
func (o odd) fill(v reflect.Value, field string) {
	switch {
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		var value any = o.object(func() any { return o.value(3) })
		if field == "Patch" {
			value = o.patch()
		}
		v.SetBytes(must(json.Marshal(value)))
	case v.Kind() == reflect.String && field == "Value":
		v.SetString(pick(o, "a", "", string(must(json.Marshal(o.value(2))))))
	case v.Kind() == reflect.String:
		v.SetString(pick(o, o.pointer(), strings.Join(several(o, o.name), ".")))
	case v.Kind() == reflect.Bool:
		v.SetBool(pick(o, false, true))
	case v.Kind() == reflect.Slice:
		for range pick(o, 1, 2) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			o.fill(v.Index(v.Len()-1), field)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			// With every field set, nearly every request would be refused at once.
			name := v.Type().Field(i).Name
			isCore := slices.Contains([]string{"Live", "Desired", "Patch", "Path", "Value"}, name)
			if v.Field(i).CanSet() && pick(o, isCore, isCore, isCore, true) {
				o.fill(v.Field(i), name)
			}
		}
	}
}

// call calls a function on a schema and odd arguments, and then every method of what it returns.
func (o odd) call(function reflect.Value, s *ccpatch.Schema, depth int) {
	arguments := make([]reflect.Value, function.Type().NumIn())
	for i := range arguments {
		arguments[i] = reflect.New(function.Type().In(i)).Elem()
		if arguments[i].Type() == reflect.TypeOf(s) {
			arguments[i].Set(reflect.ValueOf(s))
		}
		o.fill(arguments[i], "")
	}
	invoke := function.Call
	if function.Type().IsVariadic() {
		invoke = function.CallSlice
	}
	for _, result := range invoke(arguments) {
		_ = fmt.Sprint(result.Interface())
		if result.Kind() == reflect.Pointer && !result.IsNil() && depth > 0 {
			o.callMethods(result, s, depth-1)
		}
	}
}

func (o odd) callMethods(receiver reflect.Value, s *ccpatch.Schema, depth int) {
	for i := range receiver.NumMethod() {
		o.call(receiver.Method(i), s, depth)
	}
}

var publicFunctions = []any{
	ccpatch.PlanUpdate, ccpatch.Needs, ccpatch.Model, ccpatch.Repair, ccpatch.RepairNeeds, ccpatch.NewFilter, ccpatch.ParseCondition,
	ccpatch.ParseRules, ccpatch.ParseSchema, ccpatch.Refresh,
}

func callEverything(t *rapid.T) {
	o := odd{t}
	s := o.schema()
	for _, function := range publicFunctions {
		o.call(reflect.ValueOf(function), s, 1)
	}
	o.callMethods(reflect.ValueOf(s), s, 0)
	// A plan can come from JSON that someone else wrote.
	plan := reflect.New(reflect.TypeFor[ccpatch.Plan]())
	o.fill(plan.Elem(), "")
	o.callMethods(plan, s, 0)
}

func TestOddInputCausesNoPanic(t *testing.T) { rapid.Check(t, callEverything) }

func FuzzPublicAPI(f *testing.F) { f.Fuzz(rapid.MakeFuzz(callEverything)) }

func TestZeroValuesCauseNoPanic(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		o := odd{t}
		for _, s := range []*ccpatch.Schema{nil, {}} {
			for _, function := range publicFunctions {
				o.call(reflect.ValueOf(function), s, 1)
			}
			for _, zero := range []any{s, new(ccpatch.Plan), new(ccpatch.Filter), new(ccpatch.Repaired)} {
				o.callMethods(reflect.ValueOf(zero), s, 0)
			}
		}
		_, _ = ccpatch.ParseSchema([]byte(serviceSchema), nil, new(ccpatch.Rules))
	})
}
