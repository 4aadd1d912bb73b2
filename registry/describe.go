package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
	"github.com/aws/smithy-go"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/awscall"
	"github.com/ccpatch/ccpatch/internal/store"
)

// The failures of DescribeType for which the public zip stands in.
var (
	errNoCredentials = errors.New("there are no AWS credentials")
	errDenied        = errors.New("the IAM action cloudformation:DescribeType is denied")
)

type describeFunc = func(context.Context, *cloudformation.DescribeTypeInput, ...func(*cloudformation.Options)) (*cloudformation.DescribeTypeOutput, error)

// describe returns a schema from the disk cache or else from DescribeType.
func (r *Registry) describe(ctx context.Context, key typeVersion) (*ccpatch.Schema, error) {
	if r.options.DescribeType != nil {
		data, err := callDescribeType(ctx, r.options.DescribeType, key)
		if err != nil {
			return nil, err
		}
		return r.compile(data, key.typeName)
	}
	account, err := r.account(ctx)
	if err != nil {
		return nil, err
	}
	if r.config.Region == "" {
		return nil, ErrNoRegion
	}
	client := cloudformation.NewFromConfig(awscall.WithPolicy(r.config))
	cacheKey := store.Key(aws.ToString(client.Options().BaseEndpoint), account, r.config.Region, key.typeName, key.versionID)
	if schema, err := r.compile(r.cache.Get(cacheKey), key.typeName); err == nil {
		return schema, nil
	}
	data, err := callDescribeType(ctx, client.DescribeType, key)
	if errors.Is(err, ErrUnknownType) {
		return nil, fmt.Errorf("%w in %s", err, r.config.Region)
	}
	if err != nil {
		return nil, err
	}
	schema, err := r.compile(data, key.typeName)
	if err == nil {
		_ = r.cache.Put(cacheKey, data) // Without a cache the next run asks again.
	}
	return schema, err
}

// account returns text that stands for the caller's account. An access key belongs
// to one account, so it can do that without a call to STS.
func (r *Registry) account(ctx context.Context) (string, error) {
	if r.config.Credentials == nil {
		return "", errNoCredentials
	}
	credentials, err := r.config.Credentials.Retrieve(ctx)
	if err != nil {
		return "", fmt.Errorf("%w: %w", errNoCredentials, err)
	}
	return cmp.Or(credentials.AccountID, credentials.AccessKeyID), nil
}

func callDescribeType(ctx context.Context, describe describeFunc, key typeVersion) ([]byte, error) {
	input := &cloudformation.DescribeTypeInput{Type: types.RegistryTypeResource, TypeName: &key.typeName}
	if key.versionID != "" {
		input.VersionId = &key.versionID
	}
	output, err := describe(ctx, input)
	switch {
	case err == nil:
		return []byte(aws.ToString(output.Schema)), nil
	case errors.As(err, new(*types.TypeNotFoundException)):
		return nil, fmt.Errorf("%w %s", ErrUnknownType, key.typeName)
	case strings.HasPrefix(errorCode(err), "AccessDenied"):
		return nil, fmt.Errorf("%w: %w", errDenied, err)
	case isExpired(err):
		return nil, expiredError(key.typeName, err)
	}
	return nil, fmt.Errorf("the schema of %s could not be read: %w", key.typeName, err)
}

func errorCode(err error) string {
	var refusal smithy.APIError
	if errors.As(err, &refusal) {
		return refusal.ErrorCode()
	}
	return ""
}

// isExpired recognises a session token that a service refuses, and an IAM Identity Center
// sign-in that has run out. The SDK gives the second no code, and words it in more than one way.
func isExpired(err error) bool {
	says := func(text string) bool { return strings.Contains(err.Error(), text) }
	isSignedOut := says("SSO session has expired") || says("SSO token is expired") || says("refresh cached SSO token failed")
	return isSignedOut || strings.HasPrefix(errorCode(err), "ExpiredToken")
}

func expiredError(typeName string, cause error) error {
	return fmt.Errorf("the AWS credentials have expired, so the schema of %s could not be read; renew them and try again: %w", typeName, cause)
}
