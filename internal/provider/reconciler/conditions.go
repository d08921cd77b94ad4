package reconciler

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetCondition sets a condition other than Ready. It is true if problem is nil, and otherwise shows the problem.
func (s *Scope) SetCondition(name xpv2.ConditionType, problem *Problem) {
	condition := xpv2.Condition{Type: name, Status: corev1.ConditionTrue, Reason: xpv2.ReasonAvailable}
	if problem != nil {
		condition.Status = corev1.ConditionFalse
		condition.Reason = xpv2.ConditionReason(problem.Reason)
		condition.Message = s.Redact(problem.Message)
	}
	// SetConditions ignores a condition that differs only in its time, so an empty one clears the way.
	s.Resource.SetConditions(xpv2.Condition{Type: name}, s.stamped(condition))
}

// stamped gives a condition its generation and its time. A condition that ends the reconcile as it began keeps its
// time, whatever it was set to in between.
func (s *Scope) stamped(condition xpv2.Condition) xpv2.Condition {
	condition.ObservedGeneration = s.before.GetGeneration()
	condition.LastTransitionTime = metav1.NewTime(s.Now)
	if old := s.before.GetCondition(condition.Type); old.Equal(condition) {
		condition.LastTransitionTime = old.LastTransitionTime
	}
	return condition
}

// RemoveCondition removes a condition that no longer applies.
func (s *Scope) RemoveCondition(name xpv2.ConditionType) {
	status := s.Resource.ManagedStatus()
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c xpv2.Condition) bool { return c.Type == name })
}

// IsTrue reports whether a condition is true.
func (s *Scope) IsTrue(name xpv2.ConditionType) bool {
	return s.Resource.GetCondition(name).Status == corev1.ConditionTrue
}
