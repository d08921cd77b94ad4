package database

import (
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/k8s"
)

var jobs = k8s.NewKind[batchv1.Job]("batch/v1", "Job")

// finalCondition returns the condition with which a Job has ended. It is the zero one for a Job that is nil or runs.
func finalCondition(job *batchv1.Job) batchv1.JobCondition {
	var final batchv1.JobCondition
	if job == nil {
		return final
	}
	for _, condition := range job.Status.Conditions {
		ends := condition.Type == batchv1.JobComplete || condition.Type == batchv1.JobFailed
		if ends && condition.Status == corev1.ConditionTrue {
			final = condition
		}
	}
	return final
}

// hasEnded reports whether a Job has completed or failed.
func hasEnded(job *batchv1.Job) bool { return finalCondition(job).Type != "" }
