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

// A Certificate is what serves some hosts, at the pods or at the Ingress. It is the user's own, or cert-manager's.
type Certificate struct {
	Secrets, Hosts []string
	// Request asks cert-manager for it, if it has an Issuer. Keep leaves the Certificate in the cluster as it is.
	Request certificateRequest
	Keep    bool

	// Fault is why it can't be used, or not yet.
	Fault *plan.Cause
	// Expiries are the times at which what the Secrets hold runs out, in RFC 3339 and UTC.
	Expiries []string
}

// podCertificate returns the certificate with which the pods end HTTPS themselves.
func podCertificate(spec Spec, facts *Facts, address Address) Certificate {
	var hosts []string
	if address.Public != nil {
		hosts = hostnames(strings.ToLower(address.Public.Hostname()), address.Wildcard)
	}
	request := spec.podRequest()

	switch {
	case request.Issuer == nil:
		return ownCertificate(facts, spec.podSecretNames(), hosts)
	case address.Public != nil:
		return issuedCertificate(spec, facts, request, hosts)
	case spec.hasLoadBalancer():
		// It must name the load balancer's address, which has yet to come.
		fault := plan.Because(v1alpha1.ReasonWaitingForAddress, msgNoAddressYet)
		return Certificate{Request: request, Keep: true, Fault: fault}
	default:
		return issuedCertificate(spec, facts, request, []string{spec.inClusterHost()})
	}
}

// ingressCertificates returns the certificate of the Ingress's main host, and that of its wildcard if it has its own.
func ingressCertificates(spec Spec, facts *Facts, address Address) []Certificate {
	request := spec.ingressRequest()
	var all []Certificate
	for i, entry := range hostsBySecret(spec, address.Route) {
		isMainHost := i == 0
		if isMainHost && request.Issuer != nil {
			all = append(all, issuedCertificate(spec, facts, request, entry.Hosts))
		} else if entry.SecretName != "" {
			all = append(all, ownCertificate(facts, []string{entry.SecretName}, entry.Hosts))
		}
	}
	return all
}

// issuedCertificate asks cert-manager for a certificate, and checks that it has been issued as it now is.
func issuedCertificate(spec Spec, facts *Facts, request certificateRequest, hosts []string) Certificate {
	issued := facts.Issued[request.Key]
	// Let's Encrypt refuses a name that the wildcard covers. What another issuer has signed with both names stays.
	signedAsItIs := issued.SecretExists && issued.Existing.Matches(buildCertificate(spec, request, hosts))
	if !signedAsItIs && wildcardCoversHost(hosts) {
		hosts = hosts[1:]
	}

	certificate := Certificate{Secrets: []string{request.Secret}, Hosts: hosts, Request: request}
	switch {
	case issued.SecretTaken:
		certificate.Keep = true
		certificate.Fault = plan.Because(v1alpha1.ReasonNameTaken, msgSecretTaken, request.Secret)
	case issued.Ready && issued.Existing.Matches(buildCertificate(spec, request, hosts)):
		certificate.Expiries = []string{issued.NotAfter}
	default:
		certificate.Fault = plan.Because(v1alpha1.ReasonIssuing, msgIssuing, request.Name)
	}
	return certificate
}

// wildcardCoversHost takes a host, followed by its wildcard if it has one.
func wildcardCoversHost(hosts []string) bool {
	_, domain, _ := strings.Cut(hosts[0], ".")
	return slices.Contains(hosts[1:], "*."+domain)
}

// ownCertificate checks that each of the user's Secrets holds a certificate with its key, and that together they cover
// the hosts.
func ownCertificate(facts *Facts, secrets, hosts []string) Certificate {
	certificate := Certificate{Secrets: secrets, Hosts: hosts}
	var leaves []*x509.Certificate
	for _, name := range secrets {
		leaf, fault := leafOf(facts, name)
		if fault != nil {
			certificate.Fault = fault
			return certificate
		}
		leaves = append(leaves, leaf)
		certificate.Expiries = append(certificate.Expiries, leaf.NotAfter.UTC().Format(time.RFC3339))
	}
	for _, host := range hosts {
		if !covers(leaves, host) {
			certificate.Fault = plan.Because(v1alpha1.ReasonHostNotCovered, msgNotCovered, prose.List(secrets), host)
			return certificate
		}
	}
	return certificate
}

// leafOf returns the certificate in one of the user's Secrets, or else why there is none.
func leafOf(facts *Facts, secret string) (*x509.Certificate, *plan.Cause) {
	pair, exists := facts.KeyPairs[secret]
	switch {
	case !exists:
		return nil, workload.SourceMissing(env.SecretKey(secret, "").String())
	case pair.Mismatch:
		return nil, plan.Because(v1alpha1.ReasonCertificateInvalid, msgKeyMismatch, secret)
	case pair.Leaf == nil:
		return nil, plan.Because(v1alpha1.ReasonCertificateInvalid, msgUnusable, secret)
	default:
		return pair.Leaf, nil
	}
}

// covers reports whether any of some certificates is valid for a host, which may be a wildcard.
func covers(leaves []*x509.Certificate, host string) bool {
	// Only a wildcard certificate covers a name that nobody would ask for.
	sample := strings.Replace(host, "*", "0--any--0", 1)
	return slices.ContainsFunc(leaves, func(leaf *x509.Certificate) bool { return leaf.VerifyHostname(sample) == nil })
}
