package database

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

// podMonitor has the fields that we set of the Prometheus operator's PodMonitor.
type podMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec struct {
		Selector  *metav1.LabelSelector `json:"selector"`
		Endpoints []scrapeEndpoint      `json:"podMetricsEndpoints"`
	} `json:"spec"`
}

type scrapeEndpoint struct {
	Port     string `json:"port"`
	Interval string `json:"interval,omitempty"`
}

// buildPodMonitor returns a PodMonitor of our own, since CloudNativePG has deprecated the one that it makes. That one
// has the Cluster's name, so ours has another.
func buildPodMonitor(spec Spec) plan.Desired {
	monitor := &podMonitor{
		TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "PodMonitor"},
		ObjectMeta: spec.meta(spec.backupStore() + "-metrics"),
	}
	monitor.Labels = k8s.Merge(spec.Metrics.Labels, monitor.Labels)
	monitor.Spec.Selector = instanceSelector(spec.name())
	monitor.Spec.Endpoints = []scrapeEndpoint{{Port: "metrics", Interval: spec.Metrics.Interval}}
	return plan.Desired{Key: keyPodMonitor, Object: monitor}
}
