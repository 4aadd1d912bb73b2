package ec2

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/schema"
)

var (
	// ErrNotFound means that there is no such launch template. It is [hydrators.ErrNotFound].
	ErrNotFound = hydrators.ErrNotFound
	// ErrVersionNotFound means that the template has no such version.
	ErrVersionNotFound = errors.New("no such version")
)

// pageSize is the most that EC2 returns in one page of templates or versions.
const pageSize = 200

var idPattern = regexp.MustCompile(`^lt-([0-9a-f]{8}|[0-9a-f]{17})$`)

// Templates reads launch templates from EC2. It is safe for concurrent use.
type Templates struct {
	client func() *ec2.Client
}

// NewTemplates returns a reader whose client is made on first use.
func NewTemplates(cfg aws.Config) *Templates {
	return &Templates{client: sync.OnceValue(func() *ec2.Client { return ec2.NewFromConfig(awscall.WithPolicy(cfg)) })}
}

// Template is a launch template without its versions.
type Template struct {
	ID, Name string
	// Latest and Default are version numbers.
	Latest, Default int64
	// Tags are the template's own tags, without the aws: keys, which no user can write.
	Tags map[string]string
	// Managed says that an AWS service owns the template, so that it must not be updated.
	Managed bool
	// Stack is the name of the CloudFormation stack that holds the template, or empty.
	Stack string
}

// Describe returns the template with an id or a name, or an error that wraps [ErrNotFound].
// It makes one call, and a second only for what looks like an id and is none, since it may be a name.
func (t *Templates) Describe(ctx context.Context, idOrName string) (Template, error) {
	if idOrName == "" {
		return Template{}, errors.New("a launch template needs an id or a name")
	}
	if idPattern.MatchString(idOrName) {
		template, err := t.describe(ctx, idOrName, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateIds: []string{idOrName}})
		if !errors.Is(err, ErrNotFound) {
			return template, err
		}
	}
	return t.describe(ctx, idOrName, &ec2.DescribeLaunchTemplatesInput{LaunchTemplateNames: []string{idOrName}})
}

func (t *Templates) describe(ctx context.Context, idOrName string, input *ec2.DescribeLaunchTemplatesInput) (Template, error) {
	found, err := t.list(ctx, input)
	if err != nil && !isTemplateMissing(err) {
		return Template{}, err
	}
	for _, template := range found {
		if template.ID == idOrName || template.Name == idOrName {
			return template, nil
		}
	}
	return Template{}, notFound(idOrName)
}

func (t *Templates) list(ctx context.Context, input *ec2.DescribeLaunchTemplatesInput) ([]Template, error) {
	return hydrators.Pages(func(token *string) ([]Template, *string, error) {
		input.NextToken = token
		out, err := t.client().DescribeLaunchTemplates(ctx, input)
		if err != nil {
			return nil, nil, hydrators.NameDenied(err, describeTemplates)
		}
		if out.LaunchTemplates == nil && out.NextToken == nil {
			return nil, nil, fmt.Errorf("the reply to %s holds no list of templates, not even an empty one", describeTemplates)
		}
		page := make([]Template, len(out.LaunchTemplates))
		for i := range page {
			page[i] = newTemplate(&out.LaunchTemplates[i])
		}
		return page, out.NextToken, nil
	})
}

func newTemplate(described *types.LaunchTemplate) Template {
	template := Template{
		ID: aws.ToString(described.LaunchTemplateId), Name: aws.ToString(described.LaunchTemplateName),
		Latest: aws.ToInt64(described.LatestVersionNumber), Default: aws.ToInt64(described.DefaultVersionNumber),
		Tags: map[string]string{}, Managed: isManaged(described.Operator),
	}
	for _, tag := range described.Tags {
		if key := aws.ToString(tag.Key); !schema.IsSystemTag(key) {
			template.Tags[key] = aws.ToString(tag.Value)
		} else if key == "aws:cloudformation:stack-name" {
			template.Stack = aws.ToString(tag.Value)
		}
	}
	return template
}

func isManaged(operator *types.OperatorResponse) bool {
	return operator != nil && aws.ToBool(operator.Managed)
}

// managedPath is reported as lossy for a managed template, which blocks its update.
const managedPath = DataPath + "/Operator"

// Hydration returns the template's tags as its TagSpecifications, sorted by key.
func (t Template) Hydration() ccpatch.Hydration {
	model := document.NewObject()
	// EC2 refuses a specification without tags.
	if len(t.Tags) > 0 {
		var tags []document.Value
		for _, key := range slices.Sorted(maps.Keys(t.Tags)) {
			tags = append(tags, document.NewObject(member("Key", key), member("Value", t.Tags[key])))
		}
		specification := document.NewObject(member("ResourceType", "launch-template")).With("Tags", document.NewArray(tags...))
		model = model.With("TagSpecifications", document.NewArray(specification))
	}
	return ccpatch.Hydration{Values: model.JSON(), Known: []string{TagsPath}}
}

// Live returns the document that GetResource would return for the template.
func (t Template) Live() json.RawMessage {
	return document.NewObject(
		member("LaunchTemplateId", t.ID), member("LaunchTemplateName", t.Name),
		member("LatestVersionNumber", strconv.FormatInt(t.Latest, 10)),
		member("DefaultVersionNumber", strconv.FormatInt(t.Default, 10)),
	).JSON()
}

func member(key, text string) document.Member {
	return document.Member{Key: key, Value: document.NewString(text)}
}

func notFound(idOrName string) error {
	return fmt.Errorf("launch template %q: %w", idOrName, ErrNotFound)
}

func isTemplateMissing(err error) bool {
	return hasCode(err, "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.Malformed", "InvalidLaunchTemplateName.NotFoundException")
}

func hasCode(err error, codes ...string) bool {
	var api smithy.APIError
	return errors.As(err, &api) && slices.Contains(codes, api.ErrorCode())
}
