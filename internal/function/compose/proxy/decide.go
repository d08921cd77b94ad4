package proxy

import (
	"cmp"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/function/rollout"
)

const envPrimaryURL, envRelay = "CODER_PRIMARY_ACCESS_URL", "CODER_DERP_SERVER_ENABLE"

type decision struct {
	workload *workload.Decision
	exposure *exposure.Decision
	token    managed.Credential
	// withdrawal is what is taken away even from a frozen proxy.
	withdrawal exposure.Withdrawal
	// regenerate is passed on to the registration.
	regenerate string
}

func decide(s spec, f *facts) (d *decision, err error) {
	cp, unready := f.controlPlane.Join(f.stored == "") // A proxy that has its token needs no credentials.
	missing := workload.MissingSettings(f.workload)
	d = &decision{regenerate: f.regenerate}
	if frozen := workload.FreezeOnceStarted(f.workload, cmp.Or(missing, unready)); len(frozen) > 0 {
		d.workload = workload.Freeze(f.workload, frozen)
		d.withdrawal = exposure.Withdraw(s.exposure, f.exposure.Entrances)
		if missing == nil {
			d.token.Cause = unready
		}
		return d, nil
	}

	coderURL := s.coderURL(cp)
	// A proxy takes its primary's URL for the only origin that may open a browser terminal.
	primary, derpOnly := cmp.Or(string(s.PrimaryAccessURL), cp.AccessURL, coderURL), ""
	if ptr.Deref(s.DerpOnly, false) {
		primary, derpOnly = cmp.Or(string(s.PrimaryAccessURL), coderURL), "true"
	}
	if _, given := f.workload.Env.Given(envPrimaryURL); !given && primary == "" && cmp.Or(missing, unready) == nil {
		return nil, plan.Invalid("spec.primaryAccessURL", msgNoPrimary)
	}
	if d.exposure, err = exposure.Decide(s.exposure, f.exposure, nil); err != nil {
		return nil, err
	}
	pod := d.exposure.Pod
	pod.Image, pod.NoAPIAccess = f.controlPlane.Image(s.workload, f.workload, cp.Image, f.lastImage), true
	pod.Env = slices.Concat([]env.Var{env.Default(envPrimaryURL, primary), env.Default(env.DerpOnly, derpOnly)},
		pod.Env, []env.Var{env.DefaultSecret("CODER_PROXY_SESSION_TOKEN", s.token)})
	pod.Urgent = append(pod.Urgent, envPrimaryURL)
	// Coder would tell every client and workspace to try a relay that only this cluster can reach.
	if d.exposure.Address.Public == nil && !relaysOnly(s, f) {
		pod.Env = append(pod.Env, env.Default(envRelay, "false"))
	}

	d.token = decideToken(s, f, cp, unready)
	constraints := slices.Concat(d.exposure.Constraints, rollout.KeepPods.For(d.token.Cause))
	proposal := workload.Propose(s.workload, f.workload, pod, constraints)
	d.workload = workload.Decide(s.workload, f.workload, proposal, workload.Guard{})
	d.token.Connect(f.workload, d.workload, disconnected(f))
	return d, cmp.Or(f.policy.Workload(&s.Workload, pod.Image), f.policy.Address(&s.Address, d.exposure.Address.Hosts))
}

// relaysOnly reports whether the proxy does nothing but relay, so that Coder won't start it without.
func relaysOnly(s spec, f *facts) bool {
	return ptr.Deref(s.DerpOnly, false) || f.workload.Env.IsTrue(env.DerpOnly)
}

// disconnected returns a cause unless Coder finds the proxy healthy.
func disconnected(f *facts) *plan.Cause {
	switch f.health {
	case "", "ok":
		return nil
	case "unreachable", "unhealthy":
		if f.workload.Serving {
			return plan.Because(v1alpha1.ReasonUnhealthy, msgUnhealthy, f.health)
		}
	}
	return plan.Because(v1alpha1.ReasonRegistering, msgUnregistered)
}

// coderURL is where the proxy registers.
func (s spec) coderURL(cp v1alpha1.CoderControlPlaneStatus) string {
	return cmp.Or(string(s.bootstrap.CoderURL), cp.URL)
}

// decideToken registers the proxy unless it brings its token.
func decideToken(s spec, f *facts, cp v1alpha1.CoderControlPlaneStatus, unready *plan.Cause) managed.Credential {
	// Pods from before an edit may still use the token of the registration.
	c := managed.Credential{KeepUntilReady: f.workload.Keys.With(managed.KeyConfig, keyRegistration, keyToken)}
	switch given := s.ProxySessionTokenSecretRef != nil; {
	case given && f.composed: // The user now names the Secret that we made. Dropping the registration would revoke it.
		c.Keep = c.KeepUntilReady
	case f.own:
	case given:
		c.Cause = workload.SourceMissing(s.token.String())
	case unready != nil:
		c.Cause = unready
	default:
		var state managed.State
		c.URL, c.CABundle = s.coderURL(cp), s.bootstrap.CABundleSecretRef
		c.Credentials = ptr.Deref(cp.OperatorTokenSecretRef, s.bootstrap.CredentialsSecretRef)
		if c.Credentials.Name == "" {
			c.Keep = f.workload.Keys.With(managed.KeyConfig, keyRegistration)
		} else if !f.configTaken {
			c.Request, state = true, f.registration.StateOf(registration(s, f.regenerate))
		}
		c.Receive(state, fmt.Sprintf("ProxyRegistration %q", s.link.Name), f.issued)
		if c.Cause == nil && (f.taken || f.stored != f.issued) {
			c.Cause = plan.Because(v1alpha1.ReasonRegistering, msgStoring, s.token.Name)
		}
	}
	return c
}
