package cli

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// OnAllCores calls do with each index below n, in no fixed order. Once the context has ended it starts no further
// call, and returns the cause.
func OnAllCores(ctx context.Context, n int, do func(i int)) error {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for ctx.Err() == nil {
				i := int(taken.Add(1)) - 1
				if i >= n {
					return
				}
				do(i)
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}
