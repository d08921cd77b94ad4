package successor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// restartsBeforeRollback allows for a passing fault. Coder takes at most 31 s to fail each time.
const restartsBeforeRollback = 2

// rollBack returns to the last template that was ready, if the current one can't run and that is safe.
func (d *Decision) rollBack(s Spec, f *Facts, around Surroundings) {
	if d.lastReady == nil || !s.rollsBack() || !f.Comparable || !f.Startable || around.DatabaseDown {
		return
	}
	current := f.Workload.Deployment.Spec.Template
	words := failure(f.Workload)
	if words == "" || differOnlyInSecrets(*d.lastReady, current) || forbidden(f, around.Policy) {
		return
	}
	d.attempt.RolledBack = Quote(words, f.Workload.SecretValues(current.Spec))
	d.Cause, d.RollBack = rolledBack(d.attempt), d.lastReady
}

func rolledBack(a annotation.Attempt) *plan.Cause {
	return plan.Because(v1alpha1.ReasonRolledBack, msgRolledBack, a.RolledBack, retry(a))
}

func retry(a annotation.Attempt) string { return v1alpha1.AnnotationRetryRollout + "=" + a.ID }

// failure returns the words for why the current template's pods won't become ready, or "" while they may.
func failure(w *workload.Facts) (words string) {
	status := w.Deployment.Status
	earlier := func(p workload.Pod) bool { return p.Alive && !p.Current }
	if status.ReadyReplicas > 0 || slices.ContainsFunc(w.Pods, earlier) {
		return ""
	}
	for _, pod := range w.Pods {
		if !pod.Current {
			continue
		}
		words = cmp.Or(words, Unschedulable(pod.Status))
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			end := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
			if c.RestartCount >= restartsBeforeRollback && !c.Ready && end != nil && end.Reason != "Completed" {
				return LastWords(end)
			}
			if why := Unstartable(c); why != "" {
				return why
			}
		}
	}
	// Room may come, and a quota may have yet to notice that the old pod has gone. So these get until the deadline.
	overdue := condition(status, appsv1.DeploymentProgressing, corev1.ConditionFalse)
	if overdue == nil || status.ObservedGeneration < w.Deployment.Generation {
		return ""
	}
	if refusal := condition(status, appsv1.DeploymentReplicaFailure, corev1.ConditionTrue); refusal != nil {
		return refusal.Message
	}
	if status.UpdatedReplicas == 0 { // The deadline passed while the old pod ended its builds.
		return ""
	}
	return cmp.Or(words, overdue.Message)
}

// differOnlyInSecrets is true if the pods of both would read the same spoilt Secret.
func differOnlyInSecrets(a, b corev1.PodTemplateSpec) bool {
	for _, t := range []*corev1.PodTemplateSpec{&a, &b} {
		t.Annotations = maps.Clone(t.Annotations)
		maps.DeleteFunc(t.Annotations, func(key, _ string) bool { return strings.HasPrefix(key, v1alpha1.Group+"/") })
	}
	return equality.Semantic.DeepEqual(a, b)
}

// forbidden holds the last ready template to today's policy. What the current one shares with it has passed already.
func forbidden(f *Facts, p policy.Policy) bool {
	pod := f.LastReady.Spec
	err := p.Workload(&v1alpha1.Workload{InitContainers: pod.InitContainers, Volumes: pod.Volumes},
		workload.CoderContainer(f.LastReady).Image)
	for _, variable := range []string{env.AccessURL, env.WildcardAccessURL} {
		old, _ := f.LastReadyEnv.Given(variable)
		now, _ := f.CurrentEnv.Given(variable)
		host, _, _ := strings.Cut(old.Text, ":")
		if u, ok := check.ParseURL(old.Text); ok {
			host = u.Hostname()
		}
		if host != "" && old.Text != now.Text && !strings.Contains(host, ".svc.") {
			err = cmp.Or(err, p.Host(variable, host))
		}
	}
	return err != nil
}
