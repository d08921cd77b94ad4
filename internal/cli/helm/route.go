package helm

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
)

const kindGateway = "Gateway"

func (c *converter) expose() *v1alpha1.Expose {
	ingress := c.ingress()
	gateway := c.gateway(ingress != nil)
	if set := c.listenerSet(gateway != nil); set != nil {
		gateway.ListenerSet = set
	}
	return ifSet(v1alpha1.Expose{Ingress: ingress, Gateway: gateway})
}

func (c *converter) ingress() *v1alpha1.Ingress {
	v := c.Coder.Ingress
	if !v.Enable {
		c.skip("coder.ingress", v, "coder.ingress.enable is false")
		return nil
	}
	if !c.checkHosts("coder.ingress", v.Hosts) {
		return nil
	}
	in := &v1alpha1.Ingress{
		Hosts:       v.Hosts,
		ClassName:   v.ClassName,
		Annotations: c.annotations("coder.ingress.annotations", v.Annotations),
	}
	if !v.TLS.Enable {
		c.skip("coder.ingress.tls", v.TLS, "coder.ingress.tls.enable is false")
		return in
	}
	wildcard := v.WildcardHost != "" || c.sets(env.WildcardAccessURL)
	if wildcard && v.TLS.SecretName != "" && v.TLS.WildcardSecretName == "" {
		c.notes.add("coder.ingress.tls.wildcardSecretName", msgWildcardCert, v.TLS.SecretName)
	}
	in.TLS = &v1alpha1.IngressTLS{SecretName: v.TLS.SecretName, WildcardSecretName: v.TLS.WildcardSecretName}
	return in
}

func (c *converter) gateway(hasIngress bool) *v1alpha1.Gateway {
	const path = "coder.httproute"
	v := c.Coder.HTTPRoute
	if !v.Enable {
		c.skip(path, v, path+".enable is false")
		return nil
	}
	if v.HTTPSRedirect.Enable {
		c.notes.add(path+".httpsRedirect", msgCopyObject)
	} else {
		c.skip(path+".httpsRedirect", v.HTTPSRedirect, path+".httpsRedirect.enable is false")
	}
	switch {
	case hasIngress:
		c.notes.add(path, msgOneRoute)
		return nil
	case len(v.ParentRefs) == 0 || slices.ContainsFunc(v.ParentRefs, parentValues.otherKind):
		c.notes.add(path, msgParentKind)
		return nil
	case !c.checkHosts(path, v.Hosts):
		return nil
	case len(v.Annotations) > 0:
		c.notes.add(path+".annotations", msgRouteAnnotations)
	}
	g := &v1alpha1.Gateway{Hosts: v.Hosts}
	for _, parent := range v.ParentRefs {
		ref := parent.ParentRef
		ref.Kind, ref.Port = unless(ref.Kind, kindGateway), v1alpha1.Port(ptr.Deref(parent.Port.Value, 0))
		g.ParentRefs = append(g.ParentRefs, ref)
	}
	return g
}

func (p parentValues) otherKind() bool {
	const group = "gateway.networking.k8s.io"
	return cmp.Or(p.Group, group) != group || !slices.Contains([]string{"", kindGateway, "ListenerSet"}, p.Kind)
}

// listenerSet carries all listeners or none, since one that is left out or altered would stop serving.
func (c *converter) listenerSet(routed bool) *v1alpha1.ListenerSet {
	const path = "coder.listenerset"
	v := c.Coder.ListenerSet
	switch {
	case !v.Enable:
		c.skip(path, v, path+".enable is false")
		return nil
	case !routed:
		c.notes.add(path, msgListenersNeedRoute)
		return nil
	case v.ParentRef.Name == "" || len(v.Listeners) == 0:
		c.notes.add(path, msgListenersIncomplete)
		return nil
	}
	set := &v1alpha1.ListenerSet{ParentRef: v1alpha1.GatewayRef{Name: v.ParentRef.Name, Namespace: v.ParentRef.Namespace}}
	for i, values := range v.Listeners {
		l, lacks := c.listener(values)
		if lacks != "" {
			c.notes.add(check.Item(path+".listeners", i), msgListenerLacks, lacks)
			return nil
		}
		set.Listeners = append(set.Listeners, l)
	}
	set.Annotations = c.annotations(path+".annotations", v.Annotations)
	return set
}

// listener also returns what a spec's listener can't have, if this one has that.
func (c *converter) listener(v listenerValues) (l v1alpha1.Listener, lacks string) {
	l, routes := v.Listener, v.AllowedRoutes
	l.Port = v1alpha1.Port(ptr.Deref(v.Port.Value, 0))
	var refs []v1alpha1.Reference
	for _, ref := range v.TLS.CertificateRefs {
		if ref.Group != "" || unless(ref.Kind, "Secret") != "" || unless(ref.Namespace, c.namespace) != "" {
			return l, "a certificate that is not a Secret in this namespace"
		}
		refs = append(refs, ref.Reference)
	}
	l.TLS = ifSet(v1alpha1.ListenerTLS{CertificateRefs: refs})
	switch {
	case l.Protocol != "HTTP" && l.Protocol != "HTTPS":
		lacks = "a protocol other than HTTP and HTTPS"
	case (l.TLS != nil) != (l.Protocol == "HTTPS"):
		lacks = "HTTPS without tls.certificateRefs, or HTTP with them"
	case unless(v.TLS.Mode, "Terminate") != "" || len(v.TLS.Options) > 0:
		lacks = "tls.options, or a mode other than Terminate"
	case unless(routes.Namespaces.From, "Same") != "" || len(routes.Kinds) > 0:
		lacks = "allowedRoutes"
	}
	return l, lacks
}

// checkHosts reports whether a route has a host, and notes where hosts do more here than in the chart.
func (c *converter) checkHosts(path string, h v1alpha1.Hosts) bool {
	switch {
	case h.Host == "" && !c.sets(env.AccessURL):
		c.notes.add(path, msgNeedsHost, path)
		return false
	case h.Host == "":
		c.notes.add(path+".host", msgHostFromURL)
	}
	switch {
	case h.WildcardHost != "" && !c.maySet(env.WildcardAccessURL):
		c.notes.add(path+".wildcardHost", msgWildcardSetsURL, env.WildcardAccessURL)
	case h.WildcardHost == "" && c.sets(env.WildcardAccessURL):
		c.notes.add(path+".wildcardHost", msgWildcardRouted, env.WildcardAccessURL)
	}
	return true
}
