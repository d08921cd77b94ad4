package workload

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
)

// A monitor has the fields of a ServiceMonitor that we set, which spares importing the Prometheus operator.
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

func serviceMonitor(spec Spec) plan.Desired {
	settings := spec.Metrics.ServiceMonitor
	object := &monitor{
		TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "ServiceMonitor"},
		ObjectMeta: spec.Meta(spec.Name, settings.Labels, nil),
	}
	object.Spec.Selector.MatchLabels = map[string]string{labelMetrics: metricsName(spec)}
	object.Spec.Endpoints = []scrapeEndpoint{{Port: "metrics", Interval: settings.Interval}}
	return plan.Desired{Key: keyServiceMonitor, Object: object}
}
