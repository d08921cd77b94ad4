package policy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// hostAnnotations make common controllers serve or publish more names.
var hostAnnotations = []string{
	"external-dns.alpha.kubernetes.io/hostname",
	"external-dns.alpha.kubernetes.io/internal-hostname",
	"external-dns.kubernetes.io/hostname",
	"nginx.ingress.kubernetes.io/server-alias",
}

// Address checks how a workload is exposed. hosts are its public names, by the field that gives each.
func (p Policy) Address(spec *v1alpha1.Address, hosts map[string]string) error {
	if err := p.service(ptr.Deref(spec.Service, v1alpha1.Service{})); err != nil {
		return err
	}
	for _, field := range slices.Sorted(maps.Keys(hosts)) {
		if err := p.Host(field, hosts[field]); err != nil {
			return err
		}
	}
	return p.expose(ptr.Deref(spec.Expose, v1alpha1.Expose{}))
}

func (p Policy) service(service v1alpha1.Service) error {
	if err := p.annotatedHosts("spec.service.annotations", service.Annotations); err != nil {
		return err
	}
	serviceType := cmp.Or(service.Type, corev1.ServiceTypeClusterIP)
	allowed := p.rules.ServiceTypes
	if allowed == nil || slices.Contains(allowed, serviceType) {
		return p.allow()
	}
	return p.forbid("serviceTypes", "spec.service.type", "forbids %s: use one of %q", serviceType, allowed)
}

// expose checks the names that a route can serve besides its hosts.
func (p Policy) expose(expose v1alpha1.Expose) error {
	if expose.Ingress != nil {
		if err := p.annotatedHosts("spec.expose.ingress.annotations", expose.Ingress.Annotations); err != nil {
			return err
		}
	}
	if expose.Gateway == nil || expose.Gateway.ListenerSet == nil {
		return nil
	}
	return p.listenerSet(expose.Gateway.ListenerSet)
}

func (p Policy) listenerSet(set *v1alpha1.ListenerSet) error {
	const field = "spec.expose.gateway.listenerSet"
	if err := p.annotatedHosts(field+".annotations", set.Annotations); err != nil {
		return err
	}
	for i, listener := range set.Listeners {
		// A listener with no hostname takes every host.
		host := cmp.Or(listener.Hostname, "*")
		if err := p.Host(check.Item(field+".listeners", i)+".hostname", host); err != nil {
			return err
		}
	}
	return nil
}

func (p Policy) annotatedHosts(field string, annotations map[string]string) error {
	for _, key := range hostAnnotations {
		for host := range strings.FieldsSeq(strings.ReplaceAll(annotations[key], ",", " ")) {
			if err := p.Host(field+"["+key+"]", host); err != nil {
				return err
			}
		}
	}
	return nil
}

// Host checks a public name.
func (p Policy) Host(field, host string) error {
	if p.rules.HostSuffixes == nil {
		return nil
	}
	domains := p.domains()
	// With a dot in front, the domain itself matches too.
	name := "." + strings.TrimSuffix(strings.ToLower(host), ".")
	inside := slices.ContainsFunc(domains, func(domain string) bool { return strings.HasSuffix(name, "."+domain) })
	// The kubelet may expand a reference to a variable into anything, a slash included.
	hasReference := strings.Contains(host, "$(")
	if inside && !hasReference {
		return p.allow()
	}
	return p.forbid("hostSuffixes", field, "forbids %s: use a name in %q", host, domains)
}

// domains returns those that this namespace may use, in lower case and with no dot at either end.
func (p Policy) domains() []string {
	domains := make([]string, len(p.rules.HostSuffixes))
	for i, suffix := range p.rules.HostSuffixes {
		domain := strings.ReplaceAll(suffix, "{namespace}", p.namespace)
		domains[i] = strings.Trim(strings.ToLower(domain), ".")
	}
	return domains
}
