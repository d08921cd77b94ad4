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
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// Facts are what is known of a rollout that stops the old pods first.
type Facts struct {
	Workload *workload.Facts
	// Retry is the user's annotation.
	Retry   string
	Attempt *annotation.Attempt
	// ServiceAccountTaken is true if the new pod's is someone else's.
	ServiceAccountTaken bool

	// Preflights are by the ID of their attempt.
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

// Observe gathers the facts of a rollout.
func Observe(o *observed.State, s Spec, w *workload.Facts) *Facts {
	f := &Facts{
		Workload: w, Retry: o.Annotations[v1alpha1.AnnotationRetryRollout], Preflights: map[string]Preflight{},
		Attempt: annotation.Rollout.Read(&w.Deployment),
	}
	if s.Workload.OwnsServiceAccount() {
		f.ServiceAccountTaken = o.Existing(k8s.ServiceAccounts.TypeMeta, s.Workload.ServiceAccountName()).Taken()
	}
	for _, key := range f.Keys() {
		if d, _ := observed.ByKey(o, k8s.Deployments, key); d != nil && d.DeletionTimestamp == nil {
			pods := workload.ObservePods(o, workload.Spec{Name: d.Name}, w)
			f.Preflights[strings.TrimPrefix(key, coderpod.PreflightKeyPrefix)] = Preflight{Status: d.Status, Pods: pods}
		}
	}
	// After an error that passes, such as that of a webhook which is down, Crossplane simply tries again.
	if key, why := o.Refusal(coderpod.PreflightKeyPrefix); key != "" && !podstatus.Transient(why) {
		id := strings.TrimPrefix(key, coderpod.PreflightKeyPrefix)
		if _, exists := f.Preflights[id]; !exists {
			f.Preflights[id] = Preflight{Refused: cmp.Or(why, msgInvalid)}
		}
	}
	return f
}
