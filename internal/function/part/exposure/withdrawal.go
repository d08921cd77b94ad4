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
	Spec corev1.ServiceSpec
	// ExtraPorts are those of its ports that came from the field of that name.
	ExtraPorts          []corev1.ServicePort
	LoadBalancerAddress string
	OpenFor             annotation.DatabaseID
}

// A Withdrawal is the access from outside that a spec takes away. It never waits with the rest of an edit.
type Withdrawal struct {
	// Routes are the keys of the routes that go.
	Routes plan.Keys
	// Service is the one in the cluster, if the spec lets fewer clients reach it.
	Service *ComposedService
	// Open says what stays reachable until the withdrawal is applied.
	Open []string
}

// Withdraw compares the entrances with those that the spec asks for.
func Withdraw(spec Spec, entrances Entrances) Withdrawal {
	var withdrawal Withdrawal
	if entrances.Ingress && spec.ingress() == nil {
		withdrawal.Routes = append(withdrawal.Routes, keyIngress)
		withdrawal.Open = append(withdrawal.Open, fmt.Sprintf(msgRouteOpen, ingresses.Kind, spec.name()))
	}
	if entrances.HTTPRoute && spec.gateway() == nil {
		withdrawal.Routes = append(withdrawal.Routes, keyHTTPRoute, keyListenerSet)
		withdrawal.Open = append(withdrawal.Open, fmt.Sprintf(msgRouteOpen, httpRoutes.Kind, spec.name()))
	}

	service := entrances.Service
	if service == nil {
		return withdrawal
	}
	if reach(spec.serviceType()) < reach(service.Spec.Type) {
		withdrawal.Service = service
		withdrawal.Open = append(withdrawal.Open, fmt.Sprintf(msgServiceOpen, spec.name(), service.Spec.Type))
	} else if dropsSourceRange(spec, service) {
		withdrawal.Service = service
		withdrawal.Open = append(withdrawal.Open, fmt.Sprintf(msgRangesOpen, spec.name()))
	} else if dropped := droppedPublicPorts(spec, service); len(dropped) > 0 {
		withdrawal.Service = service
		withdrawal.Open = append(withdrawal.Open, fmt.Sprintf(msgPortOpen, spec.name(), dropped[0].Port))
	}
	return withdrawal
}

// droppedPublicPorts returns the further ports that the spec no longer has, on a Service that is reached from outside.
// It returns none while the spec changes the type, since the new type must wait with the rest of the edit.
func droppedPublicPorts(spec Spec, service *ComposedService) []corev1.ServicePort {
	if reach(service.Spec.Type) == reachCluster || spec.serviceType() != service.Spec.Type {
		return nil
	}
	return withoutPorts(service.ExtraPorts, servicePorts(spec, spec.serviceType()))
}

// These say who can connect to a Service, from the fewest to the most.
const (
	reachCluster = iota
	reachNodes
	reachWorld
)

func reach(serviceType corev1.ServiceType) int {
	if serviceType == corev1.ServiceTypeLoadBalancer {
		return reachWorld
	}
	if serviceType == corev1.ServiceTypeNodePort {
		return reachNodes
	}
	return reachCluster
}

// dropsSourceRange reports whether a load balancer admits a range that the spec doesn't list. No list admits all.
func dropsSourceRange(spec Spec, service *ComposedService) bool {
	wanted := spec.service().LoadBalancerSourceRanges
	current := service.Spec.LoadBalancerSourceRanges
	if service.Spec.Type != corev1.ServiceTypeLoadBalancer || len(wanted) == 0 {
		return false
	}
	unlisted := func(cidr string) bool { return !slices.Contains(wanted, cidr) }
	return len(current) == 0 || slices.ContainsFunc(current, unlisted)
}

// Apply returns objects that are otherwise held as they are, with the access taken away.
func (w Withdrawal) Apply(spec Spec, held []plan.Desired) []plan.Desired {
	var applied []plan.Desired
	for _, object := range held {
		isNarrowed := object.Key == keyService && w.Service != nil
		if !isNarrowed && !slices.Contains(w.Routes, object.Key) {
			applied = append(applied, object)
		}
	}
	if w.Service != nil {
		applied = append(applied, narrowedService(spec, w.Service))
	}
	return applied
}

// narrowedService has the type and the source ranges of the spec, but still leads to the pods and ports that serve.
func narrowedService(spec Spec, current *ComposedService) plan.Desired {
	dropped := droppedPublicPorts(spec, current)
	ports := withoutPorts(current.Spec.Ports, dropped)
	if spec.serviceType() == corev1.ServiceTypeClusterIP {
		for i := range ports {
			ports[i].NodePort = 0
		}
	}
	address := annotation.LoadBalancerAddress.With(current.LoadBalancerAddress)
	extra := recordExtraPorts(withoutPorts(current.ExtraPorts, dropped))
	return plan.Desired{
		Key:         keyService,
		Object:      serviceOf(spec, spec.serviceType(), current.Spec.Selector, ports),
		Annotations: k8s.Merge(address, extra, annotation.OpenFor.With(current.OpenFor)),
	}
}
