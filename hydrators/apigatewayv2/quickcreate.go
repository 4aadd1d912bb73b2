package apigatewayv2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2"
	"github.com/aws/aws-sdk-go-v2/service/apigatewayv2/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// quickIntegration returns the integration that quick create made, or nil if the API was made in another way.
func quickIntegration(ctx context.Context, client *apigatewayv2.Client, api *string) (*types.Integration, error) {
	integrations, err := hydrators.Pages(func(token *string) ([]types.Integration, *string, error) {
		out, err := client.GetIntegrations(ctx, &apigatewayv2.GetIntegrationsInput{ApiId: api, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.Items, out.NextToken, nil
	})
	for _, integration := range integrations {
		if aws.ToBool(integration.ApiGatewayManaged) {
			return &integration, nil
		}
	}
	return nil, err
}

// quickRoute returns the route that quick create made, or nil if the API was made in another way.
func quickRoute(ctx context.Context, client *apigatewayv2.Client, api *string) (*types.Route, error) {
	routes, err := hydrators.Pages(func(token *string) ([]types.Route, *string, error) {
		out, err := client.GetRoutes(ctx, &apigatewayv2.GetRoutesInput{ApiId: api, NextToken: token})
		if err != nil {
			return nil, nil, err
		}
		return out.Items, out.NextToken, nil
	})
	for _, route := range routes {
		if aws.ToBool(route.ApiGatewayManaged) {
			return &route, nil
		}
	}
	return nil, err
}
