package workload

import "github.com/coderplane/coderplane/internal/function/plan"

// Build returns the Deployment and what goes with it.
func Build(spec Spec, decision *Decision) []plan.Desired {
	all := plan.Keep(decision.Keep...)
	if decision.Frozen() {
		if decision.Rollout.Stopped {
			all = append(all, stoppedDeployment(spec, decision))
		}
		return all
	}
	if spec.OwnsServiceAccount() {
		all = append(all, serviceAccount(spec))
	}
	if spec.servesMetrics() {
		all = append(all, metricsService(spec, decision.Selector))
	}
	if spec.wantsServiceMonitor() {
		all = append(all, serviceMonitor(spec))
	}
	if decision.Budget {
		all = append(all, disruptionBudget(spec, decision.Selector))
	}
	return append(all, deployment(spec, decision))
}
