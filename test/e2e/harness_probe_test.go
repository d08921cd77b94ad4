//go:build e2e

package e2e

import (
	"sync"
	"sync/atomic"
	"time"
)

const probeInterval = 100 * time.Millisecond

// failedDuring asks the API, and so the database, ten times a second while something is done, and counts the failures.
// The client must be signed in.
func (c *coder) failedDuring(do func()) int {
	// Coder allows 512 calls a minute for each path.
	paths := []string{"/api/v2/users/first", "/api/v2/users/authmethods"}
	var sent, failed atomic.Int32
	during(func() {
		if c.page(paths[int(sent.Add(1))%len(paths)]) != nil {
			failed.Add(1)
		}
	}, do)
	return int(failed.Load())
}

// during starts a request ten times a second while something is done, and then waits for them all.
func during(request, do func()) {
	var requests sync.WaitGroup
	done := make(chan struct{})
	requests.Go(func() {
		for tick := time.Tick(probeInterval); ; {
			select {
			case <-done:
				return
			case <-tick:
				requests.Go(request)
			}
		}
	})
	defer requests.Wait()
	defer close(done)
	do()
}
