package provisioner

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

const envCoderURL = "CODER_URL"

type provisionerDecision struct {
	workload *workload.Decision
	rbac     rbac.Decision
	key      managed.Credential
	// keyID is that of the key that Coder has issued to us, or "".
	keyID    string
	coderURL string
}

func decide(spec provisionerSpec, facts provisionerFacts) (provisionerDecision, error) {
	needsCredentials := spec.Bootstrap == nil
	controlPlane, unready := facts.controlPlane.Join(needsCredentials)
	if frozen := workload.FreezeOnceStarted(facts.workload, unready); len(frozen) > 0 {
		// A copy that was restored in place knows the key, and would have real workspaces stopped.
		if unready.Reason == v1alpha1.ReasonControlPlaneIsCopy {
			frozen = append(frozen, rollout.Stop.For(unready)...)
		}
		pods := workload.Freeze(facts.workload, frozen)
		return provisionerDecision{workload: pods, key: managed.Credential{Cause: unready}}, nil
	}

	image := facts.controlPlane.Image(spec.workload, facts.workload, controlPlane.Image, facts.lastImage)
	refusal := cmp.Or(
		facts.policy.Workload(&spec.Workload, image),
		facts.policy.RBAC(spec.RBAC, facts.rbac.Granted),
		refuseTags(facts),
	)
	if refusal != nil {
		return provisionerDecision{}, refusal
	}

	key := decideKey(spec, facts, controlPlane, unready)
	keyID := issuedKeyID(spec, key)
	coderURL := cmp.Or(string(spec.CoderURL), controlPlane.URL)

	pod := decidePod(spec, image, coderURL, keyID)
	proposal := workload.Propose(spec.workload, facts.workload, pod, rollout.KeepPods.For(key.Cause))
	pods := workload.Decide(spec.workload, facts.workload, proposal, workload.Guard{})
	if pods.Refusal != nil {
		return provisionerDecision{}, pods.Refusal
	}
	key = key.WithConnection(facts.workload, pods, disconnected(facts))

	return provisionerDecision{
		workload: pods,
		rbac:     rbac.Decide(spec.rbac, facts.rbac),
		key:      key,
		keyID:    keyID,
		coderURL: coderURL,
	}, nil
}

// decidePod returns what a provisioner adds to the pod of any workload.
func decidePod(spec provisionerSpec, image, coderURL, keyID string) workload.Additions {
	variables := []env.Var{env.Default(envCoderURL, coderURL), env.DefaultSecret(env.ProvisionerKey, spec.secret)}

	// The command makes its config folder even though it stores nothing there.
	readOnly := spec.SecurityContext != nil && ptr.Deref(spec.SecurityContext.ReadOnlyRootFilesystem, false)
	if readOnly {
		variables = append(variables, env.Default("CODER_CONFIG_DIR", "/tmp/coder-config"))
	}

	return workload.Additions{
		Image: image,
		Env:   variables,
		// This rolls the pods for a new set of tags even with restartOnSecretChange off.
		Annotations: annotation.ProvisionerKey.With(keyID),
		RestartFor:  []string{envCoderURL},
	}
}

// disconnected returns a cause until Coder has seen a current pod. Any daemon would not do, since Coder lists those
// that have ended for some minutes more.
func disconnected(facts provisionerFacts) *plan.Cause {
	if facts.daemons == nil {
		return nil
	}

	// A daemon that the user has named can't be matched with its pod.
	_, renamed := facts.workload.Env.Given(env.ProvisionerName)
	if renamed && len(facts.daemons) > 0 {
		return nil
	}

	for _, pod := range facts.pods {
		// Coder takes what follows a dot for a domain, and drops it.
		host, _, _ := strings.Cut(pod.Name, ".")
		running := pod.Current && pod.Alive && !pod.Deleted
		if running && slices.Contains(facts.daemons, host) {
			return nil
		}
	}
	return plan.Because(v1alpha1.ReasonRegistering, msgDisconnected)
}

// refuseTags refuses tags in the environment, which would stop the pods at their start.
func refuseTags(facts provisionerFacts) error {
	for _, name := range []string{"CODER_PROVISIONERD_TAGS", "CODER_TAG"} {
		if variable, given := facts.workload.Env.Given(name); given {
			return plan.Invalid(variable.Field, msgTags)
		}
	}
	return nil
}
