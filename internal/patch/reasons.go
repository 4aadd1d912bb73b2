package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// This file says why a value is left as it is.

func (d *decision) reportOutcome(p *compare.Place, path document.Path, result outcome) {
	switch result {
	case leave:
		if p.Reason == compare.OtherSpelling {
			d.findings.Add(finding.Info, codes.NotRemovable, path, "You declare this value under another name, and AWS returns it under both, so nothing is removed.", "")
		}
		if p.Reason == compare.Default && p.Desired.IsSet() && p.Node.Is(schema.CreateOnly) && d.tableAt(p) == &immutableTable {
			d.findings.Add(finding.Info, codes.Default, path, "The declared value is the default, which the resource has already, so no replacement is needed.", "")
		}
	case leaveUnproven:
		d.reportUnproven(p, path, p.Reason)
	case leaveImmutable:
		d.findings.Add(finding.Warning, codes.CreateOnlyDiffers, path,
			"AWS returns another value than the declared one. It cannot change after creation and is declared as before, so it is left as it is.", "")
	case leaveMoved:
		d.findings.Add(finding.Info, codes.ServiceManaged, path, "AWS has changed this value by itself, such as by scaling or an upgrade. You have not changed it, so it stays.", "")
	case sendOverMoved:
		d.findings.Add(finding.Warning, codes.ServiceManaged, path,
			"AWS changes this value by itself, such as by scaling. With no prior declaration, the declared value counts as your change.",
			"To leave it to AWS, take it out of the declaration or "+option.Prior+".")
	case send:
	}
	if p.OthersStatements > 0 && p.Node.Is(schema.Shared) {
		d.reportSharedItems(path, p.OthersStatements)
	}
}

// reportUnproven says that a difference may be only one of spelling. It is a warning if the user has just changed the value.
func (d *decision) reportUnproven(p *compare.Place, path document.Path, reason compare.Reason) {
	severity := finding.Info
	if p.Intent == compare.Edited || p.Intent == compare.Typed {
		severity = finding.Warning
	}
	doubt, fix := reason.Doubt()
	d.findings.Add(severity, codes.Unproven, path, doubt+" It is not known whether the two mean the same, so the value is left as it is.", fix)
}

func (d *decision) reportNotTheUsers(p *compare.Place, path document.Path) {
	isDeclaredOtherwise := p.Desired.IsScalar() && p.Desired.Text() != p.Current.Text()
	switch {
	case p.Node.Is(schema.ReadOnly) && isDeclaredOtherwise && p.Current.IsScalar() && d.Mode != OnlyChanges:
		d.findings.Add(finding.Info, codes.ReadOnlyIgnored, path, "This property is read-only, so the declared value is ignored.", "")
	case !p.Node.Is(schema.ReadOnly) && p.Current.IsSet() && d.isRemovedByName(p):
		d.forbidSystemTag(p.Parent.Path())
	case !p.Node.Is(schema.ReadOnly) && p.Intent != compare.Undeclared && p.Current.IsSet():
		d.findings.Add(finding.Info, codes.NotRemovable, path, "This tag belongs to AWS, since its key starts with aws:, so it stays.", "")
	}
}

// isRemovedByName reports whether an edit removes this entry or item, and not all of its map or list.
func (d *decision) isRemovedByName(p *compare.Place) bool {
	typed := d.declared.Typed.At(p.Parent.Path())
	return !typed.IsAll() && (p.Intent == compare.Typed || p.Intent == compare.Removed && typed.Child(compare.TakenItems) != nil)
}

func (d *decision) reportSharedItems(path document.Path, count int) {
	const fix = "To remove one, " + option.NameToUnset + ", or " + option.PriorWith + " that has it."
	// Without a prior, an item that the user has just taken out or changed looks like one of these.
	severity := finding.Warning
	if d.hasPrior() {
		severity = finding.Info
	}
	message := fmt.Sprintf("%d items are not declared. AWS or other resources can add items here, so they stay.", count)
	if count == 1 {
		message = "One item is not declared. AWS or other resources can add items here, so it stays."
	}
	if d.Mode != OnlyChanges {
		d.findings.Add(severity, codes.SharedItems, path, message, fix)
	}
}

// reportIdleOptions says, for a plan with no change, why the declared options are not sent.
func (d *decision) reportIdleOptions() {
	for _, path := range d.options {
		d.findings.Add(finding.Info, codes.NotSent, path, "This value is not a setting of the resource, so with no other change there is no update to send it in.", "")
	}
}

// reportKept gives one finding for each write-only value that keeps something undeclared.
func (d *decision) reportKept() {
	for kept := d.kept; len(kept) > 0; {
		root, node := document.Path{}, d.Schema.Root()
		for !node.Is(schema.WriteOnly) && len(root) < len(kept[0]) {
			root, node = kept[0][:len(root)+1], node.Child(kept[0][len(root)])
		}
		var names []string
		for ; len(kept) > 0 && root.Covers(kept[0]); kept = kept[1:] {
			if inside := kept[0][len(root):]; len(inside) > 0 {
				names = append(names, strings.Join(inside, "."))
			}
		}
		switch {
		case !d.changes.touch(root) && isKeptByService(node):
		case slices.ContainsFunc(d.changes, func(c Change) bool { return c.Implied && c.Path.Covers(root) }):
		case len(names) == 0:
			d.findings.Add(finding.Info, codes.Kept, root, "This value is not declared, so it stays as it is.", "")
		default:
			d.findings.Add(finding.Info, codes.Kept, root, "These parts are not declared, so they stay as they are: "+strings.Join(names, ", ")+".", "")
		}
	}
}
