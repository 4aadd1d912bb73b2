package drift

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
)

// comparison fills in one resource's differences and gaps.
type comparison struct {
	*Result
	client *live.Client
	model  dialect.Model
	prune  bool
	ignore []document.Path
	// account is the resource's, if that is known.
	account string
}

func (c *comparison) schema() *schema.Schema { return schema.Of(c.State.Schema) }

// compared returns the outermost write-only patterns that hold state, that the declaration speaks of, and that are not ignored.
func (c *comparison) compared() []document.Path {
	return slices.DeleteFunc(slices.Clone(c.schema().WriteOnly()), func(pattern document.Path) bool {
		n, mentioned := c.schema().At(pattern), c.prune || c.model.Values.Count(pattern) > 0
		return !mentioned || !n.Is(schema.OutermostWriteOnly) || n.Is(schema.Directive|schema.ReadOnly) || c.isIgnored(pattern)
	})
}

func (c *comparison) isIgnored(path document.Path) bool {
	return len(c.ignore) > 0 && patch.Ignored(c.schema(), c.ignore, c.model.Values, path)
}

// run asks the planner up to three questions:
//
//  1. What differs, given that the declaration was applied? The service's own spellings are then no drift.
//  2. What did that leave alone although it differs, such as an added map entry?
//  3. In values that read back exactly as written, what differs or is not declared?
func (c *comparison) run(ctx context.Context) error {
	c.noteUncompared()
	if !c.model.Values.Exists() {
		return nil
	}
	plan, err := c.plan(ctx, c.model.Values, false)
	if err != nil {
		return err
	}
	current, _ := document.Parse(plan.Before())
	strict := slices.DeleteFunc(c.compared(), func(pattern document.Path) bool { return !c.prune && !c.schema().At(pattern).Is(schema.Verbatim) })
	c.addUnnamed(strict)
	for _, finding := range plan.Findings {
		switch path := document.ParsePointer(finding.Path); {
		case finding.Code == codes.Unproven:
			c.gap(path, finding.Message)
		case finding.Code == codes.CreateOnlyDiffers && !c.mayBeRespelt(path, current):
			strict = append(strict, path)
		}
	}
	isStrict := func(path document.Path) bool { return document.AnyCovers(strict, path) }
	c.add(plan, func(path document.Path, _ ccpatch.Change) (Cause, bool) { return "", !isStrict(path) })
	if err := c.addLeftAlone(ctx, plan.Findings, current); err != nil || len(strict) == 0 {
		return err
	}
	pruned, err := c.plan(ctx, document.Value{}, true)
	if err != nil {
		return err
	}
	c.add(pruned, func(path document.Path, change ccpatch.Change) (Cause, bool) {
		if change.After == nil && !slices.ContainsFunc(plan.Changes, func(other ccpatch.Change) bool { return other.Path == change.Path }) {
			return Undeclared, isStrict(path)
		}
		return "", isStrict(path)
	})
	return nil
}

// causes holds the findings with which the planner says that it leaves a difference alone.
var causes = map[string]Cause{codes.UndeclaredEntry: Undeclared, codes.SharedItems: SharedList, codes.ServiceManaged: ServiceManaged}

// addLeftAlone adds the differences that an update would leave. The planner shows
// them as changes once it is told that the user had declared what the resource has now.
func (c *comparison) addLeftAlone(ctx context.Context, findings []ccpatch.Finding, current document.Value) error {
	prior, places := c.model.Values, map[string]Cause{}
	for _, finding := range findings {
		if cause := causes[finding.Code]; cause != "" {
			// A list's items may stand elsewhere in the read than in the declaration.
			pattern := document.ParsePointer(finding.Path).Pattern()
			prior, places[pattern.String()] = prior.With(pattern[0], current.Get(pattern[0])), cause
		}
	}
	if len(places) == 0 {
		return nil
	}
	plan, err := c.plan(ctx, prior, false)
	if err != nil {
		return err
	}
	c.add(plan, func(path document.Path, change ccpatch.Change) (Cause, bool) {
		for pattern := path.Pattern(); len(pattern) > 0; pattern = pattern[:len(pattern)-1] {
			cause := places[pattern.String()]
			// In a shared list, a member that is missing from a declared item is the service's default.
			isWholeItem := change.After == nil && len(path) <= len(pattern)+2 && isIndex(path[len(path)-1])
			if cause != "" {
				return cause, cause != SharedList || isWholeItem
			}
		}
		return "", false
	})
	return nil
}

func isIndex(segment string) bool {
	_, is := document.ParseIndex(segment)
	return is
}

// mayBeRespelt reports whether a create-only value may differ only as the service spells it, and notes that it may.
// The planner assumes so of any such value, since a replacement is costly. For drift, it must at least look alike.
func (c *comparison) mayBeRespelt(path document.Path, current document.Value) bool {
	declared, actual := c.model.Values.At(path).Text(), current.At(path).Text()
	if declared == "" || !strings.HasPrefix(strings.ToLower(actual), strings.ToLower(declared)) {
		return false
	}
	c.gap(path, "This value cannot be updated, and AWS returns it in another letter case or with more text at its end. The service may have done that itself.")
	return true
}

func (c *comparison) plan(ctx context.Context, prior document.Value, prune bool) (*ccpatch.Plan, error) {
	plan, err := c.client.Compare(ctx, c.State, ccpatch.Request{
		Prior: prior.JSON(), Desired: c.model.Values.JSON(), Prune: prune, Ignore: document.Pointers(c.ignore), Account: c.account,
	})
	if err != nil && len(c.model.Sensitive) > 0 {
		return nil, errors.New("the declaration does not fit the schema. It holds secrets, which may include its keys, so the place is not shown")
	}
	return plan, err
}

// add takes those of a plan's changes that keep accepts, and that are not there already.
func (c *comparison) add(plan *ccpatch.Plan, keep func(document.Path, ccpatch.Change) (Cause, bool)) {
	masked, known := plan.MaskedChanges(), map[string][]Difference{}
	for _, difference := range c.Differences {
		known[difference.Path] = append(known[difference.Path], difference)
	}
	for i, change := range plan.Changes {
		path := document.ParsePointer(change.Path)
		cause, kept := keep(path, change)
		isKnown := slices.ContainsFunc(known[change.Path], func(d Difference) bool { return bytes.Equal(d.Actual, change.Before) })
		// An implied change is one that an update would have to make, and no difference.
		isDifference := !change.Unreadable && !change.Implied && !document.AnyCovers(c.model.Unknown, path) && !c.isUnmatched(path)
		if !kept || !isDifference || isKnown {
			continue
		}
		shown := ccpatch.Change{Path: c.printable(path), Before: masked[i].After, After: masked[i].Before, Item: masked[i].Item}
		if c.isInSensitiveItem(path) {
			shown.Item = ""
		}
		if c.model.IsSensitive(path) {
			shown.Before, shown.After = hide(shown.Before), hide(shown.After)
		}
		c.Differences = append(c.Differences, Difference{Path: change.Path, Declared: change.After, Actual: change.Before, Cause: cause, Masked: shown})
	}
}

// isInSensitiveItem reports whether path is in a list item with a secret, which the item's name could be.
func (c *comparison) isInSensitiveItem(path document.Path) bool {
	depth := slices.IndexFunc(path, isIndex)
	return depth >= 0 && c.model.IsSensitive(path[:depth+1])
}

// isUnmatched reports whether the declaration has the value at path under a name that the schema lacks.
func (c *comparison) isUnmatched(path document.Path) bool {
	return slices.ContainsFunc(c.model.Unmatched, func(unmatched document.Path) bool {
		return slices.EqualFunc(unmatched, path, document.SameName)
	})
}

// addUnnamed adds the settings that the schema cannot express, and that the declaration therefore lacks.
func (c *comparison) addUnnamed(within []document.Path) {
	for _, pointer := range c.State.Hydration.Lossy {
		path := document.ParsePointer(pointer)
		// The owner of a managed resource is no setting of it.
		isOwner := c.State.Managed && path[len(path)-1] == "Operator"
		if !isOwner && document.AnyCovers(within, path) && !c.isUnmatched(path) && !c.isIgnored(path) {
			c.Differences = append(c.Differences, Difference{Path: pointer, Unnamed: true, Masked: ccpatch.Change{Path: pointer}})
		}
	}
}

func hide(value []byte) []byte {
	if value == nil {
		return nil
	}
	return document.NewString(ccpatch.Masked).JSON()
}

func (c *comparison) printable(path document.Path) string {
	return c.model.Printable(c.State.Schema, path).String()
}

func (c *comparison) gap(path document.Path, reason string) {
	gap := Gap{c.printable(path), reason}
	isRepeat := len(c.Gaps) > 0 && c.Gaps[len(c.Gaps)-1] == gap
	if !isRepeat && !c.isIgnored(path) {
		c.Gaps = append(c.Gaps, gap)
	}
}

// noteUncompared lists what the planner takes on trust.
func (c *comparison) noteUncompared() {
	for _, path := range c.model.Unknown {
		c.gap(path, "This value is encrypted or unknown in the file.")
	}
	for _, path := range c.model.Unmatched {
		c.gap(path, "The schema has no property of this name.")
	}
	root := c.schema().Root()
	for _, name := range root.Properties() {
		path := document.Path{name}
		isDeclared := c.model.Values.Has(path) || document.AnyCovers(c.model.Unknown, path)
		if root.Requires(name) && root.Member(name).Is(schema.WriteOnly) && !isDeclared {
			c.gap(path, "This value is write-only and is not declared, as happens after an import.")
		}
	}
	// A read that does not parse fails the plan.
	read, _ := document.Parse(c.State.Live)
	c.noteUnreadable(root, nil, c.model.Values, read)
}

func (c *comparison) noteUnreadable(n *schema.Node, path document.Path, declared, read document.Value) {
	// What a read shows for a secret may be a placeholder.
	returned := func() bool { return !n.Sensitive() && read.Has(path.Pattern()) && !read.At(path).IsEmpty() }
	isUnread := n.Is(schema.OutermostWriteOnly) && !document.AnyPointerCovers(c.State.Hydration.Known, path) && !returned()
	isHidden := n.Is(schema.WriteOnly) && document.AnyPointerCovers(c.State.Hydration.Hidden, path)
	switch {
	case n.Is(schema.Directive | schema.ReadOnly):
	case isUnread || isHidden:
		c.gap(path, "This value is write-only, and could not be read.")
	case n.Is(schema.Unread) && !read.Has(path.Pattern()):
		c.gap(path, "AWS does not return this value.")
	default:
		for i, member := range declared.Members() {
			c.noteUnreadable(n.Inside(declared, member.Key), append(path, declared.Segment(i)), member.Value, read)
		}
	}
}
