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

func metricsName(s Spec) string { return names.Service(s.Name + "-metrics") }

func metricsService(s Spec, selector *metav1.LabelSelector) plan.Desired {
	return plan.Desired{Key: keyMetricsService, Object: &corev1.Service{
		TypeMeta:   k8s.Services.TypeMeta,
		ObjectMeta: s.Meta(metricsName(s), map[string]string{labelMetrics: metricsName(s)}, nil),
		Spec: corev1.ServiceSpec{ClusterIP: corev1.ClusterIPNone, Selector: selector.MatchLabels, Ports: []corev1.ServicePort{
			{Name: "metrics", Port: metricsPort, TargetPort: intstr.FromString(portMetrics), Protocol: corev1.ProtocolTCP},
		}},
	}}
}
