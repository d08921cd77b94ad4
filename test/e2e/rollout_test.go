//go:build e2e

package e2e

import (
	"cmp"
	"errors"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// A mistake is an edit as the fields of a spec, and maybe as the chart's values. says is a part of what it should cause.
type mistake struct{ name, spec, values, says string }

const deadIssuer = "[--oidc-issuer-url=http://127.0.0.1:1, --oidc-client-id=a, --oidc-client-secret=b]"

var mistakes = []mistake{
	{"A typo in the image", "image: " + missingImage, "image: {tag: no-such-tag}", "no-such-tag"},
	{"A missing ConfigMap", "volumes: [{name: v, configMap: {name: typo}}], volumeMounts: [{name: v, mountPath: /v}]", "volumes: [{name: v, configMap: {name: typo}}], volumeMounts: [{name: v, mountPath: /v}]", `ConfigMap "typo"`},
	{"A value out of range", "extraArgs: [--postgres-conn-max-open=0]", "commandArgs: [server, --postgres-conn-max-open=0]", `invalid argument "0"`},
	{"A dead OIDC issuer", "extraArgs: " + deadIssuer, "commandArgs: [server, " + deadIssuer[1:], "connection refused"},
	{"Bad external auth", "extraEnv: [{name: CODER_EXTERNAL_AUTH_0_TYPE, value: gitlab}]", "envFrom: [{secretRef: {name: bad-external-auth}}]", "client_id"},
	{"A listener on loopback", "extraEnv: [{name: CODER_HTTP_ADDRESS, value: '127.0.0.1:8080'}]", "commandArgs: [server, '--http-address=127.0.0.1:8080']", "CODER_HTTP_ADDRESS"},
	{"An image that isn't Coder", "image: docker.io/codercom/enterprise-base:ubuntu", "", "/opt/coder"},
	{"A missing key", "extraEnv: [{name: A, valueFrom: {secretKeyRef: {name: settings, key: typo}}}]", "", `key "typo"`},
	{"A missing volume claim", "volumes: [{name: v, persistentVolumeClaim: {claimName: typo}}]", "", `"typo" not found`},
	{"A pod that Pod Security refuses", "securityContext: {runAsUser: 0}", "", "PodSecurity"},
	{"A pod that is invalid", "volumes: [{name: v, emptyDir: {medium: Memory, sizeLimit: -1}}]", "", "invalid"},
	{"A pod that no node matches", "nodeSelector: {disk: typo}", "", "didn't match"},
	{"A missing certificate", "extraArgs: [--tls-enable, --tls-cert-file=/typo, --tls-key-file=/typo]", "", "/typo"},
	{"A typo in an init container's image", "initContainers: [{name: init, image: " + missingImage + "}]", "", "no-such-tag"},
}

// ownCluster is a database that the control plane's spec can name under another user.
const ownCluster = `
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: coder-db}
spec:
  instances: 1
  storage: {size: 5Gi}
  bootstrap: {initdb: {database: coder, owner: coder}}`

const settings = `{apiVersion: v1, kind: Secret, metadata: {name: settings}, stringData: {CODER_API_RATE_LIMIT: %q}}`

// slowTemplate has builds of two minutes.
const slowTemplate = `{name: slow, files: {main.tf: "resource \"terraform_data\" \"a\" {\n provisioner \"local-exec\" { command = \"sleep 120\" }\n}"}}`

// prepareRollouts makes the database, and the Secrets that the edits use.
func (ns *namespace) prepareRollouts() {
	ns.t.Helper()
	ns.apply(ownCluster).waitReady()
	ns.apply(`{apiVersion: v1, kind: Secret, metadata: {name: bad-external-auth}, stringData: {CODER_EXTERNAL_AUTH_0_TYPE: gitlab}}`)
	ns.apply(settings, "512")
	ns.storeURL(goodURL)
}

// A urlEdit changes the database's URL, in the Secret that Coder reads it from.
type urlEdit struct{ name, old, edited, says string }

var (
	goodURL     = urlEdit{}
	urlMistakes = []urlEdit{
		{"A wrong database user", "//coder:", "//nobody:", `"nobody"`},
		{"A bare % in the URL's Secret", "@", "%zz@", "percent-encode the password"},
	}
)

func (ns *namespace) storeURL(edit urlEdit) {
	ns.t.Helper()
	uri := strings.Replace(ns.secret("coder-db-app", "uri"), edit.old, edit.edited, 1)
	ns.apply(`{apiVersion: v1, kind: Secret, metadata: {name: url}, stringData: {uri: %q}}`, uri)
}

// rollOut applies a control plane with the URL in the Secret "url", and more fields. If those are an image, the change to it
// is confirmed, since a database of the user's own has no backup that coderplane knows of.
func (ns *namespace) rollOut(fields string) *object {
	ns.t.Helper()
	image, namesImage := strings.CutPrefix(fields, "image: ")
	if !namesImage {
		image = workload.DefaultImage
		fields = "image: " + image + ", " + fields
	}
	return ns.apply(`{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane,
		metadata: {name: coder, annotations: {coder.com/confirm-upgrade: %q}}, spec: {
		database: {external: {urlSecretRef: {name: url}}}, envFrom: [{secretRef: {name: settings}}],
		bootstrap: {adminUsers: [{username: admin, email: admin@example.com}]}, templates: [%s], %s}}`, image, slowTemplate, fields)
}

// startSlowBuild returns once a provisioner has taken it.
func (c *coder) startSlowBuild(workspace string) uuid.UUID {
	c.ns.t.Helper()
	build := c.createWorkspace(workspace, "slow").LatestBuild.ID
	eventually(c.ns.t, "the build runs", func() error {
		b, err := c.WorkspaceBuild(ctx, build)
		return errors.Join(err, same("its job", codersdk.ProvisionerJobRunning, b.Job.Status))
	})
	return build
}

func TestRollout(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	ns.prepareRollouts()
	xr := ns.rollOut("")
	xr.waitReady()
	c, pod := operator(xr), ns.pod("coder").UID

	waitFails := func(words string) (message string) {
		t.Helper()
		failure := xr.waitCondition("WorkloadReady=False", words)
		xr.waitCondition("Ready=False")
		xr.waitField("status.phase", "Degraded")
		return failure.Message
	}
	costsNoRequest := func(name string, do func()) {
		t.Helper()
		step(t, name+" costs no request", func() { must(t, same("failed requests", 0, c.failedDuring(do))) })
	}

	for _, m := range mistakes {
		costsNoRequest(m.name, func() {
			ns.rollOut(m.spec)
			waitFails(m.says)
		})
	}
	ns.rollOut("")
	for _, m := range urlMistakes {
		costsNoRequest(m.name, func() {
			ns.storeURL(m)
			waitFails(m.says)
		})
	}
	costsNoRequest("A spoilt Secret, whose value doesn't show,", func() {
		ns.storeURL(goodURL)
		ns.apply(settings, "hunter2")
		message := waitFails("API Rate Limit")
		must(t, expect(!strings.Contains(message, "hunter2"), "it says: %s", message))
	})
	costsNoRequest("Undoing it all restarts nothing, and", func() {
		ns.apply(settings, "512")
		xr.waitReady()
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
		waitNoRehearsal(ns)
	})

	costsNoRequest("A good edit", func() {
		ns.rollOut("podLabels: {edit: a}").waitReady()
		ns.pod("coder")
	})

	costsNoRequest("A good edit during a build, which the old pod finishes with no word of too many replicas,", func() {
		build := c.startSlowBuild("first")
		ns.rollOut("podLabels: {edit: b}").waitReady()
		must(t, same("its job", codersdk.ProvisionerJobRunning, sure(c.WorkspaceBuild(ctx, build)).Job.Status))
		consistently(t, 90*time.Second, "Coder shows no banner", func() error {
			entitlements, err := c.Entitlements(ctx)
			banners := slices.Concat(entitlements.Errors, entitlements.Warnings)
			return errors.Join(err, expect(len(banners) == 0, "it shows %q", banners))
		})
		c.waitBuild(build, codersdk.WorkspaceStatusRunning)
		must(t, same("the new pod's label", "b", ns.pod("coder").Labels["edit"]))
	})
}

// TestNewPort holds that a new port costs no request to whoever follows status.url.
func TestNewPort(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	xr := ns.apply(bootstrapped)
	xr.waitReady()
	must(t, same("failed requests", 0, failedAtStatusURL(xr, func() {
		xr.patch(`spec: {service: {port: 81}}`)
		xr.waitReady()
		ns.object(kindService, "coder").waitField("spec.ports", "[map[name:http port:81 protocol:TCP targetPort:http]]")
		time.Sleep(3 * time.Second) // kube-proxy doesn't tell when it has caught up.
	})))
}

// failedAtStatusURL is failedDuring for a client that takes its port from the status each time.
func failedAtStatusURL(xr *object, do func()) int {
	ip := xr.ns.object(kindService, xr.name).field("spec.clusterIP")
	browser := &http.Client{Timeout: 10 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}
	var failed atomic.Int32
	during(func() {
		address := sure(url.Parse(sure(xr.lookup("status.url"))))
		res, err := browser.Get("http://" + net.JoinHostPort(ip, cmp.Or(address.Port(), "80")) + "/healthz")
		if err != nil {
			failed.Add(1)
			return
		}
		_ = res.Body.Close()
	}, do)
	return int(failed.Load())
}

const failingInit = "{name: init, image: " + workload.DefaultImage + ", command: [sh, -c, 'exit 3']}"
