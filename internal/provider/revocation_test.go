package provider_test

import (
	"net/http/httptest"
	"testing"

	"github.com/coder/coder/v2/codersdk"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// TestRevocationWatches shows that the ConfigMap alone brings a revocation to the provider's notice, as it must after a
// restart, and that a configuration which returns has it carried out with no poll.
func TestRevocationWatches(t *testing.T) {
	const token = "seededtoken-0123456789abcdef"
	fake := codertest.New()
	fake.SeedOwner(token)
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	admin, err := (&coder.Dialer{}).Dial(server.URL, "")
	if err != nil {
		t.Fatal(err)
	}
	c := startCluster(t, &coder.Dialer{}, 0)
	ctx := t.Context()
	c.activate("providerconfigs", "users")
	c.create(&corev1.Secret{ObjectMeta: ct.Meta(ct.Config), StringData: map[string]string{v1alpha1.KeyToken: token}})

	revocations := func() []corev1.ConfigMap {
		all := &corev1.ConfigMapList{}
		c.must(c.List(ctx, all, client.HasLabels{v1alpha1.LabelRevocation}))
		return all.Items
	}
	deleteWithoutConfig := func(config *v1alpha1.ProviderConfig) {
		user := ct.User("admin")
		c.create(user)
		c.await(ct.Available, user)
		c.must(c.Delete(ctx, config))
		c.await(v1alpha1.ReasonConfigMissing, user)
		c.must(c.Delete(ctx, user))
		c.eventually("the User to go, and its revocation to say why it waits", func() bool {
			left := revocations()
			return !c.exists(user) && len(left) == 1 && left[0].Annotations[v1alpha1.AnnotationWaiting] != ""
		})
	}
	revoked := func() bool {
		users, err := admin.As(token).Users(ctx, codersdk.UsersRequest{Search: "admin"})
		c.must(err)
		return users.Count == 0 && len(revocations()) == 0
	}

	deleteWithoutConfig(c.connect(server.URL))
	config := c.connect(server.URL)
	c.eventually("the revocation once the configuration is back", revoked)

	deleteWithoutConfig(config)
	saved := revocations()[0]
	c.must(c.Delete(ctx, &saved))
	c.connect(server.URL)
	// Once another User is ready, the provider has seen the configuration, and has no reason left to look at the first.
	other := ct.User("other")
	other.Spec.ForProvider.GeneratedPasswordSecretName = "other"
	c.create(other)
	c.await(ct.Available, other)
	saved.ResourceVersion = ""
	c.create(&saved)
	c.eventually("the revocation once its ConfigMap is back", revoked)
}
