package exposure

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

var httpRoutes = k8s.NewKind[httpRouteObject]("gateway.networking.k8s.io/v1", "HTTPRoute")

type httpRouteObject struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		ParentRefs []v1alpha1.ParentRef `json:"parentRefs"`
		Hostnames  []string             `json:"hostnames"`
		Rules      []httpRouteRule      `json:"rules"`
	} `json:"spec"`
	Status struct {
		Parents []struct {
			ParentRef  v1alpha1.ParentRef `json:"parentRef"`
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"parents"`
	} `json:"status,omitzero"`
}

type httpRouteRule struct {
	BackendRefs []backendRef `json:"backendRefs"`
}

type backendRef struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
}

func httpRoute(s Spec, hosts v1alpha1.Hosts) *httpRouteObject {
	r := &httpRouteObject{TypeMeta: httpRoutes.TypeMeta, ObjectMeta: s.Workload.Meta(s.name(), nil, nil)}
	r.Spec.ParentRefs, r.Spec.Hostnames = s.gateway().ParentRefs, hostnames(hosts.Host, hosts.WildcardHost)
	if len(r.Spec.ParentRefs) == 0 {
		r.Spec.ParentRefs = []v1alpha1.ParentRef{{Kind: listenerSets.Kind, Name: v1alpha1.ObjectName(s.name())}}
	}
	r.Spec.Rules = []httpRouteRule{{BackendRefs: []backendRef{{Name: s.name(), Port: s.httpPort()}}}}
	return r
}
