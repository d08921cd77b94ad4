package exposure

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/plan"
)

// startupChecks, one a second, last a week: /healthz is silent until migrations end, and a
// migration that is killed starts over.
const startupChecks = 7 * 24 * 60 * 60

// listen sets the pods' HTTP port, their probes, and the URL by which they find each other.
func (e *Exposure) listen() {
	port := e.w.Listen(portHTTP, "CODER_HTTP_ADDRESS", 8080)

	host := "$(KUBE_POD_IP)"
	if e.ipv6() {
		host = "[" + host + "]"
	}
	e.w.Env.DefaultVar(corev1.EnvVar{Name: "KUBE_POD_IP", ValueFrom: &corev1.EnvVarSource{
		FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"},
	}})
	e.w.Env.DefaultPattern("CODER_DERP_SERVER_RELAY_URL", fmt.Sprintf("http://%s:%d", host, port))

	c := &e.w.Container
	c.StartupProbe = probe(&v1alpha1.Probe{PeriodSeconds: 1, FailureThreshold: startupChecks}, true)
	c.ReadinessProbe = probe(e.spec.ReadinessProbe, true)
	c.LivenessProbe = probe(e.spec.LivenessProbe, false)
}

// ipv6 reports whether the cluster's first address family is IPv6. Until our own Service shows it,
// the API server's does, so that the first pod is right.
func (e *Exposure) ipv6() bool {
	s := e.existing
	if s == nil {
		s = plan.Services.GetIn(e.w.Observed, metav1.NamespaceDefault, "kubernetes")
	}
	if s == nil {
		return false
	}
	if len(s.Spec.IPFamilies) > 0 {
		return s.Spec.IPFamilies[0] == corev1.IPv6Protocol
	}
	return strings.Contains(s.Spec.ClusterIP, ":")
}

func probe(spec *v1alpha1.Probe, byDefault bool) *corev1.Probe {
	p := ptr.Deref(spec, v1alpha1.Probe{})
	if !ptr.Deref(p.Enabled, byDefault) {
		return nil
	}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString(portHTTP), Scheme: corev1.URISchemeHTTP}},
		InitialDelaySeconds: p.InitialDelaySeconds,
		PeriodSeconds:       p.PeriodSeconds,
		TimeoutSeconds:      p.TimeoutSeconds,
		SuccessThreshold:    p.SuccessThreshold,
		FailureThreshold:    p.FailureThreshold,
	}
}
