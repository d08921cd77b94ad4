package provider_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/coder/coder/v2/codersdk"
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/uuid"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// manifests returns resources as Git has them. The last is of the kind under test, and needs those before it.
type manifests func() []reconciler.Managed

func of(all ...reconciler.Managed) manifests {
	return func() (copies []reconciler.Managed) {
		for _, mg := range all {
			copies = append(copies, mg.DeepCopyObject().(reconciler.Managed))
		}
		return copies
	}
}

// apply applies the manifests, and ends the test unless each resource comes to rest.
func (m manifests) apply(e *ct.Env) (all []reconciler.Managed, last reconciler.Managed) {
	e.Helper()
	all = m()
	for _, mg := range all {
		e.ExpectRest(e.Apply(mg))
	}
	return all, all[len(all)-1]
}

// restorable has manifests for each kind that owns something in Coder.
func restorable() map[string]manifests {
	acl := ct.TemplateACL("starter")
	acl.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{{Group: "devs", Role: "use"}}
	return map[string]manifests{
		v1alpha1.KindUser:              of(ct.User("ada")),
		v1alpha1.KindToken:             of(ct.User("ada"), ct.Token("ada")),
		v1alpha1.KindLicense:           of(ct.License()),
		v1alpha1.KindProxyRegistration: of(ct.ProxyRegistration("sydney")),
		v1alpha1.KindProvisionerKey:    of(ct.ProvisionerKey("builders")),
		v1alpha1.KindTemplate:          of(ct.Template("starter")),
		v1alpha1.KindWorkspace:         of(ct.User("ada"), ct.Template("starter"), ct.Workspace("dev", "ada", "starter")),
		v1alpha1.KindOrganization:      of(ct.Organization("acme")),
		v1alpha1.KindGroup:             of(ct.Group("devs")),
		v1alpha1.KindTemplateACL:       of(ct.Group("devs"), ct.Template("starter"), acl),
		v1alpha1.KindGroupSync:         of(ct.Group("devs"), ct.GroupSync("devs")),
		v1alpha1.KindRoleSync:          of(ct.RoleSync(codersdk.RoleOrganizationAdmin)),
		v1alpha1.KindOrganizationSync:  of(ct.Organization("acme"), ct.OrganizationSync("acme")),
	}
}

func newRestoreEnv(t testing.TB) *ct.Env {
	e := ct.New(t, provider.Kinds...)
	e.Fake.SeedLicense()
	license := codertest.NewLicense(e.Now().Add(-time.Hour), e.Now().Add(1000*24*time.Hour))
	e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: license})
	return e
}

// anotherDatabase moves Coder to a database that has only the owner and a licence, and returns what moves it back.
// Resources make their objects anew there, so to them the way back is that to a backup from before.
func anotherDatabase(e *ct.Env) (goBack func()) {
	backup := e.Fake
	e.ResetCoder()
	e.Fake.SeedOwner(e.Admin.SessionToken())
	e.Fake.SeedLicense()
	return func() { e.Fake = backup }
}

func settleAll(e *ct.Env, all []reconciler.Managed) {
	e.Helper()
	for _, mg := range all {
		e.ExpectRest(mg)
	}
}

// inCoder returns what must be the same before and after a restore. A token or a key is replaced once its secret is
// lost, and then there must be no second one.
func inCoder(e *ct.Env, mg reconciler.Managed) any {
	e.Helper()
	switch mg.(type) {
	case *v1alpha1.Token:
		return []any{len(ct.Get(e.Admin.Tokens(e.Context(), "ada", codersdk.TokensFilter{}))(e)), e.Accepts(e.StoredToken())}
	case *v1alpha1.ProvisionerKey:
		return len(ct.Get(e.Admin.ListProvisionerKeys(e.Context(), e.OrganizationID("")))(e))
	}
	return reconciler.StatusID(mg)
}

func TestRestoreCoversAllKinds(t *testing.T) {
	// A FirstUser owns nothing, a TemplateTestRun owns nothing for long, and TestRestoreStories has the OperatorAccess.
	elsewhere := []string{v1alpha1.KindFirstUser, v1alpha1.KindTemplateTestRun, v1alpha1.KindOperatorAccess}
	covered := slices.AppendSeq(elsewhere, maps.Keys(restorable()))
	for _, kind := range provider.Kinds {
		if !slices.Contains(covered, kind.Name) {
			t.Errorf("no test restores a %s: add it to restorable", kind.Name)
		}
	}
}

func TestRestore(t *testing.T) {
	for kind, git := range restorable() {
		t.Run(kind+"/LostNamespace", func(t *testing.T) {
			e := newRestoreEnv(t)
			all, mg := git.apply(e)
			before := inCoder(e, mg)

			e.LoseNamespace(all, ct.Config, ct.LicenseSecret)
			_, mg = git.apply(e)
			e.Equal("what the resource has in Coder", before, inCoder(e, mg))
		})
		if kind == v1alpha1.KindTemplateACL || kind == v1alpha1.KindGroupSync ||
			kind == v1alpha1.KindRoleSync || kind == v1alpha1.KindOrganizationSync {
			continue // Settings are never replaced, so the annotations are still right after going back.
		}
		t.Run(kind+"/GoingBack", func(t *testing.T) {
			e := newRestoreEnv(t)
			all, mg := git.apply(e)
			before := inCoder(e, mg)
			goBack := anotherDatabase(e)
			settleAll(e, all)

			goBack()
			settleAll(e, all)
			e.Equal("what the resource has in Coder", before, inCoder(e, mg))
		})
	}
}

// A restored database may have a namesake that someone made by hand, before or after the resource had its own.
func TestRestoreTakesNothingOver(t *testing.T) {
	for kind, git := range restorable() {
		// These have no name that could be taken. TestRestoreStories has them.
		if kind == v1alpha1.KindToken || kind == v1alpha1.KindLicense {
			continue
		}
		t.Run(kind, func(t *testing.T) {
			e := newRestoreEnv(t)
			all, _ := git.apply(e)
			e.LoseNamespace(all, ct.Config)
			anotherDatabase(e)

			all = git()
			mg := all[len(all)-1]
			for _, needed := range all[:len(all)-1] {
				e.Ready(needed)
			}
			// Someone else makes the object, with a resource that then leaves it behind.
			theirs := mg.DeepCopyObject().(reconciler.Managed)
			theirs.SetName("theirs")
			theirs.SetManagementPolicies(withoutDelete)
			e.Ready(theirs)
			e.Delete(theirs)
			e.Expect(theirs, ct.Gone)
			if ref := theirs.GetWriteConnectionSecretToReference(); ref != nil {
				e.DeleteSecret(ref.Name)
			}

			e.Expect(e.Apply(mg), v1alpha1.ReasonNameTaken)
		})
	}
}

var withoutDelete = xpv2.ManagementPolicies{
	xpv2.ManagementActionObserve, xpv2.ManagementActionCreate, xpv2.ManagementActionUpdate,
}

func TestRestoreStories(t *testing.T) {
	ct.Run(t, newRestoreEnv, map[string]ct.Story{
		"OldToken": {Reason: "A lost token should be revoked, and no other of its user.", Run: func(e *ct.Env) {
			git := restorable()[v1alpha1.KindToken]
			all, _ := git.apply(e)
			lost := e.StoredToken()
			ofAnotherCluster := codersdk.CreateTokenRequest{TokenName: reconciler.TokenPrefix("another") + "abcdefgh"}
			theirs := ct.Get(e.Admin.CreateToken(e.Context(), "ada", ofAnotherCluster))(e).Key

			e.LoseNamespace(all, ct.Config)
			git.apply(e)
			e.Equal("the lost, the new and the other token work", []bool{false, true, true},
				[]bool{e.Accepts(lost), e.Accepts(e.StoredToken()), e.Accepts(theirs)})
		}},
		"Operator": {Reason: "The operator's lost token should be revoked.", Run: func(e *ct.Env) {
			e.PutSecret("saved", map[string]string{v1alpha1.KeyToken: e.Admin.SessionToken()})
			operator := ct.OperatorAccess()
			operator.Spec.ForProvider.SecretName = "operator"
			operator.Spec.ForProvider.CredentialsSecretRef = &v1alpha1.Reference{Name: "saved"}
			all, _ := of(operator).apply(e)
			lost := e.Stored("operator", v1alpha1.KeyToken)

			e.LoseNamespace(all, "saved")
			of(operator).apply(e)
			e.Equal("the lost, the new and the saved token work", []bool{false, true, true}, []bool{
				e.Accepts(lost), e.Accepts(e.Stored("operator", v1alpha1.KeyToken)), e.Accepts(e.Admin.SessionToken()),
			})
		}},
		"License": {Reason: "Our upload should be ours again, and nobody else's of that licence.", Run: func(e *ct.Env) {
			git := restorable()[v1alpha1.KindLicense]
			deleteAndCount := func(mg reconciler.Managed) int {
				e.Delete(mg)
				e.Expect(mg, ct.Gone)
				return len(ct.Get(e.Admin.Licenses(e.Context()))(e))
			}
			all, _ := git.apply(e)
			e.LoseNamespace(all, ct.Config, ct.LicenseSecret)
			_, mg := git.apply(e)
			e.Equal("licences, with the seeded one", 1, deleteAndCount(mg))

			byHand := codersdk.AddLicenseRequest{License: e.Stored(ct.LicenseSecret, v1alpha1.KeyLicense)}
			ct.Get(e.Admin.AddLicense(e.Context(), byHand))(e)
			_, mg = git.apply(e)
			e.Equal("licences, with the one uploaded by hand", 2, deleteAndCount(mg))
		}},
		"StoppedWorkspace": {Reason: "What its owner did to a workspace should stay.", Run: func(e *ct.Env) {
			git := restorable()[v1alpha1.KindWorkspace]
			all, mg := git.apply(e)
			id := uuid.MustParse(reconciler.StatusID(mg))
			stop := codersdk.CreateWorkspaceBuildRequest{Transition: codersdk.WorkspaceTransitionStop}
			ct.Get(e.Admin.CreateWorkspaceBuild(e.Context(), id, stop))(e)
			e.Expect(mg, v1alpha1.ReasonStopped)

			e.LoseNamespace(all, ct.Config)
			all = git()
			e.Ready(all[0])
			e.Ready(all[1])
			e.Expect(e.Apply(all[2]), v1alpha1.ReasonStopped)
			e.Equal("builds", int32(2), ct.Get(e.Admin.Workspace(e.Context(), id))(e).LatestBuild.BuildNumber)
		}},
		"RenamedUser": {Reason: "An account should be found under the name that it had at the backup.", Run: func(e *ct.Env) {
			all, mg := of(ct.User("ada")).apply(e)
			id := reconciler.StatusID(mg)
			e.LoseNamespace(all, ct.Config)
			renamed := ct.User("ada")
			renamed.Spec.ForProvider.Username = "lovelace"
			e.Ready(renamed)
			e.Equal("the account", id, ct.Get(e.Admin.User(e.Context(), "lovelace"))(e).ID.String())
		}},
		"DeletedSince": {Reason: "A deletion since the backup should not end the deed.", Run: func(e *ct.Env) {
			git := of(ct.Group("devs"))
			_, mg := git.apply(e)
			id := reconciler.StatusID(mg)
			goBack := anotherDatabase(e)
			e.ExpectRest(mg)
			e.Delete(mg)
			e.Expect(mg, ct.Gone)

			goBack()
			_, mg = git.apply(e)
			e.Equal("the group", id, meta.GetExternalName(mg))
		}},
		"Upgrade": {Reason: "A resource from before there were deeds should get one.", Run: func(e *ct.Env) {
			_, mg := of(ct.Group("devs")).apply(e)
			e.DeleteDeeds()
			e.ExpectRest(mg)
			e.Equal("deeds", 1, len(e.Deeds()))
		}},
		"Expiry": {Reason: "Deeds should not pile up, and one in use should stay.", Run: func(e *ct.Env) {
			all, _ := of(ct.Group("old"), ct.Group("back"), ct.Group("recent"), ct.Group("last")).apply(e)
			e.LoseNamespace(all[:2], ct.Config)
			e.Ready(ct.Group("back"))
			for _, mg := range all[2:] {
				e.Advance(50 * 24 * time.Hour)
				e.Fake.SeedLicense()
				e.Delete(mg)
				e.Expect(mg, ct.Gone)
			}
			var left []string
			for _, deed := range e.Deeds() {
				left = append(left, deed.Data["resource"])
			}
			slices.Sort(left)
			e.Equal("deeds", []string{"team/Group/back", "team/Group/last", "team/Group/recent"}, left)
		}},
	})
}
