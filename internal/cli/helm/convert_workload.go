package helm

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

// chartGraceSeconds is fixed in the chart's templates.
const chartGraceSeconds = 60

// workload returns the pods of any kind. component is what the chart calls them in an annotation.
//
// It takes the variables that are left, so it comes after all that take or add one.
func (c *converter) workload(component string) v1alpha1.Workload {
	coder := &c.Coder
	chartAnnotations := map[string]string{"app.kubernetes.io/component": component}
	if c.plain {
		chartAnnotations = nil
	}
	return v1alpha1.Workload{
		Image:            c.image(),
		ImagePullPolicy:  omitDefault(coder.Image.PullPolicy, corev1.PullIfNotPresent),
		ImagePullSecrets: coder.Image.PullSecrets,
		Replicas:         coder.ReplicaCount.Value,
		ExtraArgs:        c.extraArgs(c.subcommand()),
		ExtraEnv:         c.extraEnv(),
		EnvFrom:          coder.EnvFrom,

		Resources:          c.resources(),
		SecurityContext:    &coder.SecurityContext,
		PodSecurityContext: omitEmpty(coder.PodSecurityContext),
		Volumes:            coder.Volumes,
		VolumeMounts:       coder.VolumeMounts,
		InitContainers:     c.initContainers(),
		Lifecycle:          omitEmpty(coder.Lifecycle),
		Certs:              omitEmpty(coder.Certs),

		NodeSelector:                  coder.NodeSelector,
		Tolerations:                   coder.Tolerations,
		Affinity:                      omitEmpty(coder.Affinity),
		TopologySpreadConstraints:     coder.TopologySpreadConstraints,
		HostAliases:                   coder.HostAliases,
		PriorityClassName:             coder.PriorityClassName,
		DNSConfig:                     c.dnsConfig,
		RuntimeClassName:              v1alpha1.ObjectName(ptr.Deref(c.runtimeClassName, "")),
		HostUsers:                     c.hostUsers,
		TerminationGracePeriodSeconds: c.graceSeconds,

		Labels:         c.labels("coder.labels", coder.Labels),
		Annotations:    c.annotations("coder.annotations", coder.Annotations),
		PodLabels:      c.labels("coder.podLabels", coder.PodLabels),
		PodAnnotations: k8s.Merge(chartAnnotations, c.annotations("coder.podAnnotations", coder.PodAnnotations)),
		ServiceAccount: omitEmpty(v1alpha1.ServiceAccount{
			Name:          coder.ServiceAccount.Name,
			DisableCreate: omitEmpty(coder.ServiceAccount.DisableCreate),
			Labels:        c.labels("coder.serviceAccount.labels", coder.ServiceAccount.Labels),
			Annotations:   c.annotations("coder.serviceAccount.annotations", coder.ServiceAccount.Annotations),
		}),
	}
}

// knownImage returns the image that the chart would run, or "" if its version is unknown.
func (c *converter) knownImage() string {
	image := c.Coder.Image
	if image.Tag != "" {
		return image.Repo + ":" + image.Tag
	}
	if c.version != "" {
		return image.Repo + ":v" + c.version
	}
	return ""
}

// image is like knownImage, and notes one that is unknown.
func (c *converter) image() string {
	if known := c.knownImage(); known != "" {
		return known
	}

	image := c.Coder.Image
	// Only a control plane adopts a Deployment, and so can keep the image that runs.
	adopts := c.chart == ChartServer && !c.Coder.WorkspaceProxy
	if adopts {
		c.notes.add("coder.image.tag", msgImageKept, image.Repo)
	} else {
		c.notes.add("coder.image.tag", msgSetImage, image.Repo)
	}
	return ""
}

// extraArgs returns the arguments after the subcommand. The function sets the command and the subcommand itself.
func (c *converter) extraArgs(subcommand []string) []string {
	if !slices.Equal(c.Coder.Command, []string{defaultCommand}) {
		c.notes.add("coder.command", msgCommand, defaultCommand)
	}
	args := c.Coder.CommandArgs
	if len(args) == 0 {
		return nil
	}
	if args[0] == "provisioner" {
		args[0] = "provisionerd" // Coder takes either.
	}

	startsWithSubcommand := len(args) >= len(subcommand) && slices.Equal(args[:len(subcommand)], subcommand)
	if !startsWithSubcommand {
		c.notes.add("coder.commandArgs", msgCommandArgs, subcommand)
		return nil
	}
	return args[len(subcommand):]
}

// resources returns the user's, or else those that the chart's templates fall back on.
func (c *converter) resources() *corev1.ResourceRequirements {
	// Any key counts as a choice, even `limits: {}`.
	given := ptr.Deref(c.Coder.Resources, corev1.ResourceRequirements{})
	if given.Limits != nil || given.Requests != nil || given.Claims != nil {
		return &given
	}
	size := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("2"),
		corev1.ResourceMemory: resource.MustParse("4Gi"),
	}
	return &corev1.ResourceRequirements{Limits: size, Requests: size}
}

// keepsCapabilities reports whether the container drops no capability, and can use them. The function would drop all.
func (c *converter) keepsCapabilities() bool {
	security := c.Coder.SecurityContext
	if security.Capabilities != nil && len(security.Capabilities.Drop) > 0 {
		return false
	}
	user := cmp.Or(security.RunAsUser, c.Coder.PodSecurityContext.RunAsUser)
	runsAsRoot := user != nil && *user == 0
	return runsAsRoot || ptr.Deref(security.AllowPrivilegeEscalation, false)
}

// initContainers gives an empty security context to each that has none, so that it goes on running as its image's
// user. The function would give it Coder's.
func (c *converter) initContainers() []corev1.Container {
	for i := range c.Coder.InitContainers {
		if container := &c.Coder.InitContainers[i]; container.SecurityContext == nil {
			container.SecurityContext = &corev1.SecurityContext{}
		}
	}
	return c.Coder.InitContainers
}
