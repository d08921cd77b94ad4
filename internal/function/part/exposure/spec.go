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

	// These are the names of the ports, on the Service and on the pods.
	portHTTP  = "http"
	portHTTPS = "https"
	// These are the default numbers of the Service's ports.
	httpPort  = 80
	httpsPort = 443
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

// URL returns the URL of the Service, inside the cluster.
func (s Spec) URL() string { return s.urlOf(s.name()) }

func (s Spec) urlOf(service string) string {
	return baseURL("http", s.hostOf(service), s.httpPort()).String()
}

// Secrets returns the Secrets that hold the certificates with which the pods end HTTPS themselves.
func (s Spec) Secrets() []env.Use {
	var uses []env.Use
	for _, name := range s.podSecretNames() {
		uses = append(uses, env.SecretKey(name, ""))
	}
	return uses
}

// podSecretNames names those Secrets: the one that cert-manager fills, or else the user's own.
func (s Spec) podSecretNames() []string {
	if s.podIssuer() != nil {
		return []string{s.podRequest().Secret}
	}
	var secrets []string
	for _, name := range s.podTLS().SecretNames {
		secrets = append(secrets, string(name))
	}
	return secrets
}

// servesTLS reports whether the pods end HTTPS themselves.
func (s Spec) servesTLS() bool { return s.podIssuer() != nil || len(s.podTLS().SecretNames) > 0 }

// name returns the name of the Service, which the routes have too.
func (s Spec) name() string { return names.Service(s.Workload.Name) }

// bootstrapName returns the name of the Service that the provider uses while the other is closed.
func (s Spec) bootstrapName() string { return names.Service(s.name() + "-bootstrap") }

func (s Spec) inClusterHost() string { return s.hostOf(s.name()) }

func (s Spec) hostOf(service string) string {
	return service + "." + s.Workload.Composite.Namespace + ".svc." + cmp.Or(s.ClusterDomain, "cluster.local")
}

func (s Spec) serviceType() corev1.ServiceType {
	return cmp.Or(s.service().Type, corev1.ServiceTypeClusterIP)
}

func (s Spec) hasLoadBalancer() bool { return s.serviceType() == corev1.ServiceTypeLoadBalancer }

// httpPort returns the number of the Service's port for plain HTTP. It yields 443 to HTTPS, if the pods serve that.
func (s Spec) httpPort() int32 {
	port := int32(ptr.Deref(s.service().Port, httpPort))
	if port == httpsPort && s.servesTLS() {
		return httpPort
	}
	return port
}

// These return a field of the spec, or its zero value if a field above it is unset.

func (s Spec) service() v1alpha1.Service      { return ptr.Deref(s.Service, v1alpha1.Service{}) }
func (s Spec) ingress() *v1alpha1.Ingress     { return ptr.Deref(s.Expose, v1alpha1.Expose{}).Ingress }
func (s Spec) gateway() *v1alpha1.Gateway     { return ptr.Deref(s.Expose, v1alpha1.Expose{}).Gateway }
func (s Spec) podTLS() v1alpha1.PodTLS        { return ptr.Deref(s.TLS, v1alpha1.PodTLS{}) }
func (s Spec) podIssuer() *v1alpha1.IssuerRef { return s.podTLS().IssuerRef }

func (s Spec) listenerSet() *v1alpha1.ListenerSet {
	return ptr.Deref(s.gateway(), v1alpha1.Gateway{}).ListenerSet
}

func (s Spec) ingressTLS() v1alpha1.IngressTLS {
	ingress := ptr.Deref(s.ingress(), v1alpha1.Ingress{})
	return ptr.Deref(ingress.TLS, v1alpha1.IngressTLS{})
}

// A certificateRequest names a Certificate for cert-manager, and the Secret that it fills. Without an Issuer no
// Certificate is made, and the Secret is the user's to fill.
type certificateRequest struct {
	Key, Name, Secret string
	Issuer            *v1alpha1.IssuerRef
}

func (s Spec) podRequest() certificateRequest {
	return certificateRequest{
		Key:    keyPodCertificate,
		Name:   names.Object(s.name()),
		Secret: names.Object(s.name() + "-tls"),
		Issuer: s.podIssuer(),
	}
}

func (s Spec) ingressRequest() certificateRequest {
	fields := s.ingressTLS()
	secret := string(fields.SecretName)
	if secret == "" && fields.IssuerRef != nil {
		secret = names.Object(s.name() + "-ingress-tls")
	}
	return certificateRequest{
		Key:    keyIngressCertificate,
		Name:   names.Object(s.name() + "-ingress"),
		Secret: secret,
		Issuer: fields.IssuerRef,
	}
}
