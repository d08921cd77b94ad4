package status

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

// conditions are those in the status of an object of any kind.
type conditions []metav1.Condition

// get returns the condition of a type, or the zero one.
func (all conditions) get(conditionType platform.ConditionType) metav1.Condition {
	if found := meta.FindStatusCondition(all, string(conditionType)); found != nil {
		return *found
	}
	return metav1.Condition{}
}

// unmetFor returns the type of the condition that the function has taken a composite's status.reason from, or "".
func (all conditions) unmetFor(reason string) platform.ConditionType {
	for _, conditionType := range platform.CauseOrder {
		condition := all.get(conditionType)
		if condition.Status == metav1.ConditionFalse && condition.Reason == reason {
			return conditionType
		}
	}
	return ""
}
