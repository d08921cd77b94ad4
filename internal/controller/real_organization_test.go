//go:build realcoder

package controller_test

import (
	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/controller/controllertest"
	"github.com/coderplane/coderplane/internal/controller/reconciler"
)

// The open-source server would let an Organization edit the members of the default one.
func realOrganizations(e *ct.Env) {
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
