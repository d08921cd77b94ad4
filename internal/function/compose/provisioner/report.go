package provisioner

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func report(s spec, f *facts, d *decision, objects plan.Objects, out status) *plan.Plan {
	if !d.workload.Frozen() {
		out = status{SecretRef: s.secret.Ref(), ControlPlaneURL: d.coderURL}
	}
	if d.keyID != "" {
		out.ProvisionerKeyName = s.keyName
	}
	p := plan.New(objects, d.key.Report(v1alpha1.TypeKeyReady, d.workload),
		workload.Report(s.workload, f.workload, d.workload, objects), f.policy.Report())
	p.Warn(alerts.Warnings(alerts.Spec{Workload: s.workload})...)
	out.WorkloadStatus = workload.Status(s.workload, f.workload, p)
	return p.With(out)
}
