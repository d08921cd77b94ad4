package alerts

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// A Spec says what there is to watch.
type Spec struct {
	Workload workload.Spec
	// Idle is true while the workload is suspended, or its autoscaler wants no pod.
	Idle         bool
	Certificates []exposure.Certificate
	// Licensed is true if a License has the workload's name.
	Licensed bool
	// Database is nil unless it is a Cluster of ours.
	Database *v1alpha1.Database
}

// wanted reports whether the spec asks for alerts.
func (s Spec) wanted() bool {
	metrics := s.Workload.Metrics
	return metrics != nil && metrics.Alerts != nil && ptr.Deref(metrics.Alerts.Enabled, true)
}

// enabled reports whether there are to be alerts, which takes metrics too.
func (s Spec) enabled() bool { return s.wanted() && ptr.Deref(s.Workload.Metrics.Enabled, false) }

func (s Spec) scrapesDatabase() bool {
	return s.Database.Metrics != nil && ptr.Deref(s.Database.Metrics.Enabled, false)
}
