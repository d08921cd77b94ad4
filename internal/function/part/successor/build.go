package successor

import (
	"cmp"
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
	// deadlineSeconds is the preflight's clock. It allows for a slow pull.
	deadlineSeconds = 180
	labelName       = "app.kubernetes.io/name"
)

// Build returns the preflight's Deployment, if one is due. selector is that of the server.
func Build(s Spec, d Decision, selector *metav1.LabelSelector) []plan.Desired {
	if d.Preflight == nil {
		return nil
	}
	name := s.preflightName(d.attempt.ID)
	own := map[string]string{coderpod.LabelDeployment: names.LabelValue(name)}
	t := d.Preflight.DeepCopy()
	defuse(&t.Spec)
	place(t, selector, &metav1.LabelSelector{MatchLabels: own})
	t.Labels = k8s.Merge(t.Labels, own, outside(selector))

	return []plan.Desired{{Key: coderpod.PreflightKeyPrefix + d.attempt.ID, Object: &appsv1.Deployment{
		TypeMeta:   k8s.Deployments.TypeMeta,
		ObjectMeta: s.Workload.Meta(name, k8s.Merge(s.Workload.Labels, outside(selector)), nil),
		Spec: appsv1.DeploymentSpec{
			Replicas:                new(int32(1)),
			Selector:                &metav1.LabelSelector{MatchLabels: own},
			ProgressDeadlineSeconds: new(int32(deadlineSeconds)),
			Template:                *t,
		},
	}}}
}

// outside changes one label, so that the Service leaves the pod out, and what goes by any other still applies to it.
func outside(selector *metav1.LabelSelector) map[string]string {
	key := labelName
	if _, selects := selector.MatchLabels[key]; !selects {
		key = slices.Min(slices.Collect(maps.Keys(selector.MatchLabels)))
	}
	return map[string]string{key: names.LabelValue(selector.MatchLabels[key] + "-preflight")}
}

// defuse leaves the pod no way to the database, and no other effect on the world.
func defuse(pod *corev1.PodSpec) {
	// The last flag outranks all. The variable outranks envFrom and a file, should another flag take ours for its value.
	c := &pod.Containers[0]
	c.Args = append(env.WithoutFlag(c.Args, env.DatabaseURL), "--postgres-url="+coderpod.PreflightDatabaseURL)
	c.Env = slices.DeleteFunc(c.Env, func(e corev1.EnvVar) bool { return e.Name == env.DatabaseURL })
	c.Env = append(c.Env, env.Text(env.DatabaseURL, coderpod.PreflightDatabaseURL))
	c.Lifecycle, c.TerminationMessagePolicy = nil, corev1.TerminationMessageFallbackToLogsOnError

	// Init containers are admitted and pulled like any, but their command fails. So they can't come first.
	for _, init := range pod.InitContainers {
		init.Command, init.Args = []string{"/dev/null"}, nil
		init.RestartPolicy, init.RestartPolicyRules, init.Lifecycle, init.Ports = nil, nil, nil, nil
		pod.Containers = append(pod.Containers, init)
	}
	pod.InitContainers, pod.TerminationGracePeriodSeconds = nil, new(int64(1))
}

// place keeps the old pod out of the rules, since its successor won't meet it. It prefers that pod's node if a volume
// may be attached there.
func place(t *corev1.PodTemplateSpec, old, own *metav1.LabelSelector) {
	pod := &t.Spec
	for i := range pod.TopologySpreadConstraints {
		pod.TopologySpreadConstraints[i].LabelSelector, pod.TopologySpreadConstraints[i].MatchLabelKeys = own, nil
	}
	if pod.Affinity != nil && pod.Affinity.PodAntiAffinity != nil {
		required := &pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
		*required = slices.DeleteFunc(*required, func(term corev1.PodAffinityTerm) bool {
			selector, err := metav1.LabelSelectorAsSelector(term.LabelSelector)
			return err == nil && selector.Matches(labels.Set(t.Labels))
		})
	}
	if !slices.ContainsFunc(pod.Volumes, func(v corev1.Volume) bool { return v.PersistentVolumeClaim != nil }) {
		return
	}
	pod.Affinity = cmp.Or(pod.Affinity, &corev1.Affinity{})
	pod.Affinity.PodAffinity = cmp.Or(pod.Affinity.PodAffinity, &corev1.PodAffinity{})
	preferred := &pod.Affinity.PodAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	*preferred = append(*preferred, corev1.WeightedPodAffinityTerm{
		Weight: 100, PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: old, TopologyKey: corev1.LabelHostname},
	})
}
