package sandbox

import (
	"bytes"
	"encoding/json"
	"slices"
	"sort"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

// This file applies a patch with evanphx/json-patch, adjusted to where AWS's library, zjsonpatch,
// departs from RFC 6902.

// step is one operation of a patch, with its paths as AWS reads them.
type step struct {
	op         string
	path, from pointer
	value      json.RawMessage
}

func invalidPatch(format string, args ...any) error {
	return refuse("ValidationException", format, args...)
}

func parsePatch(document string) ([]step, error) {
	if !strings.HasPrefix(strings.TrimSpace(document), "[") {
		return nil, invalidPatch("Invalid PatchDocument: A JSONArray text must start with '[' at 1 [character 2 line 1]")
	}
	var operations []map[string]json.RawMessage
	if err := decodeJSON([]byte(document), &operations); err != nil {
		return nil, invalidPatch("Invalid PatchDocument: %v", err)
	}
	steps := make([]step, len(operations))
	for i, operation := range operations {
		var err error
		if steps[i], err = parseStep(operation); err != nil {
			return nil, err
		}
	}
	return steps, nil
}

func parseStep(operation map[string]json.RawMessage) (step, error) {
	field := func(name string) (value string, ok bool) {
		err := json.Unmarshal(operation[name], &value)
		return value, err == nil && bytes.HasPrefix(operation[name], []byte(`"`))
	}
	op, hasOp := field("op")
	path, hasPath := field("path")
	from, hasFrom := field("from")
	s := step{op: op, path: decodePath(path), from: decodePath(from), value: operation["value"]}
	var missing string
	switch {
	case !hasOp:
		missing = "op"
	case !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, op):
		return s, invalidPatch("unknown / unsupported operation %s", op)
	case !hasPath:
		missing = "path"
	case s.hasSource() && !hasFrom:
		missing = "from"
	case !s.hasSource() && op != "remove" && s.value == nil:
		missing = "value"
	default:
		return s, nil
	}
	return s, invalidPatch("Invalid JSON Patch payload (missing '%s' field)", missing)
}

func (s step) hasSource() bool { return s.op == "move" || s.op == "copy" }

// decodePath has zjsonpatch's faults. It works on the path's JSON text with the quotes deleted,
// unescapes ~0 before ~1, and drops what precedes the first slash.
func decodePath(path string) pointer {
	if path == "" {
		return nil
	}
	segments := strings.Split(strings.ReplaceAll(string(encodeJSON(path)), `"`, ""), "/")
	if len(segments) > 1 {
		segments = segments[1:]
	}
	for i, segment := range segments {
		segments[i] = strings.ReplaceAll(strings.ReplaceAll(segment, "~0", "~"), "~1", "/")
	}
	return segments
}

// applyPatch returns the patched copy of read.
func applyPatch(read object, steps []step) (object, error) {
	document := encodeJSON(read)
	for {
		patched, err := applySteps(document, steps)
		if err == nil {
			model, err := decodeObject(patched)
			if err != nil {
				return nil, invalidPatch("Model validation failed (#: expected type: JSONObject)")
			}
			return model, nil
		}
		failed := sort.Search(len(steps)-1, func(i int) bool {
			_, err := applySteps(document, steps[:i+1])
			return err != nil
		})
		if document, err = applySteps(document, steps[:failed]); err != nil {
			return nil, err
		}
		if err := steps[failed].refusal(document); err != nil {
			return nil, err
		}
		steps = steps[failed+1:]
	}
}

func applySteps(document []byte, steps []step) (patched []byte, err error) {
	// The library panics on some patches that compare or descend into null.
	defer func() {
		if recover() != nil {
			patched, err = nil, jsonpatch.ErrInvalid
		}
	}()
	operations := make([]object, 0, len(steps))
	for _, s := range steps {
		if s.op == "remove" && len(s.path) > 0 && strings.Trim(s.path.last(), "-0123456789") != "" {
			// AWS removes a missing key without complaint. Adding it first spares a search for the failure.
			operations = append(operations, object{"op": "add", "path": s.path.String(), "value": nil})
		}
		operations = append(operations, object{"op": s.op, "path": s.path.String(), "from": s.from.String(), "value": s.value})
		if s.op == "test" && string(s.value) == "null" {
			// The library takes a missing key for null. This fails on one, and otherwise changes nothing.
			operations = append(operations, object{"op": "replace", "path": s.path.String(), "value": nil})
		}
	}
	patch, err := jsonpatch.DecodePatch(encodeJSON(operations))
	if err != nil {
		return nil, err
	}
	return patch.ApplyWithOptions(document, &jsonpatch.ApplyOptions{AccumulatedCopySizeLimit: maxBody})
}

// refusal words the failure of a step on a document. It is nil where AWS carries on regardless.
func (s step) refusal(document []byte) error {
	var root any
	if err := decodeJSON(document, &root); err != nil {
		return err
	}
	fail := func(reason string) error { return invalidPatch("[%s Operation] %s", strings.ToUpper(s.op), reason) }
	path := s.path
	if s.hasSource() && len(s.from.find(root)) == 0 {
		path = s.from
	}
	var parent any
	if len(path) > 0 {
		if found := path.parent().find(root); len(found) == 1 {
			parent = found[0]
		}
	}
	_, inObject := parent.(object)
	items, inArray := parent.([]any)
	parentExists := inObject || inArray || len(path) == 0
	switch {
	case s.op == "test" && parentExists:
		return fail("value mismatch")
	case inArray && s.op == "add":
		return fail("index Out of bound, index is greater than " + strconv.Itoa(len(items)))
	case inArray:
		return fail("index Out of bound, index is greater than " + strconv.Itoa(len(items)-1))
	case inObject && s.op == "remove":
		return nil
	case inObject:
		return fail("noSuchPath in source, path provided : /" + path.String())
	}
	return fail("noSuchPath in source, path provided: /" + path.String())
}
