package managed

import (
	"slices"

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

// KeyConfig is the key of a composite's ProviderConfig. The suffix of its Link follows.
const KeyConfig = plan.KeyPrefix + "provider-config"

// annotationPollInterval is crossplane-runtime's. Its package meta would link all of client-go into the function.
const annotationPollInterval = "crossplane.io/poll-interval"

// awaitedPollInterval is how often the provider asks Coder about pods that have yet to connect.
const awaitedPollInterval = "10s"

// Access says how the provider reaches Coder.
type Access struct {
	URL         string
	Credentials v1alpha1.SecretKeyRef
	CABundle    *v1alpha1.SecretKeyRef
}

// Build returns the objects of a credential that stay, and those whose turn has come: first the ProviderConfig and the
// managed resource that is the request, and once Coder has answered, the Secret for the pods.
func (c Credential) Build(link Link, request, secret plan.Desired) []plan.Desired {
	untilReady := plan.Desired{Until: coderpod.DeploymentKey}
	objects := slices.Concat(plan.Keep(c.Keep...), plan.KeepAs(untilReady, c.KeepUntilReady...))
	if c.Credentials.Name != "" {
		objects = append(objects, Config(link, c.Access))
	}
	if c.connection != nil && c.connection.awaited {
		request.Annotations = map[string]string{annotationPollInterval: awaitedPollInterval}
	}
	if c.Request {
		objects = append(objects, request)
	}
	if c.Value != "" {
		objects = append(objects, secret)
	}
	return objects
}

// Config returns the ProviderConfig through which a workload's managed resources reach Coder.
func Config(link Link, access Access) plan.Desired {
	config := &provider.ProviderConfig{
		TypeMeta:   providerkind.Configs.TypeMeta,
		ObjectMeta: link.Meta(link.Name, nil, nil),
		Spec: provider.ProviderConfigSpec{
			URL:            access.URL,
			TokenSecretRef: SecretKey(access.Credentials, provider.KeyToken),
		},
	}
	if access.CABundle != nil {
		config.Spec.CABundleSecretRef = new(SecretKey(*access.CABundle, provider.KeyCABundle))
	}
	return plan.Desired{Key: KeyConfig + link.Suffix, Object: config}
}

// SecretKey returns a reference in the provider's terms, in which the key must be given.
func SecretKey(ref v1alpha1.SecretKeyRef, defaultKey string) provider.SecretKeyReference {
	return provider.SecretKeyReference{Name: string(ref.Name), Key: ref.KeyOr(defaultKey)}
}

// Spec returns the fields that all of a workload's managed resources have. With no policies, the provider may do
// everything to the resource.
func Spec(owner workload.Spec, policies ...xpv2.ManagementAction) xpv2.ManagedResourceSpec {
	return xpv2.ManagedResourceSpec{
		ProviderConfigReference: &xpv2.ProviderConfigReference{Kind: provider.KindProviderConfig, Name: owner.Name},
		ManagementPolicies:      policies,
	}
}

// Secret returns the one from which a workload's pods read what a managed resource has published.
func Secret(owner workload.Spec, use env.Use, value string, annotations map[string]string) *corev1.Secret {
	return &corev1.Secret{
		TypeMeta:   k8s.Secrets.TypeMeta,
		ObjectMeta: owner.Meta(use.Name, nil, annotations),
		Data:       map[string][]byte{use.Key: []byte(value)},
	}
}
