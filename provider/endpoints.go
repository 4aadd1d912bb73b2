package provider

import (
	"errors"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/cloudcontrol"
	"github.com/aws/smithy-go/middleware"
)

var errOwnEndpoint = errors.New("the call was not made, because Cloud Control has an endpoint of its own and this service has none")

// endpoints keeps the calls to other services away from AWS while a user sends Cloud Control's somewhere else.
type endpoints struct {
	cfg aws.Config
	// ofCloudControl is empty for AWS's own.
	ofCloudControl string
	// isOwn says that cfg does not lead there.
	isOwn bool
}

func newEndpoints(cfg aws.Config, given *cloudcontrol.Client) endpoints {
	e := endpoints{cfg: cfg}
	e.ofCloudControl = e.of(cloudcontrol.ServiceID, cloudcontrol.NewFromConfig(cfg).Options().BaseEndpoint)
	if given != nil && given.Options().BaseEndpoint != nil {
		e.isOwn, e.ofCloudControl = *given.Options().BaseEndpoint != e.ofCloudControl, *given.Options().BaseEndpoint
	}
	return e
}

// of returns the endpoint that cfg sets for a service whose client has the given base endpoint, or "".
func (e endpoints) of(service string, base *string) string {
	//nolint:staticcheck // pulumi-aws-native sets its users' endpoints in this way.
	if resolver := e.cfg.EndpointResolverWithOptions; resolver != nil {
		if endpoint, err := resolver.ResolveEndpoint(service, e.cfg.Region); err == nil {
			return endpoint.URL
		}
	}
	return aws.ToString(base)
}

// allows reports whether a client that is made from cfg may be used.
func (e endpoints) allows(service string, base *string) bool {
	return e.ofCloudControl == "" || !e.isOwn && e.of(service, base) != ""
}

// configFor returns cfg or, if a client that is made from it may not be used, one with which every call fails at once.
func (e endpoints) configFor(service string, base *string) aws.Config {
	cfg := e.cfg.Copy()
	if !e.allows(service, base) {
		cfg.APIOptions = []func(*middleware.Stack) error{func(*middleware.Stack) error { return errOwnEndpoint }}
	}
	return cfg
}
