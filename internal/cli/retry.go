package cli

import (
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// throttledAttempts outlasts a burst of throttling, which the SDK's three attempts do not.
const throttledAttempts = 10

// patientRetryer waits throttling out, and gives up on other faults as soon as the SDK would.
type patientRetryer struct{ *retry.Standard }

func newRetryer() aws.Retryer {
	return patientRetryer{retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts, o.RateLimiter = throttledAttempts, ratelimit.None })}
}

// RetryDelay ends the retries by returning the fault.
func (r patientRetryer) RetryDelay(attempt int, fault error) (time.Duration, error) {
	throttled := retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(fault).Bool()
	if attempt >= retry.DefaultMaxAttempts && !throttled {
		return 0, fault
	}
	return r.Standard.RetryDelay(attempt, fault)
}
