package launchtemplate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	awsec2 "github.com/aws/aws-sdk-go-v2/service/ec2"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/codes"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/live"
)

// VersionSummary is one line of a template's history.
type VersionSummary struct {
	Number      int64     `json:"number"`
	Latest      bool      `json:"latest"`
	Default     bool      `json:"default"`
	CreatedAt   time.Time `json:"createdAt"`
	CreatedBy   string    `json:"createdBy"`
	Description string    `json:"description"`
	ImageID     string    `json:"imageId"`
	// MaskedDescription and MaskedImageID are those two as a plan shows them.
	MaskedDescription string `json:"-"`
	MaskedImageID     string `json:"-"`
	// UsedBy names the groups, node groups, fleets and compute environments that launch from the version.
	UsedBy []string `json:"usedBy"`
}

// Versions returns every version of a template, oldest first, and the kinds of user that could not be searched.
func (c *Client) Versions(ctx context.Context, idOrName string) ([]VersionSummary, []Unchecked, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, nil, err
	}
	var usage *Usage
	var searching sync.WaitGroup
	searching.Go(func() { usage = c.usageOf(ctx, template) })
	versions, err := c.templates().Versions(ctx, schema, template.ID)
	searching.Wait()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, nil, err
	}
	users := map[int64][]string{}
	for _, reference := range usage.References {
		users[reference.Resolves] = append(users[reference.Resolves], reference.Name)
	}
	summaries := make([]VersionSummary, len(versions))
	for i := range versions {
		v := &versions[i]
		image := dataOf(*v).Get("ImageId")
		summaries[i] = VersionSummary{
			Number: v.Number, Latest: i == len(versions)-1, Default: v.Default, CreatedAt: v.CreatedAt.UTC(), CreatedBy: v.CreatedBy, Description: v.Description,
			ImageID: image.Text(), UsedBy: append([]string{}, slices.Compact(users[v.Number])...),
			MaskedDescription: maskedText(schema, ec2.DescriptionPath, v.Description), MaskedImageID: maskedText(schema, imagePath, image.Text()),
		}
	}
	return summaries, usage.Unchecked, nil
}

// maskedText returns a string at a JSON Pointer as a plan shows it.
func maskedText(schema *ccpatch.Schema, pointer, text string) string {
	masked, err := schema.Mask(pointer, document.NewString(text).JSON())
	switch {
	case text == "":
		return ""
	case err != nil:
		return ccpatch.Masked
	}
	return model(masked).Text()
}

func (c *Client) readNamed(ctx context.Context, schema *ccpatch.Schema, template ec2.Template, version string) (ec2.Version, error) {
	number, err := Resolve(template, version)
	if err != nil {
		return ec2.Version{}, err
	}
	return c.templates().Version(ctx, schema, template.ID, number)
}

// GetVersion reads a template with the data and the description of one version, and with its own tags as they are now.
func (c *Client) GetVersion(ctx context.Context, resource live.Resource, version string) (*live.State, error) {
	if resource.Type != TemplateType {
		return nil, fmt.Errorf("only %s has versions, and %s has none", TemplateType, resource.Type)
	}
	template, schema, err := c.open(ctx, resource.Identifier)
	if err != nil {
		return nil, err
	}
	read, err := c.readNamed(ctx, schema, template, version)
	if err != nil {
		return nil, err
	}
	return stateAt(resource, schema, template, read)
}

// Difference is how two versions differ.
type Difference struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Changes turn the first version into the second. They hold real values, and MaskedChanges hide the secrets.
	Changes       []ccpatch.Change `json:"changes"`
	MaskedChanges []ccpatch.Change `json:"-"`
	// Findings name the settings that could not be compared.
	Findings []ccpatch.Finding `json:"findings"`
}

// Diff compares two versions. It compares their descriptions too, unless cc-patch wrote either.
func (c *Client) Diff(ctx context.Context, idOrName, from, to string) (*Difference, error) {
	template, schema, err := c.open(ctx, idOrName)
	if err != nil {
		return nil, err
	}
	before, err := c.readNamed(ctx, schema, template, from)
	if err != nil {
		return nil, err
	}
	after, err := c.readNamed(ctx, schema, template, to)
	if err != nil {
		return nil, err
	}
	first, second := model(before.Hydration.Values), model(after.Hydration.Values)
	if isGenerated(before.Description) || isGenerated(after.Description) {
		second = second.With(descriptionProperty, first.Get(descriptionProperty))
	}
	plan, err := diffValues(schema, template, first, second)
	if err != nil {
		return nil, err
	}
	difference := &Difference{before.Number, after.Number, plan.Changes, plan.MaskedChanges(), []ccpatch.Finding{}}
	for _, path := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(before.Hydration.Lossy, after.Hydration.Lossy)))) {
		difference.Findings = append(difference.Findings, ccpatch.Finding{
			Code: codes.Unchecked, Severity: ccpatch.SeverityWarning, Path: path, Message: "This setting is not in the schema, so it was not compared.",
		})
	}
	return difference, nil
}

// launchData returns the data that a reference launches with. If the template
// or the version is missing, the error wraps ec2.ErrVersionNotFound.
func (c *Client) launchData(ctx context.Context, s spec) (*ec2types.ResponseLaunchTemplateData, error) {
	input := &awsec2.DescribeLaunchTemplateVersionsInput{Versions: []string{s.version}, LaunchTemplateId: &s.id}
	if s.id == "" {
		input.LaunchTemplateId, input.LaunchTemplateName = nil, &s.name
	}
	versions, err := hydrators.Pages(func(token *string) ([]ec2types.LaunchTemplateVersion, *string, error) {
		input.NextToken = token
		page, err := c.ec2().DescribeLaunchTemplateVersions(ctx, input)
		if err != nil {
			return nil, nil, err
		}
		return page.LaunchTemplateVersions, page.NextToken, nil
	})
	var code string
	if refusal := smithy.APIError(nil); errors.As(err, &refusal) {
		code = refusal.ErrorCode()
	}
	switch {
	case strings.HasPrefix(code, "InvalidLaunchTemplate") || code == "InvalidParameterValue":
		return nil, ec2.ErrVersionNotFound
	case err != nil:
		return nil, hydrators.NameDenied(err, "ec2:DescribeLaunchTemplateVersions")
	case len(versions) == 0 || versions[0].LaunchTemplateData == nil:
		return nil, ec2.ErrVersionNotFound
	}
	return versions[0].LaunchTemplateData, nil
}
