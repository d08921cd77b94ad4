package function

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// How long Crossplane waits before it asks again. Watches wake it sooner, unless its circuit breaker drops their
// events.
const (
	// Each pass applies every object again. Once a minute, a thousand control planes would cost the API server a core.
	ttlAtRest    = 5 * time.Minute
	ttlUnwatched = time.Minute
	ttlInMotion  = 10 * time.Second
	// With Crossplane's jitter of a tenth and the pass itself, an edit takes effect within a second.
	ttlUnresponsive = 750 * time.Millisecond
)

// breakerWindow is how long an open circuit breaker may drop an event: its five minutes, the 30 s for which it drops
// those that follow one that it has let through, and some slack between two nodes' clocks.
const breakerWindow = 6 * time.Minute

// ttl returns how long Crossplane may wait before it asks again.
func ttl(xr composite, cluster *observed.State, planned *plan.Plan) time.Duration {
	switch {
	case xr.mayMissEvents():
		return ttlUnresponsive
	case !planned.AtRest():
		return ttlInMotion
	case cluster.Unwatched():
		return ttlUnwatched
	}
	return ttlAtRest
}

// mayMissEvents reports whether Crossplane's circuit breaker has opened lately, as it does after a burst of events.
//
// Only an event closes the breaker, so at rest the composite calls it open for good, although the next event would get
// through. That is why this is the one place where the function reads a clock. It changes no object and no status.
func (xr composite) mayMissEvents() bool {
	responsive := meta.FindStatusCondition(xr.Status.Conditions, "Responsive")
	if responsive == nil || responsive.Status == metav1.ConditionTrue {
		return false
	}
	return time.Since(responsive.LastTransitionTime.Time) < breakerWindow
}
