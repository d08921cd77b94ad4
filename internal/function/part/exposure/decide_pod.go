package exposure

import (
	"cmp"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
)

// startupChecks, one a second, last a week: /healthz is silent until migrations end, and a
// migration that is killed starts over.
const startupChecks = 7 * 24 * 60 * 60

// podAdditions gives the pods their address, their ports and probes, and the URL by which they find each other.
func podAdditions(s Spec, user env.User, a Address, ipv6 bool, secrets []string) (pod workload.Additions) {
	// An empty variable must not win, since Coder would open a public tunnel.
	if _, given := user.Given(env.AccessURL); !given {
		pod.Env = append(pod.Env, env.Force(env.Text(env.AccessURL, a.AccessURL)))
	}
	pod.Env = append(pod.Env, env.Default(env.WildcardAccessURL, a.Wildcard))

	host, port := "$(KUBE_POD_IP)", pod.Listen(user, portHTTP, "CODER_HTTP_ADDRESS", 8080)
	if ipv6 {
		host = "[" + host + "]"
	}
	ip := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"}}
	pod.Env = append(pod.Env,
		env.Var{EnvVar: corev1.EnvVar{Name: "KUBE_POD_IP", ValueFrom: ip}},
		env.DefaultPattern("CODER_DERP_SERVER_RELAY_URL", fmt.Sprintf("http://%s:%d", host, port)))

	pod.Container.StartupProbe = probe(&v1alpha1.Probe{PeriodSeconds: 1, FailureThreshold: startupChecks})
	pod.Container.ReadinessProbe = probe(s.ReadinessProbe)
	pod.Container.LivenessProbe = livenessProbe(s.LivenessProbe)
	pod.Urgent = []string{env.AccessURL}
	if len(secrets) == 0 {
		return pod
	}

	var certs, keys []string
	for _, secret := range secrets {
		dir := "/etc/ssl/certs/coder/" + secret
		pod.Secrets = append(pod.Secrets, workload.Mount{Purpose: "tls", Secret: secret, Path: dir})
		certs, keys = append(certs, dir+"/"+corev1.TLSCertKey), append(keys, dir+"/"+corev1.TLSPrivateKeyKey)
	}
	pod.Listen(user, portHTTPS, "CODER_TLS_ADDRESS", 8443)
	pod.Env = append(pod.Env,
		env.Default("CODER_TLS_ENABLE", "true"),
		env.Default("CODER_TLS_CERT_FILE", strings.Join(certs, ",")),
		env.Default("CODER_TLS_KEY_FILE", strings.Join(keys, ",")))
	return pod
}

// livenessProbe restarts a Coder that has shut its listener and hangs, as it can after losing its database. /healthz
// doesn't depend on the database, and a minute of silence is more than load explains.
func livenessProbe(spec *v1alpha1.Probe) *corev1.Probe {
	p := probe(spec)
	if p == nil {
		return nil
	}
	p.TimeoutSeconds = cmp.Or(p.TimeoutSeconds, 5)
	p.FailureThreshold = cmp.Or(p.FailureThreshold, 6)
	// The pod's own grace period waits half an hour for builds, and a Coder that hangs would use all of it.
	p.TerminationGracePeriodSeconds = new(int64(10))
	return p
}

func probe(spec *v1alpha1.Probe) *corev1.Probe {
	p := ptr.Deref(spec, v1alpha1.Probe{})
	if !ptr.Deref(p.Enabled, true) {
		return nil
	}
	get := &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString(portHTTP), Scheme: corev1.URISchemeHTTP}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: get},
		InitialDelaySeconds: p.InitialDelaySeconds,
		PeriodSeconds:       p.PeriodSeconds,
		TimeoutSeconds:      p.TimeoutSeconds,
		SuccessThreshold:    p.SuccessThreshold,
		FailureThreshold:    p.FailureThreshold,
	}
}
