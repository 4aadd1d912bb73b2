package launchtemplate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// groupListing is the account's groups, read on first use. Auto Scaling has no filter by template.
type groupListing struct {
	mu     sync.Mutex
	listed bool
	err    error
	// byTemplate holds each mention under its template's id or, if it has none, under the name.
	byTemplate map[string][]Mention
}

// using returns the groups' references to a template.
func (l *groupListing) using(ctx context.Context, c *Client, template ec2.Template) ([]Reference, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.listed {
		var mentions []Mention
		mentions, l.err = c.groupMentions(ctx)
		// A caller that gave up must not spoil the listing for the others.
		l.listed, l.byTemplate = ctx.Err() == nil, map[string][]Mention{}
		for _, mention := range mentions {
			key := cmp.Or(mention.TemplateID, mention.TemplateName)
			l.byTemplate[key] = append(l.byTemplate[key], mention)
		}
	}
	return referencesTo(template, KindGroup, slices.Concat(l.byTemplate[template.ID], l.byTemplate[template.Name])), l.err
}
