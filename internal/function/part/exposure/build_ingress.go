package exposure

import (
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/k8s"
)

var ingresses = k8s.NewKind[networkingv1.Ingress]("networking.k8s.io/v1", "Ingress")

func buildIngress(spec Spec, route v1alpha1.Hosts) *networkingv1.Ingress {
	port := networkingv1.ServiceBackendPort{Name: portHTTP}
	backend := &networkingv1.IngressServiceBackend{Name: spec.name(), Port: port}
	everyPath := networkingv1.HTTPIngressPath{
		Path:     "/",
		PathType: new(networkingv1.PathTypePrefix),
		Backend:  networkingv1.IngressBackend{Service: backend},
	}
	ingress := &networkingv1.Ingress{
		TypeMeta:   ingresses.TypeMeta,
		ObjectMeta: spec.Workload.Meta(spec.name(), nil, spec.ingress().Annotations),
		Spec:       networkingv1.IngressSpec{TLS: hostsBySecret(spec, route)},
	}
	if class := spec.ingress().ClassName; class != "" {
		ingress.Spec.IngressClassName = new(string(class))
	}
	for _, host := range hostnames(route.Host, route.WildcardHost) {
		rule := networkingv1.IngressRule{Host: host}
		rule.HTTP = &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{everyPath}}
		ingress.Spec.Rules = append(ingress.Spec.Rules, rule)
	}
	return ingress
}

// hostsBySecret says which Secret serves which hosts of the Ingress. The first entry is that of the main host.
func hostsBySecret(spec Spec, route v1alpha1.Hosts) []networkingv1.IngressTLS {
	if spec.ingress() == nil || spec.ingress().TLS == nil || route.Host == "" {
		return nil
	}
	hosts := hostnames(route.Host, route.WildcardHost)
	secret := spec.ingressRequest().Secret
	wildcardSecret := string(spec.ingressTLS().WildcardSecretName)
	if wildcardSecret == "" || route.WildcardHost == "" {
		return []networkingv1.IngressTLS{{Hosts: hosts, SecretName: secret}}
	}
	return []networkingv1.IngressTLS{
		{Hosts: hosts[:1], SecretName: secret},
		{Hosts: hosts[1:], SecretName: wildcardSecret},
	}
}
