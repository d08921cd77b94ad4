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

// routes returns the ways in.
func (r *reader) routes(ctx context.Context, xr *composite) (parts []Part) {
	for _, s := range composed(ctx, r, xr, k8s.Services) {
		p := servicePart(s)
		if !p.Well {
			p.LastEvent = r.lastEvent(ctx, s, nil)
		}
		parts = append(parts, p)
	}
	for _, in := range composed(ctx, r, xr, Ingresses) {
		parts = append(parts, ingressPart(in))
	}
	for _, set := range composed(ctx, r, xr, ListenerSets) {
		parts = append(parts, listenerSetPart(set))
	}
	for _, route := range composed(ctx, r, xr, httpRoutes) {
		parts = append(parts, httpRoutePart(route))
	}
	return parts
}

func servicePart(s *corev1.Service) Part {
	words := []string{string(cmp.Or(s.Spec.Type, corev1.ServiceTypeClusterIP))}
	for _, port := range s.Spec.Ports {
		words = append(words, fmt.Sprintf("port %d", port.Port))
	}
	for _, at := range s.Status.LoadBalancer.Ingress {
		words = append(words, labelled("at", cmp.Or(at.Hostname, at.IP)))
	}
	p := Part{Kind: s.Kind, Name: s.Name, Summary: phrase(words...)}
	if s.Spec.Type == corev1.ServiceTypeLoadBalancer && len(s.Status.LoadBalancer.Ingress) == 0 {
		return p.unwell(stateWaiting, "")
	}
	return p.ready()
}

// ingressPart is well with no address too, since not every controller gives one.
func ingressPart(in *networkingv1.Ingress) Part {
	var words []string
	for _, rule := range in.Spec.Rules {
		words = append(words, rule.Host)
	}
	for _, at := range in.Status.LoadBalancer.Ingress {
		words = append(words, labelled("at", cmp.Or(at.Hostname, at.IP)))
	}
	return Part{Kind: in.Kind, Name: in.Name, Summary: phrase(words...)}.ready()
}

func listenerSetPart(set *listenerSet) Part {
	words := []string{labelled("on Gateway", string(set.Spec.ParentRef.Name))}
	for _, l := range set.Spec.Listeners {
		words = append(words, fmt.Sprintf("%s:%d", cmp.Or(l.Hostname, "*"), l.Port))
	}
	p := Part{Kind: ListenerSets.Kind, Name: set.Name, Summary: phrase(words...)}
	for _, t := range []platform.ConditionType{"Accepted", "Programmed"} {
		if c := set.Status.Conditions.get(t); c.Status != metav1.ConditionTrue {
			return p.unwell(cmp.Or(c.Reason, stateWaiting), c.Message)
		}
	}
	return p.ready()
}

func httpRoutePart(route *httpRoute) Part {
	p := Part{Kind: httpRoutes.Kind, Name: route.Name, Summary: phrase(route.Spec.Hostnames...)}.unwell(stateWaiting, "")
	for _, parent := range route.Status.Parents {
		switch c := parent.Conditions.get("Accepted"); c.Status {
		case metav1.ConditionFalse:
			return p.unwell(c.Reason, c.Message)
		case metav1.ConditionTrue:
			p = p.ready()
		}
	}
	return p
}

// certificates returns those of cert-manager.
func (r *reader) certificates(ctx context.Context, xr *composite) (parts []Part) {
	for _, c := range composed(ctx, r, xr, Certificates) {
		summary := phrase(phrase(c.Spec.DNSNames...), labelled("expires", c.Status.NotAfter))
		p := Part{Kind: Certificates.Kind, Name: c.Name, Summary: summary}.ready()
		if ready := c.Status.Conditions.get(typeReady); ready.Status != metav1.ConditionTrue {
			p = p.unwell(cmp.Or(ready.Reason, stateWaiting), ready.Message)
			p.LastEvent = r.lastEvent(ctx, c, nil)
		}
		parts = append(parts, p)
	}
	return parts
}
