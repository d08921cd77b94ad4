package diff

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/test/fixture"
	"github.com/coderplane/coderplane/test/table"
)

// ownDatabase lets a control plane come to rest in an API server that has no controllers.
const ownDatabase = `image: "ghcr.io/coder/coder:v2.34.18", extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db/coder"}], `

// in returns a control plane in a namespace.
func in(namespace, spec string) string {
	return strings.ReplaceAll(controlPlane(spec), "namespace: team", "namespace: "+namespace)
}

// create stores objects, with their status.
func create(t *testing.T, kube client.Client, manifests ...string) {
	t.Helper()
	objects, err := manifest.Parse([]byte("---\n" + strings.ReplaceAll(strings.Join(manifests, "\n---\n"), "\t", " ")))
	must(t, err)
	for _, obj := range objects {
		status := obj.Object["status"]
		must(t, kube.Create(t.Context(), obj))
		if status != nil {
			obj.Object["status"] = status
			must(t, kube.Status().Update(t.Context(), obj))
		}
	}
}

func namespaceWith(name, labels string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, labels: {%s}}}", name, labels)
}

// expect fails unless a comparison exits with a code and says some things. A phrase that starts with ! must not be
// said. It tries again for a while, since admission learns of a new policy through a cache.
func expect(t *testing.T, env cli.Env, manifests string, code cli.ExitCode, phrases ...string) {
	t.Helper()
	for deadline := time.Now().Add(fixture.Patience / 12); ; time.Sleep(time.Second) {
		out, got := run(t, env, manifests)
		met := got == code
		for _, phrase := range phrases {
			text, unwanted := strings.CutPrefix(phrase, "!")
			met = met && strings.Contains(out, text) != unwanted
		}
		if met {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("want exit code %d and %q, got %d and:\n%s", code, phrases, got, out)
		}
	}
}

func testDryRun(t *testing.T, env cli.Env, kube client.Client, server *envtest.Environment) {
	const (
		noComplaint = "!The cluster"
		noWarning   = "!warning:"
		// Only the API server has the rules for this source of a volume.
		invalid = "volumes: [{name: a, nfs: {server: a, path: relative}}]"
	)

	t.Run("Accepted", func(t *testing.T) {
		create(t, kube, namespaceWith("empty", "pod-security.kubernetes.io/enforce: restricted"))
		const all = `metrics: {enabled: true, serviceMonitor: {}}, bootstrap: {adminUsers: [{username: a, email: a@example.com}]},
			expose: {ingress: {host: a.example.com}}, database: {backup: {objectStore: {destinationPath: "s3://a"}}}`
		expect(t, env, in("empty", strings.ReplaceAll(all, "\n\t", "")), exitChanged, noComplaint, noWarning)

		for _, kind := range []*manifest.Object{manifest.New("v1", "Pod", "", ""), manifest.New("apps/v1", "Deployment", "", ""), manifest.New("coder.com/v1alpha1", "CoderControlPlane", "", "")} {
			stored, err := cli.List(t.Context(), kube, kind.GroupVersionKind(), client.InNamespace("empty"))
			must(t, err)
			table.Check(t, "A dry run should store no "+kind.GetKind(), 0, len(stored))
		}
	})

	t.Run("Edits", func(t *testing.T) {
		const balancer = "publishWithoutOwner: true, service: {type: LoadBalancer, loadBalancerClass: example.com/a}"
		settle(t, kube, "edits", in("edits", ownDatabase+"volumes: [{name: a, emptyDir: {}}], "+balancer))
		// Each of these would be invalid beside the fields that it removes.
		for _, spec := range []string{
			"service: {port: 8080}",
			"volumes: [{name: a, hostPath: {path: /a}}], " + balancer,
			"rollout: {strategy: Recreate}, podLabels: {a: b}",
		} {
			expect(t, env, in("edits", ownDatabase+spec), exitChanged, noComplaint, noWarning)
		}
		expect(t, env, in("edits", ownDatabase+invalid), exitRefused, `The cluster refuses Deployment "coder"`, "absolute path", "!a pod of")
		expect(t, env, in("edits", ownDatabase+strings.Replace(balancer, "/a", "/b", 1)), exitRefused, `refuses Service "coder"`, "may not change once set")

		var out strings.Builder
		reads := &Cmd{First: cli.Stdin, Output: cli.Text, SkipAdmission: true}
		err := reads.Run(t.Context(), &cli.Env{Kubeconfig: env.Kubeconfig, In: strings.NewReader(in("edits", ownDatabase+invalid)), Out: &out, Err: &out})
		table.Check(t, "With --skip-admission nobody is asked.", true, errors.Is(err, exitChanged))
	})

	t.Run("NewNamespace", func(t *testing.T) {
		expect(t, env, in("absent", ""), exitChanged, noComplaint, `namespace "absent" doesn't exist yet`)
		expect(t, env, in("absent", invalid), exitRefused, `The cluster refuses Deployment "coder"`)
	})

	t.Run("PodSecurity", func(t *testing.T) {
		create(t, kube, namespaceWith("enforced", "pod-security.kubernetes.io/enforce: restricted"), namespaceWith("warned", "pod-security.kubernetes.io/warn: restricted"))
		const root = "securityContext: {runAsUser: 0}"
		expect(t, env, in("enforced", root), exitRefused, `refuses a pod of Deployment "coder"`, "violates PodSecurity")
		expect(t, env, in("warned", root), exitChanged, "The cluster warns: would violate PodSecurity")
	})

	t.Run("Quota", func(t *testing.T) {
		const quota = `{apiVersion: v1, kind: ResourceQuota, metadata: {name: a, namespace: %s}, spec: {hard: {requests.memory: 1Gi}},
			status: {hard: {requests.memory: 1Gi}, used: {requests.memory: %s}}}`
		const requests = "resources: {requests: {memory: 512Mi}}"
		create(t, kube, namespaceWith("quota", ""), fmt.Sprintf(quota, "quota", "'0'"))
		expect(t, env, in("quota", requests), exitRefused, `refuses a pod of Cluster "coder-db"`, "must specify requests.memory", "!of Deployment")
		expect(t, env, in("quota", requests+", database: {"+requests+"}"), exitChanged, noComplaint)

		settle(t, kube, "full", in("full", ownDatabase+requests))
		create(t, kube, fmt.Sprintf(quota, "full", "1Gi"))
		expect(t, env, in("full", ownDatabase+requests+", podLabels: {a: b}"), exitChanged, "has no room for a pod")
	})

	t.Run("Policy", func(t *testing.T) {
		create(t, kube, namespaceWith("policed", "policed: a"),
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: a}, spec: {
				matchConstraints: {resourceRules: [{apiGroups: [apps, coder.com], apiVersions: ["*"], operations: [CREATE], resources: ["*"]}]},
				validations: [{expression: "has(object.metadata.labels) && 'team' in object.metadata.labels", message: name your team, reason: Forbidden}]}}`,
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {name: a}, spec: {
				policyName: a, validationActions: [Deny], matchResources: {namespaceSelector: {matchLabels: {policed: a}}}}}`)
		expect(t, env, in("policed", ""), exitRefused, `refuses Deployment "coder"`, `refuses CoderControlPlane "coder"`, "name your team")
	})

	t.Run("Webhook", func(t *testing.T) {
		webhook := httptest.NewTLSServer(http.HandlerFunc(denyAndQuote))
		defer webhook.Close()
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: webhook.Certificate().Raw})
		create(t, kube, namespaceWith("hooked", "hooked: a"), fmt.Sprintf(
			`{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: a}, webhooks: [{
				name: a.example.com, clientConfig: {url: %q, caBundle: %s}, sideEffects: None, admissionReviewVersions: [v1],
				namespaceSelector: {matchLabels: {hooked: a}},
				rules: [{apiGroups: ["", postgresql.cnpg.io], apiVersions: [v1], operations: [CREATE], resources: [secrets, clusters]}]}]}`,
			webhook.URL, base64.StdEncoding.EncodeToString(authority)))

		provisioner := strings.ReplaceAll(resource("CoderProvisioner", "controlPlaneRef: {name: coder}"), "team", "hooked")
		expect(t, env, in("hooked", "bootstrap: {}")+provisioner, exitRefused, `refuses Cluster "coder-db"`, `refuses Secret`, "it holds 0 bytes")
		webhook.Close()
		expect(t, env, in("hooked", ""), exitChanged, noComplaint, `gave no verdict on Cluster "coder-db"`)
	})

	t.Run("Rights", func(t *testing.T) {
		user, err := server.AddUser(envtest.User{Name: "tenant"}, nil)
		must(t, err)
		kubeconfig, err := user.KubeConfig()
		must(t, err)
		tenant := cli.Env{Kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
		must(t, os.WriteFile(tenant.Kubeconfig, kubeconfig, 0o600))
		grant := func(name, rule string) {
			const rbac = "apiVersion: rbac.authorization.k8s.io/v1"
			create(t, kube, fmt.Sprintf("{%s, kind: ClusterRole, metadata: {name: %s}, rules: [%s]}", rbac, name, rule),
				fmt.Sprintf("{%s, kind: ClusterRoleBinding, metadata: {name: %s}, roleRef: {kind: ClusterRole, name: %[2]s}, subjects: [{kind: User, name: tenant}]}", rbac, name))
		}
		create(t, kube, namespaceWith("tenant", ""))

		grant("reads", `{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}`)
		time.Sleep(time.Second) // An error of a read ends the test, and RBAC has a cache too.
		expect(t, tenant, in("tenant", invalid), exitChanged, noComplaint, "may yet refuse them: CoderControlPlane, ")
		grant("patches", `{apiGroups: ["*"], resources: ["*"], verbs: [patch]}`)
		expect(t, tenant, in("tenant", ""), exitChanged, noComplaint, "Cluster, Pod, Deployment")
		// Now only the rights that Coder's Role grants are missing.
		grant("creates", `{apiGroups: ["*"], resources: ["*"], verbs: [create]}`)
		expect(t, tenant, in("tenant", ""), exitChanged, noComplaint, "may yet refuse them: Role, RoleBinding.")
	})
}

// denyAndQuote is a webhook that refuses everything, and says how much data it was shown.
func denyAndQuote(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	var secret struct{ Data map[string][]byte }
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		return
	}
	_ = json.Unmarshal(review.Request.Object.Raw, &secret)
	message := "no"
	for _, value := range secret.Data {
		message = fmt.Sprintf("it holds %d bytes", len(value))
	}
	review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Result: &metav1.Status{Message: message}}
	_ = json.NewEncoder(w).Encode(review)
}
