package exposure

import (
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/coderplane/coderplane/internal/k8s"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
)

var ingresses = k8s.NewKind[networkingv1.Ingress]("networking.k8s.io/v1", "Ingress")

func ingress(s Spec, route v1alpha1.Hosts) *networkingv1.Ingress {
	paths := networkingv1.IngressRuleValue{HTTP: &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
		Path:     "/",
		PathType: new(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
			Name: s.name(), Port: networkingv1.ServiceBackendPort{Name: portHTTP},
		}},
	}}}}
	spec := networkingv1.IngressSpec{TLS: hostsBySecret(s, route)}
	if class := s.ingress().ClassName; class != "" {
		spec.IngressClassName = new(string(class))
	}
	for _, host := range hostnames(route.Host, route.WildcardHost) {
		spec.Rules = append(spec.Rules, networkingv1.IngressRule{Host: host, IngressRuleValue: paths})
	}
	return &networkingv1.Ingress{
		TypeMeta:   ingresses.TypeMeta,
		ObjectMeta: s.Workload.Meta(s.name(), nil, s.ingress().Annotations),
		Spec:       spec,
	}
}

// hostsBySecret says which Secret serves which hosts. The first entry is that of the main host.
func hostsBySecret(s Spec, route v1alpha1.Hosts) []networkingv1.IngressTLS {
	if s.ingress() == nil || s.ingress().TLS == nil || route.Host == "" {
		return nil
	}
	hosts, secret := hostnames(route.Host, route.WildcardHost), s.ingressIssue().Secret
	if wildcard := string(s.ingressTLS().WildcardSecretName); wildcard != "" && len(hosts) > 1 {
		return []networkingv1.IngressTLS{{Hosts: hosts[:1], SecretName: secret}, {Hosts: hosts[1:], SecretName: wildcard}}
	}
	return []networkingv1.IngressTLS{{Hosts: hosts, SecretName: secret}}
}
