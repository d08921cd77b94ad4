package reconciler

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// SetCondition sets a condition that only informs. It is true if there is no problem.
func (s *Scope) SetCondition(name xpv2.ConditionType, p *Problem) {
	c := xpv2.Condition{Type: name, Status: corev1.ConditionTrue, Reason: xpv2.ReasonAvailable}
	if p != nil {
		c.Status, c.Reason, c.Message = corev1.ConditionFalse, xpv2.ConditionReason(p.Reason), s.Redact(p.Message)
	}
	c.ObservedGeneration, c.LastTransitionTime = s.before.GetGeneration(), metav1.NewTime(s.Now)
	// It may be set twice in one reconcile, and must keep its time if it ends as it began.
	if old := s.before.GetCondition(name); old.Equal(c) {
		c.LastTransitionTime = old.LastTransitionTime
	}
	s.Resource.SetConditions(xpv2.Condition{Type: name}, c)
}

// RemoveCondition removes one that no longer applies.
func (s *Scope) RemoveCondition(name xpv2.ConditionType) {
	status := s.Resource.ManagedStatus()
	status.Conditions = slices.DeleteFunc(status.Conditions, func(c xpv2.Condition) bool { return c.Type == name })
}

// IsTrue reports whether a condition is true.
func (s *Scope) IsTrue(name xpv2.ConditionType) bool {
	return s.Resource.GetCondition(name).Status == corev1.ConditionTrue
}
