package sandbox

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"strings"
	"time"
)

// object is a JSON object whose numbers are json.Number, so that they keep their digits.
type object = map[string]any

func decodeJSON(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	if err := decoder.Decode(into); err != nil {
		return err
	}
	if _, err := decoder.Token(); err != io.EOF {
		return errors.New("text follows the JSON value")
	}
	return nil
}

func decodeObject(data []byte) (object, error) {
	var o object
	if err := decodeJSON(data, &o); err != nil {
		return nil, err
	}
	if o == nil {
		return nil, errors.New("null is not a JSON object")
	}
	return o, nil
}

// encodeJSON takes decoded JSON and the SDK's data types, all of which can be encoded.
func encodeJSON(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// convert copies the members that two of the SDK's types share, such as a request and its response.
func convert[T any](from any) T {
	var to T
	_ = json.Unmarshal(encodeJSON(from), &to) // Members of one name have one type.
	return to
}

// bind fills an SDK input from a resource model, whose values may not fit.
func bind(model object, input any) error {
	if err := json.Unmarshal(encodeJSON(model), input); err != nil {
		return refuse("InvalidRequest", "Invalid request provided: %v", err)
	}
	return nil
}

// toObject turns an SDK structure into JSON with the same names, leaving out unset members.
func toObject(structure any) object {
	o, _ := toTree(reflect.ValueOf(structure), func(name string) string { return name }).(object)
	return o
}

// toRESTObject is toObject with the lower camel case names of EKS and Batch.
func toRESTObject(structure any) object {
	o, _ := toTree(reflect.ValueOf(structure), func(name string) string { return strings.ToLower(name[:1]) + name[1:] }).(object)
	return o
}

func toTree(v reflect.Value, rename func(string) string) any {
	switch v = reflect.Indirect(v); v.Kind() {
	case reflect.Invalid:
		return nil
	case reflect.String:
		return v.String()
	case reflect.Slice:
		items := make([]any, v.Len())
		for i := range items {
			items[i] = toTree(v.Index(i), rename)
		}
		return items
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[time.Time]() {
			return v.Interface()
		}
		o := object{}
		for name, field := range setFields(v) {
			o[rename(name)] = toTree(field, rename)
		}
		return o
	}
	return v.Interface()
}

// setFields yields an SDK structure's members that are set. A pointer to false, 0 or "" is set.
func setFields(structure reflect.Value) func(func(string, reflect.Value) bool) {
	return func(yield func(string, reflect.Value) bool) {
		for i := range structure.NumField() {
			if field := structure.Field(i); !field.IsZero() && !yield(structure.Type().Field(i).Name, field) {
				return
			}
		}
	}
}

func cloneTree(value any) any {
	switch value := value.(type) {
	case object:
		o := make(object, len(value))
		for key, member := range value {
			o[key] = cloneTree(member)
		}
		return o
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = cloneTree(item)
		}
		return items
	}
	return value
}

func cloneObject(o object) object {
	clone, _ := cloneTree(o).(object)
	return clone
}

func text(o object, key string) string {
	s, _ := o[key].(string)
	return s
}

// copyPresent sets a member, unless the value is missing.
func copyPresent(into object, name string, value any) {
	if value != nil {
		into[name] = value
	}
}
