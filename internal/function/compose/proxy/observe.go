package proxy

import (
	"cmp"
	"slices"

	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

type facts struct {
	workload     *workload.Facts
	exposure     *exposure.Facts
	policy       policy.Policy
	controlPlane managed.ControlPlane
	registration managed.Facts
	// health is Coder's word for it.
	health, lastImage string
	configTaken       bool
	// regenerate is the user's request for a new token.
	regenerate string

	// stored is the token in the pods' Secret, and issued the one that our registration got.
	stored, issued string
	// That Secret is composed if it is this proxy's, and the user's own if it holds a token that no proxy put there.
	composed, own, taken bool
}

// observeLink completes the names, which tell the registration with one control plane from that with another.
func observeLink(o *observed.State, s spec) spec {
	s.link = managed.ObserveLink(o, s.workload, managed.ObserveControlPlane(o, s.ControlPlaneRef))
	return s
}

func observe(o *observed.State, s spec, last status) *facts {
	f := &facts{
		workload: workload.Observe(o, s.workload, append(s.exposure.Secrets(), s.token)...),
		policy:   policy.Observe(o), controlPlane: managed.ObserveControlPlane(o, s.ControlPlaneRef),
		regenerate: o.Annotations[provider.AnnotationRegenerateToken],
		composed:   slices.Contains(o.Keys, keyToken+s.token.Name),
		taken:      o.Existing(k8s.Secrets.TypeMeta, s.token.Name).Taken(),
		lastImage:  last.Image,
	}
	f.exposure = exposure.Observe(o, s.exposure, f.workload, last.AddressStatus)

	secret, generated := observed.Get(o, k8s.Secrets, s.token.Name), s.ProxySessionTokenSecretRef == nil
	if f.stored = managed.Stored(secret, s.token.Key); f.stored != "" && !f.composed {
		f.own = !generated || annotation.SpecHash.Read(secret) == "" || len(secret.OwnerReferences) == 0
	}
	if !generated || f.own {
		return f
	}
	f.configTaken = managed.ConfigTaken(o, s.link.Spec)
	if r, state := managed.Observe(o, providerkind.ProxyRegistrations, keyRegistration+s.link.Suffix); r != nil {
		f.registration, f.health = state, r.Status.AtProvider.Health
	}
	// The token that we hold outlives the registration's connection Secret, and is never replaced by nothing.
	f.issued = o.ConnectionDetail(keyRegistration+s.link.Suffix, provider.KeyToken)
	for _, key := range o.Keys.With(keyToken) {
		held, _ := observed.ByKey(o, k8s.Secrets, key)
		if held != nil && annotation.Registration.Read(held) == s.link.Suffix {
			f.issued = cmp.Or(f.issued, managed.Stored(held, s.token.Key))
		}
	}
	return f
}
