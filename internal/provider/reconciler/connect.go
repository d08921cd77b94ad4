package reconciler

import (
	"cmp"
	"context"
	"errors"
	"slices"

	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider/coder"
)

// ConfigOf returns the kind and key of the configuration that a resource names, with Crossplane's default.
func ConfigOf(mg Managed) (kind string, key client.ObjectKey) {
	ref := mg.GetProviderConfigReference()
	switch {
	case ref == nil:
		return v1alpha1.KindClusterProviderConfig, client.ObjectKey{Name: "default"}
	case ref.Kind == v1alpha1.KindClusterProviderConfig:
		return ref.Kind, client.ObjectKey{Name: ref.Name}
	}
	return ref.Kind, client.ObjectKey{Namespace: mg.GetNamespace(), Name: ref.Name}
}

// ConfigServes reports whether the configuration that another resource names exists, and serves its namespace.
func (s *Scope) ConfigServes(ctx context.Context, other Managed) (bool, error) {
	theirs := &Scope{Resource: other, Kube: s.Kube}
	_, err := theirs.loadConfig(ctx)
	if errors.As(err, new(*Problem)) {
		return false, nil
	}
	return err == nil, err
}

// loadConfig returns either kind of configuration in the form that has namespaces.
func (s *Scope) loadConfig(ctx context.Context) (spec v1alpha1.ClusterProviderConfigSpec, err error) {
	kind, key := ConfigOf(s.Resource)
	namespace := s.Resource.GetNamespace()
	switch kind {
	case v1alpha1.KindClusterProviderConfig:
		pc := &v1alpha1.ClusterProviderConfig{}
		err = s.Kube.Get(ctx, key, pc)
		spec = pc.Spec
	case v1alpha1.KindProviderConfig:
		pc := &v1alpha1.ProviderConfig{}
		err = s.Kube.Get(ctx, key, pc)
		spec.URL, spec.Namespaces = pc.Spec.URL, []string{namespace}
		spec.TokenSecretRef = s.local(pc.Spec.TokenSecretRef)
		if ca := pc.Spec.CABundleSecretRef; ca != nil {
			spec.CABundleSecretRef = new(s.local(*ca))
		}
	default:
		return spec, Problemf(v1alpha1.ReasonInvalid, msgConfigKind, kind)
	}
	switch {
	case kerrors.IsNotFound(err):
		return spec, Problemf(v1alpha1.ReasonConfigMissing, msgConfigMissing, kind, key.Name)
	case err == nil && !slices.Contains(spec.Namespaces, namespace):
		return spec, Problemf(v1alpha1.ReasonConfigMissing, msgConfigNamespace, kind, key.Name, namespace)
	}
	return spec, Wrap(err, "get the "+kind)
}

// Connect sets s.Coder from the resource's configuration. Only a Kind's CleanUp needs to call it.
func (s *Scope) Connect(ctx context.Context) error {
	if err := s.takeMarker(ctx); err != nil {
		return err
	}
	config, err := s.loadConfig(ctx)
	if err != nil {
		return err
	}
	var caBundle string
	if ref := config.CABundleSecretRef; ref != nil {
		caBundle, err = s.requireKey(ctx, *ref, v1alpha1.KeyCABundle, v1alpha1.ReasonCredentialsMissing)
		if err != nil {
			return err
		}
	}
	if s.Coder, err = s.r.Dialer.Dial(config.URL, caBundle); err != nil {
		kind, key := ConfigOf(s.Resource)
		return Problemf(v1alpha1.ReasonInvalid, msgConfigInvalid, kind, key.Name, err)
	}

	ref := config.TokenSecretRef
	s.tokenSecret = ref.Name
	if s.r.kind.Bootstraps {
		return nil
	}
	token, err := s.requireKey(ctx, ref, v1alpha1.KeyToken, v1alpha1.ReasonCredentialsMissing)
	if err == nil && !coder.LooksLikeToken(s.Hide(token)) {
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgNotAToken, cmp.Or(ref.Key, v1alpha1.KeyToken), ref.Name)
	}
	s.Coder = s.Coder.As(token)
	return err
}
