package exposure

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// formerPorts returns the ports that the spec has dropped, for as long as old pods or their clients may use them.
// servesBoth is false for a Service with node ports, which a second port would have to give up.
func formerPorts(spec Spec, facts *Facts) (servesBoth bool, ports []corev1.ServicePort) {
	current := facts.Entrances.Service
	if current == nil {
		return false, nil
	}
	hasNodePorts := reach(current.Spec.Type) != reachCluster || spec.serviceType() != corev1.ServiceTypeClusterIP
	if hasNodePorts {
		return false, nil
	}

	// Provisioners and proxies take the port from the status, and a Gateway takes it from the HTTPRoute.
	routeMoved := !facts.Entrances.HTTPRoute || facts.RouteAccepted
	clientsMoved := facts.LastServiceURL == spec.URL() && routeMoved
	if clientsMoved && facts.PodsMoved {
		return true, nil
	}
	return true, droppedPorts(spec, current.Spec.Ports)
}

// droppedPorts returns those of our current ports whose number the spec no longer has.
func droppedPorts(spec Spec, current []corev1.ServicePort) []corev1.ServicePort {
	wanted := servicePorts(spec, corev1.ServiceTypeClusterIP)
	var dropped []corev1.ServicePort
	for _, port := range current {
		isOurs := port.Name == portHTTP || port.Name == portHTTPS
		if isOurs && !hasPortNumber(wanted, port.Port) {
			dropped = append(dropped, port)
		}
	}
	return dropped
}

// refuseAdoptedPorts refuses what the API server would. Ports merge by number, so an adopted port with another number
// stays beside ours. That is invalid if it has the name of ours, or no name.
func refuseAdoptedPorts(spec Spec, facts *Facts) error {
	ours := servicePorts(spec, corev1.ServiceTypeClusterIP)
	for _, theirs := range facts.AdoptedPorts {
		nameClashes := theirs.Name == "" || hasPortName(ours, theirs.Name)
		if nameClashes && !hasPortNumber(ours, theirs.Port) {
			return plan.Invalid("spec.service.port", msgAdoptedPort, spec.name(), theirs.Port)
		}
	}
	return nil
}

func hasPortNumber(ports []corev1.ServicePort, number int32) bool {
	return slices.ContainsFunc(ports, func(port corev1.ServicePort) bool { return port.Port == number })
}

func hasPortName(ports []corev1.ServicePort, name string) bool {
	return slices.ContainsFunc(ports, func(port corev1.ServicePort) bool { return port.Name == name })
}
