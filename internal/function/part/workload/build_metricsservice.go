package workload

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/k8s"
	"github.com/coderplane/coderplane/internal/names"
)

// labelMetrics tells the metrics Service from the public one.
const labelMetrics = "coder.com/metrics"

func metricsName(spec Spec) string { return names.Service(spec.Name + "-metrics") }

// metricsService is headless, and apart from the public Service, so that metrics are never published with Coder.
func metricsService(spec Spec, selector *metav1.LabelSelector) plan.Desired {
	return plan.Desired{Key: keyMetricsService, Object: &corev1.Service{
		TypeMeta:   k8s.Services.TypeMeta,
		ObjectMeta: spec.Meta(metricsName(spec), map[string]string{labelMetrics: metricsName(spec)}, nil),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector:  selector.MatchLabels,
			Ports: []corev1.ServicePort{{
				Name:       "metrics",
				Port:       metricsPort,
				TargetPort: intstr.FromString(metricsPortName),
				Protocol:   corev1.ProtocolTCP,
			}},
		},
	}}
}
