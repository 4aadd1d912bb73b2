// Package all joins every built-in hydrator. It links the client of each service;
// to link fewer, pass the sets of the services' own packages to [hydrators.Join].
package all

import (
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/hydrators"
	"github.com/ccpatch/ccpatch/hydrators/ec2"
)

// New returns every built-in hydrator. It is cheap: each client is made on first use.
func New(cfg aws.Config) *hydrators.Set {
	return hydrators.Join(
		ec2.New(cfg),
	)
}
