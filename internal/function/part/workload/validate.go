package workload

import (
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Validate checks the fields that all workloads share.
func Validate(c *check.Checker, s *v1alpha1.Workload) {
	c.That(len(s.Image) <= 512 && !strings.ContainsAny(s.Image, " \t\r\n"), "spec.image",
		"must be one image reference, such as %s", DefaultImage)
	c.Image("spec.image", s.Image, "ghcr.io/coder/coder")
	c.Resources("spec.resources", s.Resources)
	for i, init := range s.InitContainers {
		c.Resources(check.Item("spec.initContainers", i)+".resources", &init.Resources)
	}
	check.OneOf(c, "spec.imagePullPolicy", s.ImagePullPolicy, corev1.PullAlways, corev1.PullIfNotPresent, corev1.PullNever)
	check.Range(c, "spec.replicas", s.Replicas, 0, 1000)
	check.Range(c, "spec.terminationGracePeriodSeconds", s.TerminationGracePeriodSeconds, 0, 604800)
	c.Labels("spec.labels", s.Labels)
	c.Labels("spec.podLabels", s.PodLabels)
	c.Annotations("spec.annotations", s.Annotations)
	c.Annotations("spec.podAnnotations", s.PodAnnotations)
	validateEnv(c, s)
	validateVolumes(c, s)

	if sa := s.ServiceAccount; sa != nil {
		if sa.Name != "" {
			c.Name("spec.serviceAccount.name", sa.Name)
		}
		c.Labels("spec.serviceAccount.labels", sa.Labels)
		c.Annotations("spec.serviceAccount.annotations", sa.Annotations)
	}
	if s.Metrics != nil && s.Metrics.ServiceMonitor != nil {
		c.Labels("spec.metrics.serviceMonitor.labels", s.Metrics.ServiceMonitor.Labels)
	}
	if s.Metrics != nil && s.Metrics.Alerts != nil {
		c.Labels("spec.metrics.alerts.labels", s.Metrics.Alerts.Labels)
	}
}

func validateEnv(c *check.Checker, s *v1alpha1.Workload) {
	for i, e := range s.ExtraEnv {
		named, once := e.Name != "" && !strings.Contains(e.Name, "="), e.Value == "" || e.ValueFrom == nil
		if !named || !once {
			c.That(named, check.Item("spec.extraEnv", i)+".name", "give the variable a name without =")
			c.That(once, check.Item("spec.extraEnv", i), "set either value or valueFrom, not both")
		}
	}
	for i, from := range s.EnvFrom {
		secret := from.SecretRef != nil && from.SecretRef.Name != ""
		configMap := from.ConfigMapRef != nil && from.ConfigMapRef.Name != ""
		c.That(secret != configMap, check.Item("spec.envFrom", i), "name either a secretRef or a configMapRef")
	}
}

func validateVolumes(c *check.Checker, s *v1alpha1.Workload) {
	volumes := map[string]bool{"coder-tmp": true, "coder-cache": true}
	for i, v := range s.Volumes {
		if volumes[v.Name] {
			c.That(false, check.Item("spec.volumes", i)+".name", "%q is in use: choose another name", v.Name)
		}
		volumes[v.Name] = true
	}
	for i, m := range s.VolumeMounts {
		if !volumes[m.Name] {
			c.That(false, check.Item("spec.volumeMounts", i)+".name", "no volume is named %.64q: add it to spec.volumes", m.Name)
		}
	}
	if s.Certs != nil {
		for i := range s.Certs.Secrets {
			c.SecretRef(check.Item("spec.certs.secrets", i), &s.Certs.Secrets[i])
		}
	}
}
