package proxy

import (
	"cmp"
	"slices"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

const (
	envPrimaryURL = "CODER_PRIMARY_ACCESS_URL"
	envRelay      = "CODER_DERP_SERVER_ENABLE"
	envToken      = "CODER_PROXY_SESSION_TOKEN"
)

type proxyDecision struct {
	workload *workload.Decision
	// exposure is nil while the proxy is frozen.
	exposure *exposure.Decision
	token    managed.Credential
	// withdrawal is what is taken away even from a frozen proxy.
	withdrawal exposure.Withdrawal
	// regenerate is passed on to the registration.
	regenerate string
}

func decide(spec proxySpec, facts proxyFacts) (proxyDecision, error) {
	// A proxy that has its token needs no credentials from its control plane.
	needsCredentials := facts.secret.token == ""
	controlPlane, unready := facts.controlPlane.Join(needsCredentials)
	missing := workload.MissingSettings(facts.workload)
	awaited := cmp.Or(missing, unready)

	if frozen := workload.FreezeOnceStarted(facts.workload, awaited); len(frozen) > 0 {
		var token managed.Credential
		if missing == nil {
			token.Cause = unready
		}
		return proxyDecision{
			workload:   workload.Freeze(facts.workload, frozen),
			withdrawal: exposure.Withdraw(spec.exposure, facts.exposure.Entrances),
			token:      token,
		}, nil
	}

	// What is awaited may yet give the URL.
	primary := primaryURL(spec, controlPlane)
	_, inEnvironment := facts.workload.Env.Given(envPrimaryURL)
	if primary == "" && !inEnvironment && awaited == nil {
		return proxyDecision{}, plan.Invalid("spec.primaryAccessURL", msgNoPrimary)
	}

	exposed, err := exposure.Decide(spec.exposure, facts.exposure, nil)
	if err != nil {
		return proxyDecision{}, err
	}
	pod := decidePod(spec, facts, exposed, primary, controlPlane.Image)
	breach := cmp.Or(
		facts.policy.Workload(&spec.Workload, pod.Image),
		facts.policy.Address(&spec.Address, exposed.Address.Hosts),
	)
	if breach != nil {
		return proxyDecision{}, breach
	}

	token := decideToken(spec, facts, controlPlane, unready)
	constraints := slices.Concat(exposed.Constraints, rollout.KeepPods.For(token.Cause))
	proposal := workload.Propose(spec.workload, facts.workload, pod, constraints)
	pods := workload.Decide(spec.workload, facts.workload, proposal, workload.Guard{})
	if pods.Refusal != nil {
		return proxyDecision{}, pods.Refusal
	}
	token = token.WithConnection(facts.workload, pods, disconnected(facts))
	return proxyDecision{workload: pods, exposure: exposed, token: token, regenerate: facts.regenerate}, nil
}

// primaryURL is where the pods reach Coder, or "" if that isn't known.
func primaryURL(spec proxySpec, controlPlane v1alpha1.CoderControlPlaneStatus) string {
	if spec.derpOnly() {
		return cmp.Or(string(spec.PrimaryAccessURL), spec.coderURL(controlPlane))
	}
	// A proxy takes its primary's URL for the only origin that may open a browser terminal, so it needs the public one.
	return cmp.Or(string(spec.PrimaryAccessURL), controlPlane.AccessURL, spec.coderURL(controlPlane))
}

// decidePod returns what a proxy adds to the pod of any workload, beside what its exposure adds.
func decidePod(
	spec proxySpec, facts proxyFacts, exposed *exposure.Decision, primary, serverImage string,
) workload.Additions {
	derpOnly := ""
	if spec.derpOnly() {
		derpOnly = "true"
	}

	pod := exposed.Pod
	pod.Image = facts.controlPlane.Image(spec.workload, facts.workload, serverImage, facts.lastImage)
	pod.NoAPIAccess = true
	pod.RestartFor = append(slices.Clip(pod.RestartFor), envPrimaryURL)
	pod.Env = slices.Concat(
		[]env.Var{env.Default(envPrimaryURL, primary), env.Default(env.DerpOnly, derpOnly)},
		pod.Env,
		[]env.Var{env.DefaultSecret(envToken, spec.token)},
	)

	// Coder would tell every client and workspace to try a relay that only this cluster can reach. But it doesn't
	// start a proxy that does nothing but relay without one.
	relaysOnly := spec.derpOnly() || facts.workload.Env.IsTrue(env.DerpOnly)
	if exposed.Address.Public == nil && !relaysOnly {
		pod.Env = append(pod.Env, env.Default(envRelay, "false"))
	}
	return pod
}

// disconnected returns a cause unless Coder finds the proxy healthy.
func disconnected(facts proxyFacts) *plan.Cause {
	health := facts.registration.health
	if health == "" || health == "ok" {
		return nil
	}
	// Until a pod serves, it is no news that Coder can't reach one.
	failing := health == "unreachable" || health == "unhealthy"
	if failing && facts.workload.Serving {
		return plan.Because(v1alpha1.ReasonUnhealthy, msgUnhealthy, health)
	}
	return plan.Because(v1alpha1.ReasonRegistering, msgUnregistered)
}
