package exposure

import (
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// InUse returns the keys of what pods of an earlier template use. All but their certificate must stay as it is: they
// have read that already, and their successors may wait for a new one.
func InUse(keys plan.Keys, servesBoth bool) (unchanged, certificate plan.Keys) {
	for _, key := range keys {
		route := key == keyIngress || key == keyHTTPRoute || key == keyListenerSet
		if route || key == keyService && !servesBoth || strings.HasPrefix(key, keyIngressCertificate) {
			unchanged = append(unchanged, key)
		}
	}
	return unchanged, keys.With(keyPodCertificate)
}

// Build returns the Service for some pods, its certificates and its route.
func Build(s Spec, d *Decision, pods *metav1.LabelSelector) []plan.Desired {
	all := []plan.Desired{service(s, d, pods)}
	if d.KeepsAddress {
		all = append(all, bootstrapService(s, pods))
	}
	for _, c := range d.Certificates {
		if c.Keep {
			all = append(all, plan.Keep(c.Issue.Key)...)
		} else if c.Issue.Issuer != nil {
			all = append(all, certificate(s, c.Issue, c.Hosts))
		}
	}
	if s.listenerSet() != nil { // It leads nowhere without the route, so its certificate can be issued meanwhile.
		all = append(all, plan.Desired{Key: keyListenerSet, Object: listenerSet(s)})
	}
	switch route := d.Address.Route; {
	case route.Host == "":
	case s.ingress() != nil:
		withheld := d.ServiceTaken || !d.publishes()
		all = append(all, plan.Desired{Key: keyIngress, Object: ingress(s, route), Withheld: withheld})
	case !d.ServiceTaken && d.publishes():
		all = append(all, plan.Desired{Key: keyHTTPRoute, Object: httpRoute(s, route)})
	}
	return all
}
