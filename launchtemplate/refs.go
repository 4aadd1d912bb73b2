package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// The aliases that a reference may hold in place of a number.
const (
	Latest  = "$Latest"
	Default = "$Default"
)

// Kind is the kind of thing that refers to a template.
type Kind string

// The kinds.
const (
	KindGroup              Kind = "auto-scaling-group"
	KindNodeGroup          Kind = "eks-node-group"
	KindFleet              Kind = "ec2-fleet"
	KindSpotFleet          Kind = "spot-fleet"
	KindComputeEnvironment Kind = "batch-compute-environment"
	// KindService is only ever an Owner: the service principal that operates a group.
	KindService Kind = "service"
)

// Reference is one place that names a template.
type Reference struct {
	Kind Kind `json:"kind"`
	// Name identifies the holder. A node group's is cluster/name.
	Name string `json:"name"`
	// Place is a JSON Pointer to the reference in the holder.
	Place string `json:"place"`
	// Version is a number, Latest or Default.
	Version string `json:"version"`
	// Resolves is the number of the version that a launch uses.
	Resolves int64 `json:"resolves"`
	// Behind says that the version is not the latest, and Deleted that it does not exist.
	Behind  bool `json:"behind"`
	Deleted bool `json:"deleted"`
	// Owner is set for a group that EKS, Batch or another service manages, which is never moved directly.
	Owner *Owner `json:"owner,omitempty"`

	group groupFacts
}

// Owner is what manages a group. Its Name is empty if it cannot be told.
type Owner struct {
	Kind Kind   `json:"kind"`
	Name string `json:"name"`
}

// Unchecked is a kind of reference that could not be read, so that there may be more.
type Unchecked struct {
	Kind   Kind   `json:"kind"`
	Reason string `json:"reason"`
	// Denied says that IAM refused the read. Otherwise it failed, or its reply could not be understood.
	Denied bool `json:"denied"`
}

// Usage is everything that refers to a template.
type Usage struct {
	ID             string `json:"id"`
	Name           string `json:"name"`
	LatestVersion  int64  `json:"latestVersion"`
	DefaultVersion int64  `json:"defaultVersion"`
	// References are sorted by holder, with a managed group after its owner.
	References []Reference `json:"references"`
	Unchecked  []Unchecked `json:"unchecked"`
}

// Refs finds what refers to a template, in all services at once.
// A service that cannot be read is listed as unchecked, and is no error.
func (c *Client) Refs(ctx context.Context, idOrName string) (*Usage, error) {
	template, err := c.Describe(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	usage := c.usageOf(ctx, template)
	if err := cmp.Or(ctx.Err(), c.markDeleted(ctx, template, usage.References)); err != nil {
		return nil, err
	}
	return usage, nil
}

func (c *Client) usageOf(ctx context.Context, template ec2.Template) *Usage {
	kinds := []Kind{KindGroup, KindNodeGroup, KindFleet, KindSpotFleet, KindComputeEnvironment}
	found, errs := make([][]Reference, len(kinds)), make([]error, len(kinds))
	var searching sync.WaitGroup
	for i, kind := range kinds {
		searching.Go(func() { found[i], errs[i] = c.search(ctx, kind, template) })
	}
	searching.Wait()
	usage := &Usage{template.ID, template.Name, template.Latest, template.Default, append([]Reference{}, slices.Concat(found...)...), []Unchecked{}}
	for i, err := range errs {
		if err != nil {
			usage.Unchecked = append(usage.Unchecked, Unchecked{kinds[i], err.Error(), isDenied(err)})
		}
	}
	nameBatchOwners(usage.References)
	slices.SortStableFunc(usage.References, func(a, b Reference) int { return slices.Compare(a.sortKey(), b.sortKey()) })
	return usage
}

// search returns the references of one kind. With an error, it returns those that it did find.
func (c *Client) search(ctx context.Context, kind Kind, template ec2.Template) ([]Reference, error) {
	mentions, err := c.mentions(ctx, kind)
	return referencesTo(template, kind, mentions), err
}

func (c *Client) mentions(ctx context.Context, kind Kind) ([]Mention, error) {
	search := map[Kind]Search{KindGroup: c.groupMentions, KindFleet: c.fleetMentions, KindSpotFleet: c.spotFleetMentions}[kind]
	if search == nil {
		search = c.Searches[kind]
	}
	if search == nil {
		return nil, errors.New("this program does not search that service: set Searches from package launchtemplate/refs")
	}
	return search(ctx)
}

func (r *Reference) sortKey() []string {
	if r.Owner != nil {
		return []string{string(r.Owner.Kind), r.Owner.Name, r.Name}
	}
	return []string{string(r.Kind), r.Name}
}

// nameBatchOwners finds a Batch group's compute environment, whose name is in the group's.
func nameBatchOwners(references []Reference) {
	for _, environment := range references {
		for i := 0; environment.Kind == KindComputeEnvironment && i < len(references); i++ {
			group := references[i]
			if group.Owner != nil && group.Owner.Kind == KindComputeEnvironment &&
				strings.HasPrefix(strings.TrimPrefix(group.Name, "AWSBatch-"), environment.Name+"-asg-") {
				group.Owner.Name = environment.Name
			}
		}
	}
}

func (c *Client) markDeleted(ctx context.Context, template ec2.Template, references []Reference) error {
	deleted := map[int64]bool{template.Latest: false, template.Default: false}
	for i, reference := range references {
		if _, known := deleted[reference.Resolves]; !known {
			_, err := c.launchData(ctx, spec{id: template.ID, version: reference.Version})
			deleted[reference.Resolves] = errors.Is(err, ec2.ErrVersionNotFound)
			if err != nil && !deleted[reference.Resolves] {
				return err
			}
		}
		references[i].Deleted = deleted[reference.Resolves]
	}
	return nil
}

// spec is a reference as a service holds it: by id, by name or by both.
type spec struct{ id, name, version string }

// names reports whether the spec means the template. The id decides, since a name can be taken again.
func (s spec) names(template ec2.Template) bool {
	if s.id == "" {
		return s.name == template.Name
	}
	return s.id == template.ID
}

// number returns the version if it is a number, and 0 for an alias.
func (s spec) number() int64 {
	number, _ := strconv.ParseInt(s.version, 10, 64)
	return number
}

// referencesTo returns those mentions that mean the template.
func referencesTo(template ec2.Template, kind Kind, mentions []Mention) (references []Reference) {
	for _, mention := range mentions {
		s := spec{mention.TemplateID, mention.TemplateName, cmp.Or(mention.Version, Default)}
		if !s.names(template) {
			continue
		}
		reference := Reference{Kind: kind, Name: mention.Holder, Place: mention.Place, Version: s.version, Resolves: s.number()}
		if mention.group != nil {
			reference.group, reference.Owner = *mention.group, mention.group.owner
		}
		switch s.version {
		case Latest:
			reference.Resolves = template.Latest
		case Default:
			reference.Resolves = template.Default
		}
		reference.Behind = reference.Resolves < template.Latest
		references = append(references, reference)
	}
	return references
}
