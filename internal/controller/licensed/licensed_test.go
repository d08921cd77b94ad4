package licensed_test

import (
	"testing"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	ct "github.com/coderplane/coderplane/internal/controller/controllertest"
	"github.com/coderplane/coderplane/internal/controller/group"
)

// A claim counts in every namespace, and the message doesn't give away another tenant's names.
func TestClaimAcrossNamespaces(t *testing.T) {
	e := ct.New(t, group.Kind)
	e.Fake.SeedLicense()
	ours := ct.Group("Everyone")
	ours.Spec.ForProvider.AdoptExisting = true
	theirs := ct.Imported(ours.DeepCopy(), e.OrganizationID("").String())
	theirs.Namespace = "elsewhere"
	e.Apply(theirs)
	e.ExpectQuiet(e.Apply(ours), v1alpha1.ReasonNameTaken, "some Group in another namespace")
}
