package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/patch"
	"github.com/ccpatch/ccpatch/internal/schema"
	"github.com/ccpatch/ccpatch/live"
)

// referencePlaces are where a group's model refers to templates. A node group's has the first.
var referencePlaces = []document.Path{
	{"LaunchTemplate"},
	{"MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification"},
	{"MixedInstancesPolicy", "LaunchTemplate", "Overrides", document.Wildcard, "LaunchTemplateSpecification"},
}

// handlerFaults are in the errors with which the group handler refuses references that Auto Scaling itself takes.
var handlerFaults = []string{"To describe the launch template data for all your launch templates", "does not support using $Latest or $Default"}

type placedSpec struct {
	spec
	path document.Path
}

func specsIn(group document.Value) []placedSpec {
	var specs []placedSpec
	for _, place := range referencePlaces {
		for path, held := range group.Select(place) {
			id, name := held.Get("LaunchTemplateId").Text()+held.Get("Id").Text(), held.Get("LaunchTemplateName").Text()+held.Get("Name").Text()
			specs = append(specs, placedSpec{spec{id, name, held.Get("Version").Text()}, path})
		}
	}
	return specs
}

// groupHandler is the live.Handler and live.Recoverer of Auto Scaling groups.
type groupHandler struct{ client *Client }

func (h *groupHandler) Plan(ctx context.Context, client *live.Client, state *live.State, change live.Change) (*live.Planned, error) {
	plan, err := change.Plan(ctx, state)
	if err != nil {
		return nil, err
	}
	if plan.Action != ccpatch.ActionUpdate || state.Offline || len(change.Request.Unknown) > 0 {
		return &live.Planned{Plan: plan}, nil
	}
	d := newDraft(plan)
	// Another tool may have made the version a moment ago, and so may a provider's previous resource.
	mayBeNew := change.IsPatch || change.Request.OnlyChanges
	err = h.client.through(client).checkReferences(ctx, d, state.Identifier, mayBeNew)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		d.note(ccpatch.SeverityWarning, codes.Unchecked, "The group's launch template version could not be checked: "+err.Error(), "")
	}
	planned := d.finish()
	planned.Procedure = procedureFor(plan)
	return planned, nil
}

// procedureFor tests each version that a group's patch overwrites, so that a slow run cannot move the group backwards.
func procedureFor(plan *ccpatch.Plan) live.Procedure {
	procedure, group := live.Procedure{Recovers: changesOnlyReferences(plan)}, patch.Of(plan).Live
	for _, s := range specsIn(group) {
		path := s.path.Child("Version")
		overwrites := func(op ccpatch.Operation) bool { return op.Op != "test" && op.Path == path.String() }
		if group.At(path).Exists() && slices.ContainsFunc(plan.Patch, overwrites) {
			procedure.Guarded = append(procedure.Guarded, path.String())
		}
	}
	return procedure
}

// checkReferences blocks a group's plan that refers to a version that does not exist, or with which the group's
// tags would fail every launch. If a version may have been made just now, it waits for reads to show it.
func (c *Client) checkReferences(ctx context.Context, d *draft, name string, mayBeNew bool) error {
	before, after := d.result.Current, d.result.Target
	refused := refusedTagKey(launchTags(after))
	checked := map[spec]bool{}
	// A reference that stays matters only if the tags turn bad.
	if refused == "" || refusedTagKey(launchTags(before)) != "" {
		for _, s := range specsIn(before) {
			checked[spec{id: s.id, version: s.version}], checked[spec{name: s.name, version: s.version}] = true, true
		}
	}
	for _, s := range specsIn(after) {
		if checked[s.spec] {
			continue
		}
		checked[s.spec] = true
		if s.id+s.name == "" {
			d.block(codes.MissingVersion, s.path.String(), "The reference names no launch template.", "Give its LaunchTemplateId too.")
			continue
		}
		var data *ec2types.ResponseLaunchTemplateData
		_, err := c.pacer().Eventually(ctx, func() (_ bool, err error) {
			data, err = c.launchData(ctx, s.spec)
			if errors.Is(err, ec2.ErrVersionNotFound) {
				return !mayBeNew, nil
			}
			return true, err
		})
		switch {
		case err != nil:
			return err
		case data == nil:
			d.block(codes.MissingVersion, s.path.String(), fmt.Sprintf("Version %s of launch template %s does not exist.", s.version, s.id+s.name),
				"Give one of the template's versions.")
		case refused != "" && data.MetadataOptions != nil && data.MetadataOptions.InstanceMetadataTags == ec2types.LaunchTemplateInstanceMetadataTagsStateEnabled:
			d.blockLaunchTag(name, refused)
		}
	}
	return nil
}

func launchTags(group document.Value) []string {
	var keys []string
	for _, tag := range group.Get("Tags").Items() {
		if tag.Get("PropagateAtLaunch").Text() == "true" {
			keys = append(keys, tag.Get("Key").Text())
		}
	}
	return keys
}

var templateRules = sync.OnceValues(func() (*schema.Rules, error) { return schema.BuiltInFor(TemplateType) })

// refusedTagKey returns the first key that the built-in rule on a template's instance tags forbids, or "".
func refusedTagKey(keys []string) string {
	if len(keys) == 0 {
		return ""
	}
	rules, _ := templateRules()
	for _, rule := range rules.All() {
		if rule.Kind == schema.KindForbidden && rule.At[TemplateType] != nil && rule.Pattern != nil {
			if i := slices.IndexFunc(keys, rule.Pattern.MatchString); i >= 0 {
				return keys[i]
			}
		}
	}
	return ""
}

func (d *draft) blockLaunchTag(group, key string) {
	d.block(codes.MetadataTags, "", fmt.Sprintf("Group %s puts the tag %q on its instances. While InstanceMetadataTags is enabled, EC2 fails every launch that has such a key.", group, key),
		"Rename the tag, stop propagating it, or disable InstanceMetadataTags.")
}

func changesOnlyReferences(plan *ccpatch.Plan) bool {
	return !slices.ContainsFunc(plan.Changes, func(change ccpatch.Change) bool {
		path := document.ParsePointer(change.Path)
		return !slices.ContainsFunc(referencePlaces, func(place document.Path) bool { return place.Covers(path) && len(path) > len(place) })
	})
}

// Recover answers the known faults of Cloud Control's group handler with Auto Scaling's own update.
func (h *groupHandler) Recover(ctx context.Context, client *live.Client, plan *ccpatch.Plan, failure *live.UpdateError) error {
	c := h.client.through(client)
	isKnown := func(fault string) bool { return strings.Contains(failure.Message, fault) }
	if !slices.ContainsFunc(handlerFaults, isKnown) || c.isRoleOnly(failure.Resource) {
		return failure
	}
	name := failure.Resource.Identifier
	c.pacer().Report("Cloud Control's handler refused the reference of group %s; falling back to UpdateAutoScalingGroup", name)
	err := c.updateNatively(ctx, name, specsIn(currentOf(plan)), specsIn(targetOf(plan)))
	return hydrators.NameDenied(err, "autoscaling:UpdateAutoScalingGroup")
}

// updateNatively sends the group's own launch settings back, with the wanted references in place of the planned ones.
func (c *Client) updateNatively(ctx context.Context, name string, planned, wanted []placedSpec) error {
	groups, err := c.describeGroups(ctx, false, name)
	if err != nil {
		return err
	}
	if len(groups) != 1 {
		return fmt.Errorf("group %s %w", name, live.ErrNoResource)
	}
	held := groupSpecs(&groups[0])
	samePlace := func(h heldSpec, s placedSpec) bool { return h.place == s.path.String() }
	sameVersion := func(h heldSpec, s placedSpec) bool {
		return cmp.Or(aws.ToString(h.spec.Version), Default) == cmp.Or(s.version, Default)
	}
	if !slices.EqualFunc(held, wanted, samePlace) || !slices.EqualFunc(held, planned, sameVersion) {
		return fmt.Errorf("group %s %w", name, live.ErrStale)
	}
	for i, want := range wanted {
		held[i].spec.Version, held[i].spec.LaunchTemplateId, held[i].spec.LaunchTemplateName = aws.String(want.version), aws.String(want.id), nil
		if want.id == "" {
			held[i].spec.LaunchTemplateId, held[i].spec.LaunchTemplateName = nil, aws.String(want.name)
		}
	}
	_, err = c.scaling().UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: &name, LaunchTemplate: groups[0].LaunchTemplate, MixedInstancesPolicy: groups[0].MixedInstancesPolicy,
	})
	return err
}

// FailsWithMetadataTags reports whether EC2 fails every launch of an instance with this tag key while InstanceMetadataTags is enabled.
func FailsWithMetadataTags(key string) bool { return refusedTagKey([]string{key}) != "" }
