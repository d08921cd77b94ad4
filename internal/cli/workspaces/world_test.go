package workspaces

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/inventory"
)

const (
	operatorToken = "operator-token"
	// agentToken is in every state and every pod, and must be in no output.
	agentToken = "5ec2e75e-c2e7-4ec2-a75e-c2e75ec2e75e"
	proxyPath  = "/api/v1/namespaces/coder/services/coder:80/proxy"
)

var (
	longAgo  = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	lastWeek = time.Now().Add(-7 * 24 * time.Hour)

	// served has the kinds of the fake API server, by the path of their group.
	served = map[string][]string{
		"/api/v1":                              {"Pod", "PersistentVolumeClaim", "Event", "Secret"},
		"/apis/apps/v1":                        {"Deployment", "StatefulSet"},
		"/apis/coder.com/v1alpha1":             {"CoderControlPlane", "CoderWorkspaceAccess", "CoderProvisioner"},
		"/apis/coder.m.crossplane.io/v1alpha1": {"Template"},
	}
)

// A world is a fake API server, and behind its proxy a fake Coder. The control plane is in the namespace coder, and
// has been let into the namespace work.
type world struct {
	testing.TB
	mu         sync.Mutex
	kubeconfig string

	objects    map[inventory.Ref]*manifest.Object
	workspaces []*workspace
	builds     map[string]*workspace
	roles      string // Those of the operator, as JSON.
	isTenant   bool   // Forbids lists across namespaces.
	afterList  func() // Runs once, after Coder's next list.

	statesRead int
	changes    []string
}

type workspace struct {
	inventory.Workspace
	// Padding stands for all the fields of a real workspace that the command doesn't read.
	Padding json.RawMessage `json:"padding,omitempty"`

	objectName string
	log        string
}

func newWorld(t testing.TB) *world {
	w := &world{TB: t, objects: map[inventory.Ref]*manifest.Object{}, builds: map[string]*workspace{}, roles: `[{"name":"owner"}]`}
	server := httptest.NewServer(w.routes())
	t.Cleanup(server.Close)
	w.kubeconfig = filepath.Join(t.TempDir(), "config")
	config := fmt.Sprintf(`
clusters: [{name: a, cluster: {server: %q}}]
contexts: [{name: a, context: {cluster: a}}]
current-context: a`, server.URL)
	w.must(os.WriteFile(w.kubeconfig, []byte(config), 0o600))

	w.controlPlane("coder", "operatorTokenSecretRef: {name: operator}")
	w.apply(`{apiVersion: v1, kind: Secret, metadata: {namespace: coder, name: operator}, data: {token: b3BlcmF0b3ItdG9rZW4K}}`)
	w.access("work", "coder")
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) apply(format string, args ...any) *manifest.Object {
	w.Helper()
	objects, err := manifest.Parse(fmt.Appendf([]byte("---\n"), format, args...))
	w.must(err)
	o := objects[0]
	o.SetUID(types.UID("uid-" + o.GetKind() + "-" + o.GetName()))
	o.SetCreationTimestamp(metav1.NewTime(longAgo))
	w.objects[inventory.Ref{Kind: o.GetKind(), Namespace: o.GetNamespace(), Name: o.GetName()}] = o
	return o
}

func (w *world) controlPlane(name, status string) {
	w.apply(`{apiVersion: coder.com/v1alpha1, kind: CoderControlPlane, metadata: {namespace: coder, name: %s},
  status: {url: "http://coder.coder.svc.cluster.local", %s}}`, name, status)
}

func (w *world) access(namespace, coderNamespace string) {
	w.apply(`{apiVersion: coder.com/v1alpha1, kind: CoderWorkspaceAccess, metadata: {namespace: %s, name: %s},
  spec: {controlPlaneRef: {namespace: %[2]s, name: coder}}}`, namespace, coderNamespace)
}

func (w *world) object(kind string, ws *workspace) *manifest.Object {
	return w.objects[inventory.Ref{Kind: kind, Namespace: "work", Name: ws.objectName}]
}

func (w *world) remove(kind string, ws *workspace) {
	delete(w.objects, inventory.Ref{Kind: kind, Namespace: "work", Name: ws.objectName})
}

// A style is how a template names and labels its objects.
type style string

const (
	labelled style = "Labelled"
	idInName style = "IDInName"
	// anonymous objects say nothing of their workspace.
	anonymous style = "Anonymous"
)

var styles = []style{labelled, idInName, anonymous}

// running makes a workspace of alice's, with its volume, its Deployment and a pod that runs.
func (w *world) running(name string, s style) *workspace {
	ws := &workspace{objectName: name}
	ws.ID = fmt.Sprintf("00000000-0000-4000-8000-%012d", len(w.builds))
	ws.Name, ws.Owner, ws.Template = name, "alice", "pod"
	ws.Build = inventory.Build{ID: "build-" + name, Version: "v1", CreatedAt: lastWeek}
	ws.Build.Job.CompletedAt = lastWeek
	ws.record("start", "running", "connected")
	w.workspaces = append(w.workspaces, ws)
	w.builds[ws.Build.ID] = ws

	var labels string
	switch s {
	case labelled:
		labels = fmt.Sprintf("com.coder.workspace.id: %s, com.coder.workspace.name: %s, com.coder.user.username: alice", ws.ID, name)
	case idInName:
		ws.objectName = "workspace-" + ws.ID
	}
	metadata := fmt.Sprintf("{namespace: work, name: %s, labels: {%s}, managedFields: [{manager: HashiCorp}]}", ws.objectName, labels)
	w.apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: %s, status: {phase: Bound}}`, metadata)
	w.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: %s, spec: {template: {spec: %s}}}`, metadata, ws.podSpec())
	w.pod(ws, "{phase: Running}")
	return ws
}

func (w *world) stopped(name string, s style) *workspace {
	ws := w.running(name, s)
	ws.record("stop", "stopped", "")
	w.remove("Deployment", ws)
	w.removePod(ws)
	return ws
}

// forget makes a workspace one that was made after the backup.
func (w *world) forget(ws *workspace) {
	w.workspaces = slices.DeleteFunc(w.workspaces, func(other *workspace) bool { return other == ws })
}

func (ws *workspace) podSpec() string {
	return fmt.Sprintf(`{volumes: [{name: home, persistentVolumeClaim: {claimName: %s}}],
  containers: [{name: dev, env: [{name: CODER_AGENT_TOKEN, value: %s}, {name: API_KEY, value: hunter22}]}]}`, ws.objectName, agentToken)
}

func (w *world) pod(ws *workspace, status string) {
	w.apply(`{apiVersion: v1, kind: Pod, spec: %s, status: %s, metadata: {namespace: work, name: %s-h-1, labels: {pod-template-hash: h},
  ownerReferences: [{kind: ReplicaSet, name: %[3]s-h, controller: true}]}}`, ws.podSpec(), status, ws.objectName)
}

func (w *world) removePod(ws *workspace) {
	delete(w.objects, inventory.Ref{Kind: "Pod", Namespace: "work", Name: ws.objectName + "-h-1"})
}

// record sets what Coder has of the last build.
func (ws *workspace) record(transition, status, agent string) {
	ws.Build.Transition, ws.Build.Status, ws.Build.Resources = transition, status, nil
	if ws.Build.Succeeded() {
		ws.Build.Resources = []inventory.Resource{{Type: "kubernetes_persistent_volume_claim_v1"}}
	}
	if status == "running" {
		deployment := inventory.Resource{Type: "kubernetes_deployment_v1", Agents: []inventory.Agent{{Name: "dev", Status: agent}}}
		ws.Build.Resources = append(ws.Build.Resources, deployment)
	}
}

func (ws *workspace) state() string {
	resource := func(resourceType, kind string) string {
		return fmt.Sprintf(`,{"mode":"managed","type":%q,"instances":[{"attributes":{"metadata":[{"namespace":"work","name":%q,"uid":"uid-%s-%[2]s"}]}}]}`,
			resourceType, ws.objectName, kind)
	}
	resources := resource("kubernetes_persistent_volume_claim_v1", "PersistentVolumeClaim")
	if ws.Build.Status == "running" {
		resources += resource("kubernetes_deployment_v1", "Deployment")
	}
	return fmt.Sprintf(`{"resources":[{"mode":"managed","type":"coder_agent","instances":[{"attributes":{"token":%q}}]}%s]}`, agentToken, resources)
}

type subcommand interface {
	Run(context.Context, *cli.Env) error
}

// run returns a subcommand's results, followed by its progress.
func (w *world) run(cmd subcommand, in io.Reader) (string, error) {
	w.Helper()
	var out, errOut strings.Builder
	err := cmd.Run(w.Context(), &cli.Env{Kubeconfig: w.kubeconfig, Namespace: "coder", In: in, Out: &out, Err: &errOut})
	text := out.String() + errOut.String()
	for _, secret := range []string{agentToken, operatorToken, "hunter22"} {
		if strings.Contains(fmt.Sprint(text, err), secret) {
			w.Errorf("the secret %s is in the output:\n%s%v", secret, text, err)
		}
	}
	return text, err
}

func (w *world) routes() http.Handler {
	mux := http.NewServeMux()
	handle := func(pattern string, h func(*http.Request) (status int, body any)) {
		mux.HandleFunc(pattern, func(rw http.ResponseWriter, r *http.Request) {
			w.mu.Lock()
			status, body := h(r)
			w.mu.Unlock()
			if strings.HasPrefix(r.URL.Path, proxyPath) {
				rw.Header().Set(headerVersion, "v2.35.2")
				if r.Header.Get(headerToken) != operatorToken {
					status, body = http.StatusUnauthorized, nil
				}
			}
			rw.Header().Set("Content-Type", "application/json")
			rw.WriteHeader(status)
			_ = json.NewEncoder(rw).Encode(body)
		})
	}
	w.coderRoutes(handle)
	w.kubernetesRoutes(handle)
	return mux
}

type router func(pattern string, h func(*http.Request) (status int, body any))

func (w *world) coderRoutes(handle router) {
	get := func(path string, h func(*http.Request) any) {
		handle("GET "+proxyPath+"/api/v2"+path, func(r *http.Request) (int, any) { return http.StatusOK, h(r) })
	}
	byID := func(r *http.Request) *workspace {
		return w.workspaces[slices.IndexFunc(w.workspaces, func(ws *workspace) bool { return ws.ID == r.PathValue("id") })]
	}
	get("/users/me", func(*http.Request) any { return json.RawMessage(`{"username":"bob","roles":` + w.roles + `}`) })
	get("/workspaces", func(r *http.Request) any {
		offset, _ := strconv.Atoi(r.FormValue("offset"))
		limit, _ := strconv.Atoi(r.FormValue("limit"))
		page, _ := json.Marshal(map[string]any{"count": len(w.workspaces), "workspaces": w.workspaces[offset:min(offset+limit, len(w.workspaces))]})
		if do := w.afterList; do != nil {
			w.afterList = nil
			do()
		}
		return json.RawMessage(page)
	})
	get("/workspaces/{id}", func(r *http.Request) any { return byID(r) })
	get("/workspacebuilds/{id}", func(r *http.Request) any { return w.builds[r.PathValue("id")].Build })
	get("/workspacebuilds/{id}/state", func(r *http.Request) any {
		w.statesRead++
		return json.RawMessage(w.builds[r.PathValue("id")].state())
	})
	get("/workspacebuilds/{id}/logs", func(r *http.Request) any {
		return []map[string]string{{"log_level": "info", "output": "Planning"}, {"log_level": "error", "output": w.builds[r.PathValue("id")].log}}
	})
	handle("POST "+proxyPath+"/api/v2/workspaces/{id}/builds", func(r *http.Request) (int, any) {
		var request struct{ Transition string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		w.changes = append(w.changes, request.Transition+" "+byID(r).Name)
		return http.StatusCreated, byID(r).Build
	})
}

func failure(code int32, reason metav1.StatusReason) (int, any) {
	return int(code), metav1.Status{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: "Status"}, Status: "Failure", Code: code, Reason: reason}
}

func (w *world) kubernetesRoutes(handle router) {
	var groups metav1.APIGroupList
	for prefix, kinds := range served {
		groupVersion := strings.SplitN(prefix, "/", 3)[2]
		if group, version, found := strings.Cut(groupVersion, "/"); found {
			versions := []metav1.GroupVersionForDiscovery{{GroupVersion: groupVersion, Version: version}}
			groups.Groups = append(groups.Groups, metav1.APIGroup{Name: group, Versions: versions})
		}
		resources := metav1.APIResourceList{GroupVersion: groupVersion}
		for _, kind := range kinds {
			plural := strings.Replace(strings.ToLower(kind)+"s", "sss", "sses", 1)
			resources.APIResources = append(resources.APIResources, metav1.APIResource{Name: plural, Kind: kind, Namespaced: true})
			list := func(r *http.Request) (int, any) { return w.list(r, groupVersion, kind) }
			handle("GET "+prefix+"/"+plural, list)
			handle("GET "+prefix+"/namespaces/{namespace}/"+plural, list)
			handle(prefix+"/namespaces/{namespace}/"+plural+"/{name}", func(r *http.Request) (int, any) { return w.getOrDelete(r, kind) })
		}
		handle("GET "+prefix, func(*http.Request) (int, any) { return http.StatusOK, resources })
	}
	handle("GET /api", func(*http.Request) (int, any) { return http.StatusOK, metav1.APIVersions{Versions: []string{"v1"}} })
	handle("GET /apis", func(*http.Request) (int, any) { return http.StatusOK, groups })
}

// view returns an object, or only its metadata if the request asks for that.
func view(r *http.Request, o *manifest.Object) map[string]any {
	if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata") {
		return map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "PartialObjectMetadata", "metadata": o.Object["metadata"]}
	}
	return o.Object
}

func (w *world) list(r *http.Request, groupVersion, kind string) (int, any) {
	namespace := r.PathValue("namespace")
	if namespace == "" && w.isTenant {
		return failure(http.StatusForbidden, metav1.StatusReasonForbidden)
	}
	refs := slices.DeleteFunc(slices.Collect(maps.Keys(w.objects)), func(ref inventory.Ref) bool {
		return ref.Kind != kind || (namespace != "" && ref.Namespace != namespace) || ref.Name <= r.FormValue("continue")
	})
	slices.SortFunc(refs, func(a, b inventory.Ref) int { return strings.Compare(a.Name, b.Name) })
	var metadata metav1.ListMeta
	if limit, _ := strconv.Atoi(r.FormValue("limit")); limit > 0 && limit < len(refs) {
		refs = refs[:limit]
		metadata.Continue = refs[limit-1].Name
	}
	items := []any{}
	for _, ref := range refs {
		items = append(items, view(r, w.objects[ref]))
	}
	if strings.Contains(r.Header.Get("Accept"), "as=PartialObjectMetadata") {
		groupVersion, kind = "meta.k8s.io/v1", "PartialObjectMetadata"
	}
	return http.StatusOK, map[string]any{"apiVersion": groupVersion, "kind": kind + "List", "metadata": metadata, "items": items}
}

func (w *world) getOrDelete(r *http.Request, kind string) (int, any) {
	ref := inventory.Ref{Kind: kind, Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}
	o := w.objects[ref]
	if o == nil {
		return failure(http.StatusNotFound, metav1.StatusReasonNotFound)
	}
	if r.Method == http.MethodDelete {
		var options metav1.DeleteOptions
		_ = json.NewDecoder(r.Body).Decode(&options)
		if options.Preconditions == nil || *options.Preconditions.UID != o.GetUID() {
			return failure(http.StatusConflict, metav1.StatusReasonConflict)
		}
		delete(w.objects, ref)
		w.changes = append(w.changes, "delete "+kind+" "+ref.Name)
	}
	return http.StatusOK, view(r, o)
}
