package drift

import (
	"errors"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/dialect"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

// comparison fills in one resource's differences and gaps.
type comparison struct {
	*Result
	model dialect.Model
	prune bool
}

func (c *comparison) schema() *schema.Schema { return schema.Of(c.State.Schema) }

// compared returns the outermost write-only patterns that hold state, and that the declaration speaks of.
func (c *comparison) compared() []document.Path {
	return slices.DeleteFunc(slices.Clone(c.schema().WriteOnly()), func(pattern document.Path) bool {
		n, mentioned := c.schema().At(pattern), c.prune || c.model.Values.Count(pattern) > 0
		return !mentioned || !n.Is(schema.OutermostWriteOnly) || n.Is(schema.Directive|schema.ReadOnly)
	})
}

// run plans as if the declaration had been applied, so that the service's own spellings are no drift.
// Where those cannot be the cause, it asks again with no prior, and with undeclared members counting.
func (c *comparison) run() error {
	c.noteUncompared()
	if !c.model.Values.Exists() {
		return nil
	}
	desired := c.model.Values.JSON()
	request := ccpatch.Request{Live: c.State.Live, Hydration: c.State.Hydration, Prior: desired, Desired: desired}
	plan, err := c.plan(request)
	if err != nil {
		return err
	}
	strict := slices.DeleteFunc(c.compared(), func(pattern document.Path) bool { return !c.prune && !c.schema().At(pattern).Is(schema.Verbatim) })
	c.addUnnamed(strict)
	for _, finding := range plan.Findings {
		if path := document.ParsePointer(finding.Path); finding.Code == codes.CreateOnlyDiffers && !c.mayBeRespelt(path, plan) {
			strict = append(strict, path)
		}
	}
	c.add(plan, func(path document.Path) bool { return !document.AnyCovers(strict, path) })
	if len(strict) == 0 {
		return nil
	}
	request.Prior, request.Prune = nil, true
	if plan, err = c.plan(request); err == nil {
		c.add(plan, func(path document.Path) bool { return document.AnyCovers(strict, path) })
	}
	return err
}

// mayBeRespelt reports whether a create-only value may differ only as the service spells it. The planner
// assumes so of any such value, since a replacement is costly; for drift, only a like value will do.
func (c *comparison) mayBeRespelt(path document.Path, plan *ccpatch.Plan) bool {
	current, _ := document.Parse(plan.Before())
	declared, actual := c.model.Values.At(path).Text(), current.At(path).Text()
	if declared == "" || !strings.HasPrefix(strings.ToLower(actual), strings.ToLower(declared)) {
		return false
	}
	if !strings.EqualFold(actual, declared) {
		c.gap(path, "This value cannot be updated, and AWS returns it with more text at its end. The service may have added that.")
	}
	return true
}

func (c *comparison) plan(request ccpatch.Request) (*ccpatch.Plan, error) {
	plan, err := ccpatch.PlanUpdate(c.State.Schema, request)
	if err != nil && len(c.model.Sensitive) > 0 {
		return nil, errors.New("the declaration does not fit the schema; it holds secrets, which keys may be too, so the place is not shown")
	}
	return plan, err
}

// add takes those of a plan's changes that keep accepts.
func (c *comparison) add(plan *ccpatch.Plan, keep func(document.Path) bool) {
	masked := plan.MaskedChanges()
	for i, change := range plan.Changes {
		path := document.ParsePointer(change.Path)
		if change.Unreadable || !keep(path) || document.AnyCovers(c.model.Unknown, path) || c.isUnmatched(path) {
			continue
		}
		shown := ccpatch.Change{Path: c.printable(path), Before: masked[i].After, After: masked[i].Before}
		if c.model.IsSensitive(path) {
			shown.Before, shown.After = hide(shown.Before), hide(shown.After)
		}
		c.Differences = append(c.Differences, Difference{Path: change.Path, Declared: change.After, Actual: change.Before, Masked: shown})
	}
}

// isUnmatched reports whether the declaration has the value at path under a name that the schema lacks.
func (c *comparison) isUnmatched(path document.Path) bool {
	return slices.ContainsFunc(c.model.Unmatched, func(unmatched document.Path) bool {
		return slices.EqualFunc(unmatched, path, dialect.SameName)
	})
}

// addUnnamed adds the settings that the schema cannot express, and that the declaration therefore lacks.
func (c *comparison) addUnnamed(within []document.Path) {
	for _, pointer := range c.State.Hydration.Lossy {
		path := document.ParsePointer(pointer)
		// The owner of a managed resource is no setting of it.
		isOwner := c.State.Managed && path[len(path)-1] == "Operator"
		if !isOwner && document.AnyCovers(within, path) && !c.isUnmatched(path) {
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
	if len(c.Gaps) == 0 || c.Gaps[len(c.Gaps)-1] != gap {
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
		if path := (document.Path{name}); root.Requires(name) && root.Member(name).Is(schema.WriteOnly) && !c.model.Values.Has(path) && !document.AnyCovers(c.model.Unknown, path) {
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
	switch hydration := &c.State.Hydration; {
	case n.Is(schema.Directive | schema.ReadOnly):
	case n.Is(schema.OutermostWriteOnly) && !document.AnyPointerCovers(hydration.Known, path) && !returned(), n.Is(schema.WriteOnly) && document.AnyPointerCovers(hydration.Hidden, path):
		c.gap(path, "This value is write-only, and could not be read.")
	case n.Is(schema.Unread) && !read.Has(path.Pattern()):
		c.gap(path, "AWS does not return this value.")
	default:
		for i, member := range declared.Members() {
			c.noteUnreadable(n.Inside(declared, member.Key), append(path, declared.Segment(i)), member.Value, read)
		}
	}
}
