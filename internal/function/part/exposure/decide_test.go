package exposure

import (
	"crypto/x509"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/test/table"
)

func specOf(t *testing.T, text string) Spec {
	t.Helper()
	return Spec{Address: table.Parse[v1alpha1.Address](t, text), Workload: workload.Server.Spec(table.XR, &v1alpha1.Workload{})}
}

func TestResolveAddress(t *testing.T) {
	const inCluster, balanced = "http://coder.team.svc.cluster.local", "service: {type: LoadBalancer}"
	for reason, tc := range map[string]struct {
		spec, variable string
		facts          Facts
		// want is the access URL, the wildcard and the host of the route, or the field that is refused.
		want string
	}{
		"without a name it is the Service's": {spec: "service: {port: 8000}", want: inCluster + ":8000"},
		"an Ingress gives it":                {spec: "expose: {ingress: {host: a.test}}", want: "http://a.test a.test"},
		"with its scheme and its wildcard": {
			spec: "expose: {ingress: {host: a.test, wildcardHost: '*-b.test', tls: {}}}", want: "https://a.test *-b.test a.test",
		},
		"a route takes it": {
			spec: "{accessURL: 'https://A.test:8443', expose: {gateway: {}}}", want: "https://A.test:8443 a.test",
		},
		"but no IP address":       {spec: "{accessURL: 'http://192.0.2.1', expose: {gateway: {}}}", want: "spec.expose.gateway.host"},
		"the variable wins":       {spec: "accessURL: https://a.test", variable: "https://user:pass@b.test", want: "https://b.test"},
		"if it is a URL":          {variable: "b.test", want: "spec.extraEnv"},
		"a path is refused":       {spec: "accessURL: https://a.test/coder", want: "spec.accessURL"},
		"a bare slash is no path": {spec: "accessURL: https://a.test/", want: "https://a.test/"},
		"a late balancer is none": {spec: balanced, want: inCluster},
		"IPv6 is bracketed":       {spec: balanced, facts: Facts{ServiceFacts: ServiceFacts{Offered: []string{"2001:db8::1"}}}, want: "http://[2001:db8::1]"},
		"an address stays while it is offered": {
			spec: balanced, facts: Facts{ServiceFacts: ServiceFacts{Offered: []string{"a.test", "b.test"}, LastAddress: "b.test"}}, want: "http://b.test",
		},
		"or none is":    {spec: balanced, facts: Facts{ServiceFacts: ServiceFacts{LastAddress: "b.test"}}, want: "http://b.test"},
		"and no longer": {spec: balanced, facts: Facts{ServiceFacts: ServiceFacts{Offered: []string{"a.test"}, LastAddress: "b.test"}}, want: "http://a.test"},
	} {
		t.Run(reason, func(t *testing.T) {
			user := corev1.Container{Env: []corev1.EnvVar{{Name: env.AccessURL, Value: tc.variable}}}
			tc.facts.Workload = &workload.Facts{Env: env.Read(user, nil)}
			a, err := resolveAddress(specOf(t, tc.spec), &tc.facts, true)
			got := strings.Join(strings.Fields(a.AccessURL+" "+a.Wildcard+" "+string(a.Route.Host)), " ")
			if err != nil {
				got = table.Field(err)
			}
			table.Check(t, reason, tc.want, got)
		})
	}
}

func TestWaitForCertificate(t *testing.T) {
	const own = "{accessURL: 'https://a.test', wildcardAccessURL: '*-b.a.test', tls: {secretNames: [tls]}}"
	pair := func(p KeyPair) Facts { return Facts{KeyPairs: map[string]KeyPair{"tls": p}} }
	covering := func(hosts ...string) Facts { return pair(KeyPair{Leaf: &x509.Certificate{DNSNames: hosts}}) }
	for reason, tc := range map[string]struct {
		spec  string
		facts Facts
		want  string
	}{
		"a good one holds nothing":   {own, covering("a.test", "*.a.test"), "none"},
		"it must exist":              {own, Facts{}, "KeepPods/SourceMissing"},
		"be usable":                  {own, pair(KeyPair{Mismatch: true}), "KeepPods/CertificateInvalid"},
		"and cover the wildcard":     {own, covering("a.test", "x-b.a.test"), "KeepPods/HostNotCovered"},
		"cert-manager is awaited":    {"tls: {issuerRef: {name: ca}}", Facts{}, "KeepPods/Issuing"},
		"but not before the address": {"{service: {type: LoadBalancer}, tls: {issuerRef: {name: ca}}}", Facts{}, "none"},
		"nor for an Ingress":         {"expose: {ingress: {host: a.test, tls: {issuerRef: {name: ca}}}}", Facts{}, "none"},
	} {
		t.Run(reason, func(t *testing.T) {
			tc.facts.Workload = &workload.Facts{}
			d, err := Decide(specOf(t, tc.spec), &tc.facts, nil)
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, reason, tc.want, table.Constraints(d.Constraints))
		})
	}
}

func TestRefuseAdoptedPorts(t *testing.T) {
	for port, want := range map[string]string{
		"{name: http, port: 80}": "none", "{name: other, port: 81}": "none",
		"{name: http, port: 81}": "spec.service.port", "{port: 81}": "spec.service.port",
	} {
		f := &Facts{ServiceFacts: ServiceFacts{AdoptedPorts: []corev1.ServicePort{table.Parse[corev1.ServicePort](t, port)}}}
		table.Check(t, port, want, table.Field(refuseAdoptedPorts(specOf(t, ""), f)))
	}
}

func TestIssuedNames(t *testing.T) {
	s, covered := specOf(t, "tls: {issuerRef: {name: ca}}"), []string{"a.b.test", "*.b.test"}
	both := plan.Existing{Hash: plan.Hash(buildCertificate(s, s.podRequest(), covered).Object)}
	for reason, tc := range map[string]struct {
		hosts []string
		state Issued
		want  []string
	}{
		"a covered name is left out":          {covered, Issued{}, covered[1:]},
		"a wildcard doesn't cover its domain": {[]string{"b.test", "*.b.test"}, Issued{}, []string{"b.test", "*.b.test"}},
		"one that was issued stays":           {covered, Issued{SecretExists: true, Existing: both}, covered},
		"one that was refused is corrected":   {covered, Issued{Existing: both}, covered[1:]},
	} {
		f := &Facts{Issued: map[string]Issued{keyPodCertificate: tc.state}}
		table.Check(t, reason, tc.want, issuedCertificate(s, f, s.podRequest(), tc.hosts).Hosts)
	}
}

func TestOpenFor(t *testing.T) {
	const routed = "expose: {ingress: {host: a.test}}"
	for reason, tc := range map[string]struct {
		spec string
		gate *Gate
		want annotation.DatabaseID
	}{
		"an open route remembers its database":  {routed, &Gate{Database: "cluster-a"}, "cluster-a"},
		"a closed one does not":                 {routed, &Gate{Database: "cluster-a", Closed: &plan.Cause{}}, ""},
		"nor does a Service inside the cluster": {"", &Gate{Database: "cluster-a"}, ""},
		"a kind with no gate has no database":   {routed, nil, ""},
	} {
		decision, err := Decide(specOf(t, tc.spec), &Facts{Workload: &workload.Facts{}}, tc.gate)
		if err != nil {
			t.Fatal(err)
		}
		table.Check(t, reason, tc.want, decision.OpenFor)
	}
}
