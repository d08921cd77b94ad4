package exposure

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

var hosts = v1alpha1.Hosts{Host: "a.test", WildcardHost: "*-b.test:8443"}

func TestBuild(t *testing.T) {
	const viaIngress, viaGateway = "expose: {ingress: {}}", "expose: {gateway: {}}"
	request := certificateRequest{Key: "k", Issuer: &v1alpha1.IssuerRef{}}
	for reason, tc := range map[string]struct {
		spec     string
		decision Decision
		want     string
	}{
		"an Ingress":                        {viaIngress, Decision{}, "Service Ingress"},
		"an HTTPRoute":                      {viaGateway, Decision{}, "Service HTTPRoute"},
		"no route while it is closed":       {viaIngress, Decision{Closed: &plan.Cause{}}, "Service"},
		"no Ingress to another's Service":   {viaIngress, Decision{ServiceTaken: true}, "Service"},
		"no HTTPRoute to another's Service": {viaGateway, Decision{ServiceTaken: true}, "Service"},
		"a Certificate only if it is asked for and not kept": {
			viaIngress, Decision{Certificates: []Certificate{{}, {Request: request}, {Request: request, Keep: true}}},
			"Service Certificate keep:k Ingress",
		},
	} {
		tc.decision.Address.Route = hosts
		table.Check(t, reason, tc.want, table.Kinds(Build(specOf(t, tc.spec), &tc.decision, &metav1.LabelSelector{})))
	}
}

func TestService(t *testing.T) {
	const (
		balanced = "service: {type: LoadBalancer, httpNodePort: 30000, loadBalancerIP: 192.0.2.1, externalTrafficPolicy: Local}"
		http     = "name: http, port: 80, targetPort: http, protocol: TCP"
	)
	for reason, tc := range map[string]struct {
		spec   string
		closed *plan.Cause
		want   string
	}{
		"an open one has its fields": {balanced, nil, `{type: LoadBalancer, loadBalancerIP: 192.0.2.1,
			externalTrafficPolicy: Local, ports: [{nodePort: 30000, ` + http + `}]}`},
		"a closed one has none": {balanced, &plan.Cause{}, "{type: ClusterIP, ports: [{" + http + "}]}"},
		"HTTP yields 443 to HTTPS": {"{service: {port: 443}, tls: {secretNames: [a]}}", nil,
			"{type: ClusterIP, ports: [{" + http + "}, {name: https, port: 443, targetPort: https, protocol: TCP}]}"},
	} {
		got := buildService(specOf(t, tc.spec), &Decision{Closed: tc.closed}, &metav1.LabelSelector{})
		table.Check(t, reason, table.Parse[corev1.ServiceSpec](t, tc.want), got.Object.(*corev1.Service).Spec)
	}
}

func TestIngress(t *testing.T) {
	for tls, want := range map[string]string{
		"null":                                   "null",
		"{}":                                     "[{hosts: [a.test, '*.test']}]",
		"{issuerRef: {name: ca}}":                "[{hosts: [a.test, '*.test'], secretName: coder-ingress-tls}]",
		"{secretName: a, wildcardSecretName: b}": "[{hosts: [a.test], secretName: a}, {hosts: ['*.test'], secretName: b}]",
	} {
		got := buildIngress(specOf(t, "expose: {ingress: {tls: "+tls+"}}"), hosts).Spec
		table.Check(t, tls, table.Parse[[]networkingv1.IngressTLS](t, want), got.TLS)
		table.Check(t, "Each host needs a rule.", []string{"a.test", "*.test"}, []string{got.Rules[0].Host, got.Rules[1].Host})
	}
}

func TestHTTPRoute(t *testing.T) {
	want := table.Parse[httpRouteObject](t, `spec: {parentRefs: [{name: g}], hostnames: [a.test, '*.test'],
		rules: [{backendRefs: [{name: coder, port: 8000}]}]}`)
	got := buildHTTPRoute(specOf(t, "{service: {port: 8000}, expose: {gateway: {parentRefs: [{name: g}]}}}"), hosts)
	table.Check(t, "It should lead to the Service's port.", want.Spec, got.Spec)
}

func TestCertificate(t *testing.T) {
	want := table.Parse[certificateObject](t, `spec: {secretName: coder-tls, issuerRef: {name: ca},
		dnsNames: [a.test], ipAddresses: [192.0.2.1]}`)
	s := specOf(t, "tls: {issuerRef: {name: ca}}")
	got := buildCertificate(s, s.podRequest(), []string{"192.0.2.1", "a.test"}).Object.(*certificateObject)
	table.Check(t, "An IP address is no DNS name.", want.Spec, got.Spec)
}
