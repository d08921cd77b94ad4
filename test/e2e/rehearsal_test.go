//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
)

const (
	coderRepository = "ghcr.io/coder/coder:"
	// These two are different programs, so an upgrade from one to the other really migrates.
	oldestVersion, newestVersion = "v2.30.0", "v2.35.2"

	schemaVersion = "SELECT version FROM schema_migrations WHERE NOT dirty"
	// A migration of Coder 2.31 demands that each workspace's access list is an object, even if it is deleted.
	spoilData = `WITH template AS (
		INSERT INTO templates (id, created_at, updated_at, organization_id, name, provisioner, active_version_id, created_by, deleted)
		SELECT gen_random_uuid(), now(), now(), organization_id, 'old', 'terraform', gen_random_uuid(), user_id, true
		FROM organization_members LIMIT 1 RETURNING *
	)
	INSERT INTO workspaces (id, created_at, updated_at, owner_id, organization_id, template_id, name, deleted, group_acl)
	SELECT id, now(), now(), created_by, organization_id, id, name, true, '[]' FROM template`
	mendData = "UPDATE workspaces SET group_acl = '{}'"
)

// TestRehearsal upgrades a composed database in two ways that would fail, and then in one that works.
func TestRehearsal(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	world := ns.serveWorld()
	xr := ns.apply(bootstrapped+`
  image: %s
  rollout: {approval: Manual}
  extraEnv:
    - {name: CODER_TELEMETRY_ENABLE, value: "true"}
    - {name: CODER_TELEMETRY_URL, value: %[2]s}
    - {name: CODER_NOTIFICATIONS_METHOD, value: webhook}
    - {name: CODER_NOTIFICATIONS_WEBHOOK_ENDPOINT, value: %[2]s/webhook}
    - {name: CODER_NOTIFICATIONS_FETCH_INTERVAL, value: 200ms}
    - {name: CODER_NOTIFICATIONS_RETRY_INTERVAL, value: 2s}
    - {name: CODER_NOTIFICATIONS_MAX_SEND_ATTEMPTS, value: "10000"}`, coderRepository+oldestVersion, world.url)
	xr.waitReady()
	c, old, oldSchema := operator(xr), ns.pod("coder"), sql(xr, schemaVersion)

	costsNothing := func(name string, do func()) {
		t.Helper()
		step(t, name, func() {
			must(t, same("failed requests", 0, c.failedDuring(do)))
			must(t, same("Coder's pod", old.UID, ns.pod("coder").UID))
			must(t, same("the schema", oldSchema, sql(xr, schemaVersion)))
		})
	}

	costsNothing("A new version with a dead issuer is stopped on the copy, and can be undone", func() {
		xr.patch(`spec: {image: %q, extraArgs: %s}`, coderRepository+newestVersion, deadIssuer)
		xr.waitCondition("Upgrading=True/PreflightFailed", "connection refused")
		xr.patch(`spec: {image: %q, extraArgs: null}`, coderRepository+oldestVersion)
		xr.waitReady()
		waitNoRehearsal(ns)
	})

	costsNothing("So is a migration that fails on the data", func() {
		sql(xr, spoilData)
		xr.patch(`spec: {image: %q}`, coderRepository+newestVersion)
		xr.waitCondition("Upgrading=True/PreflightFailed", `check constraint "group_acl_is_object"`)
		waitStatus(xr, "Rehearsal serves nobody", "group_acl_is_object")
	})

	costsNothing("Once the data is mended it passes, and waits for a person", func() {
		sql(xr, mendData)
		// The webhook fails, so this stays in the queue, and in the copy.
		must(t, c.PostTestNotification(ctx))
		sql(xr, `INSERT INTO external_auth_links (provider_id, user_id, created_at, updated_at, oauth_access_token, oauth_refresh_token, oauth_expiry)
			SELECT 'git', id, now(), now(), 'access', 'refresh', now() FROM users WHERE username = 'admin'`)

		failed := waitRehearsalRuns(ns, "rehearsal-check")
		xr.patch(`metadata: {annotations: {coder.com/retry-rollout: again}}`)
		ns.object(kindPod, failed.Name).waitGone()
		pod := waitRehearsalRuns(ns, "coder")
		// The check may have ended already, while PostgreSQL stays for as long as the pod.
		pod.Spec.Containers[0].Name = "rehearsal-postgres"
		tokens := ns.exec(pod, "psql", "--host=/rehearsal/shared", "--username=coder", "--dbname=postgres", "--tuples-only", "--no-align",
			"--command=SELECT count(*), max(oauth_access_token || oauth_refresh_token) FROM external_auth_links")
		must(t, same("the links in the copy, and their tokens", "1|\n", tokens))

		xr.waitCondition("Upgrading=True/AwaitingApproval", "the migration took")
		milliseconds := sure(strconv.Atoi(xr.field("status.lastRehearsal.migrationMilliseconds")))
		must(t, expect(milliseconds > 0, "the migration took no time"))
		waitNoRehearsal(ns)
	})

	step(t, "No copy has been heard from, though the real Coder has", func() {
		eventually(t, "the real Coder has sent both", func() error { return hasPhrases(world.heardFrom(old), []string{"/snapshot", "/webhook"}) })
		must(t, same("other callers", nil, world.callersBut(old)))
		must(t, same("the real token", "refresh", sql(xr, "SELECT oauth_refresh_token FROM external_auth_links")))
	})

	step(t, "The approval lets it migrate", func() {
		xr.patch(`metadata: {annotations: {coder.com/confirm-upgrade: %s}}`, newestVersion)
		xr.waitField("status.image", coderRepository+newestVersion)
		xr.waitReady()
		must(t, expect(sql(xr, schemaVersion) > oldSchema, "the schema is still at %s", oldSchema))
	})
}

// TestRehearsalExternal upgrades a database of which coderplane knows only the URL.
func TestRehearsalExternal(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	ns.prepareRollouts()
	xr := ns.rollOut("image: " + coderRepository + oldestVersion)
	xr.waitReady()
	pod := ns.pod("coder").UID

	step(t, "Where no copy can be made, the upgrade waits and says how to go on", func() {
		sql(xr, "CREATE TABLE public.someone_elses (a int)")
		ns.rollOut("image: " + coderRepository + newestVersion)
		xr.waitCondition("Upgrading=True/PreflightFailed", "permission denied for table someone_elses", "spec.rollout.rehearsal.copyData")
		must(t, same("Coder's pod", pod, ns.pod("coder").UID))
	})

	step(t, "It goes on by itself once the copy can be made", func() {
		sql(xr, "DROP TABLE public.someone_elses")
		xr.waitField("status.image", coderRepository+newestVersion)
		xr.waitReady()
		must(t, same("it copied the data", "true", xr.field("status.lastRehearsal.copiedData")))
		waitNoRehearsal(ns)
	})

	step(t, "Without a copy a new image is still tried", func() {
		const image = coderRepository + "v2.34.18"
		xr.patch(`{metadata: {annotations: {coder.com/allow-downgrade: v2.34.18}},
			spec: {image: %q, rollout: {rehearsal: {copyData: false}}}}`, image)
		xr.waitField("status.image", image)
		xr.waitReady()
		must(t, same("it copied the data", "false", xr.field("status.lastRehearsal.copiedData")))
	})
}

// waitRehearsalRuns returns the pod of a rehearsal once one of its containers has started.
func waitRehearsalRuns(ns *namespace, container string) *corev1.Pod {
	ns.t.Helper()
	hasStarted := func(status corev1.ContainerStatus) bool {
		return status.Name == container && (status.State.Running != nil || status.State.Terminated != nil)
	}
	var found *corev1.Pod
	eventually(ns.t, "a rehearsal has started "+container, func() error {
		var pods corev1.PodList
		ns.list(&pods)
		for _, pod := range pods.Items {
			statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
			if strings.Contains(pod.Name, "-preflight-") && pod.DeletionTimestamp == nil && slices.ContainsFunc(statuses, hasStarted) {
				found = &pod
				return nil
			}
		}
		return errors.New("none has")
	})
	return found
}

func waitNoRehearsal(ns *namespace) {
	ns.t.Helper()
	eventually(ns.t, "nothing of a rehearsal is left", func() error {
		for _, u := range ns.all(kindDeployment, kindReplicaSet, kindPod, kindVolumeClaim, kindSecret) {
			if strings.Contains(u.GetName(), "-preflight-") {
				return fmt.Errorf("there is %s %s", u.GetKind(), u.GetName())
			}
		}
		return nil
	})
}

// A world is a mock of all that Coder reports to. It notes who asks for which path, and fails every webhook.
type world struct {
	url string

	mu    sync.Mutex
	paths map[string][]string
}

func (ns *namespace) serveWorld() *world {
	w := &world{paths: map[string][]string{}}
	server := &httptest.Server{Listener: ns.listenOnNode(), Config: &http.Server{Handler: w}}
	server.Start()
	ns.t.Cleanup(server.Close)
	w.url = server.URL
	return w
}

func (w *world) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	caller, _, _ := net.SplitHostPort(request.RemoteAddr)
	w.mu.Lock()
	defer w.mu.Unlock()
	if !slices.Contains(w.paths[caller], request.URL.Path) {
		w.paths[caller] = append(w.paths[caller], request.URL.Path)
	}
	if request.URL.Path == "/webhook" {
		response.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	response.WriteHeader(http.StatusAccepted)
}

func (w *world) heardFrom(pod *corev1.Pod) string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return strings.Join(w.paths[pod.Status.PodIP], " ")
}

// callersBut describes the requests of all but one pod.
func (w *world) callersBut(pod *corev1.Pod) []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	var others []string
	for caller, paths := range w.paths {
		if caller != pod.Status.PodIP {
			others = append(others, fmt.Sprint(caller, " asked for ", paths))
		}
	}
	return others
}
