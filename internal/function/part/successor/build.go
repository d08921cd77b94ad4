package successor

import (
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	// deadlineSeconds is how long a preflight may take, which allows for a slow pull. The function has no clock, so it
	// sets this as the Deployment's progress deadline.
	deadlineSeconds = 180

	labelName = "app.kubernetes.io/name"
)

// Build returns the preflight's Deployment, if one is due.
func Build(spec Spec, decision Decision, serverSelector *metav1.LabelSelector) []plan.Desired {
	if decision.Preflight == nil {
		return nil
	}
	name := spec.preflightName(decision.attempt.ID)
	selector := &metav1.LabelSelector{MatchLabels: map[string]string{coderpod.LabelDeployment: names.LabelValue(name)}}
	outside := labelOutsideService(serverSelector)

	template := decision.Preflight.DeepCopy()
	removeSideEffects(&template.Spec)
	ignoreOldPod(template, selector)
	preferNodeOfOldPod(&template.Spec, serverSelector)
	template.Labels = k8s.Merge(template.Labels, selector.MatchLabels, outside)

	deployment := &appsv1.Deployment{
		TypeMeta:   k8s.Deployments.TypeMeta,
		ObjectMeta: spec.Workload.Meta(name, k8s.Merge(spec.Workload.Labels, outside), nil),
		Spec: appsv1.DeploymentSpec{
			Replicas:                new(int32(1)),
			Selector:                selector,
			ProgressDeadlineSeconds: new(int32(deadlineSeconds)),
			Template:                *template,
		},
	}
	return []plan.Desired{{Key: coderpod.PreflightKeyPrefix + decision.attempt.ID, Object: deployment}}
}

// labelOutsideService returns another value for one label of the server's selector. The Service then leaves the pod
// out, while a policy that goes by any other label still applies to it.
func labelOutsideService(serverSelector *metav1.LabelSelector) map[string]string {
	key := labelName
	// An adopted Deployment may select by labels of its own.
	if _, selects := serverSelector.MatchLabels[key]; !selects {
		key = slices.Min(slices.Collect(maps.Keys(serverSelector.MatchLabels)))
	}
	return map[string]string{key: names.LabelValue(serverSelector.MatchLabels[key] + "-preflight")}
}

// removeSideEffects leaves the pod no way to the database, and no other effect on the world.
func removeSideEffects(pod *corev1.PodSpec) {
	coder := &pod.Containers[0]
	// The last flag outranks all else.
	coder.Args = env.WithoutFlag(coder.Args, env.DatabaseURL)
	coder.Args = append(coder.Args, "--postgres-url="+coderpod.PreflightDatabaseURL)
	// Should another flag take ours for its value, the variable still outranks envFrom and a file.
	coder.Env = slices.DeleteFunc(coder.Env, func(variable corev1.EnvVar) bool { return variable.Name == env.DatabaseURL })
	coder.Env = append(coder.Env, env.Text(env.DatabaseURL, coderpod.PreflightDatabaseURL))
	coder.Lifecycle = nil
	coder.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError

	// Init containers must be admitted and pulled like any, but not run, so they get a command that fails. Coder would
	// then never start behind them, so they become ordinary containers.
	for _, container := range pod.InitContainers {
		container.Command = []string{"/dev/null"}
		container.Args = nil
		container.RestartPolicy = nil
		container.RestartPolicyRules = nil
		container.Lifecycle = nil
		container.Ports = nil
		pod.Containers = append(pod.Containers, container)
	}
	pod.InitContainers = nil
	pod.TerminationGracePeriodSeconds = new(int64(1))
}

// ignoreOldPod keeps the old pod out of the rules of placement, since the real successor won't meet it.
func ignoreOldPod(template *corev1.PodTemplateSpec, ownSelector *metav1.LabelSelector) {
	pod := &template.Spec
	for i := range pod.TopologySpreadConstraints {
		pod.TopologySpreadConstraints[i].LabelSelector = ownSelector
		pod.TopologySpreadConstraints[i].MatchLabelKeys = nil
	}
	if pod.Affinity == nil || pod.Affinity.PodAntiAffinity == nil {
		return
	}
	// The template still has the server's labels here.
	avoidsServer := func(term corev1.PodAffinityTerm) bool {
		selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
		return err == nil && selector.Matches(labels.Set(template.Labels))
	}
	required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	*required = slices.DeleteFunc(*required, avoidsServer)
}

// preferNodeOfOldPod is for a pod with a claim, whose volume may be attached to that node and to no other.
func preferNodeOfOldPod(pod *corev1.PodSpec, serverSelector *metav1.LabelSelector) {
	isClaim := func(volume corev1.Volume) bool { return volume.PersistentVolumeClaim != nil }
	if !slices.ContainsFunc(pod.Volumes, isClaim) {
		return
	}
	if pod.Affinity == nil {
		pod.Affinity = &corev1.Affinity{}
	}
	if pod.Affinity.PodAffinity == nil {
		pod.Affinity.PodAffinity = &corev1.PodAffinity{}
	}
	preferred := &pod.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{
		Weight:          100,
		PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: serverSelector, TopologyKey: corev1.LabelHostname},
	})
}
