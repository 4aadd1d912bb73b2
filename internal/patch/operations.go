package patch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// MaxPatchLength is Cloud Control's limit on a PatchDocument, in characters.
const MaxPatchLength = 262144

// Operation adds a value or, if that is Absent, removes one. An add also
// overwrites, and is the only operation that write-only values take.
type Operation struct {
	Path   document.Path
	Value  document.Value
	Reason string
	// JSON is the value as it is sent, in the operations of a Plan.
	JSON json.RawMessage
}

// Name returns the operation's name in RFC 6902.
func (o Operation) Name() string {
	if o.Value.Exists() {
		return "add"
	}
	return "remove"
}

// AppendOperation appends one operation as JSON. The value is JSON already, or empty.
func AppendOperation(out []byte, name, pointer string, value []byte) []byte {
	out = document.AppendString(append(out, `{"op":`...), name)
	out = document.AppendString(append(out, `,"path":`...), pointer)
	if len(value) > 0 {
		out = append(append(out, `,"value":`...), value...)
	}
	return append(out, '}')
}

// operations returns the patch that turns live into target, which is merged after its repairs.
func (p *planner) operations(merged, target document.Value) []Operation {
	operations := p.diff(nil, p.Schema.Root(), p.Live, target)
	for i := range operations {
		operations[i].Reason = p.reason(operations[i], merged)
	}
	if len(operations) == 0 {
		operations = p.carrier(target)
	}
	var scratch [512]byte
	length := 1
	for i := range operations {
		op := &operations[i]
		op.JSON = op.Value.JSON()
		length += utf8.RuneCount(AppendOperation(scratch[:0], op.Name(), op.Path.String(), op.JSON)) + 1
	}
	if length > MaxPatchLength {
		p.report(Error, codes.PatchTooLarge, nil, fmt.Sprintf("the patch has %d characters, and Cloud Control takes at most %d", length, MaxPatchLength),
			"make the change in smaller steps, or through the service's own API")
	}
	return operations
}

// diff appends the operations on the members of one object.
func (p *planner) diff(operations []Operation, n *schema.Node, live, target document.Value) []Operation {
	first := len(operations)
	for pair := range document.Zip(live, target) {
		same := document.Same(pair.Left, pair.Right)
		if same && !n.Holds(schema.WriteOnly) {
			continue
		}
		child := n.Member(pair.Key)
		if child.Is(schema.ReadOnly|schema.CreateOnly) || same && !child.Holds(schema.WriteOnly) {
			continue
		}
		p.enter(pair.Key)
		before := len(operations)
		operations = p.diffMember(operations, child, pair.Left, pair.Right)
		p.leave()
		if len(operations) > before && isMisread(pair.Key) && len(p.path) > 0 {
			return append(operations[:first], Operation{Path: slices.Clone(p.path), Value: target})
		}
	}
	return operations
}

func (p *planner) diffMember(operations []Operation, n *schema.Node, live, target document.Value) []Operation {
	switch {
	case n.Is(schema.WriteOnly):
		// To clear a write-only value is to leave it out.
		if !target.IsSet() || document.Same(live, target) && !returnedAnyway(n, live) {
			return operations
		}
	case live.Kind() == document.Object && target.Kind() == document.Object && !isDocument(n, target):
		return p.diff(operations, n, live, target)
	case document.Equal(live, target):
		return operations
	}
	return append(operations, Operation{Path: slices.Clone(p.path), Value: target})
}

// isMisread reports whether Cloud Control decodes a key wrongly when it stands in a path.
func isMisread(key string) bool {
	return key == "" || strings.Contains(key, "~1") || strings.ContainsFunc(key, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' })
}

func (p *planner) reason(op Operation, merged document.Value) string {
	n, before := p.Schema.At(op.Path), p.current.At(op.Path)
	parent, key := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	switch {
	case n.Is(schema.Directive):
		return "steers this update, and is declared"
	case n.Is(schema.WriteOnly) && p.changed(op.Path):
		return "changed; it is write-only, so it is sent whole"
	case n.Is(schema.WriteOnly):
		return "unchanged; it is write-only, so it is sent again to keep it"
	case n.Holds(schema.WriteOnly) && !p.changed(op.Path) && op.Value.Exists():
		return "unchanged; it holds write-only values, which are sent again to keep them"
	case !op.Value.Exists() && firstSet(rivals(p.Schema.At(parent), key), merged.At(parent)) != "" && !p.changed(op.Path):
		return "reads return it beside another spelling, and updates take only one"
	case document.Same(before, merged.At(op.Path)) || op.Value.IsContainer() && len(p.changes) < maxProblems && !p.changed(op.Path):
		return "repairs what reads return but updates refuse"
	case !op.Value.Exists():
		return "removed"
	case n.Rule(schema.KindReset) != nil && !p.declared.At(op.Path).IsSet():
		return "removed; leaving it out would change nothing, so the default is written"
	case !before.Exists():
		return "added"
	case op.Value.Kind() == document.Array:
		return "changed; a list is written whole, since reads do not keep its order"
	}
	return "changed"
}

// carrier returns an operation that changes nothing, for an update whose only change
// is to leave a write-only value out. An empty patch would never finish.
func (p *planner) carrier(target document.Value) []Operation {
	const special = schema.ReadOnly | schema.CreateOnly | schema.WriteOnly | schema.ConditionallyCreateOnly
	root := p.Schema.Root()
	for _, scalar := range []bool{true, false} {
		for _, member := range target.Members() {
			if member.Value.IsSet() && member.Value.IsScalar() == scalar && root.HasProperty(member.Key) && !root.Member(member.Key).Holds(special) {
				return []Operation{{Path: document.Path{member.Key}, Value: member.Value, Reason: "unchanged; an update that only drops a write-only value still needs one operation"}}
			}
		}
	}
	p.report(Error, codes.NothingToSend, nil, "the only change is to leave a write-only value out, and no patch can say that alone",
		"make it together with another change, or through the service's own API")
	return nil
}
