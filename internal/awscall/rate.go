package awscall

import (
	"context"
	"sync"
	"time"

	awsmiddleware "github.com/aws/aws-sdk-go-v2/aws/middleware"
	"github.com/aws/smithy-go/middleware"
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
	mu      sync.Mutex
	buckets map[string]*rate.Limiter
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

func (r *Rates) reserve(action string) time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.buckets == nil {
		r.buckets = map[string]*rate.Limiter{}
	}
	if r.buckets[action] == nil {
		r.buckets[action] = rate.NewLimiter(perSecond, burst)
	}
	return r.buckets[action].Reserve().Delay()
}

var takeTurn = middleware.FinalizeMiddlewareFunc("CCPatchTakeTurn",
	func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (middleware.FinalizeOutput, middleware.Metadata, error) {
		if p, isPaced := ctx.Value(pacingKey{}).(pacing); isPaced {
			if wait := p.rates.reserve(awsmiddleware.GetServiceID(ctx) + ":" + awsmiddleware.GetOperationName(ctx)); wait > 0 {
				if err := p.pause(ctx, wait); err != nil {
					return middleware.FinalizeOutput{}, middleware.Metadata{}, err
				}
			}
		}
		return next.HandleFinalize(ctx, in)
	})

// paceAttempts is an API option that has each attempt obey [Rates.Pace]. Adding it twice does no harm.
func paceAttempts(stack *middleware.Stack) error {
	if _, present := stack.Finalize.Get(takeTurn.ID()); present {
		return nil
	}
	return stack.Finalize.Add(takeTurn, middleware.After)
}
