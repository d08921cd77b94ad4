//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/backup"
)

func TestAddOnVerify(t *testing.T) {
	t.Parallel()
	needAddOn(t, "the Barman Cloud plugin", kindObjectStore)
	s3, ns := newBucket(t), newNamespace(t)
	ns.storeBucketPassword(bucketPassword)
	xr := ns.apply(bootstrapped+`
  networkPolicy: {enabled: true}
  metrics: {enabled: true, serviceMonitor: {}, alerts: {}}
  database:
    storage: {size: 7Gi}
    walStorage: {size: 2Gi}
    metrics: {enabled: true}
    podLabels: {example.com/team: platform}
    serviceAccount: {annotations: {example.com/role: backups}}
    backup: {verify: true, verifyTimeoutSeconds: 180, schedule: %q, objectStore: %s}`, distantSchedule(), s3.store())
	xr.waitReady()
	states, admin := xr.watch(), firstAdmin(xr)
	takeBackup := func(cmd backup.Cmd) (manifest string) {
		var out, progress strings.Builder
		cmd.Name, cmd.Timeout = xr.name, patience
		err := cmd.Run(ctx, &cli.Env{Namespace: ns.name, Out: &out, Err: &progress})
		must(t, expect(err == nil, "coderplane backup ends with %v:\n%s", err, &progress))
		return out.String()
	}
	noScratch := func() {
		t.Helper()
		eventually(t, "the scratch Cluster has gone with its volumes", func() error {
			return same("Clusters, Jobs and volumes", 3, len(ns.all(kindCluster, batchv1.SchemeGroupVersion.WithKind("Job"), kindVolumeClaim)))
		})
	}

	var good string
	step(t, "The first backup is restored and checked, and the archive is left as it was", func() {
		xr.waitCondition("BackupVerified=True")
		good = xr.field("status.database.lastVerifiedBackup")
		must(t, same("the verified backup", xr.field("status.database.lastBackup"), good))
		noScratch()
		must(t, same("folders", xr.field("status.database.serverName")+"\n", s3.ns.exec(s3.pod, "ls", "/data/example-backups/coder")))
		must(t, expect(!s3.has(xr, ".history"), "the archive has the scratch Cluster's timeline"))
		eventually(t, "only the server's ReplicaSet is left", func() error { return same("ReplicaSets", 1, len(ns.all(kindReplicaSet))) })
	})

	step(t, "The database has its identity, its labels and its NetworkPolicy", func() {
		must(t, same("the role", "backups", ns.object(kindServiceAccount, "coder-db").field("metadata.annotations[example.com/role]")))
		must(t, same("the label", "platform", ns.object(kindPod, "coder-db-1").field("metadata.labels[example.com/team]")))
		checkIsolation(ns)
	})

	step(t, "The alerts name metrics that exist", func() { checkAlertMetrics(xr) })

	step(t, "A backup that Coder can't start on fails, though it restores", func() {
		sql(xr, "UPDATE schema_migrations SET dirty = true")
		takeBackup(backup.Cmd{})
		sql(xr, "UPDATE schema_migrations SET dirty = false")
		xr.waitCondition("BackupVerified=False/VerificationFailed", "could not serve from it", "Dirty database")
		must(t, same("the verified backup", good, xr.field("status.database.lastVerifiedBackup")))
		noScratch()
		for _, u := range states() {
			must(t, expect(u.Object["status"].(map[string]any)["phase"] == "Ready", "it was not Ready throughout:%s", format(conditions(u))))
		}
	})

	step(t, "A backup that is spoilt in the store is reported", func() {
		last := xr.field("status.database.lastBackup")
		xr.patch(`spec: {database: {backup: {verify: false}}}`)
		xr.waitCondition("BackupVerified=True/NotApplicable")
		takeBackup(backup.Cmd{})
		spoilt := ns.object(kindBackup, waitBackedUp(xr, s3, last))
		s3.ns.exec(s3.pod, "find", "/data", "-path", "*/"+spoilt.field("status.backupId")+"/data.tar.gz", "-exec", "truncate", "--size=-1M", "{}", "+")
		xr.patch(`spec: {database: {backup: {verify: true}}}`)
		// The time that did for the sound ones runs out before CloudNativePG has tried seven times.
		xr.waitCondition("BackupVerified=False/VerificationFailed", spoilt.name, "may be damaged")
		xr.waitReady()
		xr.patch(`spec: {database: {backup: {verify: false}}}`)
		noScratch()
	})

	step(t, "The manifest of coderplane backup brings Coder back once its namespace has gone", func() {
		operator(xr).addUser("kept")
		manifest := takeBackup(backup.Cmd{Promote: true})
		must(t, hasPhrases(manifest, []string{"coder-operator", "backup-credentials"}))
		saved := &corev1.Secret{}
		must(t, ns.object(kindSecret, "coder-operator").read(saved))
		waitArchived(xr, s3)
		must(t, deleteNamespace(ns.name))

		must(t, kube.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: ns.name}}))
		ns.storeBucketPassword(bucketPassword)
		saved.ObjectMeta = metav1.ObjectMeta{Namespace: ns.name, Name: "coder-operator-saved"}
		must(t, kube.Create(ctx, saved))
		ns.apply(manifest).waitReady()
		ns.coder("coder").signIn(admin)
		must(t, same("users", []string{"admin", "coderplane-operator", "kept"}, operator(xr).usernames()))
		must(t, same("the size", "7Gi", ns.object(kindCluster, "coder-db").field("spec.storage.size")))
	})
}

// checkIsolation holds the NetworkPolicy against the labels of real pods, since the node enforces none.
func checkIsolation(ns *namespace) {
	ns.t.Helper()
	policy, database, operators := &networkingv1.NetworkPolicy{}, &corev1.Pod{}, &corev1.PodList{}
	must(ns.t, ns.object(networkingv1.SchemeGroupVersion.WithKind("NetworkPolicy"), "coder-db").read(policy))
	must(ns.t, ns.object(kindPod, "coder-db-1").read(database))
	(&namespace{t: ns.t, name: "cnpg-system"}).list(operators)
	selects := func(s *metav1.LabelSelector, p corev1.Pod) bool {
		return sure(metav1.LabelSelectorAsSelector(s)).Matches(labels.Set(p.Labels))
	}
	ports := func(from ...corev1.Pod) (open []int) {
		for _, rule := range policy.Spec.Ingress {
			admits := func(peer networkingv1.NetworkPolicyPeer) bool {
				return slices.ContainsFunc(from, func(p corev1.Pod) bool {
					return selects(peer.PodSelector, p) && (p.Namespace == ns.name || peer.NamespaceSelector != nil)
				})
			}
			if len(rule.From) == 0 || slices.ContainsFunc(rule.From, admits) {
				open = append(open, rule.Ports[0].Port.IntValue())
			}
		}
		return open
	}
	workspace := corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: ns.name, Labels: map[string]string{"app.kubernetes.io/name": "coder-workspace"}}}
	must(ns.t, expect(selects(&policy.Spec.PodSelector, *database), "the policy doesn't apply to the database"))
	must(ns.t, same("Coder's ports", []int{5432, 9187}, ports(*ns.pod("coder"))))
	must(ns.t, same("a standby's ports", []int{5432, 8000, 9187}, ports(*database)))
	must(ns.t, same("CloudNativePG's ports", []int{8000, 9187}, ports(operators.Items...)))
	must(ns.t, same("a workspace's ports", []int{9187}, ports(workspace)))
}
