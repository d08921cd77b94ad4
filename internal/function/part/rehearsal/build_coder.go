package rehearsal

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
)

// copyURL is that of the PostgreSQL in the pod. It names all that a variable such as PGPORT could otherwise supply.
const copyURL = "postgres:///postgres?host=" + sharedPath + "&port=5432&user=coder&sslmode=disable"

// conditionNever is a pod condition that nobody sets.
const conditionNever = "coder.com/never-ready"

// isolatingFlags leave Coder no effect on the world. They come last, and so outrank all that the user has set. A Coder
// that lacks one of them refuses to start, where it would ignore a variable and go on to act.
//
// What no flag turns off is taken out of the data instead: see scripts/disarm.sql.
var isolatingFlags = []string{
	"--postgres-url=" + copyURL,
	"--postgres-auth=password",
	"--provisioner-daemons=0",
	// Mail and webhooks go out only when this interval has passed.
	"--notifications-fetch-interval=87600h",
	"--telemetry=false",
	"--update-check=false",
	"--trace=false",
	"--trace-datadog=false",
	"--trace-honeycomb-api-key=",
	"--derp-server-stun-addresses=disable",
	// The check asks this pod, and must not be sent on to the one that serves.
	"--redirect-to-access-url=false",
}

// isolateCoder puts Coder on the copy, where nobody comes to it, and it acts on nothing.
func isolateCoder(pod *corev1.PodSpec) {
	coder := &pod.Containers[0]
	coder.Args = slices.Concat(env.WithoutFlag(coder.Args, env.DatabaseURL), isolatingFlags)
	// Should a flag of the user's take our first for its value, the variable still outranks envFrom and a file.
	coder.Env = slices.DeleteFunc(coder.Env, func(variable corev1.EnvVar) bool { return variable.Name == env.DatabaseURL })
	coder.Env = append(coder.Env, env.Text(env.DatabaseURL, copyURL))
	coder.VolumeMounts = append(coder.VolumeMounts, sharedMount)

	// The check takes the place of the probes, and a hook might act on the world.
	coder.StartupProbe = nil
	coder.ReadinessProbe = nil
	coder.LivenessProbe = nil
	coder.Lifecycle = nil
	coder.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError

	// A Service of the user's own may select by other labels than ours does. But none sends to a pod that isn't ready,
	// and no PodMonitor scrapes one that names no port.
	pod.ReadinessGates = []corev1.PodReadinessGate{{ConditionType: conditionNever}}
	coder.Ports = nil

	pod.TerminationGracePeriodSeconds = new(int64(1))
}

// leaveOutSidecars keeps only those that the copy is known to need. Any other may be a tunnel, which would bring real
// users to the copy whatever the pod's labels say.
func leaveOutSidecars(spec Spec, original Original, pod *corev1.PodSpec) {
	if len(spec.Sidecars) == 0 && original.isBehindSidecar() {
		return
	}
	pod.InitContainers = slices.DeleteFunc(pod.InitContainers, func(container corev1.Container) bool {
		return check.IsSidecar(container) && !slices.Contains(spec.Sidecars, v1alpha1.ObjectName(container.Name))
	})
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
func preferNodeOfOldPod(pod *corev1.PodSpec, server *metav1.LabelSelector) {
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
		PodAffinityTerm: corev1.PodAffinityTerm{LabelSelector: server, TopologyKey: corev1.LabelHostname},
	})
}
