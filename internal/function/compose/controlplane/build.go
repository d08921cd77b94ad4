package controlplane

import (
	"maps"
	"slices"

	"github.com/coderplane/coderplane/internal/annotation"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/database"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/managed"
	"github.com/coderplane/coderplane/internal/function/part/rbac"
	"github.com/coderplane/coderplane/internal/function/part/successor"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

func build(s spec, d *decision) []plan.Desired {
	all := slices.Concat(database.Build(s.database, d.database),
		database.BuildUpgradeBackup(s.database, d.database, !d.backupWaits))
	if !d.workload.Frozen() {
		all = append(all, alerts.Build(alerting(s, d), all...)...)
		e := s.exposure(d.isCopy)
		all = slices.Concat(all, exposure.Build(e, d.exposure, d.workload.Selector), rbac.Build(s.rbac(d.isCopy), d.rbac))
		all = append(all, successor.Build(s.successor(), d.successor, d.workload.Selector)...)
		all = append(all, database.Isolate(s.database, d.database, d.workload.Selector)...)
		if s.Bootstrap.On() {
			access := managed.Access{URL: d.exposure.ProviderURL, Credentials: s.operatorToken()}
			all = append(all, managed.Config(managed.Link{Spec: s.workload}, access))
		}
		if d.asksForOwner {
			all = append(all, firstUser(s, d)...)
		}
	}
	for _, step := range d.steps {
		step.desired.Annotations = k8s.Merge(
			annotation.Database.With(d.databaseID), annotation.Initialized.With(step.initialized))
		if step.desired.Key == keyOperator {
			maps.Copy(step.desired.Annotations, d.successor.AwaitIdle)
		}
		all = append(all, step.desired)
	}
	all = slices.DeleteFunc(all, func(o plan.Desired) bool { return slices.Contains(d.inUse.unchanged, o.Key) })
	all = slices.Concat(all, plan.Keep(d.inUse.kept...), workload.Build(s.workload, d.workload))
	if editIsHeld := d.workload.Frozen() || d.inUse.held; editIsHeld {
		return d.withdrawal.apply(s, all)
	}
	return all
}

func alerting(s spec, d *decision) alerts.Spec {
	a := alerts.Spec{
		Workload: s.workload, Idle: s.suspended(), Certificates: d.exposure.Certificates,
		Licensed: s.LicenseSecretRef != nil,
	}
	if c := d.database.Cluster; c != nil && !c.Taken {
		a.Database = &s.database.Database
	}
	return a
}
