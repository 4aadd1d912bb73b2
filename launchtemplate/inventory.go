package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// Inventory is the account's templates and groups, read in bulk for one run on many templates.
// Package fleet is built on it. It is safe for concurrent use.
type Inventory struct {
	client  *Client
	schema  *ccpatch.Schema
	roleArn string
	// templates are sorted by name, and byID has their indexes.
	templates []ec2.Template
	byID      map[string]int
	groups    *groupListing
}

// Inventory lists the templates. The groups are listed when they are first needed.
// The role, which may be empty, is for Cloud Control, as in live.Resource.
func (c *Client) Inventory(ctx context.Context, schema *ccpatch.Schema, roleArn string) (*Inventory, error) {
	templates, err := c.templates().List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the launch templates: %w", err)
	}
	slices.SortFunc(templates, func(a, b ec2.Template) int { return strings.Compare(a.Name, b.Name) })
	templates = slices.CompactFunc(templates, func(a, b ec2.Template) bool { return a.ID == b.ID })
	inventory := &Inventory{client: c, schema: schema, roleArn: roleArn, groups: &groupListing{}}
	inventory.hold(templates)
	return inventory, nil
}

func (i *Inventory) hold(templates []ec2.Template) {
	i.templates, i.byID = templates, make(map[string]int, len(templates))
	for index, template := range templates {
		i.byID[template.ID] = index
	}
}

// Narrow keeps only the templates with these ids or names, in this order. It is an error if one does not exist.
// It must not be called beside any other method.
func (i *Inventory) Narrow(ctx context.Context, idsOrNames []string) error {
	byName := make(map[string]int, len(i.templates))
	for index, template := range i.templates {
		byName[template.Name] = index
	}
	var kept []ec2.Template
	var missing []error
	seen := map[string]bool{}
	for _, name := range idsOrNames {
		index, found := i.byID[name]
		if !found {
			index, found = byName[name]
		}
		var template ec2.Template
		var err error
		if found {
			template = i.templates[index]
		} else {
			// A listing can trail the making of a template.
			template, err = i.client.Describe(ctx, name)
		}
		switch {
		case errors.Is(err, live.ErrNoResource):
			missing = append(missing, err)
		case err != nil:
			return err
		case !seen[template.ID]:
			kept, seen[template.ID] = append(kept, template), true
		}
	}
	i.hold(kept)
	return errors.Join(missing...)
}

// Len returns the number of templates.
func (i *Inventory) Len() int { return len(i.templates) }

// States returns each template with its own tags, and without a version's data.
func (i *Inventory) States() []*live.State {
	states := make([]*live.State, len(i.templates))
	for index, template := range i.templates {
		states[index] = newState(i.resource(), template, template.Hydration())
		states[index].Schema = i.schema
	}
	return states
}

func (i *Inventory) resource() live.Resource {
	return live.Resource{Type: TemplateType, RoleArn: i.roleArn}
}

// EachLatest calls visit, one call at a time, with each template and the data of its latest version. The index
// is the template's in [Inventory.States]. It keeps no data, so memory does not grow with the account's user data.
func (i *Inventory) EachLatest(ctx context.Context, visit func(index int, state *live.State) error) error {
	visited := make([]bool, len(i.templates))
	err := i.eachAliased(ctx, Latest, func(index int, version ec2.Version) error {
		if version.Number != i.templates[index].Latest || visited[index] {
			return nil
		}
		visited[index] = true
		state, err := stateAt(i.resource(), i.schema, i.templates[index], version)
		if err != nil {
			return err
		}
		return visit(index, state)
	})
	// A template that changed between the two listings is read again by itself.
	for index := 0; err == nil && index < len(visited); index++ {
		if visited[index] {
			continue
		}
		resource := i.resource()
		resource.Identifier = i.templates[index].ID
		var state *live.State
		state, err = i.client.live.Get(ctx, resource)
		switch {
		case errors.Is(err, live.ErrNoResource):
			err = nil
		case err == nil:
			err = visit(index, state)
		}
	}
	return err
}

// eachAliased calls visit with the version that an alias names in each template of the inventory that EC2 lists.
func (i *Inventory) eachAliased(ctx context.Context, alias string, visit func(index int, version ec2.Version) error) error {
	if len(i.templates) == 0 {
		return nil
	}
	return i.client.templates().EachAliased(ctx, i.schema, alias, func(templateID string, version ec2.Version) error {
		index, isHeld := i.byID[templateID]
		if !isHeld {
			return nil
		}
		return visit(index, version)
	})
}

// ListGroups lists the groups now, so that a caller can have that done while it reads the versions.
// Any error comes again from the methods that need the groups.
func (i *Inventory) ListGroups(ctx context.Context) {
	_, _ = i.groups.using(ctx, i.client, ec2.Template{})
}

// Planners returns, for each template, the client that plans its rollout. Each group that the
// options name goes to the templates that it uses, and it is an error if it uses none of them.
func (i *Inventory) Planners(ctx context.Context, states []*live.State, options Options) ([]*live.Client, error) {
	named, err := i.shareNamedGroups(ctx, states, options.Groups)
	if err != nil {
		return nil, err
	}
	planners := make([]*live.Client, len(states))
	for index := range states {
		own := options
		own.Groups = named[index]
		if len(options.Groups) > 0 && len(own.Groups) == 0 && !options.Follow {
			// Naming groups limits the refresh to them.
			own.Refresh, own.RefreshPreferences = false, nil
		}
		client := *i.client.live
		client.Handle(TemplateType, &templateHandler{client: i.client, options: own, groups: i.groups})
		planners[index] = &client
	}
	return planners, nil
}

// shareNamedGroups returns, for each template, those of the named groups and node groups that use it.
func (i *Inventory) shareNamedGroups(ctx context.Context, states []*live.State, names []string) ([][]string, error) {
	shares := make([][]string, len(states))
	// Node groups are searched only for the names that no Auto Scaling group has.
	for _, using := range []func(context.Context, *Client, ec2.Template) ([]Reference, error){i.groups.using, i.groups.nodeGroupsUsing} {
		placed := map[string]bool{}
		for index := 0; len(names) > 0 && index < len(states); index++ {
			references, err := using(ctx, i.client, templateOf(states[index]))
			if err != nil {
				return nil, fmt.Errorf("looking for the group %s: %w", names[0], err)
			}
			for _, name := range names {
				if slices.ContainsFunc(references, func(r Reference) bool { return isCalled(r.Kind, r.Name, name) }) {
					shares[index], placed[name] = append(shares[index], name), true
				}
			}
		}
		names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return placed[name] })
	}
	if len(names) > 0 && len(states) > 0 {
		return nil, fmt.Errorf("no group or node group named %s uses any of the selected launch templates", strings.Join(names, " or "))
	}
	return shares, nil
}

// isCalled reports whether a name that the user gave means a group. A node group may be named without its cluster.
func isCalled(kind Kind, fullName, given string) bool {
	isShortName := kind == KindNodeGroup && strings.HasSuffix(fullName, "/"+given)
	return fullName == given || isShortName
}

// IsOwned reports whether an AWS service made the template for its own use, as EKS does for each managed node group.
func IsOwned(state *live.State) bool {
	return state.Managed || templateOf(state).Tags["eks:nodegroup-name"] != ""
}
