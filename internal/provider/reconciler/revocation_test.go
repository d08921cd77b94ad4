package reconciler_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// A grant is a ready resource, and a check of whether the access that it has made still works.
type grant struct {
	resource reconciler.Managed
	works    func() bool
}

func readyToken(e *ct.Env) grant {
	cr := ct.Token(codertest.OwnerUsername)
	e.Ready(cr)
	token := e.StoredToken()
	return grant{cr, func() bool { return e.Accepts(token) }}
}

func readyUser(e *ct.Env) grant {
	cr := ct.User("admin")
	e.Ready(cr)
	session := e.SignIn(ct.PasswordSecret)
	return grant{cr, func() bool { return e.Accepts(session) }}
}

func readyProxy(e *ct.Env) grant {
	cr := ct.ProxyRegistration("edge")
	e.Ready(cr)
	token := e.Stored(ct.ConnectionSecret, v1alpha1.KeyToken)
	return grant{cr, func() bool { return ct.Get(e.Admin.AcceptsProxyToken(e.Context(), token))(e) }}
}

func readyKey(e *ct.Env) grant {
	cr := ct.ProvisionerKey("pool")
	e.Ready(cr)
	key := e.Stored(ct.ConnectionSecret, v1alpha1.KeyProvisionerKey)
	return grant{cr, func() bool { return ct.Get(e.Admin.ProvisionerKeyID(e.Context(), key))(e) != uuid.Nil }}
}

func readyGroup(e *ct.Env) grant {
	cr := ct.Group("devs")
	e.Ready(cr)
	id := uuid.MustParse(cr.Status.AtProvider.ID)
	return grant{cr, func() bool {
		return ct.Get(coder.Found(e.Admin.Group(e.Context(), id, codersdk.GroupRequest{})))(e) != nil
	}}
}

func readySync(e *ct.Env) grant {
	cr := ct.RoleSync(codersdk.RoleOrganizationAdmin)
	e.Ready(cr)
	return grant{cr, func() bool { return ct.Get(e.Admin.RoleIDPSyncSettings(e.Context(), "coder"))(e).Field != "" }}
}

// readyOwner is an administrator of a control plane, whose account stays, just after they were taken off its list.
func readyOwner(e *ct.Env) grant {
	cr := ct.User("admin")
	cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate)
	e.Ready(cr)
	cr.Spec.ForProvider.Roles = &[]string{}
	e.Apply(cr)
	return grant{cr, func() bool { return coder.HasRole(account(e, "admin"), codersdk.RoleOwner) }}
}

var grants = map[string]func(*ct.Env) grant{
	"Token": readyToken, "User": readyUser, "Proxy": readyProxy, "Key": readyKey, "Group": readyGroup, "Sync": readySync,
	"FormerOwner": readyOwner,
}

func account(e *ct.Env, name string) codersdk.User { return ct.Get(e.Admin.User(e.Context(), name))(e) }

func createAccount(e *ct.Env, name string) codersdk.User {
	return ct.Get(e.Admin.CreateUserWithOrgs(e.Context(), codersdk.CreateUserRequestWithOrgs{
		Username: name, Email: name + "@example.com", Password: "their-own-password", OrganizationIDs: []uuid.UUID{uuid.Nil},
	}))(e)
}

// expectWaiting checks that the one revocation is kept, says why, is tried again, and costs no write meanwhile.
func expectWaiting(e *ct.Env, mg reconciler.Managed, phrase string) {
	e.Helper()
	e.Expect(mg, ct.Gone)
	writes := e.Writes
	retry := wait(e, mg)
	e.Equal("writes while it waits", 0, e.Writes-writes)
	e.Equal("it is tried again within a poll", true, retry > 0 && retry <= ct.Poll)
	all := e.Revocations()
	if len(all) != 1 {
		e.Fatalf("there are %d revocations, want 1", len(all))
	}
	if why := all[0].Annotations[v1alpha1.AnnotationWaiting]; !strings.Contains(why, phrase) {
		e.Errorf("the revocation waits for %q, which lacks %q", why, phrase)
	}
}

func TestRevocationFaults(t *testing.T) {
	scenarios := map[string]ct.Scenario{}
	for name, ready := range grants {
		var g grant
		scenarios["Leave"+name] = ct.Scenario{
			Arrange: func(e *ct.Env) reconciler.Managed {
				g = ready(e)
				e.Down = true
				e.Delete(g.resource)
				e.Advance(ct.DeletionTimeout)
				return g.resource
			},
			Want: ct.Gone,
			Assert: func(e *ct.Env) {
				e.Equal("the access works while Coder is unreachable", true, g.works())
				e.Down = false
				e.ExpectRevoked(g.resource)
				e.Equal("the access works", false, g.works())
			},
		}
		scenarios["CarryOut"+name] = ct.Scenario{
			Arrange: func(e *ct.Env) reconciler.Managed {
				g = ready(e)
				return e.DeleteWhileDown(g.resource)
			},
			Want: ct.Gone,
			Assert: func(e *ct.Env) {
				e.Equal("the access works", false, g.works())
				e.Equal("revocations that are left", 0, len(e.Revocations()))
			},
		}
	}
	ct.Matrix(t, newEnv, scenarios)
}

func TestRevocation(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"RetainedDatabase": {
			Reason: "It outlasts the control plane's configuration and credentials, for any length of time.",
			Run: func(e *ct.Env) {
				g := readyKey(e)
				config := &v1alpha1.ProviderConfig{ObjectMeta: ct.Meta(ct.Config)}
				e.Reload(config)
				e.Delete(config)
				e.DeleteWhileDown(g.resource)
				e.Advance(100 * 24 * time.Hour)
				expectWaiting(e, g.resource, v1alpha1.ReasonConfigMissing)

				config.ResourceVersion = ""
				e.Must(e.Kube.Create(e.Context(), config))
				e.Down = true
				expectWaiting(e, g.resource, v1alpha1.ReasonUnreachable)
				e.Down = false
				e.ExpectRevoked(g.resource)
				e.Equal("the key works", false, g.works())
			},
		},
		"OtherDatabase": {
			Reason: "Another Coder behind the same URL is left alone, and doesn't end the wait for the right one.",
			Run: func(e *ct.Env) {
				g, retained := readyUser(e), e.Fake
				e.ResetCoder()
				e.Fake.SeedOwner(e.Admin.SessionToken())
				createAccount(e, "admin")
				e.Delete(g.resource)
				e.Expect(g.resource, v1alpha1.ReasonOtherDatabase)
				e.Advance(ct.DeletionTimeout)
				e.Expect(g.resource, ct.Gone)
				expectWaiting(e, g.resource, v1alpha1.ReasonOtherDatabase)
				e.Equal("deletions", 0, e.Count(http.MethodDelete, ""))

				e.Fake = retained
				e.ExpectRevoked(g.resource)
				e.Equal("the session works", false, g.works())
			},
		},
		"MovedFirst": {Reason: "A resource that has followed its configuration to another Coder is revoked there.", Run: func(e *ct.Env) {
			cr := readyUser(e).resource
			e.ResetCoder()
			e.Fake.SeedOwner(e.Admin.SessionToken())
			e.ExpectRest(cr)
			session := e.SignIn(ct.PasswordSecret)
			e.ExpectRevoked(e.DeleteWhileDown(cr))
			e.Equal("the session works", false, e.Accepts(session))
		}},
		"Released": {Reason: "A resource that has never noted its deployment is revoked by its ID.", Run: func(e *ct.Env) {
			g := readyUser(e)
			meta.RemoveAnnotations(g.resource, v1alpha1.AnnotationDeployment)
			e.ExpectRevoked(e.DeleteWhileDown(e.Apply(g.resource)))
			e.Equal("the session works", false, g.works())
		}},
		"Namesake": {Reason: "An account of the same name and address is neither deleted nor demoted.", Run: func(e *ct.Env) {
			for _, ready := range []func(*ct.Env) grant{readyUser, readyOwner} {
				cr := ready(e).resource.(*v1alpha1.User)
				cr.Spec.ForProvider.AdoptExisting = true
				e.DeleteWhileDown(e.Apply(cr))
				e.Must(e.Admin.DeleteUser(e.Context(), account(e, "admin").ID))
				namesake := createAccount(e, "admin")
				ct.Get(e.Admin.UpdateUserRoles(e.Context(), "admin", codersdk.UpdateRoles{Roles: []string{codersdk.RoleOwner}}))(e)
				e.ExpectRevoked(cr)
				e.Equal("the namesake is an owner", true, coder.HasRole(account(e, "admin"), codersdk.RoleOwner))
				e.Must(e.Admin.DeleteUser(e.Context(), namesake.ID))
			}
		}},
		"HalfCreated": {
			Reason: "An object whose ID was never recorded is known by its name, unless it was made after the resource went.",
			Run: func(e *ct.Env) {
				halfCreated := func() reconciler.Managed {
					cr := readyProxy(e).resource
					meta.RemoveAnnotations(cr, meta.AnnotationKeyExternalName)
					meta.AddAnnotations(cr, map[string]string{v1alpha1.AnnotationCreating: "edge"})
					e.DeleteSecret(ct.ConnectionSecret)
					return e.DeleteWhileDown(e.Apply(cr))
				}
				e.ExpectRevoked(halfCreated())
				e.Equal("proxies", []string{}, e.Fake.ProxyNames())

				cr := halfCreated()
				e.Must(e.Admin.DeleteWorkspaceProxyByName(e.Context(), "edge"))
				e.Advance(time.Second)
				ct.Get(e.Admin.CreateWorkspaceProxy(e.Context(), codersdk.CreateWorkspaceProxyRequest{Name: "edge"}))(e)
				e.ExpectRevoked(cr)
				e.Equal("proxies", []string{"edge"}, e.Fake.ProxyNames())
			},
		},
		"SyncSetUpAgain": {Reason: "Settings that someone has written since are theirs.", Run: func(e *ct.Env) {
			g := readySync(e)
			e.DeleteWhileDown(g.resource)
			theirs := codersdk.RoleSyncSettings{Field: "roles", Mapping: map[string][]string{}}
			ct.Get(e.Admin.PatchRoleIDPSyncSettings(e.Context(), "coder", theirs))(e)
			e.ExpectRevoked(g.resource)
			e.Equal("their sync is on", true, g.works())
		}},
		"Successor": {
			Reason: "A resource of the same name comes after the revocation, and gets an object of its own.",
			Run: func(e *ct.Env) {
				for _, ready := range []func(*ct.Env) grant{readyToken, readyProxy, readyKey} {
					old := ready(e)
					e.DeleteWhileDown(old.resource)
					e.DeleteSecret(ct.ConnectionSecret) // As the garbage collector would.
					next := ready(e)
					e.ExpectRest(next.resource)
					e.Equal("the old and the new secret work", []bool{false, true}, []bool{old.works(), next.works()})
					e.DeleteSecret(ct.ConnectionSecret)
				}
			},
		},
		"TwoOfOneName": {Reason: "A second revocation doesn't take the place of the first.", Run: func(e *ct.Env) {
			first, retained := readyToken(e), e.Fake
			e.DeleteWhileDown(first.resource)
			e.DeleteSecret(ct.ConnectionSecret)
			e.ResetCoder()
			e.Fake.SeedOwner(e.Admin.SessionToken())
			second := readyToken(e)
			expectWaiting(e, e.DeleteWhileDown(second.resource), v1alpha1.ReasonOtherDatabase)
			e.Equal("the second token works", false, second.works())
			e.Fake = retained
			e.ExpectRevoked(first.resource)
			e.Equal("the first token works", false, first.works())
		}},
		"Workspaces": {Reason: "An account that Coder won't delete is suspended.", Run: func(e *ct.Env) {
			g := readyUser(e)
			e.Fake.SeedWorkspaces("admin", true)
			e.ExpectRevoked(e.DeleteWhileDown(g.resource))
			e.Equal("the account", codersdk.UserStatusSuspended, account(e, "admin").Status)
			e.Equal("the session works", false, g.works())
		}},
		"WorkspacesWhileUp": {Reason: "So is one whose resource waits for the workspaces to go.", Run: func(e *ct.Env) {
			g := readyUser(e)
			e.Fake.SeedWorkspaces("admin", true)
			e.Delete(g.resource)
			e.Advance(ct.DeletionTimeout)
			e.Expect(g.resource, v1alpha1.ReasonInUse, "suspended")
			e.Equal("the session works", false, g.works())
			e.Fake.SeedWorkspaces("admin", false)
			e.ExpectRevoked(g.resource)
		}},
		"NothingOwed": {Reason: "An account that stays as it was seen leaves nothing.", Run: func(e *ct.Env) {
			g := readyOwner(e)
			g.resource.(*v1alpha1.User).Spec.ForProvider.Roles = &[]string{codersdk.RoleOwner, codersdk.RoleAuditor}
			e.DeleteWhileDown(e.Apply(g.resource))
			e.Equal("revocations", 0, len(e.Revocations()))
		}},
		"OnlyTakesAway": {Reason: "A last edit grants nothing, spares what was granted since, and writes no Secret.", Run: func(e *ct.Env) {
			cr := readyOwner(e).resource.(*v1alpha1.User)
			cr.Spec.ForProvider.Roles = &[]string{codersdk.RoleUserAdmin}
			cr.Spec.ForProvider.Suspended = new(true)
			cr.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: ct.ConnectionSecret}
			e.DeleteWhileDown(e.Apply(cr))
			since := codersdk.UpdateRoles{Roles: []string{codersdk.RoleOwner, codersdk.RoleAuditor}}
			ct.Get(e.Admin.UpdateUserRoles(e.Context(), "admin", since))(e)
			e.ExpectRevoked(cr)
			got := account(e, "admin")
			e.Equal("roles", []codersdk.SlimRole{{Name: codersdk.RoleAuditor}}, got.Roles)
			e.Equal("status", codersdk.UserStatusSuspended, got.Status)
			e.Equal("the connection Secret exists", false, e.Secret(ct.ConnectionSecret).Exists())
		}},
		"Terminating": {Reason: "A namespace that is being deleted isn't held up.", Run: func(e *ct.Env) {
			for _, g := range []grant{readyToken(e), readyOwner(e)} {
				e.Terminating = true
				e.DeleteWhileDown(g.resource)
			}
			e.Equal("the last event", string(reconciler.EventAbandoned), e.Events[len(e.Events)-1])
		}},
		"CannotRemember": {Reason: "The resource stays for as long as nothing else can remember.", Run: func(e *ct.Env) {
			g := readyToken(e)
			e.Down, e.Forbidden = true, reconciler.SigningKeySecret
			e.Delete(g.resource)
			e.Advance(time.Hour)
			e.Expect(g.resource, v1alpha1.ReasonFailed)
			e.Forbidden = ""
			e.Expect(g.resource, ct.Gone)
			e.Equal("revocations", 1, len(e.Revocations()))
		}},
		"Edited": {Reason: "The right to write ConfigMaps is no right to delete accounts.", Run: func(e *ct.Env) {
			cr := readyUser(e).resource.(*v1alpha1.User)
			ours, other := cr.Status.AtProvider.ID, createAccount(e, "other")
			e.DeleteWhileDown(cr)
			ledger := e.Revocations()[0]
			for key, text := range ledger.Data {
				ledger.Data[key] = strings.ReplaceAll(text, ours, other.ID.String())
			}
			e.Must(e.Kube.Update(e.Context(), &ledger))
			calls := len(e.Calls)
			expectWaiting(e, cr, "not signed")
			e.Equal("calls to Coder", calls, len(e.Calls))
		}},
		"Copied": {Reason: "A revocation counts only in the namespace where it was left.", Run: func(e *ct.Env) {
			g := readyUser(e)
			e.DeleteWhileDown(g.resource)
			copied := e.Revocations()[0]
			copied.Namespace, copied.ResourceVersion = "elsewhere", ""
			e.Must(e.Kube.Create(e.Context(), &copied))
			g.resource.SetNamespace("elsewhere")
			e.Expect(g.resource, ct.Gone)
			e.Equal("the session works", true, g.works())
		}},
		"ClusterProviderConfig": {Reason: "It serves a revocation only while it lists that namespace.", Run: func(e *ct.Env) {
			secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: "platform", Name: "owner"}}
			secret.Data = e.Secret(ct.Config).Data
			e.Must(e.Kube.Create(e.Context(), secret))
			config := &v1alpha1.ClusterProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: "default"}}
			config.Spec.URL, config.Spec.Namespaces = "http://coder.invalid", []string{ct.Namespace}
			config.Spec.TokenSecretRef.Namespace, config.Spec.TokenSecretRef.Name = "platform", "owner"
			e.Must(e.Kube.Create(e.Context(), config))
			g := readyUser(e)
			g.resource.SetProviderConfigReference(nil)
			e.DeleteWhileDown(e.Apply(g.resource))

			config.Spec.Namespaces = nil
			e.Must(e.Kube.Update(e.Context(), config))
			expectWaiting(e, g.resource, "doesn't serve")
			e.Equal("the session works", true, g.works())

			config.Spec.Namespaces = []string{ct.Namespace}
			e.Must(e.Kube.Update(e.Context(), config))
			e.ExpectRevoked(g.resource)
			e.Equal("the session works", false, g.works())
		}},
	})
}
