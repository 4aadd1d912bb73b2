package render

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
)

// Plan writes a plan under a title, with its secrets masked.
func (p *Printer) Plan(title string, plan *ccpatch.Plan) {
	p.PlanChanges(title, plan)
	p.PlanFindings(plan)
}

// PlanChanges writes the first part of a plan: its action, its changes and, with Verbose, its patch.
func (p *Printer) PlanChanges(title string, plan *ccpatch.Plan) {
	verdicts := map[ccpatch.Action]string{
		ccpatch.ActionNone: "no change", ccpatch.ActionUpdate: "update in place",
		ccpatch.ActionReplace: "needs a replacement", ccpatch.ActionBlocked: "blocked",
	}
	p.Line(Bold, "%s: %s", title, verdicts[plan.Action])
	if len(plan.Changes) > 0 {
		p.Line(Plain, "")
		p.Changes(p.Pick(plan.Changes, plan.MaskedChanges()))
	}
	if p.Verbose && len(plan.Patch) > 0 {
		p.Heading("Patch")
		p.Patch(plan.Patch)
	}
}

// PlanFindings writes the last part of a plan. If nothing changes, the notes say why, so all are shown.
func (p *Printer) PlanFindings(plan *ccpatch.Plan) {
	findings := plan.Findings
	if plan.Action != ccpatch.ActionNone {
		findings = p.Shown(findings)
	}
	if len(findings) > 0 {
		p.Heading("Findings")
		p.Findings(findings)
	}
}

// Heading starts a section.
func (p *Printer) Heading(text string) {
	p.Line(Plain, "")
	p.Line(Bold, "%s:", text)
}

// Pick returns the masked changes or, with ShowSecrets, the same with their real values.
func (p *Printer) Pick(unmasked, masked []ccpatch.Change) []ccpatch.Change {
	if !p.ShowSecrets {
		return masked
	}
	picked := slices.Clone(unmasked)
	for i := range picked {
		picked[i].Item = masked[i].Item
	}
	return picked
}

// Changes writes the before and after of each change, which the caller has masked.
func (p *Printer) Changes(changes []ccpatch.Change) { p.IndentedChanges("  ", changes) }

// IndentedChanges is Changes with another indent.
func (p *Printer) IndentedChanges(indent string, changes []ccpatch.Change) {
	for _, change := range withReplacements(changes) {
		if change.Item == "" {
			p.Line(Plain, "%s%s", indent, Dotted(change.Path))
		} else {
			p.Line(Plain, "%s%s (%s)", indent, Dotted(change.Path), change.Item)
		}
		if change.Unreadable {
			p.Line(Faint, "%s  ? (write-only, and cannot be read)", indent)
		}
		if change.Before != nil {
			p.Lines(Red, indent+"  - ", readable(change.Before))
		}
		switch {
		case change.Implied:
			p.Line(Faint, "%s  (not declared, and left out because of the other changes; AWS may then fill it in)", indent)
		case string(change.After) == "null":
			p.Line(Green, "%s  + (not known yet)", indent)
		case change.After != nil:
			p.Lines(Green, indent+"  + ", readable(change.After))
		}
	}
}

// withReplacements makes one change of the removal of a list item and the addition of another at its index.
func withReplacements(changes []ccpatch.Change) []ccpatch.Change {
	joined, halves := make([]ccpatch.Change, 0, len(changes)), map[string]int{}
	for _, change := range changes {
		isHalf := (change.Before == nil) != (change.After == nil) && !change.Implied && !change.Unreadable
		i, hasOther := halves[change.Path]
		switch {
		case !isHalf:
		case hasOther && joined[i].Before == nil && change.Before != nil:
			joined[i].Before = change.Before
			continue
		case hasOther && joined[i].After == nil && change.After != nil:
			joined[i].After = change.After
			continue
		default:
			halves[change.Path] = len(joined)
		}
		joined = append(joined, change)
	}
	return joined
}

// Patch writes each operation with its reason, and without its value.
func (p *Printer) Patch(patch ccpatch.Patch) {
	for _, op := range patch {
		p.Line(Plain, "  %s: %s", op, op.Reason)
	}
}

// Dotted returns a JSON Pointer in the form that --set takes.
func Dotted(pointer string) string {
	var dotted strings.Builder
	for i, segment := range document.ParsePointer(pointer) {
		switch {
		case segment == "" || strings.ContainsAny(segment, ".[]\"'`= ") || Escape(segment) != segment:
			dotted.WriteString("[" + strconv.Quote(segment) + "]")
		case i > 0:
			dotted.WriteString("." + segment)
		default:
			dotted.WriteString(segment)
		}
	}
	return dotted.String()
}

// readable returns JSON on one line if it is short, and otherwise indented.
func readable(value json.RawMessage) string {
	const oneLine = 72
	text := string(value)
	if len(value) > oneLine {
		text = Indented(value)
	}
	return strings.ReplaceAll(text, strconv.Quote(ccpatch.Masked), ccpatch.Masked)
}

// Indented returns valid JSON with one member a line.
func Indented(value json.RawMessage) string {
	var indented bytes.Buffer
	_ = json.Indent(&indented, value, "", "  ")
	return indented.String()
}
