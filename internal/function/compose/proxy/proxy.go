// Package proxy composes a WorkspaceProxy.
package proxy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coderplane/coderplane/internal/function/part/managed"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.WorkspaceProxySpec]
	status = v1alpha1.WorkspaceProxyStatus
)

// Compose returns the plan of a proxy.
func Compose(o *observed.State, in input, last status) (*plan.Plan, error) {
	p, err := compose(o, in, last)
	if err != nil {
		// Whoever has typed the removal of a route must not take it for done.
		return nil, plan.StillOpen(err, exposure.Withdraw(newSpec(in).exposure, exposure.ObserveEntrances(o)).Open)
	}
	return p, nil
}

func compose(o *observed.State, in input, last status) (*plan.Plan, error) {
	if err := validate(&in.Spec); err != nil {
		return nil, err
	}
	s := observeLink(o, newSpec(in))
	f := observe(o, s, last)
	d, err := decide(s, f)
	if err != nil {
		return nil, err
	}
	return report(s, f, d, o.Compare(build(s, d)), last), nil
}

const keyRegistration, keyToken = plan.KeyPrefix + "registration", plan.KeyPrefix + "token-"

// spec is what was written, and what each part gets of it.
type spec struct {
	*v1alpha1.WorkspaceProxySpec

	workload  workload.Spec
	exposure  exposure.Spec
	link      managed.Link
	bootstrap v1alpha1.ProxyBootstrap
	// token is where the pods read theirs.
	token env.Use
}

func newSpec(in input) spec {
	s := spec{WorkspaceProxySpec: &in.Spec, bootstrap: ptr.Deref(in.Spec.Bootstrap, v1alpha1.ProxyBootstrap{})}
	if ca := s.bootstrap.CABundleSecretRef; ca != nil {
		if trusted := ptr.Deref(s.Certs, v1alpha1.Certs{}).Secrets; !slices.Contains(trusted, *ca) {
			s.Certs = &v1alpha1.Certs{Secrets: append(trusted, *ca)}
		}
	}
	s.workload = workload.Proxy.Spec(in.Composite, &s.Workload)
	s.exposure = exposure.Spec{Address: s.Address, Workload: s.workload, ClusterDomain: in.Settings.ClusterDomain}
	generated := cmp.Or(string(s.bootstrap.GeneratedTokenSecretName), names.Object(in.Composite.Name+"-proxy-token"))
	ref := ptr.Deref(s.ProxySessionTokenSecretRef, v1alpha1.SecretKeyRef{Name: v1alpha1.ObjectName(generated)})
	s.token = env.SecretKey(ref.Name, ref.KeyOr(provider.KeyToken))
	return s
}

func validate(s *v1alpha1.WorkspaceProxySpec) error {
	c := &check.Checker{}
	c.That(check.Count(s.ProxySessionTokenSecretRef != nil, s.Bootstrap != nil, s.ControlPlaneRef != nil) == 1,
		"spec", "set exactly one of proxySessionTokenSecretRef, bootstrap and controlPlaneRef")
	workload.Validate(c, &s.Workload)
	exposure.Validate(c, &s.Address)
	c.URL("spec.primaryAccessURL", s.PrimaryAccessURL)
	c.SecretRef("spec.proxySessionTokenSecretRef", s.ProxySessionTokenSecretRef)
	if s.ControlPlaneRef != nil {
		c.Name("spec.controlPlaneRef.name", s.ControlPlaneRef.Name)
	}
	if b := s.Bootstrap; b != nil {
		c.That(b.CoderURL != "", "spec.bootstrap.coderURL", "give the URL of Coder")
		c.URL("spec.bootstrap.coderURL", b.CoderURL)
		c.SecretRef("spec.bootstrap.credentialsSecretRef", &b.CredentialsSecretRef)
		c.SecretRef("spec.bootstrap.caBundleSecretRef", b.CABundleSecretRef)
		if b.ProxyName != "" {
			c.CoderName("spec.bootstrap.proxyName", b.ProxyName)
		}
		c.That(!strings.EqualFold(b.ProxyName, "primary"), "spec.bootstrap.proxyName", msgReservedName)
	}
	if err := c.Err(); err != nil {
		return plan.Refuse(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}
