package ec2

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/ccpatch/ccpatch/hydrators"
)

func capacityReads(client func() *ec2.Client) *hydrators.Set {
	return hydrators.New(hydrators.Read{
		Type:    "AWS::EC2::CapacityReservation",
		Paths:   []string{"/UnusedReservationBillingOwnerId"},
		Actions: []string{"ec2:DescribeCapacityReservations"},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			out, err := client().DescribeCapacityReservations(ctx, &ec2.DescribeCapacityReservationsInput{CapacityReservationIds: []string{aws.ToString(r.ID("Id"))}})
			if err != nil {
				return nil, err
			}
			reservation, err := hydrators.Only(out.CapacityReservations, "capacity reservation")
			if err != nil {
				return nil, err
			}
			// An account that was asked to pay shows only once it has accepted.
			return hydrators.UnknownIf(reservation.UnusedReservationBillingOwnerId == nil, reservation), nil
		},
	})
}
