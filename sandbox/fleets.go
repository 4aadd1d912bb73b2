package sandbox

import (
	"github.com/aws/aws-sdk-go-v2/service/batch"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// Fleets and compute environments are only described: they exist to refer to launch templates.

// describeFleets lists an instant fleet only when it is named, as EC2 does.
func (c *compute) describeFleets(r *request, in *ec2.DescribeFleetsInput) (*ec2.DescribeFleetsOutput, error) {
	var listed []*types.FleetData
	for _, fleet := range c.fleets.named(in.FleetIds) {
		if fleet.Type != types.FleetTypeInstant || len(in.FleetIds) > 0 {
			listed = append(listed, fleet)
		}
	}
	found, err := applyFilters(r, listed, in.Filters, func(fleet *types.FleetData, name string) ([]string, bool) {
		value, known := map[string]string{"fleet-state": string(fleet.FleetState), "type": string(fleet.Type)}[name]
		return []string{value}, known
	})
	if err != nil {
		return nil, err
	}
	found, token, err := page(r, found, in.NextToken, in.MaxResults, pageSize{1000, 1000})
	return &ec2.DescribeFleetsOutput{Fleets: values(found), NextToken: token}, err
}

func (c *compute) describeSpotFleets(r *request, in *ec2.DescribeSpotFleetRequestsInput) (*ec2.DescribeSpotFleetRequestsOutput, error) {
	found, token, err := page(r, c.spotFleets.named(in.SpotFleetRequestIds), in.NextToken, in.MaxResults, pageSize{1000, 1000})
	return &ec2.DescribeSpotFleetRequestsOutput{SpotFleetRequestConfigs: values(found), NextToken: token}, err
}

func (c *compute) serveBatch(r *request) (reply, error) {
	if r.Operation != "DescribeComputeEnvironments" {
		return reply{}, r.unsupported()
	}
	var in batch.DescribeComputeEnvironmentsInput
	if err := r.decodeBody(&in); err != nil {
		return reply{}, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	found, token, err := page(r, c.environments.named(in.ComputeEnvironments), in.NextToken, in.MaxResults, pageSize{100, 100})
	described := mapSlice(found, func(e *batchtypes.ComputeEnvironmentDetail) object { return toRESTObject(e) })
	return jsonReply(Batch, withToken(object{"computeEnvironments": described}, "nextToken", token)), err
}

// decodeBody reads the optional JSON body of an EKS or Batch request.
func (r *request) decodeBody(into any) error {
	if len(r.body) == 0 {
		return nil
	}
	if err := decodeJSON(r.body, into); err != nil {
		return refuse(r.Service.invalidParameter(), "The request body is not valid: %v", err)
	}
	return nil
}
