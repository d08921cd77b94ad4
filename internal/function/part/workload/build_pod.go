package workload

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

// coderUserID is that of the user and the group coder in Coder's image.
const coderUserID int64 = 1000

// podTemplate gives a pod its labels and annotations. The last of those is a hash of all the rest, by which later
// passes know the template and its pods.
func podTemplate(
	spec Spec, pod corev1.PodSpec, selector *metav1.LabelSelector, annotations map[string]string,
) corev1.PodTemplateSpec {
	template := corev1.PodTemplateSpec{Spec: pod}
	// The user's labels may replace the first two, but not those by which the pods are found.
	template.Labels = k8s.Merge(
		map[string]string{k8s.LabelPartOf: "coder", k8s.LabelManagedBy: k8s.ManagedBy},
		spec.PodLabels,
		map[string]string{coderpod.LabelDeployment: names.LabelValue(spec.Name)},
		selector.MatchLabels,
	)
	template.Annotations = k8s.Merge(spec.PodAnnotations, annotations, annotation.Image.With(pod.Containers[0].Image))
	template.Annotations = k8s.Merge(template.Annotations, annotation.TemplateHash.With(plan.Hash(template)))
	return template
}

// podSpec returns the pod around a Coder container that has its arguments, variables, ports and probes.
func podSpec(spec Spec, additions Additions, coder corev1.Container, selector *metav1.LabelSelector) corev1.PodSpec {
	volumes, mounts := ownVolumes(spec, additions.Secrets)

	coder.Name = coderpod.ContainerName
	coder.Image = additions.Image
	coder.ImagePullPolicy = cmp.Or(spec.ImagePullPolicy, corev1.PullIfNotPresent)
	// The image's entrypoint includes "server", which a proxy and a provisioner can't use.
	coder.Command = []string{"/opt/coder"}
	coder.Args = slices.Concat(spec.Role.Args, coder.Args)
	coder.EnvFrom = spec.EnvFrom
	coder.Resources = ptr.Deref(spec.Resources, corev1.ResourceRequirements{})
	coder.Lifecycle = lifecycle(spec)
	// This puts the end of a failed container's log in the pod's status, where the function can read it.
	coder.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	coder.SecurityContext = securityContext(spec)
	coder.VolumeMounts = slices.Concat(mounts, spec.VolumeMounts)

	pod := corev1.PodSpec{
		ServiceAccountName: spec.ServiceAccountName(),
		// Links would turn the names of some Services into Coder settings, and abort the start.
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(graceSeconds(spec)),
		SecurityContext:               spec.PodSecurityContext,
		ImagePullSecrets:              spec.ImagePullSecrets,
		NodeSelector:                  spec.NodeSelector,
		Tolerations:                   spec.Tolerations,
		Affinity:                      spec.Affinity,
		TopologySpreadConstraints:     topologySpread(spec, selector),
		PriorityClassName:             string(spec.PriorityClassName),
		HostAliases:                   spec.HostAliases,
		DNSConfig:                     spec.DNSConfig,
		HostUsers:                     spec.HostUsers,
		InitContainers:                initContainers(spec, coder.SecurityContext),
		Containers:                    []corev1.Container{coder},
		Volumes:                       append(volumes, spec.Volumes...),
	}
	if spec.RuntimeClassName != "" {
		pod.RuntimeClassName = new(string(spec.RuntimeClassName))
	}
	if additions.NoAPIAccess {
		pod.AutomountServiceAccountToken = new(false)
	}
	return pod
}

func graceSeconds(spec Spec) int64 {
	return ptr.Deref(spec.TerminationGracePeriodSeconds, spec.Role.GraceSeconds)
}

// initContainers gives Coder's security context to each that has none, so that the pod as a whole is restricted.
func initContainers(spec Spec, coders *corev1.SecurityContext) []corev1.Container {
	containers := slices.Clone(spec.InitContainers)
	for i := range containers {
		containers[i].SecurityContext = cmp.Or(containers[i].SecurityContext, coders)
	}
	return containers
}

// lifecycle lets a pod that is told to stop answer until the Service has left it, since Coder closes its listener at
// once. A hook of the user's own wins.
func lifecycle(spec Spec) *corev1.Lifecycle {
	hooks := ptr.Deref(spec.Lifecycle, corev1.Lifecycle{})
	// The API server refuses a sleep that outlasts the pod.
	hasTime := graceSeconds(spec) > drainSeconds
	if !spec.Role.Drains || hooks.PreStop != nil || !hasTime {
		return spec.Lifecycle
	}
	hooks.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}
	return &hooks
}

// securityContext fills what the user left out, at either level, up to the restricted Pod Security level.
func securityContext(spec Spec) *corev1.SecurityContext {
	container := ptr.Deref(spec.SecurityContext, corev1.SecurityContext{})
	pod := ptr.Deref(spec.PodSecurityContext, corev1.PodSecurityContext{})

	// Any securityContext of the user's, even an empty one, leaves the user ID to them or to the cluster.
	if spec.SecurityContext == nil && pod.RunAsUser == nil {
		container.RunAsUser = new(coderUserID)
		if pod.RunAsGroup == nil {
			container.RunAsGroup = new(coderUserID)
		}
	}
	if container.RunAsNonRoot == nil && pod.RunAsNonRoot == nil {
		userID := ptr.Deref(cmp.Or(container.RunAsUser, pod.RunAsUser), coderUserID)
		container.RunAsNonRoot = new(userID != 0)
	}
	if container.SeccompProfile == nil && pod.SeccompProfile == nil {
		container.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	// Kubernetes refuses a privileged container that may not escalate.
	if ptr.Deref(container.Privileged, false) {
		return &container
	}
	if container.AllowPrivilegeEscalation == nil {
		container.AllowPrivilegeEscalation = new(false)
	}
	capabilities := ptr.Deref(container.Capabilities, corev1.Capabilities{})
	if capabilities.Drop == nil {
		capabilities.Drop = []corev1.Capability{"ALL"}
	}
	container.Capabilities = &capabilities
	return &container
}

// topologySpread prefers other nodes and zones for each pod. It is set for a single pod too, so that adding a second
// doesn't restart the first.
func topologySpread(spec Spec, selector *metav1.LabelSelector) []corev1.TopologySpreadConstraint {
	if spec.TopologySpreadConstraints != nil {
		return spec.TopologySpreadConstraints
	}
	var constraints []corev1.TopologySpreadConstraint
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		constraints = append(constraints, corev1.TopologySpreadConstraint{
			MaxSkew:           1,
			TopologyKey:       key,
			WhenUnsatisfiable: corev1.ScheduleAnyway,
			LabelSelector:     selector,
		})
	}
	return constraints
}
