// Package apigatewayv2 rebuilds the write-only values of HTTP and WebSocket APIs, and of their routes and authorizers.
package apigatewayv2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, apigatewayv2.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type:    "AWS::ApiGatewayV2::Route",
		Paths:   []string{"/AuthorizerId", "/RequestParameters"},
		Actions: []string{"apigateway:GET"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().GetRoute(ctx, &apigatewayv2.GetRouteInput{ApiId: r.ID("ApiId"), RouteId: r.ID("RouteId")})
		},
	}, hydrators.Read{
		Type: "AWS::ApiGatewayV2::Authorizer",
		Paths: []string{
			"/AuthorizerCredentialsArn", "/AuthorizerPayloadFormatVersion", "/AuthorizerResultTtlInSeconds",
			"/AuthorizerUri", "/EnableSimpleResponses",
		},
		Actions: []string{"apigateway:GET"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().GetAuthorizer(ctx, &apigatewayv2.GetAuthorizerInput{ApiId: r.ID("ApiId"), AuthorizerId: r.ID("AuthorizerId")})
		},
	}, hydrators.Read{
		Type:    "AWS::ApiGatewayV2::Api",
		Paths:   []string{"/DisableSchemaValidation"},
		Actions: []string{"apigateway:GET"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return client().GetApi(ctx, &apigatewayv2.GetApiInput{ApiId: r.ID("ApiId")})
		},
	}, hydrators.Read{
		Type:    "AWS::ApiGatewayV2::Api",
		Paths:   []string{"/CredentialsArn", "/Target"},
		Renames: map[string]string{"IntegrationUri": "Target"},
		Actions: []string{"apigateway:GET"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return quickIntegration(ctx, client(), r.ID("ApiId"))
		},
	}, hydrators.Read{
		Type:    "AWS::ApiGatewayV2::Api",
		Paths:   []string{"/RouteKey"},
		Actions: []string{"apigateway:GET"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			return quickRoute(ctx, client(), r.ID("ApiId"))
		},
	})
}
