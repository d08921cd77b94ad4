package source

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// A memo shares the result of slow work among callers, within a number of bytes.
type memo[V any] struct {
	capacity int
	lifetime time.Duration // If set, a result is dropped after it even when there is room.
	now      func() time.Time

	mu      sync.Mutex
	results map[string]*result[V]
	size    int
	uses    int
}

type result[V any] struct {
	done  chan struct{}
	value V
	err   error
	at    time.Time
	size  int // Zero until the work is done.
	used  int
}

// A freshness says how old a result a caller accepts.
type freshness struct {
	interval time.Duration
	forever  bool // A success never changes.
}

func (f freshness) accepts(err error, age time.Duration) bool {
	switch {
	case err == nil:
		return f.forever || age < f.interval
	case errors.As(err, new(*InvalidError)):
		return age < f.interval
	}
	return age < min(f.interval, RetryAfter)
}

// A loader returns a value and its size in bytes.
type loader[V any] func(context.Context) (V, int, error)

func (m *memo[V]) get(ctx context.Context, key string, fresh freshness, load loader[V]) (V, error) {
	m.mu.Lock()
	r := m.results[key]
	if r == nil || r.size > 0 && !fresh.accepts(r.err, m.now().Sub(r.at)) {
		m.drop(key)
		r = &result[V]{done: make(chan struct{}), at: m.now()}
		if m.results == nil {
			m.results = map[string]*result[V]{}
		}
		m.results[key] = r
		// The work is for all callers, so it outlives the first.
		go m.fill(context.WithoutCancel(ctx), key, r, load)
	}
	m.uses++
	r.used = m.uses
	m.mu.Unlock()

	select {
	case <-r.done:
		return r.value, r.err
	case <-ctx.Done():
		return *new(V), ctx.Err()
	}
}

func (m *memo[V]) fill(ctx context.Context, key string, r *result[V], load loader[V]) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	defer close(r.done)
	value, size, err := load.safely(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		r.at, r.err, size = m.now(), err, len(err.Error())
	} else {
		r.value = value
	}
	r.size = size + 4*entryCost
	m.size += r.size
	m.evict(key)
	if m.lifetime > 0 {
		m.dropLater(key, r.at)
	}
}

// safely keeps a parser's panic over one tenant's source from ending the provider.
func (load loader[V]) safely(ctx context.Context) (value V, size int, err error) {
	defer func() {
		if recover() != nil {
			err = errUnreadable
		}
	}()
	value, size, err = load(ctx)
	if err != nil && ctx.Err() != nil {
		err = ctx.Err()
	}
	return value, size, explain(err)
}

// evict drops the results that were used longest ago, until the rest fit.
func (m *memo[V]) evict(keep string) {
	if m.size <= m.capacity {
		return
	}
	byUse := func(a, b string) int { return m.results[a].used - m.results[b].used }
	for _, key := range slices.SortedFunc(maps.Keys(m.results), byUse) {
		if m.size > m.capacity && key != keep && m.results[key].size > 0 {
			m.drop(key)
		}
	}
}

// dropLater knows the result by its time, since a pointer would keep it in memory after an eviction.
func (m *memo[V]) dropLater(key string, at time.Time) {
	time.AfterFunc(m.lifetime, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if r := m.results[key]; r != nil && r.size > 0 && r.at.Equal(at) {
			m.drop(key)
		}
	})
}

// forget drops a result, unless it is still being worked out.
func (m *memo[V]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.results[key]; r != nil && r.size > 0 {
		m.drop(key)
	}
}

func (m *memo[V]) drop(key string) {
	if r := m.results[key]; r != nil {
		m.size -= r.size
		delete(m.results, key)
	}
}

// keyOf identifies strings and maps of bytes without keeping them, since some are secret.
func keyOf(parts ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(parts)
	return hex.EncodeToString(sum.Sum(nil))
}
