package exposure

import (
	"cmp"

	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const keyIngress = plan.KeyPrefix + "ingress"

var ingressType = metav1.TypeMeta{APIVersion: "networking.k8s.io/v1", Kind: "Ingress"}

func (e *Exposure) putIngress() {
	in := e.ingress()
	paths := &networkingv1.HTTPIngressRuleValue{Paths: []networkingv1.HTTPIngressPath{{
		Path:     "/",
		PathType: ptr.To(networkingv1.PathTypePrefix),
		Backend: networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{
			Name: e.name, Port: networkingv1.ServiceBackendPort{Name: portHTTP},
		}},
	}}}

	spec := networkingv1.IngressSpec{TLS: e.ingressTLS()}
	if in.ClassName != "" {
		spec.IngressClassName = ptr.To(string(in.ClassName))
	}
	for _, host := range hostnames(e.route.Host, e.route.WildcardHost) {
		spec.Rules = append(spec.Rules, networkingv1.IngressRule{Host: host, IngressRuleValue: networkingv1.IngressRuleValue{HTTP: paths}})
	}

	e.w.Put(keyIngress, &networkingv1.Ingress{
		TypeMeta:   ingressType,
		ObjectMeta: e.w.Meta(e.name, nil, in.Annotations),
		Spec:       spec,
	})
}

// ingressTLS says which Secret serves which hosts. The first entry is that of the main host.
func (e *Exposure) ingressTLS() []networkingv1.IngressTLS {
	if e.ingress() == nil || e.ingress().TLS == nil || e.route.Host == "" {
		return nil
	}
	t, hosts := e.ingress().TLS, hostnames(e.route.Host, e.route.WildcardHost)
	secret := string(t.SecretName)
	if t.IssuerRef != nil {
		secret = cmp.Or(secret, names.Object(e.name+"-ingress-tls"))
	}
	if t.WildcardSecretName == "" || len(hosts) == 1 {
		return []networkingv1.IngressTLS{{Hosts: hosts, SecretName: secret}}
	}
	return []networkingv1.IngressTLS{
		{Hosts: hosts[:1], SecretName: secret},
		{Hosts: hosts[1:], SecretName: string(t.WildcardSecretName)},
	}
}
