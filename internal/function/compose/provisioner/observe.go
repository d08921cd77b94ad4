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

type facts struct {
	workload     *workload.Facts
	rbac         rbac.Facts
	policy       policy.Policy
	controlPlane managed.ControlPlane
	key          managed.Facts
	// pods are listed while there is a key of ours, and daemons are those that Coder has seen with the current one.
	pods      []workload.Pod
	daemons   []string
	lastImage string

	// stored is the key in the pods' Secret, and issued the one that our ProvisionerKey got.
	stored, issued           string
	secretTaken, configTaken bool
}

// observeLink completes the names, which tell the key in one control plane from that in another.
func observeLink(o *observed.State, s spec) spec {
	s.link = managed.ObserveLink(o, s.workload, managed.ObserveControlPlane(o, s.ControlPlaneRef))
	s.keyID += s.link.Suffix
	return s
}

func observe(o *observed.State, s spec, last status) *facts {
	f := &facts{
		workload: workload.Observe(o, s.workload, s.secret), rbac: rbac.Observe(o, s.rbac),
		policy: policy.Observe(o), controlPlane: managed.ObserveControlPlane(o, s.ControlPlaneRef),
		stored:      managed.Stored(observed.Get(o, k8s.Secrets, s.secret.Name), s.secret.Key),
		issued:      o.ConnectionDetail(keyKey+s.keyID, provider.KeyProvisionerKey),
		secretTaken: o.Existing(k8s.Secrets.TypeMeta, s.secret.Name).Taken(),
		configTaken: s.ControlPlaneRef != nil && managed.ConfigTaken(o, s.link.Spec),
		lastImage:   last.Image,
	}
	if key, state := managed.Observe(o, providerkind.ProvisionerKeys, keyKey+s.keyID); key != nil {
		f.key, f.daemons = state, key.Status.AtProvider.Daemons
	}
	// The key that we hold outlives the connection Secret.
	held, _ := observed.ByKey(o, k8s.Secrets, keySecret+s.secret.Name)
	if f.issued == "" && held != nil && annotation.ProvisionerKey.Read(held) == s.keyID {
		f.issued = f.stored
	}
	if len(o.Keys.With(keyKey)) > 0 {
		f.pods = workload.ObservePods(o, s.workload, f.workload)
	}
	return f
}
