//go:build realcoder

package provider_test

import (
	"net/http"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// realLicensedKinds has each kind that needs a licence meet a server with none. It must say so, rest, and go.
func realLicensedKinds(e *ct.Env) {
	refusal := v1alpha1.ReasonNoAPI
	if e.Enterprise() {
		refusal = v1alpha1.ReasonNotEntitled
	}
	for _, mg := range []reconciler.Managed{ct.ProxyRegistration("edge"), ct.ProvisionerKey("pool")} {
		e.ExpectQuiet(e.Apply(mg), refusal)
		e.Delete(mg)
		e.Expect(mg, ct.Gone)
	}

	// These ask for the entitlements first, since Coder would let an Organization edit the members of the default one.
	members := func() int { return len(ct.Get(e.Admin.Members(e.Context(), e.OrganizationID("")))(e)) }
	e.Ready(ct.User("member"))
	before, adopted := members(), ct.Organization("coder")
	adopted.Spec.ForProvider.AdoptExisting, adopted.Spec.ForProvider.Members = true, &[]v1alpha1.OrganizationMember{}

	for _, mg := range []reconciler.Managed{
		adopted, ct.Organization("acme"), ct.Group("devs"), ct.TemplateACL("starter"),
		ct.GroupSync("Everyone"), ct.RoleSync("organization-admin"), ct.OrganizationSync("coder"),
	} {
		calls := len(e.Calls)
		e.ExpectQuiet(e.Apply(mg), v1alpha1.ReasonNotEntitled)
		e.Delete(mg)
		e.Expect(mg, ct.Gone)
		for _, call := range e.Calls[calls:] {
			e.Equal("a call", "GET /entitlements", call)
		}
	}
	e.Equal("members", before, members())
}

// realRefusedLicense stores text that only the fake takes for a licence, since Coder has not signed it.
func realRefusedLicense(e *ct.Env) {
	unsigned := codertest.NewLicense(e.Now(), e.Now().Add(time.Hour))
	e.PutSecret(ct.LicenseSecret, map[string]string{v1alpha1.KeyLicense: unsigned})
	cr := e.Apply(ct.License())
	if e.Enterprise() {
		e.ExpectQuiet(cr, v1alpha1.ReasonInvalid, "Invalid license")
		e.Equal("uploads", 1, e.Count(http.MethodPost, "/licenses"))
	} else {
		e.ExpectQuiet(cr, v1alpha1.ReasonNoAPI)
	}
	e.Delete(cr)
	e.Expect(cr, ct.Gone)
}
