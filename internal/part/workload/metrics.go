package workload

import (
	"cmp"
	"fmt"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/plan"
)

const (
	keyMetricsService = plan.KeyPrefix + "metrics-service"
	keyServiceMonitor = plan.KeyPrefix + "service-monitor"

	// labelMetrics tells the metrics Service from the public one.
	labelMetrics = "coder.com/metrics"
	portMetrics  = "prometheus-http"
	metricsPort  = 2112
)

type serviceMonitor struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec serviceMonitorSpec `json:"spec"`
}

type serviceMonitorSpec struct {
	Selector  metav1.LabelSelector `json:"selector"`
	Endpoints []scrapeEndpoint     `json:"endpoints"`
}

type scrapeEndpoint struct {
	Port     string `json:"port"`
	Interval string `json:"interval,omitempty"`
}

// Listen opens a named port, and sets the variable that has Coder listen on it. If the user sets
// that variable, the port follows. It returns the port's number.
func (w *Workload) Listen(name, variable string, port int32) int32 {
	w.Env.Default(variable, fmt.Sprintf("0.0.0.0:%d", port)) // Go serves IPv6 on this address too.
	if v, ok := w.Env.Given(variable); ok {
		_, text, _ := net.SplitHostPort(v.Text)
		if n, err := strconv.ParseUint(text, 10, 16); err == nil {
			port = cmp.Or(int32(n), port)
		}
	}
	w.Container.Ports = append(w.Container.Ports, corev1.ContainerPort{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP})
	return port
}

func (w *Workload) putMetrics() {
	const enable = "CODER_PROMETHEUS_ENABLE"
	m := w.spec.Metrics
	wanted := m != nil && ptr.Deref(m.Enabled, false)
	if wanted || w.Env.IsTrue(enable) {
		w.Env.Default(enable, "true")
		w.Listen(portMetrics, "CODER_PROMETHEUS_ADDRESS", metricsPort)
	}
	if !wanted {
		return
	}

	name := names.Service(w.DeploymentName + "-metrics")
	marker := map[string]string{labelMetrics: name}
	w.Put(keyMetricsService, &corev1.Service{
		TypeMeta:   plan.Services.TypeMeta,
		ObjectMeta: w.Meta(name, marker, nil),
		Spec: corev1.ServiceSpec{
			ClusterIP: corev1.ClusterIPNone,
			Selector:  w.Selector().MatchLabels,
			Ports:     []corev1.ServicePort{{Name: "metrics", Port: metricsPort, TargetPort: intstr.FromString(portMetrics), Protocol: corev1.ProtocolTCP}},
		},
	})

	if sm := m.ServiceMonitor; sm != nil && ptr.Deref(sm.Enabled, true) {
		w.Put(keyServiceMonitor, &serviceMonitor{
			TypeMeta:   metav1.TypeMeta{APIVersion: "monitoring.coreos.com/v1", Kind: "ServiceMonitor"},
			ObjectMeta: w.Meta(w.DeploymentName, sm.Labels, nil),
			Spec: serviceMonitorSpec{
				Selector:  metav1.LabelSelector{MatchLabels: marker},
				Endpoints: []scrapeEndpoint{{Port: "metrics", Interval: sm.Interval}},
			},
		})
	}
}
