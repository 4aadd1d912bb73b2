package pace

import (
	"context"
	"slices"
	"sync"
	"time"
)

const (
	// gatherTime lets the readers that are about to ask join a call.
	gatherTime = 5 * time.Millisecond
	// bulkInterval is the least time between two bulk calls of one kind. It leaves half of an action's 20 calls a second to others.
	bulkInterval = 100 * time.Millisecond
	beatInterval = 300 * time.Millisecond
	// bulkAttempts is how often a bulk call may fail in a row, as it does if IAM denies it, before the run goes on without it.
	bulkAttempts = 3
)

// sharing holds the bulk calls of one run, by their names.
type sharing struct {
	pacer  Pacer
	mu     sync.Mutex
	queue  map[string]*bulkQueue
	checks Memo[string, struct{}]
}

type bulkQueue struct {
	// next is the call that readers can still join, or nil.
	next     *bulkCall
	lastRun  time.Time
	failures int
}

type bulkCall struct {
	keys []string
	// answers is a map from each key to its value, and is set before ended is closed. It is nil if the call failed.
	answers any
	ended   chan struct{}
}

type sharingKey struct{}

// Share returns a context under which the reads that go through [InBulk] share their calls.
// All of its users must reach AWS as the same caller.
func (p Pacer) Share(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharingKey{}, &sharing{pacer: p, queue: map[string]*bulkQueue{}})
}

// Once returns the result of a check that all who [Pacer.Share] make only once. Outside such a context it makes the check.
func Once(ctx context.Context, name string, check func() error) error {
	s, isShared := ctx.Value(sharingKey{}).(*sharing)
	if !isShared {
		return check()
	}
	_, err := s.checks.Get(ctx, name, func() (struct{}, error) { return struct{}{}, check() })
	return err
}

// Beat spaces out a read that each member of a run repeats for as long as it waits. Its zero value is ready to use.
type Beat struct{ last time.Time }

// IsDue reports whether it is time to read. Under [Pacer.Share] it is so for all members at once, a few times a second,
// so that their reads join one call and leave most of its bucket to others. Otherwise it always is.
func (b *Beat) IsDue(ctx context.Context) bool {
	if ctx.Value(sharingKey{}) == nil {
		return true
	}
	last := b.last
	b.last = time.Now().Truncate(beatInterval)
	return !last.IsZero() && !last.Equal(b.last)
}

// InBulk asks for one key in a call that it shares with the others who ask under the same name. That call starts
// after the asking, so its answer is as fresh as a read of the caller's own. There is no answer if the context does not
// [Pacer.Share], or the call failed or left the key out. The caller then reads by itself, which gives it its own error.
func InBulk[V any](ctx context.Context, name, key string, readAll func(ctx context.Context, keys []string) (map[string]V, error)) (value V, answered bool) {
	s, isShared := ctx.Value(sharingKey{}).(*sharing)
	if !isShared {
		return value, false
	}
	call, wait, leads := s.join(name, key)
	if call == nil {
		return value, false
	}
	if leads {
		err := s.pacer.Pause(ctx, wait)
		keys := s.close(name)
		if err == nil {
			answers, err := readAll(ctx, keys)
			if s.noteEnd(name, err); err == nil {
				call.answers = answers
			}
		}
		close(call.ended)
	}
	select {
	case <-call.ended:
		answers, _ := call.answers.(map[string]V)
		value, answered = answers[key]
	case <-ctx.Done():
	}
	return value, answered
}

// join adds a key to the next call. The first to join leads it: it waits, and then makes the call. There is none after too many failures.
func (s *sharing) join(name, key string) (call *bulkCall, wait time.Duration, leads bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue[name] == nil {
		s.queue[name] = &bulkQueue{}
	}
	queue := s.queue[name]
	if queue.failures >= bulkAttempts {
		return nil, 0, false
	}
	if leads = queue.next == nil; leads {
		queue.next = &bulkCall{ended: make(chan struct{})}
	}
	queue.next.keys = append(queue.next.keys, key)
	return queue.next, max(gatherTime, bulkInterval-time.Since(queue.lastRun)), leads
}

func (s *sharing) noteEnd(name string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue[name].failures++; err == nil {
		s.queue[name].failures = 0
	}
}

func (s *sharing) close(name string) (keys []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	queue := s.queue[name]
	keys, queue.next, queue.lastRun = queue.next.keys, nil, time.Now()
	slices.Sort(keys)
	return slices.Compact(keys)
}
