package pace

import (
	"context"
	"sync"
)

// Memo holds the answers of reads that a run needs only once. Its zero value is empty. It is safe for concurrent use.
type Memo[K comparable, V any] struct {
	mu    sync.Mutex
	reads map[K]*memoRead[V]
}

type memoRead[V any] struct {
	value V
	err   error
	// wasGivenUp says that the reader's context ended, which must not spoil the answer for others.
	wasGivenUp bool
	ended      chan struct{}
}

// Get returns what read returned for a key, an error too. It calls read if nobody has yet.
func (m *Memo[K, V]) Get(ctx context.Context, key K, read func() (V, error)) (value V, err error) {
	for {
		entry, isFirst := m.entry(key)
		if isFirst {
			entry.value, entry.err = read()
			if entry.wasGivenUp = entry.err != nil && ctx.Err() != nil; entry.wasGivenUp {
				m.forget(key)
			}
			close(entry.ended)
			return entry.value, entry.err
		}
		select {
		case <-ctx.Done():
			return value, ctx.Err()
		case <-entry.ended:
			if !entry.wasGivenUp {
				return entry.value, entry.err
			}
		}
	}
}

func (m *Memo[K, V]) entry(key K) (_ *memoRead[V], isNew bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reads == nil {
		m.reads = map[K]*memoRead[V]{}
	}
	if isNew = m.reads[key] == nil; isNew {
		m.reads[key] = &memoRead[V]{ended: make(chan struct{})}
	}
	return m.reads[key], isNew
}

func (m *Memo[K, V]) forget(key K) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.reads, key)
}
