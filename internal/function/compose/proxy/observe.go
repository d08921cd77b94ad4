package proxy

import (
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

type proxyFacts struct {
	workload     *workload.Facts
	exposure     *exposure.Facts
	policy       policy.Policy
	controlPlane managed.ControlPlane
	secret       secretFacts
	// registration is empty if the user provides the token.
	registration registrationFacts
	// lastImage is the image that last started.
	lastImage string
	// regenerate is the user's request for a new token.
	regenerate string
}

// secretFacts describe the Secret from which the pods read their token.
type secretFacts struct {
	// token is what it holds, or "".
	token string
	// composed is true if it is among this proxy's resources.
	composed bool
	// userProvided is true if it holds a token that no proxy has put there.
	userProvided bool
	// taken is true if its name is someone else's.
	taken bool
}

// registrationFacts describe the ProxyRegistration, and what it has got from Coder.
type registrationFacts struct {
	resource managed.Facts
	// token is the one that Coder has issued, or "".
	token string
	// health is Coder's word for the state of the proxy, or "".
	health string
	// configTaken is true if the name of its ProviderConfig is someone else's.
	configTaken bool
}

// observeLink comes before the other facts, since it gives the names under which they are looked up.
func observeLink(state *observed.State, in input) managed.Link {
	pods := workload.Proxy.Spec(in.Composite, &in.Spec.Workload)
	return managed.ObserveLink(state, pods, managed.ObserveControlPlane(state, in.Spec.ControlPlaneRef))
}

func observe(state *observed.State, spec proxySpec, last status) proxyFacts {
	pods := workload.Observe(state, spec.workload, append(spec.exposure.Secrets(), spec.token)...)
	secret := observeSecret(state, spec)

	// Looking a kind up asks Crossplane for it, so a proxy that brings its token needs none of the provider's CRDs.
	var registration registrationFacts
	if !spec.namesToken() && !secret.userProvided {
		registration = observeRegistration(state, spec)
	}

	return proxyFacts{
		workload:     pods,
		exposure:     exposure.Observe(state, spec.exposure, pods, last.AddressStatus),
		policy:       policy.Observe(state),
		controlPlane: managed.ObserveControlPlane(state, spec.ControlPlaneRef),
		secret:       secret,
		registration: registration,
		lastImage:    last.Image,
		regenerate:   state.Annotations[provider.AnnotationRegenerateToken],
	}
}

func observeSecret(state *observed.State, spec proxySpec) secretFacts {
	secret := observed.Get(state, k8s.Secrets, spec.token.Name)
	facts := secretFacts{
		token:    managed.Stored(secret, spec.token.Key),
		composed: slices.Contains(state.Keys, spec.tokenKey()),
		taken:    state.Existing(k8s.Secrets.TypeMeta, spec.token.Name).Taken(),
	}
	if facts.token == "" || facts.composed {
		return facts
	}

	// Under the name that we would generate, there may also be the Secret of another proxy.
	madeByAProxy := annotation.SpecHash.Read(secret) != "" && len(secret.OwnerReferences) > 0
	facts.userProvided = spec.namesToken() || !madeByAProxy
	return facts
}

func observeRegistration(state *observed.State, spec proxySpec) registrationFacts {
	facts := registrationFacts{
		token:       observeIssuedToken(state, spec),
		configTaken: managed.ConfigTaken(state, spec.link.Spec),
	}
	registration, resource := managed.Observe(state, providerkind.ProxyRegistrations, spec.registrationKey())
	if registration != nil {
		facts.resource = resource
		facts.health = registration.Status.AtProvider.Health
	}
	return facts
}

func observeIssuedToken(state *observed.State, spec proxySpec) string {
	if token := state.ConnectionDetail(spec.registrationKey(), provider.KeyToken); token != "" {
		return token
	}
	// Our copy outlives the registration's connection Secret, and is never replaced by nothing.
	for _, key := range state.Keys.With(keyToken) {
		secret, _ := observed.ByKey(state, k8s.Secrets, key)
		if secret == nil || annotation.Registration.Read(secret) != spec.link.Suffix {
			continue
		}
		if token := managed.Stored(secret, spec.token.Key); token != "" {
			return token
		}
	}
	return ""
}
