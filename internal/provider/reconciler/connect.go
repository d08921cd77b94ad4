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
	_, err := loadConfig(ctx, s.Kube, other)
	if errors.As(err, new(*Problem)) {
		return false, nil
	}
	return err == nil, err
}

// loadConfig returns the configuration that a resource names, provided that it serves the resource's namespace.
func loadConfig(ctx context.Context, kube client.Reader, mg Managed) (*v1alpha1.ClusterProviderConfigSpec, error) {
	kind, key := ConfigOf(mg)
	if kind != v1alpha1.KindProviderConfig && kind != v1alpha1.KindClusterProviderConfig {
		return nil, Problemf(v1alpha1.ReasonInvalid, msgConfigKind, kind)
	}
	config, err := getConfig(ctx, kube, kind, key)
	if kerrors.IsNotFound(err) {
		return nil, Problemf(v1alpha1.ReasonConfigMissing, msgConfigMissing, kind, key.Name)
	}
	if err != nil {
		return nil, Wrap(err, "get the "+kind)
	}
	if !slices.Contains(config.Namespaces, mg.GetNamespace()) {
		return nil, Problemf(v1alpha1.ReasonConfigMissing, msgConfigNamespace, kind, key.Name, mg.GetNamespace())
	}
	return config, nil
}

// getConfig reads either kind of configuration. It returns a ProviderConfig as the ClusterProviderConfig that would
// serve that one namespace, with Secrets from there.
func getConfig(
	ctx context.Context, kube client.Reader, kind string, key client.ObjectKey,
) (*v1alpha1.ClusterProviderConfigSpec, error) {
	if kind == v1alpha1.KindClusterProviderConfig {
		config := &v1alpha1.ClusterProviderConfig{}
		err := kube.Get(ctx, key, config)
		return &config.Spec, err
	}

	config := &v1alpha1.ProviderConfig{}
	if err := kube.Get(ctx, key, config); err != nil {
		return nil, err
	}
	spec := &v1alpha1.ClusterProviderConfigSpec{
		URL:            config.Spec.URL,
		TokenSecretRef: inNamespace(key.Namespace, config.Spec.TokenSecretRef),
		Namespaces:     []string{key.Namespace},
	}
	if ref := config.Spec.CABundleSecretRef; ref != nil {
		spec.CABundleSecretRef = new(inNamespace(key.Namespace, *ref))
	}
	return spec, nil
}

// Connect sets s.Coder from the resource's configuration. A kind's client gets a Scope that is connected already, so
// only a Kind's CleanUp needs to call it.
func (s *Scope) Connect(ctx context.Context) error {
	// A marker gives the resource its external name, which Observe needs.
	if err := s.takeMarker(ctx); err != nil {
		return err
	}
	config, err := loadConfig(ctx, s.Kube, s.Resource)
	if err != nil {
		return err
	}
	s.Coder, err = s.dial(ctx, config)
	if err != nil {
		return err
	}

	s.CoderNamespace = coderNamespace(s.Resource, config.URL)

	ref := config.TokenSecretRef
	s.tokenSecret = ref.Name
	if s.r.kind.Bootstraps {
		return nil
	}
	token, err := s.requireKey(ctx, ref, v1alpha1.KeyToken, v1alpha1.ReasonCredentialsMissing)
	if err != nil {
		return err
	}
	s.Hide(token)
	if !coder.LooksLikeToken(token) {
		return Problemf(v1alpha1.ReasonCredentialsRefused, msgNotAToken, cmp.Or(ref.Key, v1alpha1.KeyToken), ref.Name)
	}
	s.Coder = s.Coder.As(token)
	return nil
}

// dial returns a client of the configuration's Coder that has no token yet.
func (s *Scope) dial(ctx context.Context, config *v1alpha1.ClusterProviderConfigSpec) (*coder.Client, error) {
	var caBundle string
	if ref := config.CABundleSecretRef; ref != nil {
		var err error
		caBundle, err = s.requireKey(ctx, *ref, v1alpha1.KeyCABundle, v1alpha1.ReasonCredentialsMissing)
		if err != nil {
			return nil, err
		}
	}
	anonymous, err := s.r.Dialer.Dial(config.URL, caBundle)
	if err != nil {
		kind, key := ConfigOf(s.Resource)
		return nil, Problemf(v1alpha1.ReasonInvalid, msgConfigInvalid, kind, key.Name, err)
	}
	return anonymous, nil
}
