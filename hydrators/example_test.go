package hydrators_test

import (
	"context"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
)

func ExampleRead() {
	var cfg aws.Config
	client := hydrators.Client(cfg, ec2.NewFromConfig)
	own := hydrators.New(hydrators.Read{
		Type:    "AWS::EC2::RouteServer",
		Paths:   []string{"/PersistRoutesDuration"},
		Actions: []string{"ec2:DescribeRouteServers"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeRouteServers(ctx, &ec2.DescribeRouteServersInput{
				RouteServerIds: []string{aws.ToString(r.ID("Id"))},
			})
			if err != nil {
				return nil, err
			}
			return hydrators.Only(out.RouteServers, "route server")
		},
	})
	fmt.Println(own.Actions("AWS::EC2::RouteServer", "/PersistRoutesDuration"))
	// Output: [ec2:DescribeRouteServers]
}
