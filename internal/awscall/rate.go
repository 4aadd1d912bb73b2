package awscall

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"
)

// EC2 documents a bucket of 100 calls for each action, refilled at 20 a second. Cloud Control documents none,
// and has been measured at about the same rate. The burst is smaller, since calls can bunch up on their way.
const (
	burst     = 90
	perSecond = 20
)

// Rates keeps calls within a bucket for each action, so that a run on many resources is not throttled. Its zero value has full buckets.
type Rates struct {
	// AfterThrottling holds an action to its rate only once AWS has throttled it. That suits a run that only
	// reads, where a throttled call costs nothing but a retry, and where the real limit may be higher.
	AfterThrottling bool

	mu      sync.Mutex
	buckets map[string]*bucket
}

type bucket struct {
	*rate.Limiter
	admission    *semaphore.Weighted
	wasThrottled atomic.Bool
}

// pacing is what a context holds.
type pacing struct {
	rates *Rates
	pause func(context.Context, time.Duration) error
}

type pacingKey struct{}

// Pace returns a context under which each attempt of a call first waits for its turn, through pause.
// It reaches the clients that were made with [WithPolicy].
func (r *Rates) Pace(ctx context.Context, pause func(context.Context, time.Duration) error) context.Context {
	return context.WithValue(ctx, pacingKey{}, pacing{r, pause})
}

// ReserveForHandler waits for the turn of calls that a Cloud Control handler is about to make with the caller's credentials. The action
// is the SDK's service id and operation, such as EC2:DescribeImages. Outside [Rates.Pace] it returns at once.
func ReserveForHandler(ctx context.Context, action string, calls int) error {
	if p, isPaced := ctx.Value(pacingKey{}).(pacing); isPaced {
		// New updates queue here, and not in the bucket, where they would hold up the reads of those that are running.
		admission := p.rates.bucket(action).admission
		if err := admission.Acquire(ctx, 1); err != nil {
			return err
		}
		defer admission.Release(1)
	}
	return awaitTurn(ctx, action, calls)
}

func awaitTurn(ctx context.Context, action string, calls int) error {
	p, isPaced := ctx.Value(pacingKey{}).(pacing)
	if !isPaced {
		return nil
	}
	b := p.rates.bucket(action)
	if p.rates.AfterThrottling && !b.wasThrottled.Load() {
		return nil
	}
	if wait := b.ReserveN(time.Now(), calls).Delay(); wait > 0 {
		return p.pause(ctx, wait)
	}
	return nil
}

// noteThrottling starts to hold an action to its rate, with its bucket as empty as AWS's is.
func noteThrottling(ctx context.Context, action string) {
	if p, isPaced := ctx.Value(pacingKey{}).(pacing); isPaced && p.rates.AfterThrottling {
		if b := p.rates.bucket(action); !b.wasThrottled.Swap(true) {
			b.ReserveN(time.Now(), burst)
		}
	}
}

func (r *Rates) bucket(action string) *bucket {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets == nil {
		r.buckets = map[string]*bucket{}
	}
	if r.buckets[action] == nil {
		r.buckets[action] = &bucket{Limiter: rate.NewLimiter(perSecond, burst), admission: semaphore.NewWeighted(1)}
	}
	return r.buckets[action]
}

var takeTurn = middleware.FinalizeMiddlewareFunc("CCPatchTakeTurn",
	func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		action := awsmiddleware.GetServiceID(ctx) + ":" + awsmiddleware.GetOperationName(ctx)
		if err := awaitTurn(ctx, action, 1); err != nil {
			return middleware.FinalizeOutput{}, middleware.Metadata{}, err
		}
		out, metadata, err := next.HandleFinalize(ctx, in)
		if err != nil && isThrottling(err) {
			noteThrottling(ctx, action)
		}
		return out, metadata, err
	})

// paceAttempts is an API option that has each attempt obey [Rates.Pace]. Adding it twice does no harm.
func paceAttempts(stack *middleware.Stack) error {
	if _, present := stack.Finalize.Get(takeTurn.ID()); present {
		return nil
	}
	return stack.Finalize.Add(takeTurn, middleware.After)
}
