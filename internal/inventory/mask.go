package inventory

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/podstatus"
	"github.com/coderplane/coderplane/internal/redact"
)

// Quote makes what Terraform, Kubernetes or a container says about a workspace fit to show. An agent's token looks
// like any ID, so each but the workspace's own is masked along with the known secrets.
func Quote(message, workspaceID string, secrets []string) string {
	otherIDs := slices.DeleteFunc(IDs(message), func(id string) bool { return id == workspaceID })
	return redact.Guess(podstatus.Quote(message, slices.Concat(secrets, otherIDs)))
}

// SecretsOf returns the values in a pod's spec that may be secrets.
func SecretsOf(pod *corev1.Pod) []string {
	var secrets []string
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		for _, variable := range container.Env {
			if redact.SuggestsSecret(variable.Name, variable.Value) {
				secrets = append(secrets, variable.Value)
			}
		}
	}
	return secrets
}
