package template_test

import (
	"net/http"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/template"
)

func newEnv(t testing.TB) *ct.Env { return ct.New(t, template.Kind) }

func ready(e *ct.Env) *v1alpha1.Template {
	cr := ct.Template("starter")
	e.Ready(cr)
	return cr
}

func edit(e *ct.Env, cr *v1alpha1.Template, text string) reconciler.Managed {
	cr.Spec.ForProvider.Files = map[string]string{"main.tf": ct.MainTF + "# " + text}
	return e.Apply(cr)
}

func org(e *ct.Env) uuid.UUID { return ct.Get(e.Admin.OrganizationID(e.Context(), ""))(e) }

func templates(e *ct.Env) []codersdk.Template {
	return ct.Get(e.Admin.TemplatesByOrganization(e.Context(), org(e)))(e)
}

// versions checks how many versions were ever made, and which of them, from 1, the one template has active.
func versions(made, active int) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Helper()
		jobs, all := ct.Get(e.Admin.OrganizationProvisionerJobs(e.Context(), org(e), nil))(e), templates(e)
		if len(jobs) != made || len(all) != 1 {
			e.Fatalf("Coder has %d versions and %d templates, want %d and 1", len(jobs), len(all), made)
		}
		e.Equal("the active version", *jobs[made-active].Input.TemplateVersionID, all[0].ActiveVersionID)
	}
}

func secretVariable(e *ct.Env, cr *v1alpha1.Template, value string) {
	e.PutSecret("greeting", map[string]string{v1alpha1.KeyValue: value})
	cr.Spec.ForProvider.Variables = []v1alpha1.TemplateVariable{
		{Name: "greeting", SecretRef: &v1alpha1.SecretKeyReference{Name: "greeting"}},
	}
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(ct.Template("starter")) },
			Assert:  versions(1, 1),
		},
		"Edit": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				cr.Spec.ForProvider.Description = "Edited"
				return edit(e, cr, "edited")
			},
			Assert: versions(2, 2),
		},
		"BrokenEdit": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				secretVariable(e, cr, "repeated-by-terraform")
				return edit(e, cr, codertest.FailsImport)
			},
			Want:   v1alpha1.ReasonImportFailed,
			Assert: versions(2, 1),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("templates", 0, len(templates(e))) },
		},
	})
}

func TestTemplate(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"BrokenFirstImport": {
			Reason: "No template is made from a failed import, which is repeated only on request.",
			Run: func(e *ct.Env) {
				cr := ct.Template("starter")
				e.Expect(edit(e, cr, codertest.FailsImport), v1alpha1.ReasonImportFailed, "Invalid resource type")
				e.Equal("templates", 0, len(templates(e)))
				meta.AddAnnotations(cr, map[string]string{v1alpha1.AnnotationRetryImport: "1"})
				e.Expect(e.Apply(cr), v1alpha1.ReasonImportFailed)
				e.ExpectRest(edit(e, cr, "repaired"))
				versions(3, 3)(e)
			},
		},
		"ReleasedName": {Reason: "With another name, an upgrade of the provider would make a version.", Run: func(e *ct.Env) {
			cr := ct.Template("starter")
			secretVariable(e, cr, "of-the-release")
			e.Ready(cr)
			e.Equal("the name", "c791f859b25de0ea-1", cr.Status.AtProvider.ActiveVersion)
		}},
		"Revert": {
			Reason: "The status keeps the active version through a broken edit, and going back imports nothing.",
			Run: func(e *ct.Env) {
				cr := ct.Template("starter")
				e.ExpectRest(edit(e, cr, "first"))
				e.ExpectRest(edit(e, cr, "second"))
				active := cr.Status.AtProvider.ActiveVersionID
				e.Expect(edit(e, cr, codertest.FailsImport), v1alpha1.ReasonImportFailed)
				e.Equal("activeVersionID", active, cr.Status.AtProvider.ActiveVersionID)
				e.ExpectRest(edit(e, cr, "first"))
				versions(3, 1)(e)
			},
		},
		"Unparsable": {
			Reason: "Content that Coder can't parse is uploaded once, since uploads are few.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Expect(edit(e, cr, codertest.FailsParse), v1alpha1.ReasonImportFailed, "Unclosed")
				e.Equal("uploads", 2, e.Count(http.MethodPost, "/files"))
				e.ExpectRest(edit(e, cr, "repaired"))
			},
		},
		"NoProvisioner": {
			Reason: "A job that Coder gave up on is made again, so a late provisioner still gets it.",
			Run: func(e *ct.Env) {
				e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
				cr := ct.Template("starter")
				cr.Spec.ForProvider.ProvisionerTags = map[string]string{"site": "eu"}
				e.Expect(e.Apply(cr), v1alpha1.ReasonNoProvisioner, "site=eu")
				e.Fake.ReapJobs()
				e.Expect(cr, v1alpha1.ReasonNoProvisioner)
				e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = false })
				ct.Get(e.Reconcile(cr))(e)
				e.ExpectRest(cr)
				versions(2, 2)(e)
			},
		},
		"NoProvisionerForAnEdit": {Reason: "Coder's list of versions doesn't tell.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.Configure(func(s *codertest.Settings) { s.NoProvisioners = true })
			e.Expect(edit(e, cr, "edited"), v1alpha1.ReasonNoProvisioner)
		}},
		"Inputs": {
			Reason: "A change in the ConfigMap or in a variable's Secret makes one version, and a change of settings none.",
			Run: func(e *ct.Env) {
				cr, cm := ct.Template(
					"starter",
				), &corev1.ConfigMap{
					ObjectMeta: ct.Meta("files"),
					Data:       map[string]string{"main.tf": ct.MainTF},
				}
				cr.Spec.ForProvider.Files, cr.Spec.ForProvider.ConfigMapRef = nil, &v1alpha1.Reference{Name: "files"}
				secretVariable(e, cr, "first-value")
				e.Expect(e.Apply(cr), v1alpha1.ReasonInputMissing, `"files"`)
				e.Must(e.Kube.Create(e.Context(), cm))
				e.ExpectRest(cr)
				cm.BinaryData = map[string][]byte{"logo.png": {0xff}}
				e.Must(e.Kube.Update(e.Context(), cm))
				e.ExpectRest(cr)
				secretVariable(e, cr, "second-value")
				e.ExpectRest(cr)
				cr.Spec.ForProvider.Name, cr.Spec.ForProvider.DefaultTTL = "renamed", "1h30m"
				e.ExpectRest(e.Apply(cr))
				versions(3, 3)(e)
				e.Equal(
					"name and TTL",
					[]any{"renamed", int64(5400000)},
					[]any{templates(e)[0].Name, templates(e)[0].DefaultTTLMillis},
				)
			},
		},
		"Retained": {
			Reason: "A template left by an earlier resource of this name is ours, with no upload.",
			Run: func(e *ct.Env) {
				cr := ct.Template("starter")
				cr.Spec.ManagedResourceSpec = ct.Spec(
					xpv2.ManagementActionObserve,
					xpv2.ManagementActionCreate,
					xpv2.ManagementActionUpdate,
				)
				e.Ready(cr)
				e.Delete(cr)
				e.Expect(cr, ct.Gone)
				ready(e)
				e.Equal("uploads", 1, e.Count(http.MethodPost, "/files"))
			},
		},
		"NameTaken": {Reason: "Another resource's template is changed only under adoptExisting.", Run: func(e *ct.Env) {
			ready(e)
			other := ct.Template("other")
			other.Spec.ForProvider.Name = "starter"
			e.Expect(e.Apply(other), v1alpha1.ReasonNameTaken, "adoptExisting")
			e.Delete(other)
			e.Expect(other, ct.Gone)
			versions(1, 1)(e)
			other = ct.Template("other")
			other.Spec.ForProvider.Name, other.Spec.ForProvider.AdoptExisting = "starter", true
			e.Ready(other)
			versions(2, 2)(e)
		}},
		"RenameOntoAnother": {
			Reason: "After a rename that failed, deletion removes our template and not the one with the name.",
			Run: func(e *ct.Env) {
				cr, other := ready(e), ct.Template("other")
				e.Ready(other)
				cr.Spec.ForProvider.Name = "other"
				e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
				e.Delete(cr)
				e.Expect(cr, ct.Gone)
				e.Equal("templates", 1, len(templates(e)))
				e.Equal("the one that is left", other.Status.AtProvider.ID, templates(e)[0].ID.String())
			},
		},
		"Settings": {Reason: "A TTL can go back to none, and what the spec doesn't name stays.", Run: func(e *ct.Env) {
			cr := ready(e)
			theirs := codersdk.UpdateTemplateMeta{AllowUserCancelWorkspaceJobs: new(true)}
			ct.Get(e.Admin.UpdateTemplateMeta(e.Context(), templates(e)[0].ID, theirs))(e)
			for _, ttl := range []string{"8h", "0h"} {
				cr.Spec.ForProvider.DefaultTTL = ttl
				e.ExpectRest(e.Apply(cr))
			}
			got := templates(e)[0]
			e.Equal("TTL and their setting", []any{int64(0), true}, []any{got.DefaultTTLMillis, got.AllowUserCancelWorkspaceJobs})
		}},
		"RenameDeprecated": {
			Reason: "Coder's list leaves a deprecated template out, which must not lead to a second one.",
			Run: func(e *ct.Env) {
				e.Fake.SeedLicense()
				cr := ready(e)
				id := templates(e)[0].ID
				ct.Get(
					e.Admin.UpdateTemplateMeta(e.Context(), id, codersdk.UpdateTemplateMeta{DeprecationMessage: new("Use another.")}),
				)(e)
				cr.Spec.ForProvider.Name = "legacy"
				e.ExpectRest(e.Apply(cr))
				e.Equal("the template", id, ct.Get(e.Admin.TemplateByName(e.Context(), org(e), "legacy"))(e).ID)
			},
		},
		"InUse": {
			Reason: "Workspaces hold a deletion for as long as it takes, but never a namespace's.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Fake.SeedWorkspaces("starter", true)
				e.Delete(cr)
				e.Expect(cr, v1alpha1.ReasonInUse, "workspaces")
				e.Advance(2 * ct.DeletionTimeout)
				e.Expect(cr, v1alpha1.ReasonInUse)
				e.Terminating = true
				e.Expect(cr, ct.Gone)
				versions(1, 1)(e)
			},
		},
	})
}
