package exposure

import (
	"cmp"
	"net"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// Review looks for mistakes in the fields that say how a workload is reached. userSet tells the user's fields from
// defaults.
func Review(review *check.Review, spec Spec, settings workload.Settings, userSet func(path ...string) bool) {
	reviewAddress(review, spec, settings)
	reviewListening(review, spec, settings)
	reviewNodePorts(review, spec, userSet)
	reviewLoadBalancer(review, spec, userSet)
	reviewIssuer(review, "spec.tls.issuerRef", spec.podIssuer())
	reviewProbe(review, "spec.readinessProbe", spec.ReadinessProbe)
	reviewProbe(review, "spec.livenessProbe", spec.LivenessProbe)

	if spec.ingress() != nil {
		reviewIngress(review, spec)
	}
	if spec.gateway() != nil {
		reviewParents(review, spec.gateway().ParentRefs)
	}
	if spec.listenerSet() != nil {
		reviewListeners(review, spec.listenerSet())
	}
}

// These bound the node ports of a cluster that hasn't chosen others.
const (
	firstNodePort = 30000
	lastNodePort  = 32767
)

func reviewNodePorts(review *check.Review, spec Spec, userSet func(path ...string) bool) {
	service := spec.service()
	hasNodePorts := spec.serviceType() != corev1.ServiceTypeClusterIP
	reviewOne := func(name string, port *v1alpha1.Port) {
		switch {
		case port == nil:
		case hasNodePorts && (*port < firstNodePort || *port > lastNodePort):
			review.Doubt("spec.service."+name, "most clusters refuse %d: use a port from %d to %d",
				*port, firstNodePort, lastNodePort)
		case !hasNodePorts && userSet("service", name):
			review.Doubt("spec.service."+name, "has no effect on a ClusterIP: set spec.service.type, or remove this")
		}
	}
	reviewOne("httpNodePort", service.HTTPNodePort)
	reviewOne("httpsNodePort", service.HTTPSNodePort)

	for i, port := range service.ExtraPorts {
		reviewOne(check.Item("extraPorts", i)+".nodePort", port.NodePort)
	}

	samePort := service.HTTPNodePort != nil && ptr.Equal(service.HTTPNodePort, service.HTTPSNodePort)
	if samePort && hasNodePorts && spec.servesTLS() {
		review.Fault("spec.service.httpsNodePort", "is also the httpNodePort: choose another")
	}
}

func reviewLoadBalancer(review *check.Review, spec Spec, userSet func(path ...string) bool) {
	service := spec.service()
	if !spec.hasLoadBalancer() {
		// Of the fields that are ignored then, this one would let someone think that access is limited.
		if len(service.LoadBalancerSourceRanges) > 0 && userSet("service", "loadBalancerSourceRanges") {
			review.Doubt("spec.service.loadBalancerSourceRanges",
				"keeps nobody out, since the Service is no LoadBalancer: set spec.service.type, or limit access at the route")
		}
		return
	}
	if address := service.LoadBalancerIP; address != "" && net.ParseIP(address) == nil {
		review.Doubt("spec.service.loadBalancerIP", "%.64q is not an IP address such as 192.0.2.1", address)
	}
	if class := service.LoadBalancerClass; class != "" && len(content.IsLabelKey(class)) > 0 {
		review.Fault("spec.service.loadBalancerClass", "%.64q is not a class such as service.k8s.aws/nlb", class)
	}
}

// reviewIssuer has the rules of cert-manager's webhook. Another group may have any kind.
func reviewIssuer(review *check.Review, field string, issuer *v1alpha1.IssuerRef) {
	if issuer == nil {
		return
	}
	if strings.Contains(issuer.Group, "/") {
		review.Fault(field+".group", "has a version in it: give the group alone, such as cert-manager.io")
	}
	isBuiltIn := issuer.Group == "" || issuer.Group == "cert-manager.io"
	if isBuiltIn && !slices.Contains([]string{"", "Issuer", "ClusterIssuer"}, issuer.Kind) {
		review.Fault(field+".kind", "cert-manager has no %q: use Issuer or ClusterIssuer, or set the group", issuer.Kind)
	}
}

func reviewProbe(review *check.Review, field string, probe *v1alpha1.Probe) {
	const likelyMilliseconds = 1000
	if probe != nil && max(probe.InitialDelaySeconds, probe.PeriodSeconds, probe.TimeoutSeconds) >= likelyMilliseconds {
		review.Doubt(field, "waits for over a quarter of an hour: its times are in seconds, not milliseconds")
	}
}

func reviewIngress(review *check.Review, spec Spec) {
	const field = "spec.expose.ingress"
	ingress := spec.ingress()
	tls := spec.ingressTLS()
	reviewIssuer(review, field+".tls.issuerRef", tls.IssuerRef)

	if net.ParseIP(string(ingress.Host)) != nil {
		review.Fault(field+".host", "an Ingress takes no IP address: give a DNS name")
	}
	// The API server refuses this only in a new Ingress.
	class := ingress.Annotations["kubernetes.io/ingress.class"]
	if class != "" && ingress.ClassName != "" && class != string(ingress.ClassName) {
		review.Doubt(field+".className", "differs from the annotation kubernetes.io/ingress.class: remove that")
	}
	if speaksTLSToPods(ingress.Annotations) {
		review.Doubt(field+".annotations",
			"has the controller speak HTTPS to the port for plain HTTP: remove backend-protocol")
	}
	issuer := cmp.Or(ingress.Annotations["cert-manager.io/cluster-issuer"], ingress.Annotations["cert-manager.io/issuer"])
	if issuer != "" && spec.ingressRequest().Secret == "" {
		review.Doubt(field+".annotations",
			"cert-manager issues nothing for an Ingress that names no Secret: set %s.tls.secretName", field)
	}
}

// speaksTLSToPods knows the annotation of ingress-nginx, which the controllers of several clouds have too.
func speaksTLSToPods(annotations map[string]string) bool {
	for key, value := range annotations {
		if strings.HasSuffix(key, "/backend-protocol") && strings.EqualFold(value, "HTTPS") {
			return true
		}
	}
	return false
}

func reviewParents(review *check.Review, parents []v1alpha1.ParentRef) {
	for i, parent := range parents {
		field := check.Item("spec.expose.gateway.parentRefs", i)
		if parent.Namespace != "" {
			review.ShortName(field+".namespace", parent.Namespace)
		}
		if slices.Contains(parents[:i], parent) {
			review.Fault(field, "repeats an earlier entry: remove one of the two")
		}
	}
}

func reviewListeners(review *check.Review, set *v1alpha1.ListenerSet) {
	const parent = "spec.expose.gateway.listenerSet"
	if set.ParentRef.Namespace != "" {
		review.ShortName(parent+".parentRef.namespace", set.ParentRef.Namespace)
	}
	for i, listener := range set.Listeners {
		field := check.Item(parent+".listeners", i)
		clashes := func(other v1alpha1.Listener) bool {
			return other.Port == listener.Port && other.Hostname == listener.Hostname
		}
		if slices.ContainsFunc(set.Listeners[:i], clashes) {
			review.Fault(field, "an earlier listener has this port and hostname: change one of the two")
		}
		isHTTPS := listener.Protocol == "HTTPS"
		if isHTTPS && listener.Port == httpPort || !isHTTPS && listener.Port == httpsPort {
			review.Doubt(field, "browsers don't speak %s on port %d: use 80 for HTTP, and 443 for HTTPS",
				listener.Protocol, listener.Port)
		}
	}
}
