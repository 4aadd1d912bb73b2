package fleet

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/ccpatch/ccpatch/launchtemplate"
)

// Audit says who launches instances from a launch template version for which the conditions hold.
type Audit struct {
	// Found is sorted by template and version.
	Found []VersionInUse `json:"found"`
	// Checked is how many versions are in use, and were tested.
	Checked int `json:"checked"`
	// Deleted lists the versions that something refers to and that no longer exist, so that it cannot launch at all.
	Deleted []VersionInUse `json:"deleted"`
	// WithoutTemplate names the Auto Scaling groups that use a launch configuration. The conditions
	// say nothing about them. It is empty if the selection has identifiers.
	WithoutTemplate []string `json:"withoutTemplate"`
	// Unchecked lists the kinds of user that could not be read, so that there may be more to find.
	Unchecked []launchtemplate.Unchecked `json:"unchecked"`
}

// VersionInUse is one version of a launch template, with everything that launches from it.
type VersionInUse struct {
	Identifier string `json:"identifier"`
	Name       string `json:"name"`
	Version    int64  `json:"version"`
	// ImageOverride is set if the conditions were tested with this ImageId, which a mixed-instances override puts in the place of the version's.
	ImageOverride string `json:"imageOverride,omitempty"`
	// Values and Masked are as in a [Resource].
	Values map[string][]json.RawMessage `json:"values,omitempty"`
	Masked map[string][]json.RawMessage `json:"-"`
	UsedBy []launchtemplate.Reference   `json:"usedBy"`
}

// Audit tests the conditions on each launch template version that is in use, and not on the latest. A version is
// in use if an Auto Scaling group, a node group, a fleet or a Batch compute environment would launch from it now.
// It is tested as it is, and again with each ImageId that a group's mixed-instances overrides give it.
func (c *Client) Audit(ctx context.Context, selection Selection) (*Audit, error) {
	ctx = c.paced(ctx)
	s, err := c.newSelector(ctx, selection)
	if err != nil {
		return nil, err
	}
	if !s.inBulk() {
		return nil, fmt.Errorf("only %s has versions that can be in use", launchtemplate.TemplateType)
	}
	inventory, err := s.inventory(ctx)
	if err != nil {
		return nil, err
	}
	audit := &Audit{Found: []VersionInUse{}, Deleted: []VersionInUse{}, WithoutTemplate: []string{}}
	gaps, err := inventory.EachInUse(ctx, func(use launchtemplate.Use) error {
		if use.Deleted {
			audit.Deleted = append(audit.Deleted, VersionInUse{Identifier: use.State.Identifier, Name: use.State.Name, Version: use.Version, UsedBy: use.References})
			return nil
		}
		audit.Checked++
		found, err := s.matchUse(use)
		audit.Found = append(audit.Found, found...)
		return err
	})
	if err != nil {
		return nil, err
	}
	byTemplate := func(a, b VersionInUse) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version), cmp.Compare(a.ImageOverride, b.ImageOverride))
	}
	slices.SortFunc(audit.Found, byTemplate)
	slices.SortFunc(audit.Deleted, byTemplate)
	audit.Unchecked = append([]launchtemplate.Unchecked{}, gaps.Unchecked...)
	if len(selection.Identifiers) == 0 {
		audit.WithoutTemplate = append(audit.WithoutTemplate, gaps.WithoutTemplate...)
	}
	return audit, nil
}

// matchUse tests a version with its own image and with each override's. An override is returned
// only if it shows other values than the version does, so that no group is reported twice for one thing.
func (s *selector) matchUse(use launchtemplate.Use) (found []VersionInUse, err error) {
	own := launchtemplate.ImageOverride{State: use.State, References: use.References}
	for _, launch := range append([]launchtemplate.ImageOverride{own}, use.ImageOverrides()...) {
		match, err := s.match(launch.State)
		if err != nil {
			return nil, err
		}
		if !match.Holds {
			continue
		}
		resource := s.newResource(launch.State, match)
		if len(found) > 0 && found[0].ImageOverride == "" && reflect.DeepEqual(found[0].Values, resource.Values) {
			continue
		}
		found = append(found, VersionInUse{
			Identifier: resource.Identifier, Name: resource.Name, Version: use.Version, ImageOverride: launch.ImageID,
			Values: resource.Values, Masked: resource.Masked, UsedBy: launch.References,
		})
	}
	return found, nil
}
