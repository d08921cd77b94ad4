package database

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
)

type monitor struct {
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

// podMonitor is ours to make, since CloudNativePG has deprecated its own. That one has the Cluster's name.
func podMonitor(s Spec) plan.Desired {
	m := &monitor{
		TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "PodMonitor"},
		ObjectMeta: s.meta(s.backupStore() + "-metrics"),
	}
	m.Labels = k8s.Merge(s.Metrics.Labels, m.Labels)
	m.Spec.Selector, m.Spec.Endpoints = instances(s.name()), []scrapeEndpoint{{"metrics", s.Metrics.Interval}}
	return plan.Desired{Key: keyPodMonitor, Object: m}
}
