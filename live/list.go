package live

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"

	"github.com/ccpatch/ccpatch/hydrators"
)

// Listed is a resource as ListResources names it.
type Listed struct {
	Resource
	// Properties holds at least the identifier. AWS does not promise more.
	Properties json.RawMessage
}

// List returns every resource of the type that kind names, each once. Its Identifier is not used.
// Some types can be listed only within a parent, such as a cluster's node groups: parent, which
// may be nil, is a JSON object of the properties that name it.
func (c *Client) List(ctx context.Context, kind Resource, parent json.RawMessage) ([]Listed, error) {
	input := &cloudcontrol.ListResourcesInput{
		TypeName: &kind.Type, TypeVersionId: optional(kind.TypeVersionID), RoleArn: optional(kind.RoleArn), ResourceModel: optional(string(parent)),
	}
	seen := map[string]bool{}
	listed, err := hydrators.Pages(func(token *string) (page []Listed, next *string, err error) {
		input.NextToken = token
		output, err := c.CloudControl.ListResources(ctx, input)
		if err != nil {
			return nil, nil, err
		}
		if output.TypeName == nil && output.ResourceDescriptions == nil && output.NextToken == nil {
			return nil, nil, errors.New("the answer is empty")
		}
		for _, description := range output.ResourceDescriptions {
			resource := kind
			resource.Identifier = aws.ToString(description.Identifier)
			if resource.Identifier == "" {
				return nil, nil, errors.New("the answer has a resource with no identifier")
			}
			if !seen[resource.Identifier] {
				page = append(page, Listed{resource, json.RawMessage(aws.ToString(description.Properties))})
			}
			seen[resource.Identifier] = true
		}
		return page, output.NextToken, nil
	})
	if err != nil {
		return nil, fmt.Errorf("listing %s (cloudformation:ListResources): %w", kind.Type, err)
	}
	return listed, nil
}
