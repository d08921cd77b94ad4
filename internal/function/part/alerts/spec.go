// Package alerts composes the PrometheusRule of a server, a proxy or a provisioner.
package alerts

import (
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/part/exposure"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
)

const key = plan.KeyPrefix + "alerts"

// A Spec says what there is to watch.
type Spec struct {
	Workload workload.Spec
	// Idle is true while it is suspended, or its autoscaler wants no pod.
	Idle         bool
	Certificates []exposure.Certificate
	// Licensed is true if a License has the workload's name.
	Licensed bool
	// Database is nil unless it is a Cluster of ours.
	Database *v1alpha1.Database
}

func (s Spec) wanted() bool {
	m := s.Workload.Metrics
	return m != nil && m.Alerts != nil && ptr.Deref(m.Alerts.Enabled, true)
}

func (s Spec) on() bool { return s.wanted() && ptr.Deref(s.Workload.Metrics.Enabled, false) }

func (s Spec) scrapesDatabase() bool {
	return s.Database.Metrics != nil && ptr.Deref(s.Database.Metrics.Enabled, false)
}
