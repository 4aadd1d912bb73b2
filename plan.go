package ccpatch

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
)

// Action is what a plan calls for.
type Action string

// The actions.
const (
	// ActionNone means that the resource is as declared. Make no call.
	ActionNone Action = "none"
	// ActionUpdate means that the resource can be brought to what is declared in place.
	ActionUpdate Action = "update"
	// ActionReplace means that a create-only value changed; [Plan.ReplacePaths] says which.
	ActionReplace Action = "replace"
	// ActionBlocked means that an update would fail or do harm; the findings say why.
	ActionBlocked Action = "blocked"
)

// Plan is the answer to a [Request]. Nothing in cc-patch changes a plan once it is made.
//
// Its fields and its JSON carry real values, secrets included. Printing or logging it shows none.
// Outside the patch, the JSON holds only values that change. The plan's methods answer from its
// details, which are the whole resource and are not in the JSON.
type Plan struct {
	Action Action `json:"action"`
	// Patch is empty unless the action is an update.
	Patch Patch `json:"patch"`
	// Changes are the differences between the resource and what it will be.
	Changes  []Change  `json:"changes"`
	Findings []Finding `json:"findings"`
	// Recomputed lists the read-only values that the update will change, such as a launch template's
	// /LatestVersionNumber. A provider marks them as unknown at plan time.
	Recomputed []string `json:"recomputed,omitempty"`
	// Unproven lists the declared values that could not be shown to be the same as, or different from, the resource's.
	Unproven []Unproven `json:"unproven,omitempty"`

	details
}

// Patch is a JSON Patch (RFC 6902) against the live document.
type Patch []Operation

// Operation is one step of a patch.
type Operation struct {
	// Op is "add", "remove" or "test".
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
	// Reason says, for people, why the operation is there. It is not in the JSON, which goes to AWS.
	Reason string `json:"-"`
}

// Change is one value that differs. Before is missing for a value that is added
// or was not readable, and After for one that is removed.
type Change struct {
	// Path is a JSON Pointer. A removed item has the index that it had; any other, the one that it gets.
	// It goes on into a JSON document, even one that is held in a string, unless the document is a secret.
	Path   string          `json:"path"`
	Before json.RawMessage `json:"before,omitempty"`
	After  json.RawMessage `json:"after,omitempty"`
	// Unreadable says that the old value is write-only and could not be had, so it may be the same.
	Unreadable bool `json:"unreadable,omitempty"`
	// Implied says that the value is removed only because of another change, which makes it illegal or rewrites its item. AWS may fill it in again.
	Implied bool `json:"implied,omitempty"`
	// Item is, for people, the key or name of the list item that the change is inside. Only [Plan.MaskedChanges] sets it.
	Item string `json:"item,omitempty"`
}

// Unproven is a declared value that may or may not name what the resource has, such as a KMS
// alias where the resource has a key's ARN. [Hydration.Aliases] settles it.
type Unproven struct {
	// Path is a JSON Pointer.
	Path string `json:"path"`
	// Declared and Live are the two spellings. Neither is ever a secret.
	Declared string `json:"declared"`
	Live     string `json:"live"`
}

// PlanUpdate works out how to bring a resource to what the request declares.
//
// The target is desired laid over live and hydrated. A value goes only if prior had it and
// desired does not, or it is set to null, unset or pruned, or another change makes it illegal.
// Values are compared by meaning. A write-only value is sent according to what the type's
// handler does with it, and nothing create-only or read-only is touched. docs/developers/planner.md has the details.
//
// An error means that the request is malformed. An update that cannot be made
// is not an error but a plan, whose action and findings say so.
func PlanUpdate(s *Schema, request Request) (*Plan, error) {
	parsed, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	result, err := patch.Make(parsed)
	if err != nil {
		return nil, err
	}
	plan := exportPlan(result)
	if request.OmitDetails {
		plan.details = details{}
	}
	return plan, nil
}

func exportPlan(result *patch.Plan) *Plan {
	plan := &Plan{
		Action: Action(result.Action), Patch: make(Patch, len(result.Operations)),
		Changes: exportChanges(patch.InDetail(result.Schema, result.Changes)), Findings: exportFindings(result.Findings),
		Recomputed: document.Pointers(result.Recomputed),
	}
	patch.Attach(plan, result)
	for i, op := range result.Operations {
		plan.Patch[i] = Operation{Op: op.Name(), Path: op.Path.String(), Value: op.JSON, Reason: op.Reason}
	}
	for _, place := range result.Unproven() {
		plan.Unproven = append(plan.Unproven, Unproven{Path: place.Path().String(), Declared: place.Desired.Text(), Live: place.Current.Text()})
	}
	return plan
}

func exportChanges(changes []patch.Change) []Change {
	exported := make([]Change, len(changes))
	for i, c := range changes {
		exported[i] = Change{Path: c.Path.String(), Before: c.Before.JSON(), After: c.After.JSON(), Unreadable: c.Unreadable, Implied: c.Implied, Item: c.Item}
	}
	return exported
}

// Stopped reports whether the plan cannot be applied: it is blocked, or needs a replacement.
func (p *Plan) Stopped() bool { return p.Action == ActionBlocked || p.Action == ActionReplace }

// ReplacePaths returns the create-only paths that force a replacement.
func (p *Plan) ReplacePaths() []string {
	var paths []string
	for _, finding := range p.Findings {
		if finding.Code == codes.CreateOnly && p.Action == ActionReplace {
			paths = append(paths, finding.Path)
		}
	}
	return paths
}

// Document returns the patch as UpdateResource takes it in PatchDocument.
func (p Patch) Document() string {
	text := []byte("[")
	for i, op := range p {
		if i > 0 {
			text = append(text, ',')
		}
		text = patch.AppendOperation(text, op.Op, op.Path, op.Value)
	}
	return string(append(text, ']'))
}

// String returns the operation without its value.
func (o Operation) String() string { return o.Op + " " + o.Path }

// String returns the change without its values.
func (c Change) String() string { return c.Path }

// String sums the plan up without any value.
func (p Plan) String() string {
	lines := []string{fmt.Sprintf("%s %v", p.Action, p.Patch)}
	for _, finding := range p.Findings {
		lines = append(lines, finding.String())
	}
	return strings.Join(lines, "\n")
}

// GoString keeps values out of the %#v format.
func (p Plan) GoString() string { return p.String() }

// LogValue keeps values out of structured logs.
func (p Plan) LogValue() slog.Value { return slog.StringValue(p.String()) }
