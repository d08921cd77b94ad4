package helm

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
)

// listenerSet returns nil if the chart makes no ListenerSet, or if that can't be carried. It carries all listeners or
// none, since one that is left out or altered would stop serving.
func (c *converter) listenerSet(hasRoute bool) *v1alpha1.ListenerSet {
	const path = "coder.listenerset"
	values := c.Coder.ListenerSet
	if !values.Enable {
		c.noteDisabled(path, values)
		return nil
	}
	if !hasRoute {
		c.notes.add(path, msgListenersNeedRoute)
		return nil
	}
	if values.ParentRef.Name == "" || len(values.Listeners) == 0 {
		c.notes.add(path, msgListenersIncomplete)
		return nil
	}

	var listeners []v1alpha1.Listener
	for i, listener := range values.Listeners {
		if feature := listener.unsupportedFeature(c.namespace); feature != "" {
			c.notes.add(check.Item(path+".listeners", i), msgListenerLacks, feature)
			return nil
		}
		listeners = append(listeners, listener.toSpec())
	}
	return &v1alpha1.ListenerSet{
		ParentRef:   v1alpha1.GatewayRef{Name: values.ParentRef.Name, Namespace: values.ParentRef.Namespace},
		Listeners:   listeners,
		Annotations: c.annotations(path+".annotations", values.Annotations),
	}
}

// unsupportedFeature names what a listener in that namespace has and the spec's can't, or returns "".
func (l listenerValues) unsupportedFeature(namespace string) string {
	for _, ref := range l.TLS.CertificateRefs {
		isSecret := ref.Group == "" && (ref.Kind == "" || ref.Kind == "Secret")
		isLocal := ref.Namespace == "" || ref.Namespace == namespace
		if !isSecret || !isLocal {
			return "a certificate that is not a Secret in this namespace"
		}
	}

	isHTTPS := l.Protocol == "HTTPS"
	hasCertificates := len(l.TLS.CertificateRefs) > 0
	terminatesTLS := l.TLS.Mode == "" || l.TLS.Mode == "Terminate"
	routesFrom := l.AllowedRoutes.Namespaces.From
	onlyLocalRoutes := routesFrom == "" || routesFrom == "Same"
	switch {
	case !isHTTPS && l.Protocol != "HTTP":
		return "a protocol other than HTTP and HTTPS"
	case isHTTPS != hasCertificates:
		return "HTTPS without tls.certificateRefs, or HTTP with them"
	case !terminatesTLS || len(l.TLS.Options) > 0:
		return "tls.options, or a mode other than Terminate"
	case !onlyLocalRoutes || len(l.AllowedRoutes.Kinds) > 0:
		return "allowedRoutes"
	default:
		return ""
	}
}

func (l listenerValues) toSpec() v1alpha1.Listener {
	var tls v1alpha1.ListenerTLS
	for _, ref := range l.TLS.CertificateRefs {
		tls.CertificateRefs = append(tls.CertificateRefs, ref.Reference)
	}
	listener := l.Listener
	listener.Port = l.Port.port()
	listener.TLS = omitEmpty(tls)
	return listener
}
