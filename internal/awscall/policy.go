// Package awscall holds the deadlines and retries that every call to AWS gets.
package awscall

import (
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

const (
	// quickRetries lead up to the SDK's first wait after throttling, of up to a second, by doubling.
	// A listing that paid that second for each stray refusal would spend most of its time waiting.
	quickRetries = 3
	// throttledAttempts outlasts a burst of throttling, which the SDK's three attempts do not.
	throttledAttempts = quickRetries + 10
)

// patientRetryer waits throttling out, and gives up on other faults as soon as the SDK would.
type patientRetryer struct{ *retry.Standard }

// WithPolicy returns the settings with deadlines and retries, as live.WithRetries documents. Applying it twice changes nothing more.
func WithPolicy(cfg aws.Config) aws.Config {
	if cfg.Retryer == nil && cfg.RetryMode != aws.RetryModeAdaptive && cfg.RetryMaxAttempts == 0 {
		cfg.Retryer = newRetryer
	}
	cfg.APIOptions = append(slices.Clip(cfg.APIOptions), BoundAttempts, paceAttempts)
	return cfg
}

func newRetryer() aws.Retryer {
	return patientRetryer{retry.NewStandard(func(o *retry.StandardOptions) { o.MaxAttempts, o.RateLimiter = throttledAttempts, ratelimit.None })}
}

func isThrottling(fault error) bool {
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(fault).Bool()
}

// RetryDelay ends the retries by returning the fault.
func (r patientRetryer) RetryDelay(attempt int, fault error) (time.Duration, error) {
	throttled := isThrottling(fault)
	switch {
	case !throttled && attempt >= retry.DefaultMaxAttempts:
		return 0, fault
	case !throttled:
		return r.Standard.RetryDelay(attempt, fault)
	case attempt > quickRetries:
		return r.Standard.RetryDelay(attempt-quickRetries, fault)
	}
	delay, err := r.Standard.RetryDelay(attempt, fault)
	return delay >> quickRetries, err
}
