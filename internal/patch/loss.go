package patch

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/finding"
	"github.com/ccpatch/ccpatch/internal/option"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// checkLoss blocks an update that would drop a value unasked.
func (u *update) checkLoss() {
	for _, path := range u.Lossy {
		u.block(codes.Lossy, path, "The service has this setting, but the schema or the SDK has no place for it, so an update would drop it.",
			"Make the change through the service's own API.")
	}
	for _, path := range u.declared.PartlySet {
		// Whoever sets a part means to keep the rest, so the fix does not offer its loss.
		u.blockWithFix(codes.WouldLose, path, "This value is write-only and cannot be read, so setting a part of it would drop the rest.", option.DeclareWhole+".")
	}
	const unreadable = "This value is write-only and cannot be read, and an update without it "
	const declareOrUnset = option.Declare + ", " + option.Unset + " if the resource has none, or " + option.Prior + "."
	var unsent []string
	for _, pattern := range append(u.Unread(u.root.Current), u.Hidden...) {
		n := u.Schema.At(pattern)
		rule := n.Sending()
		if u.checkFailedRead(pattern) || u.survivesOmission(n, pattern) || !u.omits(pattern) {
			continue
		}
		isShownUnset := u.speaksFor(pattern)
		switch {
		case rule.Required:
			u.block(codes.WouldLose, pattern, unreadable+cmp.Or(rule.Omitting, "does harm")+".", option.Declare+".")
		case u.declaresUnset(pattern):
		case n.Is(schema.HarmfulToOmit) && !isShownUnset:
			u.block(codes.WouldLose, pattern, unreadable+rule.Omitting+".", declareOrUnset)
		case !isShownUnset:
			u.block(codes.WouldLose, pattern, unreadable+"may reset it.", declareOrUnset)
		case u.isMaskedInLive(pattern) && !u.Prior.Has(pattern):
			u.findings.Add(finding.Warning, codes.NotSent, pattern, "AWS shows that this write-only value is set, but it is not declared, so the update may reset it.", option.Declare+".")
		default:
			unsent = append(unsent, strings.Join(pattern, "."))
		}
	}
	if len(unsent) > 0 {
		u.findings.Add(finding.Info, codes.NotSent, nil, "These write-only values cannot be read and are not declared, so they are taken to be unset: "+strings.Join(unsent, ", ")+".", "")
	}
}

// checkFailedRead blocks an update that could lose a value whose read failed, and reports whether that settles
// the matter. Only prior can stand in for the read: an imported resource may hold much that nobody declared.
func (u *update) checkFailedRead(pattern document.Path) bool {
	n := u.Schema.At(pattern)
	if !document.AnyCovers(u.Failed, pattern) || u.declaresUnset(pattern) {
		return false
	}
	if n.Is(schema.Expendable) || u.Prior.Has(pattern) {
		return n.Is(schema.Expendable)
	}
	const fix = "Allow the read, or " + option.PriorWith + " that has this value."
	switch {
	case slices.ContainsFunc(u.declared.PartlySet, pattern.Overlaps):
	case u.omits(pattern) && !u.survivesOmission(n, pattern):
		u.block(codes.WouldLose, pattern, "Reading this write-only value failed, and it is not declared, so the update may reset it.", fix)
	case holdsObject(u.sent, pattern):
		u.block(codes.WouldLose, pattern, "Reading this write-only value failed, so the update would drop any part of it that is not declared.", fix)
	}
	return true
}

func holdsObject(model document.Value, pattern document.Path) bool {
	for _, value := range model.Select(pattern) {
		if value.Kind() == document.Object {
			return true
		}
	}
	return false
}

// survivesOmission reports whether an update can leave out the unreadable value at pattern.
// A part of a value that the service keeps survives only as long as the rest is left out too.
func (u *update) survivesOmission(n *schema.Node, pattern document.Path) bool {
	if n.Is(schema.KeptIfOmitted) && !n.Is(schema.OutermostWriteOnly) {
		return !slices.ContainsFunc(u.Known, func(known document.Path) bool { return known.Covers(pattern) && u.changes.write(known) })
	}
	if n.Sending().Evidence == schema.Guessed {
		// A guess chooses between two risks for a value that is at hand. It is no ground for passing over one that is not.
		return slices.ContainsFunc(u.withheld, pattern.Covers)
	}
	return n.Is(schema.CreateOnly | schema.KeptIfOmitted)
}

// omits reports whether an object of the sent model lacks the member that pattern names, with nothing in its stead.
func (u *update) omits(pattern document.Path) bool {
	parents, key := pattern[:len(pattern)-1], pattern[len(pattern)-1]
	others, found := u.Schema.At(parents).DisplacedBy(key), false
	for _, parent := range u.sent.Select(parents) {
		found = true
		if !u.isSupplied(pattern, parent.Child(key)) && parent.FirstSet(others) == "" {
			return true
		}
	}
	// A parent that the read shows and the target lacks was removed on purpose.
	return !found && !u.root.Current.Has(parents)
}

// isSupplied reports whether an outgoing write-only value is a real one, and no placeholder from the read.
func (u *update) isSupplied(pattern document.Path, value document.Value) bool {
	isFromRead := compare.IsPlaceholder(value) && !u.root.Desired.Has(pattern) && !u.WasRead(pattern)
	return value.IsSet() && !isFromRead
}

// isMaskedInLive reports whether the read shows that a value is set, without showing the value.
func (u *update) isMaskedInLive(pattern document.Path) bool {
	for _, value := range u.Live.Select(pattern) {
		if compare.IsPlaceholder(value) && !value.IsEmpty() {
			return true
		}
	}
	return false
}

func (u *update) declaresUnset(pattern document.Path) bool {
	for _, value := range u.root.Desired.Select(pattern) {
		if value.Kind() == document.Null {
			return true
		}
	}
	return false
}

// speaksFor reports whether leaving an unreadable value undeclared means that it is unset. Only a prior
// shows that a declaration is whole: without one, a file's silence says no more than an edit's.
func (u *update) speaksFor(pattern document.Path) bool {
	if !u.hasPrior() && u.Mode != Repairing {
		return false
	}
	if !u.Desired.Exists() {
		return !u.Partial && !u.Prior.Has(pattern)
	}
	for _, known := range u.Known {
		// The rest of a partly readable value is about to be sent, so it takes a declaration of that value.
		if known.Covers(pattern) && !u.Desired.Has(known) {
			return false
		}
	}
	return !u.Partial
}

// block reports a loss as an error, or as a warning where the user allowed it.
func (d *decision) block(code string, path document.Path, message, fix string) {
	d.blockWithFix(code, path, message, fix+" To go ahead anyway, "+option.AllowLoss+".")
}

// blockWithFix is block with no more than the given fix.
func (d *decision) blockWithFix(code string, path document.Path, message, fix string) {
	// The update cannot be sent without a required value, whatever loss is allowed.
	isRequired := func(f finding.Finding) bool {
		return f.Code == codes.RequiredWriteOnly && f.Severity == finding.Error && path.Overlaps(document.ParsePointer(f.Path))
	}
	switch i := slices.IndexFunc(d.findings, isRequired); {
	case i >= 0 && len(document.ParsePointer(d.findings[i].Path)) == len(path):
		// That error says all there is to do about this value.
	case d.allowsLoss(path):
		d.findings.Add(finding.Warning, code, path, message+" You have allowed the loss.", "")
	case i >= 0:
		d.findings.Add(finding.Error, code, path, message, option.Declare+".")
	default:
		d.findings.Add(finding.Error, code, path, message, fix)
	}
}

// allowsLoss reports whether the user accepts a loss at every place that a pattern stands for.
func (d *decision) allowsLoss(pattern document.Path) bool {
	items, inside := pattern.CutAfterItems()
	for item := range d.root.Current.Select(items) {
		if !document.AnyCovers(d.AllowLoss, item.Child(inside...)) {
			return false
		}
	}
	return document.AnyCovers(d.AllowLoss, pattern)
}
