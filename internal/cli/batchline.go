package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

var batchFields = []string{"type", "identifier", "onlyChanges", "live", "prior", "desired"}

// parseBatchLine fills in the request's documents, which share the line's memory.
func parseBatchLine(line []byte, request *ccpatch.Request) (typeName, identifier string, err error) {
	text := string(line)
	if err := document.CheckSyntax(text); err != nil {
		return "", "", err
	}
	var seen [6]bool
	gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
		field := slices.Index(batchFields, key.Str)
		if field < 0 {
			if nearest := schema.Nearest(key.Str, batchFields); nearest != "" && key.Str != "name" {
				err = fmt.Errorf("unknown field %q; did you mean %q?", key.Str, nearest)
			}
			return err == nil
		}
		if seen[field] {
			err = fmt.Errorf("duplicate key %q", key.Str)
		}
		seen[field] = true
		content := line[value.Index:][:len(value.Raw)]
		switch value.Type {
		case gjson.Null:
			content = nil
		case gjson.String:
			// GetResource gives its properties as JSON in a string.
			content = []byte(value.Str)
		default:
		}
		switch key.Str {
		case "type":
			typeName = string(content)
		case "identifier":
			identifier = string(content)
		case "onlyChanges":
			if value.IsBool() {
				request.OnlyChanges = value.Bool()
			} else if value.Type != gjson.Null {
				err = errors.New(`"onlyChanges" must be true or false`)
			}
		case "live":
			request.Live = content
		case "prior":
			request.Prior = content
		case "desired":
			request.Desired = content
		}
		return err == nil
	})
	namesNoResource := request.Live == nil && identifier == ""
	isIncomplete := typeName == "" || len(request.Desired) == 0 || namesNoResource
	if err == nil && isIncomplete {
		err = errors.New(`a line is an object with "type", "desired", and "live" or "identifier"`)
	}
	return typeName, identifier, err
}
