package provider_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/coderplane/coderplane/apis/provider/v1alpha1"
	"github.com/coderplane/coderplane/internal/provider"
	"github.com/coderplane/coderplane/internal/provider/coder/codertest"
	ct "github.com/coderplane/coderplane/internal/provider/controllertest"
)

// BenchmarkWorkspaceResourcesAtRest counts what 500 Workspace resources of one owner and template cost at the default
// poll. At worst each has its parameters enforced. Coder allows 512 calls a minute on each path.
func BenchmarkWorkspaceResourcesAtRest(b *testing.B) {
	for _, mode := range []string{"Default", "Enforced"} {
		b.Run(mode, func(b *testing.B) {
			e, all := workspaceResources(b, mode == "Enforced")
			var writes float64
			byPath := map[string]float64{}
			for b.Loop() {
				e.Advance(ct.Poll)
				for _, cr := range all {
					e.Calls, e.Writes = nil, 0
					perMinute := 1 / ct.Get(e.Reconcile(cr))(e).RequeueAfter.Minutes()
					writes += perMinute * float64(e.Writes)
					for _, call := range e.Calls {
						_, path, _ := strings.Cut(call, " ")
						byPath[path] += perMinute
					}
				}
			}
			var calls float64
			for _, rate := range byPath {
				calls += rate
			}
			busiest := slices.Max(slices.Collect(maps.Values(byPath))) / float64(b.N)
			if writes > 0 || busiest > 512 {
				b.Errorf("got %.0f writes, and %.0f calls a minute on one path; want none, and 512 at most", writes, busiest)
			}
			b.ReportMetric(calls/float64(b.N), "calls/min")
			b.ReportMetric(busiest, "calls-on-busiest-path/min")
			b.ReportMetric(writes/float64(b.N), "writes/min")
		})
	}
}

func workspaceResources(b *testing.B, enforced bool) (e *ct.Env, all []*v1alpha1.Workspace) {
	e = ct.New(b, provider.Kinds...)
	tpl := ct.Template("starter")
	tpl.Spec.ForProvider.Files["main.tf"] += "# codertest_mutable.size"
	e.Ready(tpl)
	for i := range 500 {
		cr := ct.Workspace(fmt.Sprint("w", i), codertest.OwnerUsername, "")
		spec := &cr.Spec.ForProvider
		spec.TemplateRef, spec.TemplateVersion = &v1alpha1.Reference{Name: tpl.Name}, tpl.Status.AtProvider.ActiveVersion
		spec.Parameters, spec.TTL = map[string]string{"size": "large"}, "8h"
		if enforced {
			spec.Enforce = []v1alpha1.WorkspaceField{"running", "templateVersion", "parameters", "ttl"}
		}
		e.Ready(cr)
		all = append(all, cr)
	}
	return e, all
}
