package exposure

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

var listenerSets = k8s.NewKind[listenerSetObject](httpRoutes.APIVersion, "ListenerSet")

// listenerSetObject has the fields that we use of the Gateway API's ListenerSet.
type listenerSetObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ParentRef v1alpha1.GatewayRef `json:"parentRef"`
		Listeners []v1alpha1.Listener `json:"listeners"`
	} `json:"spec"`
	Status struct {
		Conditions []metav1.Condition `json:"conditions"`
	} `json:"status,omitzero"`
}

func buildListenerSet(spec Spec) *listenerSetObject {
	fields := spec.listenerSet()
	set := &listenerSetObject{
		TypeMeta:   listenerSets.TypeMeta,
		ObjectMeta: spec.Workload.Meta(spec.name(), nil, fields.Annotations),
	}
	set.Spec.ParentRef = fields.ParentRef
	set.Spec.Listeners = fields.Listeners
	return set
}
