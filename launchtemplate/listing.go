package launchtemplate

import (
	"cmp"
	"context"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/pace"
	"github.com/ccpatch/ccpatch/live"
)

// sharedReads holds what the plans of one run need only once. Each part is read on first use.
type sharedReads struct {
	// withInstances says that the groups are listed with their instances.
	withInstances bool
	// awaitsUpdates is set for a rollback. A move that a stopped run has left in flight would land after it, unseen.
	awaitsUpdates bool
	updating      pace.Memo[struct{}, map[live.Resource]bool]
	// mentions are those of the whole account, since no service has a filter by template.
	mentions      pace.Memo[Kind, mentionIndex]
	images        pace.Memo[string, ec2types.Image]
	architectures pace.Memo[string, []ec2types.ArchitectureType]
}

// groupsUsing returns the Auto Scaling groups' references to a template.
func (s *sharedReads) groupsUsing(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	return s.using(ctx, c, template, KindGroup, func() ([]Mention, error) { return c.listGroups(ctx, s.withInstances) })
}

func (s *sharedReads) nodeGroupsUsing(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	return s.using(ctx, c, template, KindNodeGroup, func() ([]Mention, error) { return c.mentions(ctx, KindNodeGroup) })
}

func (s *sharedReads) using(ctx context.Context, c *Client, template ec2.Template, kind Kind, list func() ([]Mention, error)) ([]Reference, error) {
	updating, err := s.updatingAtStart(ctx, c)
	if err != nil {
		return nil, err
	}
	index, err := s.mentions.Get(ctx, kind, func() (mentionIndex, error) {
		mentions, err := list()
		return indexMentions(mentions), err
	})
	references := index.of(template, kind)
	var moving []live.Resource
	for i := range references {
		if holder := (live.Resource{Type: typeOf(kind), Identifier: references[i].Name}); updating[holder] {
			moving = append(moving, holder)
		}
	}
	if err != nil || len(moving) == 0 {
		return references, err
	}
	if err := c.live.AwaitUpdates(ctx, moving...); err != nil {
		return nil, err
	}
	mentions, err := list()
	return referencesTo(template, kind, mentions), err
}

// updatingAtStart returns, if the run is to wait for them, the resources that were being updated before any group was listed.
func (s *sharedReads) updatingAtStart(ctx context.Context, c *Client) (map[live.Resource]bool, error) {
	if !s.awaitsUpdates {
		return nil, nil
	}
	return s.updating.Get(ctx, struct{}{}, func() (map[live.Resource]bool, error) { return c.live.Updating(ctx) })
}

// typeOf returns Cloud Control's type for a group or a node group.
func typeOf(kind Kind) string {
	if kind == KindNodeGroup {
		return NodeGroupType
	}
	return GroupType
}

// mentionIndex holds each mention under its template's id or, if it has none, under the name.
type mentionIndex map[string][]Mention

func indexMentions(mentions []Mention) mentionIndex {
	index := mentionIndex{}
	for _, mention := range mentions {
		key := cmp.Or(mention.TemplateID, mention.TemplateName)
		index[key] = append(index[key], mention)
	}
	return index
}

func (m mentionIndex) of(template ec2.Template, kind Kind) []Reference {
	return referencesTo(template, kind, slices.Concat(m[template.ID], m[template.Name]))
}
