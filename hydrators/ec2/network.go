package ec2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/ccpatch/ccpatch/hydrators"
)

func networkReads(client func() *ec2.Client) *hydrators.Set {
	return hydrators.New(hydrators.Read{
		Type:    "AWS::EC2::Subnet",
		Paths:   []string{"/EnableLniAtDeviceIndex"},
		Actions: []string{"ec2:DescribeSubnets"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: []string{aws.ToString(r.ID("SubnetId"))}})
			if err != nil {
				return nil, err
			}
			return hydrators.Only(out.Subnets, "subnet")
		},
	}, hydrators.Read{
		Type:    "AWS::EC2::NetworkInterface",
		Paths:   []string{"/PublicIpDnsHostnameTypeSpecification"},
		Actions: []string{"ec2:DescribeNetworkInterfaces"},
		Renames: map[string]string{"DnsHostnameType": "PublicIpDnsHostnameTypeSpecification"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeNetworkInterfaces(ctx, &ec2.DescribeNetworkInterfacesInput{NetworkInterfaceIds: []string{aws.ToString(r.ID("Id"))}})
			if err != nil {
				return nil, err
			}
			described, err := hydrators.Only(out.NetworkInterfaces, "network interface")
			if err != nil {
				return nil, err
			}
			// Recorded reads show an empty type for an interface that has none, and the schema refuses that.
			if options := described.PublicIpDnsNameOptions; options != nil && aws.ToString(options.DnsHostnameType) != "" {
				return options, nil
			}
			return hydrators.Object{}, nil
		},
	}, hydrators.Read{
		Type:    "AWS::EC2::RouteServer",
		Paths:   []string{"/PersistRoutesDuration"},
		Actions: []string{"ec2:DescribeRouteServers"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeRouteServers(ctx, &ec2.DescribeRouteServersInput{RouteServerIds: []string{aws.ToString(r.ID("Id"))}})
			if err != nil {
				return nil, err
			}
			server, err := hydrators.Only(out.RouteServers, "route server")
			if err != nil {
				return nil, err
			}
			// The duration is valid only while routes persist.
			if state := server.PersistRoutesState; state == types.RouteServerPersistRoutesStateDisabled || state == types.RouteServerPersistRoutesStateDisabling {
				return hydrators.Object{}, nil
			}
			return server, nil
		},
	})
}
