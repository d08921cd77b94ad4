// Package exposure makes a server or a proxy reachable: its Service, its routes, its certificates,
// and the one public address that follows from them.
package exposure

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

const (
	keyService            = plan.KeyPrefix + "service"
	keyBootstrapService   = plan.KeyPrefix + "bootstrap-service"
	keyIngress            = plan.KeyPrefix + "ingress"
	keyHTTPRoute          = plan.KeyPrefix + "http-route"
	keyListenerSet        = plan.KeyPrefix + "listener-set"
	keyPodCertificate     = plan.KeyPrefix + "pod-certificate"
	keyIngressCertificate = plan.KeyPrefix + "ingress-certificate"

	portHTTP, portHTTPS = "http", "https"
	httpPort, httpsPort = 80, 443
	// suffixNext ends the name of a port while the one that it replaces is still there.
	suffixNext = "-next"
)

// A Spec says how a workload is reached.
type Spec struct {
	v1alpha1.Address

	Workload workload.Spec
	// ClusterDomain is the DNS suffix of Services.
	ClusterDomain string
	// NeedsPublicURL refuses to fall back on the in-cluster URL.
	NeedsPublicURL bool
	// MayClose is true for a workload that is reachable from outside only while it has an owner.
	MayClose bool
}

// Outward reports whether the spec asks for a way in from outside the cluster.
func (s Spec) Outward() bool {
	return s.ingress() != nil || s.gateway() != nil || s.serviceType() != corev1.ServiceTypeClusterIP
}

// URL returns that of the Service, inside the cluster.
func (s Spec) URL() string { return s.urlOf(s.name()) }

func (s Spec) urlOf(service string) string {
	return baseURL("http", s.hostOf(service), s.httpPort()).String()
}

// Secrets returns those that hold the certificates with which the pods end HTTPS themselves.
func (s Spec) Secrets() (uses []env.Use) {
	if s.podIssuer() != nil {
		return []env.Use{env.SecretKey(names.Object(s.name()+"-tls"), "")}
	}
	for _, name := range ptr.Deref(s.TLS, v1alpha1.PodTLS{}).SecretNames {
		uses = append(uses, env.SecretKey(name, ""))
	}
	return uses
}

func (s Spec) name() string              { return names.Service(s.Workload.Name) }
func (s Spec) service() v1alpha1.Service { return ptr.Deref(s.Service, v1alpha1.Service{}) }
func (s Spec) serviceType() corev1.ServiceType {
	return cmp.Or(s.service().Type, corev1.ServiceTypeClusterIP)
}
func (s Spec) balanced() bool                 { return s.serviceType() == corev1.ServiceTypeLoadBalancer }
func (s Spec) ingress() *v1alpha1.Ingress     { return ptr.Deref(s.Expose, v1alpha1.Expose{}).Ingress }
func (s Spec) gateway() *v1alpha1.Gateway     { return ptr.Deref(s.Expose, v1alpha1.Expose{}).Gateway }
func (s Spec) podIssuer() *v1alpha1.IssuerRef { return ptr.Deref(s.TLS, v1alpha1.PodTLS{}).IssuerRef }
func (s Spec) servesTLS() bool                { return len(s.Secrets()) > 0 }

func (s Spec) listenerSet() *v1alpha1.ListenerSet {
	return ptr.Deref(s.gateway(), v1alpha1.Gateway{}).ListenerSet
}

func (s Spec) bootstrapName() string { return names.Service(s.name() + "-bootstrap") }
func (s Spec) inClusterHost() string { return s.hostOf(s.name()) }

func (s Spec) hostOf(service string) string {
	return service + "." + s.Workload.Composite.Namespace + ".svc." + cmp.Or(s.ClusterDomain, "cluster.local")
}

func (s Spec) httpPort() int32 {
	port := int32(ptr.Deref(s.service().Port, httpPort))
	if port == httpsPort && s.servesTLS() {
		return httpPort
	}
	return port
}

// An issue is a request to cert-manager. There is none without an Issuer.
type issue struct {
	Key, Name, Secret string
	Issuer            *v1alpha1.IssuerRef
}

func (s Spec) podIssue() issue {
	return issue{keyPodCertificate, names.Object(s.name()), names.Object(s.name() + "-tls"), s.podIssuer()}
}

func (s Spec) ingressIssue() issue {
	t := s.ingressTLS()
	if t.IssuerRef != nil {
		t.SecretName = cmp.Or(t.SecretName, v1alpha1.ObjectName(names.Object(s.name()+"-ingress-tls")))
	}
	return issue{keyIngressCertificate, names.Object(s.name() + "-ingress"), string(t.SecretName), t.IssuerRef}
}

func (s Spec) ingressTLS() v1alpha1.IngressTLS {
	return ptr.Deref(ptr.Deref(s.ingress(), v1alpha1.Ingress{}).TLS, v1alpha1.IngressTLS{})
}
