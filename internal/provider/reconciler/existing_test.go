package reconciler_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func strangeTemplate(e *ct.Env) object {
	o := existingTemplate(e, "Pushed by hand")
	o.id = ct.Get(e.Admin.TemplateByName(e.Context(), organization(e), "starter"))(e).ID.String()
	return o
}

// strangers are someone else's objects, each with the ID that Coder shows, and a resource that matches it.
var strangers = map[string]func(*ct.Env) object{
	"Proxy":    existingProxy,
	"Template": strangeTemplate,
	"Key": func(e *ct.Env) object {
		o := existingKey(e)
		_, o.id, _ = strings.Cut(o.id, "/")
		return o
	},
	"License": func(e *ct.Env) object {
		o := existingLicense(e)
		o.id = ct.Get(e.Admin.Licenses(e.Context()))(e)[1].UUID.String()
		return o
	},
	"User": func(e *ct.Env) object {
		o := existingUser(e)
		e.Fake.SeedEmail("admin", "admin@example.com")
		return o
	},
}

// observer takes from a resource all that only a change needs.
func observer(o object) object {
	o.resource.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionObserve})
	o.resource.SetWriteConnectionSecretToReference(nil)
	switch cr := o.resource.(type) {
	case *v1alpha1.User:
		cr.Spec.ForProvider = v1alpha1.UserParameters{Username: cr.Spec.ForProvider.Username}
	case *v1alpha1.Template:
		cr.Spec.ForProvider.Files = nil
	case *v1alpha1.License:
		cr.Spec.ForProvider = v1alpha1.LicenseParameters{}
	}
	return o
}

func rename(mg reconciler.Managed, name string) {
	switch cr := mg.(type) {
	case *v1alpha1.User:
		cr.Spec.ForProvider.Username = name
	case *v1alpha1.Template:
		cr.Spec.ForProvider.Name = name
	case *v1alpha1.ProxyRegistration:
		cr.Spec.ForProvider.Name = name
	case *v1alpha1.ProvisionerKey:
		cr.Spec.ForProvider.Name = name
	}
}

// shown returns the ID in a resource's status, and the name under which it has observed its object.
func shown(e *ct.Env, mg reconciler.Managed) (id, name string) {
	var got struct {
		Status struct {
			AtProvider struct {
				ID       string
				Observed struct{ Name, Username string }
			}
		}
	}
	e.Must(json.Unmarshal(ct.Get(json.Marshal(mg))(e), &got))
	at := got.Status.AtProvider
	return at.ID, at.Observed.Name + at.Observed.Username
}

// untouched returns a check that neither Coder nor any Secret has changed since.
func untouched(e *ct.Env) func() {
	secrets := func() []corev1.Secret {
		all := &corev1.SecretList{}
		e.Must(e.Kube.List(e.Context(), all))
		return all.Items
	}
	before, calls := secrets(), len(e.Calls)
	return func() {
		e.Helper()
		e.Equal("the Secrets", before, secrets())
		changes := slices.DeleteFunc(slices.Clone(e.Calls[calls:]), func(c string) bool { return strings.HasPrefix(c, http.MethodGet) })
		e.Equal("changes in Coder", "", strings.Join(changes, ", "))
	}
}

func remove(e *ct.Env, mg reconciler.Managed) {
	e.Helper()
	e.Delete(mg)
	e.Expect(mg, ct.Gone)
}

// forEachKind tells stories about each of the strangers. Someone else's licence satisfies a resource, and any other
// object is in its way.
func forEachKind(t *testing.T, stories map[string]func(e *ct.Env, o object, notOurs string)) {
	all := map[string]ct.Story{}
	for kind, stranger := range strangers {
		notOurs := v1alpha1.ReasonNameTaken
		if kind == "License" {
			notOurs = ct.Available
		}
		for name, run := range stories {
			all[name+"/"+kind] = ct.Story{Run: func(e *ct.Env) { run(e, stranger(e), notOurs) }}
		}
	}
	ct.Run(t, newEnv, all)
}

func TestObserve(t *testing.T) {
	forEachKind(t, map[string]func(*ct.Env, object, string){
		"ByName": func(e *ct.Env, o object, notOurs string) {
			defer untouched(e)()
			e.ExpectRest(e.Apply(observer(o).resource))
			id, name := shown(e, o.resource)
			e.Equal("the ID", o.id, id)
			e.Equal("a name is shown", notOurs != ct.Available, name != "")
			remove(e, o.resource)
		},
		"ByExternalName": func(e *ct.Env, o object, _ string) {
			defer untouched(e)()
			rename(o.resource, "former")
			meta.SetExternalName(o.resource, o.id)
			e.ExpectRest(e.Apply(observer(o).resource))
			id, _ := shown(e, o.resource)
			e.Equal("the ID", o.id, id)

			meta.SetExternalName(o.resource, uuid.NewString())
			e.Expect(e.Apply(o.resource), v1alpha1.ReasonNotFound)
			id, _ = shown(e, o.resource)
			e.Equal("the ID of an object that is missing", "", id)
		},
		"UnknownIDAndKnownName": func(e *ct.Env, o object, _ string) {
			meta.SetExternalName(o.resource, uuid.NewString())
			e.Expect(e.Apply(observer(o).resource), v1alpha1.ReasonNotFound)
		},
		"GivesNoRight": func(e *ct.Env, o object, notOurs string) {
			check := untouched(e)
			o.resource.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionObserve})
			o.resource.SetWriteConnectionSecretToReference(&xpv2.LocalSecretReference{Name: ct.ConnectionSecret})
			e.Settle(e.Apply(o.resource))
			check()
			o.resource.SetManagementPolicies(ct.Spec().ManagementPolicies)
			e.Expect(e.Apply(o.resource), notOurs)
			remove(e, o.resource)
			e.Equal("the object exists", true, o.exists())
		},
	})
}

func TestImport(t *testing.T) {
	forEachKind(t, map[string]func(*ct.Env, object, string){
		"KnownID": func(e *ct.Env, o object, _ string) {
			rename(o.resource, "renamed")
			meta.SetExternalName(o.resource, o.id)
			e.ExpectRest(e.Apply(o.resource))
			// A key can't be shown again, and is replaced.
			if _, replaced := o.resource.(*v1alpha1.ProvisionerKey); !replaced {
				id, _ := shown(e, o.resource)
				e.Equal("the ID", o.id, id)
			}
			remove(e, o.resource)
			e.Equal("the object exists", false, o.exists())
		},
		"UnknownID": func(e *ct.Env, o object, notOurs string) {
			defer untouched(e)()
			e.Apply(o.resource)
			for _, id := range []string{uuid.NewString(), "2", "admin", "../me", o.resource.GetName()} {
				meta.SetExternalName(o.resource, id)
				e.Expect(e.Apply(o.resource), notOurs)
			}
			remove(e, o.resource)
		},
	})
}

func TestImportFaults(t *testing.T) {
	scenarios := map[string]ct.Scenario{}
	for kind, stranger := range strangers {
		var o object
		scenarios[kind] = ct.Scenario{
			Arrange: func(e *ct.Env) reconciler.Managed {
				o = stranger(e)
				meta.SetExternalName(o.resource, o.id)
				return e.Apply(o.resource)
			},
			Assert: func(e *ct.Env) {
				remove(e, o.resource)
				e.Equal("the object exists", false, o.exists())
			},
		}
	}
	ct.Matrix(t, newEnv, scenarios)
}

func TestExisting(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"IDBeforeName": {Reason: "An imported account is the only one, although another has the names.", Run: func(e *ct.Env) {
			other, cr := strangers["User"](e), ct.User("ada")
			e.Ready(cr)
			cr.Spec.ForProvider = other.resource.(*v1alpha1.User).Spec.ForProvider
			cr.Spec.ForProvider.AdoptExisting = true
			defer untouched(e)()
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "ada@example.com")
		}},
		"UserIDEdited": {Reason: "An ID that Coder lacks ends the right to the account that was managed.", Run: func(e *ct.Env) {
			cr := ct.User("ada")
			e.Ready(cr)
			defer untouched(e)()
			meta.SetExternalName(cr, uuid.NewString())
			cr.Spec.ForProvider.Roles = &[]string{}
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken)
			remove(e, cr)
		}},
		"ProxyIDEdited": {Reason: "The external name outranks the stored token.", Run: func(e *ct.Env) {
			cr := ct.ProxyRegistration("first")
			e.Ready(cr)
			o := existingProxy(e)
			rename(cr, "edge")
			meta.SetExternalName(cr, o.id)
			e.ExpectRest(e.Apply(cr))
			e.Equal("the ID", o.id, cr.Status.AtProvider.ID)
		}},
		"ObservedThenRenamed": {Reason: "What was only looked at isn't renamed, but left for a new object.", Run: func(e *ct.Env) {
			for _, o := range []object{strangeTemplate(e), strangers["User"](e)} {
				e.Ready(observer(o).resource)
				switch cr := o.resource.(type) {
				case *v1alpha1.Template:
					cr.Spec = ct.Template("fresh").Spec
					cr.Spec.ForProvider.AdoptExisting = true
				case *v1alpha1.User:
					cr.Spec = ct.User("fresh").Spec
					cr.Spec.ForProvider.AdoptExisting = true
				}
				e.Ready(o.resource)
				id, _ := shown(e, o.resource)
				e.Equal("it has the observed ID", false, id == o.id)
			}
		}},
		"OtherPerson": {Reason: "No reference gets an account whose address the spec contradicts.", Run: func(e *ct.Env) {
			cr := observer(existingUser(e)).resource.(*v1alpha1.User)
			e.Ready(cr)
			cr.Spec.ForProvider.Email = "admin@example.com"
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken, "correct email")
			e.Equal("the ID", "", cr.Status.AtProvider.ID)
		}},
		"TemplateStatus": {Reason: "An observed template shows its version, and stated settings are compared.", Run: func(e *ct.Env) {
			cr := observer(strangeTemplate(e)).resource.(*v1alpha1.Template)
			cr.Spec.ForProvider.Description = "Another"
			e.Expect(e.Apply(cr), v1alpha1.ReasonUpdating, "managementPolicies")
			e.Equal("the version", "761a83020eadcaf3-1", cr.Status.AtProvider.ActiveVersion)
			e.Equal("the workspaces", &v1alpha1.WorkspaceCounts{}, cr.Status.AtProvider.Workspaces)
		}},
		"TemplateElsewhere": {Reason: "Coder can't move an imported template.", Run: func(e *ct.Env) {
			o := strangeTemplate(e)
			e.Fake.SeedOrganization("other")
			defer untouched(e)()
			o.resource.(*v1alpha1.Template).Spec.ForProvider.Organization = "other"
			meta.SetExternalName(o.resource, o.id)
			e.Expect(e.Apply(o.resource), v1alpha1.ReasonInvalid, "name that organization")
		}},
		"LicenseRenewed": {Reason: "An imported licence goes once its successor is in force.", Run: func(e *ct.Env) {
			o := strangers["License"](e)
			meta.SetExternalName(o.resource, o.id)
			e.PutSecret(ct.LicenseSecret, map[string]string{
				v1alpha1.KeyLicense: codertest.NewLicense(e.Now().Add(-time.Hour), e.Now().Add(time.Hour)),
			})
			e.ExpectRest(e.Apply(o.resource))
			e.Equal("the imported licence stays", false, slices.ContainsFunc(ct.Get(e.Admin.Licenses(e.Context()))(e),
				func(l codersdk.License) bool { return l.UUID.String() == o.id }))
		}},
		"LicenseInForce": {Reason: "A licence in force is shown before one that has yet to start.", Run: func(e *ct.Env) {
			const year = 365 * 24 * time.Hour
			later := codersdk.AddLicenseRequest{License: codertest.NewLicense(e.Now().Add(year), e.Now().Add(2*year))}
			ct.Get(e.Admin.AddLicense(e.Context(), later))(e)
			cr := observer(object{resource: ct.License()}).resource.(*v1alpha1.License)
			e.Ready(cr)
			e.Equal("it has started", true, cr.Status.AtProvider.StartsAt.Time.Before(e.Now()))

			brief := codersdk.AddLicenseRequest{License: codertest.NewLicense(e.Now(), e.Now().Add(time.Hour))}
			meta.SetExternalName(cr, ct.Get(e.Admin.AddLicense(e.Context(), brief))(e).UUID.String())
			e.Advance(2 * time.Hour)
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "expired")
		}},
		"Operator": {Reason: "Anyone's Secret can be observed, which gives no right to its tokens.", Run: func(e *ct.Env) {
			defer untouched(e)()
			cr := observer(object{resource: ct.OperatorAccess()}).resource.(*v1alpha1.OperatorAccess)
			cr.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: ct.ConnectionSecret}
			e.ExpectRest(e.Apply(cr))
			e.Equal("a version is shown", true, cr.Status.AtProvider.Version != "")
			e.Equal("the prefix", "", cr.Status.AtProvider.TokenPrefix)
			cr.Spec.ForProvider.SecretName = "typo"
			e.Expect(e.Apply(cr), v1alpha1.ReasonCredentialsRefused, `"typo"`)
		}},
	})
}
