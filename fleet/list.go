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
	"github.com/ccpatch/ccpatch/internal/schema"
	paths "github.com/ccpatch/ccpatch/internal/selector"
	"github.com/ccpatch/ccpatch/live"
)

// selector is a selection that has been checked against its type's schema.
type selector struct {
	Selection
	client *Client
	schema *ccpatch.Schema
	filter *ccpatch.Filter
	// requiredParent holds the properties without which the type cannot be listed. It is set by a listing.
	requiredParent document.Value
}

func (c *Client) newSelector(ctx context.Context, selection Selection) (*selector, error) {
	schema, err := c.live.Schemas.Schema(ctx, selection.Type, "")
	if err != nil {
		return nil, err
	}
	filter, err := ccpatch.NewFilter(schema, selection.Where...)
	return &selector{Selection: selection, client: c, schema: schema, filter: filter}, err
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

// List returns the selected resources: in the order of the identifiers if there are any, and otherwise
// by name. It reads no more of each than the conditions need. For a launch template they are about the
// latest version. A resource that cannot be read, or whose value cannot be, is an error and is never left out.
func (c *Client) List(ctx context.Context, selection Selection) ([]Resource, error) {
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
	resources := []Resource{}
	for _, resource := range found {
		if resource != nil {
			resources = append(resources, *resource)
		}
	}
	return resources, nil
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
	if s.requiredParent.Exists() {
		// The listing has settled these, and a read may lack them or give an ARN for a name.
		read, _ := document.Parse(properties)
		properties = document.Overlay(read, s.requiredParent).JSON()
	}
	match, err := s.filter.Match(properties, state.Hydration)
	if err != nil {
		err = fmt.Errorf("%s: %w", nameOf(state), err)
	}
	return match, err
}

func (s *selector) listAnyType(ctx context.Context) ([]*Resource, error) {
	candidates, err := s.candidates(ctx)
	if err != nil {
		return nil, err
	}
	found := make([]*Resource, len(candidates))
	return found, s.client.forEach(ctx, len(candidates), func(ctx context.Context, i int) error {
		if len(s.Where) == 0 && len(s.Identifiers) == 0 {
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
	parent, err := s.parent()
	if err != nil {
		return nil, err
	}
	candidates, err = s.client.live.List(ctx, resource, parent)
	slices.SortFunc(candidates, func(a, b live.Listed) int { return strings.Compare(a.Identifier, b.Identifier) })
	return slices.DeleteFunc(candidates, s.listingRulesOut()), err
}

// listingRulesOut returns a test that saves a read: whether a condition fails on a plain value that the listing has.
func (s *selector) listingRulesOut() func(live.Listed) bool {
	filters := map[string]*ccpatch.Filter{}
	for _, condition := range s.Where {
		name, isProperty := topLevelName(condition)
		if isProperty && !s.requiredParent.Get(name).Exists() {
			filters[name], _ = ccpatch.NewFilter(s.schema, condition) // The whole filter has passed.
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

func topLevelName(condition ccpatch.Condition) (string, bool) {
	path, err := paths.Parse(condition.Path)
	if err != nil || len(path.Literal()) != 1 {
		return "", false
	}
	return path.Literal()[0], true
}

// parent returns the properties that the type's list handler takes, from the conditions that give one exact value.
func (s *selector) parent() (json.RawMessage, error) {
	compiled := schema.Of(s.schema)
	handlers := compiled.Source().Get("handlers")
	if handlers.Len() > 0 && !handlers.Get("list").Exists() {
		return nil, fmt.Errorf("%s cannot be listed, because Cloud Control has no list handler for it; name the resources by their identifiers", s.Type)
	}
	takes := handlers.Get("list").Get("handlerSchema")
	var parent document.Value
	for _, condition := range s.Where {
		name, isProperty := topLevelName(condition)
		isExact := !condition.Negated && !strings.ContainsAny(condition.Pattern, "*?")
		if isProperty && isExact && takes.Get("properties").Get(name).Exists() {
			parent = parent.With(name, compiled.Root().Member(name).Coerce(document.NewString(condition.Pattern)))
		}
	}
	for _, name := range takes.Get("required").Texts() {
		if !parent.Get(name).Exists() {
			return nil, fmt.Errorf("%s can be listed only for one %s at a time; add the condition %[2]s=VALUE, with no * or ?", s.Type, name)
		}
		s.requiredParent = s.requiredParent.With(name, parent.Get(name))
	}
	return parent.JSON(), nil
}

// readAndMatch reads a resource, and hydrates it only if the readable values leave the answer open.
// A listed resource that has been deleted since does not match.
func (s *selector) readAndMatch(ctx context.Context, resource live.Resource) (*live.State, ccpatch.Match, error) {
	state, err := s.client.live.Read(ctx, resource)
	if errors.Is(err, live.ErrNoResource) && len(s.Identifiers) == 0 {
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
		return nil, ccpatch.Match{}, fmt.Errorf("%s: %w", nameOf(state), err)
	}
	match, err = s.match(state)
	return state, match, err
}
