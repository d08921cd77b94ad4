package cli

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// meterInterval is also how long work may take without showing a meter at all.
const meterInterval = 500 * time.Millisecond

// eraseLine erases from the cursor to the end of the line.
const eraseLine = "\x1b[K"

// A Meter shows how far long work has come, in one line that goes away afterwards. Its zero value shows nothing.
type Meter struct {
	done atomic.Int64
	stop func()
}

// StartMeter returns a meter for work of some steps, such as ("Rendering", 2000). It shows only if Err is a terminal,
// so that logs stay clean. The caller must stop it before it prints results.
func (e *Env) StartMeter(work string, steps int) *Meter {
	if e == nil || !isTerminal(e.Err) {
		return &Meter{}
	}
	return startMeter(e.Err, work, steps)
}

func startMeter(out io.Writer, work string, steps int) *Meter {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	meter := &Meter{stop: func() {
		close(stopped)
		drawing.Wait()
	}}

	drawing.Go(func() {
		start := time.Now()
		ticks := time.Tick(meterInterval)
		var erase string
		for {
			select {
			case <-stopped:
				fmt.Fprint(out, erase)
				return
			case <-ticks:
				// The cursor goes back to the start, so that a warning can take the line's place at any time.
				elapsed := time.Since(start).Truncate(time.Second)
				fmt.Fprintf(out, "%s%s: %d of %d (%s)\r", eraseLine, work, meter.done.Load(), steps, elapsed)
				erase = eraseLine
			}
		}
	})
	return meter
}

// Step counts one step as done. Any goroutine may call it.
func (m *Meter) Step() { m.done.Add(1) }

// Stop erases the meter.
func (m *Meter) Stop() {
	if m.stop != nil {
		m.stop()
	}
}
