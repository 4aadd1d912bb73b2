package live

import (
	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/ccpatch/ccpatch/internal/awscall"
)

// WithRetries returns the settings with cc-patch's deadlines and retries. Every client that cc-patch makes
// from an [aws.Config] has them already; use this for a client of your own that you hand to it.
//
// The first attempt of a call may take 15 seconds, and each later one 30. A call that fails or gets no answer is
// tried three times, and one that is throttled for about two minutes. Settings that already choose a retryer,
// adaptive mode or a number of attempts keep that choice. A web page in place of a reply is an error that names the endpoint.
func WithRetries(cfg aws.Config) aws.Config { return awscall.WithPolicy(cfg) }
