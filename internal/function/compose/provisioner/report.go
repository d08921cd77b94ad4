package provisioner

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func report(
	spec provisionerSpec, facts provisionerFacts, decision provisionerDecision, objects plan.Objects, last status,
) *plan.Plan {
	// Nothing of a frozen provisioner changes, so its key and its Coder are as they were last reported.
	next := last
	if !decision.workload.Frozen() {
		next = status{SecretRef: spec.secret.Ref(), ControlPlaneURL: decision.coderURL}
	}
	if decision.keyID != "" {
		next.ProvisionerKeyName = spec.keyName
	}

	result := plan.New(objects,
		decision.key.Report(v1alpha1.TypeKeyReady, decision.workload),
		workload.Report(spec.workload, facts.workload, decision.workload, objects),
		facts.policy.Report(),
	)
	result.Warn(alerts.Warnings(alerts.Spec{Workload: spec.workload})...)
	next.WorkloadStatus = workload.Status(spec.workload, facts.workload, result)
	return result.With(next)
}
