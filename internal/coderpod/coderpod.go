// Package coderpod says how to recognize the Deployments and pods that run Coder. The function composes them, and the
// command finds them again. coderpod.go has the names of those that serve, and rehearsal.go reads the pod that
// tries Coder on a copy of its data. Users' clusters hold all these names, so none may change.
package coderpod

import corev1 "k8s.io/api/core/v1"

const (
	// DeploymentKey is the Deployment's key among a composite's resources.
	DeploymentKey = "coder-deployment"
	// LabelDeployment is on each pod and names its Deployment. It finds the pods whatever selector the Deployment was
	// adopted with.
	LabelDeployment = "coder.com/deployment"
	// ContainerName is that of the container that runs Coder.
	ContainerName = "coder"
)

// Container returns the one that runs Coder. In an adopted template, where none may have our name, that is the first.
func Container(template *corev1.PodTemplateSpec) corev1.Container {
	containers := template.Spec.Containers
	for _, container := range containers {
		if container.Name == ContainerName {
			return container
		}
	}
	if len(containers) == 0 {
		return corev1.Container{}
	}
	return containers[0]
}
