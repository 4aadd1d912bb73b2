// Package eventbridge rebuilds the write-only values of EventBridge connections.
package eventbridge

import (
	"cmp"
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge"
	"github.com/aws/aws-sdk-go-v2/service/eventbridge/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, eventbridge.NewFromConfig)
	return hydrators.New(hydrators.Read{
		Type: "AWS::Events::Connection",
		Paths: []string{
			"/AuthParameters/InvocationHttpParameters",
			"/AuthParameters/OAuthParameters/OAuthHttpParameters/BodyParameters",
			"/AuthParameters/OAuthParameters/OAuthHttpParameters/HeaderParameters",
			"/AuthParameters/OAuthParameters/OAuthHttpParameters/QueryStringParameters",
		},
		Actions: []string{"events:DescribeConnection"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeConnection(ctx, &eventbridge.DescribeConnectionInput{Name: r.ID("Name")})
			if err != nil {
				return nil, err
			}
			auth, err := hydrators.Present(out.AuthParameters, "authorization parameters")
			if err != nil {
				return nil, err
			}
			oauth := cmp.Or(auth.OAuthParameters, &types.ConnectionOAuthResponseParameters{})
			return hydrators.Object{"AuthParameters": hydrators.Object{
				"InvocationHttpParameters": unlessSecret(auth.InvocationHttpParameters),
				"OAuthParameters":          hydrators.Object{"OAuthHttpParameters": unlessSecret(oauth.OAuthHttpParameters)},
			}}, nil
		},
	})
}

// unlessSecret returns the parameters, which are unknown if the value of any is a secret.
func unlessSecret(all *types.ConnectionHttpParameters) any {
	if all == nil {
		return nil
	}
	hasSecret := slices.ContainsFunc(all.BodyParameters, func(p types.ConnectionBodyParameter) bool { return p.IsValueSecret }) ||
		slices.ContainsFunc(all.HeaderParameters, func(p types.ConnectionHeaderParameter) bool { return p.IsValueSecret }) ||
		slices.ContainsFunc(all.QueryStringParameters, func(p types.ConnectionQueryStringParameter) bool { return p.IsValueSecret })
	return hydrators.UnknownIf(hasSecret, all)
}
