package ccpatch

import (
	"encoding/json"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Document returns the patch as UpdateResource takes it in PatchDocument.
func (p Patch) Document() string {
	size := len("[]")
	for _, op := range p {
		size += len(`{"op":"remove","path":"","value":},`) + len(op.Path) + len(op.Value)
	}
	return string(p.appendJSON(make([]byte, 0, size)))
}

func (p Patch) appendJSON(out []byte) []byte {
	return appendList(out, p, func(out []byte, op *Operation) []byte { return patch.AppendOperation(out, op.Op, op.Path, op.Value) })
}

// AppendJSON appends the plan, without its Details, as one line of JSON. It gives what
// encoding/json does, without the reflection, which would cost more than the plan itself.
func (p *Plan) AppendJSON(out []byte) []byte {
	out = appendText(out, `{"action":`, string(p.Action))
	out = p.Patch.appendJSON(append(out, `,"patch":`...))
	out = appendList(append(out, `,"changes":`...), p.Changes, func(out []byte, c *Change) []byte {
		out = appendRaw(appendRaw(appendText(out, `{"path":`, c.Path), `,"before":`, c.Before), `,"after":`, c.After)
		if c.Unreadable {
			out = append(out, `,"unreadable":true`...)
		}
		if c.Implied {
			out = append(out, `,"implied":true`...)
		}
		return append(out, '}')
	})
	out = appendList(append(out, `,"findings":`...), p.Findings, func(out []byte, f *Finding) []byte {
		out = appendText(appendText(out, `{"code":`, f.Code), `,"severity":`, string(f.Severity))
		out = appendText(appendText(out, `,"path":`, f.Path), `,"message":`, f.Message)
		if f.Fix != "" {
			out = appendText(out, `,"fix":`, f.Fix)
		}
		return append(out, '}')
	})
	if len(p.Recomputed) > 0 {
		out = appendList(append(out, `,"recomputed":`...), p.Recomputed, func(out []byte, path *string) []byte { return document.AppendString(out, *path) })
	}
	if len(p.Unproven) > 0 {
		out = appendList(append(out, `,"unproven":`...), p.Unproven, func(out []byte, u *Unproven) []byte {
			return append(appendText(appendText(appendText(out, `{"path":`, u.Path), `,"declared":`, u.Declared), `,"live":`, u.Live), '}')
		})
	}
	return append(out, '}')
}

func appendText(out []byte, before, text string) []byte {
	return document.AppendString(append(out, before...), text)
}

func appendRaw(out []byte, before string, value json.RawMessage) []byte {
	if len(value) == 0 {
		return out
	}
	return append(append(out, before...), value...)
}

func appendList[Item any](out []byte, items []Item, appendItem func([]byte, *Item) []byte) []byte {
	out = append(out, '[')
	for i := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendItem(out, &items[i])
	}
	return append(out, ']')
}
