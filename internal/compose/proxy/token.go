package proxy

import (
	"cmp"
	"fmt"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/env"
	"github.com/coderplane/coderplane/internal/part/managed"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyRegistration = plan.KeyPrefix + "registration"
	keyToken        = plan.KeyPrefix + "token-"
)

// token points the pods at their token, registers the proxy if need be, and reports whether the token is stored.
func (x *proxy) token(primary v1alpha1.ProxyBootstrap, joined plan.Condition) plan.Condition {
	const t = v1alpha1.TypeTokenReady
	ref := x.tokenSecret(primary.GeneratedTokenSecretName)
	x.Env.DefaultVar(env.Secret(envToken, ref.Name, ref.Key))
	x.status.ProxyTokenSecretRef = &ref

	_, composed := x.Composed(keyToken + string(ref.Name))
	stored := x.storedToken(ref) != nil
	switch direct := x.spec.ProxySessionTokenSecretRef != nil; {
	case direct && composed:
		// The user now names the Secret that we made. Dropping the registration would revoke its token.
		x.keepRegistration()
		return plan.Met(t)
	case stored && !composed && !x.madeSecret(ref):
		return plan.Met(t)
	case direct:
		return workload.Missing(t, env.Use{Name: string(ref.Name), Key: ref.Key}.String())
	case !joined.True:
		return joined
	}
	return x.register(primary, ref)
}

func (x *proxy) tokenSecret(generated v1alpha1.ObjectName) v1alpha1.SecretKeyRef {
	if ref := x.spec.ProxySessionTokenSecretRef; ref != nil {
		return v1alpha1.SecretKeyRef{Name: ref.Name, Key: ref.KeyOr(provider.KeyToken)}
	}
	return v1alpha1.SecretKeyRef{Name: cmp.Or(generated, v1alpha1.ObjectName(names.Object(x.Name+"-proxy-token"))), Key: provider.KeyToken}
}

func (x *proxy) storedToken(ref v1alpha1.SecretKeyRef) []byte {
	return managed.Stored(plan.Secrets.Get(x.Observed, string(ref.Name)), ref.Key)
}

// madeSecret tells a token Secret that a proxy composed, which goes with that proxy, from the user's own.
func (x *proxy) madeSecret(ref v1alpha1.SecretKeyRef) bool {
	secret := plan.Secrets.Get(x.Observed, string(ref.Name))
	return x.spec.ProxySessionTokenSecretRef == nil && secret.Annotations[plan.AnnotationHash] != "" && len(secret.OwnerReferences) > 0
}

func (x *proxy) keepRegistration() {
	x.Keep(managed.KeyConfig)
	x.Keep(keyRegistration)
	x.KeepAll(keyToken)
}

func (x *proxy) register(primary v1alpha1.ProxyBootstrap, ref v1alpha1.SecretKeyRef) plan.Condition {
	state := x.putRegistration(primary)

	// The token that we hold outlives the registration's connection Secret, and is never replaced by nothing.
	token := managed.ConnectionDetail(x.Observed, keyRegistration, provider.KeyToken)
	for _, key := range x.Keys(keyToken) {
		if token == nil {
			token = managed.Stored(plan.Secrets.ByKey(x.Observed, key), ref.Key)
		}
	}
	what := fmt.Sprintf("ProxyRegistration %q", x.DeploymentName)
	if token == nil {
		state.Ready = false
		return state.Condition(v1alpha1.TypeTokenReady, v1alpha1.ReasonRegistering, what)
	}

	// With a token the proxy works, whatever becomes of the credentials that registered it.
	x.Report(state.Synced(what))
	x.status.Registered = managed.PutSecret(x.Workload, keyToken+string(ref.Name), string(ref.Name), ref.Key, token, nil)
	if !x.status.Registered {
		x.KeepAll(keyToken)
		return plan.Unmet(v1alpha1.TypeTokenReady, v1alpha1.ReasonRegistering, "Waiting for the token to be stored in Secret %q.", ref.Name)
	}
	return plan.Met(v1alpha1.TypeTokenReady)
}

func (x *proxy) putRegistration(primary v1alpha1.ProxyBootstrap) managed.State {
	if primary.CredentialsSecretRef.Name == "" || !managed.PutConfig(x.Workload, string(primary.CoderURL), primary.CredentialsSecretRef) {
		x.Keep(managed.KeyConfig)
		x.Keep(keyRegistration)
		return managed.State{}
	}

	spec := managed.Spec(x.Workload)
	spec.WriteConnectionSecretToReference = &xpv2.LocalSecretReference{Name: names.Object(x.DeploymentName + "-registration")}
	// A request for a new token is passed on.
	var request map[string]string
	if value := x.Annotations[provider.AnnotationRegenerateToken]; value != "" {
		request = map[string]string{provider.AnnotationRegenerateToken: value}
	}
	existing := managed.ProxyRegistrations.ByKey(x.Observed, keyRegistration)
	d := x.Put(keyRegistration, &provider.ProxyRegistration{
		TypeMeta:   managed.ProxyRegistrations.TypeMeta,
		ObjectMeta: x.Meta(x.DeploymentName, nil, request),
		Spec: provider.ProxyRegistrationSpec{ManagedResourceSpec: spec, ForProvider: provider.ProxyRegistrationParameters{
			Name:          cmp.Or(primary.ProxyName, names.InCoder(x.Name)),
			DisplayName:   primary.DisplayName,
			Icon:          primary.Icon,
			AdoptExisting: x.Adopt,
		}},
	})
	return managed.StateOf(d, existing)
}
