package fleet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// selector is a selection that has been checked against its type's schema.
type selector struct {
	Selection
	client *Client
	schema *ccpatch.Schema
	filter *ccpatch.Filter
	rule   listingRule
	// parent and omitted are set by a listing.
	parent  parent
	omitted omissions
}

func (c *Client) newSelector(ctx context.Context, selection Selection) (*selector, error) {
	schema, err := c.live.Schemas.Schema(ctx, selection.Type, "")
	if err != nil {
		return nil, err
	}
	filter, err := ccpatch.NewFilter(schema, selection.Where...)
	return &selector{Selection: selection, client: c, schema: schema, filter: filter, rule: listingRuleFor(selection.Type)}, err
}

// Resource is a resource that a selection holds.
type Resource struct {
	Identifier string `json:"identifier"`
	// Name is set where the identifier is not the name, as for a launch template.
	Name string `json:"name,omitempty"`
	// Properties is what was read of the resource, without its write-only values. If no
	// condition called for a read, it is what ListResources gave, which may be the identifier alone.
	Properties json.RawMessage `json:"properties,omitempty"`
	// Values has, under the path of each condition, the real values that were found there. Masked has the same with its secrets masked.
	Values map[string][]json.RawMessage `json:"values,omitempty"`
	Masked map[string][]json.RawMessage `json:"-"`
}

func (s *selector) newResource(state *live.State, match ccpatch.Match) *Resource {
	resource := &Resource{Identifier: state.Identifier, Name: state.Name, Properties: state.Live}
	if len(s.Where) > 0 {
		resource.Values, resource.Masked = map[string][]json.RawMessage{}, map[string][]json.RawMessage{}
	}
	for i, condition := range s.Where {
		resource.Values[condition.Path] = append([]json.RawMessage{}, match.Values[i]...)
		resource.Masked[condition.Path] = match.Masked[i]
	}
	return resource
}

// Listing is the selected resources, and what the selection does not cover.
type Listing struct {
	// Resources are in the order of the identifiers if there are any, and otherwise sorted by name.
	Resources []Resource
	// LeftOut holds the sorted identifiers that Cloud Control listed and that were not tested. Findings say why.
	LeftOut  []string
	Findings []ccpatch.Finding
}

// ErrIncomplete is in the error for a listing that may lack a resource for which the conditions hold.
var ErrIncomplete = errors.New("the listing may be incomplete")

// Complete returns nil unless a finding is a warning. The error wraps [ErrIncomplete].
func (l *Listing) Complete() error {
	var errs []error
	for _, finding := range l.Findings {
		if finding.Severity == ccpatch.SeverityWarning {
			errs = append(errs, fmt.Errorf("%w: %s %s", ErrIncomplete, finding.Message, finding.Fix))
		}
	}
	return errors.Join(errs...)
}

// List returns the resources that [Client.Survey] finds. If there may be more, it returns them with an error that wraps [ErrIncomplete].
func (c *Client) List(ctx context.Context, selection Selection) ([]Resource, error) {
	listing, err := c.Survey(ctx, selection)
	if err != nil {
		return nil, err
	}
	return listing.Resources, listing.Complete()
}

// Survey finds the selected resources, and reads no more of each than the conditions need. For a launch template they are about
// the latest version. Unless identifiers are given, it leaves out and names the resources that AWS owns, that are in another
// region, or that are listed and then not found. Any other resource or value that cannot be read is an error.
func (c *Client) Survey(ctx context.Context, selection Selection) (*Listing, error) {
	ctx = c.paced(ctx)
	s, err := c.newSelector(ctx, selection)
	if err != nil {
		return nil, err
	}
	find := s.listAnyType
	if s.inBulk() {
		find = s.listTemplates
	}
	found, err := find(ctx)
	if err != nil {
		return nil, err
	}
	listing := &Listing{Resources: []Resource{}}
	for _, resource := range found {
		if resource != nil {
			listing.Resources = append(listing.Resources, *resource)
		}
	}
	listing.LeftOut, listing.Findings = s.leftOut()
	return listing, nil
}

func (s *selector) listTemplates(ctx context.Context) ([]*Resource, error) {
	inventory, err := s.inventory(ctx)
	if err != nil {
		return nil, err
	}
	states := inventory.States()
	found := make([]*Resource, len(states))
	keep := func(index int, state *live.State) error {
		match, err := s.match(state)
		if match.Holds {
			found[index] = s.newResource(state, match)
		}
		return err
	}
	for index, state := range states {
		err := keep(index, state)
		if errors.Is(err, ccpatch.ErrUnreadable) {
			return found, inventory.EachLatest(ctx, keep)
		}
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *selector) match(state *live.State) (ccpatch.Match, error) {
	properties := state.Live
	if s.parent.model.Exists() {
		read, err := document.Parse(properties)
		if err != nil {
			return ccpatch.Match{}, fmt.Errorf("%s: %w", state.Label(), err)
		}
		properties = s.withParent(read).JSON()
	}
	match, err := s.filter.Match(properties, state.Hydration)
	if err != nil {
		err = fmt.Errorf("%s: %w", state.Label(), err)
	}
	return match, err
}

func (s *selector) listAnyType(ctx context.Context) ([]*Resource, error) {
	candidates, err := s.candidates(ctx)
	if err != nil {
		return nil, err
	}
	found := make([]*Resource, len(candidates))
	// Only a read tells which region a resource is in.
	needsRead := len(s.Where) > 0 || len(s.Identifiers) > 0 || s.rule.otherRegion != ""
	return found, s.client.forEach(ctx, len(candidates), func(ctx context.Context, i int) error {
		if !needsRead {
			found[i] = &Resource{Identifier: candidates[i].Identifier, Properties: candidates[i].Properties}
			return nil
		}
		state, match, err := s.readAndMatch(ctx, candidates[i].Resource)
		if match.Holds {
			found[i] = s.newResource(state, match)
		}
		return err
	})
}

// candidates returns the resources that may be selected: those with the identifiers, or all that the listing does not rule out.
func (s *selector) candidates(ctx context.Context) ([]live.Listed, error) {
	var candidates []live.Listed
	resource, seen := live.Resource{Type: s.Type, RoleArn: s.RoleArn}, map[string]bool{}
	for _, identifier := range s.Identifiers {
		resource.Identifier = identifier
		if !seen[identifier] {
			candidates, seen[identifier] = append(candidates, live.Listed{Resource: resource}), true
		}
	}
	if len(candidates) > 0 {
		return candidates, nil
	}
	var err error
	if s.parent, err = s.findParent(); err != nil {
		return nil, err
	}
	listed, err := s.client.live.List(ctx, resource, s.parent.model.JSON())
	slices.SortFunc(listed, func(a, b live.Listed) int { return strings.Compare(a.Identifier, b.Identifier) })
	for _, one := range slices.DeleteFunc(listed, s.listingRulesOut()) {
		if s.rule.showsAWSOwns(one.Identifier, one.Properties) {
			s.omitted.add(one.Identifier, ownedByAWS)
		} else {
			candidates = append(candidates, one)
		}
	}
	return candidates, err
}

// listingRulesOut returns a test that saves a read: whether a condition fails on a plain value that the listing has.
func (s *selector) listingRulesOut() func(live.Listed) bool {
	filters := map[string]*ccpatch.Filter{}
	for _, condition := range s.Where {
		if path := literalPath(condition); len(path) == 1 && !s.parent.required.Has(path) && !slices.Equal(path, s.parent.ruled) {
			filters[path[0]], _ = ccpatch.NewFilter(s.schema, condition) // The whole filter has passed.
		}
	}
	return func(listed live.Listed) bool {
		properties, _ := document.Parse(listed.Properties) // What cannot be parsed rules nothing out.
		for name, filter := range filters {
			if !properties.Get(name).IsScalar() {
				continue
			}
			if match, err := filter.Match(listed.Properties, ccpatch.Hydration{}); err == nil && !match.Holds {
				return true
			}
		}
		return false
	}
}

// readAndMatch reads a resource, and hydrates it only if the readable values leave the answer open.
// A listed resource that the read shows to be outside the selection does not match, and is recorded for leftOut.
func (s *selector) readAndMatch(ctx context.Context, resource live.Resource) (*live.State, ccpatch.Match, error) {
	state, err := s.client.live.Read(ctx, resource)
	if why := s.reasonToOmit(state, err); why != kept {
		s.omitted.add(resource.Identifier, why)
		return nil, ccpatch.Match{}, nil
	}
	if err != nil {
		return nil, ccpatch.Match{}, err
	}
	match, err := s.match(state)
	if !errors.Is(err, ccpatch.ErrUnreadable) {
		return state, match, err
	}
	if err := s.client.live.Hydrate(ctx, state, s.filter.Needs()); err != nil {
		return nil, ccpatch.Match{}, fmt.Errorf("%s: %w", state.Label(), err)
	}
	match, err = s.match(state)
	return state, match, err
}
