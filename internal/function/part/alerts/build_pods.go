package alerts

import (
	"fmt"

	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// podAlerts watch a workload that is scraped, and is meant to have a pod.
func podAlerts(spec Spec) []alert {
	service := spec.Workload.MonitoredService()
	wantsPods := !spec.Idle && ptr.Deref(spec.Workload.Replicas, 1) != 0
	if service == "" || !wantsPods {
		return nil
	}
	namespace, name := spec.Workload.Composite.Namespace, spec.Workload.Composite.Name
	pods := fmt.Sprintf("namespace=%q, service=%q", namespace, service)

	switch spec.Workload.Role.App {
	case workload.Proxy.App:
		return []alert{down("CoderProxyDown", pods, "proxy/"+name, namespace)}
	case workload.Provisioner.App:
		return []alert{down("CoderProvisionerDown", pods, "provisioner/"+name, namespace)}
	}
	return []alert{down("CoderDown", pods, name, namespace), databaseUnreachable(pods), buildsFailing(pods)}
}

// down fires if none of the pods answers. composite is the name that the command's status takes.
func down(name, pods, composite, namespace string) alert {
	return alert{
		name:     name,
		severity: critical,
		query:    fmt.Sprintf("absent(up{%s} == 1)", pods),
		after:    "5m",
		summary:  msgDown,
		cure:     fmt.Sprintf(cureDown, composite, namespace),
	}
}

func databaseUnreachable(pods string) alert {
	return alert{
		name:     "CoderDatabaseUnreachable",
		severity: critical,
		query:    fmt.Sprintf("max(coder_pubsub_connected{%s}) == 0", pods),
		after:    "5m",
		summary:  msgNoDatabase,
		cure:     cureNoDatabase,
	}
}

// buildsFailing counts only a rise in failed workspaces, since one may lie there for months.
func buildsFailing(pods string) alert {
	now := failedWorkspaces(pods, "")
	anHourAgo := failedWorkspaces(pods, " offset 1h")
	// A template that had none an hour ago has no series to subtract, so all of its failures are new.
	rise := fmt.Sprintf("(%s - %s or %s)", now, anHourAgo, now)
	// If nothing was scraped then, old failures would pass for new ones.
	wasScraped := fmt.Sprintf("up{%s} offset 1h == 1", pods)
	return alert{
		name:     "CoderBuildsFailing",
		severity: warning,
		query:    fmt.Sprintf("%s >= 2 and on () %s", rise, wasScraped),
		after:    "5m",
		summary:  msgBuilds,
		cure:     cureBuilds,
	}
}

// failedWorkspaces counts, for each template, the workspaces whose last build failed. It goes by what each server reads
// from the database, since a server's counter of builds misses those of external provisioners.
func failedWorkspaces(pods, offset string) string {
	series := fmt.Sprintf(`coderd_workspace_latest_build_status{%s, status="failed"}%s`, pods, offset)
	return fmt.Sprintf("max by (template_name) (sum by (template_name, pod) (%s))", series)
}
