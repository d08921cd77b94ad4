package controlplane

import (
	"slices"

	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

// build returns the objects that should exist. Crossplane deletes what is left out.
func build(spec Spec, decision *Decision) []plan.Desired {
	data := slices.Concat(
		database.Build(spec.database, decision.database),
		database.BuildUpgradeBackup(spec.database, decision.database, !decision.backupWaits),
	)
	server := workload.Build(spec.workload, decision.workload)
	// A frozen workload keeps every other object too.
	if decision.frozen() {
		return decision.withdrawal.apply(spec, slices.Concat(data, server))
	}

	pods := decision.workload.Selector
	others := slices.Concat(
		data,
		alerts.Build(alertsSpec(spec, decision), data...),
		exposure.Build(spec.exposure(decision.isCopy), decision.exposure, pods),
		rbac.Build(spec.rbac(decision.isCopy), decision.rbac),
		successor.Build(spec.successor(), decision.successor),
		database.Isolate(spec.database, decision.database, pods, decision.successor.DatabaseClients()...),
		buildProviderConfig(spec, decision),
		buildFirstUser(spec, decision),
		buildInitializers(decision),
	)
	held := decision.held
	if !held.forOldPods {
		return slices.Concat(others, server)
	}

	isUnchanged := func(desired plan.Desired) bool { return slices.Contains(held.unchanged, desired.Key) }
	others = slices.DeleteFunc(others, isUnchanged)
	return decision.withdrawal.apply(spec, slices.Concat(others, plan.Keep(held.kept...), server))
}

// alertsSpec tells the alerts part what there is to watch.
func alertsSpec(spec Spec, decision *Decision) alerts.Spec {
	watched := alerts.Spec{
		Workload:     spec.workload,
		Idle:         spec.suspended(),
		Certificates: decision.exposure.Certificates,
		Licensed:     spec.LicenseSecretRef != nil,
	}
	if cluster := decision.database.Cluster; cluster != nil && !cluster.Taken {
		watched.Database = &spec.database.Database
	}
	return watched
}
