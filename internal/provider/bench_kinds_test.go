package provider_test

import (
	"fmt"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
	"github.com/coderplane/coderplane/internal/provider/reconciler"
)

// manyOf makes a resource of each kind of which one Coder has many, in an order in which each finds what it names.
// The resources of one name belong together.
var manyOf = []struct {
	kind string
	make func(name string) reconciler.Managed
}{
	{v1alpha1.KindUser, func(name string) reconciler.Managed {
		return with(ct.User(name), func(u *v1alpha1.User) { u.Spec.ForProvider.GeneratedPasswordSecretName = name })
	}},
	{v1alpha1.KindToken, func(name string) reconciler.Managed {
		return with(ct.Token(name), func(t *v1alpha1.Token) {
			t.Name = name
			t.Spec.WriteConnectionSecretToReference.Name = name + "-token"
		})
	}},
	{v1alpha1.KindTemplate, func(name string) reconciler.Managed { return ct.Template(name) }},
	{v1alpha1.KindWorkspace, func(name string) reconciler.Managed { return ct.Workspace(name, name, name) }},
	{v1alpha1.KindTemplateACL, func(name string) reconciler.Managed {
		return with(ct.TemplateACL(name), func(acl *v1alpha1.TemplateACL) { acl.Spec.ForProvider.Groups = &[]v1alpha1.GroupGrant{} })
	}},
	{v1alpha1.KindGroup, func(name string) reconciler.Managed { return ct.Group(name) }},
	{v1alpha1.KindOrganization, func(name string) reconciler.Managed { return ct.Organization(name) }},
	{v1alpha1.KindProxyRegistration, func(name string) reconciler.Managed {
		return with(ct.ProxyRegistration(name), func(p *v1alpha1.ProxyRegistration) {
			p.Spec.WriteConnectionSecretToReference.Name = name + "-proxy"
		})
	}},
	{v1alpha1.KindProvisionerKey, func(name string) reconciler.Managed {
		return with(ct.ProvisionerKey(name), func(k *v1alpha1.ProvisionerKey) {
			k.Spec.WriteConnectionSecretToReference.Name = name + "-key"
		})
	}},
}

// BenchmarkKinds times each kind from the first create to the last Ready, through a real API server into the fake.
func BenchmarkKinds(b *testing.B) {
	fake := codertest.New()
	server := httptest.NewServer(fake)
	b.Cleanup(server.Close)
	c := startCluster(b, &coder.Dialer{}, time.Minute)
	c.activate("*")
	c.connect(server.URL)
	operator := ct.OperatorAccess()
	c.create(operator)
	c.await(ct.Available, operator)
	fake.SeedLicense()

	for round := 0; b.Loop(); round++ {
		for _, count := range []int{20, 200} {
			for _, many := range manyOf {
				start, requests := time.Now(), c.requests.Load()
				var batch []reconciler.Managed
				for i := range count {
					mg := many.make(fmt.Sprintf("r%d-%d-of-%d", round, i, count))
					c.create(mg)
					batch = append(batch, mg)
				}
				c.await(ct.Available, batch...)
				b.ReportMetric(time.Since(start).Seconds(), fmt.Sprintf("%s-%d-s", many.kind, count))
				each := float64(c.requests.Load()-requests) / float64(count)
				b.ReportMetric(each, fmt.Sprintf("%s-%d-requests", many.kind, count))
			}
		}
	}
}
