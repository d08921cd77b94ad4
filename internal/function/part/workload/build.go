package workload

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// Build returns the Deployment and what goes with it.
func Build(s Spec, d *Decision) []plan.Desired {
	all := plan.Keep(d.Keep...)
	if d.Frozen() {
		if d.Rollout.Stopped {
			all = append(all, stoppedDeployment(s, d))
		}
		return all
	}
	if s.OwnsServiceAccount() {
		all = append(all, serviceAccount(s))
	}
	if s.servesMetrics() {
		all = append(all, metricsService(s, d.Selector))
		if m := s.Metrics.ServiceMonitor; m != nil && ptr.Deref(m.Enabled, true) {
			all = append(all, serviceMonitor(s, m))
		}
	}
	if d.Budget {
		all = append(all, disruptionBudget(s, d.Selector))
	}
	return append(all, deployment(s, d))
}
