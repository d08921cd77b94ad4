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

// podAdditions gives the pods their address, their ports and probes, and the URL by which they find each other. With
// Secrets of certificates they serve HTTPS too.
func podAdditions(spec Spec, facts *Facts, address Address, secrets []string) workload.Additions {
	user := facts.Workload.Env
	pod := workload.Additions{RestartFor: []string{env.AccessURL}}

	// An empty variable must not win, since Coder would open a public tunnel.
	if _, given := user.Given(env.AccessURL); !given {
		pod.Env = append(pod.Env, env.Force(env.Text(env.AccessURL, address.AccessURL)))
	}
	pod.Env = append(pod.Env, env.Default(env.WildcardAccessURL, address.Wildcard))

	port := pod.Listen(user, portHTTP, "CODER_HTTP_ADDRESS", 8080)
	pod.Env = append(pod.Env, relayVariables(port, facts.IPv6)...)

	pod.Container.StartupProbe = probe(&v1alpha1.Probe{PeriodSeconds: 1, FailureThreshold: startupChecks})
	pod.Container.ReadinessProbe = probe(spec.ReadinessProbe)
	pod.Container.LivenessProbe = livenessProbe(spec.LivenessProbe)
	if len(secrets) == 0 {
		return pod
	}

	var certificateFiles, keyFiles []string
	for _, secret := range secrets {
		folder := "/etc/ssl/certs/coder/" + secret
		pod.Secrets = append(pod.Secrets, workload.Mount{Purpose: "tls", Secret: secret, Path: folder})
		certificateFiles = append(certificateFiles, folder+"/"+corev1.TLSCertKey)
		keyFiles = append(keyFiles, folder+"/"+corev1.TLSPrivateKeyKey)
	}
	pod.Listen(user, portHTTPS, "CODER_TLS_ADDRESS", 8443)
	pod.Env = append(pod.Env,
		env.Default("CODER_TLS_ENABLE", "true"),
		env.Default("CODER_TLS_CERT_FILE", strings.Join(certificateFiles, ",")),
		env.Default("CODER_TLS_KEY_FILE", strings.Join(keyFiles, ",")))
	return pod
}

// relayVariables tell a replica the URL at which the others reach it. The kubelet fills in the pod's IP address.
func relayVariables(port int32, ipv6 bool) []env.Var {
	host := "$(KUBE_POD_IP)"
	if ipv6 {
		host = "[" + host + "]"
	}
	podIP := &corev1.EnvVarSource{FieldRef: &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: "status.podIP"}}
	return []env.Var{
		{EnvVar: corev1.EnvVar{Name: "KUBE_POD_IP", ValueFrom: podIP}},
		env.DefaultPattern("CODER_DERP_SERVER_RELAY_URL", fmt.Sprintf("http://%s:%d", host, port)),
	}
}

// livenessProbe restarts a Coder that has shut its listener and hangs, as it can after losing its database. /healthz
// doesn't depend on the database, and a minute of silence is more than load explains.
func livenessProbe(spec *v1alpha1.Probe) *corev1.Probe {
	liveness := probe(spec)
	if liveness == nil {
		return nil
	}
	liveness.TimeoutSeconds = cmp.Or(liveness.TimeoutSeconds, 5)
	liveness.FailureThreshold = cmp.Or(liveness.FailureThreshold, 6)
	// The pod's own grace period waits half an hour for builds, and a Coder that hangs would use all of it.
	liveness.TerminationGracePeriodSeconds = new(int64(10))
	return liveness
}

// probe returns a probe of /healthz with the timing of a field of the spec, or nil if that turns it off.
func probe(spec *v1alpha1.Probe) *corev1.Probe {
	fields := ptr.Deref(spec, v1alpha1.Probe{})
	if !ptr.Deref(fields.Enabled, true) {
		return nil
	}
	get := &corev1.HTTPGetAction{Path: "/healthz", Port: intstr.FromString(portHTTP), Scheme: corev1.URISchemeHTTP}
	return &corev1.Probe{
		ProbeHandler:        corev1.ProbeHandler{HTTPGet: get},
		InitialDelaySeconds: fields.InitialDelaySeconds,
		PeriodSeconds:       fields.PeriodSeconds,
		TimeoutSeconds:      fields.TimeoutSeconds,
		SuccessThreshold:    fields.SuccessThreshold,
		FailureThreshold:    fields.FailureThreshold,
	}
}
