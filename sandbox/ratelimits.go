package sandbox

import (
	"context"
	"strings"
	"sync"
	"time"
)

// rateLimits holds a token bucket for each action. With no capacity it limits nothing.
type rateLimits struct {
	capacity, refill float64

	mu      sync.Mutex
	buckets map[string]bucket
}

// bucket is how many tokens an action had at a moment.
type bucket struct {
	tokens float64
	at     time.Time
}

// take spends a token on a call made at the given time, or returns the service's throttling error.
func (l *rateLimits) take(c Call, at time.Time) error {
	if l.capacity == 0 {
		return nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	b, used := l.buckets[c.Action()]
	switch {
	case !used:
		b = bucket{l.capacity, at}
	case at.After(b.at):
		b = bucket{min(l.capacity, b.tokens+at.Sub(b.at).Seconds()*l.refill), at}
	}
	const roundingError = 1e-9
	if b.tokens < 1-roundingError {
		return throttled(c.Service)
	}
	if l.buckets == nil {
		l.buckets = map[string]bucket{}
	}
	b.tokens--
	l.buckets[c.Action()] = b
	return nil
}

// handlerTimeKey holds the time at which a rate-limited handler makes its calls.
type handlerTimeKey struct{}

// rateLimited has the handler of a template or a group take tokens as of the given time. An operation
// runs only when a later call settles it, so by the clock, operations spread over time would be a burst.
func rateLimited(ctx context.Context, typeName string, at time.Time) context.Context {
	if typeName != TemplateType && typeName != GroupType {
		return ctx
	}
	return context.WithValue(ctx, handlerTimeKey{}, at)
}

// takeForHandler is take for a handler's call. Only EC2 Describe calls under rateLimited need a token.
func (l *rateLimits) takeForHandler(r *request) error {
	at, limited := r.ctx.Value(handlerTimeKey{}).(time.Time)
	if !limited || !strings.HasPrefix(r.Action(), "ec2:Describe") {
		return nil
	}
	return l.take(r.Call, at)
}
