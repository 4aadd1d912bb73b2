package launchtemplate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// groupListing is the account's groups and node groups, each read on first use. Neither service has a filter by template.
type groupListing struct{ groups, nodeGroups listing }

// using returns the groups' references to a template.
func (l *groupListing) using(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	return l.groups.of(ctx, c, template, KindGroup)
}

func (l *groupListing) nodeGroupsUsing(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	return l.nodeGroups.of(ctx, c, template, KindNodeGroup)
}

// listing holds the mentions of one kind.
type listing struct {
	mu       sync.Mutex
	listed   bool
	err      error
	mentions mentionIndex
}

func (l *listing) of(ctx context.Context, c *Client, template ec2.Template, kind Kind) ([]Reference, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.listed {
		var mentions []Mention
		mentions, l.err = c.mentions(ctx, kind)
		// A caller that gave up must not spoil the listing for the others.
		l.listed, l.mentions = ctx.Err() == nil, indexMentions(mentions)
	}
	return l.mentions.of(template, kind), l.err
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
