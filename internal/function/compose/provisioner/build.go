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

func build(s spec, d *decision) []plan.Desired {
	if d.workload.Frozen() {
		return workload.Build(s.workload, d.workload)
	}
	secret := managed.Secret(s.workload, s.secret, d.key.Value, annotation.ProvisionerKey.With(d.keyID))
	return slices.Concat(
		rbac.Build(s.rbac, d.rbac),
		d.key.Build(s.link, provisionerKey(s), plan.Desired{Key: keySecret + s.secret.Name, Object: secret}),
		alerts.Build(alerts.Spec{Workload: s.workload, Idle: d.workload.ScaledDown}),
		workload.Build(s.workload, d.workload),
	)
}

func provisionerKey(s spec) plan.Desired {
	name := names.Object(s.workload.Name + "-" + s.keyID)
	k := &provider.ProvisionerKey{TypeMeta: providerkind.ProvisionerKeys.TypeMeta, ObjectMeta: s.workload.Meta(name, nil, nil)}
	k.Spec.ManagedResourceSpec = managed.Spec(s.link.Spec)
	k.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: name}
	k.Spec.ForProvider = provider.ProvisionerKeyParameters{
		Name: s.keyName, Organization: s.OrganizationName, Tags: s.Tags, AdoptExisting: s.workload.Composite.Adopt,
	}
	return plan.Desired{Key: keyKey + s.keyID, Object: k}
}
