package successor

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/rehearsal"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Facts are what is known of a rollout that stops the old pods first.
type Facts struct {
	// Workload holds the facts of the server's own Deployment.
	Workload *workload.Facts
	// Retry is the value of the annotation with which a user asks for another attempt.
	Retry string
	// Attempt is what the Deployment remembers, or nil. It may be of an earlier edit.
	Attempt *annotation.Attempt
	// ServiceAccountTaken is true if the new pod would run as a ServiceAccount that is someone else's.
	ServiceAccountTaken bool
	// Rehearsals are found by the ID of their attempt.
	Rehearsals map[string]rehearsal.Facts
	// AssignsUsers is true if the cluster gives each pod its user ID. It is looked up only if a rehearsal may be due.
	AssignsUsers bool
}

// Keys returns those of the objects of all rehearsals.
func (f *Facts) Keys() plan.Keys { return f.Workload.Keys.With(coderpod.RehearsalKeyPrefix) }

// oldPodServes reports whether the server has a ready pod, and so something to lose.
func (f *Facts) oldPodServes() bool {
	return f.Workload.State == rollout.ScaledUp && f.Workload.Deployment.Status.ReadyReplicas > 0
}

// Observe gathers the facts of a rollout. changesData is true if the wanted pod has another version or database than
// the one that last ran.
func Observe(cluster *observed.State, spec Spec, server *workload.Facts, changesData bool) *Facts {
	return &Facts{
		Workload:            server,
		Retry:               cluster.Annotations[v1alpha1.AnnotationRetryRollout],
		Attempt:             annotation.Rollout.Read(&server.Deployment),
		ServiceAccountTaken: serviceAccountTaken(cluster, spec.Workload),
		Rehearsals:          rehearsal.Observe(cluster, server, coderpod.RehearsalKeyPrefix),
		AssignsUsers:        changesData && rehearsal.ObserveAssignsUsers(cluster),
	}
}

func serviceAccountTaken(cluster *observed.State, spec workload.Spec) bool {
	if !spec.OwnsServiceAccount() {
		return false
	}
	return cluster.Existing(k8s.ServiceAccounts.TypeMeta, spec.ServiceAccountName()).Taken()
}
