package licensed_test

import (
	"testing"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/group"
)

// A claim in another namespace counts once Coder has answered it, and the message gives away none of its names.
func TestClaimAcrossNamespaces(t *testing.T) {
	e := ct.New(t, group.Kind)
	e.Fake.SeedLicense()
	ours := ct.Group("Everyone")
	ours.Spec.ForProvider.AdoptExisting = true
	theirs := ct.Imported(ours.DeepCopy(), e.OrganizationID("").String())
	theirs.Namespace = "elsewhere" // It sorts first, and so counts as the older.
	e.Expect(e.Apply(theirs), v1alpha1.ReasonConfigMissing)
	e.ExpectRest(e.Apply(ours))

	theirs.Status.AtProvider.ID = ours.Status.AtProvider.ID
	e.Must(e.Kube.Status().Update(e.Context(), theirs))
	e.ExpectQuiet(ours, v1alpha1.ReasonNameTaken, "some Group in another namespace")
}
