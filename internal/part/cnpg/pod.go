package cnpg

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/plan"
)

var pods = plan.NewKind[pod]("v1", "Pod")

type pod struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		InitContainers []container `json:"initContainers"`
	} `json:"spec"`
}

type container struct {
	Name string `json:"name"`
}

// LacksBarman reports whether an instance of a Cluster has yet to restart with the plugin's sidecar.
// The Cluster doesn't tell: it stays Ready for a moment after it was given the plugin.
func LacksBarman(o *plan.Observed, cluster string) bool {
	return slices.ContainsFunc(pods.List(o, LabelCluster, cluster), func(p *pod) bool {
		return p.Labels["cnpg.io/podRole"] == "instance" && !slices.Contains(p.Spec.InitContainers, container{Name: "plugin-barman-cloud"})
	})
}
