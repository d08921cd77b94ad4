package provisioner

import (
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

func build(spec provisionerSpec, decision provisionerDecision) []plan.Desired {
	pods := workload.Build(spec.workload, decision.workload)
	if decision.workload.Frozen() {
		return pods
	}
	return slices.Concat(
		rbac.Build(spec.rbac, decision.rbac),
		decision.key.Build(spec.link, provisionerKey(spec), keySecretFor(spec, decision)),
		alerts.Build(alerts.Spec{Workload: spec.workload, Idle: decision.workload.ScaledDown}),
		pods,
	)
}

// keySecretFor returns the Secret that holds the key for the pods, and records which key that is.
func keySecretFor(spec provisionerSpec, decision provisionerDecision) plan.Desired {
	keyID := annotation.ProvisionerKey.With(decision.keyID)
	secret := managed.Secret(spec.workload, spec.secret, decision.key.Value, keyID)
	return plan.Desired{Key: spec.secretResourceKey(), Object: secret}
}

func provisionerKey(spec provisionerSpec) plan.Desired {
	name := names.Object(spec.workload.Name + "-" + spec.keyID)
	object := &provider.ProvisionerKey{
		TypeMeta:   providerkind.ProvisionerKeys.TypeMeta,
		ObjectMeta: spec.workload.Meta(name, nil, nil),
	}
	object.Spec.ManagedResourceSpec = managed.Spec(spec.link.Spec)
	object.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: name}
	object.Spec.ForProvider = provider.ProvisionerKeyParameters{
		Name:          spec.keyName,
		Organization:  spec.OrganizationName,
		Tags:          spec.Tags,
		AdoptExisting: spec.workload.Composite.Adopt,
	}
	return plan.Desired{Key: spec.keyResourceKey(), Object: object}
}
