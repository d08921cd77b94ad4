package user_test

import (
	"net/http"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"

	"github.com/coder/coder/v2/codersdk"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
	"github.com/coderplane/coderplane/internal/provider/user"
)

func newEnv(t testing.TB) *ct.Env { return ct.New(t, user.Kind) }

type account struct {
	Username, Name string
	Roles          int
	Suspended      bool
}

// accounts lists all but the seeded owner.
func accounts(e *ct.Env) []account {
	var all []account
	for _, u := range ct.Get(e.Admin.Users(e.Context(), codersdk.UsersRequest{}))(e).Users[1:] {
		all = append(all, account{u.Username, u.Name, len(u.Roles), u.Status == codersdk.UserStatusSuspended})
	}
	return all
}

func ready(e *ct.Env) *v1alpha1.User {
	cr := ct.User("admin")
	e.Ready(cr)
	return cr
}

func existing(e *ct.Env, username, email string) {
	req := codersdk.CreateUserRequestWithOrgs{
		Username:        username,
		Email:           email,
		Password:        "their-own-password",
		OrganizationIDs: []uuid.UUID{uuid.Nil},
	}
	ct.Get(e.Admin.CreateUserWithOrgs(e.Context(), req))(e)
}

// demote does what a control plane does to an administrator who has left its list.
func demote(e *ct.Env, cr *v1alpha1.User) reconciler.Managed {
	cr.Spec.ManagedResourceSpec = ct.Spec(xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate)
	cr.Spec.ForProvider.Roles = &[]string{}
	return e.Apply(cr)
}

func rename(e *ct.Env, from, to string) {
	ct.Get(e.Admin.UpdateUserProfile(e.Context(), from, codersdk.UpdateUserProfileRequest{Username: to}))(e)
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed { return e.Apply(ct.User("admin")) },
			Assert: func(e *ct.Env) {
				e.Equal("accounts", []account{{Username: "admin", Roles: 1}}, accounts(e))
				e.SignIn(ct.PasswordSecret)
			},
		},
		"Edit": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				spec := &cr.Spec.ForProvider
				spec.Username, spec.Name, spec.Roles, spec.Suspended = "former", "Former Admin", &[]string{}, new(true)
				return e.Apply(cr)
			},
			Assert: func(e *ct.Env) { e.Equal("accounts", []account{{"former", "Former Admin", 0, true}}, accounts(e)) },
		},
		"DemoteUnderOtherNames": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				e.Fake.SeedEmail("admin", "moved@example.com")
				rename(e, "admin", "moved")
				return demote(e, cr)
			},
			Want:   v1alpha1.ReasonInvalid,
			Assert: func(e *ct.Env) { e.Equal("accounts", []account{{Username: "moved"}}, accounts(e)) },
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("accounts", 0, len(accounts(e))) },
		},
	})
}

func TestUser(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"RefusedRole": {Reason: "A role that Coder refuses holds up neither a demotion nor a suspension.", Run: func(e *ct.Env) {
			cr := ready(e)
			cr.Spec.ForProvider.Roles, cr.Spec.ForProvider.Suspended = &[]string{"typo"}, new(true)
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "roles")
			e.Equal("accounts", []account{{Username: "admin", Suspended: true}}, accounts(e))
		}},
		"RefusedSecret": {Reason: "Nor does a connection Secret that Kubernetes refuses, as under a quota.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Terminating = true
			cr.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: ct.ConnectionSecret}
			cr.Spec.ForProvider.Roles, cr.Spec.ForProvider.Suspended = &[]string{}, new(true)
			e.Expect(e.Apply(cr), v1alpha1.ReasonFailed)
			e.Equal("accounts", []account{{Username: "admin", Suspended: true}}, accounts(e))
		}},
		"PasswordIsNotDrift": {Reason: "The person's own password stays.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Must(
				e.Admin.UpdateUserPassword(
					e.Context(),
					"admin",
					codersdk.UpdateUserPasswordRequest{Password: "their-own-password"},
				),
			)
			e.ExpectRest(cr)
			ct.Get(e.Admin.LoginWithPassword(
				e.Context(),
				codersdk.LoginWithPasswordRequest{Email: "admin@example.com", Password: "their-own-password"},
			))(e)
		}},
		"SuppliedPassword": {
			Reason: "A first password is awaited, judged by Coder, and not needed afterwards.",
			Run: func(e *ct.Env) {
				cr := ct.User("admin")
				cr.Spec.ForProvider.GeneratedPasswordSecretName = ""
				e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, "passwordSecretRef")
				cr.Spec.ForProvider.PasswordSecretRef = &v1alpha1.SecretKeyReference{Name: "mine"}
				e.Expect(e.Apply(cr), v1alpha1.ReasonInputMissing, `"mine"`)
				e.PutSecret("mine", map[string]string{v1alpha1.KeyEmail: "admin@example.com", v1alpha1.KeyPassword: "tiny1"})
				e.Expect(cr, v1alpha1.ReasonInvalid, "password")
				e.PutSecret("mine", map[string]string{v1alpha1.KeyPassword: "long-enough-to-pass\n"})
				e.Expect(cr, ct.Available)
				e.SignIn("mine")
				e.DeleteSecret("mine")
				e.ExpectRest(cr)
			},
		},
		"MadeByHand": {Reason: "Someone else's account is neither changed nor deleted, but may be looked at.", Run: func(e *ct.Env) {
			existing(e, "admin", "admin@example.com")
			cr := e.Apply(ct.User("admin"))
			e.Expect(cr, v1alpha1.ReasonNameTaken, "adoptExisting")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("accounts", []account{{Username: "admin"}}, accounts(e))

			observer := ct.User("admin")
			observer.Spec.ManagedResourceSpec, observer.Spec.ForProvider.Roles = ct.Spec(xpv2.ManagementActionObserve), nil
			e.ExpectRest(e.Apply(observer))
		}},
		"MadeAgainByHand": {Reason: "Nor is one that has taken the place of ours.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Must(e.Admin.DeleteUser(e.Context(), uuid.MustParse(cr.Status.AtProvider.ID)))
			existing(e, "admin", "admin@example.com")
			e.Expect(cr, v1alpha1.ReasonNameTaken, "adoptExisting")
		}},
		"Released": {
			Reason: "The first release recorded no ID. Its accounts stay managed, and only those that it made are deleted.",
			Run: func(e *ct.Env) {
				existing(e, "theirs", "theirs@example.com")
				for _, cr := range []*v1alpha1.User{ct.User("ours"), ct.User("theirs")} {
					cr.Spec.ForProvider.AdoptExisting = true
					e.Ready(cr)
					e.DeleteDeeds()
					meta.RemoveAnnotations(cr, meta.AnnotationKeyExternalName)
					if cr.Spec.ForProvider.Username == "ours" {
						meta.SetExternalCreateSucceeded(cr, time.Unix(1, 0))
					}
					cr.Spec.ForProvider.AdoptExisting, cr.Spec.ForProvider.Name = false, "Edited"
					e.ExpectRest(e.Apply(cr))
					e.Delete(cr)
					e.Expect(cr, ct.Gone)
				}
				e.Equal("accounts", []account{{Username: "theirs", Name: "Edited", Roles: 1}}, accounts(e))
			},
		},
		"Avatar": {Reason: "A rename keeps the person's picture.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.SeedAvatar("admin", "https://example.com/me.png")
			cr.Spec.ForProvider.Username = "renamed"
			e.ExpectRest(e.Apply(cr))
			e.Equal("avatar", "https://example.com/me.png", ct.Get(e.Admin.User(e.Context(), "renamed"))(e).AvatarURL)
		}},
		"Adopted": {Reason: "An account with both names is managed on request, and gets no Secret.", Run: func(e *ct.Env) {
			existing(e, "Admin", "ADMIN@example.com")
			u := ct.Get(e.Admin.User(e.Context(), "Admin"))(e)
			want := v1alpha1.UserObservation{
				ID:        u.ID.String(),
				Status:    string(u.Status),
				LoginType: v1alpha1.LoginPassword,
				Roles:     []string{codersdk.RoleOwner},
			}
			cr := ct.User("admin")
			cr.Spec.ForProvider.AdoptExisting = true
			e.Ready(cr)
			e.Equal("the status, which names no Secret", want, cr.Status.AtProvider)
			e.Equal("the Secret exists", false, e.Secret(ct.PasswordSecret).Exists())
			e.Equal("accounts", []account{{Username: "Admin", Roles: 1}}, accounts(e))
		}},
		"UsernameTaken": {Reason: "Someone else's account gets no role, and isn't deleted.", Run: func(e *ct.Env) {
			existing(e, "admin", "other@example.com")
			cr := e.Apply(ct.User("admin"))
			e.Expect(cr, v1alpha1.ReasonNameTaken)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("accounts", []account{{Username: "admin"}}, accounts(e))
		}},
		"EmailEdited": {
			Reason: "The account stays ours, and the condition gives the address that it has.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				cr.Spec.ForProvider.Email = "new@example.com"
				e.Expect(demote(e, cr), v1alpha1.ReasonInvalid, "admin@example.com", "can't change")
				e.Equal("accounts", []account{{Username: "admin"}}, accounts(e))
				cr.Spec.ForProvider.Email = "admin@example.com"
				e.ExpectRest(e.Apply(cr))
			},
		},
		"EmailChangedInCoder": {Reason: "The account stays ours, through to its deletion.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Fake.SeedEmail("admin", "moved@example.com")
			e.Expect(cr, v1alpha1.ReasonInvalid, "moved@example.com")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("accounts", 0, len(accounts(e)))
		}},
		"UsernameLost": {
			Reason: "A rename that can't be undone doesn't keep the role, and the name's new holder is left alone.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				rename(e, "admin", "moved")
				existing(e, "admin", "other@example.com")
				ct.Get(
					e.Admin.UpdateUserRoles(e.Context(), "admin", codersdk.UpdateRoles{Roles: []string{codersdk.RoleAuditor}}),
				)(e)
				e.Expect(demote(e, cr), v1alpha1.ReasonNameTaken)
				e.Equal("accounts", []account{{Username: "moved"}, {Username: "admin", Roles: 1}}, accounts(e))
				e.Equal("roles in the status", 0, len(cr.Status.AtProvider.Roles))
			},
		},
		"Succeeded": {
			Reason: "The ID of a deleted account gives no right to the next one of its name, and leaves the status.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				e.Must(e.Admin.DeleteUser(e.Context(), uuid.MustParse(cr.Status.AtProvider.ID)))
				existing(e, "admin", "other@example.com")
				e.Expect(cr, v1alpha1.ReasonNameTaken)
				e.Equal("the status", v1alpha1.UserObservation{}, cr.Status.AtProvider)
				e.Equal("accounts", []account{{Username: "admin"}}, accounts(e))
			},
		},
		"Hidden": {
			Reason: "Coder calls an account missing that the token may not see, which must not end a demotion.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				id := cr.Status.AtProvider.ID
				existing(e, "member", "member@example.com")
				e.UseToken(
					ct.Get(e.Admin.LoginWithPassword(
						e.Context(),
						codersdk.LoginWithPasswordRequest{Email: "member@example.com", Password: "their-own-password"},
					))(e).SessionToken,
				)
				e.Expect(demote(e, cr), v1alpha1.ReasonCredentialsRefused, "member")
				e.Equal("the ID in the status", id, cr.Status.AtProvider.ID)
			},
		},
		"DeletedInCoder": {Reason: "The account is made anew, though Coder still answers for its ID.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Must(e.Admin.DeleteUser(e.Context(), uuid.MustParse(cr.Status.AtProvider.ID)))
			e.ExpectRest(cr)
			e.Equal("accounts", []account{{Username: "admin", Roles: 1}}, accounts(e))
		}},
		"EmailTaken": {Reason: "No Secret is left for an account that wasn't made.", Run: func(e *ct.Env) {
			existing(e, "other", "admin@example.com")
			cr := e.Apply(ct.User("admin"))
			e.Expect(cr, v1alpha1.ReasonNameTaken, "admin@example.com")
			e.Equal("the Secret exists", false, e.Secret(ct.PasswordSecret).Exists())
			e.Equal("attempts", 1, e.Count(http.MethodPost, "/users"))
			e.Equal("accounts", []account{{Username: "other"}}, accounts(e))
		}},
		"SecretTaken": {Reason: "No account is made while its password has nowhere to go.", Run: func(e *ct.Env) {
			e.PutSecret(ct.PasswordSecret, map[string]string{v1alpha1.KeyPassword: "someone-elses-password"})
			e.Expect(e.Apply(ct.User("admin")), v1alpha1.ReasonNameTaken, ct.PasswordSecret)
			e.Equal("accounts", 0, len(accounts(e)))
		}},
		"Me": {Reason: "Coder would answer for the token's owner.", Run: func(e *ct.Env) {
			cr := ct.User("me")
			cr.Spec.ForProvider.Email = codertest.OwnerEmail
			e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid)
		}},
		"Unmanaged": {Reason: "Roles, name and suspension that the spec omits are left alone.", Run: func(e *ct.Env) {
			cr := ready(e)
			ct.Get(e.Admin.UpdateUserProfile(
				e.Context(),
				"admin",
				codersdk.UpdateUserProfileRequest{Username: "admin", Name: "Own Name"},
			))(e)
			cr.Spec.ForProvider.Roles = nil
			e.ExpectRest(e.Apply(cr))
			e.Equal("accounts", []account{{Username: "admin", Name: "Own Name", Roles: 1}}, accounts(e))
		}},
		"PasswordOfAnEarlierAccount": {Reason: "A Secret that is left over gives no right to another account.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			existing(e, "admin", "admin@example.com")
			e.Expect(e.Apply(ct.User("admin")), v1alpha1.ReasonNameTaken, "adoptExisting")
		}},
		"ObservedFirst": {Reason: "Having looked at an account gives no right to it.", Run: func(e *ct.Env) {
			existing(e, "admin", "admin@example.com")
			cr := ct.User("admin")
			full, roles := cr.Spec.ManagedResourceSpec, cr.Spec.ForProvider.Roles
			cr.Spec.ManagedResourceSpec, cr.Spec.ForProvider.Roles = ct.Spec(xpv2.ManagementActionObserve), nil
			e.ExpectRest(e.Apply(cr))
			cr.Spec.ManagedResourceSpec, cr.Spec.ForProvider.Roles = full, roles
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
		}},
		"RetainAndRevoke": {
			Reason: "These are the policies under which a control plane composes and revokes its administrators.",
			Run: func(e *ct.Env) {
				revoked := ct.User("admin")
				revoked.Name, revoked.Spec.ManagedResourceSpec = "revoked", ct.Spec(
					xpv2.ManagementActionObserve,
					xpv2.ManagementActionUpdate,
				)
				revoked.Spec.ForProvider.Roles, revoked.Spec.ForProvider.AdoptExisting = &[]string{}, true
				e.Expect(e.Apply(revoked), v1alpha1.ReasonNotFound)

				for range 2 {
					cr := ct.User("admin")
					cr.Spec.ManagedResourceSpec = ct.Spec(
						xpv2.ManagementActionObserve,
						xpv2.ManagementActionCreate,
						xpv2.ManagementActionUpdate,
					)
					e.Ready(cr)
					e.Equal("the Secret in the status", ct.PasswordSecret, cr.Status.AtProvider.PasswordSecretName)
					e.Delete(cr)
					e.Expect(cr, ct.Gone)
				}
				e.ExpectRest(revoked)
				e.Equal("accounts", []account{{Username: "admin"}}, accounts(e))
			},
		},
	})
}
