package live

import (
	"context"
	"errors"
	"time"
)

const (
	// readLag is how long reads may trail a write before that counts as a failure.
	readLag = 10 * time.Second
	// busyLimit is how long another operation on the resource is waited out.
	busyLimit = 5 * time.Minute
)

// PollDelay returns how long to wait before the next poll, given the time waited so far.
// An operation of a second is noticed within a fifth of one; one of two minutes takes 23 polls.
func PollDelay(waited time.Duration) time.Duration {
	const first, brisk, slowest = 50 * time.Millisecond, 200 * time.Millisecond, 15 * time.Second
	if waited < 6*brisk {
		return min(max(waited, first), brisk)
	}
	return min(waited*45/100, slowest)
}

// Pause waits, unless the context ends first.
func (c *Client) Pause(ctx context.Context, d time.Duration) error {
	if c.Sleep != nil {
		return c.Sleep(ctx, d)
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
func (c *Client) Eventually(ctx context.Context, read func() (bool, error)) (bool, error) {
	return c.repeat(ctx, readLag, read)
}

// WhileBusy calls attempt again, which should read afresh, for as long as it
// fails because another operation holds the resource.
func (c *Client) WhileBusy(ctx context.Context, attempt func() error) error {
	var last error
	reported := false
	_, err := c.repeat(ctx, busyLimit, func() (bool, error) {
		var refusal *UpdateError
		last = attempt()
		busy := errors.As(last, &refusal) && refusal.Code == "ConcurrentOperationException"
		if busy && !reported {
			reported = true
			c.Report("Waiting for another operation on %s", refusal.Resource)
		}
		return !busy, nil
	})
	return errors.Join(last, err)
}

func (c *Client) repeat(ctx context.Context, limit time.Duration, try func() (bool, error)) (bool, error) {
	const first, slowest = 100 * time.Millisecond, 10 * time.Second
	for waited := time.Duration(0); ; {
		if done, err := try(); done || err != nil || waited >= limit {
			return done && err == nil, err
		}
		delay := min(max(waited, first), slowest, limit-waited)
		if err := c.Pause(ctx, delay); err != nil {
			return false, err
		}
		waited += delay
	}
}
