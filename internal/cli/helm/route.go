package helm

import (
	"cmp"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
)

func (c *converter) expose() *v1alpha1.Expose {
	c.extraObject("coder.listenerset", c.Coder.ListenerSet)
	ingress := c.ingress()
	return ifSet(v1alpha1.Expose{Ingress: ingress, Gateway: c.gateway(ingress != nil)})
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
	c.extraObject(path+".httpsRedirect", v.HTTPSRedirect)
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
	for i, parent := range v.ParentRefs {
		if parent.Port.Value != nil && parent.SectionName == "" {
			c.notes.add(check.Item(path+".parentRefs", i)+".port", msgParentPort)
		}
		// Two that differed only in their ports would be refused.
		if !slices.Contains(g.ParentRefs, parent.ParentRef) {
			g.ParentRefs = append(g.ParentRefs, parent.ParentRef)
		}
	}
	return g
}

func (p parentValues) otherKind() bool {
	const group, kind = "gateway.networking.k8s.io", "Gateway"
	return cmp.Or(p.Group, group) != group || cmp.Or(p.Kind, kind) != kind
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

func (c *converter) extraObject(path string, v extraObject) {
	if v.Enable {
		c.notes.add(path, msgCopyObject)
	} else {
		c.skip(path, v, path+".enable is false")
	}
}
