package provider_test

import (
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

func TestProvider(t *testing.T) {
	fake := codertest.New()
	server := httptest.NewServer(fake)
	t.Cleanup(server.Close)
	c := startCluster(t, &coder.Dialer{}, 2*time.Second)
	ctx := t.Context()

	t.Log("Safe-start: a kind works while others have no CRD.")
	c.activate("providerconfigs", "users")
	admin := ct.User("admin")
	c.create(admin)
	c.await(v1alpha1.ReasonConfigMissing, admin)
	config := c.connect(server.URL)
	c.await(v1alpha1.ReasonCredentialsMissing, admin)
	c.activate("*")
	examples(c)
	refusals(c)
	tokenSchema(c)

	t.Log("Everything converges from one apply, once there is a licence.")
	operator, license, template := ct.OperatorAccess(), ct.License(), ct.Template("starter")
	proxy, key := ct.ProxyRegistration("edge"), ct.ProvisionerKey("pool")
	key.Spec.WriteConnectionSecretToReference.Name = "key"
	files := &corev1.ConfigMap{ObjectMeta: ct.Meta("files"), Data: template.Spec.ForProvider.Files}
	template.Spec.ForProvider.Files, template.Spec.ForProvider.ConfigMapRef = nil, &v1alpha1.Reference{Name: files.Name}
	all := []reconciler.Managed{operator, admin, license, proxy, key, template}
	c.create(operator, license, proxy, key, template, files)
	c.await(v1alpha1.ReasonNotEntitled, proxy, key)
	c.await(ct.Available, operator)
	c.create(
		&corev1.Secret{
			ObjectMeta: ct.Meta(ct.LicenseSecret),
			StringData: map[string]string{v1alpha1.KeyLicense: codertest.NewLicense(time.Now(), time.Now().Add(time.Hour))},
		},
	)
	c.await(ct.Available, all...)
	c.eventually(
		"the licence to reach the operator",
		func() bool { return c.exists(operator) && len(operator.Status.AtProvider.Features) > 0 },
	)
	c.eventually("the count of users", func() bool { return c.exists(config) && config.Status.Users == int64(len(all)) })

	t.Log("Watches reach resources at rest.")
	active := template.Status.AtProvider.ActiveVersionID
	files.Data["README.md"] = "Edited"
	c.must(c.Update(ctx, files))
	c.eventually(
		"a new version",
		func() bool { return c.exists(template) && template.Status.AtProvider.ActiveVersionID != active },
	)
	token := &corev1.Secret{ObjectMeta: ct.Meta(ct.ConnectionSecret)}
	c.must(c.Delete(ctx, token))
	c.eventually("a new token", func() bool {
		return c.exists(token) && len(token.Data[v1alpha1.KeyToken]) > 0 &&
			string(token.Data[v1alpha1.KeyToken]) == fake.ProxyToken("edge")
	})
	ca := &corev1.Secret{
		ObjectMeta: ct.Meta("ca"),
		StringData: map[string]string{v1alpha1.KeyCABundle: "not a certificate"},
	}
	c.must(
		c.Patch(ctx, config, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"caBundleSecretRef":{"name":"ca"}}}`))),
	)
	c.await(v1alpha1.ReasonCredentialsMissing, all...)
	c.create(ca)
	c.await(v1alpha1.ReasonInvalid, all...)
	c.must(c.Patch(ctx, config, client.RawPatch(types.MergePatchType, []byte(`{"spec":{"caBundleSecretRef":null}}`))))
	c.await(ct.Available, all...)
	c.eventually("an event", func() bool {
		events := &corev1.EventList{}
		c.must(c.List(ctx, events))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == "CreatedExternalResource" })
	})
	c.eventually("the metrics", func() bool {
		families, err := c.metrics.Gather()
		c.must(err)
		var ready float64
		for _, f := range families {
			for _, m := range f.GetMetric() {
				if f.GetName() == "crossplane_managed_resource_ready" {
					ready += m.GetGauge().GetValue()
				}
			}
		}
		return ready == float64(len(all))
	})
	c.eventually("the licence's expiry", func() bool {
		want := map[string]int64{"license_name=" + license.Name + " license_namespace=" + ct.Namespace: license.Status.AtProvider.ExpiresAt.Unix()}
		return maps.Equal(want, expiries(c))
	})

	t.Log("A deletion reaches Coder; a ProviderConfig goes although it has users; and then so do they.")
	if got := fake.ProxyNames(); !slices.Equal(got, []string{"edge"}) {
		t.Fatalf("Coder has the proxies %q, want edge", got)
	}
	c.must(c.Delete(ctx, proxy))
	c.eventually("the proxy to go", func() bool { return !c.exists(proxy) && len(fake.ProxyNames()) == 0 })
	c.must(c.Delete(ctx, config))
	c.eventually("the ProviderConfig to go", func() bool { return !c.exists(config) })
	c.await(v1alpha1.ReasonConfigMissing, admin)
	for _, mg := range all {
		c.must(client.IgnoreNotFound(c.Delete(ctx, mg)))
	}
	c.eventually("all to go", func() bool {
		return !slices.ContainsFunc(all, func(mg reconciler.Managed) bool { return c.exists(mg) })
	})
	c.eventually("the licence's expiry to go", func() bool { return len(expiries(c)) == 0 })
}

// expiries returns what the provider exports of licences, by labels.
func expiries(c *cluster) map[string]int64 {
	families, err := c.metrics.Gather()
	c.must(err)
	all := map[string]int64{}
	for _, f := range families {
		if f.GetName() != "coderplane_license_expiry_timestamp_seconds" {
			continue
		}
		for _, m := range f.GetMetric() {
			var labels []string
			for _, l := range m.GetLabel() {
				labels = append(labels, l.GetName()+"="+l.GetValue())
			}
			all[strings.Join(labels, " ")] = int64(m.GetGauge().GetValue())
		}
	}
	return all
}

// examples checks that the API server takes each example, with no unknown field.
func examples(c *cluster) {
	paths, err := filepath.Glob("../../examples/provider/*.yaml")
	c.must(err)
	kinds := map[string]bool{}
	for _, path := range paths {
		raw, err := os.ReadFile(path)
		c.must(err)
		obj := &unstructured.Unstructured{}
		c.must(yaml.Unmarshal(raw, obj))
		obj.SetNamespace("default")
		kinds[obj.GetKind()] = true
		if err := c.Create(c.Context(), obj, client.DryRunAll, client.FieldValidation("Strict")); err != nil {
			c.Errorf("%s: %v", path, err)
		}
	}
	if want := len(provider.Kinds) + len([]string{"ProviderConfig", "ClusterProviderConfig"}); len(kinds) != want {
		c.Errorf("examples/provider has %d kinds, want all %d", len(kinds), want)
	}
}

// refusals checks that the API server turns bad input down, with these words.
func refusals(c *cluster) {
	for words, obj := range map[string]client.Object{
		"forProvider.username": with(ct.User("u"), func(u *v1alpha1.User) {
			u.Spec.ForProvider.Username = "../first"
		}),
		"not both": with(ct.User("u"), func(u *v1alpha1.User) {
			u.Spec.ForProvider.PasswordSecretRef = &v1alpha1.SecretKeyReference{Name: "s"}
		}),
		"reserves the name primary": with(ct.ProxyRegistration("p"), func(p *v1alpha1.ProxyRegistration) {
			p.Spec.ForProvider.Name = "Primary"
		}),
		"shows a token only once": with(ct.ProxyRegistration("p"), func(p *v1alpha1.ProxyRegistration) {
			p.Spec.WriteConnectionSecretToReference = nil
		}),
		"reserves the names": ct.ProvisionerKey("psk"),
		"exactly one of files": with(ct.Template("t"), func(t *v1alpha1.Template) {
			t.Spec.ForProvider.Files = nil
		}),
		"forProvider.defaultTTL": with(ct.Template("t"), func(t *v1alpha1.Template) {
			t.Spec.ForProvider.DefaultTTL = "1d"
		}),
		"spec.url": &v1alpha1.ProviderConfig{
			ObjectMeta: ct.Meta("c"),
			Spec:       v1alpha1.ProviderConfigSpec{URL: "https://user:password@coder.example.com"},
		},
	} {
		if err := c.Create(c.Context(), obj, client.DryRunAll); err == nil || !strings.Contains(err.Error(), words) {
			c.Errorf("got %v, want a refusal with %q", err, words)
		}
	}
}

func with[T any](obj T, change func(T)) T {
	change(obj)
	return obj
}
