package live

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ccpatch/ccpatch/internal/pace"
)

const (
	// handlerAttempts is how often an update is sent whose handler is throttled or meets a conflict.
	handlerAttempts = 8
	// guardAttempts is how often an update is sent with tests of its lists. If they fail that often although each was
	// made from a fresh read, the cause is no other writer but reads that list items in a changing order.
	guardAttempts = 3
)

// tries is what one step has met so far.
type tries struct {
	// wasGuarded says that the last patch had guards. areGuardsRefused says that Cloud Control does not take them.
	wasGuarded, areGuardsRefused bool
	failedTests, failedHandlers  int
	// wasReplay says that the last request was an earlier run's, and wasOverwritten that another writer has replaced what this one added.
	wasReplay, wasOverwritten bool
	// waitedForOthers is the time spent on other operations, and waitedForReads that spent on reads that contradict a guard.
	waitedForOthers, waitedForReads time.Duration
}

// passing returns the failure in an error if another attempt may succeed, and otherwise nil.
func (t *tries) passing(err error) *UpdateError {
	var failure *UpdateError
	switch {
	case !errors.As(err, &failure):
	case failure.Busy() && t.waitedForOthers < pace.BusyLimit,
		failure.isTransient() && t.failedHandlers+1 < handlerAttempts,
		t.wasGuarded && (failure.TestFailed() || failure.isPatchRefused()):
		return failure
	}
	return nil
}

// outwait notes a failure that can pass, and waits until it is worth preparing the step again.
func (r *Run) outwait(ctx context.Context, failure *UpdateError) (err error) {
	t, pacer := &r.tries, r.Client.pacer()
	switch {
	case failure.Busy():
		if t.waitedForOthers == 0 {
			pacer.Report("Waiting for another operation on %s", failure.Resource)
		}
		// A read that is made before the other operation has ended would lack its change.
		if err = r.Client.awaitOperation(ctx, failure); err == nil {
			t.waitedForOthers, err = pacer.BackOff(ctx, t.waitedForOthers)
		}
	case failure.isTransient():
		delay := min(time.Second<<t.failedHandlers, 30*time.Second)
		t.failedHandlers++
		pacer.Report("The update of %s met %s, and is tried again in %s", failure.Resource, failure.Code, delay)
		err = pacer.Pause(ctx, delay)
	case failure.TestFailed() && t.waitedForReads >= pace.ReadLag:
		return fmt.Errorf("%s %w", failure.Resource, ErrStale)
	case failure.TestFailed():
		t.failedTests++
		t.waitedForReads, err = pacer.BackOff(ctx, t.waitedForReads)
	default:
		t.areGuardsRefused = true
	}
	if err != nil {
		return errors.Join(failure, err)
	}
	return nil
}

// IsGuarded reports whether [Run.Send] will send the present step's guards. Whether Cloud Control takes a test
// of a read-only value is unknown, so a step whose guarded patch it refuses is prepared again, and sent without.
func (r *Run) IsGuarded() bool { return !r.tries.areGuardsRefused }
