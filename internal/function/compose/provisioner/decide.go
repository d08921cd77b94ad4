package provisioner

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"strings"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

type decision struct {
	workload *workload.Decision
	rbac     rbac.Decision
	key      managed.Credential
	coderURL string
	// keyID is that of the key that we issued, if any.
	keyID string
}

func decide(s spec, f *facts) (*decision, error) {
	cp, unready := f.controlPlane.Join(s.Bootstrap == nil)
	if frozen := workload.FreezeOnceStarted(f.workload, unready); len(frozen) > 0 {
		// A copy that was restored in place knows the key, and would have real workspaces stopped.
		if unready.Reason == v1alpha1.ReasonControlPlaneIsCopy {
			frozen = append(frozen, rollout.Stop.For(unready)...)
		}
		return &decision{workload: workload.Freeze(f.workload, frozen), key: managed.Credential{Cause: unready}}, nil
	}

	d := &decision{rbac: rbac.Decide(s.rbac, f.rbac), coderURL: cmp.Or(string(s.CoderURL), cp.URL)}
	d.key = decideKey(s, f, cp, unready)
	if d.key.Value != "" {
		d.keyID = s.keyID
	}
	// A pod with an earlier key may still run, to finish a build.
	if slices.ContainsFunc(f.pods, func(p workload.Pod) bool { return p.Alive && p.ProvisionerKey != d.keyID }) {
		d.key.Keep = append(d.key.Keep, d.key.KeepUntilReady...)
	}
	pod := workload.Additions{
		Image: f.controlPlane.Image(s.workload, f.workload, cp.Image, f.lastImage),
		Env:   []env.Var{env.Default("CODER_URL", d.coderURL), env.DefaultSecret(env.ProvisionerKey, s.secret)},
		// It rolls the pods for a new set of tags even with restartOnSecretChange off.
		Annotations: annotation.ProvisionerKey.With(d.keyID),
		Urgent:      []string{"CODER_URL"},
	}
	// The command makes its config folder even though it stores nothing there.
	if c := s.SecurityContext; c != nil && ptr.Deref(c.ReadOnlyRootFilesystem, false) {
		pod.Env = append(pod.Env, env.Default("CODER_CONFIG_DIR", "/tmp/coder-config"))
	}
	proposal := workload.Propose(s.workload, f.workload, pod, rollout.KeepPods.For(d.key.Cause))
	d.workload = workload.Decide(s.workload, f.workload, proposal, workload.Guard{})
	d.key.Connect(f.workload, d.workload, disconnected(f))
	return d, cmp.Or(f.policy.Workload(&s.Workload, pod.Image), f.policy.RBAC(s.RBAC, f.rbac.Granted), refuseTags(f))
}

// disconnected returns a cause until Coder has seen a current pod. It lists those that have ended for minutes more.
func disconnected(f *facts) *plan.Cause {
	seen := func(p workload.Pod) bool {
		host, _, _ := strings.Cut(p.Name, ".") // Coder takes the rest for a domain.
		return p.Current && p.Alive && !p.Deleted && slices.Contains(f.daemons, host)
	}
	_, renamed := f.workload.Env.Given(env.ProvisionerName)
	if f.daemons == nil || renamed && len(f.daemons) > 0 || slices.ContainsFunc(f.pods, seen) {
		return nil
	}
	return plan.Because(v1alpha1.ReasonRegistering, msgDisconnected)
}

// decideKey asks for the key of the current tags, unless the user brings one.
func decideKey(s spec, f *facts, cp v1alpha1.CoderControlPlaneStatus, unready *plan.Cause) managed.Credential {
	keys := f.workload.Keys
	c := managed.Credential{Cause: unready, KeepUntilReady: keys.With(managed.KeyConfig, keyKey, keySecret)}
	given := s.ControlPlaneRef == nil
	if given && f.stored == "" {
		c.Cause = workload.SourceMissing(s.secret.String())
	}
	// The user may now name the Secret that we made.
	if unready != nil || given && slices.Contains(keys, keySecret+s.secret.Name) {
		c.Keep = c.KeepUntilReady
	}
	if unready != nil || given {
		return c
	}
	c.URL, c.Credentials = cp.URL, ptr.Deref(cp.OperatorTokenSecretRef, v1alpha1.SecretKeyRef{})
	if s.Bootstrap != nil {
		c.Credentials = s.Bootstrap.CredentialsSecretRef
	}
	if f.configTaken {
		c.Cause = workload.NameTaken()
		return c
	}
	key := provisionerKey(s)
	c.Request = true
	c.Receive(f.key.StateOf(key), fmt.Sprintf("ProvisionerKey %q", key.Object.GetName()), f.issued)
	if c.Cause == nil && (f.secretTaken || f.stored != f.issued) {
		c.Cause = plan.Because(v1alpha1.ReasonRegistering, msgStoring, s.secret.Name)
	}
	return c
}

// refuseTags refuses what would stop the pods at their start.
func refuseTags(f *facts) error {
	for _, variable := range []string{"CODER_PROVISIONERD_TAGS", "CODER_TAG"} {
		if v, given := f.workload.Env.Given(variable); given {
			return plan.Invalid(v.Field, msgTags)
		}
	}
	return nil
}
