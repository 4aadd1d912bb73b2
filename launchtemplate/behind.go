package launchtemplate

import (
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/live"
)

// StillBehind reads again the groups that each of a run's plans did not reach, and returns for each plan those that nobody else has
// brought to its version, or to one that was made since. A group that it cannot read counts as behind.
func (c *Client) StillBehind(ctx context.Context, unreached map[*live.Planned][]string) map[*live.Planned][]string {
	var names, ids []string
	for planned, groups := range unreached {
		names, ids = append(names, groups...), append(ids, planned.State.Identifier)
	}
	groups, err := c.describeGroups(ctx, false, slices.Compact(slices.Sorted(slices.Values(names)))...)
	if err != nil {
		return unreached
	}
	templates, err := c.describeAll(ctx, ids)
	if err != nil {
		return unreached
	}
	index, still := indexMentions(mentionsIn(groups)), maps.Clone(unreached)
	for planned, groups := range unreached {
		references, oldImage := index.of(templates[planned.State.Identifier], KindGroup), replacedImage(planned.Changes)
		still[planned] = slices.DeleteFunc(slices.Clone(groups), func(name string) bool {
			own := slices.DeleteFunc(slices.Clone(references), func(r Reference) bool { return r.Name != name })
			return len(own) > 0 && !slices.ContainsFunc(own, func(r Reference) bool {
				isReached := r.Resolves == planned.Version || r.Resolves > LatestVersion(planned.State)
				return !isReached || r.group.overridesWith(oldImage)
			})
		})
	}
	return still
}

// replacedImage returns the image that changes replace, or "".
func replacedImage(changes []ccpatch.Change) string {
	for _, change := range changes {
		if change.Path == imagePath {
			return model(change.Before).Text()
		}
	}
	return ""
}

// overridesWith reports whether an override of the group launches an image in place of the template's.
func (f *groupFacts) overridesWith(image string) bool {
	return image != "" && slices.ContainsFunc(f.overrides, func(o scalingtypes.LaunchTemplateOverrides) bool { return aws.ToString(o.ImageId) == image })
}
