package exposure

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// Report sets CertificateReady and Exposed, where they apply.
func Report(spec Spec, facts *Facts, decision *Decision, objects plan.Objects) (plan.Report, v1alpha1.AddressStatus) {
	report := plan.Report{Warnings: slices.Clone(decision.Address.Warnings)}
	status := v1alpha1.AddressStatus{
		URL:               spec.URL(),
		AccessURL:         decision.Address.AccessURL,
		CertificateExpiry: firstExpiry(decision.Certificates),
	}

	var firstFault *plan.Cause
	for _, certificate := range decision.Certificates {
		firstFault = cmp.Or(firstFault, certificate.Fault)
		if certificate.Fault != nil && !certificate.Keep {
			report.Unready = append(report.Unready, certificate.Request.Key)
		}
	}
	if len(decision.Certificates) > 0 {
		report.Conditions = append(report.Conditions, firstFault.Condition(v1alpha1.TypeCertificateReady))
	}

	onlyInCluster := decision.Address.Route.Host == "" && spec.serviceType() == corev1.ServiceTypeClusterIP
	if onlyInCluster {
		return report, status
	}
	exposed := unreachable(spec, facts, decision, objects).Condition(v1alpha1.TypeExposed)
	if !exposed.True {
		report.Unready = append(report.Unready, keyService)
	} else if spec.ingress() != nil && !facts.IngressAddressed {
		// Not every controller gives an address, so the condition mentions the lack of one, and stays true.
		exposed.Cause = *plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoIngressAddress, spec.name())
	}
	report.Conditions = append(report.Conditions, exposed)
	return report, status
}

// firstExpiry returns when the first of some certificates runs out, or "" if that isn't known of any.
func firstExpiry(all []Certificate) string {
	var first string
	for _, certificate := range all {
		for _, expiry := range certificate.Expiries {
			// The times sort as text, since all are in UTC.
			isEarlier := expiry != "" && expiry < first
			if first == "" || isEarlier {
				first = expiry
			}
		}
	}
	return first
}

// unreachable returns why Coder can't be reached from outside the cluster, as far as is known.
func unreachable(spec Spec, facts *Facts, decision *Decision, objects plan.Objects) *plan.Cause {
	// What a Gateway says of an object counts only once the cluster has that object as it is desired.
	routeApplied := objects.ByKey[keyHTTPRoute].Applied
	listenersApplied := objects.ByKey[keyListenerSet].Applied
	routeServed := routeApplied && facts.RouteAccepted
	listenersServed := listenersApplied && facts.ListenersProgrammed

	switch {
	case decision.Closed != nil:
		return decision.Closed
	case facts.ServiceTaken:
		return plan.Because(v1alpha1.ReasonNameTaken, msgServiceTaken, spec.name())
	case listenersApplied && facts.ListenersRefused != "":
		return plan.Because(v1alpha1.ReasonRouteRefused, msgListenersRefused, spec.name(), facts.ListenersRefused)
	case spec.listenerSet() != nil && !listenersServed:
		return plan.Because(v1alpha1.ReasonWaiting, msgListenersAwaited, spec.name())
	case routeApplied && facts.RefusingGateway != "":
		return plan.Because(v1alpha1.ReasonRouteRefused, msgRouteRefused, facts.RefusingGateway, facts.RefusalReason)
	case spec.gateway() != nil && !routeServed:
		return plan.Because(v1alpha1.ReasonWaiting, msgRouteAwaited, spec.name())
	case spec.hasLoadBalancer() && len(facts.Offered) == 0:
		return plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoLoadBalancer, spec.name())
	default:
		return nil
	}
}
