package testenv

import (
	"context"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"
)

// HTTPClient is the SDK's aws.HTTPClient.
type HTTPClient interface {
	Do(request *http.Request) (*http.Response, error)
}

// SlowLine returns a client that delays each call by a seeded time, so that two runs interleave as two processes would.
func SlowLine(next HTTPClient, seed uint64) HTTPClient {
	return &slowLine{next: next, random: rand.New(rand.NewPCG(seed, 0))}
}

type slowLine struct {
	next   HTTPClient
	mu     sync.Mutex
	random *rand.Rand
}

func (l *slowLine) Do(request *http.Request) (*http.Response, error) {
	l.mu.Lock()
	delay := time.Duration(l.random.ExpFloat64() * float64(60*time.Millisecond))
	l.mu.Unlock()
	time.Sleep(delay)
	return l.next.Do(request)
}

// Loaded holds schemas by their type. It answers with no goroutine or channel, so that tests on different clocks can share it.
type Loaded[Schema any] map[string]*Schema

// Schema makes it a live.Schemas.
func (s Loaded[Schema]) Schema(_ context.Context, typeName, _ string) (*Schema, error) {
	return s[typeName], nil
}
