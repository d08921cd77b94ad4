package reconciler

import (
	"errors"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
)

// reportObservation sets Ready after a successful Observe. The first case that applies wins.
func (s *Scope) reportObservation(o managed.ExternalObservation) {
	switch {
	case !o.ResourceExists && Allows(s.Resource, xpv2.ManagementActionCreate):
		s.setReady(xpv2.Creating().WithMessage(msgCreating))
	case !o.ResourceExists:
		s.reportProblem(Problemf(v1alpha1.ReasonNotFound, msgMayNotCreate, s.r.kind.Name))
	case !o.ResourceUpToDate && !Allows(s.Resource, xpv2.ManagementActionUpdate):
		s.reportProblem(Problemf(v1alpha1.ReasonUpdating, msgMayNotUpdate))
	case s.RemovalsHeld != nil:
		s.reportProblem(s.RemovalsHeld)
	case s.Waiting != nil:
		s.reportProblem(s.Waiting)
	case !o.ResourceUpToDate:
		s.setUnready(v1alpha1.ReasonUpdating, msgUpdating)
	default:
		s.setReady(xpv2.Available())
	}
}

// reportChange is reportError for the outcome of Create, Update or Delete.
func (s *Scope) reportChange(err error) error {
	s.changedCoder = err == nil
	return s.reportError(err)
}

// reportError shows an error in Ready, and returns it without secrets, fit for Synced, events and logs. It returns nil
// for nil.
func (s *Scope) reportError(err error) error {
	// The managed reconciler recognizes a conflict, and retries in silence.
	if err == nil || kerrors.IsConflict(err) {
		return err
	}
	problem := s.diagnose(err)
	s.reportProblem(problem)
	// For an error that has no diagnosis, Ready points to Synced, which must have the original text.
	if problem.Reason == v1alpha1.ReasonFailed {
		return errors.New(s.Redact(err.Error()))
	}
	return errors.New(s.Redact(problem.Message))
}

func (s *Scope) reportProblem(problem *Problem) {
	s.problem = problem
	// Being told to wait before anything was seen is no news about a resource that was ready.
	sawNothing := problem.Reason == v1alpha1.ReasonRateLimited && s.ready == nil
	if sawNothing && isReady(s.before) {
		return
	}
	s.setUnready(problem.Reason, s.Redact(problem.Message))
}

func (s *Scope) setUnready(reason, message string) {
	c := xpv2.Unavailable().WithMessage(message)
	c.Reason = xpv2.ConditionReason(reason)
	s.setReady(c)
}

// setReady notes the Ready condition. It reaches the resource only when the status is written, since the managed
// reconciler sets its own until then.
func (s *Scope) setReady(condition xpv2.Condition) {
	s.ready = new(s.stamped(condition))
}

// concluded reports whether the spec is in force, or has met something that needs more than time. Only then does
// status.observedGeneration move, so it tells an edit that is under way from a fault that came later.
func (s *Scope) concluded() bool {
	if s.problem == nil {
		return s.ready != nil && s.ready.Status == corev1.ConditionTrue
	}
	return !s.problem.transient()
}

func isReady(mg Managed) bool {
	c := mg.GetCondition(xpv2.TypeReady)
	return c.Status == corev1.ConditionTrue && c.ObservedGeneration == mg.GetGeneration()
}
