package reconciler

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/managed"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// A Problem is an error that Ready reports as it is. Its message says what to do, and stays the same between retries.
type Problem struct {
	Reason     string
	Message    string
	retryAfter time.Duration
}

func (p *Problem) Error() string { return p.Message }

// passes reports whether time alone may cure the problem.
func (p *Problem) passes() bool {
	return slices.Contains([]string{
		v1alpha1.ReasonImporting, v1alpha1.ReasonTesting, v1alpha1.ReasonRateLimited, v1alpha1.ReasonUnreachable,
		v1alpha1.ReasonFailed, v1alpha1.ReasonBuilding,
	}, p.Reason)
}

// Problemf returns a Problem with one of the API's reasons.
func Problemf(reason, format string, args ...any) *Problem {
	return &Problem{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Wrap says what could not be done. It keeps nil.
func Wrap(err error, action string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot %s: %w", action, err)
}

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

func (s *Scope) reportChange(err error) error {
	s.changedCoder = err == nil
	return s.reportError(err)
}

// reportError puts err in Ready, and returns it fit for events and logs. It keeps nil.
func (s *Scope) reportError(err error) error {
	if err == nil || kerrors.IsConflict(err) {
		return err
	}
	problem := s.diagnose(err)
	s.reportProblem(problem)
	if problem.Reason != v1alpha1.ReasonFailed {
		err = problem
	}
	return errors.New(s.Redact(err.Error()))
}

func (s *Scope) reportProblem(p *Problem) {
	s.problem = p
	// Being told to wait before anything was seen is no news about a resource that was ready.
	if p.Reason != v1alpha1.ReasonRateLimited || s.ready != nil || !isReady(s.before) {
		s.setUnready(p.Reason, s.Redact(p.Message))
	}
}

func (s *Scope) setUnready(reason, message string) {
	c := xpv2.Unavailable().WithMessage(message)
	c.Reason = xpv2.ConditionReason(reason)
	s.setReady(c)
}

// setReady keeps the time of a condition that hasn't changed.
func (s *Scope) setReady(c xpv2.Condition) {
	c.ObservedGeneration, c.LastTransitionTime = s.before.GetGeneration(), metav1.NewTime(s.Now)
	if old := s.before.GetCondition(xpv2.TypeReady); old.Equal(c) {
		c.LastTransitionTime = old.LastTransitionTime
	}
	s.ready = &c
}

// concluded reports whether the spec is in force, or has met something that needs more than time. Only then does
// status.observedGeneration move, so it tells an edit that is under way from a fault that came later.
func (s *Scope) concluded() bool {
	if s.problem == nil {
		return s.ready != nil && s.ready.Status == corev1.ConditionTrue
	}
	return !s.problem.passes()
}

func isReady(mg Managed) bool {
	c := mg.GetCondition(xpv2.TypeReady)
	return c.Status == corev1.ConditionTrue && c.ObservedGeneration == mg.GetGeneration()
}

// diagnose finds the reason and the message for any error.
func (s *Scope) diagnose(err error) *Problem {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem
	}
	if e, ok := errors.AsType[*coder.UnreachableError](err); ok {
		return Problemf(v1alpha1.ReasonUnreachable, msgUnreachable, s.Coder.URL, e.Why)
	}
	if e, ok := errors.AsType[*coder.RateLimitError](err); ok {
		return &Problem{Reason: v1alpha1.ReasonRateLimited, Message: msgRateLimited, retryAfter: e.RetryAfter}
	}

	kind := s.r.kind.Name
	feature := cmp.Or(s.r.kind.Feature, kind+" resources")
	switch coder.RefusalOf(err) {
	case coder.Unauthorized:
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgUnauthorized, s.tokenSecret)
	case coder.Forbidden, coder.NotFound:
		// Coder hides what a token may not touch behind 404. Kinds deal with the 404s that they expect.
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgForbidden, s.tokenSecret, coder.ErrorMessage(err))
	case coder.NotEntitled:
		return Problemf(v1alpha1.ReasonNotEntitled, msgNotEntitled, feature)
	case coder.NoRoute:
		return Problemf(v1alpha1.ReasonNoAPI, msgNoAPI, feature)
	case coder.Conflict:
		return Problemf(v1alpha1.ReasonNameTaken, msgConflict, coder.ErrorMessage(err))
	case coder.InUse:
		return Problemf(v1alpha1.ReasonInUse, msgInUse, kind)
	case coder.Invalid, coder.PasswordsDisabled:
		return Problemf(v1alpha1.ReasonInvalid, msgInvalid, kind, coder.ErrorMessage(err))
	}
	return Problemf(v1alpha1.ReasonFailed, msgFailed, kind)
}
