package managed

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coderpod"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

// A Link ties a workload's managed resources to one Coder. A workload that is pointed at another control plane gets
// another, so that the earlier resources can still delete what they made.
type Link struct {
	// Spec is that of the workload, with the Name of the ProviderConfig.
	workload.Spec
	// Suffix ends the keys of the ProviderConfig and of the resources. It is empty for the first Link.
	Suffix string
}

// Access says how the provider reaches Coder.
type Access struct {
	URL         string
	Credentials v1alpha1.SecretKeyRef
	CABundle    *v1alpha1.SecretKeyRef
}

// Build returns those of a credential's objects whose turn has come, and those that stay.
func (c Credential) Build(l Link, request, secret plan.Desired) []plan.Desired {
	all := append(plan.Keep(c.Keep...), plan.KeepAs(plan.Desired{Until: coderpod.DeploymentKey}, c.KeepUntilReady...)...)
	if c.Credentials.Name != "" {
		all = append(all, Config(l, c.Access))
	}
	if c.Awaited {
		request.Annotations = map[string]string{meta.AnnotationKeyPollInterval: "10s"}
	}
	if c.Request {
		all = append(all, request)
	}
	if c.Value != "" {
		all = append(all, secret)
	}
	return all
}

// Config returns the ProviderConfig through which a workload's managed resources reach Coder.
func Config(l Link, a Access) plan.Desired {
	spec := provider.ProviderConfigSpec{URL: a.URL, TokenSecretRef: SecretKey(a.Credentials, provider.KeyToken)}
	if a.CABundle != nil {
		spec.CABundleSecretRef = new(SecretKey(*a.CABundle, provider.KeyCABundle))
	}
	config := &provider.ProviderConfig{TypeMeta: providerkind.Configs.TypeMeta, ObjectMeta: l.Meta(l.Name, nil, nil), Spec: spec}
	return plan.Desired{Key: KeyConfig + l.Suffix, Object: config}
}

// SecretKey returns a reference in the provider's terms, which have no default key.
func SecretKey(ref v1alpha1.SecretKeyRef, key string) provider.SecretKeyReference {
	return provider.SecretKeyReference{Name: string(ref.Name), Key: ref.KeyOr(key)}
}

// Spec returns the common spec of a workload's managed resource. With no policies, it has all.
func Spec(w workload.Spec, policies ...xpv2.ManagementAction) xpv2.ManagedResourceSpec {
	return xpv2.ManagedResourceSpec{
		ProviderConfigReference: &xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: w.Name},
		ManagementPolicies:      policies,
	}
}

// Secret returns the one from which a workload's pods read what a managed resource has published.
func Secret(w workload.Spec, use env.Use, value string, annotations map[string]string) *corev1.Secret {
	data := map[string][]byte{use.Key: []byte(value)}
	return &corev1.Secret{TypeMeta: k8s.Secrets.TypeMeta, ObjectMeta: w.Meta(use.Name, nil, annotations), Data: data}
}
