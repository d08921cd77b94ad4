// Package proxy composes a WorkspaceProxy: a workload, its exposure, and its registration with Coder.
//
// Compose calls the stages in order, and each has a file: validate.go, observe.go, decide.go, build.go and report.go.
// What is special to a proxy is its token. The user either gives one, or a ProxyRegistration gets one from Coder, and
// the function copies that into the Secret that the pods read. decide_token.go decides which.
package proxy

import (
	"cmp"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.WorkspaceProxySpec]
	status = v1alpha1.WorkspaceProxyStatus
)

// The keys of a proxy's own resources start with these.
const (
	keyRegistration = plan.KeyPrefix + "registration"
	keyToken        = plan.KeyPrefix + "token-"
)

// Compose returns the plan of a proxy.
func Compose(state *observed.State, in input, last status) (*plan.Plan, error) {
	result, err := compose(state, in, last)
	if err != nil {
		// Whoever has typed the removal of a route must not take it for done.
		withdrawal := exposure.Withdraw(newSpec(in, managed.Link{}).exposure, exposure.ObserveEntrances(state))
		return nil, plan.StillOpen(err, withdrawal.Open)
	}
	return result, nil
}

func compose(state *observed.State, in input, last status) (*plan.Plan, error) {
	if err := validate(&in); err != nil {
		return nil, err
	}
	spec := newSpec(in, observeLink(state, in))
	facts := observe(state, spec, last)
	decision, err := decide(spec, facts)
	if err != nil {
		return nil, err
	}
	warnings, err := review(in, spec, facts)
	if err != nil {
		return nil, err
	}
	objects := state.Compare(build(spec, decision))
	result := report(spec, facts, decision, objects, last)
	result.Warn(warnings...)
	return result, nil
}

// proxySpec is what was written, and what each part gets of it.
type proxySpec struct {
	*v1alpha1.WorkspaceProxySpec

	workload workload.Spec
	exposure exposure.Spec
	// link has the names that tell the registration with one control plane from that with another.
	link managed.Link
	// bootstrap is empty if the spec has none.
	bootstrap v1alpha1.ProxyBootstrap
	// token is the key of the Secret from which the pods read their token.
	token env.Use
}

func newSpec(in input, link managed.Link) proxySpec {
	written := in.Spec
	bootstrap := ptr.Deref(written.Bootstrap, v1alpha1.ProxyBootstrap{})
	written.Certs = withAuthority(written.Certs, bootstrap.CABundleSecretRef)
	pods := workload.Proxy.Spec(in.Composite, &written.Workload)

	defaultName := v1alpha1.ObjectName(names.Object(in.Composite.Name + "-proxy-token"))
	generated := cmp.Or(bootstrap.GeneratedTokenSecretName, defaultName)
	token := ptr.Deref(written.ProxySessionTokenSecretRef, v1alpha1.SecretKeyRef{Name: generated})

	return proxySpec{
		WorkspaceProxySpec: &written,

		workload:  pods,
		exposure:  exposure.Spec{Address: written.Address, Workload: pods, ClusterDomain: in.Settings.ClusterDomain},
		link:      link,
		bootstrap: bootstrap,
		token:     env.SecretKey(token.Name, token.KeyOr(provider.KeyToken)),
	}
}

// withAuthority has the pods trust the authority of Coder's certificate, as the provider does.
func withAuthority(certs *v1alpha1.Certs, authority *v1alpha1.SecretKeyRef) *v1alpha1.Certs {
	trusted := ptr.Deref(certs, v1alpha1.Certs{}).Secrets
	if authority == nil || slices.Contains(trusted, *authority) {
		return certs
	}
	return &v1alpha1.Certs{Secrets: append(slices.Clip(trusted), *authority)}
}

// namesToken reports whether the user gives the token of a proxy that is registered already.
func (s proxySpec) namesToken() bool { return s.ProxySessionTokenSecretRef != nil }

func (s proxySpec) derpOnly() bool { return ptr.Deref(s.DerpOnly, false) }

func (s proxySpec) registrationKey() string { return keyRegistration + s.link.Suffix }

func (s proxySpec) tokenKey() string { return keyToken + s.token.Name }

// coderURL is where the proxy registers.
func (s proxySpec) coderURL(controlPlane v1alpha1.CoderControlPlaneStatus) string {
	return cmp.Or(string(s.bootstrap.CoderURL), controlPlane.URL)
}
