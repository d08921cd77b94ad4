package workload

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/function/plan"
)

type monitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Selector  metav1.LabelSelector `json:"selector"`
		Endpoints []scrapeEndpoint     `json:"endpoints"`
	} `json:"spec"`
}

type scrapeEndpoint struct {
	Port     string `json:"port"`
	Interval string `json:"interval,omitempty"`
}

// MonitoredService returns the name of the Service that the ServiceMonitor scrapes, or "" if there is none.
func (s Spec) MonitoredService() string {
	if !s.servesMetrics() || s.Metrics.ServiceMonitor == nil || !ptr.Deref(s.Metrics.ServiceMonitor.Enabled, true) {
		return ""
	}
	return metricsName(s)
}

func serviceMonitor(s Spec, spec *v1alpha1.ServiceMonitor) plan.Desired {
	m := &monitor{
		TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "ServiceMonitor"},
		ObjectMeta: s.Meta(s.Name, spec.Labels, nil),
	}
	m.Spec.Selector.MatchLabels = map[string]string{labelMetrics: metricsName(s)}
	m.Spec.Endpoints = []scrapeEndpoint{{Port: "metrics", Interval: spec.Interval}}
	return plan.Desired{Key: keyServiceMonitor, Object: m}
}
