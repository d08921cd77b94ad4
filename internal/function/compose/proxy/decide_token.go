package proxy

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// decideToken registers the proxy, unless the user provides its token. unready is why the control plane can't be
// used, if so.
func decideToken(
	spec proxySpec, facts proxyFacts, controlPlane v1alpha1.CoderControlPlaneStatus, unready *plan.Cause,
) managed.Credential {
	// Pods from before an edit may still use the token of an earlier registration.
	earlier := facts.workload.Keys.With(managed.KeyConfig, keyRegistration, keyToken)

	switch {
	case spec.namesToken() && facts.secret.composed:
		// The user now names the Secret that we made. Dropping the registration would revoke its token.
		return managed.Credential{KeepUntilReady: earlier, Keep: earlier}
	case facts.secret.userProvided:
		return managed.Credential{KeepUntilReady: earlier}
	case spec.namesToken():
		return managed.Credential{KeepUntilReady: earlier, Cause: workload.SourceMissing(spec.token.String())}
	case unready != nil:
		return managed.Credential{KeepUntilReady: earlier, Cause: unready}
	}
	return register(spec, facts, controlPlane, earlier)
}

// register asks Coder for a token, and has the pods wait until that is in their Secret.
func register(
	spec proxySpec, facts proxyFacts, controlPlane v1alpha1.CoderControlPlaneStatus, earlier plan.Keys,
) managed.Credential {
	token := managed.Credential{
		KeepUntilReady: earlier,
		Access: managed.Access{
			URL:         spec.coderURL(controlPlane),
			Credentials: ptr.Deref(controlPlane.OperatorTokenSecretRef, spec.bootstrap.CredentialsSecretRef),
			CABundle:    spec.bootstrap.CABundleSecretRef,
		},
	}

	var state managed.State
	switch {
	case token.Credentials.Name == "":
		// The control plane has turned its bootstrap off since. The token still works, so the registration stays as it is.
		token.Keep = facts.workload.Keys.With(managed.KeyConfig, keyRegistration)
	case !facts.registration.configTaken:
		token.Request = true
		state = facts.registration.resource.StateOf(registration(spec, facts.regenerate))
	}
	token = token.WithAnswer(state, fmt.Sprintf("ProxyRegistration %q", spec.link.Name), facts.registration.token)

	stored := !facts.secret.taken && facts.secret.token == facts.registration.token
	if token.Cause == nil && !stored {
		token.Cause = plan.Because(v1alpha1.ReasonRegistering, msgStoring, spec.token.Name)
	}
	return token
}
