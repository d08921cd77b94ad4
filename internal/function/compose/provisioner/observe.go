package provisioner

import (
	provider "github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/observed"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/policy"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/providerkind"
)

type provisionerFacts struct {
	workload     *workload.Facts
	rbac         rbac.Facts
	policy       policy.Policy
	controlPlane managed.ControlPlane
	// lastImage is the image that last started.
	lastImage string

	// key describes the ProvisionerKey of the current tags.
	key managed.Facts
	// daemons are the hosts that Coder has seen with that key. They are nil until the provider has asked.
	daemons []string
	// pods are listed only while there is a ProvisionerKey of ours.
	pods []workload.Pod

	// issuedKey is what Coder has issued to the ProvisionerKey, and storedKey what the pods' Secret holds.
	issuedKey string
	storedKey string
	// These are true if the name of that Secret, or of the ProviderConfig, is someone else's.
	secretTaken bool
	configTaken bool
}

// observeLink comes before the other facts, since it gives the names under which they are looked up.
func observeLink(state *observed.State, in input) managed.Link {
	pods := workload.Provisioner.Spec(in.Composite, &in.Spec.Workload)
	return managed.ObserveLink(state, pods, managed.ObserveControlPlane(state, in.Spec.ControlPlaneRef))
}

func observe(state *observed.State, spec provisionerSpec, last status) provisionerFacts {
	stored := managed.Stored(observed.Get(state, k8s.Secrets, spec.secret.Name), spec.secret.Key)
	facts := provisionerFacts{
		workload:     workload.Observe(state, spec.workload, spec.secret),
		rbac:         rbac.Observe(state, spec.rbac),
		policy:       policy.Observe(state),
		controlPlane: managed.ObserveControlPlane(state, spec.ControlPlaneRef),
		lastImage:    last.Image,
		issuedKey:    observeIssuedKey(state, spec, stored),
		storedKey:    stored,
		secretTaken:  state.Existing(k8s.Secrets.TypeMeta, spec.secret.Name).Taken(),
		configTaken:  !spec.userProvidesKey() && managed.ConfigTaken(state, spec.link.Spec),
	}

	key, keyFacts := managed.Observe(state, providerkind.ProvisionerKeys, spec.keyResourceKey())
	if key != nil {
		facts.key = keyFacts
		facts.daemons = key.Status.AtProvider.Daemons
	}
	if len(state.Keys.With(prefixKey)) > 0 {
		facts.pods = workload.ObservePods(state, spec.workload, facts.workload)
	}
	return facts
}

func observeIssuedKey(state *observed.State, spec provisionerSpec, stored string) string {
	if issued := state.ConnectionDetail(spec.keyResourceKey(), provider.KeyProvisionerKey); issued != "" {
		return issued
	}
	// Our copy outlives the connection Secret.
	secret, _ := observed.ByKey(state, k8s.Secrets, spec.secretResourceKey())
	if secret != nil && annotation.ProvisionerKey.Read(secret) == spec.keyID {
		return stored
	}
	return ""
}
