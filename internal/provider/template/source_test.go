package template_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	input "github.com/coderplane/coderplane/apis/input/v1alpha1"
	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/source"
	"github.com/coderplane/coderplane/internal/templatefiles"
)

const sourceAvailable = v1alpha1.ConditionSourceAvailable

// push makes a commit whose ID repeats a digit.
func push(e *ct.Env, digit, text string) {
	e.Source = &source.Snapshot{
		Revision: strings.Repeat(digit, 40), Subject: "Commit " + digit, Digest: "digest of " + text,
		Files: templatefiles.Files{"main.tf": {Data: []byte(ct.MainTF + "# " + text), Mode: 0o644}},
	}
}

func fromGit(e *ct.Env) *v1alpha1.Template {
	push(e, "1", "first")
	cr := ct.Template("starter")
	cr.Spec.ForProvider.Files, cr.Spec.ForProvider.Git = nil, &v1alpha1.GitSource{URL: "https://git.example.com/team/templates"}
	return cr
}

// recorder is a source that refuses every request, and keeps the last.
type recorder struct{ last *source.Request }

func (r recorder) Git(ctx context.Context, req source.Request) (*source.Snapshot, error) {
	req.Location = "git " + req.Location
	return r.OCI(ctx, req)
}

func (r recorder) OCI(_ context.Context, req source.Request) (*source.Snapshot, error) {
	*r.last = req
	return nil, &templatefiles.InvalidError{Message: "the path is missing"}
}

func TestSourceFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{"Push": {
		Arrange: func(e *ct.Env) reconciler.Managed {
			cr := fromGit(e)
			e.Ready(cr)
			push(e, "2", "second")
			return cr
		},
		Assert: versions(2, 2),
	}})
}

func TestSource(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Commits": {Reason: "A version shows the commit that made it, and the status the last one seen.", Run: func(e *ct.Env) {
			cr := fromGit(e)
			e.Ready(cr)
			push(e, "2", "first")
			e.ExpectRest(cr)
			versions(1, 1)(e)
			s := cr.Status.AtProvider
			v := ct.Get(e.Admin.TemplateVersion(e.Context(), uuid.MustParse(s.ActiveVersionID)))(e)
			_, message, _ := strings.Cut(v.Message, "\n")
			e.Equal("name, message and status",
				[]string{"1111111-", "Revision: " + strings.Repeat("1", 40) + " Commit 1", strings.Repeat("2", 40)},
				[]string{v.Name[:8], message, s.Source.Revision})
			push(e, "3", "second")
			e.ExpectRest(cr)
			push(e, "4", "first")
			e.ExpectRest(cr)
			versions(2, 1)(e)
		}},
		"Down": {Reason: "It only informs, unless the spec asks for something that isn't live.", Run: func(e *ct.Env) {
			cr := fromGit(e)
			e.Source = nil
			e.Expect(e.Apply(cr), v1alpha1.ReasonSourceUnavailable, "doesn't answer")
			push(e, "1", "first")
			e.ExpectRest(cr)
			expectCondition(e, cr, sourceAvailable, ct.Available)

			e.Source, cr.Spec.ForProvider.Description = nil, "Edited"
			e.ExpectRest(e.Apply(cr))
			expectCondition(e, cr, sourceAvailable, v1alpha1.ReasonSourceUnavailable, "doesn't answer")
			cr.Spec.ForProvider.Variables = []v1alpha1.TemplateVariable{{Name: "greeting", Value: "new"}}
			e.Expect(e.Apply(cr), v1alpha1.ReasonSourceUnavailable)
			cr.Spec.ForProvider.Variables, cr.Spec.ForProvider.Git.Ref = nil, "other"
			e.Expect(e.Apply(cr), v1alpha1.ReasonSourceUnavailable)
			versions(1, 1)(e)

			cr.Spec.ForProvider.Git = nil
			e.ExpectRest(edit(e, cr, "inline"))
			expectCondition(e, cr, sourceAvailable, "")
		}},
		"Interval": {Reason: "One shorter than the poll is kept.", Run: func(e *ct.Env) {
			cr := fromGit(e)
			cr.Spec.ForProvider.Git.Interval = "1s"
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "git.interval", "10s")
			cr.Spec.ForProvider.Git.Interval = "10s"
			e.Ready(cr)
			e.Equal("the wait", 10*time.Second, ct.Get(e.Reconcile(cr))(e).RequeueAfter)
		}},
		"Requests": {Reason: "Each field reaches the reader of its source.", Run: func(e *ct.Env) {
			cr, got, secret := fromGit(e), &source.Request{}, &v1alpha1.Reference{Name: "access"}
			e.Sources = recorder{got}
			cr.Spec.ForProvider.Git = &v1alpha1.GitSource{URL: "u", Ref: "r", Path: "p", CredentialsSecretRef: secret}
			e.Expect(e.Apply(cr), v1alpha1.ReasonInputMissing, `"access"`)
			e.PutSecret("access", map[string]string{"password": "of-the-source"})
			data := e.Secret("access").Data
			e.Expect(cr, v1alpha1.ReasonInvalid, "the path is missing")
			e.Equal("for Git", &source.Request{Location: "git u", Ref: "r", Path: "p", Secret: data, Interval: 54 * time.Second}, got)
			cr.Spec.ForProvider.Git = nil
			cr.Spec.ForProvider.OCI = &v1alpha1.OCISource{Image: "i", Path: "p", PullSecretRef: secret, Interval: "10m"}
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid)
			e.Equal("for OCI", &source.Request{Location: "i", Path: "p", Secret: data, Interval: 9 * time.Minute}, got)
		}},
		"UnreadablePolicy": {Reason: "A policy that the provider may not read might forbid the source.", Run: func(e *ct.Env) {
			cr := fromGit(e)
			e.Forbidden = input.PolicyName
			e.Expect(e.Apply(cr), v1alpha1.ReasonPolicyViolation, "may not read", "RBAC")
			e.Equal("calls", 0, len(e.Calls))
			e.Forbidden = ""
			e.ExpectRest(cr)
		}},
		"Policy": {Reason: "A source that the policy forbids, or may forbid, is never dialled.", Run: func(e *ct.Env) {
			cr, policy := fromGit(e), &unstructured.Unstructured{Object: map[string]any{
				"apiVersion": "apiextensions.crossplane.io/v1beta1", "kind": "EnvironmentConfig",
				"metadata": map[string]any{"name": input.PolicyName},
				"data":     map[string]any{"templateSources": []any{"https://git.example.com/platform"}},
			}}
			e.Must(e.Kube.Create(e.Context(), policy))
			e.Expect(e.Apply(cr), v1alpha1.ReasonPolicyViolation, "templateSources", "/platform")
			policy.Object["data"] = map[string]any{"templatesources": []any{}}
			e.Must(e.Kube.Update(e.Context(), policy))
			e.Expect(cr, v1alpha1.ReasonPolicyViolation, "templatesources")
			e.Equal("calls", 0, len(e.Calls))
			policy.Object["data"] = map[string]any{"templateSources": []any{"https://git.example.com/team"}, "maxStorage": "1Gi"}
			e.Must(e.Kube.Update(e.Context(), policy))
			e.ExpectRest(cr)
		}},
	})
}
