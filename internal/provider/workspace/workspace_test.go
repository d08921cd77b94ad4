package workspace_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestFaults(t *testing.T) {
	var pin string
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				publish(e, "")
				cr, spec := dev()
				spec.Parameters, spec.TTL = map[string]string{"region": "eu"}, "0h"
				return e.Apply(cr)
			},
			Assert: func(e *ct.Env) {
				is(e, "running", 1)
				hasParameters(e, "size=default shell=default region=eu")
				e.Equal("the TTL", (*int64)(nil), current(e).TTLMillis)
			},
		},
		"EditEverything": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr, spec := running(e)
				pin = publish(e, "edited")
				spec.Running, spec.TemplateVersion, spec.AutostartSchedule = new(false), pin, new(weekday)
				spec.Parameters = map[string]string{"size": "large"}
				return e.Apply(cr)
			},
			Assert: func(e *ct.Env) {
				is(e, "stopped", 2)
				hasParameters(e, "size=large shell=default region=default")
				e.Equal("the version", pin, current(e).LatestBuild.TemplateVersionName)
			},
		},
		"RetryOnACorrectedTemplate": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				publish(e, codertest.FailsStart)
				cr, _ := dev()
				e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed)
				publish(e, "")
				return cr
			},
			Assert: func(e *ct.Env) { is(e, "running", 2) },
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr, spec := running(e)
				spec.DeletionPolicy = v1alpha1.WorkspaceDelete
				e.Delete(e.Apply(cr))
				return cr
			},
			Want:   ct.Gone,
			Assert: func(e *ct.Env) { volumes(e, 0) },
		},
		"Retain": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr, _ := running(e)
				e.Delete(cr)
				return cr
			},
			Want: ct.Gone,
			Assert: func(e *ct.Env) {
				successor, _ := dev()
				e.Ready(successor)
				is(e, "running", 1)
			},
		},
	})
}

func TestEdits(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"NameOfDigits": {Reason: "A template's name of 32 digits is no ID.", Run: func(e *ct.Env) {
			name := strings.Repeat("a1", 16)
			e.Ready(ct.Template(name))
			e.Ready(ct.Workspace("dev", codertest.OwnerUsername, name))
			e.Equal("the template", name, current(e).TemplateName)
		}},
		"Autostop": {Reason: "Coder's autostop stands, through other edits and the loss of the status.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			e.Fake.Autostop(current(e).ID)
			e.Expect(cr, v1alpha1.ReasonStopped, "Coder's autostop")
			cr.Status = v1alpha1.WorkspaceStatus{}
			e.Must(e.Kube.Status().Update(e.Context(), cr))
			spec.TTL = "90m30s"
			e.Expect(e.Apply(cr), v1alpha1.ReasonStopped)
			e.Equal("the TTL", "1h30m0s", cr.Status.AtProvider.TTL)
			spec.Running = nil
			e.ExpectRest(e.Apply(cr))
			is(e, "stopped", 2)
			spec.Running = new(true)
			e.ExpectRest(e.Apply(cr))
			is(e, "running", 3)
		}},
		"Stopped": {Reason: "A new workspace is started and then stopped. Its owner may start it.", Run: func(e *ct.Env) {
			publish(e, "")
			cr, spec := dev()
			spec.Running = new(false)
			e.ExpectRest(e.Apply(cr))
			is(e, "stopped", 2)
			ownerBuilds(e, start)
			e.Expect(cr, v1alpha1.ReasonStarted, "someone")
			is(e, "running", 3)
		}},
		"OwnerIsQuicker": {Reason: "A build that its owner undoes before we look isn't repeated.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			spec.Running = new(false)
			ct.Get(e.Reconcile(e.Apply(cr)))(e)
			ownerBuilds(e, start)
			e.Expect(cr, v1alpha1.ReasonStarted)
			is(e, "running", 3)
		}},
		"Enforce": {Reason: "What the owner changes is restored only if enforce lists it.", Run: func(e *ct.Env) {
			pin := publish(e, "")
			cr, spec := dev()
			spec.TemplateVersion, spec.TTL, spec.AutostartSchedule = pin, "8h", new(weekday)
			spec.Parameters = map[string]string{"size": "large"}
			e.Ready(cr)
			wanted := cr.Status.AtProvider

			publish(e, "edited")
			ctx, w := e.Context(), current(e)
			e.Must(e.Admin.UpdateWorkspaceTTL(ctx, w.ID, codersdk.UpdateWorkspaceTTLRequest{}))
			e.Must(e.Admin.UpdateWorkspaceAutostart(ctx, w.ID, codersdk.UpdateWorkspaceAutostartRequest{}))
			ct.Get(e.Admin.CreateWorkspaceBuild(ctx, w.ID, codersdk.CreateWorkspaceBuildRequest{
				Transition: stop, TemplateVersionID: w.TemplateActiveVersionID,
				RichParameterValues: []codersdk.WorkspaceBuildParameter{{Name: "size", Value: "small"}},
			}))(e)
			e.Expect(cr, v1alpha1.ReasonStopped)
			e.Equal("changes of the schedule", 0, e.Count(http.MethodPut, ""))
			is(e, "stopped", 2)

			spec.Enforce = []v1alpha1.WorkspaceField{"running", "templateVersion", "parameters", "autostartSchedule", "ttl"}
			e.ExpectRest(e.Apply(cr))
			wanted.BuildNumber, wanted.Outdated = 3, true
			e.Equal("the status", wanted, cr.Status.AtProvider)
			hasParameters(e, "size=large shell=default region=default")
		}},
		"Parameters": {Reason: "Only an edited parameter is sent, and a stopped workspace stays so.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			spec.Parameters = map[string]string{"size": "large", "shell": "zsh"}
			e.Ready(cr)
			ownerBuilds(e, stop, codersdk.WorkspaceBuildParameter{Name: "shell", Value: "fish"})
			spec.Parameters["size"] = "huge"
			e.Expect(e.Apply(cr), v1alpha1.ReasonStopped)
			is(e, "stopped", 4)
			hasParameters(e, "size=huge shell=fish region=default")
		}},
		"Versions": {Reason: "Neither a new active version nor a start updates it. A pin does.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			publish(e, "edited")
			for _, on := range []bool{true, false, true} {
				spec.Running = &on
				e.ExpectRest(e.Apply(cr))
				e.Equal("outdated", true, cr.Status.AtProvider.Outdated)
			}
			spec.TemplateVersion = current(e).TemplateActiveVersionID.String()
			e.ExpectRest(e.Apply(cr))
			e.Equal("outdated", false, cr.Status.AtProvider.Outdated)
			is(e, "running", 4)
		}},
		"BadInput": {Reason: "Each is named, and builds nothing.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			first := current(e).LatestBuild
			spec.TemplateVersion = publish(e, "edited")
			e.Ready(cr)
			e.Must(e.Admin.SetArchiveTemplateVersion(e.Context(), first.TemplateVersionID, true))
			good := *spec
			for _, bad := range []struct {
				edit         func()
				reason, says string
			}{
				{func() { spec.Parameters = map[string]string{"sise": "x"} }, v1alpha1.ReasonInvalid, `["sise"]`},
				{func() { spec.Parameters = map[string]string{"region": "us"} }, v1alpha1.ReasonInvalid, "Immutable"},
				{func() { spec.TemplateVersion = "none" }, v1alpha1.ReasonInputMissing, "templateVersion"},
				{func() { spec.TemplateVersion = first.TemplateVersionName }, v1alpha1.ReasonInvalid, "archived"},
				{func() {
					spec.TemplateVersion = strings.ReplaceAll(current(e).TemplateActiveVersionID.String(), "-", "")
				}, v1alpha1.ReasonInputMissing, "templateVersion"},
				{func() { spec.TTL = "30s" }, v1alpha1.ReasonInvalid, "ttl"},
				{func() { spec.AutostartSchedule = new("daily") }, v1alpha1.ReasonInvalid, "schedule"},
				{func() { spec.Name, spec.Running = "other", new(false) }, v1alpha1.ReasonInvalid, "names another"},
				{func() { spec.User = "nobody" }, v1alpha1.ReasonInputMissing, `user "nobody"`},
				{func() { spec.Template = "none" }, v1alpha1.ReasonInputMissing, `template "none"`},
			} {
				bad.edit()
				e.Expect(e.Apply(cr), bad.reason, bad.says)
				*spec = good
				e.Ready(cr)
			}
			is(e, "running", 2)
		}},
	})
}

func TestFailures(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"BacksOff": {Reason: "Our failed build is quoted, and repeated ever less often.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			publish(e, "edited")
			failing(e, true)
			spec.Running = new(false)
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed, "fails to stop", "quota exceeded")
			for i, pause := range []time.Duration{30 * time.Second, time.Minute, 2 * time.Minute} {
				e.Advance(pause - 10*time.Second)
				e.Expect(cr, v1alpha1.ReasonBuildFailed)
				is(e, "failed", 2+i)
				e.Advance(10 * time.Second)
				e.Expect(cr, v1alpha1.ReasonBuildFailed)
				is(e, "failed", 3+i)
			}
			failing(e, false)
			spec.Parameters = map[string]string{"size": "small"} // An edit needn't wait.
			e.ExpectRest(e.Apply(cr))
			is(e, "stopped", 6)
			e.Equal("outdated", true, cr.Status.AtProvider.Outdated)
		}},
		"SecretVariable": {Reason: "A template's secret is blanked, or else the log isn't quoted.", Run: func(e *ct.Env) {
			const secret = "quota exceeded" // What the fake's Terraform says.
			e.PutSecret("greeting", map[string]string{v1alpha1.KeyValue: secret})
			tpl := ct.Template("starter")
			tpl.Spec.ForProvider.Files["main.tf"] += "# " + codertest.FailsStart
			tpl.Spec.ForProvider.Variables = []v1alpha1.TemplateVariable{
				{Name: "greeting", SecretRef: &v1alpha1.SecretKeyReference{Name: "greeting"}},
			}
			e.Ready(tpl)
			cr, _ := dev()
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed, "Error: [secret]")
			e.DeleteSecret("greeting")
			e.Expect(cr, v1alpha1.ReasonBuildFailed, "Coder has the build's log")

			e.PutSecret("greeting", map[string]string{v1alpha1.KeyValue: secret})
			theirs := ct.Template("starter")
			theirs.Namespace, theirs.Spec = "another", tpl.Spec
			e.Apply(theirs)
			e.Expect(cr, v1alpha1.ReasonBuildFailed, "Error: [secret]")
			theirs.Status = tpl.Status
			e.Must(e.Kube.Status().Update(e.Context(), theirs))
			e.Expect(cr, v1alpha1.ReasonBuildFailed, "Coder has the build's log")
		}},
		"OwnersBuild": {Reason: "The owner's failed build is only reported, unless running is enforced.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			failing(e, true)
			ownerBuilds(e, start)
			e.Advance(24 * time.Hour)
			e.Expect(cr, v1alpha1.ReasonBuildFailed, "left to its owner", "quota exceeded")
			is(e, "failed", 2)
			spec.Enforce = []v1alpha1.WorkspaceField{v1alpha1.FieldRunning}
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed, "tried again")
			is(e, "failed", 3)
		}},
		"Cancelled": {Reason: "A build that someone cancels isn't repeated.", Run: func(e *ct.Env) {
			publish(e, codertest.HangsStart)
			cr, _ := dev()
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuilding)
			e.Must(e.Admin.CancelWorkspaceBuild(e.Context(), current(e).LatestBuild.ID, codersdk.CancelWorkspaceBuildParams{}))
			e.Expect(cr, v1alpha1.ReasonBuildFailed)
			e.Advance(24 * time.Hour)
			e.Expect(cr, v1alpha1.ReasonBuildFailed, "cancelled")
			is(e, "canceled", 1)
		}},
		"NoProvisioner": {Reason: "A build that nothing can take says so.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
			spec.Running = new(false)
			e.Expect(e.Apply(cr), v1alpha1.ReasonNoProvisioner)
		}},
		"Agents": {Reason: "Ready needs every agent to be of use.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			for _, tc := range [][]string{
				{codertest.NeverConnects, v1alpha1.ReasonAgentNotReady, "hasn't connected"},
				{codertest.UnhealthyApp, v1alpha1.ReasonAgentNotReady, `app "editor"`},
				{codertest.FailsScript, v1alpha1.ReasonAgentFailed, `agent "main"`},
				{codertest.NoAgent, ct.Available, ""},
			} {
				spec.TemplateVersion = publish(e, tc[0])
				e.Expect(e.Apply(cr), tc[1], tc[2])
			}
		}},
	})
}

func TestOwnership(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"References": {Reason: "It waits for a User and a Template, and its deletion needs neither.", Run: func(e *ct.Env) {
			cr, spec := dev()
			spec.User, spec.UserRef, spec.DeletionPolicy = "", &v1alpha1.Reference{Name: "alice"}, v1alpha1.WorkspaceDelete
			spec.Template, spec.TemplateSelector = "", &v1alpha1.Selector{}
			e.Expect(e.Apply(cr), v1alpha1.ReasonInputMissing, "userRef")
			alice := ct.User("alice")
			alice.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate)
			e.Ready(alice)
			e.Expect(cr, v1alpha1.ReasonInputMissing, "templateSelector")
			publish(e, "")
			e.ExpectRest(cr)
			e.Equal("the owner", "alice", cr.Status.AtProvider.User)
			e.Delete(alice)
			e.Expect(alice, ct.Gone)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			volumes(e, 0)
		}},
		"Adopt": {Reason: "Someone's workspace is neither changed nor deleted without adoptExisting.", Run: func(e *ct.Env) {
			publish(e, "")
			ownerCreates(e)
			cr, spec := dev()
			spec.Running, spec.DeletionPolicy = new(false), v1alpha1.WorkspaceDelete
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			is(e, "running", 1)
			spec.AdoptExisting = true
			e.ExpectRest(e.Apply(cr))
			is(e, "stopped", 2)
		}},
		"NoUpdate": {Reason: "A resource that may create or delete does more than look.", Run: func(e *ct.Env) {
			publish(e, "")
			ownerCreates(e)
			cr, spec := dev()
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionDelete)
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
			spec.AdoptExisting, spec.DeletionPolicy = true, v1alpha1.WorkspaceDelete
			e.Ready(cr)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			volumes(e, 0)
		}},
		"Import": {Reason: "An external name imports the workspace.", Run: func(e *ct.Env) {
			publish(e, "")
			cr, spec := dev()
			spec.Running = new(false)
			meta.SetExternalName(cr, "dev")
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "external-name")
			meta.SetExternalName(cr, ownerCreates(e).String())
			e.ExpectRest(e.Apply(cr))
			is(e, "stopped", 2)
		}},
		"WrongImport": {Reason: "The ID of a workspace that the spec doesn't name costs no data.", Run: func(e *ct.Env) {
			publish(e, "")
			cr, spec := dev()
			spec.Name, spec.Running, spec.DeletionPolicy = "other", new(false), v1alpha1.WorkspaceDelete
			meta.SetExternalName(cr, ownerCreates(e).String())
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "names another")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			is(e, "running", 1)
		}},
		"Observe": {Reason: "Looking fills the status, and takes nothing over.", Run: func(e *ct.Env) {
			publish(e, "")
			cr, spec := dev()
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Expect(e.Apply(cr), v1alpha1.ReasonNotFound)
			id := ownerCreates(e)
			e.ExpectRest(cr)
			e.Equal("the ID", id.String(), cr.Status.AtProvider.ID)
			e.Calls, spec.Running = nil, new(false)
			e.Expect(e.Apply(cr), v1alpha1.ReasonUpdating, "managementPolicies")
			e.Equal("calls to other paths", len(e.Calls), e.Count(http.MethodGet, "/workspaces/"+id.String()))
			cr.Spec.ManagedResourceSpec = ct.Spec()
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
			is(e, "running", 1)
		}},
		"OwnerDeletes": {Reason: "A deleted workspace returns only on request.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			ownerBuilds(e, destroy)
			e.Expect(cr, v1alpha1.ReasonDeleted)
			volumes(e, 0)
			meta.RemoveAnnotations(cr, meta.AnnotationKeyExternalName)
			e.Ready(cr)
			ownerBuilds(e, destroy)
			spec.Enforce = []v1alpha1.WorkspaceField{v1alpha1.FieldRunning}
			e.ExpectRest(e.Apply(cr))
			is(e, "running", 1)
		}},
		"DeletedWhileMade": {Reason: "A workspace whose ID was never recorded is deleted too.", Run: func(e *ct.Env) {
			publish(e, "")
			cr, spec := dev()
			spec.DeletionPolicy = v1alpha1.WorkspaceDelete
			ct.Get(e.Reconcile(e.Apply(cr)))(e)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			volumes(e, 0)
		}},
		"DeletionFails": {Reason: "The resource stays until Terraform succeeds, and never orphans.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			failing(e, true)
			spec.DeletionPolicy = v1alpha1.WorkspaceDelete
			e.Delete(e.Apply(cr))
			for builds := 2; builds < 4; builds++ {
				e.Expect(cr, v1alpha1.ReasonInUse, "quota exceeded", "Retain")
				is(e, "failed", builds)
				e.Advance(time.Hour)
			}
			volumes(e, 1)
			failing(e, false)
			e.Expect(cr, ct.Gone)
			volumes(e, 0)
		}},
		"NeverBuilt": {Reason: "A corrected template deletes what a broken one could neither start nor delete.", Run: func(e *ct.Env) {
			publish(e, codertest.FailsStart+" "+codertest.FailsDelete)
			cr, spec := dev()
			spec.DeletionPolicy = v1alpha1.WorkspaceDelete
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed)
			e.Delete(cr)
			e.Expect(cr, v1alpha1.ReasonInUse, "quota exceeded")
			publish(e, "")
			e.Expect(cr, ct.Gone)
			volumes(e, 0)
		}},
		"NamespaceGoes": {Reason: "A namespace that takes no marker doesn't hold the deletion up.", Run: func(e *ct.Env) {
			cr, _ := running(e)
			e.Terminating, e.Down = true, true
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			volumes(e, 1)
		}},
	})
}

// Coder limits the calls to each path, so a poll that calls only its own workspace's is within the limit at any number.
func TestCallsAtRest(t *testing.T) {
	e := newEnv(t)
	cr, spec := dev()
	spec.TemplateVersion, spec.Organization = publish(e, ""), "coder"
	spec.Parameters, spec.TTL, spec.AutostartSchedule = map[string]string{"size": "large"}, "8h", new(weekday)
	poll := func(reason string, more ...string) {
		t.Helper()
		e.Expect(e.Apply(cr), reason)
		e.Calls, e.Writes = nil, 0
		e.Advance(time.Hour)
		wait := ct.Get(e.Reconcile(cr))(e).RequeueAfter
		e.Equal("calls", append([]string{"GET /workspaces/" + cr.Status.AtProvider.ID}, more...), e.Calls)
		e.Equal("writes", 0, e.Writes)
		e.Equal("it waits for a poll", true, wait >= ct.Poll*9/10)
	}
	poll(ct.Available)
	e.Fake.Autostop(current(e).ID)
	poll(v1alpha1.ReasonStopped)
	spec.Enforce = []v1alpha1.WorkspaceField{"templateVersion", "parameters", "autostartSchedule", "ttl"}
	poll(v1alpha1.ReasonStopped, "GET /workspacebuilds/"+current(e).LatestBuild.ID.String()+"/parameters")
}
