package provider_test

import (
	"context"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// TestReferences runs no controller but one that refers to a User, by name or by labels, and so dials nothing.
func TestReferences(t *testing.T) {
	kinds, labels := provider.Kinds, map[string]string{"team": "red"}
	t.Cleanup(func() { provider.Kinds = kinds })
	provider.Kinds = []reconciler.Kind{ct.Referrer(func(ctx context.Context, s *reconciler.Scope) (string, error) {
		if s.Resource.GetName() == "selects" {
			return s.User(ctx, "", v1alpha1.UserReferences{UserSelector: &v1alpha1.Selector{MatchLabels: labels}})
		}
		return s.User(ctx, "", v1alpha1.UserReferences{UserRef: &v1alpha1.Reference{Name: "ada"}})
	})}
	c := startCluster(t, &coder.Dialer{}, time.Second)
	c.activate("providerconfigs", "licenses")
	c.connect("http://coder.invalid")
	names, selects := ct.License(), with(ct.License(), func(l *v1alpha1.License) { l.Name = "selects" })
	c.create(&corev1.Secret{ObjectMeta: ct.Meta(ct.Config), StringData: map[string]string{"token": "unused"}}, names, selects)
	c.eventually("word of the inactive kind", func() bool {
		return c.exists(names) && strings.Contains(names.GetCondition(xpv2.TypeReady).Message, "the kind User is inactive")
	})

	t.Log("The second ID finds them at rest, where only a watch can reach them.")
	c.activate("*")
	ada := with(ct.User("ada"), func(u *v1alpha1.User) { u.Labels = labels })
	c.create(ada)
	for _, id := range []string{"first", "second"} {
		ada.Status.AtProvider.ID = id
		c.must(c.Status().Update(c.Context(), ada))
		for _, l := range []*v1alpha1.License{names, selects} {
			c.eventually("the "+id+" ID", func() bool { return c.exists(l) && l.Status.AtProvider.ID == id })
		}
		time.Sleep(time.Second) // For the reconcile that the annotation with the ID triggers.
	}
	c.create(with(ct.User("bob"), func(u *v1alpha1.User) { u.Labels = labels }))
	c.await(v1alpha1.ReasonInputMissing, selects)
	c.must(c.Delete(c.Context(), ada))
	c.await(v1alpha1.ReasonInputMissing, names)

	observerSchemas(c)
	referenceSchemas(c)
}

// observerSchemas checks that each input of a change may be left out under [Observe], and only then.
func observerSchemas(c *cluster) {
	for phrase, mg := range map[string]reconciler.Managed{
		"email is required":     with(ct.User("u"), func(u *v1alpha1.User) { u.Spec.ForProvider.Email = "" }),
		"secretRef is required": &v1alpha1.License{ObjectMeta: ct.Meta("l")},
		"exactly one of files":  with(ct.Template("t"), func(t *v1alpha1.Template) { t.Spec.ForProvider.Files = nil }),
		"a token only once":     ct.ProxyRegistration("p"),
		"a key only once":       ct.ProvisionerKey("k"),
	} {
		mg.SetWriteConnectionSecretToReference(nil)
		mg.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionObserve, xpv2.ManagementActionUpdate})
		if err := c.Create(c.Context(), mg, client.DryRunAll); err == nil || !strings.Contains(err.Error(), phrase) {
			c.Errorf("got %v, want a refusal with %q", err, phrase)
		}
		mg.SetManagementPolicies(xpv2.ManagementPolicies{xpv2.ManagementActionObserve})
		c.must(c.Create(c.Context(), mg, client.DryRunAll))
	}
}

func referenceSchemas(c *cluster) {
	t, k := ct.Template("t"), ct.ProvisionerKey("k")
	t.Spec.ForProvider.Organization, t.Spec.ForProvider.OrganizationRef = "a", &v1alpha1.Reference{Name: "a"}
	k.Spec.ForProvider.Organization, k.Spec.ForProvider.OrganizationSelector = "a", &v1alpha1.Selector{}
	for _, obj := range []client.Object{t, k} {
		if err := c.Create(c.Context(), obj, client.DryRunAll); err == nil || !strings.Contains(err.Error(), "only one of") {
			c.Errorf("got %v, want a refusal of two ways to name an organization", err)
		}
	}
}
