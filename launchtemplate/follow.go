package launchtemplate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// holder is a group or node group with all of its references to the template.
type holder struct {
	Reference
	// numbers are the numbered versions that it refers to.
	numbers             []int64
	onLatest, onDefault bool
	named               bool
}

func holdersOf(references []Reference) []*holder {
	var holders []*holder
	for _, reference := range references {
		if last := len(holders) - 1; last < 0 || holders[last].Name != reference.Name || holders[last].Kind != reference.Kind {
			holders = append(holders, &holder{Reference: reference})
		}
		switch h := holders[len(holders)-1]; reference.Version {
		case Latest:
			h.onLatest = true
		case Default:
			h.onDefault = true
		default:
			h.numbers = append(h.numbers, reference.Resolves)
		}
	}
	slices.SortStableFunc(holders, func(a, b *holder) int { return strings.Compare(a.Name, b.Name) })
	return holders
}

// planGroups adds the steps for groups, and says what becomes of those that have none.
func (r *rollout) planGroups(ctx context.Context) error {
	changesLaunches := r.has(StepVersion) || r.has(StepDefault)
	// A provider plans its groups itself, and shows no such findings, so only a certain failure is worth the listing.
	forProvider := r.change.IsPatch || r.change.Request.OnlyChanges
	switch {
	case r.Stopped():
		return nil
	case r.options.concernsGroups():
	case !changesLaunches, forProvider && r.options.IsZero() && !r.turnsOnMetadataTags():
		return nil
	}
	if _, err := r.readVersion(ctx, cmp.Or(r.version, r.template.Latest)); err != nil {
		return err
	}
	references, err := r.groups.using(ctx, r.client, r.template)
	if err != nil && (r.options.concernsGroups() || r.turnsOnMetadataTags() || ctx.Err() != nil) {
		return fmt.Errorf("finding the groups that use launch template %s: %w", r.template.Name, err)
	}
	if err != nil {
		r.note(ccpatch.SeverityWarning, codes.Unchecked, "the groups that use the template could not be read: "+err.Error(), "")
		return nil //nolint:nilerr // No group is to move, so the finding is enough.
	}
	holders, err := r.withNamed(ctx, holdersOf(references))
	if err != nil {
		return err
	}
	var users, behind, aliased []string
	for _, h := range holders {
		moving, staying := r.split(h)
		if len(moving) > 0 {
			r.planMove(h, moving)
		}
		byAlias := r.aliasInUse(h)
		if byAlias != "" && (r.has(StepVersion) || r.has(StepDefault)) {
			aliased = append(aliased, fmt.Sprintf("%s (%s)", h.Name, byAlias))
		}
		if len(staying) > 0 {
			behind = append(behind, fmt.Sprintf("%s (%s)", h.Name, strings.Join(staying, ", ")))
		}
		if len(moving) > 0 || byAlias != "" || slices.Contains(h.numbers, r.version) {
			r.checkLaunchTags(h, len(moving) > 0 || r.has(StepVersion) || r.has(StepDefault))
			if h.Kind == KindGroup && h.Owner == nil && (len(r.options.Groups) == 0 || r.options.Follow || h.named) {
				users = append(users, h.Name)
			}
		}
	}
	if len(aliased) > 0 {
		r.note(ccpatch.SeverityInfo, codes.PicksUp, fmt.Sprintf("these groups launch from %s with no update: %s", r.versionName(), listed(aliased)), "")
	}
	if len(behind) > 0 {
		r.note(ccpatch.SeverityInfo, codes.StaysBehind, "these groups stay behind: "+listed(behind),
			"--follow moves those on the previous latest version, --follow=NAME any numbered one, and --set-default those on $Default")
	}
	return r.planRefreshes(ctx, users)
}

// listed joins names, up to as many as a person reads.
func listed(names []string) string {
	const most = 20
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// withNamed marks the holders that the options name, and adds the node groups among them.
func (r *rollout) withNamed(ctx context.Context, holders []*holder) ([]*holder, error) {
	var nodeGroups []*holder
	searched := false
	for _, name := range r.options.Groups {
		matches := slices.DeleteFunc(slices.Clone(holders), func(h *holder) bool { return h.Name != name })
		if len(matches) == 0 && !searched {
			references, err := r.client.search(ctx, KindNodeGroup, r.template)
			if err != nil {
				return nil, fmt.Errorf("no Auto Scaling group %s uses the template, and node groups could not be read: %w", name, err)
			}
			nodeGroups, searched = holdersOf(references), true
		}
		if len(matches) == 0 {
			matches = slices.DeleteFunc(slices.Clone(nodeGroups), func(h *holder) bool { return h.Name != name && !strings.HasSuffix(h.Name, "/"+name) })
		}
		switch {
		case len(matches) == 0:
			return nil, fmt.Errorf("no group or node group named %s uses launch template %s; the refs command lists those that do", name, r.template.Name)
		case len(matches) > 1:
			return nil, fmt.Errorf("%s could be %s or %s; name it as cluster/name", name, matches[0].Name, matches[1].Name)
		case matches[0].Owner != nil:
			r.block(codes.Managed, "", fmt.Sprintf("group %s is managed by its %s", name, strings.TrimSpace(string(matches[0].Owner.Kind)+" "+matches[0].Owner.Name)), "move that instead")
		}
		matches[0].named = true
	}
	return append(holders, slices.DeleteFunc(nodeGroups, func(h *holder) bool { return !h.named })...), nil
}

// split returns the numbered versions from which a holder moves, and the versions on which it stays behind.
func (r *rollout) split(h *holder) (moving []int64, staying []string) {
	for _, number := range slices.Compact(slices.Sorted(slices.Values(h.numbers))) {
		switch {
		case number == r.version:
		case h.Owner == nil && (h.named || r.options.Follow && slices.Contains(r.origins, number) && (r.version == 0 || number < r.version)):
			moving = append(moving, number)
		case r.version == 0 || number < r.version:
			staying = append(staying, "version "+strconv.FormatInt(number, 10))
		}
	}
	if h.onDefault && r.aliasInUse(h) != Default && !r.options.SetDefault && r.template.Default != r.version {
		staying = append(staying, fmt.Sprintf("%s is version %d", Default, r.template.Default))
	}
	if h.Owner != nil && len(staying) > 0 {
		staying = append(staying, strings.TrimSpace(fmt.Sprintf("managed by %s %s", h.Owner.Kind, h.Owner.Name)))
	}
	return moving, staying
}

// aliasInUse returns the alias through which a holder launches from the rollout's version, or "".
func (r *rollout) aliasInUse(h *holder) string {
	switch {
	case h.onLatest && (r.version == 0 || r.version == r.template.Latest):
		return Latest
	case h.onDefault && (r.options.SetDefault || r.version == r.template.Default):
		return Default
	}
	return ""
}

func (r *rollout) planMove(h *holder, from []int64) {
	resource, what := r.resource(GroupType, h.Name), "group "+h.Name
	if h.Kind == KindNodeGroup {
		resource, what = r.resource(NodeGroupType, h.Name), "node group "+h.Name+", which replaces its nodes,"
	}
	move := func(r *run, ctx context.Context) error {
		return r.client.move(ctx, resource, r.template, from, r.version)
	}
	r.add(StepGroup, h.Name, move, "move %s from version %s to %s", what, strings.Trim(fmt.Sprint(from), "[]"), r.versionName())
}

func (r *rollout) resource(typeName, identifier string) live.Resource {
	return live.Resource{Type: typeName, Identifier: identifier, RoleArn: r.state.RoleArn}
}

var metadataTagsPath = document.Path{"LaunchTemplateData", "MetadataOptions", "InstanceMetadataTags"}

func (r *rollout) targetHasMetadataTags() bool {
	data := r.versions[r.version].Hydration.Values
	if r.version == 0 {
		data = r.After()
	}
	return model(data).At(metadataTagsPath).Text() == "enabled"
}

func (r *rollout) turnsOnMetadataTags() bool {
	return r.targetHasMetadataTags() && model(r.Before()).At(metadataTagsPath).Text() != "enabled"
}

// checkLaunchTags blocks a rollout that would bring a group to a version with which it cannot launch.
func (r *rollout) checkLaunchTags(h *holder, affected bool) {
	if key := refusedTagKey(h.group.launchTags); affected && key != "" && r.targetHasMetadataTags() {
		r.blockLaunchTag(h.Name, key)
	}
}
