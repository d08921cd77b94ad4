package exposure

import (
	"crypto/tls"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/part/names"
	"github.com/coderplane/coderplane/internal/part/workload"
	"github.com/coderplane/coderplane/internal/plan"
)

// putCertificates has certificates issued and mounted, and reports the first fault among them.
func (e *Exposure) putCertificates() {
	var all []plan.Condition
	if e.servesTLS() {
		all = append(all, e.podCertificates())
	}
	for i, entry := range e.ingressTLS() {
		if issuer := e.ingress().TLS.IssuerRef; issuer != nil && i == 0 {
			all = append(all, e.issue(keyIngressCertificate, e.name+"-ingress", entry.SecretName, *issuer, entry.Hosts))
		} else if entry.SecretName != "" {
			all = append(all, e.verify([]string{entry.SecretName}, entry.Hosts))
		}
	}
	if len(all) > 0 {
		e.w.Report(all[max(0, slices.IndexFunc(all, func(c plan.Condition) bool { return !c.True }))])
	}
}

func (e *Exposure) podCertificates() plan.Condition {
	var hosts, secrets []string
	if e.public != nil {
		hosts = hostnames(strings.ToLower(e.public.Hostname()), e.wildcard)
	}

	var c plan.Condition
	switch issuer := e.spec.TLS.IssuerRef; {
	case issuer == nil:
		for _, name := range e.spec.TLS.SecretNames {
			secrets = append(secrets, string(name))
		}
		c = e.verify(secrets, hosts)
	case e.public == nil && e.service.Type == corev1.ServiceTypeLoadBalancer:
		// The address may wait for an owner, and the owner for a pod, so the pod starts without TLS.
		e.w.Keep(keyPodCertificate)
		return plan.Unmet(v1alpha1.TypeCertificateReady, v1alpha1.ReasonWaitingForAddress, "Waiting for the load balancer's address, which the certificate must name.")
	default:
		if hosts == nil {
			hosts = []string{e.inClusterHost()}
		}
		secrets = []string{names.Object(e.name + "-tls")}
		c = e.issue(keyPodCertificate, e.name, secrets[0], *issuer, hosts)
	}

	if !c.True {
		e.w.Hold(c)
	}
	e.serveTLS(secrets)
	return c
}

func (e *Exposure) serveTLS(secrets []string) {
	var certs, keys []string
	for _, secret := range secrets {
		dir := "/etc/ssl/certs/coder/" + secret
		e.w.MountSecret("tls", secret, "", dir)
		certs, keys = append(certs, dir+"/"+corev1.TLSCertKey), append(keys, dir+"/"+corev1.TLSPrivateKeyKey)
	}
	e.w.Listen(portHTTPS, "CODER_TLS_ADDRESS", 8443)
	e.w.Env.Default("CODER_TLS_ENABLE", "true")
	e.w.Env.Default("CODER_TLS_CERT_FILE", strings.Join(certs, ","))
	e.w.Env.Default("CODER_TLS_KEY_FILE", strings.Join(keys, ","))
}

// verify checks that each Secret holds a certificate with its key, and that together they cover the hosts.
func (e *Exposure) verify(secrets, hosts []string) plan.Condition {
	const t = v1alpha1.TypeCertificateReady
	var leaves []*x509.Certificate
	for _, name := range secrets {
		secret := plan.Secrets.Get(e.w.Observed, name)
		if secret == nil {
			return workload.Missing(t, `Secret "`+name+`"`)
		}
		// Coder loads them the same way. The error can quote the Secret, so it is only classified.
		pair, err := tls.X509KeyPair(secret.Data[corev1.TLSCertKey], secret.Data[corev1.TLSPrivateKeyKey])
		switch {
		case err != nil && strings.Contains(err.Error(), "does not match"):
			return plan.Unmet(t, v1alpha1.ReasonCertificateInvalid,
				"The key in Secret %q doesn't match its certificate: store the pair together, with the server's certificate first in a chain.", name)
		case err != nil:
			return plan.Unmet(t, v1alpha1.ReasonCertificateInvalid,
				"Secret %q holds no usable certificate: put it in tls.crt and its unencrypted key in tls.key, both as PEM.", name)
		}
		leaves = append(leaves, pair.Leaf)
		e.expires(pair.Leaf.NotAfter.UTC().Format(time.RFC3339))
	}

	for _, host := range hosts {
		// Only a wildcard certificate covers a name that nobody would ask for.
		sample := strings.Replace(host, "*", "0--any--0", 1)
		if !slices.ContainsFunc(leaves, func(c *x509.Certificate) bool { return c.VerifyHostname(sample) == nil }) {
			return plan.Unmet(t, v1alpha1.ReasonHostNotCovered,
				"No certificate in Secret %s covers %s: add that name to it, or change the address.", plan.Some(secrets), host)
		}
	}
	return plan.Met(t)
}
