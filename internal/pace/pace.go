// Package pace holds the waits that live and its handlers share: between polls,
// for reads that trail a write, and for a resource that another operation holds.
package pace

import (
	"context"
	"fmt"
	"time"
)

const (
	// ReadLag is how long reads may trail a write before that counts as a failure.
	ReadLag = 10 * time.Second
	// BusyLimit is how long another operation on the resource is waited out.
	BusyLimit = 5 * time.Minute
)

// Pacer waits and reports. Either function may be nil.
type Pacer struct {
	Sleep    func(ctx context.Context, d time.Duration) error
	Progress func(message string)
}

// Report passes a message to Progress.
func (p Pacer) Report(format string, args ...any) {
	if p.Progress != nil {
		p.Progress(fmt.Sprintf(format, args...))
	}
}

const (
	firstPoll, briskPoll, slowestPoll = 50 * time.Millisecond, 200 * time.Millisecond, 15 * time.Second
	briskFor                          = 6 * briskPoll
)

// PollDelay returns how long to wait before the next poll, given the time waited so far.
// An operation of a second is noticed within a fifth of one; one of two minutes takes 23 polls.
func PollDelay(waited time.Duration) time.Duration {
	if waited < briskFor {
		return min(max(waited, firstPoll), briskPoll)
	}
	return min(waited*45/100, slowestPoll)
}

// BulkPollDelay is PollDelay for a poll that goes through [InBulk], which waits for its turn and costs no call of its own.
func BulkPollDelay(waited time.Duration) time.Duration {
	if waited < briskFor {
		return firstPoll
	}
	return PollDelay(waited)
}

// Pause waits, unless the context ends first.
func (p Pacer) Pause(ctx context.Context, d time.Duration) error {
	if p.Sleep != nil {
		return p.Sleep(ctx, d)
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Eventually calls read until it finds what a write should have brought about,
// or fails, or reads have had long enough to catch up. It reports whether read found it.
func (p Pacer) Eventually(ctx context.Context, read func() (bool, error)) (bool, error) {
	return p.repeat(ctx, ReadLag, read)
}

// UntilFree calls try until it reports that no other operation holds the resource,
// or fails, or has waited long enough. It reports whether the resource became free.
func (p Pacer) UntilFree(ctx context.Context, resource fmt.Stringer, try func() (free bool, err error)) (bool, error) {
	reported := false
	return p.repeat(ctx, BusyLimit, func() (bool, error) {
		free, err := try()
		if !free && err == nil && !reported {
			reported = true
			p.Report("Waiting for another operation on %s", resource)
		}
		return free, err
	})
}

// BackOff waits as long again as has been waited so far, within bounds, and returns the new total.
func (p Pacer) BackOff(ctx context.Context, waited time.Duration) (time.Duration, error) {
	return waited + backOff(waited), p.Pause(ctx, backOff(waited))
}

func backOff(waited time.Duration) time.Duration {
	const first, slowest = 100 * time.Millisecond, 10 * time.Second
	return min(max(waited, first), slowest)
}

func (p Pacer) repeat(ctx context.Context, limit time.Duration, try func() (bool, error)) (bool, error) {
	for waited := time.Duration(0); ; {
		done, err := try()
		if err != nil {
			return false, err
		}
		if done || waited >= limit {
			return done, nil
		}
		delay := min(backOff(waited), limit-waited)
		if err := p.Pause(ctx, delay); err != nil {
			return false, err
		}
		waited += delay
	}
}
