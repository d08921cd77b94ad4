package proxy

import (
	"cmp"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/names"
	"github.com/coderplane/coderplane/internal/providerkind"
)

func build(s spec, d *decision) []plan.Desired {
	if d.workload.Frozen() {
		return d.withdrawal.Apply(s.exposure, workload.Build(s.workload, d.workload))
	}
	stored := managed.Secret(s.workload, s.token, d.token.Value, annotation.Registration.With(s.link.Suffix))
	secret := plan.Desired{Key: keyToken + s.token.Name, Object: stored}
	return slices.Concat(
		exposure.Build(s.exposure, d.exposure, d.workload.Selector),
		d.token.Build(s.link, registration(s, d.regenerate), secret),
		alerts.Build(alerts.Spec{Workload: s.workload, Idle: d.workload.ScaledDown, Certificates: d.exposure.Certificates}),
		workload.Build(s.workload, d.workload),
	)
}

func registration(s spec, regenerate string) plan.Desired {
	w, b := s.link.Spec, s.bootstrap
	r := &provider.ProxyRegistration{TypeMeta: providerkind.ProxyRegistrations.TypeMeta, ObjectMeta: w.Meta(w.Name, nil, nil)}
	if regenerate != "" {
		r.Annotations = map[string]string{provider.AnnotationRegenerateToken: regenerate}
	}
	r.Spec.ManagedResourceSpec = managed.Spec(w)
	r.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: names.Object(w.Name + "-registration")}
	r.Spec.ForProvider = provider.ProxyRegistrationParameters{
		Name:        cmp.Or(b.ProxyName, names.InCoder(w.Composite.Name)),
		DisplayName: b.DisplayName, Icon: b.Icon, AdoptExisting: w.Composite.Adopt,
	}
	return plan.Desired{Key: keyRegistration + s.link.Suffix, Object: r}
}
