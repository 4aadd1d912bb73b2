package patch

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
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

// operations returns the patch that turns live into the sent model.
func (u *update) operations() []Operation {
	operations := diff(nil, u.Schema.Root(), make(document.Path, 0, 8), u.Live, u.sent)
	for i := range operations {
		operations[i].Reason = u.reason(operations[i])
	}
	if len(operations) == 0 {
		operations = u.harmlessOperation()
	}
	var scratch [512]byte
	length := 1
	for i := range operations {
		op := &operations[i]
		op.JSON = op.Value.JSON()
		length += utf8.RuneCount(AppendOperation(scratch[:0], op.Name(), op.Path.String(), op.JSON)) + 1
	}
	if length > MaxPatchLength {
		u.findings.Add(finding.Error, codes.PatchTooLarge, nil, fmt.Sprintf("The patch has %d characters, and Cloud Control accepts at most %d.", length, MaxPatchLength),
			"Make the change in smaller steps, or through the service's own API.")
	}
	return operations
}

// diff appends the operations on the members of one object.
func diff(operations []Operation, n *schema.Node, path document.Path, live, target document.Value) []Operation {
	first := len(operations)
	for pair := range document.Zip(live, target) {
		same := document.Same(pair.Left, pair.Right)
		if same && !n.Holds(schema.WriteOnly) {
			continue
		}
		child := n.Member(pair.Key)
		needsNothing := same && !child.Holds(schema.WriteOnly)
		if needsNothing || child.Is(schema.ReadOnly|schema.CreateOnly) {
			continue
		}
		before := len(operations)
		operations = diffMember(operations, child, append(path, pair.Key), pair.Left, pair.Right)
		if len(operations) > before && len(path) > 0 && cannotAimInside(n, live, pair.Key) {
			return append(operations[:first], Operation{Path: slices.Clone(path), Value: target})
		}
	}
	return operations
}

// cannotAimInside reports whether an operation on a member of a live object could miss, so that the object must be written whole.
// A caller may give as live a document with write-only values. Cloud Control's own then lacks an object that holds nothing else.
func cannotAimInside(n *schema.Node, live document.Value, key string) bool {
	holdsOnlyWriteOnly := live.Len() > 0 && n.Without(live, schema.WriteOnly).Len() == 0
	return holdsOnlyWriteOnly || isMisread(key)
}

func diffMember(operations []Operation, n *schema.Node, path document.Path, live, target document.Value) []Operation {
	switch {
	case n.Is(schema.WriteOnly):
		// To clear a write-only value is to leave it out. One that live has is still sent, since Cloud Control's own read may lack it.
		isLivesPlaceholder := document.Same(live, target) && compare.IsPlaceholder(live)
		if !target.IsSet() || isLivesPlaceholder {
			return operations
		}
	case live.Kind() == document.Object && target.Kind() == document.Object && !n.IsDocument(target):
		return diff(operations, n, path, live, target)
	case document.Equal(live, target) && !n.Contains(target, schema.WriteOnly):
		return operations
	}
	return append(operations, Operation{Path: slices.Clone(path), Value: target})
}

// isMisread reports whether Cloud Control decodes a key wrongly when it stands in a path.
func isMisread(key string) bool {
	return key == "" || strings.Contains(key, "~1") || strings.ContainsFunc(key, func(r rune) bool { return r == '"' || r == '\\' || r < ' ' })
}

// manyChanges is the number of changes past which an operation's reason is not sought among them.
const manyChanges = 50

// reason says, for people, why an operation is in the patch.
func (u *update) reason(op Operation) string {
	n, before := u.Schema.At(op.Path), u.root.Current.At(op.Path)
	parent, key := op.Path[:len(op.Path)-1], op.Path[len(op.Path)-1]
	// Looking through very many changes for each operation would take quadratic time, and a reason is only a hint.
	isUnchanged := len(u.changes) < manyChanges && !u.changes.touch(op.Path)
	isRemoval := !op.Value.Exists()
	kept := u.target.At(parent).FirstSet(u.Schema.At(parent).DisplacedBy(key))
	switch {
	case n.Is(schema.Directive) && !n.Is(schema.SentIfChanged):
		return "This option steers the update."
	case n.Is(schema.WriteOnly) && !isUnchanged:
		return "It changes, and a write-only value is always sent whole."
	case n.Is(schema.SentIfChanged):
		return "It does not change, but AWS needs it beside what does."
	case n.Holds(schema.WriteOnly) && isUnchanged && !isRemoval:
		return "It does not change, but an update could lose a write-only value that it leaves out."
	case isRemoval && isUnchanged && kept != "":
		return fmt.Sprintf("Cloud Control returns both this and %s, but an update accepts only one of them.", kept)
	case isUnchanged:
		return "Cloud Control returns this in a form that an update does not accept."
	case isRemoval && slices.ContainsFunc(u.changes[:min(len(u.changes), manyChanges)], func(c Change) bool { return c.Implied && slices.Equal(c.Path, op.Path) }):
		return "AWS does not accept it beside the other changes."
	case isRemoval:
		return "It is removed."
	case n.Is(schema.Resets) && !u.root.Desired.At(op.Path).IsSet():
		return "AWS would ignore its removal, so the default is written."
	case !before.Exists():
		return "It is added."
	case op.Value.Kind() == document.Array:
		return "It changes. A list is written whole, because its order can differ between reads."
	}
	return "It changes."
}

// harmlessOperation returns an operation that changes nothing, for an update whose only
// change is to leave a write-only value out. An empty patch would never finish.
func (u *update) harmlessOperation() []Operation {
	const special = schema.ReadOnly | schema.CreateOnly | schema.WriteOnly | schema.ConditionallyCreateOnly
	const reason = "It does not change, but an update that only drops a write-only value still needs one operation."
	root := u.Schema.Root()
	for _, scalar := range []bool{true, false} {
		for _, member := range u.sent.Members() {
			isOrdinary := root.HasProperty(member.Key) && !root.Member(member.Key).Holds(special)
			if isOrdinary && member.Value.IsSet() && member.Value.IsScalar() == scalar {
				return []Operation{{Path: document.Path{member.Key}, Value: member.Value, Reason: reason}}
			}
		}
	}
	u.findings.Add(finding.Error, codes.NothingToSend, nil, "The only change is to leave a write-only value out, and a patch cannot say that alone.",
		"Make it together with another change, or through the service's own API.")
	return nil
}
