package awscall

import (
	"errors"
	"testing"
	"time"

	"github.com/aws/smithy-go"
)

func TestWaitsAfterThrottlingStartShortAndDouble(t *testing.T) {
	retryer, bound := newRetryer(), 125*time.Millisecond
	var patience time.Duration
	for attempt := 1; attempt < retryer.MaxAttempts(); attempt++ {
		// The SDK draws each wait at random below its bound, and takes no seed.
		var longest time.Duration
		for range 100 {
			delay, err := retryer.RetryDelay(attempt, &smithy.GenericAPIError{Code: "RequestLimitExceeded"})
			if err != nil {
				t.Fatal(err)
			}
			longest = max(longest, delay)
		}
		if longest > bound || longest < bound/2 {
			t.Errorf("attempt %d: waits of up to %s, want up to %s", attempt, longest, bound)
		}
		patience, bound = patience+bound, min(2*bound, 20*time.Second)
	}
	if patience < 100*time.Second {
		t.Errorf("gives up after at most %s", patience)
	}
}

func TestOtherFaultsEndAtTheThirdAttempt(t *testing.T) {
	fault := &smithy.GenericAPIError{Code: "InternalError"}
	for attempt, want := range map[int]error{2: nil, 3: fault} {
		if _, err := newRetryer().RetryDelay(attempt, fault); !errors.Is(err, want) {
			t.Errorf("attempt %d: got %v, want %v", attempt, err, want)
		}
	}
}
