package exposure

import (
	"net/netip"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// Validate checks what the schema of the fields that say how a workload is reached doesn't.
func Validate(checker *check.Checker, address *v1alpha1.Address) {
	if address.Service != nil {
		validateService(checker, address.Service)
		validateExtraPorts(checker, address)
	}
	if address.Expose != nil {
		validateExpose(checker, address.Expose)
	}
	// The two probes share a schema, and Kubernetes limits only this one.
	if probe := address.LivenessProbe; probe != nil {
		checker.That(probe.SuccessThreshold <= 1, "spec.livenessProbe.successThreshold",
			"Kubernetes allows only 1: remove it")
	}
}

func validateService(checker *check.Checker, service *v1alpha1.Service) {
	checker.Labels("spec.service.labels", service.Labels)
	checker.Annotations("spec.service.annotations", service.Annotations)
	for i, cidr := range service.LoadBalancerSourceRanges {
		if _, err := netip.ParsePrefix(cidr); err != nil {
			field := check.Item("spec.service.loadBalancerSourceRanges", i)
			checker.Refuse(field, "%.64q is not a range such as 192.0.2.0/24", cidr)
		}
	}
}

func validateExpose(checker *check.Checker, expose *v1alpha1.Expose) {
	if expose.Ingress != nil {
		checker.Annotations("spec.expose.ingress.annotations", expose.Ingress.Annotations)
	}

	gateway := expose.Gateway
	if gateway == nil {
		return
	}
	// The schema can't demand a parent, since a Composition may supply it.
	hasParent := len(gateway.ParentRefs) > 0 || gateway.ListenerSet != nil
	checker.That(hasParent, "spec.expose.gateway.parentRefs", "name the Gateway to attach to")
	if gateway.ListenerSet != nil {
		checker.Annotations("spec.expose.gateway.listenerSet.annotations", gateway.ListenerSet.Annotations)
	}
}
