package ccpatch

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/repair"
)

// RepairRequest is the input of one repair.
type RepairRequest struct {
	// Live is the Properties that GetResource returned.
	Live json.RawMessage
	// Hydration is what was rebuilt of the write-only values. It is optional.
	Hydration Hydration
	// Patch is the PatchDocument that another tool made. It may use all six operations of RFC 6902.
	Patch string
	// Prior is the declaration that the tool compared with its new one to make the patch, in the schema's
	// names. It is optional. It shows which item each index means, which settings the user removed,
	// and which write-only values the patch only repeats.
	Prior json.RawMessage
	// PriorPredatesRefresh says that Prior is a stored state, and that the tool refreshed its readable
	// values before it made the patch, as awscc does. A prior from a saved plan is refreshed already.
	PriorPredatesRefresh bool
	// PriorSecrets lists the JSON Pointers that the tool marks as sensitive. No finding names a list item under one.
	PriorSecrets []string
	// IndexesDeclared says that the tool counts list items in its own declaration, and not in a read.
	// Without a Prior, an index into any list of several items is then refused.
	IndexesDeclared bool
	// ResendsWriteOnly says that the tool sends every write-only value that it has, changed or not, so that
	// an unreadable one that it leaves out is unset. Without this or a Prior, a repair that could lose one is blocked.
	ResendsWriteOnly bool
	// AllowLoss lists the paths at and under which values may be lost.
	AllowLoss []string
	// Account and Region are as in [Request].
	Account, Region string
}

// Repaired is the plan for what a patch means, with an account of the patch as it was given.
type Repaired struct {
	// Plan holds the patch that works. Tests in the given patch that AWS can repeat come first in it.
	Plan
	// Sound says that AWS would take the given patch as it is, and that it would do what it says and no more.
	Sound bool `json:"sound"`
	// UsedPrior says that the request had a Prior and that the patch fits it.
	UsedPrior bool `json:"usedPrior,omitempty"`
	// Verdicts has one entry for each operation given, in order.
	Verdicts []Verdict `json:"operations"`
	// Faults are what is wrong with the given patch as a whole. The plan's findings are about its own patch.
	Faults []Finding `json:"faults"`
}

// Outcome is what Cloud Control does with one operation.
type Outcome string

// The outcomes.
const (
	OutcomeAccepted Outcome = "accepted"
	OutcomeRefused  Outcome = "refused"
	// OutcomeUnconfirmed means that no documentation or public report says.
	OutcomeUnconfirmed Outcome = "unconfirmed"
)

// Verdict says what Cloud Control would do with one operation. It holds no value.
type Verdict struct {
	Op      string  `json:"op"`
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
	// Error is the error to expect from AWS, whose wording varies.
	Error  string `json:"error,omitempty"`
	Reason string `json:"reason,omitempty"`
}

// Repair turns another tool's patch into one that works.
//
// With a Prior that the patch fits, the patch applied to the Prior is the desired state, and the
// plan is that of [PlanUpdate] with OnlyChanges. If the patch cannot have been made from the
// Prior, a warning says so and the Prior is not used.
//
// Without a Prior, the patch is applied to the hydrated model. Whatever it changes is sent, even
// if it only spells a value differently. The plan is blocked where a test fails, and where the
// meaning cannot be told: inside a value that cannot be read, at an index that could mean
// another item, or where a write-only value is sent whole without settings that it has now.
//
// An error means that the request is malformed. docs/developers/repair.md has the details.
func Repair(s *Schema, request RepairRequest) (*Repaired, error) {
	parsed, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	result := repair.Make(parsed)
	repaired := &Repaired{
		Plan: *exportPlan(result.Plan), Sound: result.Sound(), UsedPrior: result.UsedPrior,
		Verdicts: make([]Verdict, len(result.Verdicts)), Faults: exportFindings(result.Faults),
	}
	for i, guard := range result.Guards {
		repaired.Patch = slices.Insert(repaired.Patch, i, Operation{Op: guard.Name, Path: guard.Path.String(), Value: guard.Value.JSON(), Reason: "the given patch tests it"})
	}
	for i, verdict := range result.Verdicts {
		repaired.Verdicts[i] = Verdict{Op: verdict.Op, Path: verdict.Path, Outcome: Outcome(verdict.Outcome), Error: verdict.Error, Reason: verdict.Reason}
	}
	return repaired, nil
}

// RepairNeeds is [Needs] for a repair: the write-only paths that are worth reading first.
func RepairNeeds(s *Schema, request RepairRequest) ([]string, error) {
	parsed, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	return document.Pointers(repair.Needs(parsed)), nil
}

func (r *RepairRequest) parse(s *Schema) (*repair.Request, error) {
	operations, err := repair.Parse([]byte(r.Patch))
	if err != nil {
		return nil, fmt.Errorf("patch: %w", err)
	}
	prior, _ := document.Parse(r.Prior) // A fault in it is reported below.
	request := Request{
		// What is derived from the read depends on what is declared.
		Desired: repair.Declared(prior, operations).JSON(),

		Live: r.Live, Hydration: r.Hydration, Prior: r.Prior, Partial: !r.ResendsWriteOnly, AllowLoss: r.AllowLoss, Account: r.Account, Region: r.Region,
	}
	models, err := request.parse(s)
	if err != nil {
		return nil, err
	}
	models.Desired = document.Value{}
	return &repair.Request{
		Request: models, Patch: operations,
		PriorPredatesRefresh: r.PriorPredatesRefresh, PriorSecrets: document.ParsePointers(r.PriorSecrets), IndexesDeclared: r.IndexesDeclared,
	}, nil
}
