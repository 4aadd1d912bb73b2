package sandbox

import (
	"context"
	"maps"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// templateHandler is the handler of AWS::EC2::LaunchTemplate.
type templateHandler struct{ *control }

func (h templateHandler) create(ctx context.Context, desired object) (string, error) {
	in, err := templateInput(desired)
	if err != nil {
		return "", err
	}
	if in.LaunchTemplateName == nil {
		in.LaunchTemplateName = aws.String("LaunchTemplate_" + strconv.Itoa(h.nextSerial()))
	}
	out, err := h.sandbox.ec2Client().CreateLaunchTemplate(ctx, in)
	if err != nil {
		return "", handlerFailure("Ec2", err)
	}
	return aws.ToString(out.LaunchTemplate.LaunchTemplateId), nil
}

// templateInput also refuses what AWS's handler would send to EC2 and Go's SDK would silently drop.
func templateInput(desired object) (*ec2.CreateLaunchTemplateInput, error) {
	for _, options := range (pointer{"LaunchTemplateData", "MetadataOptions"}).objects(desired) {
		for name, value := range options {
			if value == "" {
				return nil, refuse("InvalidRequest", "The value '' is not valid for %s.%s", name, failureSource("Ec2"))
			}
		}
	}
	in := &ec2.CreateLaunchTemplateInput{}
	if err := bind(desired, in); err != nil {
		return nil, err
	}
	if err := checkOwnTags(in.TagSpecifications); err != nil {
		return nil, refuse("InvalidRequest", "%s%s", asAPIError(err).message, failureSource("Ec2"))
	}
	return in, nil
}

func (h templateHandler) describe(ctx context.Context, id string) (types.LaunchTemplate, error) {
	out, err := h.sandbox.ec2Client().DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{id}})
	if err != nil {
		return types.LaunchTemplate{}, handlerFailure("Ec2", err)
	}
	if len(out.LaunchTemplates) == 0 {
		return types.LaunchTemplate{}, notFound(TemplateType, id)
	}
	return out.LaunchTemplates[0], nil
}

func (h templateHandler) read(ctx context.Context, id string) (object, error) {
	t, err := h.describe(ctx, id)
	return templateModel(t), err
}

func templateModel(t types.LaunchTemplate) object {
	return object{
		"LaunchTemplateId":     aws.ToString(t.LaunchTemplateId),
		"LaunchTemplateName":   aws.ToString(t.LaunchTemplateName),
		"LatestVersionNumber":  versionText(aws.ToInt64(t.LatestVersionNumber)),
		"DefaultVersionNumber": versionText(aws.ToInt64(t.DefaultVersionNumber)),
	}
}

// update always makes a version: with no data in the previous state, it has nothing to compare.
func (h templateHandler) update(ctx context.Context, c change) error {
	desired, err := templateInput(c.desired)
	if err != nil {
		return err
	}
	in := &ec2.CreateLaunchTemplateVersionInput{
		LaunchTemplateId:   &c.id,
		LaunchTemplateData: desired.LaunchTemplateData,
		VersionDescription: desired.VersionDescription,
	}
	if h.sandbox.opts.InheritVersions {
		in.SourceVersion = aws.String(text(c.previous, "LatestVersionNumber"))
	}
	if _, err := h.sandbox.ec2Client().CreateLaunchTemplateVersion(ctx, in); err != nil {
		return handlerFailure("Ec2", err)
	}
	if c.partial || h.sandbox.opts.TemplateTags == TagsIgnored {
		return nil
	}
	return h.writeTags(ctx, c.id, specifiedTags(desired.TagSpecifications))
}

func (h templateHandler) writeTags(ctx context.Context, id string, wanted tagSet) error {
	t, err := h.describe(ctx, id)
	if err != nil {
		return err
	}
	removed := tagsOf(t.Tags)
	changed := maps.Clone(wanted)
	maps.DeleteFunc(changed, removed.has)
	maps.DeleteFunc(removed, func(key, _ string) bool {
		_, stays := wanted[key]
		return stays || isSystemTag(key)
	})
	client := h.sandbox.ec2Client()
	if len(changed) > 0 {
		_, err = client.CreateTags(ctx, &ec2.CreateTagsInput{Resources: []string{id}, Tags: changed.list()})
	}
	if err == nil && len(removed) > 0 && h.sandbox.opts.TemplateTags == TagsReplaced {
		_, err = client.DeleteTags(ctx, &ec2.DeleteTagsInput{Resources: []string{id}, Tags: removed.list()})
	}
	return handlerFailure("Ec2", err)
}

func (h templateHandler) delete(ctx context.Context, id string) error {
	_, err := h.sandbox.ec2Client().DeleteLaunchTemplate(ctx, &ec2.DeleteLaunchTemplateInput{LaunchTemplateId: &id})
	return handlerFailure("Ec2", err)
}

func (h templateHandler) list(ctx context.Context, token *string, limit int32) ([]object, *string, error) {
	out, err := h.sandbox.ec2Client().DescribeLaunchTemplates(ctx, &ec2.DescribeLaunchTemplatesInput{NextToken: token, MaxResults: &limit})
	if err != nil {
		return nil, nil, handlerFailure("Ec2", err)
	}
	return mapSlice(out.LaunchTemplates, templateModel), out.NextToken, nil
}
