package alerts

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

func podRules(s Spec) []rule {
	w := s.Workload
	if w.MonitoredService() == "" || s.Idle || ptr.Deref(w.Replicas, 1) == 0 {
		return nil
	}
	pods := fmt.Sprintf("namespace=%q, service=%q", w.Composite.Namespace, w.MonitoredService())
	down := func(name, kind string) rule {
		cure := fmt.Sprintf(cureDown, kind+w.Composite.Name, w.Composite.Namespace)
		return s.alert(name, critical, "5m", msgDown, cure, fmt.Sprintf("absent(up{%s} == 1)", pods))
	}
	switch w.Role.App {
	case workload.Proxy.App:
		return []rule{down("CoderProxyDown", "proxy/")}
	case workload.Provisioner.App:
		return []rule{down("CoderProvisionerDown", "provisioner/")}
	}
	return []rule{
		down("CoderDown", ""),
		s.alert("CoderDatabaseUnreachable", critical, "5m", msgNoDatabase, cureNoDatabase,
			fmt.Sprintf("max(coder_pubsub_connected{%s}) == 0", pods)),
		s.alert("CoderBuildsFailing", warning, "5m", msgBuilds, cureBuilds, newlyFailed(pods)),
	}
}

// newlyFailed goes by what each server reads from the database, since its counter of builds misses those of external
// provisioners. A failed workspace may lie there for months, so only a rise counts, and only since a scrape.
func newlyFailed(pods string) string {
	failed := func(offset string) string {
		return fmt.Sprintf(`max by (template_name) (sum by (template_name, pod) `+
			`(coderd_workspace_latest_build_status{%s, status="failed"}%s))`, pods, offset)
	}
	return fmt.Sprintf("(%[1]s - %[2]s or %[1]s) >= 2 and on () up{%[3]s} offset 1h == 1",
		failed(""), failed(" offset 1h"), pods)
}
