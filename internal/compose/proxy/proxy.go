// Package proxy composes a WorkspaceProxy.
package proxy

import (
	"cmp"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/exposure"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	envPrimaryURL = "CODER_PRIMARY_ACCESS_URL"
	envToken      = "CODER_PROXY_SESSION_TOKEN"
)

type (
	// Input is what was written for a proxy.
	Input = plan.Input[v1alpha1.WorkspaceProxySpec, Status]
	// Status is what a proxy reports.
	Status = v1alpha1.WorkspaceProxyStatus
)

type proxy struct {
	*workload.Workload

	spec   *v1alpha1.WorkspaceProxySpec
	status Status
	// dashboardURL is the public URL of the control plane, if the proxy must know it by that.
	dashboardURL v1alpha1.URL
}

// Compose fills the plan of a proxy, and returns its status.
func Compose(p *plan.Plan, in *Input) (Status, error) {
	if err := validate(&in.Spec); err != nil {
		return Status{}, err
	}
	rules := policy.Load(p.Observed)
	x := &proxy{Workload: workload.New(p, workload.Proxy, &in.Spec.Workload), spec: &in.Spec}
	x.NoAPIAccess = true

	primary, joined := x.primary()
	cause, blind := x.Blind()
	if !blind && !joined.True {
		cause, blind = joined, true
	}
	if blind && x.Running() {
		x.Freeze(cause)
		in.Last.WorkloadStatus = x.Status()
		return in.Last, nil
	}

	x.Env.Default(envPrimaryURL, string(cmp.Or(x.spec.PrimaryAccessURL, x.dashboardURL, primary.CoderURL)))
	if _, given := x.Env.Given(envPrimaryURL); !given && !blind && x.spec.PrimaryAccessURL == "" && primary.CoderURL == "" {
		return Status{}, plan.Invalid("spec.primaryAccessURL", "give the URL at which the proxy reaches Coder")
	}
	if ptr.Deref(x.spec.DerpOnly, false) {
		x.Env.Default(env.DerpOnly, "true")
	}

	exposed, err := exposure.Compose(x.Workload, &x.spec.Address, exposure.Options{ClusterDomain: in.Settings.ClusterDomain})
	if err != nil {
		return Status{}, err
	}
	rules.Workload(&x.spec.Workload, x.Image)
	rules.Address(&x.spec.Address, exposed.Hosts)
	if err := rules.Err(); err != nil {
		return Status{}, err
	}

	token := x.token(primary, joined)
	x.Report(token)
	if !token.True {
		x.Hold(token)
	}
	if ready := x.Finish(); !ready {
		x.keepRegistration() // Pods from before an edit may still use its token.
	}

	x.status.AddressStatus = exposed.Status
	x.status.WorkloadStatus = x.Status()
	return x.status, nil
}

// primary returns how to register with Coder, and whether that is known. It is empty for a proxy
// that brings its token.
func (x *proxy) primary() (v1alpha1.ProxyBootstrap, plan.Condition) {
	ref := x.spec.ControlPlaneRef
	if ref == nil {
		return ptr.Deref(x.spec.Bootstrap, v1alpha1.ProxyBootstrap{}), plan.Met(v1alpha1.TypeTokenReady)
	}
	// A proxy that has its token needs no credentials.
	cp, joined := managed.ControlPlane(x.Observed, ref, v1alpha1.TypeTokenReady, x.storedToken(x.tokenSecret("")) == nil)
	x.Image = cmp.Or(x.spec.Image, cp.Image, x.Image)
	if !ptr.Deref(x.spec.DerpOnly, false) {
		// A proxy takes its primary's URL for the only origin that may open a browser terminal.
		x.dashboardURL = v1alpha1.URL(cp.AccessURL)
	}
	return v1alpha1.ProxyBootstrap{
		CoderURL:             v1alpha1.URL(cp.URL),
		CredentialsSecretRef: ptr.Deref(cp.OperatorTokenSecretRef, v1alpha1.SecretKeyRef{}),
	}, joined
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
		if b.ProxyName != "" {
			c.CoderName("spec.bootstrap.proxyName", b.ProxyName)
			c.That(!strings.EqualFold(b.ProxyName, "primary"), "spec.bootstrap.proxyName", "Coder keeps the name primary for itself: choose another")
		}
	}
	return c.Err()
}
