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
	testRunSchema(c)

	t.Log("Everything converges from one apply, once there is a licence.")
	r := applyAll(c, config, admin)

	t.Log("Watches reach resources at rest.")
	editTemplateFiles(c, r)
	deleteProxyToken(c, fake)
	breakAndMendCABundle(c, r)

	t.Log("It reports our pods, and no others.")
	reportPods(c)

	t.Log("The provider records events and exports metrics.")
	expectEventsAndMetrics(c, r)

	t.Log("A deletion reaches Coder; a ProviderConfig goes although it has users; and then so do they.")
	deleteAll(c, r, fake)
}

// resources are those that TestProvider takes through their lives.
type resources struct {
	config   *v1alpha1.ProviderConfig
	admin    *v1alpha1.User
	license  *v1alpha1.License
	proxy    *v1alpha1.ProxyRegistration
	template *v1alpha1.Template
	files    *corev1.ConfigMap    // The template's.
	all      []reconciler.Managed // Every one that uses config.
}

func applyAll(c *cluster, config *v1alpha1.ProviderConfig, admin *v1alpha1.User) resources {
	operator := ct.OperatorAccess()
	license := ct.License()
	proxy := ct.ProxyRegistration("edge")
	key := ct.ProvisionerKey("pool")
	key.Spec.WriteConnectionSecretToReference.Name = "key"
	template := ct.Template("starter")
	files := &corev1.ConfigMap{ObjectMeta: ct.Meta("files"), Data: template.Spec.ForProvider.Files}
	template.Spec.ForProvider.Files = nil
	template.Spec.ForProvider.ConfigMapRef = &v1alpha1.Reference{Name: files.Name}
	all := []reconciler.Managed{operator, admin, license, proxy, key, template}

	c.create(operator, license, proxy, key, template, files)
	c.await(v1alpha1.ReasonNotEntitled, proxy, key)
	c.await(ct.Available, operator)

	jwt := codertest.NewLicense(time.Now(), time.Now().Add(time.Hour))
	c.create(&corev1.Secret{ObjectMeta: ct.Meta(ct.LicenseSecret), StringData: map[string]string{v1alpha1.KeyLicense: jwt}})
	c.await(ct.Available, all...)
	c.eventually("the licence to reach the operator", func() bool {
		return c.exists(operator) && len(operator.Status.AtProvider.Features) > 0
	})
	c.eventually("the count of users", func() bool { return c.exists(config) && config.Status.Users == int64(len(all)) })
	return resources{config: config, admin: admin, license: license, proxy: proxy, template: template, files: files, all: all}
}

func editTemplateFiles(c *cluster, r resources) {
	active := r.template.Status.AtProvider.ActiveVersionID
	r.files.Data["README.md"] = "Edited"
	c.must(c.Update(c.Context(), r.files))
	c.eventually("a new version", func() bool {
		return c.exists(r.template) && r.template.Status.AtProvider.ActiveVersionID != active
	})
}

func deleteProxyToken(c *cluster, fake *codertest.Server) {
	secret := &corev1.Secret{ObjectMeta: ct.Meta(ct.ConnectionSecret)}
	c.must(c.Delete(c.Context(), secret))
	c.eventually("a new token", func() bool {
		if !c.exists(secret) {
			return false
		}
		token := string(secret.Data[v1alpha1.KeyToken])
		return token != "" && token == fake.ProxyToken("edge")
	})
}

func breakAndMendCABundle(c *cluster, r resources) {
	setReference := func(value string) {
		patch := `{"spec":{"caBundleSecretRef":` + value + `}}`
		c.must(c.Patch(c.Context(), r.config, client.RawPatch(types.MergePatchType, []byte(patch))))
	}
	setReference(`{"name":"ca"}`)
	c.await(v1alpha1.ReasonCredentialsMissing, r.all...)
	c.create(&corev1.Secret{ObjectMeta: ct.Meta("ca"), StringData: map[string]string{v1alpha1.KeyCABundle: "not a certificate"}})
	c.await(v1alpha1.ReasonInvalid, r.all...)
	setReference("null")
	c.await(ct.Available, r.all...)
}

func expectEventsAndMetrics(c *cluster, r resources) {
	c.eventually("an event", func() bool {
		events := &corev1.EventList{}
		c.must(c.List(c.Context(), events))
		return slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return e.Reason == "CreatedExternalResource" })
	})
	c.eventually("the count of ready resources", func() bool {
		var ready int64
		for _, n := range gauge(c, "crossplane_managed_resource_ready") {
			ready += n
		}
		return ready == int64(len(r.all))
	})
	c.eventually("the licence's expiry", func() bool {
		labels := "license_name=" + r.license.Name + " license_namespace=" + ct.Namespace
		want := map[string]int64{labels: r.license.Status.AtProvider.ExpiresAt.Unix()}
		return maps.Equal(want, gauge(c, licenseExpiry))
	})
}

func deleteAll(c *cluster, r resources, fake *codertest.Server) {
	ctx := c.Context()
	if got := fake.ProxyNames(); !slices.Equal(got, []string{"edge"}) {
		c.Fatalf("Coder has the proxies %q, want edge", got)
	}
	c.must(c.Delete(ctx, r.proxy))
	c.eventually("the proxy to go", func() bool { return !c.exists(r.proxy) && len(fake.ProxyNames()) == 0 })

	c.must(c.Delete(ctx, r.config))
	c.eventually("the ProviderConfig to go", func() bool { return !c.exists(r.config) })
	c.await(v1alpha1.ReasonConfigMissing, r.admin)

	for _, mg := range r.all {
		c.must(client.IgnoreNotFound(c.Delete(ctx, mg)))
	}
	c.eventually("all to go", func() bool {
		return !slices.ContainsFunc(r.all, func(mg reconciler.Managed) bool { return c.exists(mg) })
	})
	c.eventually("the licence's expiry to go", func() bool { return len(gauge(c, licenseExpiry)) == 0 })
}

const licenseExpiry = "coderplane_license_expiry_timestamp_seconds"

// gauge returns the values that the provider exports under a name, by labels.
func gauge(c *cluster, name string) map[string]int64 {
	families, err := c.metrics.Gather()
	c.must(err)
	all := map[string]int64{}
	for _, f := range families {
		if f.GetName() != name {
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

// refusals checks that the API server turns bad input down, with these phrases.
func refusals(c *cluster) {
	for phrase, obj := range map[string]client.Object{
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
		if err := c.Create(c.Context(), obj, client.DryRunAll); err == nil || !strings.Contains(err.Error(), phrase) {
			c.Errorf("got %v, want a refusal with %q", err, phrase)
		}
	}
}

func with[T any](obj T, change func(T)) T {
	change(obj)
	return obj
}
