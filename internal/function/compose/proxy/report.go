package proxy

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func report(spec proxySpec, facts proxyFacts, decision proxyDecision, objects plan.Objects, last status) *plan.Plan {
	// Nothing of a frozen proxy changes, so its token and its address are as they were last reported.
	next := last
	var exposed plan.Report
	if !decision.workload.Frozen() {
		next = status{
			ProxyTokenSecretRef: spec.token.Ref(),
			Registered:          decision.token.Value != "" && decision.token.Cause == nil,
		}
		exposed, next.AddressStatus = exposure.Report(spec.exposure, facts.exposure, decision.exposure, objects)
		if decision.exposure.Address.Public == nil && !spec.exposure.Outward() {
			exposed.Warnings = append(exposed.Warnings, msgNoPublicURL)
		}
	}

	result := plan.New(objects,
		exposed,
		decision.token.Report(v1alpha1.TypeTokenReady, decision.workload),
		workload.Report(spec.workload, facts.workload, decision.workload, objects),
		facts.policy.Report(),
	)
	result.Warn(alerts.Warnings(alerts.Spec{Workload: spec.workload})...)
	next.WorkloadStatus = workload.Status(spec.workload, facts.workload, result)
	return result.With(next)
}
