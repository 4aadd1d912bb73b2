package pace

import (
	"testing"
	"time"
)

func TestPollingIsBriskThenSparing(t *testing.T) {
	for _, c := range []struct {
		takes, noticedBy time.Duration
		mostPolls        int
	}{{time.Second + time.Millisecond, 1250 * time.Millisecond, 8}, {2 * time.Minute, 135 * time.Second, 25}} {
		waited, polls := time.Duration(0), 0
		for ; waited < c.takes; polls++ {
			waited += PollDelay(waited)
		}
		if waited > c.noticedBy || polls > c.mostPolls {
			t.Errorf("an operation of %s is noticed at %s, after %d polls", c.takes, waited, polls)
		}
	}
}
