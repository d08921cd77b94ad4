package exposure

import (
	"crypto/x509"
	"slices"
	"strings"
	"time"

	"github.com/coderplane/coderplane/apis/platform/v1alpha1"
	"github.com/coderplane/coderplane/internal/env"
	"github.com/coderplane/coderplane/internal/function/part/workload"
	"github.com/coderplane/coderplane/internal/function/plan"
	"github.com/coderplane/coderplane/internal/prose"
)

// A Certificate is what serves some hosts, at the pods or at the Ingress.
type Certificate struct {
	Secrets, Hosts []string
	// Issue is the request to cert-manager, if any. Keep leaves the one in the cluster as it is.
	Issue issue
	Keep  bool

	Fault    *plan.Cause
	Expiries []string
}

func podCertificate(s Spec, f *Facts, a Address) Certificate {
	var hosts, secrets []string
	if a.Public != nil {
		hosts = hostnames(strings.ToLower(a.Public.Hostname()), a.Wildcard)
	}
	switch i := s.podIssue(); {
	case i.Issuer == nil:
		for _, use := range s.Secrets() {
			secrets = append(secrets, use.Name)
		}
		return verified(f, secrets, hosts)
	case a.Public != nil:
		return issued(s, f, i, hosts)
	case s.balanced():
		return Certificate{Issue: i, Keep: true, Fault: plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoAddressYet)}
	default:
		return issued(s, f, i, []string{s.inClusterHost()})
	}
}

func ingressCertificates(s Spec, f *Facts, a Address) (all []Certificate) {
	for n, entry := range hostsBySecret(s, a.Route) {
		if i := s.ingressIssue(); i.Issuer != nil && n == 0 {
			all = append(all, issued(s, f, i, entry.Hosts))
		} else if entry.SecretName != "" {
			all = append(all, verified(f, []string{entry.SecretName}, entry.Hosts))
		}
	}
	return all
}

// issued checks that cert-manager has issued a Certificate as it now is.
func issued(s Spec, f *Facts, i issue, hosts []string) Certificate {
	state := f.Issued[i.Key]
	// Let's Encrypt refuses a name that the wildcard covers. What another issuer has signed stays.
	if !state.SecretExists || !state.Existing.Matches(certificate(s, i, hosts)) {
		if _, domain, _ := strings.Cut(hosts[0], "."); slices.Contains(hosts[1:], "*."+domain) {
			hosts = hosts[1:]
		}
	}
	c := Certificate{Secrets: []string{i.Secret}, Hosts: hosts, Issue: i}
	switch {
	case state.SecretTaken:
		c.Keep, c.Fault = true, plan.Because(v1alpha1.ReasonNameTaken, msgSecretTaken, i.Secret)
	case state.Ready && state.Existing.Matches(certificate(s, i, hosts)):
		c.Expiries = []string{state.NotAfter}
	default:
		c.Fault = plan.Because(v1alpha1.ReasonIssuing, msgIssuing, i.Name)
	}
	return c
}

// verified checks that each Secret holds a certificate with its key, and that together they cover the hosts.
func verified(f *Facts, secrets, hosts []string) Certificate {
	c := Certificate{Secrets: secrets, Hosts: hosts}
	var leaves []*x509.Certificate
	for _, name := range secrets {
		switch pair, exists := f.KeyPairs[name]; {
		case !exists:
			c.Fault = workload.SourceMissing(env.SecretKey(name, "").String())
		case pair.Mismatch:
			c.Fault = plan.Because(v1alpha1.ReasonCertificateInvalid, msgKeyMismatch, name)
		case pair.Leaf == nil:
			c.Fault = plan.Because(v1alpha1.ReasonCertificateInvalid, msgUnusable, name)
		default:
			leaves, c.Expiries = append(leaves, pair.Leaf), append(c.Expiries, pair.Leaf.NotAfter.UTC().Format(time.RFC3339))
			continue
		}
		return c
	}
	for _, host := range hosts {
		// Only a wildcard certificate covers a name that nobody would ask for.
		sample := strings.Replace(host, "*", "0--any--0", 1)
		if !slices.ContainsFunc(leaves, func(c *x509.Certificate) bool { return c.VerifyHostname(sample) == nil }) {
			c.Fault = plan.Because(v1alpha1.ReasonHostNotCovered, msgNotCovered, prose.List(secrets), host)
			break
		}
	}
	return c
}
