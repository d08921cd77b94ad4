package workload

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

const coderUserID int64 = 1000

func podTemplate(s Spec, pod corev1.PodSpec, sel *metav1.LabelSelector, more map[string]string) corev1.PodTemplateSpec {
	t := corev1.PodTemplateSpec{Spec: pod}
	t.Labels = k8s.Merge(
		map[string]string{k8s.LabelPartOf: "coder", k8s.LabelManagedBy: k8s.ManagedBy},
		s.PodLabels,
		map[string]string{coderpod.LabelDeployment: names.LabelValue(s.Name)},
		sel.MatchLabels,
	)
	t.Annotations = k8s.Merge(s.PodAnnotations, more, annotation.Image.With(pod.Containers[0].Image))
	t.Annotations = k8s.Merge(t.Annotations, annotation.TemplateHash.With(plan.Hash(t)))
	return t
}

// podSpec returns the pod around a Coder container that has its arguments, variables, ports and probes.
func podSpec(s Spec, add Additions, c corev1.Container, selector *metav1.LabelSelector) corev1.PodSpec {
	volumes, mounts := ownVolumes(s, add.Secrets)

	c.Name = coderpod.ContainerName
	c.Image = add.Image
	c.ImagePullPolicy = cmp.Or(s.ImagePullPolicy, corev1.PullIfNotPresent)
	c.Command = []string{"/opt/coder"} // The image's entrypoint includes "server".
	c.Args = slices.Concat(s.Role.Args, c.Args)
	c.EnvFrom = s.EnvFrom
	c.Resources = ptr.Deref(s.Resources, corev1.ResourceRequirements{})
	c.Lifecycle = lifecycle(s)
	// This puts the end of a failed container's log in the pod's status, where the function can read it.
	c.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	c.SecurityContext = securityContext(s)
	c.VolumeMounts = slices.Concat(mounts, s.VolumeMounts)

	pod := corev1.PodSpec{
		ServiceAccountName: s.ServiceAccountName(),
		// Links would turn the names of some Services into Coder settings, and abort the start.
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: cmp.Or(s.TerminationGracePeriodSeconds, &s.Role.GraceSeconds),
		SecurityContext:               s.PodSecurityContext,
		ImagePullSecrets:              s.ImagePullSecrets,
		NodeSelector:                  s.NodeSelector,
		Tolerations:                   s.Tolerations,
		Affinity:                      s.Affinity,
		TopologySpreadConstraints:     spreading(s, selector),
		PriorityClassName:             string(s.PriorityClassName),
		HostAliases:                   s.HostAliases,
		DNSConfig:                     s.DNSConfig,
		InitContainers:                slices.Clone(s.InitContainers),
		Containers:                    []corev1.Container{c},
		Volumes:                       append(volumes, s.Volumes...),
	}
	for i, init := range pod.InitContainers {
		pod.InitContainers[i].SecurityContext = cmp.Or(init.SecurityContext, c.SecurityContext)
	}
	if s.RuntimeClassName != "" {
		pod.RuntimeClassName = new(string(s.RuntimeClassName))
	}
	if add.NoAPIAccess {
		pod.AutomountServiceAccountToken = new(false)
	}
	return pod
}

// lifecycle lets a pod that is told to stop answer until the Service has left it, since Coder closes its listener at
// once. A hook of the user's own wins.
func lifecycle(s Spec) *corev1.Lifecycle {
	hooks := ptr.Deref(s.Lifecycle, corev1.Lifecycle{})
	// The API server refuses a sleep that outlasts the pod.
	hasTime := ptr.Deref(s.TerminationGracePeriodSeconds, s.Role.GraceSeconds) > drainSeconds
	if !s.Role.Drains || hooks.PreStop != nil || !hasTime {
		return s.Lifecycle
	}
	hooks.PreStop = &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: drainSeconds}}
	return &hooks
}

// securityContext fills what the user left out, at either level, up to the restricted Pod Security level.
func securityContext(s Spec) *corev1.SecurityContext {
	c := ptr.Deref(s.SecurityContext, corev1.SecurityContext{})
	pod := ptr.Deref(s.PodSecurityContext, corev1.PodSecurityContext{})

	if s.SecurityContext == nil && pod.RunAsUser == nil {
		c.RunAsUser = new(coderUserID)
		if pod.RunAsGroup == nil {
			c.RunAsGroup = new(coderUserID)
		}
	}
	if c.RunAsNonRoot == nil && pod.RunAsNonRoot == nil {
		c.RunAsNonRoot = new(ptr.Deref(cmp.Or(c.RunAsUser, pod.RunAsUser), coderUserID) != 0)
	}
	if c.SeccompProfile == nil && pod.SeccompProfile == nil {
		c.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if !ptr.Deref(c.Privileged, false) {
		c.AllowPrivilegeEscalation = cmp.Or(c.AllowPrivilegeEscalation, new(false))
		c.Capabilities = new(ptr.Deref(c.Capabilities, corev1.Capabilities{}))
		if c.Capabilities.Drop == nil {
			c.Capabilities.Drop = []corev1.Capability{"ALL"}
		}
	}
	return &c
}

// spreading is set for a single pod too, so that adding a second doesn't restart the first.
func spreading(s Spec, selector *metav1.LabelSelector) (spread []corev1.TopologySpreadConstraint) {
	if s.TopologySpreadConstraints != nil {
		return s.TopologySpreadConstraints
	}
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		spread = append(spread, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: selector,
		})
	}
	return spread
}

// ownVolumes mounts some Secrets, the certificate authorities, and the folders that Coder must be
// able to write to with a read-only root, or as any user.
func ownVolumes(s Spec, secrets []Mount) (volumes []corev1.Volume, mounts []corev1.VolumeMount) {
	add := func(m corev1.VolumeMount, source corev1.VolumeSource) {
		if !slices.ContainsFunc(volumes, func(v corev1.Volume) bool { return v.Name == m.Name }) {
			volumes = append(volumes, corev1.Volume{Name: m.Name, VolumeSource: source})
		}
		mounts = append(mounts, m)
	}
	for _, m := range slices.Concat(secrets, authorities(s)) {
		name := names.Service(m.Purpose + "-" + m.Secret)
		add(corev1.VolumeMount{Name: name, MountPath: m.Path, SubPath: m.Key, ReadOnly: true},
			corev1.VolumeSource{Secret: &corev1.SecretVolumeSource{SecretName: m.Secret}})
	}
	for _, m := range scratch {
		covers := func(user corev1.VolumeMount) bool { return path.Clean(user.MountPath) == m.MountPath }
		if !slices.ContainsFunc(s.VolumeMounts, covers) {
			add(m, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
		}
	}
	return volumes, mounts
}

var scratch = []corev1.VolumeMount{
	{Name: "coder-tmp", MountPath: "/tmp"},
	{Name: "coder-cache", MountPath: "/home/coder/.cache"},
}

func authorities(s Spec) (mounts []Mount) {
	for _, ref := range ptr.Deref(s.Certs, v1alpha1.Certs{}).Secrets {
		secret, key := string(ref.Name), ref.KeyOr("ca.crt")
		at := "/etc/ssl/certs/" + secret + ".crt"
		if slices.ContainsFunc(mounts, func(m Mount) bool { return m.Path == at }) {
			at = "/etc/ssl/certs/" + names.Hash(secret, key) + ".crt"
		}
		mounts = append(mounts, Mount{Purpose: "ca-cert", Secret: secret, Key: key, Path: at})
	}
	return mounts
}
