package reconciler

import (
	"hash/fnv"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// The shortest waits before the next reconcile.
const (
	minWaitAfterChange = 10 * time.Millisecond
	minWaitForProgress = 500 * time.Millisecond
	minWaitForProblem  = time.Second
)

// spread shortens each resource's poll by up to a tenth, so that those made together drift apart.
func spread(mg resource.Managed, poll time.Duration) time.Duration {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(mg.GetUID()))
	thousandths := time.Duration(hash.Sum32() % 100)
	return poll - poll/1000*thousandths
}

// schedule decides when to reconcile again, given what the managed reconciler has asked for.
func (s *Scope) schedule(result reconcile.Result) reconcile.Result {
	// Only a failed write to Kubernetes ends so. The work queue backs off by itself.
	if !s.changedCoder && s.problem == nil && result.RequeueAfter == 0 {
		return result
	}
	wait := s.nextWait(result.RequeueAfter)
	if requested := s.RequeueAt.Sub(s.Now); requested > 0 {
		wait = min(wait, requested)
	}
	return reconcile.Result{RequeueAfter: wait}
}

// nextWait returns the wait that suits the outcome of this reconcile. Most waits are a fraction of the time for which
// Ready has stayed the same. So they are short while a change is likely, and grow without a counter that a restart
// would lose.
func (s *Scope) nextWait(poll time.Duration) time.Duration {
	var age time.Duration
	if s.ready != nil {
		age = s.Now.Sub(s.ready.LastTransitionTime.Time)
	}

	switch {
	case s.changedCoder && s.ready.Reason == xpv2.ReasonAvailable:
		// The change was maintenance, such as a token's renewal, and nobody waits for it.
		return time.Second
	case s.changedCoder:
		return min(max(age/10, minWaitAfterChange), s.r.Poll)
	case s.problem == nil:
		return poll
	case s.problem.Reason == v1alpha1.ReasonRateLimited:
		return max(s.problem.retryAfter, minWaitForProblem)
	case s.awaitsProgress():
		return min(max(age/100, minWaitForProgress), s.r.Poll)
	}
	return min(max(age/4, minWaitForProblem), s.r.Poll)
}

// awaitsProgress reports whether the problem is part of a normal start, whose end should be noticed at once.
func (s *Scope) awaitsProgress() bool {
	coderIsStarting := s.problem.Reason == v1alpha1.ReasonUnreachable && s.r.kind.Bootstraps
	return coderIsStarting || s.problem.Reason == v1alpha1.ReasonImporting
}
