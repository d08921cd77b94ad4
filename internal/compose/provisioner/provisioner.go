// Package provisioner composes a CoderProvisioner.
package provisioner

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/check"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/policy"
	"github.com/coderplane/coderplane/internal/part/rbac"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

type (
	// Input is what was written for a provisioner.
	Input = plan.Input[v1alpha1.CoderProvisionerSpec, Status]
	// Status is what a provisioner reports.
	Status = v1alpha1.CoderProvisionerStatus
)

type provisioner struct {
	*workload.Workload

	spec   *v1alpha1.CoderProvisionerSpec
	key    v1alpha1.ProvisionerKey
	secret v1alpha1.SecretKeyRef
	status Status
}

// Compose fills the plan of a provisioner, and returns its status.
func Compose(p *plan.Plan, in *Input) (Status, error) {
	if err := validate(&in.Spec); err != nil {
		return Status{}, err
	}
	rules := policy.Load(p.Observed)
	x := &provisioner{
		Workload: workload.New(p, workload.Provisioner, &in.Spec.Workload),
		spec:     &in.Spec,
		key:      ptr.Deref(in.Spec.Key, v1alpha1.ProvisionerKey{}),
	}
	x.secret = v1alpha1.SecretKeyRef{
		Name: cmp.Or(x.key.SecretName, v1alpha1.ObjectName(names.Object(p.Name+"-provisioner-key"))),
		Key:  cmp.Or(x.key.SecretKey, provider.KeyProvisionerKey),
	}

	cp, key := v1alpha1.CoderControlPlaneStatus{}, plan.Met(v1alpha1.TypeKeyReady)
	if ref := x.spec.ControlPlaneRef; ref != nil {
		cp, key = managed.ControlPlane(p.Observed, ref, v1alpha1.TypeKeyReady, x.spec.Bootstrap == nil)
	}
	if !key.True && x.Running() {
		if key.Reason == v1alpha1.ReasonControlPlaneIsCopy {
			x.Stop() // A copy that was restored in place knows the key, and would have real workspaces stopped.
		}
		x.Freeze(key)
		in.Last.WorkloadStatus = x.Status()
		return in.Last, nil
	}
	x.Image = cmp.Or(x.spec.Image, cp.Image, x.Image)
	rules.Workload(&x.spec.Workload, x.Image)
	rules.RBAC(x.spec.RBAC)
	if err := cmp.Or(rules.Err(), x.refuseTags()); err != nil {
		return Status{}, err
	}

	x.status.SecretRef, x.status.ControlPlaneURL = &x.secret, cmp.Or(string(x.spec.CoderURL), cp.URL)
	x.Env.Default("CODER_URL", x.status.ControlPlaneURL)
	x.Env.DefaultVar(env.Secret(env.ProvisionerKey, x.secret.Name, x.secret.Key))
	rbac.GrantOwn(x.Workload, x.spec.RBAC)

	switch {
	case x.spec.ControlPlaneRef == nil:
		key = x.existingKey()
	case key.True:
		key = x.putKey(cp)
	default:
		x.keepKeys()
	}
	x.Report(key)
	if !key.True {
		x.Hold(key)
	}
	if ready := x.Finish(); !ready || x.oldPodsRemain() {
		x.KeepAll(keyKey)
		x.KeepAll(keySecret)
	}
	x.status.WorkloadStatus = x.Status()
	return x.status, nil
}

// refuseTags refuses what would stop the pods at their start.
func (x *provisioner) refuseTags() error {
	for _, variable := range []string{"CODER_PROVISIONERD_TAGS", "CODER_TAG"} {
		if v, given := x.Env.Given(variable); given {
			return plan.Invalid(v.Field, "Coder refuses tags together with a key, which has its own: use spec.tags")
		}
	}
	return nil
}

func validate(s *v1alpha1.CoderProvisionerSpec) error {
	c := &check.Checker{}
	c.That(check.Count(s.ControlPlaneRef != nil, s.CoderURL != "") == 1, "spec", "set exactly one of controlPlaneRef and coderURL")
	workload.Validate(c, &s.Workload)
	rbac.Validate(c, s.RBAC)
	c.URL("spec.coderURL", s.CoderURL)
	c.AtMost("spec.tags", len(s.Tags), 64)
	if s.ControlPlaneRef != nil {
		c.Name("spec.controlPlaneRef.name", s.ControlPlaneRef.Name)
	}
	if s.Bootstrap != nil {
		c.SecretRef("spec.bootstrap.credentialsSecretRef", &s.Bootstrap.CredentialsSecretRef)
	}
	return c.Err()
}
