package workspaces

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/cli"
	"github.com/coderplane/coderplane/internal/inventory"
)

func (w *world) equal(what string, want, got any) {
	w.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		w.Errorf("%s: -want, +got:\n%s", what, diff)
	}
}

func (w *world) says(text string, phrases ...string) {
	w.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			w.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

// problems returns the problem of each unwell workspace and the kind of each unowned object, and all that was printed.
func (w *world) problems(flags Flags) (summary, text string) {
	w.Helper()
	text, err := w.run(&ListCmd{Flags: flags, Unwell: true, Output: cli.JSON}, nil)
	w.must(err)
	var report Report
	w.must(json.NewDecoder(strings.NewReader(text)).Decode(&report))
	var all []string
	for _, row := range report.Workspaces {
		all = append(all, row.Name+":"+row.Problem)
	}
	for _, object := range report.Unowned {
		all = append(all, "Unowned:"+object.Kind)
	}
	return strings.Join(all, " "), text
}

func TestList(t *testing.T) {
	w := newWorld(t)
	w.running("web", labelled)
	old := w.stopped("old", labelled)
	old.Outdated, old.Owner, old.Template = true, "bob", "vm"
	w.remove("PersistentVolumeClaim", w.stopped("lost", labelled))
	w.forget(w.stopped("new", labelled))

	text, err := w.run(&ListCmd{Output: cli.Text}, nil)
	w.must(err)
	w.equal("the list", `OWNER   NAME   TEMPLATE   VERSION         STATE     PROBLEM
alice   lost   pod        v1              stopped   VolumeMissing
alice   web    pod        v1              running   -
bob     old    vm         v1 (outdated)   stopped   -

alice/lost: VolumeMissing
  The PersistentVolumeClaim work/lost is gone, and the next build would make an empty one.

Unowned
  The PersistentVolumeClaim work/new was made for alice/new, which Coder doesn't know.

Coder's records and the cluster differ. To see the steps of a repair, run: coderplane workspaces repair coder -n coder
`, text)
	w.equal("the states that were read", 1, w.statesRead)

	for _, cmd := range []ListCmd{{Outdated: true}, {Owner: "BOB"}, {Template: "vm"}} {
		cmd.Output = cli.YAML
		text, err := w.run(&cmd, nil)
		w.must(err)
		w.says(text, "name: old")
		w.equal("the rows", 1, strings.Count(text, "name: "))
	}
	w.equal("the changes", []string(nil), w.changes)
}

func TestCauses(t *testing.T) {
	const quota = `pods "dev-h-x" is forbidden: exceeded quota: team, requested: requests.cpu=250m`
	pod := func(status string) func(*world, *workspace) {
		return func(w *world, ws *workspace) { w.pod(ws, status) }
	}
	unschedulable := func(why string) string {
		return fmt.Sprintf(`{phase: Pending, conditions: [{type: PodScheduled, reason: Unschedulable, message: %q}]}`, why)
	}
	unbound := func(w *world, ws *workspace) {
		w.object("PersistentVolumeClaim", ws).Object["status"] = map[string]any{"phase": "Pending"}
	}
	warn := func(w *world, kind, name, message string) {
		w.apply(`{apiVersion: v1, kind: Event, metadata: {namespace: work, name: e}, involvedObject: {kind: %s, name: %s}, message: %q}`, kind, name, message)
	}
	fails := func(log string) func(*world, *workspace) {
		return func(w *world, ws *workspace) {
			ws.record("start", "failed", "")
			ws.log = log
			w.remove("Deployment", ws)
			w.removePod(ws)
		}
	}
	secretVariable := func(w *world, ws *workspace) {
		w.apply(`{apiVersion: coder.m.crossplane.io/v1alpha1, kind: Template, metadata: {namespace: coder, name: t},
  spec: {forProvider: {variables: [{name: v, secretRef: {name: variable}}]}}}`)
		fails("Error: no zone hunter22")(w, ws)
	}

	// Each case begins with a workspace that has been built, and whose agent is still to connect.
	for name, tc := range map[string]struct {
		given         func(*world, *workspace)
		problem, says string
	}{
		"JustStarting": {given: pod("{phase: Pending}")},
		"FullQuota": {func(w *world, ws *workspace) {
			w.removePod(ws)
			condition := map[string]any{"type": "ReplicaFailure", "status": "True", "message": quota}
			w.object("Deployment", ws).Object["status"] = map[string]any{"conditions": []any{condition}}
		}, "QuotaExceeded", "can't make its pod: forbidden: exceeded quota: team"},
		"FullQuotaInTerraform": {fails("Error: " + quota), "QuotaExceeded", "Its last start has failed: Error: pods"},
		"NoNode":               {pod(unschedulable("0/1 nodes: Insufficient cpu")), "Unschedulable", "is Pending: 0/1 nodes: Insufficient cpu"},
		"VolumeAwaitsNode": {func(w *world, ws *workspace) {
			unbound(w, ws)
			w.pod(ws, unschedulable("Insufficient cpu"))
		}, "Unschedulable", "Insufficient cpu"},
		"UnboundVolume": {func(w *world, ws *workspace) {
			unbound(w, ws)
			warn(w, "PersistentVolumeClaim", "dev", "storageclass fast not found")
			w.pod(ws, unschedulable("pod has unbound immediate PersistentVolumeClaims"))
		}, "VolumeUnbound", "is Pending, and not bound to a volume: storageclass fast not found"},
		"TerraformAwaitsVolume": {func(w *world, ws *workspace) {
			fails("")(w, ws)
			ws.record("start", "starting", "")
			unbound(w, ws)
		}, "VolumeUnbound", "check its storage class"},
		"MountFails": {func(w *world, ws *workspace) {
			w.pod(ws, "{phase: Pending}")
			warn(w, "Pod", "dev-h-1", "Multi-Attach error")
		}, "PodPending", "Multi-Attach error"},
		"Image": {
			pod(`{containerStatuses: [{name: dev, image: "base:typo", state: {waiting: {reason: ErrImagePull, message: not found}}}]}`),
			"ImageNotPulled", "can't pull the image base:typo: not found",
		},
		"OutOfMemory": {
			pod(`{containerStatuses: [{name: dev, restartCount: 1, ready: true, lastState: {terminated: {reason: OOMKilled, exitCode: 137}}}]}`),
			"OutOfMemory", "too much memory",
		},
		"CrashPrintsSecrets": {
			pod(`{containerStatuses: [{name: dev, state: {terminated: {exitCode: 1, message: "bad hunter22 or ` + agentToken + `"}}}]}`),
			"Crashing", "bad [secret] or [secret]",
		},
		"PodRuns":       {func(_ *world, ws *workspace) { ws.record("start", "running", "timeout") }, "AgentNotReady", "can reach Coder's access URL"},
		"LogHasAToken":  {fails("Error: invalid " + agentToken), "BuildFailed", "invalid [secret]"},
		"SecretMissing": {secretVariable, "BuildFailed", "its log is in Coder"},
		"SecretVariable": {func(w *world, ws *workspace) {
			secretVariable(w, ws)
			w.apply(`{apiVersion: v1, kind: Secret, metadata: {namespace: coder, name: variable}, data: {value: aHVudGVyMjI=}}`)
		}, "BuildFailed", "no zone [secret]"},
		"ScriptFails": {func(_ *world, ws *workspace) {
			ws.Build.Resources[1].Agents[0] = inventory.Agent{Name: "dev", Status: "connected", Lifecycle: "start_error"}
		}, "AgentFailed", "A startup script"},
		"NoProvisioner": {func(w *world, ws *workspace) {
			ws.record("start", "pending", "")
			w.must(json.Unmarshal([]byte(`{"matched_provisioners": {"available": 0}}`), &ws.Build))
		}, "NoProvisioner", "No running provisioner"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			// Only the state ties these objects to their workspace.
			ws := w.running("dev", anonymous)
			ws.record("start", "running", "connecting")
			tc.given(w, ws)
			summary, text := w.problems(Flags{})
			w.equal("the problem", tc.problem, strings.TrimPrefix(summary, "dev:"))
			w.says(text, tc.says)
		})
	}
}

// Each case holds whether or not the template labels its objects.
func TestMismatches(t *testing.T) {
	now := metav1.NewTime(time.Now())
	for name, tc := range map[string]struct {
		given func(*world, style)
		want  string
	}{
		"None":              {func(w *world, s style) { w.running("dev", s) }, ""},
		"MadeSince":         {func(w *world, s style) { w.forget(w.running("dev", s)) }, "Unowned:Deployment Unowned:PersistentVolumeClaim"},
		"StartedSince":      {func(w *world, s style) { w.running("dev", s).record("stop", "stopped", "") }, "dev:Unrecorded"},
		"ProvisionerKilled": {func(w *world, s style) { w.running("dev", s).record("start", "failed", "") }, "dev:Unrecorded"},
		"StoppedSince":      {func(w *world, s style) { w.stopped("dev", s).record("start", "running", "disconnected") }, "dev:Drifted"},
		"VolumeGone":        {func(w *world, s style) { w.remove("PersistentVolumeClaim", w.stopped("dev", s)) }, "dev:VolumeMissing"},
		"VolumeBeingDeleted": {func(w *world, s style) {
			w.object("PersistentVolumeClaim", w.running("dev", s)).SetDeletionTimestamp(&now)
		}, "dev:VolumeMissing"},
		"RestartedSince": {func(w *world, s style) {
			ws := w.running("dev", s)
			ws.record("start", "running", "disconnected")
			w.object("Deployment", ws).SetUID("later")
		}, "dev:Drifted"},
		"PutBackByABackupTool": {func(w *world, s style) {
			ws := w.running("dev", s)
			for _, kind := range []string{"Deployment", "PersistentVolumeClaim"} {
				w.object(kind, ws).SetUID("restored")
				w.object(kind, ws).SetCreationTimestamp(now)
			}
		}, ""},
		"RestoredUnderAnotherName": {func(w *world, s style) {
			ws := w.stopped("dev", s)
			volume := w.object("PersistentVolumeClaim", ws)
			w.remove("PersistentVolumeClaim", ws)
			volume.SetName(ws.objectName + "-restored")
			volume.SetCreationTimestamp(now)
			w.objects[inventory.Ref{Kind: volume.GetKind(), Namespace: "work", Name: volume.GetName()}] = volume
		}, "dev:VolumeMissing"},
		"BuildUnderWay": {func(w *world, s style) {
			ws := w.running("dev", s)
			ws.record("start", "starting", "")
			w.object("Deployment", ws).SetCreationTimestamp(now)
		}, ""},
		"StopsDuringTheList": {func(w *world, s style) {
			ws := w.running("dev", s)
			ws.record("stop", "stopped", "")
			w.afterList = func() { w.remove("Deployment", ws) }
		}, ""},
		"MadeByHelm": {func(w *world, s style) {
			ws := w.running("dev", s)
			ws.record("stop", "stopped", "")
			w.object("Deployment", ws).SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "helm"}})
		}, ""},
		"OtherPeoplesObjects": {func(w *world, _ style) {
			w.apply(`{apiVersion: apps/v1, kind: Deployment, metadata: {namespace: work, name: cache, managedFields: [{manager: HashiCorp}]}}`)
			w.apply(`{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {namespace: work, name: pvc-%s}}`, "11111111-1111-4111-8111-111111111111")
		}, ""},
		"AnotherCoderIsLetIn": {func(w *world, s style) {
			w.forget(w.running("dev", s))
			w.access("work", "other")
		}, ""},
		"AnotherControlPlaneBeside": {func(w *world, s style) {
			w.forget(w.running("dev", s))
			w.controlPlane("second", "")
		}, ""},
	} {
		for _, s := range styles {
			t.Run(name+"/"+string(s), func(t *testing.T) {
				w := newWorld(t)
				w.running("well", s)
				tc.given(w, s)
				summary, _ := w.problems(Flags{Name: "coder"})
				w.equal("the problems", tc.want, summary)
			})
		}
	}
}

func TestTenantNamesTheNamespace(t *testing.T) {
	w := newWorld(t)
	w.isTenant = true
	w.remove("PersistentVolumeClaim", w.stopped("dev", labelled))

	summary, text := w.problems(Flags{})
	w.equal("the problems", "", summary)
	w.says(text, `the namespace "work", which wasn't compared`)
	summary, _ = w.problems(Flags{WorkspaceNamespace: []string{"work"}})
	w.equal("the problems", "dev:VolumeMissing", summary)
}

func TestRefusals(t *testing.T) {
	for says, given := range map[string]func(*world, *Flags){
		"bob, who isn't an owner":      func(w *world, _ *Flags) { w.roles = `[{"name":"template-admin"}]` },
		"has no operator's token":      func(w *world, _ *Flags) { w.controlPlane("coder", "") },
		"the server refuses the token": func(_ *world, f *Flags) { f.TokenFile = cli.Stdin },
		"--url must be":                func(_ *world, f *Flags) { f.URL = "coder.example.com" },
		"--workspace-namespace":        func(_ *world, f *Flags) { f.WorkspaceNamespace = []string{""} },
		"the server doesn't answer (404": func(w *world, _ *Flags) {
			w.objects[inventory.Ref{Kind: "CoderControlPlane", Namespace: "coder", Name: "coder"}].Object["status"].(map[string]any)["url"] = "http://gone.coder.svc"
		},
	} {
		t.Run(says, func(t *testing.T) {
			w := newWorld(t)
			var flags Flags
			given(w, &flags)
			_, err := w.run(&ListCmd{Flags: flags, Output: cli.Text}, strings.NewReader("another-token"))
			w.says(fmt.Sprint(err), says)
		})
	}
}

// A workspace that starts between two pages moves to the front of Coder's list, and pushes another out of sight.
func TestListShiftsBetweenPages(t *testing.T) {
	w := newWorld(t)
	for i := range 251 {
		w.stopped(fmt.Sprint("dev", i), labelled)
	}
	w.afterList = func() { w.workspaces = append(w.workspaces[250:251:251], w.workspaces[:250]...) }
	summary, _ := w.problems(Flags{})
	w.equal("the problems", "", summary)
}

// BenchmarkList lists 2,000 workspaces, of which half run and a hundredth can't pull their image. Its time includes
// that of the fake servers.
func BenchmarkList(b *testing.B) {
	// A real workspace takes about 5 KB of JSON.
	padding := json.RawMessage("[" + strings.Repeat(`{"display_name":"a field that isn't read","id":12345},`, 85) + "{}]")
	for _, s := range styles {
		b.Run(string(s), func(b *testing.B) {
			w := newWorld(b)
			for i := range 1000 {
				w.stopped(fmt.Sprint("stopped", i), s).Padding = padding
				ws := w.running(fmt.Sprint("running", i), s)
				ws.Padding = padding
				if i%50 == 0 {
					ws.record("start", "running", "timeout")
					w.pod(ws, `{containerStatuses: [{name: dev, state: {waiting: {reason: ErrImagePull}}}]}`)
				}
			}
			for b.Loop() {
				text, err := w.run(&ListCmd{Output: cli.Text}, nil)
				w.must(err)
				w.equal("the causes", 20, strings.Count(text, "can't pull"))
			}
			b.ReportMetric(float64(w.statesRead)/float64(b.N), "states/op")
		})
	}
}
