package provisionerkey_test

import (
	"testing"

	"github.com/coder/coder/v2/codersdk"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/provisionerkey"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func newEnv(t testing.TB) *ct.Env {
	e := ct.New(t, provisionerkey.Kind)
	e.Fake.SeedLicense()
	e.Fake.SeedOrganization("other")
	return e
}

func ready(e *ct.Env) *v1alpha1.ProvisionerKey {
	cr := ct.ProvisionerKey("pool")
	e.Ready(cr)
	return cr
}

func keys(e *ct.Env) []string {
	var all []string
	for _, org := range []string{"coder", "other"} {
		id := ct.Get(e.Admin.OrganizationID(e.Context(), org))(e)
		for _, k := range ct.Get(e.Admin.ListProvisionerKeys(e.Context(), id))(e) {
			all = append(all, org+"/"+k.Name+":"+k.Tags.String())
		}
	}
	return all
}

func only(want string) func(*ct.Env) {
	return func(e *ct.Env) {
		e.Equal("keys", []string{want}, keys(e))
		e.Equal("the stored key", e.Fake.ProvisionerKey("pool"), e.Stored(ct.ConnectionSecret, v1alpha1.KeyProvisionerKey))
	}
}

func TestFaults(t *testing.T) {
	ct.Matrix(t, newEnv, map[string]ct.Scenario{
		"Create": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ct.ProvisionerKey("pool")
				cr.Spec.ForProvider.Name = "Pool"
				return e.Apply(cr)
			},
			Assert: only("coder/pool:"),
		},
		"Lost": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.DeleteSecret(ct.ConnectionSecret); return cr },
			Assert:  only("coder/pool:"),
		},
		"Move": {
			Arrange: func(e *ct.Env) reconciler.Managed {
				cr := ready(e)
				cr.Spec.ForProvider.Organization = "other"
				return e.Apply(cr)
			},
			Assert: only("other/pool:"),
		},
		"Delete": {
			Arrange: func(e *ct.Env) reconciler.Managed { cr := ready(e); e.Delete(cr); return cr },
			Want:    ct.Gone,
			Assert:  func(e *ct.Env) { e.Equal("keys", 0, len(keys(e))) },
		},
	})
}

func TestProvisionerKey(t *testing.T) {
	ct.Run(t, newEnv, map[string]ct.Story{
		"Tags": {Reason: "Tags are immutable, so new ones mean a new key.", Run: func(e *ct.Env) {
			cr := ready(e)
			cr.Spec.ForProvider.Tags = map[string]string{"site": "eu"}
			e.ExpectRest(e.Apply(cr))
			only("coder/pool:site=eu")(e)
		}},
		"Daemons": {Reason: "The status names the provisioners of this key, and no others.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Equal("daemons", []string{}, cr.Status.AtProvider.Daemons)
			org := ct.Get(e.Admin.OrganizationID(e.Context(), ""))(e)
			theirs := ct.Get(e.Admin.CreateProvisionerKey(e.Context(), org, codersdk.CreateProvisionerKeyRequest{Name: "x"}))(e)
			e.Fake.SeedDaemon(theirs.Key, "theirs")
			e.Fake.SeedDaemon(e.Fake.ProvisionerKey("pool"), "b")
			e.Fake.SeedDaemon(e.Fake.ProvisionerKey("pool"), "a")
			e.ExpectRest(cr)
			e.Equal("daemons", []string{"a", "b"}, cr.Status.AtProvider.Daemons)
		}},
		"NameTaken": {Reason: "A stranger's key is replaced only under adoptExisting.", Run: func(e *ct.Env) {
			org := ct.Get(e.Admin.OrganizationID(e.Context(), ""))(e)
			theirs := ct.Get(
				e.Admin.CreateProvisionerKey(e.Context(), org, codersdk.CreateProvisionerKeyRequest{Name: "pool"}),
			)(e).Key
			cr := ct.ProvisionerKey("pool")
			e.Expect(e.Apply(cr), v1alpha1.ReasonNameTaken, "adoptExisting")
			e.Delete(cr)
			e.Expect(cr, ct.Gone)
			e.Equal("their key", theirs, e.Fake.ProvisionerKey("pool"))
			cr = ct.ProvisionerKey("pool")
			cr.Spec.ForProvider.AdoptExisting = true
			e.Ready(cr)
			only("coder/pool:")(e)
		}},
		"NoSuchOrganization": {
			Reason: "A typing mistake doesn't cost the key, which is still deleted with the resource.",
			Run: func(e *ct.Env) {
				cr := ready(e)
				cr.Spec.ForProvider.Organization = "typo"
				e.Expect(e.Apply(cr), v1alpha1.ReasonInvalid, `"typo"`)
				only("coder/pool:")(e)
				e.Delete(cr)
				e.Expect(cr, ct.Gone)
				e.Equal("keys", 0, len(keys(e)))
			},
		},
		"Unavailable": {Reason: "A missing licence and a missing API are told apart.", Run: func(e *ct.Env) {
			cr := ready(e)
			e.Must(e.Admin.DeleteLicense(e.Context(), 1))
			e.Expect(cr, v1alpha1.ReasonNotEntitled, "provisioner keys")
			e.Fake.Configure(func(s *codertest.Settings) { s.OpenSource = true })
			e.Expect(cr, v1alpha1.ReasonNoAPI)
		}},
	})
}
