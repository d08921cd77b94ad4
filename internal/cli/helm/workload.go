package helm

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/k8s"
)

// chartGraceSeconds is fixed in the chart's templates.
const chartGraceSeconds = 60

// workload takes the variables that are left, so it comes after all that take or add one.
func (c *converter) workload(component string, subcommand ...string) v1alpha1.Workload {
	v := &c.Coder
	chartAnnotations := map[string]string{"app.kubernetes.io/component": component}
	return v1alpha1.Workload{
		Image:            c.image(),
		ImagePullPolicy:  unless(v.Image.PullPolicy, corev1.PullIfNotPresent),
		ImagePullSecrets: v.Image.PullSecrets,
		Replicas:         v.ReplicaCount.Value,
		ExtraArgs:        c.args(subcommand),
		ExtraEnv:         c.variables(),
		EnvFrom:          v.EnvFrom,

		Resources:          c.resources(),
		SecurityContext:    &v.SecurityContext,
		PodSecurityContext: ifSet(v.PodSecurityContext),
		Volumes:            v.Volumes,
		VolumeMounts:       v.VolumeMounts,
		InitContainers:     c.initContainers(),
		Lifecycle:          ifSet(v.Lifecycle),
		Certs:              ifSet(v.Certs),

		NodeSelector:                  v.NodeSelector,
		Tolerations:                   v.Tolerations,
		Affinity:                      ifSet(v.Affinity),
		TopologySpreadConstraints:     v.TopologySpreadConstraints,
		HostAliases:                   v.HostAliases,
		PriorityClassName:             v.PriorityClassName,
		TerminationGracePeriodSeconds: ptr.To[int64](chartGraceSeconds),

		Labels:         c.labels("coder.labels", v.Labels),
		Annotations:    c.annotations("coder.annotations", v.Annotations),
		PodLabels:      c.labels("coder.podLabels", v.PodLabels),
		PodAnnotations: k8s.Merge(chartAnnotations, c.annotations("coder.podAnnotations", v.PodAnnotations)),
		ServiceAccount: ifSet(v1alpha1.ServiceAccount{
			Name:          v.ServiceAccount.Name,
			DisableCreate: ifSet(v.ServiceAccount.DisableCreate),
			Labels:        c.labels("coder.serviceAccount.labels", v.ServiceAccount.Labels),
			Annotations:   c.annotations("coder.serviceAccount.annotations", v.ServiceAccount.Annotations),
		}),
	}
}

func (c *converter) image() string {
	switch image := c.Coder.Image; {
	case image.Tag != "":
		return image.Repo + ":" + image.Tag
	case c.version != "":
		return image.Repo + ":v" + c.version
	case c.Coder.WorkspaceProxy, c.chart == ChartProvisioner:
		c.notes.add("coder.image.tag", msgSetImage, image.Repo)
	default:
		c.notes.add("coder.image.tag", msgImageKept, image.Repo)
	}
	return ""
}

func (c *converter) args(subcommand []string) []string {
	if !slices.Equal(c.Coder.Command, []string{defaultCommand}) {
		c.notes.add("coder.command", msgCommand, defaultCommand)
	}
	args, n := c.Coder.CommandArgs, len(subcommand)
	if len(args) > 0 && args[0] == "provisioner" {
		args[0] = "provisionerd" // Coder takes either.
	}
	if len(args) >= n && slices.Equal(args[:n], subcommand) {
		return args[n:]
	}
	if len(args) > 0 {
		c.notes.add("coder.commandArgs", msgCommandArgs, subcommand)
	}
	return nil
}

func (c *converter) resources() *corev1.ResourceRequirements {
	if r := c.Coder.Resources; r != nil && (r.Limits != nil || r.Requests != nil || r.Claims != nil) {
		return r
	}
	size := corev1.ResourceList{
		corev1.ResourceCPU:    resource.MustParse("2"),
		corev1.ResourceMemory: resource.MustParse("4Gi"),
	}
	return &corev1.ResourceRequirements{Limits: size, Requests: size}
}

// keepsCapabilities reports whether the container drops none, and can use them. The function would drop all.
func (c *converter) keepsCapabilities() bool {
	s := c.Coder.SecurityContext
	root := ptr.Deref(cmp.Or(s.RunAsUser, c.Coder.PodSecurityContext.RunAsUser), 1) == 0
	dropsNone := s.Capabilities == nil || len(s.Capabilities.Drop) == 0
	return dropsNone && (root || ptr.Deref(s.AllowPrivilegeEscalation, false))
}

// initContainers go on running as their images' users. The function would give them Coder's.
func (c *converter) initContainers() []corev1.Container {
	for i := range c.Coder.InitContainers {
		if container := &c.Coder.InitContainers[i]; container.SecurityContext == nil {
			container.SecurityContext = &corev1.SecurityContext{}
		}
	}
	return c.Coder.InitContainers
}

func (c *converter) labels(path string, all map[string]string) map[string]string {
	if _, set := all[k8s.LabelManagedBy]; set {
		c.notes.add(path+"."+k8s.LabelManagedBy, msgManagedBy, k8s.ManagedBy)
		delete(all, k8s.LabelManagedBy)
	}
	return c.valid(path, all, (*check.Checker).Labels)
}

func (c *converter) annotations(path string, all map[string]string) map[string]string {
	return c.valid(path, all, (*check.Checker).Annotations)
}

// valid leaves out the entries that the function would refuse.
func (c *converter) valid(
	path string, all map[string]string, rule func(*check.Checker, string, map[string]string),
) map[string]string {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		checker, entry := &check.Checker{}, map[string]string{key: all[key]}
		if rule(checker, "not carried", entry); checker.Err() != nil && !hasVariable(entry) {
			c.notes.add(path+"."+key, "%v", checker.Err())
			delete(all, key)
		}
	}
	return all
}
