package exposure

import (
	"net/netip"
	"regexp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

var wildcardPattern = regexp.MustCompile(`^\*[-a-z0-9]*(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)+(:[0-9]+)?$`)

// Validate checks the fields that say how a workload is reached.
func Validate(c *check.Checker, a *v1alpha1.Address) {
	c.URL("spec.accessURL", a.AccessURL)
	validateWildcard(c, "spec.wildcardAccessURL", a.WildcardAccessURL)
	if a.Service != nil {
		validateService(c, a.Service)
	}
	if a.Expose != nil {
		validateExpose(c, a.Expose)
	}
	if t := a.TLS; t != nil {
		c.That(t.IssuerRef == nil || len(t.SecretNames) == 0, "spec.tls", "set either secretNames or issuerRef, not both")
		for i, name := range t.SecretNames {
			c.Name(check.Item("spec.tls.secretNames", i), name)
		}
	}
	if p := a.LivenessProbe; p != nil {
		c.That(p.SuccessThreshold <= 1, "spec.livenessProbe.successThreshold", "Kubernetes allows only 1: remove it")
	}
}

func validateService(c *check.Checker, s *v1alpha1.Service) {
	check.OneOf(c, "spec.service.type", s.Type,
		corev1.ServiceTypeClusterIP, corev1.ServiceTypeNodePort, corev1.ServiceTypeLoadBalancer)
	check.Range(c, "spec.service.port", s.Port, 1, 65535)
	check.Range(c, "spec.service.httpNodePort", s.HTTPNodePort, 1, 65535)
	check.Range(c, "spec.service.httpsNodePort", s.HTTPSNodePort, 1, 65535)
	c.Labels("spec.service.labels", s.Labels)
	c.Annotations("spec.service.annotations", s.Annotations)
	for i, cidr := range s.LoadBalancerSourceRanges {
		_, err := netip.ParsePrefix(cidr)
		c.That(err == nil, check.Item("spec.service.loadBalancerSourceRanges", i),
			"%.64q is not a range such as 192.0.2.0/24", cidr)
	}
}

func validateExpose(c *check.Checker, e *v1alpha1.Expose) {
	c.That(e.Ingress == nil || e.Gateway == nil, "spec.expose", "set either ingress or gateway, not both")
	if in := e.Ingress; in != nil {
		validateHosts(c, "spec.expose.ingress", in.Hosts)
		c.Annotations("spec.expose.ingress.annotations", in.Annotations)
	}
	if g := e.Gateway; g != nil {
		validateHosts(c, "spec.expose.gateway", g.Hosts)
		c.That(len(g.ParentRefs) > 0 || g.ListenerSet != nil, "spec.expose.gateway.parentRefs",
			"name the Gateway to attach to")
		if g.ListenerSet != nil {
			validateListenerSet(c, g.ListenerSet)
		}
	}
}

func validateListenerSet(c *check.Checker, s *v1alpha1.ListenerSet) {
	const field = "spec.expose.gateway.listenerSet"
	c.Name(field+".parentRef.name", s.ParentRef.Name)
	c.Annotations(field+".annotations", s.Annotations)
	c.That(len(s.Listeners) > 0, field+".listeners", "give at least one")
	for i, l := range s.Listeners {
		at := check.Item(field+".listeners", i)
		c.Name(at+".name", l.Name)
		check.Range(c, at+".port", &l.Port, 1, 65535)
		c.That(l.Protocol == "HTTP" || l.Protocol == "HTTPS", at+".protocol", "is %.64q: use HTTP or HTTPS", l.Protocol)
		c.That((l.TLS != nil) == (l.Protocol == "HTTPS"), at, "set tls if the protocol is HTTPS, and only then")
	}
}

func validateHosts(c *check.Checker, field string, h v1alpha1.Hosts) {
	c.That(h.Host == "" || len(validation.IsDNS1123Subdomain(string(h.Host))) == 0, field+".host",
		"%.64q must be a lower-case DNS name with no scheme or port, such as coder.example.com", h.Host)
	validateWildcard(c, field+".wildcardHost", h.WildcardHost)
}

func validateWildcard(c *check.Checker, field string, w v1alpha1.WildcardHost) {
	c.That(w == "" || wildcardPattern.MatchString(string(w)), field,
		"%.64q must start with * and have no scheme, such as *.apps.example.com or *-apps.example.com", w)
}
