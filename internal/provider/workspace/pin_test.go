package workspace_test

import (
	"net/http"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// rehearsing returns the template starter, with rehearsals as they are by default.
func rehearsing(e *ct.Env) *v1alpha1.Template {
	tpl := ct.Template("starter")
	e.Reload(tpl)
	tpl.Spec.ForProvider.SkipRehearsal = false
	e.Ready(tpl)
	return tpl
}

func lost(e *ct.Env) (addresses []string) {
	e.Fake.EachWorkspace("dev", func(w *codertest.Workspace) { addresses = w.Lost })
	return addresses
}

func TestPinnedMove(t *testing.T) {
	// goingBack pins a running workspace with a second volume to a version that lacks it.
	goingBack := func(e *ct.Env) (*v1alpha1.Workspace, *v1alpha1.Template) {
		cr, spec := dev()
		first := publish(e, "")
		spec.TemplateVersion = publish(e, "codertest_volume.data")
		e.Ready(cr)
		tpl := rehearsing(e)
		e.ExpectRest(cr)
		spec.TemplateVersion = first
		e.Expect(e.Apply(cr), v1alpha1.ReasonTesting, "team/starter is rehearsing")
		return cr, tpl
	}
	ct.Run(t, newEnv, map[string]ct.Story{
		"Harmless": {Reason: "It moves after one rehearsal, with its parameters, in one build.", Run: func(e *ct.Env) {
			cr, spec := running(e)
			pin := publish(e, "codertest_mutable.added")
			publish(e, "active")
			tpl := rehearsing(e)
			spec.TemplateVersion, spec.Parameters = pin, map[string]string{"added": "yes"}
			e.Expect(e.Apply(cr), v1alpha1.ReasonTesting)
			is(e, "running", 1)

			tpl.Spec.ForProvider.KeepVersions = new(int32(0)) // It must spare the version that the workspace waits for.
			e.ExpectRest(e.Apply(tpl))
			e.ExpectRest(cr)
			is(e, "running", 2)
			e.Equal("the version", pin, cr.Status.AtProvider.TemplateVersion)
			e.ExpectRest(tpl)
			e.Equal("results that are kept", 0, len(tpl.Status.AtProvider.Rehearsals))
			e.Equal("workspaces made", 2, e.Count(http.MethodPost, "/workspaces"))
		}},
		"DestroysData": {Reason: "It stays, can still be stopped, and goes only on a person's word.", Run: func(e *ct.Env) {
			cr, tpl := goingBack(e)
			spec := &cr.Spec.ForProvider
			e.ExpectRest(tpl)
			e.Expect(cr, v1alpha1.ReasonDestroysData, "codertest_volume.data", "add approvedVersion: "+spec.TemplateVersion)

			spec.Running, spec.ApprovedVersion = new(false), "another"
			e.Expect(e.Apply(cr), v1alpha1.ReasonDestroysData)
			is(e, "stopped", 2)
			e.Equal("lost", []string(nil), lost(e))

			spec.ApprovedVersion = spec.TemplateVersion
			e.ExpectRest(e.Apply(cr))
			e.Equal("lost", []string{"codertest_volume.data"}, lost(e))
		}},
		"AllowanceWithdrawn": {Reason: "A result counts only under the test that gave it.", Run: func(e *ct.Env) {
			cr, tpl := goingBack(e)
			tpl.Spec.ForProvider.Test = &v1alpha1.TemplateTest{AllowReplace: []string{"codertest_volume.data"}}
			e.Ready(tpl)
			tpl.Spec.ForProvider.Test = nil
			e.Apply(tpl)
			e.Expect(cr, v1alpha1.ReasonTesting)
			e.Equal("lost", []string(nil), lost(e))
		}},
		"Clone": {Reason: "A copy of the database has the same IDs, and its Template has no say here.", Run: func(e *ct.Env) {
			cr, tpl := goingBack(e)
			config := &v1alpha1.ProviderConfig{ObjectMeta: ct.Meta(ct.Config)}
			e.Reload(config)
			config.ObjectMeta = ct.Meta("clone")
			e.Must(e.Kube.Create(e.Context(), config))
			clone := ct.Template("clone")
			clone.Spec = *tpl.Spec.DeepCopy()
			clone.Spec.ProviderConfigReference.Name = config.Name
			clone.Spec.ForProvider.AdoptExisting = true
			e.Ready(clone)
			for _, r := range clone.Status.AtProvider.Rehearsals {
				e.Equal("the clone has rehearsed the move", false, r.To == cr.Spec.ForProvider.TemplateVersion)
			}

			clone.Spec.ForProvider.SkipRehearsal = true
			e.Ready(clone)
			e.Expect(cr, v1alpha1.ReasonTesting, "team/starter is rehearsing")
			e.Equal("lost", []string(nil), lost(e))
		}},
		"OnlyObserves": {Reason: "A resource that will build nothing has nothing built for it.", Run: func(e *ct.Env) {
			cr, tpl := goingBack(e)
			cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Settle(e.Apply(cr))
			e.ExpectRest(tpl)
			e.Equal("workspaces made", 1, e.Count(http.MethodPost, "/workspaces"))
		}},
		"NoManager": {Reason: "Nothing can rehearse it.", Run: func(e *ct.Env) {
			cr, tpl := goingBack(e)
			tpl.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve)
			e.Ready(tpl)
			e.Expect(cr, v1alpha1.ReasonAwaitingApproval, "No Template resource")
			is(e, "running", 1)
		}},
		"Enforced": {Reason: "Undoing the owner's update is an update too.", Run: func(e *ct.Env) {
			cr, spec := dev()
			spec.TemplateVersion, spec.Enforce = publish(e, ""), []v1alpha1.WorkspaceField{v1alpha1.FieldTemplateVersion}
			e.Ready(cr)
			publish(e, "codertest_volume.data")
			tpl, w := rehearsing(e), current(e)
			update := codersdk.CreateWorkspaceBuildRequest{Transition: start, TemplateVersionID: w.TemplateActiveVersionID}
			ct.Get(e.Admin.CreateWorkspaceBuild(e.Context(), w.ID, update))(e)
			is(e, "running", 2)
			e.Expect(cr, v1alpha1.ReasonTesting)
			e.ExpectRest(tpl)
			e.Expect(cr, v1alpha1.ReasonDestroysData)
		}},
		"NeverBuilt": {Reason: "It holds nothing, and its version may be what is broken.", Run: func(e *ct.Env) {
			cr, spec := dev()
			spec.TemplateVersion = publish(e, codertest.FailsBuild)
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed)
			spec.TemplateVersion = publish(e, "")
			rehearsing(e)
			e.ExpectRest(e.Apply(cr))
		}},
	})
}

// Coder reads a workspace before its last build, so it may show one whose deletion has just succeeded.
func TestDeletedWhileItIsRead(t *testing.T) {
	e := newEnv(t)
	cr, spec := running(e)
	e.Fake.EachWorkspace("dev", func(w *codertest.Workspace) { w.Lingers = true })
	spec.DeletionPolicy = v1alpha1.WorkspaceDelete
	e.Delete(e.Apply(cr))
	for range 10 {
		_, _ = e.Reconcile(cr)
	}
	e.Equal("the resource exists", false, e.Reload(cr))
	e.Equal("builds", 1, e.Count(http.MethodPost, "/builds"))
}

func TestCreation(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"ClaimFails": {Reason: "The build that claims a prebuilt workspace is ours, whatever its number.", Run: func(e *ct.Env) {
			publish(e, codertest.FailsStart)
			e.Fake.SeedPrebuild("starter")
			cr, _ := dev()
			e.Expect(e.Apply(cr), v1alpha1.ReasonBuildFailed, "which is tried again")
			is(e, "failed", 2)
			publish(e, "repaired")
			e.ExpectRest(cr)
			is(e, "running", 3)
		}},
		"ExternalAuth": {Reason: "It is the owner who must act, and no token of ours would help.", Run: func(e *ct.Env) {
			publish(e, codertest.RequiresExternalAuth)
			cr, _ := dev()
			e.Apply(cr)
			if e.Version != codertest.Oldest {
				e.Expect(cr, v1alpha1.ReasonExternalAuthRequired, codertest.RequiresExternalAuth, "ask the owner")
				e.Fake.SeedExternalAuth(codertest.OwnerUsername)
			}
			e.ExpectRest(cr)
		}},
	})
}
