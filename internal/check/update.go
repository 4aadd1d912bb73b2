package check

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/terraform"
)

const fixWithExec = "apply with `cc-patch exec -- terraform apply`, which repairs the patch"

// checkUpdate reports what Cloud Control or the service will refuse.
func (r *resource) checkUpdate() {
	if r.schema == nil || r.Action == terraform.NoOp || !r.after.Values.Exists() {
		return
	}
	if r.isGeneric() && r.Action == terraform.Update {
		r.checkPatch()
	}
	request := r.updateRequest()
	if r.Action != terraform.Update {
		// A new resource is planned as an update of one that has only what no update can set.
		start := holding(r.root(), r.after.Values, schema.CreateOnly)
		request = ccpatch.Request{Live: r.root().Without(start, schema.WriteOnly).JSON(), Desired: r.after.Values.JSON()}
	}
	plan, err := ccpatch.PlanUpdate(r.schema, request)
	if err != nil {
		r.cannotPlan(err)
		return
	}
	for _, finding := range plan.Findings {
		if path := document.ParsePointer(finding.Path); finding.Severity == ccpatch.SeverityError && !slices.ContainsFunc(r.open, path.Overlaps) {
			r.reportRefusal(finding, path)
		}
	}
}

func (r *resource) reportRefusal(finding ccpatch.Finding, path document.Path) {
	switch isUpdate := r.Action == terraform.Update; {
	case finding.Code == codes.Forbidden:
		r.report(finding.Severity, codes.Forbidden, path, finding.Message, "change the value")
	case finding.Code == codes.Invalid && len(r.after.Unmatched) == 0,
		isUpdate && finding.Code == codes.CreateOnly && r.isAWSCC(),
		isUpdate && slices.Contains([]string{codes.RequiredWriteOnly, codes.RequiredCreateOnly, codes.PatchTooLarge}, finding.Code):
		r.report(finding.Severity, codes.PatchFails, path, finding.Message, finding.Fix)
	}
}

func (r *resource) cannotPlan(err error) {
	message := "the declaration could not be planned"
	if len(r.after.Sensitive)+len(r.before.Sensitive) == 0 {
		message += ": " + err.Error()
	}
	r.notChecked(nil, message, "correct the declaration, or give newer schemas with --schemas")
}

// read returns what GetResource returns, as far as the plan tells.
func (r *resource) read() document.Value {
	if r.properties.Kind() == document.Object {
		return r.properties
	}
	return document.Overlay(document.NewObject(), r.root().Without(r.before.Values, schema.WriteOnly))
}

// updateRequest asks the planner for the change from before to after, with each unknown value as it was.
func (r *resource) updateRequest() ccpatch.Request {
	desired := r.after.Values
	for _, path := range r.open {
		// An index may by now be another item's.
		if slices.Equal(path, path.Pattern()) {
			desired = desired.WithAt(path, r.before.Values.At(path))
		}
	}
	return ccpatch.Request{Live: r.read().JSON(), Prior: r.before.Values.JSON(), Desired: desired.JSON()}
}

// checkPatch tries the patch that aws_cloudcontrolapi_resource will send.
func (r *resource) checkPatch() {
	if !r.before.Values.Exists() || r.Before.Get("desired_state").Text() == r.After.Get("desired_state").Text() {
		return
	}
	repaired, err := ccpatch.Repair(r.schema, ccpatch.RepairRequest{
		Live:      r.read().JSON(),
		Hydration: ccpatch.Hydration{Values: holding(r.root(), r.before.Values, schema.WriteOnly).JSON(), Known: r.schema.WriteOnly()},
		Patch:     plainDiff(nil, nil, r.before.Values, r.after.Values).Document(),
	})
	if err != nil {
		r.cannotPlan(err)
		return
	}
	refused := false
	for _, verdict := range repaired.Verdicts {
		r.reportVerdict(verdict)
		refused = refused || verdict.Outcome == ccpatch.OutcomeRefused
	}
	// The faults of the patch as a whole show only once its operations are taken.
	for _, fault := range repaired.Faults {
		if code := fault.Code; !refused {
			if code == codes.Invalid {
				code = codes.PatchFails
			}
			r.report(fault.Severity, code, document.ParsePointer(fault.Path), fault.Message, fixWithExec)
		}
	}
}

func (r *resource) reportVerdict(verdict ccpatch.Verdict) {
	path := document.ParsePointer(verdict.Path)
	if len(r.printable(path)) < len(path) {
		verdict.Error, verdict.Reason = "", "its path is sensitive"
	}
	message := "is patched with " + strconv.Quote(verdict.Op)
	switch verdict.Outcome {
	case ccpatch.OutcomeRefused:
		fix := fixWithExec
		if r.node(path).Is(schema.CreateOnly | schema.ReadOnly) {
			fix = "undo the change, or replace the resource with -replace"
		}
		r.report(ccpatch.SeverityError, codes.PatchFails, path, message+", which AWS refuses ("+cmp.Or(verdict.Error, "ValidationException")+"): "+verdict.Reason, fix)
	case ccpatch.OutcomeUnconfirmed:
		r.report(ccpatch.SeverityWarning, codes.PatchFails, path, message+", which AWS may refuse or ignore: "+verdict.Reason, fixWithExec)
	case ccpatch.OutcomeAccepted:
	}
}

// plainDiff appends the patch that the aws provider makes from two desired states, with no schema and no read.
// Lists of one length are compared item by item; otherwise it removes the items that go, and adds the new ones.
func plainDiff(patch ccpatch.Patch, path document.Path, before, after document.Value) ccpatch.Patch {
	operation := func(op string, path document.Path, value document.Value) {
		patch = append(patch, ccpatch.Operation{Op: op, Path: path.String(), Value: value.JSON()})
	}
	switch {
	case !before.Exists():
		operation("add", path, after)
	case !after.Exists():
		operation("remove", path, after)
	case before.Kind() == document.Object && after.Kind() == document.Object:
		for pair := range document.Zip(before, after) {
			patch = plainDiff(patch, path.Child(pair.Key), pair.Left, pair.Right)
		}
	case before.Kind() != document.Array || after.Kind() != document.Array:
		if !document.Equal(before, after) {
			operation("replace", path, after)
		}
	case before.Len() == after.Len():
		for i, item := range before.Items() {
			patch = plainDiff(patch, path.Child(before.Segment(i)), item, after.Index(i))
		}
	default:
		for _, i := range slices.Backward(itemsNotIn(before, after)) {
			operation("remove", path.Child(before.Segment(i)), document.Value{})
		}
		for _, i := range itemsNotIn(after, before) {
			operation("add", path.Child(after.Segment(i)), after.Index(i))
		}
	}
	return patch
}

// itemsNotIn returns the indexes of the items that other has none of, or fewer.
func itemsNotIn(list, other document.Value) (indexes []int) {
	held := map[string]int{}
	for _, item := range other.Items() {
		held[string(item.JSON())]++
	}
	for i, item := range list.Items() {
		text := string(item.JSON())
		if held[text]--; held[text] < 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}
