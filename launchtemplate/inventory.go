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

// Inventory is the account's templates, read in bulk for one run on many templates.
// Package fleet is built on it. It is safe for concurrent use.
type Inventory struct {
	client  *Client
	schema  *ccpatch.Schema
	roleArn string
	// templates are sorted by name, and byID has their indexes.
	templates []ec2.Template
	byID      map[string]int
}

// Inventory lists the templates. The role, which may be empty, is for Cloud Control, as in live.Resource.
func (c *Client) Inventory(ctx context.Context, schema *ccpatch.Schema, roleArn string) (*Inventory, error) {
	templates, err := c.templates().List(ctx)
	if err != nil {
		return nil, fmt.Errorf("listing the launch templates: %w", err)
	}
	slices.SortFunc(templates, func(a, b ec2.Template) int { return strings.Compare(a.Name, b.Name) })
	templates = slices.CompactFunc(templates, func(a, b ec2.Template) bool { return a.ID == b.ID })
	inventory := &Inventory{client: c, schema: schema, roleArn: roleArn}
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
