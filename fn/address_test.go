package main

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"
)

// keyPair returns a certificate and its key, which are the same for the same hosts.
func keyPair(hosts ...string) (cert, key string) {
	seed := sha256.Sum256([]byte(strings.Join(hosts, ",")))
	private := ed25519.NewKeyFromSeed(seed[:])
	template := &x509.Certificate{SerialNumber: big.NewInt(1), DNSNames: hosts, NotAfter: time.Date(2131, 2, 3, 0, 0, 0, 0, time.UTC)}
	certDER, err := x509.CreateCertificate(nil, template, template, private.Public(), private)
	if err != nil {
		panic(err)
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	if err != nil {
		panic(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func tlsSecretOf(name, cert, key string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: %s}, stringData: {tls.crt: %q, tls.key: %q}}", name, cert, key)
}

func tlsSecret(name string, hosts ...string) string {
	cert, key := keyPair(hosts...)
	return tlsSecretOf(name, cert, key)
}

// address has the cloud give Coder's load balancer some addresses, or none for "".
func address(ingress string) action {
	return fault("Service/coder", "{loadBalancer: {ingress: ["+ingress+"]}}")
}

func TestAddress(t *testing.T) {
	tell(t, controlPlane, map[string]story{
		"StatedOnce": {
			reason: "A route should take its hosts from the access URLs, and a Gateway's refusal should show.",
			spec:   "{accessURL: 'https://a.example.com:8443', wildcardAccessURL: '*.a.example.com:8443', expose: {gateway: {parentRefs: [{name: g}]}}}",
			steps: []step{
				after().expect(facts{"HTTPRoute/coder spec.hostnames": `["a.example.com","*.a.example.com"]`, "status.accessURL": "https://a.example.com:8443"}),
				after(fault("HTTPRoute/coder", "{parents: [{parentRef: {name: g}, conditions: [{type: Accepted, status: 'False', reason: NotAllowedByListeners, observedGeneration: 1}]}]}")).
					expect(facts{"Ready": "false", "Exposed": "False/RouteRefused"}),
			},
		},
		"RouteAccepted": {
			reason: "Ready should wait until a Gateway has accepted the route as it now is.",
			spec:   "expose: {gateway: {host: a.example.com, parentRefs: [{name: g}]}}",
			steps: []step{
				after(fault("HTTPRoute", stalled)).expect(facts{"Ready": "false", "Exposed": "False/Waiting", "WorkloadReady": "True/Available"}),
				after(fault("HTTPRoute", accepted("1"))).expect(facts{"Ready": "true"}),
				after(set("xr", "spec.expose.gateway.parentRefs[0].name", "other")).expect(facts{"Ready": "false", "Exposed says": "~parentRefs"}),
			},
		},
		"PathThatRuns": {
			reason: "A URL with a path should be refused if it is new, and only be warned of while it runs.",
			spec:   "{adoptExisting: true, accessURL: 'https://a.example.com/coder', " + external + "}",
			steps: []step{
				after(ownDatabase, helmDeployment, set("Deployment/coder", "spec.template.spec.containers[0].args", []any{"--access-url=https://a.example.com/coder"})).
					expect(facts{"Ready": "true", "Warnings says": "~under a path"}),
				after(set("xr", "spec.extraArgs", []any{"--verbose"})).expect(facts{"Ready": "true", "pod containers[0].args": "~--verbose"}),
				after(remove("Deployment/coder")).expect(facts{"Ready": "true"}),
				after(set("xr", "spec.accessURL", "https://a.example.com/other")).expect(facts{"Fatal": "~spec.accessURL: Coder can't be served under a path"}),
			},
		},
		"PathFromASecret": {
			reason: "A path should be refused wherever it comes from.",
			spec:   "envFrom: [{secretRef: {name: env}}]",
			steps: []step{after(put(secret("env", "CODER_ACCESS_URL", "https://a.example.com")), settle, put(secret("env", "CODER_ACCESS_URL", "https://a.example.com/coder"))).
				expect(facts{"Fatal": "~under a path", "rollouts": "1"})},
		},
		"LoadBalancer": {
			reason: "Coder should run while the address is late, and roll only when its URL changes.",
			spec:   "service: {type: LoadBalancer}",
			steps: []step{
				after(fault("Service", stalled)).expect(facts{"Ready": "false", "WorkloadReady": "True/Available", "Exposed": "False/WaitingForAddress", "env CODER_ACCESS_URL": inCluster}),
				after(address("{ip: '2001:db8::1'}")).expect(facts{"Ready": "true", "env CODER_ACCESS_URL": "http://[2001:db8::1]", "rollouts": "2"}),
				after(address("")).expect(facts{"Ready": "false", "rollouts": "2"}),
				after(address("{ip: 192.0.2.1}, {ip: '2001:db8::1'}")).expect(facts{"Ready": "true", "rollouts": "2"}),
				after(address("{ip: 192.0.2.1, hostname: lb.example.com}")).expect(facts{"env CODER_ACCESS_URL": "http://lb.example.com"}),
			},
		},
		"LoadBalancerWithURL": {
			reason: "An address that changes no URL should roll nothing.",
			spec:   "{accessURL: 'https://a.example.com', service: {type: LoadBalancer}}",
			steps:  []step{after(fault("Service", stalled), settle, address("{ip: 192.0.2.1}")).expect(facts{"Ready": "true", "rollouts": "1"})},
		},
		"IPv6": {
			reason: "On an IPv6 cluster the pods should bracket their address, also while their Service shows no family.",
			spec:   pinnedExternal,
			steps: []step{after(
				ownDatabase, put("{apiVersion: v1, kind: Service, metadata: {name: kubernetes, namespace: default}, spec: {ipFamilies: [IPv6]}}"),
			).expect(facts{"env CODER_DERP_SERVER_RELAY_URL": "http://[$(KUBE_POD_IP)]:8080", "rollouts": "1"})},
		},
	})
}

func TestCertificates(t *testing.T) {
	cert, key := keyPair("a.example.com", "*.example.com", "renewed")
	other, otherKey := keyPair("other")
	tell(t, controlPlane, map[string]story{
		"Own": {
			reason: "A faulty certificate should be named and not rolled out, and a renewed one should roll once.",
			spec:   "{accessURL: 'https://a.example.com', wildcardAccessURL: '*-apps.example.com', tls: {secretNames: [tls]}}",
			steps: []step{
				after().expect(facts{"CertificateReady": "False/SourceMissing", "rollouts": "0"}),
				after(put(tlsSecret("tls", "a.example.com", "*.example.com"))).expect(facts{
					"Ready": "true", "status.certificateExpiry": "2131-02-03T00:00:00Z", "Service/coder spec.ports[1].port": "443", "status.url": inCluster,
					"env CODER_TLS_CERT_FILE": "/etc/ssl/certs/coder/tls/tls.crt",
				}),
				after(put(tlsSecretOf("tls", cert, otherKey))).expect(facts{"CertificateReady says": "~doesn't match", "rollouts": "1"}),
				after(put(tlsSecretOf("tls", canary, key))).expect(facts{"CertificateReady": "False/CertificateInvalid", "rollouts": "1"}),
				after(put(tlsSecret("tls", "a.example.com"))).expect(facts{"CertificateReady": "False/HostNotCovered", "CertificateReady says": "~*.example.com", "rollouts": "1"}),
				after(remove("Secret/tls")).expect(facts{"Ready": "false", "rollouts": "1"}),
				after(put(tlsSecretOf("tls", strings.ReplaceAll("Bag Attributes\n"+cert+other, "\n", "\r\n"), key))).expect(facts{"Ready": "true", "rollouts": "2"}),
			},
		},
		"IssuedForIngress": {
			reason: "Only Ready should wait for the certificate of an Ingress.",
			spec:   "expose: {ingress: {host: a.example.com, wildcardHost: '*.a.example.com', tls: {issuerRef: {name: ca}}}}",
			steps: []step{
				after(fault("Certificate/coder-ingress", stalled)).expect(facts{
					"Ready": "false", "CertificateReady": "False/Issuing", "WorkloadReady": "True/Available",
					"Certificate/coder-ingress spec.dnsNames": `["a.example.com","*.a.example.com"]`, "Ingress/coder spec.tls[0].secretName": "coder-ingress-tls",
				}),
				after(heal("Certificate/coder-ingress")).expect(facts{"Ready": "true", "status.certificateExpiry": "9999-12-31T23:59:59Z", "rollouts": "1"}),
			},
		},
		"IssuedForLoadBalancer": {
			reason: "A certificate for a load balancer that waits for an owner should not keep the first pod from starting.",
			spec:   "{bootstrap: {}, service: {type: LoadBalancer}, tls: {issuerRef: {name: ca}}}",
			steps: []step{
				after(fault("Service", stalled)).expect(facts{"Initialized": "True/Available", "CertificateReady": "False/WaitingForAddress"}),
				after(address("{ip: 192.0.2.1}")).expect(facts{"Ready": "true", "Certificate/coder spec.ipAddresses": `["192.0.2.1"]`, "env CODER_ACCESS_URL": "https://192.0.2.1", "rollouts": "2"}),
			},
		},
		"SecretTaken": {
			reason: "cert-manager should not be pointed at someone else's Secret.",
			spec:   "tls: {issuerRef: {name: ca}}",
			steps: []step{after(put(tlsSecret("coder-tls", "x"))).expect(facts{
				"CertificateReady": "False/NameTaken", "Certificate/coder": absent,
			})},
		},
	})
}
