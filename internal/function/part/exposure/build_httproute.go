package exposure

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

var httpRoutes = k8s.NewKind[httpRouteObject]("gateway.networking.k8s.io/v1", "HTTPRoute")

// httpRouteObject has the fields that we use of the Gateway API's HTTPRoute.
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

func buildHTTPRoute(spec Spec, hosts v1alpha1.Hosts) *httpRouteObject {
	route := &httpRouteObject{TypeMeta: httpRoutes.TypeMeta, ObjectMeta: spec.Workload.Meta(spec.name(), nil, nil)}
	route.Spec.Hostnames = hostnames(hosts.Host, hosts.WildcardHost)
	route.Spec.ParentRefs = spec.gateway().ParentRefs
	// A route that names no Gateway attaches to our own listeners.
	if len(route.Spec.ParentRefs) == 0 {
		route.Spec.ParentRefs = []v1alpha1.ParentRef{{Kind: listenerSets.Kind, Name: v1alpha1.ObjectName(spec.name())}}
	}
	route.Spec.Rules = []httpRouteRule{{BackendRefs: []backendRef{{Name: spec.name(), Port: spec.httpPort()}}}}
	return route
}
