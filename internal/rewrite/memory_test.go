package rewrite

import (
	"context"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
)

func TestMemoryIsBounded(t *testing.T) {
	var m memory
	const updates = 1000
	decision := &Decision{Patch: strings.Repeat("x", 100<<10)}
	for i := range updates {
		m.put(strconv.Itoa(i), decision)
	}
	if held := len(m.entries) * len(decision.Patch); held > maxRemembered || m.get("0") != nil || m.get(strconv.Itoa(updates-1)) == nil {
		t.Errorf("holds %d bytes; the first is %v", held, m.get("0") != nil)
	}
}

func TestARetryOutlivesTheCallThatItJoined(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m memory
		first, giveUp := context.WithCancel(t.Context())
		go func() {
			_, _ = m.once(first, "key", func() (*Decision, error) { <-first.Done(); return nil, first.Err() })
		}()
		synctest.Wait()
		go func() {
			if decision, err := m.once(t.Context(), "key", func() (*Decision, error) { return &Decision{Patch: "p"}, nil }); err != nil || decision.Patch != "p" {
				t.Errorf("got %v, %v", decision, err)
			}
		}()
		synctest.Wait()
		giveUp()
		synctest.Wait()
	})
}
