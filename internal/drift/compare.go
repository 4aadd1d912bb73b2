package drift

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/compare"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/internal/selector"
)

// survey reads one resource's differences and gaps from its comparison with a declaration that was applied.
type survey struct {
	*Result
	model dialect.Model
	prune bool
	// ignore holds those of the ignored paths that the type has, as they were typed and resolved.
	ignore        []string
	ignoredPlaces []selector.Resolved
	root          *compare.Place
	// changes are those found so far, and causes has the cause of each.
	changes []patch.Change
	causes  []Cause
}

func (s *survey) schema() *schema.Schema { return schema.Of(s.State.Schema) }

// compared returns the stateful write-only patterns that the declaration speaks of, and that are not ignored.
func (s *survey) compared() []document.Path {
	return slices.DeleteFunc(s.schema().Stateful(), func(pattern document.Path) bool {
		isMentioned := s.prune || s.model.Values.Count(pattern) > 0
		return !isMentioned || s.isIgnored(pattern)
	})
}

// isIgnored is for the paths that the comparison does not hold.
func (s *survey) isIgnored(path document.Path) bool {
	return slices.ContainsFunc(s.ignoredPlaces, func(ignored selector.Resolved) bool { return !ignored.IsNarrow && ignored.Pattern.Covers(path) }) ||
		selector.Set(s.schema(), s.ignoredPlaces, s.model.Values).At(path).IsAll()
}

func (s *survey) run(ctx context.Context, account string) error {
	s.noteUncompared()
	if !s.model.Values.Exists() {
		return nil
	}
	declared := s.model.Values.JSON()
	plan, err := s.Client.Compare(ctx, s.State, ccpatch.Request{Prior: declared, Desired: declared, Ignore: s.ignore, Account: account})
	switch {
	case plan == nil && len(s.model.Sensitive) > 0:
		return errors.New("the declaration does not fit the schema. It holds secrets, which may include its keys, so the place is not shown")
	case plan == nil:
		return err
	}
	s.root = patch.Of(plan).Comparison
	s.addUnnamed()
	s.visit(s.root, "")
	s.addDifferences()
	return err
}

// visit adds what differs at and under a place. Cause is that of the place above it.
func (s *survey) visit(p *compare.Place, cause Cause) {
	if p.Node.Rule(schema.KindMoves) != nil && p.Current.IsSet() {
		cause = ServiceManaged
	}
	switch {
	case p.Owner == compare.Others && p.Item != nil && p.Parent.Node.Is(schema.Shared):
		s.add(p, SharedList)
	case p.Owner != compare.User || p.Node.Is(schema.Directive):
	case p.Intent == compare.Undeclared && p.Item == nil:
		if s.isUndeclaredDrift(p) {
			s.add(p, Undeclared)
		}
	case p.IsUnreadable() && !p.Desired.IsSet():
	case p.Reason == compare.ByParts:
		s.visitParts(p, cause)
	case p.Verdict == compare.Unproven:
		doubt, _ := p.Reason.Doubt()
		s.gap(p.Path(), doubt)
	case p.Verdict == compare.Different && mayBeRespelt(p):
		s.gap(p.Path(), "This value cannot be updated, and AWS returns it in another letter case or with more text at its end. The service may have done that itself.")
	case p.Verdict == compare.Different:
		s.add(p, cause)
	}
}

func (s *survey) visitParts(p *compare.Place, cause Cause) {
	switch {
	case p.Order == compare.Different, p.Desired.Kind() == document.Array && !p.Current.IsSet():
		s.add(p, cause)
		return
	case p.Order == compare.Unproven:
		doubt, _ := compare.Reordered.Doubt()
		s.gap(p.Path(), doubt)
	}
	for part := range p.All() {
		s.visit(part, cause)
	}
}

// isUndeclaredDrift reports whether a member that is not declared counts as a difference, although most may be the service's defaults.
func (s *survey) isUndeclaredDrift(p *compare.Place) bool {
	n := p.Node
	if !n.Is(schema.WriteOnly) {
		return p.IsStray()
	}
	if p.IsUnreadable() || n.Is(schema.CreateOnly) || n.ReadsAsUnset(p.Current) {
		return false
	}
	if n.Is(schema.OutermostWriteOnly) {
		return s.prune && !n.Is(schema.KeptIfOmitted)
	}
	return s.prune || n.Is(schema.Verbatim)
}

// mayBeRespelt reports whether a create-only value may differ only as the service spells it.
// A plan assumes so of any such value, since a replacement is costly. For drift, it must at least look alike.
func mayBeRespelt(p *compare.Place) bool {
	declared, actual := strings.ToLower(p.Desired.Text()), strings.ToLower(p.Current.Text())
	return p.Node.Is(schema.CreateOnly) && declared != "" && strings.HasPrefix(actual, declared)
}

// add notes that a place differs, unless the file does not say what is declared there.
func (s *survey) add(p *compare.Place, cause Cause) {
	whole := patch.Change{Path: p.Path(), From: p.CurrentPath(), Before: p.Current}
	if p.Desired.IsSet() {
		whole.After = p.Node.Written(p.Desired)
	}
	if document.AnyCovers(s.model.Unknown, whole.Path) || s.isUnmatched(whole.Path) {
		return
	}
	changes := []patch.Change{whole}
	if !s.model.IsSensitive(whole.Path) {
		changes = patch.InDetail(s.schema(), changes)
	}
	for _, change := range changes {
		s.changes, s.causes = append(s.changes, change), append(s.causes, cause)
	}
}

// addDifferences masks the changes together, since a secret that one of them hides may stand in another under a harmless name.
func (s *survey) addDifferences() {
	for i, masked := range patch.MaskChanges(s.schema(), s.root.Current, s.root.Desired, s.changes, s.model.Sensitive...) {
		change := s.changes[i]
		shown := ccpatch.Change{Path: s.printable(change.Path), Before: masked.After.JSON(), After: masked.Before.JSON(), Item: masked.Item}
		if s.isInSensitiveItem(change.Path) {
			shown.Item = ""
		}
		s.Differences = append(s.Differences, Difference{
			Path: change.Path.String(), Declared: change.After.JSON(), Actual: change.Before.JSON(), Cause: s.causes[i], Masked: shown, actual: change.Before,
		})
	}
}

// isInSensitiveItem reports whether path is in a list item with a secret, which the item's name could be.
func (s *survey) isInSensitiveItem(path document.Path) bool {
	depth := slices.Index(path.Pattern(), document.Wildcard)
	return depth >= 0 && s.model.IsSensitive(path[:depth+1])
}

// isUnmatched reports whether the declaration has the value at path under a name that the schema lacks.
func (s *survey) isUnmatched(path document.Path) bool {
	return slices.ContainsFunc(s.model.Unmatched, func(unmatched document.Path) bool {
		return slices.EqualFunc(unmatched, path, document.SameName)
	})
}

// addUnnamed adds the settings that the schema cannot express, and that the declaration therefore lacks.
func (s *survey) addUnnamed() {
	for _, pointer := range s.State.Hydration.Lossy {
		path := document.ParsePointer(pointer)
		// The owner of a managed resource is no setting of it.
		isOwner := s.State.Managed && path[len(path)-1] == "Operator"
		counts := document.AnyCovers(s.compared(), path) && (s.prune || s.schema().At(path).Is(schema.Verbatim))
		if counts && !isOwner && !s.isUnmatched(path) && !s.isIgnored(path) {
			s.Differences = append(s.Differences, Difference{Path: pointer, Unnamed: true, Masked: ccpatch.Change{Path: pointer}})
		}
	}
}

func (s *survey) printable(path document.Path) string {
	return s.model.Printable(s.State.Schema, path).String()
}

func (s *survey) gap(path document.Path, reason string) {
	gap := Gap{s.printable(path), reason}
	if isRepeat := len(s.Gaps) > 0 && s.Gaps[len(s.Gaps)-1] == gap; !isRepeat {
		s.Gaps = append(s.Gaps, gap)
	}
}

// noteUncompared lists what the file does not say.
func (s *survey) noteUncompared() {
	note := func(path document.Path, reason string) {
		if !s.isIgnored(path) {
			s.gap(path, reason)
		}
	}
	for _, path := range s.model.Unknown {
		note(path, "This value is encrypted or unknown in the file.")
	}
	for _, path := range s.model.Unmatched {
		note(path, "The schema has no property of this name.")
	}
	root := s.schema().Root()
	for _, name := range root.Properties() {
		path := document.Path{name}
		isDeclared := s.model.Values.Has(path) || document.AnyCovers(s.model.Unknown, path)
		if root.Requires(name) && root.Member(name).Is(schema.WriteOnly) && !isDeclared {
			note(path, "This value is write-only and is not declared, as happens after an import.")
		}
	}
}
