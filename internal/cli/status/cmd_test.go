package status

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/xcrd"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/test/table"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

const (
	plane, claim = "CoderControlPlane", "CoderControlPlaneClaim"

	full = `image: ghcr.io/coder/coder:v2.34.18, accessURL: "https://coder.example.com", licenseSecretRef: {name: license},
  expose: {ingress: {host: coder.example.com}}, tls: {issuerRef: {name: ca}},
  database: {backup: {volumeSnapshot: {}}},
  bootstrap: {adminUsers: [{username: admin, email: admin@example.com}]},
  templates: [{name: pod, displayName: Kubernetes pod, files: {main.tf: ""}}]`
	standalone = `image: ghcr.io/coder/coder:v2.34.18, primaryAccessURL: "https://coder.example.com",
  expose: {gateway: {host: sydney.example.com, parentRefs: [{name: public}]}}, proxySessionTokenSecretRef: {name: token}`
	listeners = `expose: {gateway: {host: a.example.com,
  listenerSet: {parentRef: {name: public}, listeners: [{name: http, hostname: a.example.com, port: 80, protocol: HTTP}]}}}`

	ofServer, ofDatabase = "coder.com/deployment: coder", "cnpg.io/cluster: coder-db"
	running              = `conditions: [{type: Ready, status: "True"}]`
)

func doc(kind, name, spec string) string {
	return fmt.Sprintf("---\napiVersion: coder.com/v1alpha1\nkind: %s\nmetadata: {name: %s}\nspec: {%s}\n", kind, name, spec)
}

func pod(name, label, status string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: %s, labels: {%s}},
		spec: {containers: [{name: coder}]}, status: {%s}}`, name, label, status)
}

func event(of, kind, day, reason, message string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: Event, metadata: {name: e}, involvedObject: {uid: %s},
		type: %s, lastTimestamp: "2000-01-%sT00:00:00Z", reason: %s, message: %q}`, of, kind, day, reason, message)
}

func volumeClaim(phase string) string {
	return fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: coder-db-1, labels: {%s}},
		spec: {resources: {requests: {storage: 5Gi}}}, status: {phase: %s}}`, ofDatabase, phase)
}

func backup(day, status string) string {
	return fmt.Sprintf(`{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: day-%s, labels: {%s},
		creationTimestamp: "2000-01-%[1]sT00:00:00Z"}, status: {%[3]s}}`, day, ofDatabase, status)
}

func serving(w *world) {
	w.add(pod("coder-a", ofServer, running), pod("coder-db-1", ofDatabase, running), volumeClaim("Bound"),
		pod("coder-db-1-initdb", ofDatabase, "phase: Succeeded"), pod("workspace", "other: label", running))
}

func refuse(w *world, kind string) {
	w.set(kind, "coder", "", "SpecValid=False/InvalidSpec: spec.image: correct it",
		"DatabaseReady=Unknown/FatalError", "WorkloadReady=Unknown/FatalError")
}

func rollOut(w *world) {
	w.setCause("Pending", "WorkloadReady=False/RollingOut: Waiting for it.")
}

// observe sets all that the provider has seen of a template, and some of its conditions.
func observe(name, atProvider string, conditions ...string) func(*world) {
	return func(w *world) {
		status := manifest.Child(w.object("Template", "coder."+name).Object, "status")
		status["atProvider"] = table.Parse[manifest.Fields](w.t, "{"+atProvider+"}")
		w.set("Template", "coder."+name, "", conditions...)
	}
}

func templates(templateNames ...string) string {
	var entries []string
	for _, name := range templateNames {
		entries = append(entries, `{name: `+name+`, git: {url: "https://git.example.com/t", ref: main},
  test: {}, promotion: Manual, rollout: {strategy: Stopped}}`)
	}
	return doc(plane, "coder", "bootstrap: {adminUsers: [{username: a, email: a@example.com}]}, "+
		"templates: ["+strings.Join(entries, ", ")+"]")
}

func applyOthers(w *world) {
	const ours = "providerConfigRef: {kind: ProviderConfig, name: 1.coder}"
	apply := func(kind, name, spec, ready string) {
		w.add(fmt.Sprintf("{apiVersion: coder.m.crossplane.io/v1alpha1, kind: %s, metadata: {name: %s}, spec: {%s}, status: {}}", kind, name, spec))
		w.set(kind, name, "", "Ready="+ready)
	}
	w.object("ProviderConfig", "1.coder")
	apply("User", "ada", ours+", managementPolicies: [Observe]", "True/Available")
	apply("User", "another-coder", "providerConfigRef: {kind: ProviderConfig, name: other}", "True/Available")
	apply("User", "cluster-config", "providerConfigRef: {kind: ClusterProviderConfig, name: 1.coder}", "True/Available")
	apply("Group", "wrapped", ours, "False/NotEntitled: Add a \x1b[2Jlicence.")
	w.object("Group", "wrapped").SetOwnerReferences([]metav1.OwnerReference{{APIVersion: "example.com/v1", Controller: new(true)}})
	for i := range 500 {
		ready := "True/Available"
		if i%250 == 7 {
			ready = "False/BuildFailed: Correct the template."
		}
		apply("Workspace", fmt.Sprintf("w%03d", i), ours, ready)
	}
	for i := range 12 {
		apply("Token", fmt.Sprintf("t%02d", i), ours, "False/Creating")
	}
	w.errs = map[string]error{"Organization": errNoCRD, "RoleSync": errForbidden, "TemplateACL": errDown}
}

func TestRun(t *testing.T) {
	type args struct {
		manifests string
		firstPass bool
		// edit is made before the command starts, and each of steps after ten seconds more.
		edit  func(*world)
		steps []func(*world)
		cmd   Cmd
	}
	simple, simpleClaim := doc(plane, "coder", ""), doc(claim, "coder", "")
	several := simple + doc(claim, "other", "") + doc("WorkspaceProxy", "sydney", standalone)
	watching := Cmd{Watch: true, Timeout: 5 * time.Minute}
	const (
		live      = "activeVersion: v1, source: {revision: 0123456789abcdef0123456789abcdef01234567}, "
		counted   = live + "workspaces: {current: 5, outdated: 2, failed: 1}, "
		candidate = live + "pendingVersion: v2, "
		rehearsal = "testWorkspace: {name: tester/t-1, from: v0, step: %s}"
		up, done  = "SourceAvailable=True", "RolledOut=True"
	)

	// What is wanted is in testdata, under the name of the case.
	cases := map[string]struct {
		reason string
		args   args
	}{
		"Well": {"Every part shows, with what refers to it, and nothing of another's.", args{
			manifests: doc(plane, "coder", full) + doc("WorkspaceProxy", "sydney", standalone) +
				doc("WorkspaceProxyClaim", "edge", `controlPlaneRef: {name: coder}, accessURL: "https://edge.example.com"`) +
				doc("CoderProvisioner", "builds", "controlPlaneRef: {name: coder}"),
			edit: func(w *world) {
				serving(w)
				w.set(plane, "coder", "", "BackupReady=True/Available")
				w.add(backup("01", "phase: failed"), backup("02", "phase: completed"), backup("03", "phase: completed, stoppedAt: noon"))
			},
		}},
		"FirstStart": {"The cause of a slow start is often in the database's pod or volume claim.", args{
			manifests: doc(plane, "coder", "bootstrap: {}"), firstPass: true,
			edit: func(w *world) {
				w.add(volumeClaim("Pending"), event("coder-db-1", "Normal", "01", "FailedBinding", "no storage class is set"),
					pod("coder-db-1-initdb", ofDatabase, `conditions: [{type: PodScheduled, reason: Unschedulable,
						message: "0/1 nodes are available: pod has unbound claims. preemption: not helpful"}]`))
			},
		}},
		"MissingSecret": {"The condition has the cure, and it shows once.", args{
			manifests: doc(plane, "coder", "database: {external: {urlSecretRef: {name: typo}}}"), firstPass: true,
		}},
		"Crash": {"A pod's last error shows, and nothing in it commands the terminal or gives a password away.", args{
			manifests: simple,
			edit: func(w *world) {
				w.setCause("Degraded", "WorkloadReady=False/CrashLooping: It \x1b[2Jexits\nat a://b:pw@c.")
				w.add(pod("coder-a", ofServer, crashed("banner\nerror: no postgres://u:pw@db \x1b]0;title\x07\nbye")))
			},
		}},
		"Preflight": {"A preflight is told from the pod that serves.", args{
			manifests: simple,
			edit: func(w *world) {
				serving(w)
				w.setCause("Degraded", "WorkloadReady=False/PreflightFailed: Undo the edit.")
				w.set(plane, "coder", "", "Upgrading=True/PreflightFailed: Undo the edit.")
				d := w.object("Deployment", "coder").DeepCopy()
				d.SetName("coder-preflight-1")
				d.SetAnnotations(map[string]string{xcrd.AnnotationKeyCompositionResourceName: "coder-preflight-1"})
				containers := manifest.Child(d.Object, "spec", "template", "spec")
				containers["containers"] = append(containers["containers"].([]any), map[string]any{"name": "rehearsal-check"})
				w.objects = append(w.objects, d)
				w.add(pod("coder-preflight-1-a", "coder.com/deployment: coder-preflight-1",
					`containerStatuses: [{name: coder, state: {waiting: {reason: ErrImagePull, message: not found}}}]`))
			},
		}},
		"UnwellButReady": {"What only informs is explained too.", args{
			manifests: doc(plane, "coder", full),
			edit: func(w *world) {
				w.set(plane, "coder", "", "BackupReady=False/BackupFailed: The last backup failed.", "Warnings=True/Advice: Take care.")
				w.set("Template", "coder.pod", "", "Ready=False/ImportFailed: Correct main.tf.")
				w.add(backup("01", "phase: completed"), backup("02", "phase: failed"), backup("03", "phase: failed, error: no bucket"))
			},
		}},
		"Verification": {"A scratch Cluster is not the database, and a backup that doesn't restore fails no watch.", args{
			manifests: doc(plane, "coder", "database: {backup: {verify: true, volumeSnapshot: {}}}"), cmd: watching,
			edit: func(w *world) {
				w.set(plane, "coder", "", "BackupReady=True/Available", "BackupVerified=False/VerificationFailed: It has no user.")
				s := manifest.Child(w.object(plane, "coder").Object, "status", "database")
				s["lastVerifiedBackup"], s["lastVerifiedBackupTime"] = "day-01", "noon"
				c := w.object("Cluster", "coder-db").DeepCopy()
				c.SetName("coder-db-verify-1")
				xcrd.SetCompositionResourceName(c, "coder-scratch-cluster-1")
				delete(c.Object, "status")
				w.objects = append(w.objects, c)
				w.add(backup("02", "phase: completed"), pod("coder-db-verify-1-recovery", "cnpg.io/cluster: coder-db-verify-1", running))
			},
		}},
		"Listeners": {"A ListenerSet is among the routes, with the Gateway's words if that refuses it.", args{
			manifests: doc(plane, "coder", "bootstrap: {}, "+listeners) + doc("WorkspaceProxy", "sydney", "controlPlaneRef: {name: coder}, "+listeners),
			edit:      func(w *world) { w.set("ListenerSet", "coder", "", "Accepted=False/NotAllowed: Not this namespace.") },
		}},
		"Templates": {"Each shows where its next version is, and what a warning has said isn't repeated.", args{
			manifests: templates("approve", "down", "first", "halted", "refused", "rehearsing", "well"),
			edit: func(w *world) {
				w.set(plane, "coder", "", "Warnings=True/Advice: The rollout of template/halted has stopped: Mend ann/dev.")
				observe("approve", candidate, up, done, "Ready=False/AwaitingApproval: Approve v2.")(w)
				observe("down", live, done, "SourceAvailable=False/SourceUnavailable: Check the URL.")(w)
				observe("first", `untested: true, pendingVersion: v1, testWorkspace: {name: tester/t-1, step: Checking}`,
					up, "Ready=False/Testing")(w)
				observe("halted", counted, up, "RolledOut=False/Halted: Mend ann/dev.")(w)
				observe("refused", candidate, up, done, "Ready=False/DestroysData: It replaces the home volume.")(w)
				observe("rehearsing", live+"workspaces: {outdated: 2}, "+fmt.Sprintf(rehearsal, "Stopping"),
					up, "RolledOut=False/Testing")(w)
				observe("well", live+"workspaces: {current: 8}", up, done)(w)
			},
		}},
		"Refused": {"A refused spec leaves Ready as it was, which must not pass for well. What runs still shows.", args{
			manifests: simple, edit: func(w *world) { serving(w); refuse(w, plane) },
		}},
		"Tenant": {"A claim needs no right to its cluster composite, and kinds that can't be read end nothing.", args{
			manifests: doc(claim, "coder", "bootstrap: {}") + doc(claim, "other", ""), cmd: Cmd{Name: "coder"},
			edit: func(w *world) {
				serving(w)
				w.errs = map[string]error{
					"X" + plane: errForbidden, plane: errForbidden, "Cluster": errForbidden, "OperatorAccess": errForbidden,
					"HTTPRoute": errNoCRD, "Certificate": errNoCRD,
				}
			},
		}},
		"ClaimUnsynced": {"What Crossplane tells only the cluster composite shows on its claim.", args{
			manifests: simpleClaim,
			edit: func(w *world) {
				w.set("X"+plane, "coder-xxxxx", "", "Synced=False/ReconcileError: no matches for kind")
			},
		}},
		"Down": {"A tree with a gap could pass for well.", args{
			manifests: simple, edit: func(w *world) { w.errs = map[string]error{"Pod": errDown} },
		}},
		"NoAccess": {"Having no rights is not finding nothing.", args{edit: func(w *world) {
			w.errs = map[string]error{}
			for _, kind := range compositeKinds {
				w.errs[kind.name] = errForbidden
				w.errs[kind.name+claimSuffix] = errForbidden
			}
		}}},
		"None":       {"An empty namespace is no error.", args{}},
		"NoneAsJSON": {"An empty list is not null.", args{cmd: Cmd{Output: cli.JSON}}},
		"Several":    {"Several control planes make a table.", args{manifests: several}},
		"OutOfSupport": {"The table marks a release that Coder no longer supports.", args{
			manifests: doc(plane, "old", "image: coder:v2.36.1") + doc(plane, "stable", "image: coder:v2.38.6"),
		}},
		"LoneProxy": {"A proxy may stand alone in its cluster.", args{manifests: doc("WorkspaceProxy", "sydney", standalone)}},
		"Typo":      {"The error names what there is.", args{manifests: several, cmd: Cmd{Name: "codr"}}},
		"YAML":      {"A name gives one object.", args{manifests: simple, edit: serving, cmd: Cmd{Name: "coder", Output: cli.YAML}}},
		"Fleet": {"The table judges as the tree does.", args{manifests: several, cmd: Cmd{AllNamespaces: true}, edit: func(w *world) {
			refuse(w, plane)
			w.object(claim, "other").SetNamespace("apps")
			w.set("X"+plane, "other-xxxxx", "", "Synced=False/ReconcileError: no matches for kind")
		}}},
		"FleetWatched": {"Only one can be watched.", args{cmd: Cmd{AllNamespaces: true, Watch: true}}},

		"Watch": {"Progress has only what changed, and outlasts an outage of the API server.", args{
			manifests: simple, cmd: watching,
			edit: func(w *world) {
				rollOut(w)
				w.setCause("Pending", "DatabaseReady=False/Waiting: Waiting for the Cluster.")
			},
			steps: []func(*world){
				func(w *world) { w.errs = map[string]error{plane: errDown} },
				func(w *world) { w.errs = nil; w.set(plane, "coder", "", "DatabaseReady=True"); rollOut(w) },
				func(w *world) { w.object(plane, "coder").SetGeneration(2) },
				func(w *world) {
					manifest.Child(w.object(plane, "coder").Object, "status")["observedGeneration"] = int64(2)
					w.set(plane, "coder", "Ready", "WorkloadReady=True", "Synced=True")
				},
				func(w *world) { w.set(plane, "coder", "", "Ready=True") },
			},
		}},
		"WatchTemplate": {"Each step of a test shows once.", args{
			manifests: templates("pod"), cmd: watching,
			edit: func(w *world) {
				w.setCause("Pending", "CoderSynced=False/Testing: Waiting for the test.")
				observe("pod", candidate, up, done, "Ready=False/Importing")(w)
			},
			steps: []func(*world){
				observe("pod", candidate+fmt.Sprintf(rehearsal, "Building"), "Ready=False/Testing"),
				func(w *world) { w.errs = map[string]error{"Template": errDown} },
				func(w *world) { w.errs = nil; observe("pod", candidate+fmt.Sprintf(rehearsal, "Updating"))(w) },
				observe("pod", candidate, "Ready=False/AwaitingApproval"),
				func(w *world) {
					observe("pod", "activeVersion: v2", "Ready=True/Available", "RolledOut=False/Updating")(w)
					w.set(plane, "coder", "Ready", "Ready=True", "CoderSynced=True")
				},
			},
		}},
		"WatchCommit": {"A commit's test is followed while the control plane stays Ready, and its refusal fails the watch.", args{
			manifests: templates("pod"), cmd: watching,
			edit: func(w *world) { w.set(plane, "coder", "", "CoderSynced=False/Testing: Waiting for the test.") },
			steps: []func(*world){func(w *world) {
				w.set(plane, "coder", "", "CoderSynced=False/DestroysData: It replaces the home volume.")
			}},
		}},
		"WatchImport": {"A commit that is still being imported holds the watch, though the control plane hasn't heard of it.", args{
			manifests: templates("pod"), cmd: watching, edit: observe("pod", candidate, "Ready=False/Importing"),
			steps: []func(*world){observe("pod", candidate, "Ready=False/ImportFailed: It doesn't parse.")},
		}},
		"WatchFirstVersion": {"The refusal of a first version ends the watch at once.", args{
			manifests: templates("pod"), cmd: watching,
			edit: func(w *world) {
				w.setCause("Degraded", "Initialized=False/TestFailed: It doesn't start.")
				observe("pod", candidate, "Ready=False/TestFailed: It doesn't start.")(w)
			},
		}},
		"WatchRevision": {"The refusal of the commit before doesn't count, and each template of the source must be live.", args{
			manifests: templates("pod", "vm"), cmd: Cmd{Watch: true, Revision: "B2B2B2B", Timeout: time.Minute},
			edit: observe("pod", "source: {revision: a1a1a1a1}", "Ready=False/TestFailed"),
			steps: []func(*world){
				observe("pod", "source: {revision: b2b2b2b2}", "Ready=True/Available"),
				observe("vm", "source: {revision: b2b2b2b2}", "Ready=False/Testing"),
				observe("vm", "source: {revision: b2b2b2b2}", "Ready=True/Available"),
			},
		}},
		"WatchRevisionUnread": {"A revision that never comes fails the watch.", args{
			manifests: templates("pod"), cmd: Cmd{Watch: true, Revision: "b2b2b2b", Timeout: time.Minute},
		}},
		"FleetRefusal": {"A table tells of a refusal beside Ready.", args{
			manifests: templates("pod"), cmd: Cmd{AllNamespaces: true},
			edit: func(w *world) {
				w.set(plane, "coder", "", "CoderSynced=False/DestroysData: It replaces the home volume.")
			},
		}},
		"WatchStale": {"The Ready of the spec before doesn't end a watch, and a timeout fails.", args{
			manifests: simple, cmd: watching, edit: func(w *world) { w.object(plane, "coder").SetGeneration(9) },
		}},
		"WatchRefused": {"Waiting doesn't help a refused spec.", args{
			manifests: simple, cmd: watching, edit: func(w *world) { refuse(w, plane) },
		}},
		"WatchCorrected": {"A claim may still show the refusal of the spec before.", args{
			manifests: simpleClaim, cmd: watching, edit: func(w *world) { refuse(w, claim) },
			steps: []func(*world){func(w *world) { w.set(claim, "coder", "", "SpecValid=True") }},
		}},
		"WatchRefusedClaim": {"A claim's refusal that lasts ends the watch before its timeout.", args{
			manifests: simpleClaim, cmd: watching, edit: func(w *world) { refuse(w, claim) },
		}},
		"WatchSuspended": {"Suspended is what the spec asks for.", args{manifests: doc(plane, "coder", "suspended: true"), cmd: watching}},
		"WatchPaused": {"Nothing will happen while Crossplane is paused.", args{
			manifests: simple, cmd: watching, edit: func(w *world) { w.set(plane, "coder", "", "Synced=False/ReconcilePaused") },
		}},
		"WatchDeleted": {"There is no more to wait for.", args{
			manifests: simple, cmd: watching, edit: rollOut, steps: []func(*world){func(w *world) { w.objects = nil }},
		}},
		"Others": {"What people apply with its ProviderConfig shows, in short, and neither delays nor fails a watch.", args{
			manifests: doc(plane, "1.coder", "bootstrap: {}"), cmd: watching, edit: applyOthers,
		}},
		"WatchSeveral": {"The error names those to choose from.", args{manifests: several, cmd: watching}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := rendered(t, !tc.args.firstPass, tc.args.manifests)
			var got string
			synctest.Test(t, func(t *testing.T) {
				for _, o := range w.objects {
					o.SetCreationTimestamp(metav1.NewTime(time.Now().Add(-time.Hour)))
				}
				if tc.args.edit != nil {
					tc.args.edit(w)
				}
				go func() { got = w.run(t.Context(), tc.args.cmd) }()
				for _, step := range tc.args.steps {
					time.Sleep(10 * time.Second)
					synctest.Wait()
					step(w)
					synctest.Wait()
				}
				time.Sleep(time.Hour)
				synctest.Wait()
			})

			path := filepath.Join("testdata", name+".txt")
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			table.Check(t, tc.reason+" If the change is intended, run this test with -update.", string(want), got)
		})
	}
}

// A Cluster that is restored from a Backup has a shorter name than usual if that of its control plane is long. Someone
// who may not list Clusters can learn it only from the status.
func TestPodsOfRestoredCluster(t *testing.T) {
	name := strings.Repeat("a", 45)
	restored := names.RestoredCluster(name)
	if restored == names.Cluster(name) {
		t.Fatalf("the name %q is too short to have a second form", name)
	}
	w := rendered(t, false, doc(plane, name, "database: {recovery: {backupRef: {name: nightly}}}"))
	w.object("Cluster", restored)
	w.add(pod("restored-1", "cnpg.io/cluster: "+restored, running), pod("usual-1", "cnpg.io/cluster: "+names.Cluster(name), running))
	w.errs = map[string]error{"Cluster": errForbidden}

	tree := w.run(t.Context(), Cmd{})
	if !strings.Contains(tree, "Pod/restored-1") || strings.Contains(tree, "Pod/usual-1") {
		t.Errorf("want the pod of the Cluster %q and no other, got:\n%s", restored, tree)
	}
}

func TestFleetRequests(t *testing.T) {
	w := &world{t: t}
	for i := range 100 {
		for _, kind := range []string{plane, claim} {
			o := manifest.New("coder.com/v1alpha1", kind, fmt.Sprint("team-", i), "coder")
			o.Object["spec"] = manifest.Fields{"resourceRef": manifest.Fields{"name": fmt.Sprint("coder-", i)}}
			w.objects = append(w.objects, o)
		}
	}
	rows := strings.Count(w.run(t.Context(), Cmd{AllNamespaces: true}), "/coder ")
	table.Check(t, "There is one request for each kind, however many rows.", [2]int{200, 7}, [2]int{rows, w.requests})
}
