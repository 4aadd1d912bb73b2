package sandbox

import (
	"context"
	"errors"
	"fmt"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	batchtypes "github.com/aws/aws-sdk-go-v2/service/batch/types"
	ec2types "github.com/aws/aws-sdk-go-v2/service/ec2/types"
)

// This file lets tests set up and inspect an account. Nothing here is a Call or suffers a Fault.

var errNeedsBuiltIn = errors.New("sandbox: this needs the built-in EC2, and a backend is in use")

// Put adds a resource from its model in JSON, write-only values included, and returns its identifier.
// The model is not validated, so it can hold the faults that real reads have.
//
// Templates, groups and node groups are created in their services. A group's references may hold
// aliases, and both an id and a name. Any other type is stored exactly as given, plus an identifier
// if it has none, in the place of any resource with the same identifier.
func (s *Sandbox) Put(typeName, model string) (id string, err error) {
	parsed, err := decodeObject([]byte(model))
	if err != nil {
		return "", fmt.Errorf("sandbox: model of %s: %w", typeName, err)
	}
	err = s.withSchema(typeName, func(schema *resourceSchema) error {
		switch typeName {
		case TemplateType:
			id, err = templateHandler{s.control}.create(context.Background(), parsed)
		case GroupType:
			id, err = groupHandler{s.control, schema}.put(parsed)
		case NodegroupType:
			id, err = nodegroupHandler{s.control.store(schema)}.put(context.Background(), parsed)
		default:
			id, err = s.control.store(schema).put(parsed)
			s.control.forget(resourceKey{typeName, id})
		}
		return err
	})
	return id, err
}

// MakeUnfindable keeps a resource in its type's listing, and makes Cloud Control answer every other call
// for it with "not found". Putting the resource again undoes that.
func (s *Sandbox) MakeUnfindable(typeName, id string) error {
	return s.withSchema(typeName, func(schema *resourceSchema) error {
		_, err := s.control.handler(schema).read(context.Background(), id)
		s.control.unfindable[resourceKey{typeName, id}] = err == nil
		return err
	})
}

// Model returns what a resource's handler holds, in JSON. For a type that is stored as given, that
// includes its write-only values. For a template's data, use [Sandbox.Template].
func (s *Sandbox) Model(typeName, id string) (model string, err error) {
	err = s.withSchema(typeName, func(schema *resourceSchema) error {
		held, err := s.control.handler(schema).read(context.Background(), id)
		if err == nil {
			model = string(encodeJSON(held))
		}
		return err
	})
	return model, err
}

// LastDesired returns, in JSON, the whole desired state that a resource's last update handed to its
// handler, write-only values included. It is false if no update has reached the handler.
func (s *Sandbox) LastDesired(typeName, id string) (string, bool) {
	s.control.mu.Lock()
	defer s.control.mu.Unlock()
	s.control.runDue()
	last := s.control.updates[resourceKey{typeName, id}]
	if last == nil {
		return "", false
	}
	return string(encodeJSON(last.desired)), true
}

func (s *Sandbox) withSchema(typeName string, use func(*resourceSchema) error) error {
	schema, err := s.schemas.lookup(typeName)
	if err != nil {
		return err
	}
	s.control.mu.Lock()
	defer s.control.mu.Unlock()
	s.control.runDue()
	return use(schema)
}

func (s *Sandbox) withCompute(use func(*compute) error) error {
	if s.backend != nil {
		return errNeedsBuiltIn
	}
	s.control.settle()
	s.compute.mu.Lock()
	defer s.compute.mu.Unlock()
	return use(s.compute)
}

// AddGroup creates an Auto Scaling group as CreateAutoScalingGroup does. It is quicker than Put.
func (s *Sandbox) AddGroup(in *autoscaling.CreateAutoScalingGroupInput) error {
	if s.backend != nil {
		_, err := s.autoScalingClient().CreateAutoScalingGroup(context.Background(), in)
		return err
	}
	return s.withCompute(func(c *compute) error {
		_, err := c.createGroup(nil, in)
		return err
	})
}

// AddFleet adds an EC2 Fleet for DescribeFleets to return as given. It needs a FleetId.
func (s *Sandbox) AddFleet(fleet ec2types.FleetData) error {
	return s.withCompute(func(c *compute) error { return addCopy(&c.fleets, fleet.FleetId, fleet) })
}

// AddSpotFleet adds a Spot Fleet for DescribeSpotFleetRequests to return as given. It needs a
// SpotFleetRequestId.
func (s *Sandbox) AddSpotFleet(fleet ec2types.SpotFleetRequestConfig) error {
	return s.withCompute(func(c *compute) error { return addCopy(&c.spotFleets, fleet.SpotFleetRequestId, fleet) })
}

// AddComputeEnvironment adds a Batch compute environment for DescribeComputeEnvironments to return as
// given. It needs a ComputeEnvironmentName.
func (s *Sandbox) AddComputeEnvironment(environment batchtypes.ComputeEnvironmentDetail) error {
	s.compute.mu.Lock()
	defer s.compute.mu.Unlock()
	name := environment.ComputeEnvironmentName
	if environment.ComputeEnvironmentArn == nil {
		environment.ComputeEnvironmentArn = aws.String(arn("batch", s.opts.Region, "compute-environment/"+aws.ToString(name)))
	}
	return addCopy(&s.compute.environments, name, environment)
}

func addCopy[T any](rows *table[T], key *string, row T) error {
	if aws.ToString(key) == "" {
		return fmt.Errorf("sandbox: the %T has no id or name", row)
	}
	rows.add(*key, convert[*T](row))
	return nil
}
