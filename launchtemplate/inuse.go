package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	scalingtypes "github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// Use is one version of a template, with everything that launches from it.
type Use struct {
	// State is the template with that version's data in place of the latest's. For a version that has been deleted, it has no data.
	State   *live.State
	Version int64
	Deleted bool
	// References are sorted by kind and name.
	References []Reference
}

// ImageOverride is a version as it is launched by the mixed-instances overrides that have one ImageId of their own.
type ImageOverride struct {
	ImageID string
	// State has that image in place of the version's.
	State *live.State
	// References are those of the use through which the overrides launch.
	References []Reference
}

// ImageOverrides returns the images that groups put in the place of the version's own, sorted by ID.
func (u Use) ImageOverrides() (overrides []ImageOverride) {
	byImage := map[string][]Reference{}
	for _, reference := range u.References {
		for _, image := range reference.overrideImages() {
			byImage[image] = append(byImage[image], reference)
		}
	}
	for _, image := range slices.Sorted(maps.Keys(byImage)) {
		state := *u.State
		state.Hydration.Values = model(state.Hydration.Values).WithAt(document.ParsePointer(ec2.DataPath).Child("ImageId"), document.NewString(image)).JSON()
		overrides = append(overrides, ImageOverride{ImageID: image, State: &state, References: byImage[image]})
	}
	return overrides
}

// overrideImages returns, once each, the ImageId of the overrides that launch through the reference.
// An override that names no template launches through the policy's own reference.
func (r *Reference) overrideImages() (images []string) {
	for i, override := range r.group.overrides {
		place, image := mixedPlace, aws.ToString(override.ImageId)
		if override.LaunchTemplateSpecification != nil {
			place = overridePlace(i)
		}
		if place == r.Place && image != "" && !slices.Contains(images, image) {
			images = append(images, image)
		}
	}
	return images
}

// Gaps is what [Inventory.EachInUse] could not look at.
type Gaps struct {
	// Unchecked lists the kinds of reference that could not be read.
	Unchecked []Unchecked
	// WithoutTemplate names the Auto Scaling groups that launch from a launch configuration.
	WithoutTemplate []string
}

// EachInUse calls visit, one call at a time, with each version that a group, a node group, a fleet or a compute
// environment launches from. Latest and default versions are read in bulk, and the others with a call for each template.
func (i *Inventory) EachInUse(ctx context.Context, visit func(Use) error) (Gaps, error) {
	users, gaps, err := i.findUsers(ctx)
	if err != nil {
		return gaps, err
	}
	var mu sync.Mutex
	// take visits a version if it is in use, and strikes it off.
	take := func(index int, version ec2.Version, deleted bool) error {
		mu.Lock()
		defer mu.Unlock()
		references := users[index][version.Number]
		if len(references) == 0 {
			return nil
		}
		delete(users[index], version.Number)
		state, err := stateAt(i.resource(), i.schema, i.templates[index], version)
		if err != nil {
			return err
		}
		return visit(Use{State: state, Version: version.Number, Deleted: deleted, References: references})
	}
	for _, alias := range []string{Latest, Default} {
		if !i.isWorthListing(alias, users) {
			continue
		}
		if err := i.eachAliased(ctx, alias, func(index int, version ec2.Version) error { return take(index, version, false) }); err != nil {
			return gaps, err
		}
	}
	const atOnce = 16
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(atOnce)
	for index := range users {
		numbers := slices.Sorted(maps.Keys(users[index]))
		reading.Go(func() error {
			versions, err := i.client.templates().VersionsAmong(ctx, i.schema, i.templates[index].ID, numbers)
			for _, version := range versions {
				err = errors.Join(err, take(index, version, false))
			}
			for n := 0; err == nil && n < len(numbers); n++ {
				err = take(index, ec2.Version{Number: numbers[n]}, true)
			}
			return err
		})
	}
	return gaps, reading.Wait()
}

// isWorthListing reports whether any version that is still to be read is the one that the alias names.
func (i *Inventory) isWorthListing(alias string, users []map[int64][]Reference) bool {
	for index, template := range i.templates {
		if number := map[string]int64{Latest: template.Latest, Default: template.Default}[alias]; len(users[index][number]) > 0 {
			return true
		}
	}
	return false
}

// findUsers returns, for each template, the references to each of its versions.
func (i *Inventory) findUsers(ctx context.Context) ([]map[int64][]Reference, Gaps, error) {
	var gaps Gaps
	kinds := []Kind{KindGroup, KindNodeGroup, KindFleet, KindSpotFleet, KindComputeEnvironment}
	found, errs := make([]mentionIndex, len(kinds)), make([]error, len(kinds))
	var searching sync.WaitGroup
	for k, kind := range kinds {
		searching.Go(func() {
			var mentions []Mention
			if kind == KindGroup {
				mentions, gaps.WithoutTemplate, errs[k] = i.allGroups(ctx)
			} else {
				mentions, errs[k] = i.client.mentions(ctx, kind)
			}
			found[k] = indexMentions(mentions)
		})
	}
	searching.Wait()
	if err := cmp.Or(ctx.Err(), errs[0]); err != nil {
		return nil, gaps, fmt.Errorf("listing the Auto Scaling groups: %w", err)
	}
	users := make([]map[int64][]Reference, len(i.templates))
	for k, kind := range kinds {
		if errs[k] != nil {
			gaps.Unchecked = append(gaps.Unchecked, Unchecked{Kind: kind, Reason: errs[k].Error()})
		}
		for index, template := range i.templates {
			references := found[k].of(template, kind)
			slices.SortStableFunc(references, func(a, b Reference) int { return cmp.Compare(a.Name, b.Name) })
			for _, reference := range references {
				if users[index] == nil {
					users[index] = map[int64][]Reference{}
				}
				users[index][reference.Resolves] = append(users[index][reference.Resolves], reference)
			}
		}
	}
	return users, gaps, nil
}

// allGroups returns the groups' mentions of templates, and the names of the groups that have none.
func (i *Inventory) allGroups(ctx context.Context) (mentions []Mention, withoutTemplate []string, err error) {
	err = i.client.groupPages(ctx, false, nil, func(page []scalingtypes.AutoScalingGroup) {
		mentions = append(mentions, mentionsIn(page)...)
		for g := range page {
			if len(groupSpecs(&page[g])) == 0 {
				withoutTemplate = append(withoutTemplate, aws.ToString(page[g].AutoScalingGroupName))
			}
		}
	})
	return mentions, withoutTemplate, err
}
