//go:build e2e

package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

const publicHost = "coder.example.com"

// production ends HTTPS itself. No controller has its load balancer's class, so the test plays that part.
const production = `
apiVersion: coder.com/v1alpha1
kind: CoderControlPlane
metadata: {name: coder}
spec:
  service: {type: LoadBalancer, loadBalancerClass: example.com/e2e}
  tls: {secretNames: [coder-tls]}
  metrics: {enabled: true}
  rbac: {workspacePerms: false}
  bootstrap:
    adminUsers: [{username: admin, email: admin@example.com}]`

func TestProduction(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	issuer := newAuthority()
	first := issuer.issue(publicHost)
	ns.storeCertificate(first)

	// While its name is taken there is no operator access, and so no owner.
	obstacle := ns.apply(`
apiVersion: coder.m.crossplane.io/v1alpha1
kind: OperatorAccess
metadata: {name: coder, annotations: {crossplane.io/paused: "true"}}
spec: {forProvider: {secretName: unused}}`)
	xr := ns.apply(production)
	service := ns.object(kindService, "coder")

	step(t, "Nothing is exposed before an owner exists", func() {
		xr.waitCondition("ObjectsOwned=False/NameTaken")
		owned, err := ns.coder("coder").HasFirstUser(ctx)
		must(t, err)
		must(t, same("there is an owner", false, owned))
		xr.waitCondition("Exposed=False/WaitingForOwner")
		must(t, same("the Service's type", "ClusterIP", service.field("spec.type")))

		obstacle.delete()
		service.waitField("spec.type", "LoadBalancer")
		owned, err = ns.coder("coder").HasFirstUser(ctx)
		must(t, err)
		must(t, same("there is an owner", true, owned))
	})

	step(t, "Until the load balancer has an address, Coder runs and only Ready waits", func() {
		xr.waitCondition("Initialized=True")
		xr.waitCondition("WorkloadReady=True")
		xr.waitCondition("Exposed=False/WaitingForAddress")
		xr.waitCondition("Ready=False")
		checkAccessURL(xr, xr.field("status.url"))
		checkRollouts(ns, 1)
	})

	step(t, "Its hostname becomes the public address, with one rollout", func() {
		service.patchStatus(`status: {loadBalancer: {ingress: [{hostname: %s}]}}`, publicHost)
		xr.waitReady()
		checkAccessURL(xr, "https://"+publicHost)
		checkRollouts(ns, 2)
	})

	step(t, "It serves HTTPS with the user's certificate", func() {
		checkServes(xr, issuer, first)
		// A further address changes no URL. The steps below count on it to roll nothing.
		service.patchStatus(`status: {loadBalancer: {ingress: [{ip: 192.0.2.1}, {hostname: %s}]}}`, publicHost)
	})

	step(t, "A broken certificate is named, and the server stays up", func() {
		pod, secret := ns.pod("coder").UID, ns.object(kindSecret, "coder-tls")
		check := func(reason, words string) {
			t.Helper()
			xr.waitCondition("CertificateReady=False/"+reason, "coder-tls", words)
			xr.waitCondition("Ready=False")
			must(t, same("Coder's pod", pod, ns.pod("coder").UID))
			must(t, same("the certificate in use", first.expiry, ns.overHTTPS(issuer).certificateExpiry()))
		}
		ns.storeCertificate(certificate{chain: first.chain, key: issuer.issue(publicHost).key})
		check("CertificateInvalid", "doesn't match")
		ns.storeCertificate(issuer.issue("other.example.com"))
		check("HostNotCovered", publicHost)
		secret.delete()
		check("SourceMissing", "create it")
		checkRollouts(ns, 2)
	})

	step(t, "A renewal rolls it once", func() {
		renewed := issuer.issue(publicHost)
		// As other tools export it: with text in front, and CRLF.
		renewed.chain = strings.ReplaceAll("subject=CN="+publicHost+"\n"+renewed.chain, "\n", "\r\n")
		ns.storeCertificate(renewed)
		xr.waitReady()
		checkServes(xr, issuer, renewed)
	})

	step(t, "Metrics answer on their own Service only", func() { checkMetrics(ns) })

	team := newNamespace(t)
	access := checkWorkspaceAccess(ns, team)
	checkPolicy(xr, access)

	step(t, "Nothing else has rolled it", func() { checkRollouts(ns, 3) })
}

func checkAccessURL(xr *object, want string) {
	t := xr.ns.t
	t.Helper()
	info, err := xr.ns.coder(xr.name).BuildInfo(ctx)
	must(t, err)
	must(t, same("Coder's access URL", want, info.DashboardURL))
	must(t, same("status.accessURL", want, xr.field("status.accessURL")))
}

// checkServes signs in over HTTPS, and checks that both the server and the status have this certificate.
func checkServes(xr *object, issuer *authority, want certificate) {
	t := xr.ns.t
	t.Helper()
	c := xr.ns.overHTTPS(issuer)
	must(t, same("the certificate in use", want.expiry, c.certificateExpiry()))
	must(t, same("status.certificateExpiry", want.expiry, xr.field("status.certificateExpiry")))
	c.signIn(firstAdmin(xr))
}

func checkMetrics(ns *namespace) {
	t := ns.t
	const sample = "coderd_api_requests_processed_total"
	metrics, err := clientset.CoreV1().Services(ns.name).ProxyGet("http", "coder-metrics", "metrics", "/metrics", nil).DoRaw(ctx)
	must(t, err)
	must(t, expect(strings.Contains(string(metrics), sample), "the metrics lack %s:\n%.500s", sample, metrics))
	must(t, same("the metrics Service's type", "ClusterIP", ns.object(kindService, "coder-metrics").field("spec.type")))

	public := &corev1.Service{}
	must(t, ns.object(kindService, "coder").read(public))
	var targets []string
	for _, p := range public.Spec.Ports {
		targets = append(targets, p.TargetPort.String())
	}
	must(t, same("the ports behind the public Service", []string{"http", "https"}, targets))

	res, err := ns.coder("coder").Request(ctx, http.MethodGet, "/metrics", nil)
	must(t, err)
	defer res.Body.Close()
	page, err := io.ReadAll(res.Body)
	must(t, err)
	must(t, expect(!strings.Contains(string(page), sample), "the public Service has the metrics"))
}
