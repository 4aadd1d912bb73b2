package launchtemplate

import (
	"cmp"
	"context"
	"slices"

	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/pace"
)

// sharedReads holds what the plans of one run need only once. Each part is read on first use.
type sharedReads struct {
	// withInstances says that the groups are listed with their instances.
	withInstances bool
	// mentions are those of the whole account, since no service has a filter by template.
	mentions      pace.Memo[Kind, mentionIndex]
	images        pace.Memo[string, ec2types.Image]
	architectures pace.Memo[string, []ec2types.ArchitectureType]
}

// groupsUsing returns the Auto Scaling groups' references to a template.
func (s *sharedReads) groupsUsing(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	index, err := s.mentions.Get(ctx, KindGroup, func() (mentionIndex, error) {
		mentions, err := c.listGroups(ctx, s.withInstances)
		return indexMentions(mentions), err
	})
	return index.of(template, KindGroup), err
}

func (s *sharedReads) nodeGroupsUsing(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	index, err := s.mentions.Get(ctx, KindNodeGroup, func() (mentionIndex, error) {
		mentions, err := c.mentions(ctx, KindNodeGroup)
		return indexMentions(mentions), err
	})
	return index.of(template, KindNodeGroup), err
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
