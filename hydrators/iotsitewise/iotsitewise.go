// Package iotsitewise rebuilds the write-only values of IoT SiteWise asset models.
package iotsitewise

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/iotsitewise"
	"github.com/aws/aws-sdk-go-v2/service/iotsitewise/types"
	"github.com/aws/smithy-go/middleware"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/ccpatch/ccpatch/hydrators"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	client := hydrators.Client(cfg, iotsitewise.NewFromConfig)
	// The service gives a hierarchy's ID, whichever of these named it.
	hierarchies := inEveryProperty(
		"/Type/Metric/Variables/*/Value/HierarchyId",
		"/Type/Transform/Variables/*/Value/HierarchyExternalId",
		"/Type/Transform/Variables/*/Value/HierarchyId",
		"/Type/Transform/Variables/*/Value/HierarchyLogicalId",
	)
	return hydrators.New(hydrators.Read{
		Type: "AWS::IoTSiteWise::AssetModel",
		Paths: slices.Concat(hierarchies, inEveryProperty(
			"/DataTypeSpec",
			"/Type/Metric/Variables/*/Value/PropertyPath/*/Name",
			"/Type/Transform/Variables/*/Value/PropertyPath/*/Name",
		)),
		Hidden:  hierarchies,
		Actions: []string{"iotsitewise:DescribeAssetModel"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeAssetModel(ctx, &iotsitewise.DescribeAssetModelInput{AssetModelId: r.ID("AssetModelId")}, keepLocalHost)
			if err != nil {
				return nil, err
			}
			all := slices.Clone(out.AssetModelProperties)
			for _, composite := range out.AssetModelCompositeModels {
				all = append(all, composite.Properties...)
			}
			return hydrators.Object{
				"AssetModelProperties": properties(r, "/AssetModelProperties", all),
				"AssetModelCompositeModels": eachLive(r, "/AssetModelCompositeModels", func(at string) any {
					return hydrators.Object{"CompositeModelProperties": properties(r, at+"/CompositeModelProperties", all)}
				}),
			}, nil
		},
	})
}

// keepLocalHost stops the SDK from putting "api." before an endpoint that is an address or localhost, as an emulator's is.
func keepLocalHost(o *iotsitewise.Options) {
	endpoint, err := url.Parse(aws.ToString(o.BaseEndpoint))
	if err != nil || endpoint.Hostname() != "localhost" && net.ParseIP(endpoint.Hostname()) == nil {
		return
	}
	keep := func(ctx context.Context, in middleware.InitializeInput, next middleware.InitializeHandler) (middleware.InitializeOutput, middleware.Metadata, error) {
		return next.HandleInitialize(smithyhttp.DisableEndpointHostPrefix(ctx, true), in)
	}
	o.APIOptions = append(o.APIOptions, func(stack *middleware.Stack) error {
		return stack.Initialize.Add(middleware.InitializeMiddlewareFunc("KeepLocalHost", keep), middleware.Before)
	})
}

func inEveryProperty(pointers ...string) []string {
	var paths []string
	for _, pointer := range pointers {
		paths = append(paths, "/AssetModelProperties/*"+pointer, "/AssetModelCompositeModels/*/CompositeModelProperties/*"+pointer)
	}
	return paths
}

// eachLive gives a value for each item of a list that GetResource returned, whose order the service need not share.
func eachLive(r *hydrators.Resource, list string, value func(at string) any) []any {
	var items []any
	for {
		at := fmt.Sprintf("%s/%d", list, len(items))
		if r.Live(at) == nil {
			return items
		}
		items = append(items, value(at))
	}
}

func properties(r *hydrators.Resource, list string, all []types.AssetModelProperty) []any {
	return eachLive(r, list, func(at string) any {
		id := r.Text(at + "/Id")
		i := slices.IndexFunc(all, func(p types.AssetModelProperty) bool { return id != nil && aws.ToString(p.Id) == *id })
		if i < 0 || all[i].Type == nil {
			return hydrators.Unknown{}
		}
		kind := hydrators.Object{}
		if metric := all[i].Type.Metric; metric != nil {
			kind["Metric"] = variables(r, at+"/Type/Metric", metric.Variables)
		}
		if transform := all[i].Type.Transform; transform != nil {
			kind["Transform"] = variables(r, at+"/Type/Transform", transform.Variables)
		}
		return hydrators.Object{"DataTypeSpec": all[i].DataTypeSpec, "Type": kind}
	})
}

func variables(r *hydrators.Resource, formula string, all []types.ExpressionVariable) hydrators.Object {
	return hydrators.Object{"Variables": eachLive(r, formula+"/Variables", func(at string) any {
		name := aws.ToString(r.Text(at + "/Name"))
		i := slices.IndexFunc(all, func(v types.ExpressionVariable) bool { return aws.ToString(v.Name) == name })
		if i < 0 || all[i].Value == nil {
			return hydrators.Unknown{}
		}
		value := all[i].Value
		// The service may give a path for a variable that names its property in another way.
		segments := eachLive(r, at+"/Value/PropertyPath", func(string) any { return nil })
		return hydrators.Object{"Value": hydrators.Object{
			"PropertyPath": hydrators.UnknownIf(len(segments) != len(value.PropertyPath), value.PropertyPath),
			"HierarchyId":  value.HierarchyId, "HierarchyExternalId": value.HierarchyId, "HierarchyLogicalId": value.HierarchyId,
		}}
	})}
}
