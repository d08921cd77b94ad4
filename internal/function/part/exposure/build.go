package exposure

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// Build returns the Service for some pods, its certificates and its route.
func Build(spec Spec, decision *Decision, pods *metav1.LabelSelector) []plan.Desired {
	all := []plan.Desired{buildService(spec, decision, pods)}
	if decision.KeepsAddress {
		all = append(all, buildBootstrapService(spec, pods))
	}
	for _, certificate := range decision.Certificates {
		if certificate.Keep {
			all = append(all, plan.Keep(certificate.Request.Key)...)
		} else if certificate.Request.Issuer != nil {
			all = append(all, buildCertificate(spec, certificate.Request, certificate.Hosts))
		}
	}
	// A ListenerSet leads nowhere without the route, so it need not wait, and its certificate can be issued meanwhile.
	if spec.listenerSet() != nil {
		all = append(all, plan.Desired{Key: keyListenerSet, Object: buildListenerSet(spec)})
	}
	return append(all, buildRoute(spec, decision)...)
}

// buildRoute returns the Ingress or the HTTPRoute, if there is to be one.
func buildRoute(spec Spec, decision *Decision) []plan.Desired {
	hosts := decision.Address.Route
	if hosts.Host == "" {
		return nil
	}
	withheld := decision.ServiceTaken || !decision.publishes()
	if spec.ingress() != nil {
		return []plan.Desired{{Key: keyIngress, Object: buildIngress(spec, hosts), Withheld: withheld}}
	}
	if withheld {
		return nil
	}
	return []plan.Desired{{Key: keyHTTPRoute, Object: buildHTTPRoute(spec, hosts)}}
}

// InUse returns the keys of what pods of an earlier template use. servesBoth is the Decision's.
//
// The first keys must stay as they are. The pods' certificate may change, but must not go: the old pods have read it
// already, and their successors may wait for a new one.
func InUse(keys plan.Keys, servesBoth bool) (unchanged, certificate plan.Keys) {
	for _, key := range keys {
		isRoute := key == keyIngress || key == keyHTTPRoute || key == keyListenerSet
		isHeldService := key == keyService && !servesBoth
		if isRoute || isHeldService || strings.HasPrefix(key, keyIngressCertificate) {
			unchanged = append(unchanged, key)
		}
	}
	return unchanged, keys.With(keyPodCertificate)
}
