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

func build(spec proxySpec, decision proxyDecision) []plan.Desired {
	pods := workload.Build(spec.workload, decision.workload)
	if decision.workload.Frozen() {
		return decision.withdrawal.Apply(spec.exposure, pods)
	}

	alerting := alerts.Spec{
		Workload:     spec.workload,
		Idle:         decision.workload.ScaledDown,
		Certificates: decision.exposure.Certificates,
	}
	return slices.Concat(
		exposure.Build(spec.exposure, decision.exposure, decision.workload.Selector),
		decision.token.Build(spec.link, registration(spec, decision.regenerate), tokenSecret(spec, decision.token.Value)),
		alerts.Build(alerting),
		pods,
	)
}

// tokenSecret holds the token for the pods, and records which registration issued it.
func tokenSecret(spec proxySpec, token string) plan.Desired {
	secret := managed.Secret(spec.workload, spec.token, token, annotation.Registration.With(spec.link.Suffix))
	return plan.Desired{Key: spec.tokenKey(), Object: secret}
}

func registration(spec proxySpec, regenerate string) plan.Desired {
	link := spec.link.Spec
	object := &provider.ProxyRegistration{
		TypeMeta:   providerkind.ProxyRegistrations.TypeMeta,
		ObjectMeta: link.Meta(link.Name, nil, nil),
	}
	if regenerate != "" {
		object.Annotations = map[string]string{provider.AnnotationRegenerateToken: regenerate}
	}

	connection := names.Object(link.Name + "-registration")
	object.Spec.ManagedResourceSpec = managed.Spec(link)
	object.Spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: connection}
	object.Spec.ForProvider = provider.ProxyRegistrationParameters{
		Name:          cmp.Or(spec.bootstrap.ProxyName, names.InCoder(link.Composite.Name)),
		DisplayName:   spec.bootstrap.DisplayName,
		Icon:          spec.bootstrap.Icon,
		AdoptExisting: link.Composite.Adopt,
	}
	return plan.Desired{Key: spec.registrationKey(), Object: object}
}
