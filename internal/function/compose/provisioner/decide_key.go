package provisioner

import (
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// decideKey says where the pods' key comes from, and how long the keys of earlier specs stay. unready is why the
// control plane can't be used, if so.
func decideKey(
	spec provisionerSpec, facts provisionerFacts, controlPlane v1alpha1.CoderControlPlaneStatus, unready *plan.Cause,
) managed.Credential {
	var key managed.Credential
	switch {
	case spec.userProvidesKey():
		if facts.storedKey == "" {
			key.Cause = workload.SourceMissing(spec.secret.String())
		}
	case unready != nil:
		key.Cause = unready
	default:
		key = requestKey(spec, facts, controlPlane)
	}

	// What an earlier spec made goes once the new pods are ready, unless it is still needed then.
	key.KeepUntilReady = facts.workload.Keys.With(managed.KeyConfig, prefixKey, prefixSecret)
	namesOurSecret := spec.userProvidesKey() && slices.Contains(facts.workload.Keys, spec.secretResourceKey())
	if unready != nil || namesOurSecret || usesAnotherKey(facts.pods, issuedKeyID(spec, key)) {
		key.Keep = key.KeepUntilReady
	}
	return key
}

// requestKey asks Coder for the key of the current tags, and has the pods wait until that is in their Secret.
func requestKey(
	spec provisionerSpec, facts provisionerFacts, controlPlane v1alpha1.CoderControlPlaneStatus,
) managed.Credential {
	access := managed.Access{
		URL:         controlPlane.URL,
		Credentials: ptr.Deref(controlPlane.OperatorTokenSecretRef, v1alpha1.SecretKeyRef{}),
	}
	if spec.Bootstrap != nil {
		access.Credentials = spec.Bootstrap.CredentialsSecretRef
	}
	// Someone else's ProviderConfig may lead to another Coder.
	if facts.configTaken {
		return managed.Credential{Access: access, Cause: workload.NameTaken()}
	}

	request := provisionerKey(spec)
	name := fmt.Sprintf("ProvisionerKey %q", request.Object.GetName())
	key := managed.Credential{Access: access, Request: true}.WithAnswer(facts.key.StateOf(request), name, facts.issuedKey)

	stored := !facts.secretTaken && facts.storedKey == facts.issuedKey
	if key.Cause == nil && !stored {
		key.Cause = plan.Because(v1alpha1.ReasonRegistering, msgStoring, spec.secret.Name)
	}
	return key
}

// issuedKeyID returns the ID of the current key once Coder has issued that, and otherwise "".
func issuedKeyID(spec provisionerSpec, key managed.Credential) string {
	if key.Value == "" {
		return ""
	}
	return spec.keyID
}

// usesAnotherKey reports whether a pod with an earlier key still runs, perhaps to finish a build.
func usesAnotherKey(pods []workload.Pod, keyID string) bool {
	return slices.ContainsFunc(pods, func(pod workload.Pod) bool { return pod.Alive && pod.ProvisionerKey != keyID })
}
