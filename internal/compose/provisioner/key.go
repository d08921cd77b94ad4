package provisioner

import (
	"cmp"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyKey    = plan.KeyPrefix + "key-"
	keySecret = plan.KeyPrefix + "secret-"

	// annotationKey says which key a Secret holds and a pod uses. It rolls the pods for a new set of
	// tags even with restartOnSecretChange off.
	annotationKey = "coder.com/provisioner-key"
)

// existingKey reports whether the user's own Secret holds a key.
func (x *provisioner) existingKey() plan.Condition {
	if _, composed := x.Composed(keySecret + string(x.secret.Name)); composed {
		x.keepKeys() // The user now names the Secret that we made.
	}
	if managed.Stored(plan.Secrets.Get(x.Observed, string(x.secret.Name)), x.secret.Key) == nil {
		return workload.Missing(v1alpha1.TypeKeyReady, env.Use{Name: string(x.secret.Name), Key: x.secret.Key}.String())
	}
	return plan.Met(v1alpha1.TypeKeyReady)
}

func (x *provisioner) keepKeys() {
	x.Keep(managed.KeyConfig)
	x.KeepAll(keyKey)
	x.KeepAll(keySecret)
}

// putKey puts the key for the current tags, and reports whether it is stored.
func (x *provisioner) putKey(cp v1alpha1.CoderControlPlaneStatus) plan.Condition {
	const t = v1alpha1.TypeKeyReady
	credentials := ptr.Deref(cp.OperatorTokenSecretRef, v1alpha1.SecretKeyRef{})
	if b := x.spec.Bootstrap; b != nil {
		credentials = b.CredentialsSecretRef
	}
	if !managed.PutConfig(x.Workload, cp.URL, credentials) {
		return plan.Unmet(t, v1alpha1.ReasonNameTaken, "Waiting for a name that is taken: see the condition ObjectsOwned.")
	}

	// Tags can't be changed, and the old key must work until its pods are gone, so each set has its own.
	params := provider.ProvisionerKeyParameters{Name: cmp.Or(x.key.Name, x.Name), Organization: x.spec.OrganizationName}
	if len(x.spec.Tags) > 0 {
		params.Tags = x.spec.Tags
		params.Name += "-" + names.Hash(x.Hash(params.Tags))
	}
	if params.Organization != "" {
		// An organization has several names, and two resources must not compete for one key in it.
		params.Name += "-" + names.Hash(params.Organization)
	}
	params.Name = names.ProvisionerKey(params.Name)
	id := names.Hash(params.Organization, params.Name)
	params.AdoptExisting = x.Adopt

	name := names.Object(x.DeploymentName + "-" + id)
	spec := managed.Spec(x.Workload)
	spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: name}
	existing := managed.ProvisionerKeys.ByKey(x.Observed, keyKey+id)
	state := managed.StateOf(x.Put(keyKey+id, &provider.ProvisionerKey{
		TypeMeta:   managed.ProvisionerKeys.TypeMeta,
		ObjectMeta: x.Meta(name, nil, nil),
		Spec:       provider.ProvisionerKeySpec{ManagedResourceSpec: spec, ForProvider: params},
	}), existing)

	secretKey, what := keySecret+string(x.secret.Name), fmt.Sprintf("ProvisionerKey %q", name)
	value := managed.ConnectionDetail(x.Observed, keyKey+id, provider.KeyProvisionerKey)
	if secret := plan.Secrets.ByKey(x.Observed, secretKey); value == nil && secret != nil && secret.Annotations[annotationKey] == id {
		value = managed.Stored(secret, x.secret.Key)
	}
	if value == nil {
		state.Ready = false
		return state.Condition(t, v1alpha1.ReasonRegistering, what)
	}

	x.Report(state.Synced(what))
	x.PodAnnotations[annotationKey] = id
	x.status.ProvisionerKeyName = params.Name
	if !managed.PutSecret(x.Workload, secretKey, string(x.secret.Name), x.secret.Key, value, map[string]string{annotationKey: id}) {
		return plan.Unmet(t, v1alpha1.ReasonRegistering, "Waiting for the key to be stored in Secret %q.", x.secret.Name)
	}
	return plan.Met(t)
}

// oldPodsRemain reports whether a pod with an earlier key still runs, as it may to finish a build.
func (x *provisioner) oldPodsRemain() bool {
	if len(x.Keys(keyKey)) < 2 {
		return false
	}
	return slices.ContainsFunc(x.Pods(), func(p *workload.Pod) bool {
		return p.Alive() && p.Annotations[annotationKey] != x.PodAnnotations[annotationKey]
	})
}
