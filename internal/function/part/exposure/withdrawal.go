package exposure

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// Entrances are the objects of ours through which a workload is reached today.
type Entrances struct {
	Ingress, HTTPRoute bool
	// Service is nil unless it has been composed.
	Service *ComposedService
}

// A ComposedService is the Service in the cluster, with what it remembers.
type ComposedService struct {
	Spec                corev1.ServiceSpec
	LoadBalancerAddress string
	OpenFor             annotation.DatabaseID
}

// A Withdrawal is the access from outside that a spec takes away. It never waits with the rest of an edit.
type Withdrawal struct {
	// Routes are the keys of those that go.
	Routes plan.Keys
	// Service is the one in the cluster, if the spec lets fewer clients reach it.
	Service *ComposedService
	// Open says what stays reachable until the withdrawal is applied.
	Open []string
}

// Withdraw compares the entrances with those that the spec asks for.
func Withdraw(s Spec, e Entrances) Withdrawal {
	var w Withdrawal
	if e.Ingress && s.ingress() == nil {
		w.Routes = append(w.Routes, keyIngress)
		w.Open = append(w.Open, fmt.Sprintf(msgRouteOpen, ingresses.Kind, s.name()))
	}
	if e.HTTPRoute && s.gateway() == nil {
		w.Routes = append(w.Routes, keyHTTPRoute, keyListenerSet)
		w.Open = append(w.Open, fmt.Sprintf(msgRouteOpen, httpRoutes.Kind, s.name()))
	}
	switch {
	case e.Service == nil:
	case reach(s.serviceType()) < reach(e.Service.Spec.Type):
		w.Service = e.Service
		w.Open = append(w.Open, fmt.Sprintf(msgServiceOpen, s.name(), e.Service.Spec.Type))
	case dropsSourceRange(s, e.Service):
		w.Service = e.Service
		w.Open = append(w.Open, fmt.Sprintf(msgRangesOpen, s.name()))
	}
	return w
}

// reach orders the types of a Service by who can connect to it.
func reach(t corev1.ServiceType) int {
	return slices.Index([]corev1.ServiceType{corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer}, t)
}

// dropsSourceRange reports whether a load balancer admits a range that the spec doesn't list. No list admits all.
func dropsSourceRange(s Spec, service *ComposedService) bool {
	wanted, current := s.service().LoadBalancerSourceRanges, service.Spec.LoadBalancerSourceRanges
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(wanted) == 0 {
		return false
	}
	unlisted := func(cidr string) bool { return !slices.Contains(wanted, cidr) }
	return len(current) == 0 || slices.ContainsFunc(current, unlisted)
}

// Apply returns objects that are otherwise held as they are, with the access taken away.
func (w Withdrawal) Apply(s Spec, held []plan.Desired) []plan.Desired {
	applied := slices.DeleteFunc(slices.Clone(held), func(d plan.Desired) bool { return slices.Contains(w.Routes, d.Key) })
	if w.Service == nil {
		return applied
	}
	applied = slices.DeleteFunc(applied, func(d plan.Desired) bool { return d.Key == keyService })
	return append(applied, narrowedService(s, w.Service))
}

// narrowedService has the type and the source ranges of the spec, but still leads to the pods and ports that serve.
func narrowedService(s Spec, current *ComposedService) plan.Desired {
	ports := slices.Clone(current.Spec.Ports)
	if s.serviceType() == corev1.ServiceTypeClusterIP {
		for i := range ports {
			ports[i].NodePort = 0
		}
	}
	address := annotation.LoadBalancerAddress.With(current.LoadBalancerAddress)
	return plan.Desired{
		Key:         keyService,
		Object:      serviceOf(s, s.serviceType(), current.Spec.Selector, ports),
		Annotations: k8s.Merge(address, annotation.OpenFor.With(current.OpenFor)),
	}
}
