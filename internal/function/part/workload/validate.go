package workload

import (
	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Validate checks what the schema of the fields that all workloads share doesn't.
func Validate(checker *check.Checker, spec *v1alpha1.Workload) {
	checker.Image("spec.image", spec.Image, "ghcr.io/coder/coder")
	checker.Resources("spec.resources", spec.Resources)
	for i, container := range spec.InitContainers {
		checker.Resources(check.Item("spec.initContainers", i)+".resources", &container.Resources)
	}
	validateMetadata(checker, spec)
	validateEnv(checker, spec)
	validateVolumes(checker, spec)
}

// validateMetadata checks the labels and annotations of each object that takes some from the spec.
func validateMetadata(checker *check.Checker, spec *v1alpha1.Workload) {
	checker.Labels("spec.labels", spec.Labels)
	checker.Labels("spec.podLabels", spec.PodLabels)
	checker.Annotations("spec.annotations", spec.Annotations)
	checker.Annotations("spec.podAnnotations", spec.PodAnnotations)

	if account := spec.ServiceAccount; account != nil {
		checker.Labels("spec.serviceAccount.labels", account.Labels)
		checker.Annotations("spec.serviceAccount.annotations", account.Annotations)
	}
	if spec.Metrics == nil {
		return
	}
	if monitor := spec.Metrics.ServiceMonitor; monitor != nil {
		checker.Labels("spec.metrics.serviceMonitor.labels", monitor.Labels)
	}
	if alerts := spec.Metrics.Alerts; alerts != nil {
		checker.Labels("spec.metrics.alerts.labels", alerts.Labels)
	}
}

// validateEnv refuses what the API server would refuse only in the Deployment, since the schemas of Kubernetes' own
// types state no rules.
func validateEnv(checker *check.Checker, spec *v1alpha1.Workload) {
	for i, variable := range spec.ExtraEnv {
		if variable.Name == "" || strings.Contains(variable.Name, "=") {
			checker.Refuse(check.Item("spec.extraEnv", i)+".name", "give the variable a name without =")
		}
		if variable.Value != "" && variable.ValueFrom != nil {
			checker.Refuse(check.Item("spec.extraEnv", i), "set either value or valueFrom, not both")
		}
	}
	for i, source := range spec.EnvFrom {
		namesSecret := source.SecretRef != nil && source.SecretRef.Name != ""
		namesConfigMap := source.ConfigMapRef != nil && source.ConfigMapRef.Name != ""
		if !namesSecret && !namesConfigMap {
			checker.Refuse(check.Item("spec.envFrom", i), "name either a secretRef or a configMapRef")
		}
	}
}

const msgNoVolume = "no volume is named %.64q: add it to spec.volumes"

func validateVolumes(checker *check.Checker, spec *v1alpha1.Workload) {
	// The pod has these two of its own, which a user may mount too.
	volumes := map[string]bool{"coder-tmp": true, "coder-cache": true}
	for i, volume := range spec.Volumes {
		if volumes[volume.Name] {
			checker.Refuse(check.Item("spec.volumes", i)+".name", "%q is in use: choose another name", volume.Name)
		}
		volumes[volume.Name] = true
	}
	for i, mount := range spec.VolumeMounts {
		if !volumes[mount.Name] {
			checker.Refuse(check.Item("spec.volumeMounts", i)+".name", msgNoVolume, mount.Name)
		}
	}
}
