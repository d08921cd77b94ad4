package status

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	platform "github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

// The kinds that name or write the certificates of routes.
var (
	Ingresses    = k8s.NewKind[networkingv1.Ingress]("networking.k8s.io/v1", "Ingress")
	ListenerSets = k8s.NewKind[listenerSet](httpRoutes.APIVersion, "ListenerSet")
	Certificates = k8s.NewKind[certificate]("cert-manager.io/v1", "Certificate")
)

var httpRoutes = k8s.NewKind[httpRoute]("gateway.networking.k8s.io/v1", "HTTPRoute")

// The types below have the few fields that are read, which spares importing the Gateway API and cert-manager.

type listenerSet struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec   platform.ListenerSet `json:"spec"`
	Status struct {
		Conditions conditions `json:"conditions"`
	} `json:"status"`
}

type httpRoute struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Hostnames []string `json:"hostnames"`
	} `json:"spec"`
	Status struct {
		Parents []struct {
			Conditions conditions `json:"conditions"`
		} `json:"parents"`
	} `json:"status"`
}

type certificate struct {
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		DNSNames []string `json:"dnsNames"`
	} `json:"spec"`
	Status struct {
		Conditions conditions `json:"conditions"`
		NotAfter   string     `json:"notAfter"`
	} `json:"status"`
}

// routes returns the ways in: Services, Ingresses, ListenerSets and HTTPRoutes.
func (r *reader) routes(ctx context.Context, xr *composite) []Part {
	var parts []Part
	for _, service := range composed(ctx, r, xr, k8s.Services) {
		part := servicePart(service)
		if !part.Well {
			part.LastEvent = r.lastEvent(ctx, service, nil)
		}
		parts = append(parts, part)
	}
	for _, ingress := range composed(ctx, r, xr, Ingresses) {
		parts = append(parts, ingressPart(ingress))
	}
	for _, set := range composed(ctx, r, xr, ListenerSets) {
		parts = append(parts, listenerSetPart(set))
	}
	for _, route := range composed(ctx, r, xr, httpRoutes) {
		parts = append(parts, httpRoutePart(route))
	}
	return parts
}

func servicePart(service *corev1.Service) Part {
	details := []string{string(cmp.Or(service.Spec.Type, corev1.ServiceTypeClusterIP))}
	for _, port := range service.Spec.Ports {
		details = append(details, fmt.Sprintf("port %d", port.Port))
	}
	addresses := service.Status.LoadBalancer.Ingress
	for _, address := range addresses {
		details = append(details, labelled("at", cmp.Or(address.Hostname, address.IP)))
	}

	part := Part{Kind: service.Kind, Name: service.Name, Summary: commaList(details...)}
	if service.Spec.Type == corev1.ServiceTypeLoadBalancer && len(addresses) == 0 {
		return part.unwell(stateWaiting, "")
	}
	return part.ready()
}

// ingressPart is well with no address too, since not every controller gives one.
func ingressPart(ingress *networkingv1.Ingress) Part {
	var details []string
	for _, rule := range ingress.Spec.Rules {
		details = append(details, rule.Host)
	}
	for _, address := range ingress.Status.LoadBalancer.Ingress {
		details = append(details, labelled("at", cmp.Or(address.Hostname, address.IP)))
	}
	return Part{Kind: ingress.Kind, Name: ingress.Name, Summary: commaList(details...)}.ready()
}

func listenerSetPart(set *listenerSet) Part {
	details := []string{labelled("on Gateway", string(set.Spec.ParentRef.Name))}
	for _, listener := range set.Spec.Listeners {
		details = append(details, fmt.Sprintf("%s:%d", cmp.Or(listener.Hostname, "*"), listener.Port))
	}

	part := Part{Kind: ListenerSets.Kind, Name: set.Name, Summary: commaList(details...)}
	for _, conditionType := range []platform.ConditionType{"Accepted", "Programmed"} {
		condition := set.Status.Conditions.get(conditionType)
		if condition.Status != metav1.ConditionTrue {
			return part.unwell(cmp.Or(condition.Reason, stateWaiting), condition.Message)
		}
	}
	return part.ready()
}

// httpRoutePart is well once a parent has accepted the route, and none has refused it.
func httpRoutePart(route *httpRoute) Part {
	part := Part{Kind: httpRoutes.Kind, Name: route.Name, Summary: commaList(route.Spec.Hostnames...)}
	acceptedByAny := false
	for _, parent := range route.Status.Parents {
		accepted := parent.Conditions.get("Accepted")
		switch accepted.Status {
		case metav1.ConditionFalse:
			return part.unwell(accepted.Reason, accepted.Message)
		case metav1.ConditionTrue:
			acceptedByAny = true
		}
	}
	if !acceptedByAny {
		return part.unwell(stateWaiting, "")
	}
	return part.ready()
}

// certificates returns those that cert-manager issues.
func (r *reader) certificates(ctx context.Context, xr *composite) []Part {
	var parts []Part
	for _, cert := range composed(ctx, r, xr, Certificates) {
		summary := commaList(commaList(cert.Spec.DNSNames...), labelled("expires", cert.Status.NotAfter))
		part := Part{Kind: Certificates.Kind, Name: cert.Name, Summary: summary}.ready()
		if ready := cert.Status.Conditions.get(typeReady); ready.Status != metav1.ConditionTrue {
			part = part.unwell(cmp.Or(ready.Reason, stateWaiting), ready.Message)
			part.LastEvent = r.lastEvent(ctx, cert, nil)
		}
		parts = append(parts, part)
	}
	return parts
}
