package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// template is a launch template in the built-in EC2.
type template struct {
	templateState
	lag lag[templateState]
}

// templateState is a template at one moment. A write replaces its slice and map and never edits
// them, so a copy is a snapshot.
type templateState struct {
	id, name string
	created  time.Time
	operator *types.OperatorResponse
	// versions is in ascending order and never empty. Numbers up to lastNumber are never used again.
	versions                  []*version
	defaultNumber, lastNumber int64
	tags                      tagSet
}

// write is called before each change to a template.
func (t *template) write() error {
	if t.operator != nil {
		return refuse("OperationNotPermitted", "The launch template %s is managed by %s and cannot be modified.", t.id, aws.ToString(t.operator.Principal))
	}
	t.lag = newLag(t.templateState)
	return nil
}

func (t *template) seenBy(r *request) templateState { return t.lag.read(r.Fault, t.templateState) }

func (t templateState) summary() *types.LaunchTemplate {
	return &types.LaunchTemplate{
		LaunchTemplateId: &t.id, LaunchTemplateName: &t.name, CreateTime: &t.created, CreatedBy: aws.String(callerARN),
		DefaultVersionNumber: &t.defaultNumber, LatestVersionNumber: &t.latest().number, Operator: t.operator, Tags: t.tags.list(),
	}
}

// findTemplate takes exactly one of id and name.
func (c *compute) findTemplate(id, name *string, verb string) (*template, error) {
	switch {
	case id != nil && name != nil:
		return nil, refuse("InvalidParameterCombination", "Either provide launch template ID or launch template name to %s the template.", verb)
	case id != nil && c.templates.get(*id) != nil:
		return c.templates.get(*id), nil
	case id != nil && !strings.HasPrefix(*id, "lt-"):
		return nil, refuse("InvalidLaunchTemplateId.Malformed", "The specified ID for the launch template, %s, is not valid.", *id)
	case id != nil:
		return nil, refuse("InvalidLaunchTemplateId.NotFound", "The specified launch template, with template ID %s, does not exist.", *id)
	case name == nil:
		return nil, refuse("MissingParameter", "The request must contain the parameter launchTemplateName or launchTemplateId")
	case c.templateByName[*name] == nil:
		return nil, refuse("InvalidLaunchTemplateName.NotFoundException", "The specified launch template, with template name %s, does not exist.", *name)
	}
	return c.templateByName[*name], nil
}

func (c *compute) templateCalled(idOrName string) *template {
	return cmp.Or(c.templates.get(idOrName), c.templateByName[idOrName])
}

var templateNamePattern = lazyPattern(`^[a-zA-Z0-9().\-/_]{3,128}$`)

// newTemplate returns a template that has no version and is not yet stored. An empty id is generated.
func (c *compute) newTemplate(id, name string) (*template, error) {
	if !templateNamePattern().MatchString(name) {
		return nil, refuse("InvalidLaunchTemplateName.MalformedException",
			"A launch template name must be between 3 and 128 characters, and may contain letters, numbers, and the following characters: - ( ) . / _.")
	}
	if c.templateByName[name] != nil || c.templates.get(id) != nil {
		return nil, refuse("InvalidLaunchTemplateName.AlreadyExistsException", "Launch template name already in use.")
	}
	for id == "" || c.templates.get(id) != nil {
		c.templateSerial++
		id = fmt.Sprintf("lt-%017x", c.templateSerial)
	}
	return &template{templateState: templateState{id: id, name: name, created: time.Now(), defaultNumber: 1}}, nil
}

func (c *compute) storeTemplate(t *template) {
	c.templates.add(t.id, t)
	c.templateByName[t.name] = t
}

func (c *compute) createTemplate(_ *request, in *ec2.CreateLaunchTemplateInput) (*ec2.CreateLaunchTemplateOutput, error) {
	data := convert[*types.ResponseLaunchTemplateData](in.LaunchTemplateData)
	if err := cmp.Or(checkVersion(data, in.VersionDescription), checkOwnTags(in.TagSpecifications)); err != nil {
		return nil, err
	}
	t, err := c.newTemplate("", aws.ToString(in.LaunchTemplateName))
	if err != nil {
		return nil, err
	}
	t.tags = specifiedTags(in.TagSpecifications)
	t.addVersion(data, in.VersionDescription)
	c.storeTemplate(t)
	return &ec2.CreateLaunchTemplateOutput{LaunchTemplate: t.summary()}, nil
}

func (c *compute) describeTemplates(r *request, in *ec2.DescribeLaunchTemplatesInput) (*ec2.DescribeLaunchTemplatesOutput, error) {
	found, err := c.namedTemplates(in.LaunchTemplateIds, in.LaunchTemplateNames)
	if err != nil {
		return nil, err
	}
	found, err = applyFilters(r, found, in.Filters, func(t *template, name string) ([]string, bool) {
		if name == "launch-template-name" {
			return []string{t.name}, true
		}
		return t.tags.filterValues(name)
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxResults, pageSize{200, 200})
	summaries := mapSlice(found, func(t *template) types.LaunchTemplate { return *t.seenBy(r).summary() })
	return &ec2.DescribeLaunchTemplatesOutput{LaunchTemplates: summaries, NextToken: token}, err
}

// namedTemplates returns every template when none is named, and fails if a named one is missing.
func (c *compute) namedTemplates(ids, names []string) ([]*template, error) {
	if len(ids) > 0 && len(names) > 0 {
		return nil, refuse("InvalidParameterCombination", "Either provide launch template IDs or launch template names to describe the templates.")
	}
	for _, id := range ids {
		if _, err := c.findTemplate(&id, nil, "describe"); err != nil {
			return nil, err
		}
	}
	for _, name := range names {
		t, err := c.findTemplate(nil, &name, "describe")
		if err != nil {
			return nil, err
		}
		ids = append(ids, t.id)
	}
	return c.templates.named(slices.Compact(slices.Sorted(slices.Values(ids)))), nil
}

func (c *compute) modifyTemplate(_ *request, in *ec2.ModifyLaunchTemplateInput) (*ec2.ModifyLaunchTemplateOutput, error) {
	t, err := c.findTemplate(in.LaunchTemplateId, in.LaunchTemplateName, "modify")
	if err != nil {
		return nil, err
	}
	v, err := t.version(cmp.Or(aws.ToString(in.DefaultVersion), defaultAlias))
	if err == nil {
		err = t.write()
	}
	if err != nil {
		return nil, err
	}
	t.defaultNumber = v.number
	return &ec2.ModifyLaunchTemplateOutput{LaunchTemplate: t.summary()}, nil
}

func (c *compute) deleteTemplate(_ *request, in *ec2.DeleteLaunchTemplateInput) (*ec2.DeleteLaunchTemplateOutput, error) {
	t, err := c.findTemplate(in.LaunchTemplateId, in.LaunchTemplateName, "delete")
	if err == nil {
		err = t.write()
	}
	if err != nil {
		return nil, err
	}
	c.templates.delete(t.id)
	delete(c.templateByName, t.name)
	return &ec2.DeleteLaunchTemplateOutput{LaunchTemplate: t.summary()}, nil
}
