package launchtemplate

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/live"
)

// ErrNotSelected is the error of a [Planner]'s plan for a template that turns out to be no part of the run.
var ErrNotSelected = errors.New("no version that is in use meets the conditions")

// Planner plans one change for the templates that conditions select. It lists the groups, and checks
// an image, once for all of them. Package fleet is built on it. It is safe for concurrent use.
type Planner struct {
	client  *Client
	request *ccpatch.Request
	options Options
	where   *conditions
	shared  *sharedReads
}

// NewPlanner returns a planner for one run. There may be no conditions.
func (c *Client) NewPlanner(schema *ccpatch.Schema, where []ccpatch.Condition, request *ccpatch.Request, options Options) (*Planner, error) {
	sorted, err := newConditions(schema, where)
	if err != nil {
		return nil, err
	}
	return &Planner{c, request, options, sorted, &sharedReads{withInstances: options.Refresh && len(sorted.onVersion) > 0}}, nil
}

// AwaitUpdates is for a rollback, and must come before any other call. It waits for the updates of templates
// that are running, and has each plan wait for those of its groups.
func (p *Planner) AwaitUpdates(ctx context.Context) error {
	p.shared.awaitsUpdates = true
	updating, err := p.shared.updatingAtStart(ctx, p.client)
	templates := slices.DeleteFunc(slices.Collect(maps.Keys(updating)), func(resource live.Resource) bool { return resource.Type != TemplateType })
	return errors.Join(err, p.client.live.AwaitUpdates(ctx, templates...))
}

// ListGroups lists the groups now, so that a caller can have that done while it reads the templates.
// Any error comes again from the methods that need the groups.
func (p *Planner) ListGroups(ctx context.Context) {
	_, _ = p.shared.groupsUsing(ctx, p.client, ec2.Template{})
}

// MayConcern is for a template whose latest version, which the state holds, does not meet the conditions. It reports whether
// an older version that is still in use could meet them, or an earlier run could have left its tags. It makes no call for the template.
func (p *Planner) MayConcern(ctx context.Context, state *live.State) (bool, error) {
	template := templateOf(state)
	isAboutVersions := p.options.Rollback != "" || editsData(p.request) || len(p.request.Edits)+len(p.request.Desired) == 0
	if template.Latest == 1 || len(p.where.onVersion) == 0 || !isAboutVersions || !allHold(p.where.onTemplate, state) {
		return false, nil
	}
	references, err := p.shared.groupsUsing(ctx, p.client, template)
	if err != nil && p.options.concernsGroups() {
		return false, fmt.Errorf("listing the Auto Scaling groups: %w", err)
	}
	older, mayBeMore := olderInUse(template, references, &p.options)
	return len(older) > 0 || mayBeMore || lacksOnlyTags(state, p.request), nil
}

// Clients returns, for each template, the client that plans its rollout. Each group that the
// options name goes to the templates that it uses, and it is an error if it uses none of them.
func (p *Planner) Clients(ctx context.Context, states []*live.State) ([]*live.Client, error) {
	named, err := p.shareNamedGroups(ctx, states)
	if err != nil {
		return nil, err
	}
	clients := make([]*live.Client, len(states))
	for index := range states {
		own := p.options
		own.Groups = named[index]
		if len(p.options.Groups) > 0 && len(own.Groups) == 0 && !own.Follow {
			// Naming groups limits the refresh to them.
			own.Refresh, own.RefreshPreferences = false, nil
		}
		client := *p.client.live
		client.Handle(TemplateType, &templateHandler{client: p.client, options: own, shared: p.shared, where: p.where})
		clients[index] = &client
	}
	return clients, nil
}

// shareNamedGroups returns, for each template, those of the named groups and node groups that use it.
func (p *Planner) shareNamedGroups(ctx context.Context, states []*live.State) ([][]string, error) {
	shares, names := make([][]string, len(states)), p.options.Groups
	if len(states) == 1 {
		// Its own plan says best what is wrong with a name.
		return [][]string{names}, nil
	}
	// Node groups are searched only for the names that no Auto Scaling group has.
	for _, using := range []func(context.Context, *Client, ec2.Template) ([]Reference, error){p.shared.groupsUsing, p.shared.nodeGroupsUsing} {
		placed := map[string]bool{}
		for index := 0; len(names) > 0 && index < len(states); index++ {
			references, err := using(ctx, p.client, templateOf(states[index]))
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
