package successor

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/observed"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// Facts are what is known of a rollout that stops the old pods first.
type Facts struct {
	Workload *workload.Facts
	// Retry is the user's annotation.
	Retry   string
	Attempt *annotation.Attempt
	// LastReady is the template that served before the current one. LastReadyEnv and CurrentEnv are read only with it.
	LastReady                *corev1.PodTemplateSpec
	LastReadyEnv, CurrentEnv env.User
	// Comparable is true if those two are for the same version of Coder, on the same database. Startable is true if
	// what LastReady reads still exists.
	Comparable, Startable bool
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
func (f *Facts) Keys() plan.Keys { return f.Workload.Keys.With(keyPreflight) }

// Observe gathers the facts of a rollout.
func Observe(o *observed.State, s Spec, w *workload.Facts) *Facts {
	f := &Facts{
		Workload: w, Retry: o.Annotations[v1alpha1.AnnotationRetryRollout], Preflights: map[string]Preflight{},
		Attempt: annotation.Rollout.Read(&w.Deployment), LastReady: annotation.LastReadyTemplate.Read(&w.Deployment),
	}
	if s.Workload.OwnsServiceAccount() {
		f.ServiceAccountTaken = o.Existing(plan.ServiceAccounts.TypeMeta, s.Workload.ServiceAccountName()).Taken()
	}
	if t := f.LastReady; t != nil {
		f.Startable = workload.ObserveStartable(o, t.Spec)
		f.LastReadyEnv, f.CurrentEnv = workload.ObserveEnv(o, t), workload.ObserveCurrentEnv(o, w)
		image := annotation.Image.Read(t)
		version := names.CoderVersion(image)
		sameVersion := image == w.CurrentImage || version != "" && version == names.CoderVersion(w.CurrentImage)
		f.Comparable = sameVersion && annotation.Database.Read(t).Is(w.Database)
	}
	for _, key := range f.Keys() {
		if d, _ := observed.ByKey(o, plan.Deployments, key); d != nil && d.DeletionTimestamp == nil {
			pods := workload.ObservePods(o, workload.Spec{Name: d.Name}, w)
			f.Preflights[strings.TrimPrefix(key, keyPreflight)] = Preflight{Status: d.Status, Pods: pods}
		}
	}
	if key, why := o.Refusal(keyPreflight); key != "" {
		id := strings.TrimPrefix(key, keyPreflight)
		if _, exists := f.Preflights[id]; !exists {
			f.Preflights[id] = Preflight{Refused: cmp.Or(why, msgInvalid)}
		}
	}
	return f
}
