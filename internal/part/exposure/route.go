package exposure

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

// putRoutes puts the Ingress or the HTTPRoute, and reports whether the outside can reach the Service.
func (e *Exposure) putRoutes() {
	routed := e.route.Host != ""
	if !routed && e.service.Type != corev1.ServiceTypeLoadBalancer && e.service.Type != corev1.ServiceTypeNodePort {
		return
	}
	if e.options.Closed != nil {
		e.w.Report(e.options.Closed.As(v1alpha1.TypeExposed))
		return
	}

	if e.Service.Taken {
		if e.ingress() != nil {
			e.w.Reserve(ingressType, e.name)
		}
		e.w.Report(plan.Unmet(v1alpha1.TypeExposed, v1alpha1.ReasonNameTaken, "Service %q is someone else's, so no route leads to it: see the condition ObjectsOwned.", e.name))
		return
	}

	c := e.serviceCondition()
	switch {
	case routed && e.ingress() != nil:
		e.putIngress()
	case routed:
		if refusal, refused := e.putHTTPRoute(); refused {
			c = refusal
		}
	}
	e.w.Report(c)
}

func (e *Exposure) serviceCondition() plan.Condition {
	if e.service.Type == corev1.ServiceTypeLoadBalancer && len(e.offeredAddresses()) == 0 {
		return plan.Unmet(v1alpha1.TypeExposed, v1alpha1.ReasonWaitingForAddress,
			"Waiting for Service %q to get an address. If this lasts, check that the cluster has a load balancer controller.", e.name)
	}
	return plan.Met(v1alpha1.TypeExposed)
}
