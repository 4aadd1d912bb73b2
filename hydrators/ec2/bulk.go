package ec2

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"golang.org/x/sync/errgroup"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/hydrate"
)

// singleReads bounds how many templates All reads again at once.
const singleReads = 8

// Snapshot is a template with its latest version.
type Snapshot struct {
	Template
	Version Version
	// Hydration holds every write-only value: the version's and the template's tags.
	Hydration ccpatch.Hydration
	// Err says why this template could not be read. Only Template is then set.
	Err error
}

// All returns every template of the account and region with its latest version, in EC2's order.
// It takes two calls for each 200 templates. A template that changed between the two
// listings is read again by itself, and left out if it is gone.
func (t *Templates) All(ctx context.Context, schema *ccpatch.Schema) ([]Snapshot, error) {
	templates, latest, err := t.listBoth(ctx, schema)
	if err != nil {
		return nil, err
	}
	snapshots := make([]Snapshot, 0, len(templates))
	for _, template := range templates {
		snapshots = append(snapshots, Snapshot{Template: template, Version: latest[template.ID]})
		delete(latest, template.ID)
	}
	for id := range latest {
		snapshots = append(snapshots, Snapshot{Template: Template{ID: id}})
	}
	var group errgroup.Group
	group.SetLimit(singleReads)
	for i := range snapshots {
		group.Go(func() error {
			snapshots[i].Err = t.complete(ctx, schema, &snapshots[i])
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(snapshots, func(s Snapshot) bool { return errors.Is(s.Err, ErrNotFound) }), nil
}

// List returns every template of the account and region, in one call for each 200.
func (t *Templates) List(ctx context.Context) ([]Template, error) {
	return t.list(ctx, &ec2.DescribeLaunchTemplatesInput{MaxResults: aws.Int32(pageSize)})
}

// Among returns the templates with these ids, in one call for each 200. EC2 refuses the whole call if one of them is missing.
func (t *Templates) Among(ctx context.Context, ids []string) (templates []Template, _ error) {
	for some := range slices.Chunk(ids, pageSize) {
		found, err := t.list(ctx, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: some})
		if err != nil {
			return nil, err
		}
		templates = append(templates, found...)
	}
	return templates, nil
}

// EachAliased calls visit with the version that an alias, $Latest or $Default, names in each
// template of the account and region. It makes one call for each 200, and keeps none of them.
func (t *Templates) EachAliased(ctx context.Context, schema *ccpatch.Schema, alias string, visit func(templateID string, version Version) error) error {
	input := &ec2.DescribeLaunchTemplateVersionsInput{Versions: []string{alias}, MaxResults: aws.Int32(pageSize)}
	return t.eachVersion(ctx, schema, input, func(version Version) error { return visit(version.templateID, version) })
}

func (t *Templates) listBoth(ctx context.Context, schema *ccpatch.Schema) (templates []Template, latest map[string]Version, err error) {
	latest = map[string]Version{}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		templates, err = t.List(ctx)
		return err
	})
	group.Go(func() error {
		return t.EachAliased(ctx, schema, "$Latest", func(templateID string, version Version) error {
			latest[templateID] = version
			return nil
		})
	})
	err = group.Wait()
	return templates, latest, err
}

// complete fills in a snapshot's hydration, first reading the template again if its listings disagree.
func (t *Templates) complete(ctx context.Context, schema *ccpatch.Schema, s *Snapshot) (err error) {
	if s.Version.Number == 0 || s.Version.Number != s.Latest {
		s.Version = Version{}
		template, err := t.Describe(ctx, s.ID)
		if err != nil {
			return err
		}
		s.Template = template
		s.Version, err = t.AwaitVersion(ctx, schema, s.ID, s.Latest)
		if err != nil {
			return err
		}
	}
	s.Hydration, err = hydrate.Merge(s.Version.Hydration, s.Template.Hydration())
	return err
}
