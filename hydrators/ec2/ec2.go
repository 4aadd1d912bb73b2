// Package ec2 rebuilds the write-only values of launch templates, subnets, network interfaces, route servers
// and capacity reservations, and reads templates and their versions one at a time or in bulk.
package ec2

import (
	"context"
	"errors"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators"
)

// LaunchTemplateType is the resource type of a launch template.
const LaunchTemplateType = "AWS::EC2::LaunchTemplate"

// The write-only paths of a launch template.
const (
	DataPath        = "/LaunchTemplateData"
	DescriptionPath = "/VersionDescription"
	TagsPath        = "/TagSpecifications"
)

const (
	describeTemplates = "ec2:DescribeLaunchTemplates"
	describeVersions  = "ec2:DescribeLaunchTemplateVersions"
)

// New returns the package's hydrators.
func New(cfg aws.Config) *hydrators.Set {
	templates := NewTemplates(cfg)
	return hydrators.Join(templateReads(templates), networkReads(templates.client), capacityReads(templates.client))
}

func templateReads(templates *Templates) *hydrators.Set {
	return hydrators.New(hydrators.Read{
		Type:    LaunchTemplateType,
		Paths:   []string{DataPath, DescriptionPath},
		Actions: []string{describeVersions},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			// $Latest could by now be another version than the one that the read saw.
			latest, err := strconv.ParseInt(aws.ToString(r.Text("/LatestVersionNumber")), 10, 64)
			if err != nil {
				return nil, errors.New("the read has no LatestVersionNumber")
			}
			version, err := templates.AwaitVersion(ctx, r.Schema, aws.ToString(r.ID("LaunchTemplateId")), latest)
			return version.Hydration, err
		},
	}, hydrators.Read{
		Type:    LaunchTemplateType,
		Paths:   []string{TagsPath},
		Actions: []string{describeTemplates},
		Fetch: func(ctx context.Context, r *hydrators.Resource) (any, error) {
			template, err := templates.Describe(ctx, aws.ToString(r.ID("LaunchTemplateId")))
			return template.Hydration(), err
		},
	})
}
