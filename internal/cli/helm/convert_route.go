package helm

import (
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
)

const (
	groupGateway    = "gateway.networking.k8s.io"
	kindGateway     = "Gateway"
	kindListenerSet = "ListenerSet"
)

// expose returns the route to Coder. The chart can make both an Ingress and an HTTPRoute. A spec has only one, and the
// Ingress wins.
func (c *converter) expose() *v1alpha1.Expose {
	ingress := c.ingress()
	gateway := c.gateway(ingress != nil)
	listenerSet := c.listenerSet(gateway != nil)
	if gateway != nil {
		gateway.ListenerSet = listenerSet
	}
	return omitEmpty(v1alpha1.Expose{Ingress: ingress, Gateway: gateway})
}

// ingress returns nil if the chart makes no Ingress, or if that can't be carried.
func (c *converter) ingress() *v1alpha1.Ingress {
	const path = "coder.ingress"
	values := c.Coder.Ingress
	if !values.Enable {
		c.noteDisabled(path, values)
		return nil
	}
	if !c.hasHost(values.Hosts) {
		c.notes.add(path, msgNeedsHost, path)
		return nil
	}
	c.noteHosts(path, values.Hosts)
	return &v1alpha1.Ingress{
		Hosts:       values.Hosts,
		ClassName:   values.ClassName,
		Annotations: c.annotations(path+".annotations", values.Annotations),
		TLS:         c.ingressTLS(),
	}
}

func (c *converter) ingressTLS() *v1alpha1.IngressTLS {
	const path = "coder.ingress.tls"
	values := c.Coder.Ingress.TLS
	if !values.Enable {
		c.noteDisabled(path, values)
		return nil
	}
	// The function serves a wildcard host with the main certificate if it has none of its own. The chart doesn't.
	hasWildcard := c.Coder.Ingress.WildcardHost != "" || c.setsEnv(env.WildcardAccessURL)
	onlyMainCertificate := values.SecretName != "" && values.WildcardSecretName == ""
	if hasWildcard && onlyMainCertificate {
		c.notes.add(path+".wildcardSecretName", msgWildcardCert, values.SecretName)
	}
	return &v1alpha1.IngressTLS{SecretName: values.SecretName, WildcardSecretName: values.WildcardSecretName}
}

// gateway returns nil if the chart makes no HTTPRoute, or if that can't be carried.
func (c *converter) gateway(hasIngress bool) *v1alpha1.Gateway {
	const path = "coder.httproute"
	values := c.Coder.HTTPRoute
	if !values.Enable {
		c.noteDisabled(path, values)
		return nil
	}
	if values.HTTPSRedirect.Enable {
		c.notes.add(path+".httpsRedirect", msgCopyObject)
	} else {
		c.noteDisabled(path+".httpsRedirect", values.HTTPSRedirect)
	}

	if hasIngress {
		c.notes.add(path, msgOneRoute)
		return nil
	}
	if len(values.ParentRefs) == 0 || slices.ContainsFunc(values.ParentRefs, unsupportedParent) {
		c.notes.add(path, msgParentKind)
		return nil
	}
	if !c.hasHost(values.Hosts) {
		c.notes.add(path, msgNeedsHost, path)
		return nil
	}
	c.noteHosts(path, values.Hosts)
	if len(values.Annotations) > 0 {
		c.notes.add(path+".annotations", msgRouteAnnotations)
	}

	gateway := &v1alpha1.Gateway{Hosts: values.Hosts}
	for _, parent := range values.ParentRefs {
		ref := parent.ParentRef
		ref.Kind = omitDefault(ref.Kind, kindGateway)
		ref.Port = parent.Port.port()
		gateway.ParentRefs = append(gateway.ParentRefs, ref)
	}
	return gateway
}

// unsupportedParent reports whether a route attaches to anything but a Gateway or a ListenerSet.
func unsupportedParent(parent parentValues) bool {
	knownGroup := parent.Group == "" || parent.Group == groupGateway
	knownKind := parent.Kind == "" || parent.Kind == kindGateway || parent.Kind == kindListenerSet
	return !knownGroup || !knownKind
}

// hasHost reports whether the function will find a host for a route. The chart's needs none.
func (c *converter) hasHost(hosts v1alpha1.Hosts) bool {
	return hosts.Host != "" || c.setsEnv(env.AccessURL)
}

// noteHosts notes where hosts do more here than in the chart. The function makes the hosts of a route and Coder's URLs
// follow each other, where the chart keeps them apart.
func (c *converter) noteHosts(path string, hosts v1alpha1.Hosts) {
	if hosts.Host == "" {
		c.notes.add(path+".host", msgHostFromURL)
	}
	if hosts.WildcardHost != "" && !c.maySetEnv(env.WildcardAccessURL) {
		c.notes.add(path+".wildcardHost", msgWildcardSetsURL, env.WildcardAccessURL)
	}
	if hosts.WildcardHost == "" && c.setsEnv(env.WildcardAccessURL) {
		c.notes.add(path+".wildcardHost", msgWildcardRouted, env.WildcardAccessURL)
	}
}
