package successor

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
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
	// Preflights are found by the ID of their attempt.
	Preflights map[string]Preflight
}

// A Preflight is the Deployment that tries a pod template.
type Preflight struct {
	Status appsv1.DeploymentStatus
	Pods   []workload.Pod
	// Refused is the API server's answer, if it didn't take the Deployment.
	Refused string
}

// Keys returns those of all preflights.
func (f *Facts) Keys() plan.Keys { return f.Workload.Keys.With(coderpod.PreflightKeyPrefix) }

// oldPodServes reports whether the server has a ready pod, and so something to lose.
func (f *Facts) oldPodServes() bool {
	return f.Workload.State == rollout.ScaledUp && f.Workload.Deployment.Status.ReadyReplicas > 0
}

// Observe gathers the facts of a rollout.
func Observe(cluster *observed.State, spec Spec, server *workload.Facts) *Facts {
	return &Facts{
		Workload:            server,
		Retry:               cluster.Annotations[v1alpha1.AnnotationRetryRollout],
		Attempt:             annotation.Rollout.Read(&server.Deployment),
		ServiceAccountTaken: serviceAccountTaken(cluster, spec.Workload),
		Preflights:          observePreflights(cluster, server),
	}
}

func serviceAccountTaken(cluster *observed.State, spec workload.Spec) bool {
	if !spec.OwnsServiceAccount() {
		return false
	}
	return cluster.Existing(k8s.ServiceAccounts.TypeMeta, spec.ServiceAccountName()).Taken()
}

func observePreflights(cluster *observed.State, server *workload.Facts) map[string]Preflight {
	preflights := map[string]Preflight{}
	for _, key := range server.Keys.With(coderpod.PreflightKeyPrefix) {
		deployment, _ := observed.ByKey(cluster, k8s.Deployments, key)
		if deployment == nil || deployment.DeletionTimestamp != nil {
			continue
		}
		preflights[attemptOf(key)] = Preflight{
			Status: deployment.Status,
			Pods:   workload.ObservePods(cluster, workload.Spec{Name: deployment.Name}, server),
		}
	}

	// A Deployment that the API server refused shows only in Crossplane's report of its last pass. After a transient
	// error, such as that of a webhook which is down, Crossplane simply tries again.
	key, answer := cluster.Refusal(coderpod.PreflightKeyPrefix)
	if key == "" || podstatus.Transient(answer) {
		return preflights
	}
	if _, exists := preflights[attemptOf(key)]; !exists {
		preflights[attemptOf(key)] = Preflight{Refused: cmp.Or(answer, msgInvalid)}
	}
	return preflights
}

// attemptOf returns the ID of the attempt in a preflight's key.
func attemptOf(key string) string { return strings.TrimPrefix(key, coderpod.PreflightKeyPrefix) }
