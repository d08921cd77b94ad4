package exposure

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// Report sets CertificateReady and Exposed, where they apply.
func Report(s Spec, f *Facts, d *Decision, objects plan.Objects) (plan.Report, v1alpha1.AddressStatus) {
	r := plan.Report{Warnings: d.Address.Warnings}
	status := v1alpha1.AddressStatus{URL: s.URL(), AccessURL: d.Address.AccessURL}

	var fault *plan.Cause
	for _, c := range d.Certificates {
		fault = cmp.Or(fault, c.Fault)
		if c.Fault != nil && !c.Keep {
			r.Unready = append(r.Unready, c.Issue.Key)
		}
		for _, at := range c.Expiries {
			// The times sort as text, since all are in UTC.
			if first := status.CertificateExpiry; first == "" || at != "" && at < first {
				status.CertificateExpiry = at
			}
		}
	}
	if len(d.Certificates) > 0 {
		r.Conditions = append(r.Conditions, fault.Condition(v1alpha1.TypeCertificateReady))
	}
	if d.Address.Route.Host == "" && s.serviceType() == corev1.ServiceTypeClusterIP {
		return r, status
	}
	exposed := unreachable(s, f, d, objects).Condition(v1alpha1.TypeExposed)
	if !exposed.True {
		r.Unready = append(r.Unready, keyService)
	} else if s.ingress() != nil && !f.IngressAddressed { // Not every controller gives one, so Ready doesn't wait.
		exposed.Cause = *plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoIngressAddress, s.name())
	}
	r.Conditions = append(r.Conditions, exposed)
	return r, status
}

func unreachable(s Spec, f *Facts, d *Decision, objects plan.Objects) *plan.Cause {
	switch routed, listens := objects.ByKey[keyHTTPRoute].Applied, objects.ByKey[keyListenerSet].Applied; {
	case d.Closed != nil:
		return d.Closed
	case f.ServiceTaken:
		return plan.Because(v1alpha1.ReasonNameTaken, msgServiceTaken, s.name())
	case listens && f.ListenersRefused != "":
		return plan.Because(v1alpha1.ReasonRouteRefused, msgListenersRefused, s.name(), f.ListenersRefused)
	case s.listenerSet() != nil && (!listens || !f.ListenersProgrammed):
		return plan.Because(v1alpha1.ReasonWaiting, msgListenersAwaited, s.name())
	case routed && f.RefusingGateway != "":
		return plan.Because(v1alpha1.ReasonRouteRefused, msgRouteRefused, f.RefusingGateway, f.RefusalReason)
	case s.gateway() != nil && (!routed || !f.RouteAccepted):
		return plan.Because(v1alpha1.ReasonWaiting, msgRouteAwaited, s.name())
	case s.balanced() && len(f.Offered) == 0:
		return plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoLoadBalancer, s.name())
	}
	return nil
}
