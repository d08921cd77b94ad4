// Package provisioner composes a CoderProvisioner: a workload, its rights, and its key.
//
// Compose calls the stages in order, and each has a file: validate.go, observe.go, decide.go, build.go and report.go.
// What is special to a provisioner is its key. With coderURL the user provides one. With controlPlaneRef a
// ProvisionerKey gets one from Coder, and the function copies that into the Secret that the pods read. A key's tags
// can't be changed, so other tags make another key. decide_key.go decides all this.
package provisioner

import (
	"cmp"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
)

type (
	input  = plan.Input[v1alpha1.CoderProvisionerSpec]
	status = v1alpha1.CoderProvisionerStatus
)

// Among the composed resources, the keys of each ProvisionerKey and of the pods' Secret start with these.
const (
	prefixKey    = plan.KeyPrefix + "key-"
	prefixSecret = plan.KeyPrefix + "secret-"
)

// Compose returns the plan of a provisioner.
func Compose(state *observed.State, in input, last status) (*plan.Plan, error) {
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

// provisionerSpec is what was written, and what each part gets of it.
type provisionerSpec struct {
	*v1alpha1.CoderProvisionerSpec

	workload workload.Spec
	rbac     *rbac.Spec
	// link has the names that tell the key in one control plane from that in another.
	link managed.Link
	// secret is the key of the Secret from which the pods read their provisioner key.
	secret env.Use
	// keyName is the name of the provisioner key in Coder.
	keyName string
	// keyID tells that key from those of other tags, organizations and control planes.
	keyID string
}

func newSpec(in input, link managed.Link) provisionerSpec {
	pods := workload.Provisioner.Spec(in.Composite, &in.Spec.Workload)
	key := ptr.Deref(in.Spec.Key, v1alpha1.ProvisionerKey{})
	secretName := cmp.Or(string(key.SecretName), names.Object(in.Composite.Name+"-provisioner-key"))
	name := keyName(cmp.Or(key.Name, in.Composite.Name), in.Spec)

	return provisionerSpec{
		CoderProvisionerSpec: &in.Spec,

		workload: pods,
		rbac:     rbac.For(pods, in.Spec.RBAC),
		link:     link,
		secret:   env.SecretKey(secretName, cmp.Or(key.SecretKey, provider.KeyProvisionerKey)),
		keyName:  name,
		keyID:    names.Hash(in.Spec.OrganizationName, name) + link.Suffix,
	}
}

func keyName(name string, spec v1alpha1.CoderProvisionerSpec) string {
	// Tags can't be changed, and the old key must work until its pods are gone.
	if len(spec.Tags) > 0 {
		name += "-" + names.Hash(plan.Hash(spec.Tags))
	}
	// An organization has several names, and two resources must not compete for one key.
	if spec.OrganizationName != "" {
		name += "-" + names.Hash(spec.OrganizationName)
	}
	return names.ProvisionerKey(name)
}

// userProvidesKey reports whether the provisioner works for a Coder elsewhere, with a key that exists already.
func (s provisionerSpec) userProvidesKey() bool { return s.ControlPlaneRef == nil }

// keyResourceKey is the key of the current ProvisionerKey among the composed resources.
func (s provisionerSpec) keyResourceKey() string { return prefixKey + s.keyID }

// secretResourceKey is the key of the pods' Secret among the composed resources.
func (s provisionerSpec) secretResourceKey() string { return prefixSecret + s.secret.Name }
