package reconciler

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/coder"
)

// ConfigOf returns the configuration that a resource names, with Crossplane's default.
func ConfigOf(mg Managed) xpv2.ProviderConfigReference {
	if ref := mg.GetProviderConfigReference(); ref != nil {
		return *ref
	}
	return xpv2.ProviderConfigReference{Kind: v1alpha1.KindClusterProviderConfig, Name: "default"}
}

// loadConfig returns either kind of configuration in the form that has namespaces.
func loadConfig(ctx context.Context, kube client.Reader, mg Managed) (v1alpha1.ClusterProviderConfigSpec, error) {
	var (
		ref, namespace = ConfigOf(mg), mg.GetNamespace()
		spec           v1alpha1.ClusterProviderConfigSpec
		err            error
	)
	switch ref.Kind {
	case v1alpha1.KindClusterProviderConfig:
		pc := &v1alpha1.ClusterProviderConfig{}
		err = kube.Get(ctx, client.ObjectKey{Name: ref.Name}, pc)
		spec = pc.Spec
	case v1alpha1.KindProviderConfig:
		pc := &v1alpha1.ProviderConfig{}
		err = kube.Get(ctx, client.ObjectKey{Namespace: namespace, Name: ref.Name}, pc)
		spec.URL, spec.Namespaces = pc.Spec.URL, []string{namespace}
		spec.TokenSecretRef = v1alpha1.ClusterSecretKeyReference{SecretKeyReference: pc.Spec.TokenSecretRef, Namespace: namespace}
		if ca := pc.Spec.CABundleSecretRef; ca != nil {
			spec.CABundleSecretRef = &v1alpha1.ClusterSecretKeyReference{SecretKeyReference: *ca, Namespace: namespace}
		}
	default:
		return spec, Problemf(v1alpha1.ReasonInvalid, "providerConfigRef.kind is %q: set ProviderConfig or ClusterProviderConfig", ref.Kind)
	}
	switch {
	case kerrors.IsNotFound(err):
		return spec, Problemf(v1alpha1.ReasonConfigMissing, "%s %q doesn't exist: create it, or change providerConfigRef", ref.Kind, ref.Name)
	case err != nil:
		return spec, Wrap(err, "get the "+ref.Kind)
	case !slices.Contains(spec.Namespaces, namespace):
		return spec, Problemf(v1alpha1.ReasonConfigMissing, "%s %q doesn't serve namespace %q: add it to spec.namespaces there, or use a ProviderConfig", ref.Kind, ref.Name, namespace)
	}
	return spec, nil
}

// connect sets p.Coder from the resource's configuration.
func (p *Pass) connect(ctx context.Context) error {
	config, err := loadConfig(ctx, p.Kube, p.Resource)
	if err != nil {
		return err
	}
	var caBundle string
	if ref := config.CABundleSecretRef; ref != nil {
		caBundle, err = p.requireKey(ctx, *ref, v1alpha1.KeyCABundle, v1alpha1.ReasonCredentialsMissing)
		if err != nil {
			return err
		}
	}
	if p.Coder, err = p.options.Dialer.Dial(config.URL, caBundle); err != nil {
		ref := ConfigOf(p.Resource)
		return Problemf(v1alpha1.ReasonInvalid, "correct %s %q: %s", ref.Kind, ref.Name, err)
	}

	ref := config.TokenSecretRef
	p.credentials = fmt.Sprintf("Secret %q", ref.Name)
	if p.kind.Bootstraps {
		return nil
	}
	token, err := p.requireKey(ctx, ref, v1alpha1.KeyToken, v1alpha1.ReasonCredentialsMissing)
	if err != nil {
		return err
	}
	if !coder.Printable(p.Hide(token)) {
		return Problemf(v1alpha1.ReasonCredentialsRefused, "key %q of %s is not a token: store a token there, and nothing else", cmp.Or(ref.Key, v1alpha1.KeyToken), p.credentials)
	}
	p.Coder = p.Coder.As(token)
	return nil
}
