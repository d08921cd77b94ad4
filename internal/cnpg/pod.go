package cnpg

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A Pod is one with a Cluster's label.
type Pod struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		InitContainers []container     `json:"initContainers"`
		Containers     []container     `json:"containers"`
		Volumes        []corev1.Volume `json:"volumes"`
	} `json:"spec"`
	Status corev1.PodStatus `json:"status"`
}

type container struct {
	Name string          `json:"name"`
	Env  []corev1.EnvVar `json:"env"`
}

// IsInstance tells an instance from the pod of a Job.
func (p *Pod) IsInstance() bool { return p.Labels[LabelPodRole] == "instance" }

// Ready reports whether the pod passes its readiness probe.
func (p *Pod) Ready() bool {
	return slices.ContainsFunc(p.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// AwaitsRestartFor reports whether it is an instance that has yet to restart with the plugin's sidecar as a store
// describes it. The Cluster doesn't tell: it stays Ready for a moment after it was given the plugin.
func (p *Pod) AwaitsRestartFor(store *ObjectStoreSpec) bool {
	if !p.IsInstance() {
		return false
	}
	sidecar, found := named(p.Spec.InitContainers, "plugin-barman-cloud")
	if !found {
		return true
	}
	postgres, _ := named(p.Spec.Containers, "postgres")
	for _, wanted := range store.Sidecar.Env {
		// The plugin lets a variable of PostgreSQL's own container outrank the store's, so no restart would change it.
		outranked := valueOf(postgres.Env, wanted.Name) != ""
		if !outranked && valueOf(sidecar.Env, wanted.Name) != wanted.Value {
			return true
		}
	}
	authority := store.Configuration.EndpointCA
	return authority != nil && !p.projects(authority.Name)
}

// projects reports whether the pod has a Secret in a projected volume, which is where the plugin puts an authority.
func (p *Pod) projects(secret string) bool {
	for _, volume := range p.Spec.Volumes {
		if volume.Projected == nil {
			continue
		}
		for _, source := range volume.Projected.Sources {
			if source.Secret != nil && source.Secret.Name == secret {
				return true
			}
		}
	}
	return false
}

func named(containers []container, name string) (container, bool) {
	i := slices.IndexFunc(containers, func(c container) bool { return c.Name == name })
	if i < 0 {
		return container{}, false
	}
	return containers[i], true
}
