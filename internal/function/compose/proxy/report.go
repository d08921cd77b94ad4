package proxy

import (
	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/alerts"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

func report(s spec, f *facts, d *decision, objects plan.Objects, out status) *plan.Plan {
	var exposed plan.Report
	if !d.workload.Frozen() {
		out = status{ProxyTokenSecretRef: s.token.Ref(), Registered: d.token.Value != "" && d.token.Cause == nil}
		exposed, out.AddressStatus = exposure.Report(s.exposure, f.exposure, d.exposure, objects)
		if d.exposure.Address.Public == nil && !s.exposure.Outward() {
			exposed.Warnings = append(exposed.Warnings, msgNoPublicURL)
		}
	}
	p := plan.New(objects, exposed, d.token.Report(v1alpha1.TypeTokenReady, d.workload),
		workload.Report(s.workload, f.workload, d.workload, objects), f.policy.Report())
	p.Warn(alerts.Warnings(alerts.Spec{Workload: s.workload})...)
	out.WorkloadStatus = workload.Status(s.workload, f.workload, p)
	return p.With(out)
}
