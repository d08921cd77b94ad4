package template_test

import (
	"net/http"
	"strings"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

const home = "codertest_volume.home "

func withTest() *v1alpha1.Template {
	cr := ct.Template("starter")
	cr.Spec.ForProvider.Test = &v1alpha1.TemplateTest{Timeout: "10s"}
	return cr
}

// live returns a template with that text, which has a test for its next version.
func live(e *ct.Env, text string) *v1alpha1.Template {
	e.Helper()
	cr := ct.Template("starter")
	e.Expect(edit(e, cr, text), ct.Available)
	cr.Spec.ForProvider.Test = withTest().Spec.ForProvider.Test
	return cr
}

func retryTest(e *ct.Env, cr *v1alpha1.Template, value string) reconciler.Managed {
	meta.AddAnnotations(cr, map[string]string{v1alpha1.AnnotationRetryTest: value})
	return e.Apply(cr)
}

// approve takes the name from the message, as a person does.
func approve(e *ct.Env, cr *v1alpha1.Template) {
	e.Helper()
	e.Expect(cr, v1alpha1.ReasonAwaitingApproval, "approvedVersion", cr.Status.AtProvider.PendingVersion)
	cr.Spec.ForProvider.ApprovedVersion = cr.Status.AtProvider.PendingVersion
	e.ExpectRest(e.Apply(cr))
	e.Equal("the active version", cr.Spec.ForProvider.ApprovedVersion, cr.Status.AtProvider.ActiveVersion)
}

// tests counts the test workspaces that were ever asked for.
func tests(e *ct.Env) int { return e.Count(http.MethodPost, "/workspaces") }

func noTestWorkspace(e *ct.Env) {
	e.Helper()
	e.Fake.EachWorkspace("test-", func(w *codertest.Workspace) { e.Errorf("a test workspace is left, with %v", w.Volumes) })
}

// reconcileUntil stops in the middle of a test.
func reconcileUntil(e *ct.Env, cr *v1alpha1.Template, step v1alpha1.TestStep) {
	e.Helper()
	for range 40 {
		ct.Get(e.Reconcile(cr))(e)
		if e.Reload(cr); cr.Status.AtProvider.TestWorkspace != nil && cr.Status.AtProvider.TestWorkspace.Step == step {
			return
		}
	}
	e.Fatalf("the test never reaches the step %s", step)
}

// workspace makes one for a person on the active version, and takes it through those transitions.
func workspace(e *ct.Env, name string, then ...codersdk.WorkspaceTransition) uuid.UUID {
	req := codersdk.CreateWorkspaceRequest{Name: name, TemplateID: templates(e)[0].ID}
	id := ct.Get(e.Admin.CreateUserWorkspace(e.Context(), codersdk.Me, req))(e).ID
	built(e, id)
	for _, transition := range then {
		build(e, id, transition)
	}
	return id
}

const (
	start = codersdk.WorkspaceTransitionStart
	stop  = codersdk.WorkspaceTransitionStop
)

func build(e *ct.Env, id uuid.UUID, transition codersdk.WorkspaceTransition) {
	ct.Get(e.Admin.CreateWorkspaceBuild(e.Context(), id, codersdk.CreateWorkspaceBuildRequest{Transition: transition}))(e)
	built(e, id)
}

func built(e *ct.Env, id uuid.UUID) (w codersdk.Workspace) {
	for range 3 {
		w = ct.Get(e.Admin.Workspace(e.Context(), id))(e)
	}
	return w
}

func expectCondition(e *ct.Env, cr *v1alpha1.Template, name xpv2.ConditionType, reason string, words ...string) {
	e.Helper()
	c := cr.GetCondition(name)
	e.Equal("the reason of "+string(name)+", which says "+c.Message, reason, string(c.Reason))
	for _, word := range words {
		if !strings.Contains(c.Message, word) {
			e.Errorf("the message %q lacks %q", c.Message, word)
		}
	}
}
