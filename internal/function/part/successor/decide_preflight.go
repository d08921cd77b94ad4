package successor

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/podstatus"
)

// A preflightDecision is what one pass makes of a preflight.
type preflightDecision struct {
	// attempt has the outcome so far. It is Tried once the edit may go on.
	attempt annotation.Attempt
	// cause is why the edit may not go on yet.
	cause *plan.Cause
	// template is the one to try, or nil if the API server refuses its Deployment.
	template *corev1.PodTemplateSpec
}

// decidePreflight judges the preflight of the wanted template, and adds the verdict to what is known of the attempt.
func decidePreflight(
	spec Spec, facts *Facts, wanted corev1.PodTemplateSpec, earlier annotation.Attempt,
) preflightDecision {
	preflight := facts.Preflights[earlier.ID]
	verdict := judge(preflight, wanted.Spec, facts.Workload.Deployment.Spec.Template.Spec)
	quote := podstatus.Quote(verdict.message, facts.Workload.SecretValues(wanted.Spec))

	attempt := earlier
	if verdict.outcome == failed {
		attempt = withFailure(earlier, quote, preflight.Refused != "")
	}

	// The preflight is desired even in the pass that finds that it has passed. It goes only once that is stored, so a
	// pass that sees the server's Deployment late comes to the same verdict. But to ask again for a Deployment that was
	// refused would keep Crossplane from writing the status.
	template := &wanted
	if preflight.Refused != "" || attempt.Refused {
		template = nil
	}

	if cause := preflightCause(spec, attempt, verdict.outcome); cause != nil {
		return preflightDecision{attempt: attempt, cause: cause, template: template}
	}
	// Only a preflight that couldn't tell has something to quote.
	tried := annotation.Attempt{ID: attempt.ID, Tried: true, Inconclusive: quote}
	return preflightDecision{attempt: tried, template: template}
}

// withFailure returns an attempt that remembers a failure of its preflight.
func withFailure(attempt annotation.Attempt, quote string, refused bool) annotation.Attempt {
	// An error that differs only in a port or a time is not worth a write at each try.
	if !podstatus.SameError(quote, attempt.Failed) {
		attempt.Failed = quote
	}
	attempt.Refused = attempt.Refused || refused
	return attempt
}

// preflightCause returns why a preflight keeps the old pods, or nil if it lets the edit go on.
func preflightCause(spec Spec, attempt annotation.Attempt, latest outcome) *plan.Cause {
	name := spec.preflightName(attempt.ID)
	retry := v1alpha1.AnnotationRetryRollout + "=" + attempt.ID
	// Only a pod that has run makes up for an earlier failure. To lose the pod, as in a drain, doesn't.
	ran := latest == passed || latest == incomplete
	switch {
	case attempt.Refused:
		return plan.Because(v1alpha1.ReasonPreflightFailed, msgRefused, attempt.Failed, retry)
	case attempt.Failed != "" && !ran:
		return plan.Because(v1alpha1.ReasonPreflightFailed, msgFailed, name, attempt.Failed, retry)
	case latest == pending:
		return plan.Because(v1alpha1.ReasonPreflight, msgTrying, name)
	}
	return nil
}
