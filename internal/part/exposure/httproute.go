package exposure

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

const keyHTTPRoute = plan.KeyPrefix + "http-route"

var httpRoutes = plan.NewKind[httpRoute]("gateway.networking.k8s.io/v1", "HTTPRoute")

type httpRoute struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   httpRouteSpec `json:"spec"`
	Status struct {
		Parents []struct {
			ParentRef  v1alpha1.ParentRef `json:"parentRef"`
			Conditions []metav1.Condition `json:"conditions"`
		} `json:"parents"`
	} `json:"status,omitzero"`
}

type httpRouteSpec struct {
	ParentRefs []v1alpha1.ParentRef `json:"parentRefs"`
	Hostnames  []string             `json:"hostnames"`
	Rules      []httpRouteRule      `json:"rules"`
}

type httpRouteRule struct {
	BackendRefs []backendRef `json:"backendRefs"`
}

type backendRef struct {
	Name string `json:"name"`
	Port int32  `json:"port"`
}

// putHTTPRoute puts the route, and returns why a Gateway refuses it, if one does.
func (e *Exposure) putHTTPRoute() (plan.Condition, bool) {
	existing := httpRoutes.Ours(e.w.Plan, e.name)
	d := e.w.Put(keyHTTPRoute, &httpRoute{
		TypeMeta:   httpRoutes.TypeMeta,
		ObjectMeta: e.w.Meta(e.name, nil, nil),
		Spec: httpRouteSpec{
			ParentRefs: e.gateway().ParentRefs,
			Hostnames:  hostnames(e.route.Host, e.route.WildcardHost),
			Rules:      []httpRouteRule{{BackendRefs: []backendRef{{Name: e.name, Port: e.httpPort()}}}},
		},
	})
	if existing == nil || !d.Applied {
		return plan.Condition{}, false
	}
	for _, parent := range existing.Status.Parents {
		c := meta.FindStatusCondition(parent.Conditions, "Accepted")
		if c != nil && c.Status == metav1.ConditionFalse && c.ObservedGeneration >= existing.Generation {
			return plan.Unmet(v1alpha1.TypeExposed, v1alpha1.ReasonRouteRefused,
				"Gateway %q refuses the route (%s): check that a listener matches the host and allows routes from this namespace.", parent.ParentRef.Name, c.Reason), true
		}
	}
	return plan.Condition{}, false
}
