// Package provisioner composes a CoderProvisioner.
package provisioner

import (
	"cmp"

	"github.com/coderplane/coderplane/internal/function/part/managed"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/check"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.CoderProvisionerSpec]
	status = v1alpha1.CoderProvisionerStatus
)

// Compose returns the plan of a provisioner.
func Compose(o *observed.State, in input, last status) (*plan.Plan, error) {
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

const keyKey, keySecret = plan.KeyPrefix + "key-", plan.KeyPrefix + "secret-"

// spec is what was written, and what each part gets of it.
type spec struct {
	*v1alpha1.CoderProvisionerSpec

	workload workload.Spec
	rbac     *rbac.Spec
	link     managed.Link
	// secret is where the pods read their key. keyName is its name in Coder, and keyID tells it from earlier ones.
	secret         env.Use
	keyName, keyID string
}

func newSpec(in input) spec {
	s := spec{CoderProvisionerSpec: &in.Spec, workload: workload.Provisioner.Spec(in.Composite, &in.Spec.Workload)}
	s.rbac = rbac.For(s.workload, s.RBAC)
	key := ptr.Deref(s.Key, v1alpha1.ProvisionerKey{})
	secret := cmp.Or(string(key.SecretName), names.Object(in.Composite.Name+"-provisioner-key"))
	s.secret = env.SecretKey(secret, cmp.Or(key.SecretKey, provider.KeyProvisionerKey))

	name := cmp.Or(key.Name, in.Composite.Name)
	if len(s.Tags) > 0 { // Tags can't be changed, and the old key must work until its pods are gone.
		name += "-" + names.Hash(plan.Hash(s.Tags))
	}
	if s.OrganizationName != "" { // An organization has several names, and two resources must not compete for one key.
		name += "-" + names.Hash(s.OrganizationName)
	}
	s.keyName = names.ProvisionerKey(name)
	s.keyID = names.Hash(s.OrganizationName, s.keyName)
	return s
}

func validate(s *v1alpha1.CoderProvisionerSpec) error {
	c := &check.Checker{}
	c.That(check.Count(s.ControlPlaneRef != nil, s.CoderURL != "") == 1, "spec", msgOneCoder)
	workload.Validate(c, &s.Workload)
	rbac.Validate(c, s.RBAC)
	c.URL("spec.coderURL", s.CoderURL)
	if s.ControlPlaneRef != nil {
		c.Name("spec.controlPlaneRef.name", s.ControlPlaneRef.Name)
	}
	if s.Bootstrap != nil {
		c.SecretRef("spec.bootstrap.credentialsSecretRef", &s.Bootstrap.CredentialsSecretRef)
	}
	if err := c.Err(); err != nil {
		return plan.Refuse(v1alpha1.ReasonInvalidSpec, "%v", err)
	}
	return nil
}
