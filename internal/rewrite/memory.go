package rewrite

import (
	"container/list"
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/singleflight"
)

const (
	// maxRemembered bounds the bytes of one memory. Retries and polls come within minutes, so the oldest can go.
	maxRemembered = 16 << 20
	// entryCost stands for what an entry takes beside its patch.
	entryCost = 1 << 10
)

// memory holds the latest decisions by key. Its zero value is empty.
type memory struct {
	flights singleflight.Group

	mu      sync.Mutex
	entries map[string]*list.Element
	order   list.List
	size    int
}

type entry struct {
	key      string
	decision *Decision
}

func (d *Decision) cost() int {
	return entryCost + len(d.Patch)
}

// once returns the decision under key, making it if there is none. Calls at the same time share one, and an error is not kept.
func (m *memory) once(ctx context.Context, key string, decide func() (*Decision, error)) (*Decision, error) {
	flight := m.flights.DoChan(key, func() (any, error) {
		if decision := m.get(key); decision != nil {
			return decision, nil
		}
		decision, err := decide()
		if err == nil {
			m.put(key, decision)
		}
		return decision, err
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-flight:
		if result.Shared && ctx.Err() == nil && errors.Is(result.Err, context.Canceled) {
			return m.once(ctx, key, decide) // The call that this one joined gave up.
		}
		decision, _ := result.Val.(*Decision)
		return decision, result.Err
	}
}

func (m *memory) get(key string) *Decision {
	m.mu.Lock()
	defer m.mu.Unlock()
	if element := m.entries[key]; element != nil {
		return element.Value.(entry).decision
	}
	return nil
}

func (m *memory) put(key string, decision *Decision) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remove(m.entries[key])
	if m.entries == nil {
		m.entries = map[string]*list.Element{}
	}
	m.entries[key] = m.order.PushBack(entry{key, decision})
	for m.size += decision.cost(); m.size > maxRemembered && m.order.Len() > 1; {
		m.remove(m.order.Front())
	}
}

func (m *memory) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.remove(m.entries[key])
}

func (m *memory) remove(element *list.Element) {
	if element != nil {
		removed := m.order.Remove(element).(entry)
		delete(m.entries, removed.key)
		m.size -= removed.decision.cost()
	}
}
