package cnpg

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/plan"
)

// Pods is the kind of a Cluster's instances, among others.
var Pods = plan.NewKind[Pod]("v1", "Pod")

// A Pod is one with a Cluster's label.
type Pod struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		InitContainers []Reference `json:"initContainers"`
	} `json:"spec"`
	Status corev1.PodStatus `json:"status"`
}

// LacksBarman reports whether it is an instance that has yet to restart with the plugin's sidecar.
// The Cluster doesn't tell: it stays Ready for a moment after it was given the plugin.
func (p *Pod) LacksBarman() bool {
	sidecar := Reference{Name: "plugin-barman-cloud"}
	return p.Labels[LabelPodRole] == "instance" && !slices.Contains(p.Spec.InitContainers, sidecar)
}
