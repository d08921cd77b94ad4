package podstatus

import (
	"regexp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
)

// transient matches what the API server says when it, or a webhook, couldn't judge a request.
var transient = regexp.MustCompile(`(?i)failed calling webhook|deadline exceeded|timed out|timeout|` +
	`connection refused|connection reset|too many requests|etcdserver:|unable to handle the request|` +
	`error looking up service account`)

// Transient reports whether an error of the API server is one that the next try may not meet, rather than a refusal.
func Transient(message string) bool {
	return transient.MatchString(message) && !strings.Contains(message, "denied")
}

// Refusal returns the condition that says why the cluster refuses to create a Deployment's pods, or nil. An error
// that is Transient counts only once the Deployment is Overdue.
func Refusal(status appsv1.DeploymentStatus) *appsv1.DeploymentCondition {
	failure := Condition(status, appsv1.DeploymentReplicaFailure, corev1.ConditionTrue)
	if failure == nil {
		return nil
	}
	// The name of a full quota could hold a word such as "timeout".
	mayPass := Transient(failure.Message) && !NoRoom(failure.Message)
	if mayPass && Overdue(status) == nil {
		return nil
	}
	return failure
}

// Overdue returns the condition that says that a Deployment has passed its progress deadline, or nil.
func Overdue(status appsv1.DeploymentStatus) *appsv1.DeploymentCondition {
	return Condition(status, appsv1.DeploymentProgressing, corev1.ConditionFalse)
}

// Condition returns a Deployment's condition of a type if it has the wanted status, or nil.
func Condition(
	status appsv1.DeploymentStatus, conditionType appsv1.DeploymentConditionType, want corev1.ConditionStatus,
) *appsv1.DeploymentCondition {
	for _, condition := range status.Conditions {
		if condition.Type == conditionType && condition.Status == want {
			return &condition
		}
	}
	return nil
}
