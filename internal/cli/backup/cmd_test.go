package backup

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/crossplane/crossplane-runtime/v2/pkg/fieldpath"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/cli/engine"
	"github.com/coderplane/coderplane/internal/cli/manifest"
	"github.com/coderplane/coderplane/internal/cli/render"
	"github.com/coderplane/coderplane/internal/cnpg"
	"github.com/coderplane/coderplane/test/table"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

const (
	plane, claim = "CoderControlPlane", "CoderControlPlaneClaim"
	store        = `objectStore: {destinationPath: "s3://b/coder", credentialsSecretRef: {name: bucket}}`
	archived     = "database: {backup: {" + store + "}}"
	completed    = `{phase: completed, backupId: 20000101T000002, stoppedAt: "2000-01-01T00:00:03Z"}`
	taken        = "coder-db-manual-abcde"

	// composition has the store, and a Secret, that a claim doesn't name.
	composition = `---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: platform, labels: {tier: gold}}
spec:
  compositeTypeRef: {apiVersion: coder.com/v1alpha1, kind: XCoderControlPlane}
  pipeline:
  - step: coderplane
    functionRef: {name: coderplane-function}
    input:
      apiVersion: fn.coder.com/v1alpha1
      kind: Settings
      defaults:
        bootstrap: {}
        licenseSecretRef: {name: licence}
        envFrom: [{secretRef: {name: platform}}]
        tolerations: [{key: coder}]
        database:
          storage: {size: 20Gi}
          resources: {requests: {cpu: 1}}
          backup: {objectStore: {destinationPath: "gs://b/{namespace}", credentialsSecretRef: {name: google}}}
`
)

func doc(kind, spec string) string {
	return fmt.Sprintf("---\napiVersion: coder.com/v1alpha1\nkind: %s\nmetadata: {name: coder}\nspec: {%s}\n", kind, spec)
}

// converged admits manifests, and brings them to rest in an empty namespace.
func converged(t *testing.T, manifests string) render.Outcome {
	t.Helper()
	flags := &render.Flags{}
	env := &cli.Env{Namespace: "team", In: strings.NewReader(composition + manifests), Err: t.Output()}
	in, err := flags.Read(env, cli.Stdin)
	must(t, err)
	catalog, err := flags.Catalog(env, in.Others)
	must(t, err)
	outcomes, err := render.Renderer{Engine: engine.InProcess{}, Catalog: catalog, Converged: true}.Render(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	end := outcomes[0]
	must(t, end.Err)
	return end
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A world is one namespace, in which a new Backup gets another of its statuses each time that it is read.
type world struct {
	client.Client

	t         *testing.T
	objects   []*manifest.Object
	statuses  []string
	forbidden string
	created   *manifest.Object
}

func newWorld(t *testing.T, manifests string) *world {
	end := converged(t, manifests)
	xr := end.Result.Composite
	if end.Subject.IsClaim() {
		xr = end.Subject.DeepCopy()
		xr.Object["status"] = end.Result.Composite.Object["status"]
	}
	w := &world{t: t, objects: append(end.Composed, xr), statuses: []string{"{}", "", "{phase: running}", "{phase: running}", completed}}
	if slices.ContainsFunc(w.objects, func(o *manifest.Object) bool { return o.GetKind() == "Cluster" }) {
		w.set("Cluster", "status.image", `"ghcr.io/cloudnative-pg/postgresql:17.5"`)
	}
	return w
}

func (w *world) object(kind string) *manifest.Object {
	return w.objects[slices.IndexFunc(w.objects, func(o *manifest.Object) bool { return o.GetKind() == kind })]
}

func (w *world) set(kind, path, value string) {
	must(w.t, fieldpath.Pave(w.object(kind).Object).SetValue(path, table.Parse[any](w.t, value)))
}

func (w *world) addBackup(metadata, spec string) {
	w.objects = append(w.objects, &manifest.Object{Object: table.Parse[manifest.Fields](w.t,
		`{apiVersion: postgresql.cnpg.io/v1, kind: Backup, metadata: {name: old, `+metadata+`}, spec: {`+spec+`}, status: `+completed+`}`)})
}

func (w *world) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	list := into.(*unstructured.UnstructuredList)
	if list.GetKind() == w.forbidden {
		return kerrors.NewForbidden(schema.GroupResource{}, "", errors.New("no"))
	}
	for _, o := range w.objects {
		if o.GroupVersionKind() == list.GroupVersionKind() {
			list.Items = append(list.Items, *o.DeepCopy())
		}
	}
	return nil
}

func (w *world) Create(_ context.Context, o client.Object, _ ...client.CreateOption) error {
	o.SetName(o.GetGenerateName() + "abcde")
	o.SetCreationTimestamp(engine.Now)
	w.created = o.(*manifest.Object)
	w.objects = append(w.objects, w.created)
	return nil
}

func (w *world) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	i := slices.IndexFunc(w.objects, func(o *manifest.Object) bool { return o.GetName() == key.Name })
	if i < 0 {
		return kerrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	if w.objects[i] == w.created && len(w.statuses) > 0 {
		next := w.statuses[0]
		w.statuses = w.statuses[1:]
		if next == "" {
			return errors.New("connection refused")
		}
		w.created.Object["status"] = table.Parse[manifest.Fields](w.t, next)
	}
	w.objects[i].DeepCopyInto(into.(*manifest.Object))
	return nil
}

func (w *world) run(c Cmd) (out, progress string, err error) {
	var stdout, stderr strings.Builder
	synctest.Test(w.t, func(t *testing.T) { err = c.run(t.Context(), &cli.Env{Out: &stdout, Err: &stderr}, w, "team") })
	return stdout.String(), stderr.String(), err
}

func setBy(manager, field string) string {
	return fmt.Sprintf(`{manager: %s, operation: Update, fieldsV1: {"f:spec": {"f:%s": {}}}}`, manager, field)
}

func TestManifest(t *testing.T) {
	const folder = "the schedule's"
	type want struct{ Folder, BackupID, BackupRef string }
	// What is printed is in testdata, under the name of the case.
	cases := map[string]struct {
		reason, manifests string
		edit              func(*world)
		cmd               Cmd
		want              want
	}{
		"Own": {
			reason: "The spec stays as it was written, an earlier recovery goes, and all that it refers to is named.",
			manifests: doc(plane, `image: ghcr.io/coder/coder:v2.34.18, bootstrap: {}, tls: {issuerRef: {name: ca}}, imagePullSecrets: [{name: registry}],
  expose: {ingress: {host: coder.example.com, tls: {secretName: public}}}, extraEnv: [{name: API_TOKEN, value: plain}],
  templates: [{name: a, configMapRef: {name: terraform}}], crossplane: {compositionUpdatePolicy: Automatic},
  database: {walStorage: {size: 2Gi}, backup: {verify: true, `+store+`}, recovery: {promote: true,
  targetTime: "1999-01-01T00:00:00Z", objectStore: {destinationPath: "s3://former", serverName: a, credentialsSecretRef: {name: former}}}}`),
			edit: func(w *world) {
				w.set(plane, "metadata.labels", "{team: a, crossplane.io/composite: coder, kustomize.toolkit.fluxcd.io/name: apps}")
				w.set(plane, "metadata.annotations", `{coder.com/confirm-database: a, kubectl.kubernetes.io/last-applied-configuration: "{}"}`)
				w.set(plane, "spec.crossplane.compositionRef", "{name: codercontrolplane-default}")
				w.set(plane, "spec.crossplane.compositionRevisionRef", "{name: codercontrolplane-default-1}")
				w.set(plane, "metadata.managedFields", "["+setBy("crossplane", "compositionRef")+", "+setBy("crossplane", "compositionRevisionRef")+"]")
				scratch := w.object("Cluster").DeepCopy()
				scratch.SetName("a-scratch")
				scratch.SetAnnotations(map[string]string{"crossplane.io/composition-resource-name": "coder-scratch-cluster-1"})
				w.objects = append(w.objects, scratch)
			},
			want: want{Folder: folder, BackupID: "20000101T000002"},
		},
		"OtherStore": {
			reason: "A restore needs the region, the checksums and the authority as much as the backup did.",
			manifests: doc(plane, `database: {backup: {objectStore: {destinationPath: "s3://b/coder", endpointURL: "https://s3.example.com",
  region: fr-par, endpointCASecretRef: {name: authority}}}}`),
			want: want{Folder: folder, BackupID: "20000101T000002"},
		},
		"Claim": {
			reason:    "What a Composition has given is found too, and an empty list still overrides its default.",
			manifests: doc(claim, "compositionSelector: {matchLabels: {tier: gold}}, tolerations: []"),
			edit: func(w *world) {
				w.set(claim, "spec.resourceRef", "{name: coder-xxxxx}")
				w.set(claim, "spec.compositeDeletePolicy", "Background")
				w.set(claim, "spec.compositionRef", "{name: platform}")
				w.set(claim, "metadata.managedFields", "["+setBy("crossplane", "compositionRef")+"]")
			},
			cmd:  Cmd{Name: "coder", Promote: true},
			want: want{Folder: folder, BackupID: "20000101T000002"},
		},
		"Snapshot": {
			reason:    "It warns that this is no help without the namespace. A Composition that the user named stays.",
			manifests: doc(plane, "crossplane: {compositionRef: {name: codercontrolplane-default}}, database: {backup: {volumeSnapshot: {}}}"),
			edit: func(w *world) {
				w.set(plane, "metadata.managedFields", "["+setBy("kubectl", "compositionRef")+"]")
				w.set("Cluster", "spec.bootstrap.initdb", "{database: app, owner: app}") // As an adopted one has.
				w.forbidden = "Template"
			},
			want: want{BackupRef: taken},
		},
		"BeforeUpgrade": {
			reason:    "A nightly Backup doesn't say which Coder ran on it, so one from before an upgrade gets a warning.",
			manifests: doc(plane, archived),
			edit: func(w *world) {
				w.set(plane, "status.database.upgradeBackup", `{name: later, backupID: 20000102T000000, image: "ghcr.io/coder/coder:v2.33.1"}`)
				w.addBackup(`creationTimestamp: "2000-01-01T00:00:00Z"`, `cluster: {name: coder-db}, method: plugin,
					pluginConfiguration: {name: `+cnpg.BarmanPlugin+`, parameters: {serverName: earlier}}`)
			},
			cmd:  Cmd{From: "old"},
			want: want{Folder: "earlier", BackupID: "20000101T000002"},
		},
		"From": {
			reason:    "An earlier Backup has its own folder and versions, and needs no running database.",
			manifests: doc(plane, "suspended: true, "+archived),
			edit: func(w *world) {
				w.set(plane, "status.database.upgradeBackup", `{name: old, image: "ghcr.io/coder/coder:v2.33.1", imageName: "postgresql:16.1"}`)
				w.addBackup(`creationTimestamp: "2000-01-01T00:00:00Z"`, `cluster: {name: coder-db}, method: plugin,
					pluginConfiguration: {name: `+cnpg.BarmanPlugin+`, parameters: {serverName: earlier}}`)
			},
			cmd:  Cmd{From: "old"},
			want: want{Folder: "earlier", BackupID: "20000101T000002"},
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tc.manifests)
			if tc.edit != nil {
				tc.edit(w)
			}
			out, progress, err := w.run(tc.cmd)
			must(t, err)
			got := "-- stderr\n" + progress + "-- stdout\n" + out
			path := filepath.Join("testdata", name+".txt")
			if *update {
				must(t, os.WriteFile(path, []byte(got), 0o644))
			}
			golden, err := os.ReadFile(path)
			must(t, err)
			table.Check(t, tc.reason+" If the change is intended, run this test with -update.", string(golden), got)

			schedule := typed[cnpg.ScheduledBackup](t, w.object("ScheduledBackup")).Spec.BackupSpec
			table.Check(t, "A Backup is taken unless one is named.", tc.cmd.From == "", w.created != nil)
			schedule.Target = cnpg.TargetPrimary
			if w.created != nil {
				table.Check(t, "It is the schedule's, from the primary.", schedule, typed[cnpg.Backup](t, w.created).Spec)
				table.Check(t, "The function finds it by its label.", "coder-db", w.created.GetLabels()[cnpg.LabelCluster])
			}

			restored := &world{objects: converged(t, out).Composed}
			spec := typed[cnpg.Cluster](t, restored.object("Cluster")).Spec
			var from want
			if origin := spec.Bootstrap.Recovery; origin.Backup != nil {
				from.BackupRef = origin.Backup.Name
			} else {
				var source string
				source, from.Folder = spec.ExternalClusters[0].Plugin.Folder()
				from.BackupID = origin.RecoveryTarget.BackupID
				copied := manifest.Find(restored.objects, manifest.New(cnpg.ObjectStores.APIVersion, "ObjectStore", "team", source))
				written, read := typed[cnpg.ObjectStore](t, w.object("ObjectStore")).Spec, typed[cnpg.ObjectStore](t, copied).Spec
				table.Check(t, "It is read from the store that it is in.", written.Configuration, read.Configuration)
				table.Check(t, "It is read with the settings that wrote it.", written.Sidecar.Env, read.Sidecar.Env)
			}
			if tc.want.Folder == folder {
				_, tc.want.Folder = schedule.PluginConfiguration.Folder()
			}
			table.Check(t, "In an empty namespace, the manifest gives a Cluster that recovers from the backup.", tc.want, from)
		})
	}
}

func typed[T any](t *testing.T, o *manifest.Object) *T {
	t.Helper()
	into := new(T)
	must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(o.Object, into))
	return into
}

func TestErrors(t *testing.T) {
	type want struct {
		Err   string
		Taken bool
	}
	cases := map[string]struct {
		reason, spec string
		edit         func(*world)
		cmd          Cmd
		want         want
	}{
		"Typo":     {reason: "It names what there is.", spec: archived, cmd: Cmd{Name: "codr"}, want: want{Err: "name one of codercontrolplane/coder"}},
		"NoBackup": {reason: "There is nowhere to put it.", want: want{Err: msgNoSchedule}},
		"External": {reason: "It isn't ours.", spec: "database: {external: {urlSecretRef: {name: db}}}", want: want{Err: msgExternal}},
		"ExternalByVariable": {
			reason: "Only the status tells.", spec: `image: coder:v2.34.18, extraEnv: [{name: CODER_PG_CONNECTION_URL, value: "postgres://db"}]`, want: want{Err: msgExternal},
		},
		"Suspended": {reason: "A Backup would fail.", spec: "suspended: true, " + archived, want: want{Err: msgSuspended}},
		"Upgrading": {
			reason: "The version of its schema would be unknown.", spec: archived, want: want{Err: msgUpgrading},
			edit: func(w *world) { w.set(plane, "status.conditions", `[{type: Upgrading, status: "True"}]`) },
		},
		"UpgradingPostgres": {
			reason: "So would that of PostgreSQL.", spec: archived, want: want{Err: "is down or restarting"},
			edit: func(w *world) { w.set("Cluster", "status.phase", "Upgrading Postgres major version") },
		},
		"NoPluginYet": {
			reason: "A Backup that comes before the plugin fails for good.", spec: archived, want: want{Err: msgNotSetUp},
			edit: func(w *world) { w.set("ScheduledBackup", "spec.suspend", "true") },
		},
		"Forbidden": {
			reason: "Having no rights is not having no backups.", spec: archived, want: want{Err: "may not list the kind ScheduledBackup"},
			edit: func(w *world) { w.forbidden = "ScheduledBackup" },
		},
		"Failed": {
			reason: "It quotes the cause, without a password.", spec: archived, want: want{"failed: no bucket at https://", true},
			edit: func(w *world) { w.statuses = []string{`{phase: failed, error: "no bucket at https://u:hunter2@s3"}`} },
		},
		"TimedOut": {
			reason: "The Backup goes on.", spec: archived, cmd: Cmd{Timeout: time.Minute}, want: want{"--from " + taken, true},
			edit: func(w *world) { w.statuses = nil },
		},
		"FromMissing": {reason: "None is taken in its place.", spec: archived, cmd: Cmd{From: "old"}, want: want{Err: `cannot find Backup "old"`}},
		"FromAnother": {
			reason: "This manifest would have the wrong store.", spec: archived, cmd: Cmd{From: "old"}, want: want{Err: `is of Cluster "other-db"`},
			edit: func(w *world) { w.addBackup("", "cluster: {name: other-db}") },
		},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, doc(plane, tc.spec))
			if tc.edit != nil {
				tc.edit(w)
			}
			out, _, err := w.run(tc.cmd)
			got := want{fmt.Sprint(err), w.created != nil}
			if strings.Contains(got.Err, tc.want.Err) && !strings.Contains(got.Err, "hunter") {
				got.Err = tc.want.Err
			}
			table.Check(t, tc.reason, tc.want, got)
			table.Check(t, "Nothing that looks like a manifest is printed.", "", out)
		})
	}
}
