package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/words"
	"github.com/ccpatch/ccpatch/registry"
)

// fullTypeName returns the type that a name such as s3:bucket, LaunchTemplate or awscc_sqs_queue stands for. It is an error if it could stand for several.
func (a *app) fullTypeName(ctx context.Context, typed string) (string, error) {
	if strings.Count(typed, "::") == 2 && !strings.HasPrefix(typed, "aws::") {
		return typed, nil
	}
	wanted, known := withoutProvider(typed), slices.Compact(slices.Sorted(slices.Values(knownTypeNames())))
	byBoth, byResource := typesCalled(wanted, known)
	// Those that say their service, and a few well-known names, are certain without the list of all types.
	switch wellKnown := terraformNames[wanted]; {
	case len(byBoth) == 1:
		return byBoth[0], nil
	case wellKnown != "" && (strings.HasPrefix(typed, "aws_") || len(byResource) < 2):
		return wellKnown, nil
	case len(byResource) < 2 && (!a.sandbox || a.schemasPath != ""):
		all, err := a.allTypeNames(ctx)
		if err != nil {
			return "", fmt.Errorf("the short name %q needs the list of all types, unlike a full one such as AWS::SQS::Queue: %w", typed, err)
		}
		byBoth, byResource = typesCalled(wanted, all)
	}
	if len(byBoth) == 0 {
		byBoth = byResource
	}
	switch len(byBoth) {
	case 0:
		return "", fmt.Errorf("%w %q: a type is written like AWS::SQS::Queue or sqs:queue", registry.ErrUnknownType, typed)
	case 1:
		return byBoth[0], nil
	}
	return "", fmt.Errorf("%q could be any of %s; name its service too, as in sqs:queue", typed, words.Some(byBoth))
}

// allTypeNames returns the types in --schemas or in AWS's public zip.
func (a *app) allTypeNames(ctx context.Context) ([]string, error) {
	if a.schemasPath != "" {
		return registry.New(aws.Config{}, registry.Options{Path: a.schemasPath}).TypeNames(ctx)
	}
	source, err := a.schemas(ctx)
	if err != nil {
		return nil, err
	}
	return source.TypeNames(ctx)
}

// typesCalled returns the types whose service and resource have these letters, and those whose resource alone has.
func typesCalled(letters string, names []string) (byBoth, byResource []string) {
	for _, name := range names {
		switch qualified, resource := shortForms(name); letters {
		case qualified:
			byBoth = append(byBoth, name)
		case resource:
			byResource = append(byResource, name)
		}
	}
	return byBoth, byResource
}
