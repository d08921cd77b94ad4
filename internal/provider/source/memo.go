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

	"github.com/coderplane/coderplane/internal/templatefiles"
)

// A memo is a cache of slow work. Callers that ask for one key at once share one run, and errors are cached too. Beyond
// its capacity in bytes, it drops what was used longest ago.
type memo[V any] struct {
	capacity int
	lifetime time.Duration // If set, a result is dropped after it even when there is room.
	now      func() time.Time

	mu      sync.Mutex
	results map[string]*result[V]
	size    int // The sum of the results' sizes.
	uses    int // Counts the calls of get, and so orders them.
}

// A result is that of one run of a loader, which may still be under way.
type result[V any] struct {
	done    chan struct{} // Closed once value and err are set.
	value   V
	err     error
	at      time.Time // When the run started, or when it failed.
	size    int       // Zero until the run has finished.
	lastUse int       // The memo's uses when this was last asked for.
}

// finished needs the memo's lock. It is false for nil.
func (r *result[V]) finished() bool { return r != nil && r.size > 0 }

// A freshness says how old a result a caller accepts.
type freshness struct {
	interval time.Duration
	forever  bool // A success never changes.
}

// accepts reports whether a result with that error and age will still do.
func (f freshness) accepts(err error, age time.Duration) bool {
	switch {
	case err == nil:
		return f.forever || age < f.interval
	case errors.As(err, new(*templatefiles.InvalidError)):
		return age < f.interval
	}
	// The source couldn't be read, which may pass sooner than its content changes.
	return age < min(f.interval, RetryAfter)
}

// A loader returns a value and its size in bytes.
type loader[V any] func(context.Context) (V, int, error)

// get returns the result for a key, and runs load if there is none that is fresh enough.
func (m *memo[V]) get(ctx context.Context, key string, fresh freshness, load loader[V]) (V, error) {
	r := m.findOrStart(ctx, key, fresh, load)
	select {
	case <-r.done:
		return r.value, r.err
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
}

func (m *memo[V]) findOrStart(ctx context.Context, key string, fresh freshness, load loader[V]) *result[V] {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results == nil {
		m.results = map[string]*result[V]{}
	}

	r := m.results[key]
	stale := r.finished() && !fresh.accepts(r.err, m.now().Sub(r.at))
	if r == nil || stale {
		m.drop(key)
		r = &result[V]{done: make(chan struct{}), at: m.now()}
		m.results[key] = r
		// The work is for all callers, so it outlives the first.
		go m.fill(context.WithoutCancel(ctx), key, r, load)
	}
	m.uses++
	r.lastUse = m.uses
	return r
}

// fill runs load, stores what it returns in r, and wakes those who wait.
func (m *memo[V]) fill(ctx context.Context, key string, r *result[V], load loader[V]) {
	ctx, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	defer close(r.done)
	value, size, err := load.safely(ctx)

	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		r.err = err
		r.at = m.now()
		size = len(err.Error())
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
	byUse := func(a, b string) int { return m.results[a].lastUse - m.results[b].lastUse }
	for _, key := range slices.SortedFunc(maps.Keys(m.results), byUse) {
		if m.size > m.capacity && key != keep && m.results[key].finished() {
			m.drop(key)
		}
	}
}

// dropLater drops a result once its lifetime is over. It knows the result by its time, since a pointer would keep it in
// memory after an eviction.
func (m *memo[V]) dropLater(key string, at time.Time) {
	time.AfterFunc(m.lifetime, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if r := m.results[key]; r.finished() && r.at.Equal(at) {
			m.drop(key)
		}
	})
}

// forget drops a result, unless it is still being worked out.
func (m *memo[V]) forget(key string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.results[key].finished() {
		m.drop(key)
	}
}

func (m *memo[V]) drop(key string) {
	if r := m.results[key]; r != nil {
		m.size -= r.size
		delete(m.results, key)
	}
}

// keyOf returns a hash of strings and maps of bytes. A key must not keep them, since some are secret.
func keyOf(parts ...any) string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(parts)
	return hex.EncodeToString(sum.Sum(nil))
}
