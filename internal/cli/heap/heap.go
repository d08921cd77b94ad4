// Package heap paces the command's garbage collector. Import it for that effect alone.
//
// It is a package of its own so that it takes effect before Kubernetes' packages are initialized, which allocate enough
// for a first collection. Go initializes packages in the order of their paths, as far as their imports allow.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Each percentage is how much garbage may pile up, as a share of what is live.
const (
	// firstPercent has the first collection wait for 64 MiB, which one render doesn't reach.
	firstPercent = 1600
	// maxPercent keeps collection to a twentieth of the time of a fleet's render.
	maxPercent = 400
	minPercent = 50
	// maxGarbage is where a large heap starts to be collected sooner, down to minPercent.
	maxGarbage = 512 << 20
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(firstPercent)
		paceAfterNextCollection()
	}
}

func paceAfterNextCollection() {
	// Nothing refers to this object, so the next collection runs its cleanup.
	runtime.AddCleanup(new(*int), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		percent := 100 * maxGarbage / max(live[0].Value.Uint64(), 1)
		debug.SetGCPercent(int(min(max(percent, minPercent), maxPercent)))
		paceAfterNextCollection()
	}, struct{}{})
}
