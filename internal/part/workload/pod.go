package workload

import (
	"cmp"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	containerName = "coder"
	coderUserID   = 1000

	// annotationTemplate tells the pods of the current template from older ones.
	annotationTemplate = "coder.com/template-hash"
	// annotationImage is the image as we set it, which neither a webhook nor a hand edit changes.
	annotationImage = "coder.com/image"
)

// MountSecret mounts a Secret, or one key of it, in the Coder container.
func (w *Workload) MountSecret(purpose, secret, key, at string) {
	volume := names.Service(purpose + "-" + secret)
	if !slices.ContainsFunc(w.Volumes, func(v corev1.Volume) bool { return v.Name == volume }) {
		w.Volumes = append(w.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{
			Secret: &corev1.SecretVolumeSource{SecretName: secret},
		}})
	}
	w.Container.VolumeMounts = append(w.Container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: at, SubPath: key, ReadOnly: true})
}

func (w *Workload) podTemplate() corev1.PodTemplateSpec {
	w.mountAuthorities()
	w.mountScratch("coder-tmp", "/tmp")
	w.mountScratch("coder-cache", "/home/coder/.cache")

	pod := corev1.PodSpec{
		ServiceAccountName: w.ServiceAccountName(),
		// Links would turn the names of some Services into Coder settings, and abort the start.
		EnableServiceLinks:            ptr.To(false),
		TerminationGracePeriodSeconds: cmp.Or(w.spec.TerminationGracePeriodSeconds, &w.role.GraceSeconds),
		SecurityContext:               w.spec.PodSecurityContext,
		ImagePullSecrets:              w.spec.ImagePullSecrets,
		NodeSelector:                  w.spec.NodeSelector,
		Tolerations:                   w.spec.Tolerations,
		Affinity:                      w.spec.Affinity,
		TopologySpreadConstraints:     w.spreading(),
		PriorityClassName:             string(w.spec.PriorityClassName),
		InitContainers:                w.initContainers(),
		Containers:                    []corev1.Container{w.container()},
		Volumes:                       slices.Concat(w.Volumes, w.spec.Volumes),
	}
	if w.NoAPIAccess {
		pod.AutomountServiceAccountToken = ptr.To(false)
	}
	w.trackSources(&pod)

	t := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: w.podLabels(), Annotations: plan.Merge(w.spec.PodAnnotations, w.PodAnnotations)},
		Spec:       pod,
	}
	t.Annotations[annotationImage] = w.Image
	t.Annotations[annotationTemplate] = w.Hash(t)
	return t
}

func (w *Workload) container() corev1.Container {
	c := w.Container
	c.Name = containerName
	c.Image = w.Image
	c.ImagePullPolicy = cmp.Or(w.spec.ImagePullPolicy, corev1.PullIfNotPresent)
	c.Command = []string{"/opt/coder"} // The image's entrypoint includes "server".
	c.Args = slices.Concat(w.role.Args, w.Env.Args())
	c.Env = w.Env.Vars()
	c.EnvFrom = w.spec.EnvFrom
	c.Resources = ptr.Deref(w.spec.Resources, corev1.ResourceRequirements{})
	c.Lifecycle = w.spec.Lifecycle
	c.SecurityContext = w.securityContext()
	c.VolumeMounts = slices.Concat(c.VolumeMounts, w.spec.VolumeMounts)
	return c
}

func (w *Workload) initContainers() []corev1.Container {
	containers := slices.Clone(w.spec.InitContainers)
	for i := range containers {
		containers[i].SecurityContext = cmp.Or(containers[i].SecurityContext, w.securityContext())
	}
	return containers
}

// securityContext fills what the user left out, at either level, up to the restricted Pod Security level.
func (w *Workload) securityContext() *corev1.SecurityContext {
	c := ptr.Deref(w.spec.SecurityContext, corev1.SecurityContext{})
	pod := ptr.Deref(w.spec.PodSecurityContext, corev1.PodSecurityContext{})

	if w.spec.SecurityContext == nil && pod.RunAsUser == nil {
		c.RunAsUser = ptr.To[int64](coderUserID)
		if pod.RunAsGroup == nil {
			c.RunAsGroup = ptr.To[int64](coderUserID)
		}
	}
	if c.RunAsNonRoot == nil && pod.RunAsNonRoot == nil {
		root := ptr.Equal(cmp.Or(c.RunAsUser, pod.RunAsUser), ptr.To[int64](0))
		c.RunAsNonRoot = ptr.To(!root)
	}
	if c.SeccompProfile == nil && pod.SeccompProfile == nil {
		c.SeccompProfile = &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault}
	}
	if !ptr.Deref(c.Privileged, false) {
		c.AllowPrivilegeEscalation = cmp.Or(c.AllowPrivilegeEscalation, ptr.To(false))
		capabilities := ptr.Deref(c.Capabilities, corev1.Capabilities{})
		if capabilities.Drop == nil {
			capabilities.Drop = []corev1.Capability{"ALL"}
		}
		c.Capabilities = &capabilities
	}
	return &c
}

// spreading is set for a single pod too, so that adding a second doesn't restart the first.
func (w *Workload) spreading() []corev1.TopologySpreadConstraint {
	if w.spec.TopologySpreadConstraints != nil {
		return w.spec.TopologySpreadConstraints
	}
	var spread []corev1.TopologySpreadConstraint
	for _, key := range []string{corev1.LabelHostname, corev1.LabelTopologyZone} {
		spread = append(spread, corev1.TopologySpreadConstraint{
			MaxSkew: 1, TopologyKey: key, WhenUnsatisfiable: corev1.ScheduleAnyway, LabelSelector: w.Selector(),
		})
	}
	return spread
}

func (w *Workload) mountAuthorities() {
	if w.spec.Certs == nil {
		return
	}
	for _, ref := range w.spec.Certs.Secrets {
		secret, key := string(ref.Name), ref.KeyOr("ca.crt")
		at := "/etc/ssl/certs/" + secret + ".crt"
		if slices.ContainsFunc(w.Container.VolumeMounts, func(m corev1.VolumeMount) bool { return m.MountPath == at }) {
			at = "/etc/ssl/certs/" + names.Hash(secret, key) + ".crt"
		}
		w.MountSecret("ca-cert", secret, key, at)
	}
}

// mountScratch gives Coder a folder that it can write to with a read-only root, or as any user.
func (w *Workload) mountScratch(volume, at string) {
	if slices.ContainsFunc(w.spec.VolumeMounts, func(m corev1.VolumeMount) bool { return path.Clean(m.MountPath) == at }) {
		return
	}
	w.Volumes = append(w.Volumes, corev1.Volume{Name: volume, VolumeSource: corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}}})
	w.Container.VolumeMounts = append(w.Container.VolumeMounts, corev1.VolumeMount{Name: volume, MountPath: at})
}
