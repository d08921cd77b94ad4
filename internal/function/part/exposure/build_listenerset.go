package exposure

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

var listenerSets = k8s.NewKind[listenerSetObject](httpRoutes.APIVersion, "ListenerSet")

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

func listenerSet(s Spec) *listenerSetObject {
	spec := s.listenerSet()
	l := &listenerSetObject{TypeMeta: listenerSets.TypeMeta, ObjectMeta: s.Workload.Meta(s.name(), nil, spec.Annotations)}
	l.Spec.ParentRef, l.Spec.Listeners = spec.ParentRef, spec.Listeners
	return l
}
